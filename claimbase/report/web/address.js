// The address holds the view and its filters, so that any of them can be bookmarked and Back leads to the one before.
"use strict";

/**
 * By name. A view has a `title`, perhaps a `lead`, and the `fields` of the form that it obeys. `among()` gives the rows
 * that it chooses from, `rows(state)` those that it has chosen, and `render(state)` its elements. Rendering may set
 * `draw()`, for a plot that needs its place in the page, and `onKey(key)`, which gives what a key does.
 */
const views = Object.create(null);
const FORMER_ANCHORS = { "#explorer": "view=claims", "#plots": "", "#overview": "" };

function stateOfAddress() {
  const given = new URLSearchParams(FORMER_ANCHORS[location.hash] ?? location.hash.slice(1));
  const state = Object.fromEntries([...given].filter(([, value]) => value));
  return { view: Object.keys(state).length ? "claims" : "overview", ...state };
}

const addressOf = (state) => `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`;

/** For a small step within a view, which Back passes over. */
function remember(changes) {
  history.replaceState(null, "", addressOf({ ...stateOfAddress(), ...changes }));
  dispatchEvent(new Event("remembered"));
}

/** Its address follows the filters, until it is used. */
function linkTo(changes, ...children) {
  const link = element("a", children, { href: addressOf({ ...stateOfAddress(), ...changes }) });
  link.dataset.changes = JSON.stringify(changes);
  return link;
}

function refreshLinks() {
  const state = stateOfAddress();
  for (const link of document.querySelectorAll("a[data-changes]")) {
    link.href = addressOf({ ...state, ...JSON.parse(link.dataset.changes) });
  }
}

/** Only http and https: a link of any other kind could run code. */
function sourceOf(paper) {
  const doi = paper.doi && `https://doi.org/${encodeURIComponent(paper.doi).replaceAll("%2F", "/")}`;
  return [paper.url, doi].find((address) => /^https?:\/\/[^\s/]\S*$/i.test(address ?? "")) ?? null;
}

function sourceLink(paper) {
  const href = sourceOf(paper);
  return href && element("a.source", "source ↗", { href, target: "_blank", rel: "noopener" });
}
