// Going through the rows of another view, the least sure first.
"use strict";

const reviewedView = (state) => (state.of in views && state.of !== "review" ? state.of : "claims");
const ALWAYS_ASKED = ["value", "bound", "direction", "metric", "baseline", "benchmark", "subject", "backbone", "hardware", "condition"];
const KEYS = { c: "confirm", m: "mend", d: "drop", u: "undo", j: "next", ArrowRight: "next", k: "previous", ArrowLeft: "previous" };

function mendField({ name, type, nullable, allowed }, text) {
  const choices = type === "BOOLEAN" ? ["true", "false"] : allowed;
  const input = choices.length
    ? element("select", (nullable ? ["", ...choices] : choices).map((choice) => new Option(spaced(choice), choice)))
    : element("input", type !== "VARCHAR" && { type: "number", step: type === "DOUBLE" ? "any" : 1 });
  return element("label", spaced(name), Object.assign(input, { name, value: text, required: !nullable }));
}

function mendForm(claim, done, cancel) {
  const given = pendingVerdict(claim);
  const textOf = (name) => String(claim[name] ?? "");
  const field = (column) => mendField(column, given?.mended?.[column.name] ?? textOf(column.name));
  const fields = Object.fromEntries(data.reading.map((column) => [column.name, field(column)]));
  const others = Object.keys(fields).filter((name) => !ALWAYS_ASKED.includes(name));
  function onsubmit(event) {
    event.preventDefault();
    const { reason, ...values } = Object.fromEntries([...new FormData(event.target)].map(([name, text]) => [name, text.trim()]));
    const mended = Object.entries(values).filter(([name, text]) => text !== textOf(name));
    done(mended.length ? "mend" : "confirm", { mended: Object.fromEntries(mended), reason });
  }
  function onkeydown({ key }) {
    if (key === "Escape") cancel();
  }
  return element(
    "form.mend",
    { onsubmit, onkeydown, autocomplete: "off" },
    element("div.fields", ALWAYS_ASKED.map((name) => fields[name])),
    element("details", element("summary", "The other columns"), element("div.fields", others.map((name) => fields[name]))),
    element("label", "Reason, which is published with it", element("input", { name: "reason", value: given?.reason ?? "" })),
    element("p.actions", element("button.primary", "Keep (Enter)"), button("Cancel (Esc)", cancel)),
  );
}

/** All that a confirmation vouches for. */
function readingList(claim) {
  const mended = pendingVerdict(claim)?.mended ?? {};
  const said = (value) => (value === null || value === "" ? "none" : String(value));
  const names = data.reading.map(({ name }) => name);
  const shown = [...ALWAYS_ASKED, ...names.filter((name) => !ALWAYS_ASKED.includes(name) && (claim[name] !== null || name in mended))];
  const value = (name) => (name in mended ? [element("del", said(claim[name])), " ", element("ins", said(mended[name]))] : said(claim[name]));
  return element("dl.fields", shown.map((name) => element("div", element("dt", spaced(name)), element(claim[name] === null ? "dd.aside" : "dd", value(name)))));
}

function savePanel() {
  const pending = pendingVerdicts();
  const counts = [...grouped(pending, (one) => VERDICTS[one.verdict])].map(([done, some]) => `${some.length} ${done}`);
  return element(
    "section.card",
    element(
      "div.toolbar",
      element("p", { id: "verdicts" }, `Not yet published: ${counts.join(", ") || "nothing"}.`),
      button("Save the review", saveReview, { id: "save", className: "primary", disabled: !pending.length }),
    ),
    element("p.aside", "To publish it, run ", element("code", `claimbase correct --from ${REVIEW_FILE}`), " and ", element("code", "claimbase run"), "."),
    !isKept && element("p.notice", "This browser keeps nothing for this page. Save the review before you reload or close it."),
  );
}

views.review = {
  title: "Review",
  lead: "The least sure first. Is each field what the abstract says?",
  rows(state) {
    const rows = views[reviewedView(state)].rows(state).flatMap((row) => [row.claim, row.reference ?? row.claim]);
    return [...new Set(rows)].sort((one, other) => surenessOf(one) - surenessOf(other));
  },
  render(state) {
    const [rows, back] = [this.rows(state), linkTo({ view: reviewedView(state), at: "", of: "" }, "Back to these rows")];
    if (!rows.length) return [advice("There is nothing to review. Take out a filter, or choose rows in another view. ", back), savePanel()];
    const isOpen = (claim) => !claim.checked && !pendingVerdict(claim);
    const [place, status] = [element("div"), element("p", { id: "count", role: "status" })];
    let at = Math.max(0, rows.findIndex((claim) => (rows.some((one) => one.claim_id === state.at) ? claim.claim_id === state.at : isOpen(claim))));
    const judged = [];

    function go(to) {
      at = Math.max(0, Math.min(rows.length - 1, to));
      remember({ at: rows[at].claim_id });
      draw().focus({ preventScroll: true });
      status.scrollIntoView({ block: "nearest" });
    }
    function judge(verdict, more) {
      setVerdict(rows[at], verdict, more);
      judged.push(at);
      const open = [rows.findIndex((claim, index) => index > at && isOpen(claim)), rows.findIndex(isOpen), at];
      go(open.find((index) => index >= 0));
    }
    const actions = {
      confirm: () => judge("confirm"),
      mend: () => draw(mendForm(rows[at], judge, () => go(at))).querySelector("input").focus(),
      drop: () => judge("drop"),
      undo() {
        const last = pendingVerdict(rows[at]) ? at : (judged.pop() ?? at);
        setVerdict(rows[last]);
        go(last);
      },
      previous: () => go(at - 1),
      next: () => go(at + 1),
    };
    function draw(form) {
      const [claim, open] = [rows[at], rows.filter(isOpen).length];
      const keyOf = (name) => Object.keys(KEYS).find((key) => KEYS[key] === name);
      const control = ([name, act]) => button([name[0].toUpperCase() + name.slice(1), " ", element("kbd", keyOf(name))], act, { id: name });
      const card = element(
        "section.card",
        { id: "reviewed", tabIndex: -1 },
        !form && element("p.actions", Object.entries(actions).map(control)),
        element("ol.claims", claimItem(claim)),
        form ?? readingList(claim),
        element("p.aside.abstract", abstractOf(claim.paper)),
      );
      status.textContent = `Claim ${at + 1} of ${numerals.format(rows.length)}. ${open ? `${numerals.format(open)} to go.` : "All are done."}`;
      fill(place, card, savePanel());
      return card;
    }
    this.onKey = (key) => !place.querySelector("form") && actions[KEYS[key] ?? KEYS[key.toLowerCase()]];
    draw();
    return [element("div.toolbar", status, back), place];
  },
};
