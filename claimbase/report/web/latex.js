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
  const lengthOf = (cell) => cell.replace(/\\cite{.*/, "[12]").length;
  const widths = header.map((_, at) => Math.min(40, [header, ...rows].reduce((most, row) => Math.max(most, lengthOf(row[at])), 6)));
  const isWrapped = sum(widths) + 2 * widths.length > latexSettings().width;
  const share = (width) => (Math.floor((1000 * Math.sqrt(width)) / sum(widths.map(Math.sqrt))) / 1000).toFixed(3);
  const columns = widths.map((width) => (isWrapped ? `p{\\dimexpr ${share(width)}\\linewidth-2\\tabcolsep}` : "l"));
  const line = (cells) =>
    isWrapped ? `${cells.map((cell) => `\\raggedright\\hspace{0pt}${cell}`).join(" & ")} \\tabularnewline` : `${cells.join(" & ")} \\\\`;
  const start = [`\\noindent\\begin{tabular}{${columns.join("")}}`, "\\toprule", line(header), "\\midrule"];
  const parts = grouped(rows.keys(), (at) => Math.floor(at / latexSettings().rows)).values();
  const tabulars = [...parts].map((part) => [...start, ...part.map((at) => line(rows[at])), "\\bottomrule", "\\end{tabular}\n"]);
  return `% Needs \\usepackage{booktabs}\n${tabulars.map((lines) => lines.join("\n")).join("\n")}`;
}
