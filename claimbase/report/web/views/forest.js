// A forest plot, as one small picture for each row of a table.
"use strict";

function svg(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.filter(isShown));
  return made;
}

/** An axis for rows of one statistic and unit, on a log scale for ratios. A few outliers must not squeeze the rest. */
function forestAxis(rows) {
  const isRatio = rows[0].statistic.endsWith("_ratio");
  const [scaled, none] = isRatio ? [Math.log10, 1] : [Number, 0];
  const ends = rows.flatMap((row) => [row.estimate, row.ci_low ?? none, row.ci_high ?? none]).map(scaled).filter(Number.isFinite);
  const spared = Math.floor(ends.sort((one, other) => one - other).length / 60);
  const [low, high] = [Math.min(0, ends[spared] ?? 0), Math.max(0, ends.at(-1 - spared) ?? 0)];
  const isWithin = (value) => scaled(value) >= low && scaled(value) <= high;
  const width = high - low || 1;
  const place = (value) => `${6 + 88 * Math.min(1, Math.max(0, (scaled(value) - low) / width || 0))}%`;
  const step = [1, 2, 5, 10].map((digit) => digit * 10 ** Math.floor(Math.log10(width / 4))).find((size) => width / size <= 4);
  const steps = [-4, -3, -2, -1, 0, 1, 2, 3, 4];
  const round = (value) => (isRatio ? Number((10 ** value).toPrecision(step < 0.2 ? 2 : 1)) : Number(value.toPrecision(6)));
  const ticks = steps.map((n) => round(n * step)).filter(isWithin);
  const upright = (value, y2) => svg("line", { x1: place(value), x2: place(value), y1: 0, y2, class: "none" });
  const label = (tick) => svg("text", { x: place(tick), y: "70%", "text-anchor": "middle" }, figure(tick));
  const arrow = (end) => svg("text", { x: place(end), y: "50%", class: "beyond" }, scaled(end) > high ? "▶" : "◀");
  const picture = (...parts) => svg("svg", { class: "forest", "aria-hidden": true }, ...parts);
  return {
    isRatio,
    scale: () => picture(...ticks.map(label), ...ticks.map((tick) => upright(tick, "25%"))),
    of: (row) =>
      picture(
        upright(none, "100%"),
        row.ci_low !== null && svg("line", { x1: place(row.ci_low), x2: place(row.ci_high), y1: "50%", y2: "50%", class: "interval" }),
        isWithin(row.estimate) && svg("circle", { cx: place(row.estimate), cy: "50%", r: 4.5 }),
        ...[row.ci_low, row.estimate, row.ci_high].filter((end) => end !== null && !isWithin(end)).map(arrow),
      ),
  };
}
