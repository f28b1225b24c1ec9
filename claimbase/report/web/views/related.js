// The related-work table: one row for each method, to be copied into a paper.
"use strict";

const methodOf = (row) => row.subject ?? row.method ?? titleOf(row.paper).replace(/^([^:]{1,30}):.*/s, "$1");
const RELATED_COLUMNS = {
  gain: ["Gain", gainOf],
  metric: ["Metric", (row) => row.metric ?? (row.family === "other" ? null : unnamedMetric(row))],
  baseline: ["Baseline", (row) => row.baseline],
  benchmark: ["Benchmark", (row) => row.benchmark],
  model: ["Model", (row) => row.backbone],
  hardware: ["Hardware", (row) => row.hardware],
  condition: ["Condition", (row) => row.condition],
  venue: ["Venue", (row) => venueOf(row.paper)],
  title: ["Title", (row) => titleOf(row.paper)],
};
const USUAL_COLUMNS = "gain,metric,baseline,benchmark,model,hardware,condition";

const listIn = (text) => text?.split(",").filter(Boolean) ?? [];
const columnsOf = (state) => Object.keys(RELATED_COLUMNS).filter((name) => listIn(state.columns ?? USUAL_COLUMNS).includes(name));

/** Short enough for an address. A level that beats two rivals is two rows. */
const rowKey = (row) => [row, row.reference].map((claim) => claim?.claim_id.slice(1, 11) ?? "").join("");
const rowsByKey = once(() => new Map(improvements().map((row) => [rowKey(row), row])));
const tickedRows = (state) => listIn(state.rows).flatMap((key) => rowsByKey().get(key) ?? []);

/** By paper, its gains that pass the filters. Unless an order is chosen, the one that says most comes first. */
function gainsByPaper(state) {
  const says = (row) => 4 * row.checked + 2 * !!row.metric + !!row.baseline + 0.5 * !!row.benchmark + surenessOf(row);
  const rows = ordered(choose(improvements(), state, abstractWords), state);
  if (!state.order) rows.sort((one, other) => says(other) - says(one));
  return grouped(rows.sort((one, other) => isRefuted(one) - isRefuted(other)), (row) => row.paper);
}

/** The ticked rows come first, whatever the filters, so that a table can grow over several searches. */
function relatedRows(state, byPaper = gainsByPaper(state)) {
  const ticked = tickedRows(state);
  const taken = new Set(ticked.map((row) => row.paper));
  const others = [...byPaper].flatMap(([paper, rows]) => (state.per ? rows : taken.has(paper) ? [] : [rows[0]]));
  return [...new Set([...ticked, ...others])];
}

function relatedExports(rows, names) {
  const header = ["Method", ...names.map((name) => RELATED_COLUMNS[name][0])];
  const cells = (row) => names.map((name) => RELATED_COLUMNS[name][1](row) ?? "");
  const label = (row) => methodOf(row) + (row.paper.retracted ? " (retracted)" : "");
  const cited = (row) => `${latexText(label(row))} \\cite{${citeKeyOf(row.paper)}}`;
  const linked = (row) => markdownLink(label(row), sourceOf(row.paper));
  const trace = (row) => [citeKeyOf(row.paper), sourceOf(row.paper), row.sentence, row.checked, row.claim_id, data.release];
  const traced = [...header, "cite_key", "url", "sentence", "checked", "claim_id", "release"].map((name) => name.toLowerCase());
  return {
    LaTeX: ["tex", () => latexTable(header, rows.map((row) => [cited(row), ...cells(row).map((c) => latexText(c || "–"))]))],
    BibTeX: ["bib", () => [...new Set(rows.map((row) => row.paper))].map(bibtexOf).join("\n")],
    Markdown: ["md", () => markdownTable(header, rows.map((row) => [linked(row), ...cells(row).map(markdownText)]))],
    CSV: ["csv", () => FOR_EXCEL + csvOf(traced, rows.map((row) => [label(row), ...cells(row), ...trace(row)]))],
  };
}

const tickBox = (checked, onchange, ...label) => element("label.tick", element("input", { type: "checkbox", checked, onchange }), label);

views.related = {
  title: "Related work",
  lead: "Search a topic, tick the rows and columns to keep, and copy the table. Click a gain to read its sentence.",
  fields: "q show has family kind bound baseline benchmark backbone area least below scale order per",
  among: improvements,
  rows: (state) => (tickedRows(state).length ? tickedRows(state) : relatedRows(state)),
  render(state) {
    const byPaper = gainsByPaper(state);
    const [rows, names, ticked] = [relatedRows(state, byPaper), columnsOf(state), new Set(tickedRows(state))];
    if (!rows.length) return [countLine("No gain matches"), advice(`${LOOSEN} Levels and effects have views of their own.`)];
    const [actions, copied] = [element("div.toolbar"), element("div.copied")];

    function showActions() {
      const wanted = rows.filter((row) => !ticked.size || ticked.has(row));
      const kept = wanted.filter((row) => !isRefuted(row));
      const unchecked = kept.filter((row) => !row.checked).length;
      const copy = ([label, [suffix, make]]) =>
        button(label, () => offer(copied, label, `related-work.${suffix}`, make()), { className: "primary", disabled: !kept.length });
      const leftOut = `Left out: ${counted(wanted.length - kept.length, "row")} that you have mended or dropped since this release.`;
      fill(
        actions,
        element(
          "p.actions",
          `Copy ${ticked.size ? counted(kept.length, "ticked row") : `all ${counted(kept.length, "row")}`} as`,
          Object.entries(relatedExports(kept, names)).map(copy),
        ),
        element(
          "p.actions",
          unchecked > 0 && `${numerals.format(unchecked)} not checked`,
          reviewLink("related"),
          ticked.size > 0 && linkTo({ rows: "" }, "Untick all", { className: "button" }),
        ),
        kept.length < wanted.length && element("p.notice", leftOut),
      );
      fill(copied);
    }

    function tick(row, isTicked) {
      ticked[isTicked ? "add" : "delete"](row);
      remember({ rows: rows.filter((one) => ticked.has(one)).map(rowKey).join(",") });
      showActions();
    }

    function otherGains(row) {
      const others = state.per ? [] : (byPaper.get(row.paper) ?? []).filter((other) => !rows.includes(other));
      const said = (other) => joined([gainOf(other), other.metric, other.baseline, other.benchmark]).join("");
      function onchange({ target }) {
        const [other, at] = [others[target.selectedIndex - 1], rows.indexOf(row)];
        ticked.delete(row);
        tick((rows[at] = other), true);
        const line = gridRow(columns, other);
        target.closest("tr").replaceWith(line);
        line.querySelector("select").focus();
      }
      const options = [counted(others.length, "other gain"), ...others.map(said)].map((text) => new Option(text));
      return others.length > 0 && element("select.others", options, { onchange, ariaLabel: `Another gain of ${methodOf(row)}` });
    }

    const method = (row) => [
      tickBox(ticked.has(row), ({ target }) => tick(row, target.checked), element("strong", methodOf(row))),
      element("p.aside", paperLink(row.paper, methodOf(row) === titleOf(row.paper) ? "The paper" : titleOf(row.paper))),
      isRefuted(row) && trustOf(row.claim),
    ];
    const gain = (row) => [withSentence(row, gainOf(row)), otherGains(row)];
    const columns = [["Method", method, "first"], ...names.map((name) => (name === "gain" ? ["Gain", gain] : RELATED_COLUMNS[name]))];
    const columnBox = ([name, [heading]]) => {
      const toggled = names.includes(name) ? names.filter((other) => other !== name) : [...names, name];
      const box = tickBox(names.includes(name), () => show({ columns: toggled.join(",") || "," }), heading);
      box.firstChild.id = `column-${name}`;
      return box;
    };
    showActions();
    return [
      countLine(`${counted(rows.length, "row")} from ${counted(paperCount(rows), "paper")}`),
      element("fieldset.columns", element("legend", "Columns"), Object.entries(RELATED_COLUMNS).map(columnBox)),
      actions,
      copied,
      grid(columns, rows),
    ];
  },
};
