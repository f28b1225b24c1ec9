// The list of claims.
"use strict";

function claimsCsv(chosen) {
  const first = ["claim_id", "title", "sentence", "raw_text", "kind", "value", "value_high", "unit", "factor", "bound"];
  const all = [...first, "metric", "baseline", "benchmark", ...Object.keys(data.claims), ...Object.keys(data.papers)];
  const names = [...new Set([...all, "release"])].filter((name) => !["paper", "span", "plain_title"].includes(name));
  const cell = (claim, name) => (name === "release" ? data.release : (name in data.claims ? claim : claim.paper)[name]);
  return FOR_EXCEL + csvOf(names, chosen.map((claim) => names.map((name) => cell(claim, name))));
}

views.claims = {
  title: "Claims",
  fields: "q show has family kind bound baseline benchmark backbone area least below scale order",
  among: () => claims,
  rows: (state) => ordered(choose(claims, state), state),
  render(state) {
    const [chosen, list] = [this.rows(state), element("ol.claims", { id: "claims" })];
    const more = Object.assign(paged(list, chosen, (claim) => claimItem(claim)), { id: "more" });
    const found = `${counted(chosen.length, "claim")} in ${counted(paperCount(chosen), "paper")}`;
    const save = () => download(`claims-${data.release}.csv`, claimsCsv(chosen));
    return [
      element(
        "div.toolbar",
        countLine(chosen.length ? found : "No claim matches"),
        element("p.legend", joined(["number", ...MARKED].map((role) => element(`mark.${role}`, role)), " ")),
        element(
          "p.actions",
          chosen.length > 0 && reviewLink("claims"),
          button("Download CSV", save, { id: "download", className: "primary", disabled: !chosen.length }),
        ),
      ),
      !chosen.length && advice(claims.length ? LOOSEN : "The abstracts state no results in numbers. Add others, and run again."),
      list,
      more,
    ];
  },
};

views.overview = { ...views.claims };
