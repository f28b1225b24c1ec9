// Draws the plots with Plotly.
"use strict";

// Okabe and Ito's colours, which stay apart for colour-blind readers.
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7a7a7a", "#f0e442", "#000000"];

// Plotly reads some HTML in its labels, links too.
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const shortened = (text, most) => ([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);
const wrapped = (text) => shortened(text, 160).match(/.{1,40}(?:\s|$)|.{1,40}/gsu).map(plain).join("<br>");

function draw(chart, container) {
  const isHistogram = Object.keys(chart.ticks).length > 0;
  const isStacked = isHistogram || chart.series_filter !== null;
  const positions = chart.labels.map((_, index) => index);
  const suffix = chart.unit === "%" ? "%" : "";
  const traces = Object.entries(chart.series).map(([name, values], index) => ({
    type: "bar",
    name,
    orientation: isHistogram ? "v" : "h",
    x: isHistogram ? positions.map((position) => position + 0.5) : values,
    y: isHistogram ? values : positions,
    marker: { color: COLOURS[index] },
    text: isStacked ? undefined : values.map((value) => numerals.format(suffix ? Math.round(value) : value) + suffix),
    textposition: "outside",
    cliponaxis: false,
    hoverinfo: "text",
    hovertext: values.map((value, bar) => {
      const amount = `${numerals.format(value)}${suffix || ` ${chart.unit}`}`;
      return `${wrapped(chart.labels[bar])}<br>${isStacked ? `${name}: ` : ""}${amount}`;
    }),
  }));
  const ticks = Object.entries(chart.ticks).filter((_, index, all) => all.length < 8 || index % 2 === 0);
  const labelAxis = isHistogram
    ? { tickvals: ticks.map(([at]) => Number(at)), ticktext: ticks.map(([, text]) => text), ticks: "outside" }
    : {
        tickvals: positions,
        ticktext: chart.labels.map((label) => `${plain(shortened(label, Math.floor(container.clientWidth / 15)))} `),
        range: [Math.max(positions.length, 5) - 0.5, -0.5],
      };
  const tallest = Math.max(...positions.map((bar) => Object.values(chart.series).reduce((sum, one) => sum + one[bar], 0)));
  const valueAxis = {
    title: { text: suffix ? "" : chart.unit, standoff: 4 },
    ticksuffix: suffix,
    rangemode: "tozero",
    gridcolor: "#e7eaee",
    dtick: tallest < 6 ? 1 : undefined,
  };
  const common = { automargin: true, fixedrange: true, zeroline: false };
  const [xaxis, yaxis] = isHistogram ? [labelAxis, valueAxis] : [valueAxis, { ...labelAxis, showgrid: false }];
  const layout = {
    barmode: "stack",
    bargap: isHistogram ? 0.06 : 0.25,
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "#1c2430" },
    margin: { l: 10, r: 28, t: 4, b: 10 },
    showlegend: isStacked,
    legend: { orientation: "h", traceorder: "normal", xref: "container", x: 0, y: 1, yanchor: "bottom" },
    xaxis: { ...common, ...xaxis },
    yaxis: { ...common, ...yaxis },
    hovermode: "closest",
  };
  return Plotly.newPlot(container, traces, layout, { displayModeBar: false, responsive: true }).then(() =>
    container.on("plotly_click", ({ points: [{ pointIndex, data: trace }] }) =>
      explore({ ...chart.filters[pointIndex], ...(chart.series_filter && { [chart.series_filter]: trace.name }) }),
    ),
  );
}

async function drawAll() {
  for (const [index, chart] of data.charts.entries()) {
    // The explorer stays usable in between.
    await new Promise((resume) => setTimeout(resume));
    if (chart.labels.length) await draw(chart, document.getElementById(`plot-${index}`));
  }
  document.body.dataset.ready = Math.round(performance.now());
}

drawAll();
