// Shows the view that the address names.
"use strict";

const TABS = { overview: "Overview", claims: "Claims", related: "Related work", boards: "Boards", effects: "Effects" };
const pageTitle = document.title;
let current = null;
let plot = null;

function showTabs() {
  const state = stateOfAddress();
  const tabs = Object.entries(TABS).filter(([name]) => name !== "effects" || data.effects.claim.length);
  const toReview = { view: "review", of: state.view === "review" ? reviewedView(state) : reviewedView({ of: state.view }), at: "" };
  const links = [...tabs.map(([view, label]) => [{ view, of: "", at: "", paper: "", board: "" }, label]), [toReview, "Review"]];
  const isCurrent = ({ view }) => views[view] === current || view === current.tab;
  fill(byId("tabs"), links.map(([changes, label]) => linkTo(changes, label, isCurrent(changes) && { ariaCurrent: "page" })));
}

/** `changes` are a small step, which Back passes over. */
function show(changes) {
  if (changes) remember(changes);
  const [asked, focused] = [stateOfAddress(), document.activeElement.id];
  current = views[asked.view] ?? views.claims;
  const filtered = current === views.review ? views[reviewedView(asked)] : current;
  const [state, problems] = settle(asked, filtered);
  if (!views[asked.view]) problems.unshift(`This report has no view “${asked.view}”. These are its claims.`);
  const title = typeof current.title === "function" ? current.title(state) : current.title;
  document.title = current === views.overview ? pageTitle : `${title} · ${pageTitle}`;
  byId("overview").hidden = byId("plots").hidden = current !== views.overview;
  fill(byId("explorer-heading"), title);
  fill(byId("lead"), current.lead);
  fill(byId("problems"), problems.map((problem) => element("li", problem)));
  fill(byId("related"), relatedOffers(state, filtered));
  plot?.destroy?.();
  current.draw = current.onKey = null;
  fill(byId("view"), current.render(state));
  plot = current.draw?.();
  if (current === views.overview) drawPlots();
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

/** Where the keyboard goes on from. */
function arrive() {
  const before = current;
  show();
  showTabs();
  if (before && (history.state || current !== before || !current.fields)) scrollTo(0, history.state?.top ?? 0);
  if (current !== views.overview) (byId("reviewed") ?? byId("explorer")).focus({ preventScroll: !byId("reviewed") });
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("form")) return;
  const act = current.onKey?.(event.key);
  if (!act) return;
  event.preventDefault();
  if (!event.repeat || /^Arrow|^[jk]$/.test(event.key)) act(); // a key held down must not confirm unread claims
});
// Back returns to the place of the click.
addEventListener("click", ({ target }) => target.closest("a, canvas") && history.replaceState({ top: scrollY }, ""), true);
addEventListener("hashchange", arrive);
addEventListener("remembered", refreshLinks);
arrive();
requestAnimationFrame(() => (document.body.dataset.ready = Math.round(performance.now())));
