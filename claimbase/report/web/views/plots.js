// Draws the overview's plots with Chart.js. They are canvases, on which text can only be text.
"use strict";

// Okabe and Ito's colours, which stay apart for colour-blind readers.
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7a7a7a", "#f0e442", "#000000"];
const INK = "#1c2430";
const RIGHT_PADDING = 48;
const THINNEST = 10;

Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
Chart.defaults.color = INK;

function fitted(text, { ctx, width }) {
  const characters = [...text].slice(0, 80);
  const room = (width - RIGHT_PADDING) / 2 - 12; // Chart.js gives an axis half the width at most
  ctx.font = `${Chart.defaults.font.size}px ${Chart.defaults.font.family}`;
  if (characters.length < 80 && ctx.measureText(text).width <= room) return text;
  while (characters.length && ctx.measureText(`${characters.join("")}…`).width > room) characters.pop();
  return `${characters.join("")}…`;
}

/** Writes each bar's total at its end. */
function totalsPlugin(totals, suffix) {
  return {
    id: "totals",
    afterDatasetsDraw({ ctx, scales }) {
      Object.assign(ctx, { fillStyle: INK, textAlign: "left", textBaseline: "middle" });
      totals.forEach((total, bar) => {
        const text = numerals.format(Math.round(total)) + suffix;
        ctx.fillText(text, scales.x.getPixelForValue(total) + 4, scales.y.getPixelForValue(bar));
      });
    },
  };
}

function draw(figures, canvas) {
  const isHistogram = Object.keys(figures.ticks).length > 0;
  const suffix = figures.unit === "%" ? "%" : "";
  const series = Object.entries(figures.series);
  const totals = figures.labels.map((_, bar) => series.reduce((sum, [, values]) => sum + values[bar], 0));
  const valueAxis = {
    stacked: true,
    beginAtZero: true,
    display: isHistogram,
    bounds: isHistogram ? "ticks" : "data",
    title: { display: true, text: figures.unit, padding: { bottom: 4 } },
    ticks: { precision: 0, maxTicksLimit: 7 },
    border: { display: false },
  };
  const histogramAxis = {
    type: "linear",
    stacked: true,
    offset: false,
    min: 0,
    max: figures.labels.length + (figures.labels.length % 2),
    grid: { offset: false, drawOnChartArea: false },
    ticks: { stepSize: 2, maxRotation: 0, callback: (edge) => figures.ticks[edge] },
  };
  const labelAxis = {
    stacked: true,
    grid: { display: false, drawTicks: false },
    ticks: {
      autoSkip: false,
      padding: 5,
      callback(bar) {
        return fitted(figures.labels[bar], this.chart);
      },
    },
  };
  const chart = new Chart(canvas, {
    type: "bar",
    plugins: isHistogram ? [] : [totalsPlugin(totals, suffix)],
    data: {
      labels: isHistogram ? undefined : figures.labels,
      datasets: series.map(([label, values], index) => ({
        label,
        data: isHistogram ? values.map((y, bar) => ({ x: bar + 0.5, y })) : values,
        backgroundColor: COLOURS[index],
        ...(isHistogram ? { categoryPercentage: 1, barPercentage: 0.92 } : { maxBarThickness: 26 }),
      })),
    },
    options: {
      animation: false,
      maintainAspectRatio: false,
      indexAxis: isHistogram ? "x" : "y",
      layout: { padding: { right: isHistogram ? 4 : RIGHT_PADDING } },
      scales: isHistogram ? { x: histogramAxis, y: valueAxis } : { x: valueAxis, y: labelAxis },
      plugins: {
        legend: {
          display: figures.series_filter !== null,
          align: "start",
          onClick: null,
          labels: { boxWidth: 10, boxHeight: 10, padding: 7 },
        },
        tooltip: {
          callbacks: {
            title: ([{ dataIndex }]) => figures.labels[dataIndex].slice(0, 200).match(/.{1,40}(?:\s|$)|.{1,40}/gsu),
            label: ({ dataIndex, dataset: { label } }) =>
              ` ${label}: ${numerals.format(figures.series[label][dataIndex])}${suffix}`,
          },
        },
      },
    },
  });
  canvas.onmousemove = (event) => (canvas.style.cursor = partAt(chart, event) ? "pointer" : "");
  canvas.onclick = (event) => {
    const part = partAt(chart, event);
    if (part) location.hash = addressOfPart(figures, part.bar, series[part.series]?.[0]);
  };
}

/** The bar in line with the pointer, its name included, and the part of it that is hit. A thin part has a margin. */
function partAt(chart, { offsetX, offsetY }) {
  const isFlat = chart.options.indexAxis === "y";
  const [along, across, axis] = isFlat ? [offsetX, offsetY, chart.scales.y] : [offsetY, offsetX, chart.scales.x];
  const bar = isFlat ? axis.getValueForPixel(across) : Math.floor(axis.getValueForPixel(across));
  const parts = chart.data.datasets.map((_, series) => {
    const drawn = chart.getDatasetMeta(series).data[bar];
    const ends = drawn ? [drawn.base, isFlat ? drawn.x : drawn.y] : [0, 0];
    return { bar, series, size: Math.abs(ends[1] - ends[0]), off: Math.abs(along - (ends[0] + ends[1]) / 2) };
  });
  if (offsetY < chart.chartArea.top || !parts.some(({ size }) => size > 0)) return null;
  const hit = parts.filter(({ size, off }) => size > 0 && off <= Math.max(size, THINNEST) / 2);
  return hit.sort((one, other) => one.off / Math.max(one.size, THINNEST) - other.off / Math.max(other.size, THINNEST))[0] ?? { bar };
}

function addressOfPart(figures, bar, series) {
  const ofSeries = figures.series_filter && series && { [figures.series_filter]: figures.series_values[series] ?? series };
  return addressOf({ view: "claims", ...figures.filters[bar], ...ofSeries });
}

const drawPlots = once(() => {
  for (const link of document.querySelectorAll("a[data-bar]")) {
    link.href = addressOfPart(data.charts[link.closest("table").dataset.chart], link.dataset.bar, link.dataset.series);
  }
  return [...document.querySelectorAll("canvas[data-chart]")].map((canvas) => draw(data.charts[canvas.dataset.chart], canvas));
});
