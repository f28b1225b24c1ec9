// The one form, of which each view shows the fields that it obeys.
"use strict";

const form = byId("filters");
const fields = Object.fromEntries([...form.querySelectorAll("[name]")].map((field) => [field.name, field]));
const OTHER_SETTINGS = ["view", "of", "at", "paper", "board", "rows", "columns"];

/** Fills the form. Gives the state without what the view ignores, and a message for each value that is unknown. */
function settle(state, view) {
  const [obeyed, problems] = [{}, []];
  for (const field of Object.values(fields)) {
    const [wanted, isObeyed] = [state[field.name] ?? "", view.fields.split(" ").includes(field.name)];
    if (field.value.trim() !== wanted) field.value = field.type === "number" && Number.isNaN(Number(wanted)) ? "" : wanted;
    field.closest("form > *").hidden = !isObeyed;
    if (field.value.trim() !== wanted) {
      field.value = "";
      if (isObeyed) problems.push(`This report has no ${field.name} “${wanted}”, so that filter is not applied.`);
    } else if (isObeyed && wanted) obeyed[field.name] = wanted;
  }
  for (const [name, value] of Object.entries(state)) {
    if (OTHER_SETTINGS.includes(name)) obeyed[name] = value;
    else if (!Object.hasOwn(fields, name)) problems.push(`This report has no filter “${name}”, so it is not applied.`);
  }
  if (view === views.related) {
    const lost = listIn(state.rows).length - tickedRows(state).length;
    if (lost) problems.push(`${counted(lost, "ticked row")} of this address cannot be found in this report.`);
    for (const name of listIn(state.columns)) if (!Object.hasOwn(RELATED_COLUMNS, name)) problems.push(`The table has no column “${name}”.`);
  }
  form.hidden = !view.fields;
  // A phone shows the search and the filters in use, and the others on request.
  for (const part of form.querySelectorAll(":scope > label, fieldset")) {
    const isInUse = [...part.querySelectorAll("[name]")].some((field) => field.value || field.name === "q");
    part.classList.toggle("spare", !isInUse && view.fields.includes("q "));
  }
  byId("unfold").hidden = !view.fields.includes("q ");
  return [obeyed, problems];
}

function relatedOffers(state, view) {
  return ["baseline", "benchmark"].filter((phrase) => state[phrase]).map((phrase) => {
    const related = relatedKeys(view.among(), phrase, state[phrase]).slice(0, 12);
    const all = [...namesIn(state[phrase]), ...related.map(([key]) => key)].join(", ");
    const offers = related.map(([key, count]) => linkTo({ [phrase]: key }, `${key} (${numerals.format(count)})`));
    return related.length > 0 && element("p.actions", `Related ${phrase}s:`, offers, linkTo({ [phrase]: all }, "all of these"));
  });
}

for (const phrase of ["baseline", "benchmark"]) {
  const options = () => [...keyCounts(claims, phrase).keys()].slice(0, 500).map((key) => new Option(key, key));
  fields[phrase].addEventListener("focus", () => fields[phrase].list.append(...options()), { once: true });
}
for (const area of [...new Set(papers.map((paper) => paper.area))].filter(Boolean).sort(new Intl.Collator().compare)) {
  fields.area.append(new Option(area, area));
}
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target }) => show({ [target.name]: target.value.trim(), at: "" }));
byId("unfold").addEventListener("click", ({ target }) => {
  target.ariaExpanded = form.classList.toggle("unfolded");
  target.textContent = form.classList.contains("unfolded") ? "Fewer filters" : "More filters";
});
byId("clear").addEventListener("click", () => show(Object.fromEntries(Object.keys(fields).map((name) => [name, ""]))));
