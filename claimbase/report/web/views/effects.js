// Effect estimates, each with its line of a forest plot. Nothing is pooled.
"use strict";

/** Only effects with the same one can share an axis. */
const effectScale = (row) => joined([spaced(row.statistic), row.unit ?? { percent: "%", points: "points" }[row.kind]], ", in ").join("");
const estimateOf = (row) => boundOf(row) + withUnit(figure(row.estimate, row.raw_text), row.kind === "multiplier" ? {} : row);

function metaforCsv(rows) {
  const scaled = ["measure", "yi", "vi", "sei", "ci.lb", "ci.ub"];
  const asWritten = "statistic estimate ci_low ci_high ci_level p_value p_bound kind unit bound subject baseline endpoint condition";
  const names = [...scaled, ...asWritten.split(" "), "sentence", "checked", "claim_id"];
  const ofPaper = ["paper_id", "title", "year", "doi", "url", "retracted"];
  const line = (row) => [citeKeyOf(row.paper), ...names.map((name) => row[name]), ...ofPaper.map((name) => row.paper[name])];
  return csvOf(["slab", ...names, ...ofPaper], rows.map(line));
}

views.effects = {
  title: "Effects",
  lead: "Each row is one estimate from one abstract. Nothing is pooled: the studies, outcomes and directions differ.",
  fields: "q endpoint statistic has show baseline area",
  among: effects,
  rows(state) {
    const groups = [...grouped(choose(effects(), state), effectScale).values()].sort((one, other) => other.length - one.length);
    return groups.flatMap((group) => group.sort((one, other) => one.paper.at - other.paper.at || one.raw_start - other.raw_start));
  },
  render(state) {
    const rows = this.rows(state);
    const help = effects().length ? LOOSEN : "These abstracts give no odds ratio, hazard ratio, correlation or the like. Try Claims.";
    if (!rows.length) return [countLine("No effect matches"), advice(help)];
    const axes = new Map([...grouped(rows, effectScale)].map(([scale, group]) => [scale, forestAxis(group)]));
    const columns = [
      ["Paper", (row) => [element("p.short", paperLink(row.paper)), element("p.aside", row.paper.year)], "first"],
      ["Treatment or exposure", (row) => row.subject],
      ["Against", (row) => row.baseline],
      ["Outcome", (row) => [row.endpoint, element("p.aside", row.condition)]],
      ["Estimate", (row) => [withSentence(row, estimateOf(row)), element("p.aside", joined([intervalOf(row), pValueOf(row)]))]],
      ["Forest plot", (row) => axes.get(effectScale(row)).of(row), "plotted"],
    ];
    function itemOf(row, at) {
      const [scale, axis] = [effectScale(row), axes.get(effectScale(row))];
      if (at % (PAGE / 2) && effectScale(rows[at - 1]) === scale) return gridRow(columns, row);
      const heading = element("th", scale, axis.isRatio && " (log scale)", { scope: "rowgroup", colSpan: columns.length - 1 });
      return [element("tr.axis", heading, element("td.plotted", axis.scale())), gridRow(columns, row)];
    }
    const kept = rows.filter((row) => !isRefuted(row));
    const save = () => download(`effects-${data.release}.csv`, metaforCsv(kept));
    const lacking = kept.filter((row) => row.sei === null).length;
    return [
      element(
        "div.toolbar",
        countLine(`${counted(rows.length, "effect")} in ${counted(paperCount(rows), "paper")}`),
        element("p.actions", reviewLink("effects"), button("Download CSV for metafor", save, { className: "primary" })),
      ),
      element(
        "p.aside",
        "An arrow marks what lies beyond the axis. In the file, yi is the log of a ratio or the Fisher z of a correlation, and sei comes from the interval. ",
        lacking > 0 && `For want of a usable interval, sei is empty in ${counted(lacking, "row")}. `,
        kept.length < rows.length && `It leaves out the ${counted(rows.length - kept.length, "row")} that you have mended or dropped.`,
      ),
      grid(columns, rows, itemOf),
    ];
  },
};
