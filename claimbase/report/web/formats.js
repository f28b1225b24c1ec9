// Tables as CSV and Markdown. Users' text stays text in both.
"use strict";

function csvCell(value) {
  if (value === null || value === undefined) return "";
  if (typeof value !== "string" && !Array.isArray(value)) return String(value);
  const text = Array.isArray(value) ? value.join("; ") : value;
  const isFormula = /^'*(?:\s*[=+\-@＝＋－＠]|[\t\r])/.test(text);
  return `"${isFormula ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

const csvOf = (names, rows) => [names.join(","), ...rows.map((row) => row.map(csvCell).join(",")), ""].join("\r\n");

/** Without this mark, Excel takes UTF-8 for the system's code page. */
const FOR_EXCEL = "\ufeff";

function markdownText(text) {
  const line = text.replace(/\s+/g, " ").replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");
  return line.replace(/[\\<[\]*_`~|$@&]|:(?=\/\/)|(?<=www)\./gi, "\\$&");
}

function markdownLink(text, address) {
  const encoded = (mark) => `%${mark.charCodeAt(0).toString(16).padStart(2, "0").toUpperCase()}`;
  const target = address?.replace(/[()<>|\\`"[\]\0-\x1f]/g, encoded).replace(/&(?=#?\w+;)/g, "\\&");
  return address ? `[${markdownText(text)}](${target})` : markdownText(text);
}

/** Of cells that are Markdown already. */
const markdownTable = (header, rows) =>
  [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |\n`).join("");
