// The page's rows. Nothing here touches the page.
"use strict";

const block = (id) => JSON.parse(document.getElementById(id).textContent);
const data = block("data");

function once(make) {
  let made;
  return () => (made ??= make());
}

/** A row reads from the columns when it is asked, which spares the start a million assignments. */
function rowsOf(columns, links = {}) {
  const shape = {};
  for (const [name, column] of Object.entries(columns)) {
    const cell = column.codes ? (at) => column.values[column.codes[at]] : (at) => column[at];
    const get = links[name] ? (at) => links[name][cell(at)] ?? null : cell;
    Object.defineProperty(shape, name, { enumerable: true, get() { return get(this.at); } });
  }
  const [first] = Object.values(columns);
  return Array.from(first.codes ?? first, (_, at) => Object.assign(Object.create(shape), { at }));
}

const papers = rowsOf(data.papers);
const claims = rowsOf(data.claims, { paper: papers });
const versions = rowsOf(data.versions, { paper: papers });
for (const claim of claims) claim.claim = claim;

/** A row of a view is its claim with more columns, or with others in place of the claim's. */
function viewRows(name, more = () => ({})) {
  return once(() =>
    rowsOf(data[name], { claim: claims, reference: claims }).map((row) => {
      const own = Object.entries({ ...Object.fromEntries(Object.keys(data[name]).map((n) => [n, row[n]])), ...more(row) });
      return Object.create(row.claim, Object.fromEntries(own.map(([column, value]) => [column, { value }])));
    }),
  );
}

const improvements = viewRows("improvements", ({ claim }) => ({
  is_gain: true,
  benchmark: claim.benchmark ?? claim.context_benchmark,
  benchmark_keys: claim.benchmark ? claim.benchmark_keys : claim.context_benchmark_keys,
}));
const rankings = viewRows("rankings", (row) => ({ benchmark_keys: [row.benchmark_key] }));
const [comparisons, effects] = [viewRows("comparisons"), viewRows("effects")];
const [revisions, inconsistencies] = [viewRows("revisions"), viewRows("inconsistencies")];

/** The groups keep the order of their first rows. */
function grouped(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) groups.get(keyOf(row))?.push(row) ?? groups.set(keyOf(row), [row]);
  return groups;
}

const revisionsOf = once(() => grouped(revisions(), (row) => row.claim));
const contradictionsOf = once(() => grouped(inconsistencies(), (row) => row.claim));
const paperCount = (rows) => new Set(rows.map((row) => row.paper)).size;
const surenessOf = (claim) => (claim.checked ? 2 : (claim.row_confidence ?? claim.confidence));

// Abstracts and citations are half of the page's size, and are read only when a view needs them.
const texts = once(() => block("texts"));
const abstractOf = (paper) => texts().text[paper.at];
const authorsOf = (paper) => texts().authors[paper.at] ?? [];
const bibtexOf = (paper) => texts().bibtex[paper.at];
const citeKeyOf = (paper) => bibtexOf(paper).match(/{(.*?),/)[1];
