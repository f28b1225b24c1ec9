// The page's claims: unpacking, choosing, and writing them as CSV. Nothing here touches the page.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);

function rowsOf(columns) {
  const names = Object.keys(columns);
  return columns[names[0]].map((_, index) => {
    const row = {};
    for (const name of names) row[name] = columns[name][index];
    return row;
  });
}

const papers = rowsOf(data.papers);
const claims = rowsOf(data.claims);
for (const claim of claims) {
  claim.paper = papers[claim.paper];
  claim.sentence = data.sentences[claim.sentence];
}

const folded = (text) => text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "").replaceAll("×", "x");
const letters = (text) => folded(text).replace(/[^\p{L}\p{N}+]/gu, "");

/** For baseline or benchmark: the keys, the most frequent first. */
function keysOf(phrase) {
  const counts = new Map();
  for (const claim of claims) for (const key of claim[`${phrase}_keys`]) counts.set(key, (counts.get(key) ?? 0) + 1);
  return [...counts.keys()].sort((one, other) => counts.get(other) - counts.get(one));
}

/** A whole key matches only itself, so that "lora" leaves out "qlora". Anything else is a part of a key or phrase. */
function namedTest(phrase, typed) {
  const wanted = letters(typed);
  const keys = keysOf(phrase);
  const whole = keys.includes(typed) ? [typed] : keys.filter((key) => letters(key) === wanted);
  if (whole.length) return (claim) => claim[`${phrase}_keys`].some((key) => whole.includes(key));
  return (claim) => claim[phrase] !== null && letters(`${claim[phrase]} ${claim[`${phrase}_keys`]}`).includes(wanted);
}

/** Null unless the claim is a gain that can be put in this unit. No scale means times. */
function gainOf(claim, scale) {
  if (!claim.is_gain) return null;
  if (scale) return claim.kind === scale ? claim.value : null;
  return claim.factor ?? (claim.kind === "multiplier" && claim.value >= 1 ? claim.value : null);
}

function searchTest(query) {
  const terms = [...folded(query).matchAll(/["“]([^"”]+)["”]|\S+/g)].map((match) => match[1] ?? match[0]);
  return (claim) => {
    const { title, paper_id, abstract_id, source_id } = claim.paper;
    claim.words ??= folded([claim.sentence, title, claim.claim_id, paper_id, abstract_id, source_id].join("\n"));
    return terms.every((term) => claim.words.includes(term));
  };
}

function choose(filters) {
  const { q, show, area, least, below, scale, order } = filters;
  const tests = [];
  if (show) tests.push((claim) => (show === "gains" ? claim.is_gain : claim.corrected));
  for (const name of ["family", "kind", "bound"]) if (filters[name]) tests.push((claim) => claim[name] === filters[name]);
  if (area) tests.push((claim) => claim.paper.area === area);
  if (least) tests.push((claim) => (gainOf(claim, scale) ?? -Infinity) >= Number(least));
  if (below) tests.push((claim) => (gainOf(claim, scale) ?? Infinity) < Number(below));
  for (const phrase of ["baseline", "benchmark"]) if (filters[phrase]) tests.push(namedTest(phrase, filters[phrase]));
  if (q) tests.push(searchTest(q));
  const chosen = claims.filter((claim) => tests.every((test) => test(claim)));
  const collator = new Intl.Collator();
  const comparison = {
    gain: (one, other) => (gainOf(other, scale) ?? -1) - (gainOf(one, scale) ?? -1),
    high: (one, other) => other.value - one.value,
    low: (one, other) => one.value - other.value,
    title: (one, other) =>
      collator.compare(one.paper.title ?? one.paper.source_id, other.paper.title ?? other.paper.source_id) ||
      one.raw_start - other.raw_start,
  }[order];
  return comparison ? chosen.sort(comparison) : chosen;
}

/** Only http and https: a link of any other kind could run code. */
function linkOf(paper) {
  const doi = paper.doi && `https://doi.org/${encodeURIComponent(paper.doi).replaceAll("%2F", "/")}`;
  return [paper.url, doi].find((address) => /^https?:\/\/[^\s/]\S*$/i.test(address ?? "")) ?? null;
}

function csvCell(value) {
  if (value === null) return "";
  if (typeof value !== "string" && !Array.isArray(value)) return String(value);
  const text = Array.isArray(value) ? value.join("; ") : value;
  const isFormula = /^'*(?:\s*[=+\-@＝＋－＠]|[\t\r])/.test(text);
  return `"${isFormula ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

function csvOf(chosen) {
  const first = ["claim_id", "title", "sentence", "raw_text", "kind", "value", "value_high", "unit", "factor", "bound"];
  const all = [...first, "metric", "baseline", "benchmark", ...Object.keys(data.claims), ...Object.keys(data.papers)];
  const names = [...new Set([...all, "release"])].filter((name) => name !== "paper" && name !== "span");
  const lines = chosen.map((claim) => {
    const row = { ...claim.paper, ...claim, release: data.release };
    return names.map((name) => csvCell(row[name])).join(",");
  });
  return `\ufeff${[names.join(","), ...lines].join("\r\n")}\r\n`;
}
