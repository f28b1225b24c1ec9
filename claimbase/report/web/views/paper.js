// One paper: its abstract, and all that the dataset says of it.
"use strict";

const paperOf = (state) => papers.find((paper) => paper.paper_id === state.paper);

/** Each number leads to its reading. `own` are in the order of the text, which tells two equal sentences apart. */
function markedAbstract(paper, own, items) {
  const [text, marks] = [abstractOf(paper), []];
  let last = -1;
  for (const claim of own) {
    const [start, end] = numberSpan(claim);
    const at = text.indexOf(claim.sentence, last + 1 - start);
    if (at < 0) continue;
    marks.length = Math.max(marks.length, at + end);
    marks.fill(claim, (last = at + start), at + end);
  }
  const wrap = (claim, number) =>
    element("button.link", element("mark.number", number), { title: readingOf(claim), onclick: () => items.get(claim).focus() });
  return element("p.abstract.card", markedUp(text, marks, wrap));
}

function part(id, heading, rows, none, content) {
  return element("section", { id }, element("h3", heading), rows.length ? content(rows) : element("p.aside", none));
}

const COMPARISON_COLUMNS = [
  ["Metric", (row) => joined([row.metric, row.benchmark ?? row.context_benchmark, row.condition]), "first"],
  ["Whose", (row) => row.subject],
  ["Value", (row) => valueOf(row)],
  ["Against", (row) => row.reference_subject],
  ["Its value", (row) => valueOf(row.reference)],
  ["Difference", (row) => withUnit(figure(row.difference), { kind: row.kind === "percent" ? "points" : row.kind, unit: row.unit })],
  ["Verdict", (row) => ({ true: "better", false: "worse" })[row.favourable]],
];

function versionCard(version, changed) {
  const rows = changed.filter((row) => row.other_abstract_id === version.abstract_id);
  const columns = [
    ["Metric", (row) => joined([row.metric, row.benchmark])],
    ["In that version", (row) => [element("strong", formerValueOf(row)), element("p.aside", row.other_sentence)], "first"],
    ["In the one above", (row) => [element("strong", valueOf(row)), element("p.aside", row.sentence)], "first"],
  ];
  const heading = joined([element("cite", version.title ?? "Without a title"), venueOf(version), version.date, sourceLink(version)]);
  return element("div.card", element("p", heading), rows.length ? grid(columns, rows) : element("p.aside", "No number differs."));
}

views.paper = {
  title: (state) => (paperOf(state) ? titleOf(paperOf(state)) : "Paper"),
  fields: "",
  rows: (state) => claims.filter((claim) => claim.paper.paper_id === state.paper).sort((a, b) => a.raw_start - b.raw_start),
  render(state) {
    const [paper, own] = [paperOf(state), this.rows(state)];
    const search = linkTo({ view: "claims", paper: "" }, "Search the claims for its title.");
    if (!paper) return advice("This page has no such paper. It holds only papers with claims. ", search);
    const its = (rows) => rows.filter((row) => row.paper === paper).sort((one, other) => one.raw_start - other.raw_start);
    const items = new Map(own.map((claim) => [claim, Object.assign(claimItem(claim, { namesPaper: false }), { tabIndex: -1 })]));
    const copied = element("div.copied");
    const cite = button("Copy BibTeX", () => offer(copied, "BibTeX", `${citeKeyOf(paper)}.bib`, bibtexOf(paper)));
    const standing = (row) => element("li", boardLink(row.board, row.board), `: ${systemOf(row)}, rank ${row.rank} of ${row.board_rows}`);
    const contradiction = (row) => element("div.card", element("p", element("strong", contradictionOf(row))), highlighted(row.claim));
    return [
      paper.retracted && element("p.notice.grave", badge("retracted"), " This paper has been retracted or withdrawn."),
      element(
        "div.toolbar",
        element("p.aside", joined([authorsOf(paper).join("; "), venueOf(paper), paper.date, paper.area, sourceLink(paper)])),
        element("p.actions", reviewLink("paper", "Review its claims"), cite),
      ),
      copied,
      markedAbstract(paper, own, items),
      part("own-claims", counted(own.length, "claim"), own, "", () => element("ol.claims", [...items.values()])),
      part("comparisons", "Comparisons", its(comparisons()), "No sentence sets two levels side by side.", (rows) => grid(COMPARISON_COLUMNS, rows)),
      part("standings", "On the boards", its(rankings()), "It is on none.", (rows) => element("ul.card", rows.map(standing))),
      part("versions", "Other versions", its(versions), "The dataset has only this one.", (rows) => rows.map((row) => versionCard(row, its(revisions())))),
      part("contradictions", "Contradictions", its(inconsistencies()), "None was found.", (rows) => [
        element("p.aside", "The mistake may be claimbase’s, and not the authors’. Read the sentence."),
        rows.map(contradiction),
      ]),
    ];
  },
};
