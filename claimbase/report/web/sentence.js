// A claim as the reader sees it: its sentence with the parts marked, and where it comes from.
"use strict";

const MARKED = ["metric", "baseline", "benchmark"];
const SETTING = { subject: "whose", backbone: "model", hardware: "hardware", condition: "condition", endpoint: "outcome" };

/** Of a phrase's places in the sentence, the whole word that lies nearest to the number. */
function nearest(sentence, phrase, [start, end]) {
  const isLetter = (at) => /[\p{L}\p{N}]/u.test(sentence[at] ?? "");
  const places = [];
  for (let at = sentence.indexOf(phrase); at >= 0; at = sentence.indexOf(phrase, at + 1)) {
    const isPart = isLetter(at - 1) || isLetter(at + phrase.length);
    places.push([at, Math.max(0, at - end, start - at - phrase.length) + (isPart ? sentence.length : 0)]);
  }
  return places.sort((one, other) => one[1] - other[1])[0]?.[0];
}

/** In the units in which JavaScript counts a string, which are not code points. */
const numberSpan = (claim) => claim.span.map((points) => [...claim.sentence].slice(0, points).join("").length);

/** `marks` has an entry for each character of the text. Each run of a true one is wrapped. */
function markedUp(text, marks, wrap) {
  const pieces = [];
  for (let start = 0, end = 1; start < text.length; end++) {
    if (end < text.length && marks[end] === marks[start]) continue;
    pieces.push(marks[start] ? wrap(marks[start], text.slice(start, end)) : text.slice(start, end));
    start = end;
  }
  return pieces;
}

function highlighted(claim) {
  const [{ sentence }, number] = [claim, numberSpan(claim)];
  const roles = Array(sentence.length).fill("");
  // A shorter phrase may lie within a longer one.
  for (const name of MARKED.filter((name) => claim[name]).sort((one, other) => claim[other].length - claim[one].length)) {
    const at = nearest(sentence, claim[name], number);
    if (at !== undefined) roles.fill(name, at, at + claim[name].length);
  }
  roles.fill("number", ...number);
  return element("p.sentence", markedUp(sentence, roles, (role, text) => element(`mark.${role}`, text, { title: role })));
}

const badge = (name) => element(`span.badge.${name}`, name);

function paperLink(paper, text = titleOf(paper)) {
  const link = linkTo({ view: "paper", paper: paper.paper_id }, element("cite", text));
  return [paper.retracted && [badge("retracted"), " "], link];
}

function trustOf(claim) {
  const pending = pendingVerdict(claim);
  if (pending) return element("span.badge.pending", `${VERDICTS[pending.verdict]} in your review`);
  if (claim.corrected) return element("span", badge("corrected"), ` ${claim.correction}`);
  // 1.00 would read as certain.
  return claim.checked ? badge("checked") : `confidence ${Math.min(surenessOf(claim), 0.99).toFixed(2)}`;
}

/** What the sentence's marks do not show. */
function detailsOf(claim) {
  const named = (label, ...value) => element("span", element("span.aside", `${label}: `), value);
  return joined([
    ...MARKED.map((n) => claim[n] && !claim.sentence.includes(claim[n]) && named(n, element(`mark.${n}`, claim[n]))),
    claim.context_benchmark && named("benchmark", element("mark.benchmark", claim.context_benchmark)),
    ...Object.entries(SETTING).map(([name, label]) => claim[name] && named(label, claim[name])),
    intervalOf(claim),
    pValueOf(claim),
    ...(revisionsOf().get(claim) ?? []).map((row) => named("in another version", element("strong", formerValueOf(row)))),
    ...(contradictionsOf().get(claim) ?? []).map((row) => element("strong", contradictionOf(row))),
  ]);
}

function claimItem(claim, { namesPaper = true } = {}) {
  const source = namesPaper ? [paperLink(claim.paper), sourceLink(claim.paper), venueOf(claim.paper)] : [];
  return element(
    "li",
    element("div", element("p.value", valueOf(claim)), element("p.aside", readingOf(claim))),
    element(
      "div",
      highlighted(claim),
      element("p.details", detailsOf(claim)),
      element("p.aside", joined([...source, trustOf(claim), element("code", claim.claim_id)])),
    ),
  );
}
