// Choosing and ordering rows by the form's filters. Nothing here touches the page.
"use strict";

const RESOURCES = ["speed", "memory", "cost", "size", "data"];
const SCALES = ["times", "percent", "points", "score", "measure"];
const SHOWS = {
  gains: (row) => row.is_gain,
  levels: (row) => row.role === "level",
  revised: (row) => revisionsOf().has(row.claim),
  contradicted: (row) => contradictionsOf().has(row.claim),
  retracted: (row) => row.paper.retracted,
  checked: (row) => row.checked,
  unchecked: (row) => !row.checked,
  corrected: (row) => row.corrected,
};
const HAS = {
  baseline: (row) => row.baseline !== null,
  named_baseline: (row) => row.baseline_keys.length > 0,
  benchmark: (row) => row.benchmark !== null,
  backbone: (row) => row.backbone !== null,
  hardware: (row) => row.hardware !== null,
  interval: (row) => row.ci_low !== null,
};

/** The unit that a gain is measured in: the chosen one, else that of the chosen kind, else the gain's own. */
function scaleOf(row, { scale, kind }) {
  if (scale || kind) return scale ?? (kind === "multiplier" ? "times" : kind);
  return RESOURCES.includes(row.family) || row.kind === "multiplier" ? "times" : row.kind;
}

/** Null unless the row is a gain that can be put in that unit. */
function sizeOf(row, filters) {
  const scale = scaleOf(row, filters);
  if (!row.is_gain) return null;
  if (scale === "times") return row.factor ?? (row.kind === "multiplier" && row.value >= 1 ? row.value : null);
  if (row.source === "pair") return row.kind === scale || (scale === "points" && row.kind === "percent") ? row.points : null;
  return row.kind !== scale ? null : row.source === "relative_level" ? 100 - row.value : row.value;
}

function claimWords(row) {
  const { claim, paper } = row;
  const ids = [claim.claim_id, paper.paper_id, paper.abstract_id, paper.source_id];
  return (claim.words ??= folded([claim.sentence, titleOf(paper), claim.subject, claim.method, ...ids].join("\n")));
}

const abstractWords = (row) => `${(row.paper.words ??= folded(abstractOf(row.paper)))}\n${claimWords(row)}`;

/** The rows that pass, in their order. */
function choose(rows, filters, wordsOf = claimWords) {
  const { q, show, has, bound, area, backbone, least, below } = filters;
  const tests = [SHOWS[show], HAS[has]].filter(Boolean);
  for (const name of ["family", "kind", "statistic", "owner"]) {
    if (filters[name]) tests.push((row) => row[name] === filters[name]);
  }
  if (bound === "not_up_to") tests.push((row) => row.bound !== "up_to");
  else if (bound === "no_best_case") tests.push((row) => row.bound !== "up_to" && !row.best_case);
  else if (bound) tests.push((row) => row.bound === bound);
  if (area) tests.push((row) => row.paper.area === area);
  if (least) tests.push((row) => (sizeOf(row, filters) ?? -Infinity) >= Number(least));
  if (below) tests.push((row) => (sizeOf(row, filters) ?? Infinity) < Number(below));
  for (const phrase of ["baseline", "benchmark"]) if (filters[phrase]) tests.push(namedTest(rows, phrase, filters[phrase]));
  const [hasBackbone, hasWords] = [wordsTest(backbone ?? ""), wordsTest(q ?? "")];
  // "Llama" should find Llama3.1 as well.
  const modelWords = (row) => folded(`${row.backbone ?? ""}\n${row.backbone_key ?? ""}\n${row.subject ?? ""}`);
  if (backbone) tests.push((row) => hasBackbone(`${modelWords(row)}\n${modelWords(row).replace(/(?<=[a-z])(?=\d)/g, " ")}`));
  const hasOutcome = wordsTest(filters.endpoint ?? "");
  if (filters.endpoint) tests.push((row) => hasOutcome(folded(row.endpoint ?? "")));
  if (q) tests.push((row) => hasWords(wordsOf(row)));
  return rows.filter((row) => tests.every((test) => test(row)));
}

/** Gains in different units cannot be compared, so each unit has a stretch of its own. */
function ordered(rows, filters) {
  const collator = new Intl.Collator();
  const stretch = (row) => (sizeOf(row, filters) === null ? SCALES.length : SCALES.indexOf(scaleOf(row, filters)));
  const comparison = {
    gain: (one, other) => stretch(one) - stretch(other) || sizeOf(other, filters) - sizeOf(one, filters),
    high: (one, other) => other.value - one.value,
    low: (one, other) => one.value - other.value,
    title: (one, other) => collator.compare(titleOf(one.paper), titleOf(other.paper)) || one.raw_start - other.raw_start,
  }[filters.order];
  return rows.sort(comparison ?? ((one, other) => one.at - other.at));
}
