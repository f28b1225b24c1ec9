// Tables as LaTeX, laid out as latex.py does it. That module also says how each character is spelled.
"use strict";

const latexSettings = once(() => block("latex"));

function latexText(text) {
  const { spellings } = latexSettings();
  const unknown = (character) => `{[}U+${character.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}{]}`;
  const characters = [...text.trim().replace(/\s+/g, " ").normalize("NFC")];
  return characters.map((character) => spellings[character] ?? unknown(character)).join("").replace(/-(?=-)/g, "-{}");
}

/** Of cells that are LaTeX already. */
function latexTable(header, rows) {
  const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
  const longest = (texts) => texts.reduce((most, text) => Math.max(most, text.length), 0);
  const texts = header.map((_, at) => [header, ...rows].map((row) => row[at].replace(/\\cite\{.*|\{\$?\\\w+\$?\}/g, "x")));
  const widths = texts.map((cells) => longest(cells) + 2);
  const isWrapped = sum(widths) > latexSettings().width;
  const words = texts.map((cells) => longest(cells.join(" ").split(/[ -]/)));
  const weights = widths.map((width, at) => Math.max(Math.min(words[at], 14), Math.floor(Math.sqrt(4 * Math.min(width, 80)))) + 2);
  const share = (weight) => (Math.floor((1000 * weight) / sum(weights)) / 1000).toFixed(3);
  const columns = weights.map((weight) => (isWrapped ? `p{\\dimexpr ${share(weight)}\\linewidth-2\\tabcolsep}` : "l"));
  const line = (cells) =>
    isWrapped ? `${cells.map((cell) => `\\raggedright ${cell}`).join(" & ")} \\tabularnewline\\addlinespace[3pt]` : `${cells.join(" & ")} \\\\`;
  const small = isWrapped ? "\\footnotesize\\setlength{\\tabcolsep}{3pt}" : "";
  const start = [`{${small}\\noindent\\begin{tabular}{${columns.join("")}}`, "\\toprule", line(header), "\\midrule"];
  const parts = grouped(rows.keys(), (at) => Math.floor((at * (isWrapped ? 3 : 1)) / latexSettings().rows)).values();
  const tabulars = [...parts].map((part) => [...start, ...part.map((at) => line(rows[at])), "\\bottomrule", "\\end{tabular}}\n"]);
  return `% Needs \\usepackage{booktabs}\n${tabulars.map((lines) => lines.join("\n")).join("\n")}`;
}
