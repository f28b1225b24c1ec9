// Lists and tables that grow a page at a time. On a narrow screen, a table's rows become cards.
"use strict";

const PAGE = 50;

/** Fills `parent`, and gives the button that adds the next page. */
function paged(parent, rows, itemOf) {
  let shown = 0;
  const more = button("", () => Object.assign(add()[0], { tabIndex: -1 }).focus(), { className: "more" });
  function add() {
    const items = rows.slice(shown, shown + PAGE).flatMap((row, at) => itemOf(row, shown + at));
    parent.append(...items);
    shown += PAGE;
    more.hidden = shown >= rows.length;
    more.textContent = `Show more (${numerals.format(rows.length - shown)} left)`;
    return items;
  }
  add();
  return more;
}

/** A column is `[heading, cellOf, class]`. */
function gridRow(columns, row) {
  return element(
    "tr",
    columns.map(([heading, cellOf, className]) => {
      const cell = element("td", cellOf(row), className && { className });
      cell.dataset.heading = heading;
      return cell;
    }),
  );
}

function grid(columns, rows, itemOf = (row) => gridRow(columns, row)) {
  const body = element("tbody");
  const more = paged(body, rows, itemOf);
  const headings = columns.map(([heading, , className]) => element("th", heading, { scope: "col" }, className && { className }));
  return [element("table.grid", element("thead", element("tr", headings)), body), more];
}

/** A cell that opens to show the sentence behind its figure. */
const withSentence = (row, ...summary) =>
  element("details", element("summary", summary), highlighted(row.claim), element("p.aside", trustOf(row.claim)));

/** How many rows there are, and whether the page holds too few to tell. */
function countLine(text) {
  const among = claims.length < data.total ? `, among the ${numerals.format(claims.length)} claims on this page` : "";
  return element("p", text + among, { id: "count", role: "status" });
}

const reviewLink = (of, label = "Review these") => linkTo({ view: "review", of, at: "" }, label, { className: "button" });
const LOOSEN = "Take out a filter or a word. Search looks for whole words; write quantiz* to allow any ending.";
