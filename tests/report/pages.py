"""What the tests of the report share."""

import csv
import io
import re
import shutil
import subprocess

import pytest

from tests.helpers import rows

MARKUP = '</script><img src=x onerror="alert(1)"><!--'
TEX = r"[*] 100% \input{x} & #1 } { ~^_ $5 -- |a| 深 😀 Łódź $\alpha$-Net"
ODD = [
    {"title": f"=1+1 {MARKUP}", "area": MARKUP, "url": "javascript:alert(1)", "abstract": "Wren is 9x faster."},
    {"title": "Wren DOI", "url": "data:text/html,x", "doi": "10.1000/a<b>#c", "abstract": "Wren cuts latency by 75%."},
    {"title": "Wren link", "url": "https://example.org/?a=1&b=2", "abstract": "Wren &lt;/script&gt; errs by -3.5%."},
    {
        "title": "Twins",
        "abstract": r"On 15\% of 😀 data, Twin cuts memory by 5\% and gains 5\% accuracy over LoRA on GLUE.",
    },
    {"title": "Kin", "abstract": "Kin is 2x faster than QLoRA.", "retracted": True},
    {
        "title": TEX,
        "authors": ["R&D Team", "Lab and Co"],
        "url": "https://example.org/a_b%20(c)|{d}",
        "year": 2025,
        "abstract": "Finch is up to 3x faster than RAG. It is 1.5 orders of magnitude smaller."
        " It costs $0.00487 a run.",
    },
    {"title": "Sums", "abstract": "Sum reaches 61.0% on AIME 2024, 52.0% on AIME25 and 30.5% on AIME."},
    {"title": "More sums", "abstract": "Add reaches 70.2% on AIME'24. It uses 12% less storage on average."},
]


def sql(home, query):
    return [next(iter(row.values())) for row in rows(home, "sql", query)]


def shown_ids(page):
    while page.is_visible("#more"):
        page.click("#more")
    return page.locator("#claims code").all_text_contents()


def go(page, address):
    page.evaluate(
        "hash => new Promise(done => { addEventListener('hashchange', done); location.hash = hash; })", address
    )


def follow(page, link):
    """The page changes a moment after the click."""
    page.evaluate("() => { window.arrived = new Promise(done => addEventListener('hashchange', () => done())); }")
    link() if callable(link) else link.click()
    page.evaluate("window.arrived")


def downloaded(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=label).click()
    return download.value.path().read_bytes().decode("utf-8-sig")


def csv_rows(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def compiled(folder, body, bibliography=""):
    """By pdfLaTeX and BibTeX, with no package but booktabs. Gives the text of the PDF."""
    if not all(map(shutil.which, ("pdflatex", "bibtex", "pdftotext"))):
        pytest.skip("pdflatex, bibtex or pdftotext is not on the PATH")
    references = r"\bibliographystyle{plain}\bibliography{cited}" if bibliography else ""
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (folder / "paper.tex").write_text(f"{start}\n{body}\n{references}\\end{{document}}\n", "ascii")
    (folder / "cited.bib").write_text(bibliography, "ascii")
    tex = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "paper"]
    for command in [tex, ["bibtex", "paper"], tex, tex] if bibliography else [tex]:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-2000:]
    assert not re.search("undefined|Missing character", (folder / "paper.log").read_text("latin-1"))
    return subprocess.check_output(["pdftotext", "-raw", "paper.pdf", "-"], cwd=folder, text=True)
