// The boards of `rankings`: their list, and a page for each.
"use strict";

const boards = once(() => grouped(rankings().toSorted((one, other) => one.rank - other.rank), (row) => row.board));
const systemOf = (row) => row.subject ?? (row.owner === "own" ? row.method : row.baseline) ?? "not named";
const scoreOf = (row) => boundOf(row) + figure(row.score, row.raw_text);
const boardLink = (board, ...children) => linkTo({ view: "board", board }, children);
const BOARD_CAVEAT = "These are claims from abstracts, made under conditions that may differ. They are not one evaluation.";

/** In years. A paper without a date stands in the middle of its year. */
function timeOf({ date, year }) {
  return date ? 1970 + Date.parse(date) / (365.2425 * 864e5) : year && year + 0.5;
}

function plotScores(canvas, rows) {
  const sign = rows[0].better === "higher" ? 1 : -1;
  const points = rows.map((row) => ({ x: timeOf(row.paper), y: row.score, row }));
  points.sort((one, other) => one.x - other.x || sign * (other.y - one.y));
  const records = [];
  for (const point of points) if (!records.length || sign * (point.y - records.at(-1).y) > 0) records.push(point);
  const dots = (owner, label, colour, pointStyle) => {
    const data = points.filter(({ row }) => row.owner === owner);
    return { label, data, backgroundColor: `${colour}b0`, pointStyle, pointRadius: 5, pointHitRadius: 6, clip: false };
  };
  const line = { showLine: true, stepped: true, borderColor: COLOURS[6], borderWidth: 1, pointRadius: 0, pointHitRadius: 0 };
  const [min, max] = [Math.floor(points[0].x), Math.floor(points.at(-1).x) + 1];
  return new Chart(canvas, {
    type: "scatter",
    data: {
      datasets: [
        dots("own", "the paper’s own", COLOURS[0], "circle"),
        dots("other", "a rival, as the paper reports it", COLOURS[1], "triangle"),
        { label: "best so far", data: [...records, { ...records.at(-1), x: max }], pointStyle: "line", ...line },
      ],
    },
    options: {
      animation: false,
      maintainAspectRatio: false,
      scales: {
        x: { min, max, ticks: { precision: 0, callback: String } },
        y: { title: { display: true, text: `score (${rows[0].better} is better)` } },
      },
      plugins: {
        legend: { align: "start", onClick: null, labels: { usePointStyle: true, boxHeight: 7 } },
        tooltip: { callbacks: { label: ({ raw }) => ` ${scoreOf(raw.row)} ${systemOf(raw.row).slice(0, 60)}` } },
      },
      onClick(_, [dot], chart) {
        const paper = dot && chart.data.datasets[dot.datasetIndex].data[dot.index].row.paper.paper_id;
        if (paper) location.hash = addressOf({ ...stateOfAddress(), view: "paper", paper });
      },
    },
  });
}

/** Each system that some paper gives as a rival, and whose scores differ by more than rounding. */
function disagreements(rows) {
  const places = (row) => String(row.score).split(".")[1]?.length ?? 0;
  const differ = (one, other) =>
    one.paper !== other.paper && Math.abs(one.score - other.score) > 0.5001 * 10 ** -Math.min(places(one), places(other));
  const systems = grouped(rows.filter((row) => row.subject_key), (row) => row.subject_key);
  return [...systems.values()].filter((same) => same.some((one) => one.owner === "other" && same.some((other) => differ(one, other))));
}

views.boards = {
  title: "Boards",
  lead: `One benchmark and one metric each. ${BOARD_CAVEAT}`,
  fields: "benchmark backbone owner",
  among: rankings,
  rows: (state) => choose(rankings(), state),
  render(state) {
    const chosen = [...grouped(this.rows(state).sort((one, other) => one.rank - other.rank), (row) => row.board).values()];
    chosen.sort((one, other) => paperCount(other) - paperCount(one) || one[0].board.localeCompare(other[0].board));
    const columns = [
      ["Board", ([best]) => boardLink(best.board, best.board), "first"],
      ["Papers", paperCount, "figure"],
      ["Best score", ([best]) => scoreOf(best), "figure"],
      ["Claimed for", ([best]) => joined([systemOf(best), best.backbone])],
    ];
    const help = rankings().length
      ? "Try a shorter name for the benchmark, or no backbone. Its numbers may still be under Claims."
      : "A board needs scores on a named benchmark, and these abstracts have none. Try Claims or Effects.";
    if (!chosen.length) return [countLine("No board matches"), advice(help)];
    return [countLine(counted(chosen.length, "board")), grid(columns, chosen)];
  },
};

views.board = {
  title: (state) => state.board ?? "Board",
  tab: "boards",
  fields: "backbone owner",
  rows: (state) => choose(boards().get(state.board) ?? [], state),
  render(state) {
    const [all, rows] = [boards().get(state.board), this.rows(state)];
    if (!all) return advice("This page has no such board. ", linkTo({ view: "boards", board: "" }, "See those that it has."));
    const lacking = all[0].board_rows - all.length;
    const partial = `The release has ${counted(lacking, "more score")} on this board than this page. The ranks count them too.`;
    const caveat = element("p.notice", `${BOARD_CAVEAT} Here, ${all[0].better} is better. `, lacking > 0 && element("strong", partial));
    if (!rows.length) return [caveat, advice("No score matches. Many abstracts name no backbone; try a size such as 7B, or none.")];
    const columns = [
      ["Rank", (row) => row.rank, "figure"],
      ["Score", (row) => withSentence(row, scoreOf(row))],
      ["System", (row) => [systemOf(row), row.owner === "other" && element("p.aside", "a rival")]],
      ["Backbone", (row) => row.backbone],
      ["Condition", (row) => row.condition],
      ["Paper", (row) => [paperLink(row.paper), element("p.aside", venueOf(row.paper))], "first"],
    ];
    const dated = rows.filter((row) => timeOf(row.paper));
    const canvas = element("canvas", { role: "img", ariaLabel: "Scores over time. The table has the same figures." });
    const undated = rows.length - dated.length;
    const note = `A paper without a date stands in the middle of its year.${undated ? ` Without a year: ${undated}.` : ""}`;
    const [disputed, range] = [disagreements(rows), (same) => `${scoreOf(same.at(-1))} to ${scoreOf(same[0])}`];
    this.draw = () => dated.length && plotScores(canvas, dated);
    return [
      caveat,
      element("div.toolbar", countLine(`${counted(rows.length, "score")} in ${counted(paperCount(rows), "paper")}`), reviewLink("board")),
      element("figure", element("figcaption", element("h3", "Scores over time"), element("p.aside", note)), dated.length > 0 && element("div.plot", canvas)),
      element(
        "section",
        { id: "disagreements" },
        element("h3", "Where papers disagree on a rival’s score"),
        disputed.map((same) =>
          element("details.card", element("summary", `${systemOf(same[0])}: ${range(same)}`), grid(columns.slice(1), same)),
        ),
        element("p.aside", disputed.length ? "The backbone or the condition may explain it." : "No two papers here do."),
      ),
      element("section", { id: "scores" }, element("h3", "Scores, the best first"), grid(columns, rows)),
    ];
  },
};
