// One function per kind of figure. Each returns a Chart.js configuration.

const CHAIN_COLOURS = ["#2166ac", "#e69f00", "#009e73", "#9467bd", "#56b4e9", "#8c564b", "#cc79a7", "#7f7f7f"];
const BLUE = "#2166ac";
const RED = "#d7301f";
const INK = "#1d2733";
const RIBBON = BLUE + "30";
const chainColour = (chain) => CHAIN_COLOURS[chain % CHAIN_COLOURS.length];

Object.assign(Chart.defaults, { animation: false, maintainAspectRatio: false, color: "#66717f", locale: "en" });
Object.assign(Chart.defaults.font, { family: getComputedStyle(document.body).fontFamily, size: 11 });
Chart.defaults.plugins.legend.display = false;
// On white, so that a figure saved from the page is legible on any background.
Chart.register({
  id: "paper",
  beforeDraw({ ctx, width, height }) {
    ctx.fillStyle = "#fff";
    ctx.fillRect(0, 0, width, height);
  },
});

function tickLabel(value) {
  const size = Math.abs(value);
  const rounded = Number(value.toPrecision(12));
  return (size >= 1e7 || (size > 0 && size < 1e-4) ? rounded.toExponential() : String(rounded)).replace("-", "\u2212");
}

/** At most `most` ticks at round numbers. Left alone, Chart.js counts from the smallest draw. */
const roundTicks = (most, leastStep) => (scale) => {
  const rough = Math.max((scale.max - scale.min) / most, leastStep);
  const step = [1, 2, 5, 10].map((multiple) => multiple * 10 ** Math.floor(Math.log10(rough))).find((size) => size >= rough);
  const first = Math.ceil(scale.min / step);
  scale.ticks = Array.from({ length: most + 1 }, (_, i) => ({ value: (first + i) * step })).filter(({ value }) => value <= scale.max);
};

/** Leaves room around the data, except at an end that is fixed. */
function addMargins(scale) {
  const margin = 0.04 * (scale.max - scale.min);
  if (scale.options.min === undefined) scale.min -= margin;
  scale.max += margin;
}

function axis({ title, maxTickCount = 7, whole = false, margins = false, label = tickLabel, gridLines = true, ...rest } = {}) {
  return {
    type: "linear",
    bounds: "data",
    title: { display: Boolean(title), text: title, color: INK, font: { size: 13 } },
    grid: { color: "#eef0f3", borderColor: "#ccd2da", tickColor: "#ccd2da", tickLength: 4, offset: false, drawOnChartArea: gridLines },
    ticks: { maxRotation: 0, padding: 3, callback: label },
    afterDataLimits: margins ? addMargins : undefined,
    afterBuildTicks: roundTicks(maxTickCount, whole ? 1 : 0),
    ...rest,
  };
}

/** Ticks at 1, 2 and 5 times the powers of ten, or at the powers alone over a wide range. */
function logarithmicTicks(scale) {
  const [low, high] = [Math.log10(scale.min), Math.log10(scale.max)];
  const multiples = high - low > 3 ? [1] : [1, 2, 5];
  const values = [];
  for (let power = Math.floor(low); power <= high; power += Math.ceil((high - low) / 6)) {
    values.push(...multiples.map((multiple) => multiple * 10 ** power));
  }
  scale.ticks = values.filter((value) => value >= scale.min && value <= scale.max).map((value) => ({ value }));
}

function drawsAxis(column, title) {
  if (!column.draws.logarithmic) return axis({ title, margins: true });
  const [min, max] = column.draws.range;
  return axis({ title: title && `${title} (log scale)`, type: "logarithmic", min, max, afterBuildTicks: logarithmicTicks });
}

const points = (xs, ys) => ys.map((y, i) => ({ x: xs(i), y }));
const line = (data, colour, rest) => ({ type: "line", data, borderColor: colour, borderWidth: 1.5, pointRadius: 0, ...rest });
const dots = (data, colour, radius, rest) =>
  ({ type: "scatter", data, backgroundColor: colour, pointRadius: radius, pointBorderWidth: 0, clip: false, ...rest });

/** A figure that does not answer the pointer, which keeps one of many points quick. */
const still = (datasets, x, y) => ({ type: "scatter", data: { datasets }, options: { events: [], scales: { x, y } } });

function traceChart(column) {
  const lines = drawsOf(column).chains.map((draws, chain) =>
    line(points((i) => 1 + i * column.stride, draws), chainColour(chain) + "b0", { borderWidth: 0.7, borderJoinStyle: "bevel" }));
  const rug = fit.divergent.map((index) => ({ x: 1 + (index % fit.length), y: column.draws.range[0] }));
  const marks = dots(rug, RED, 4, { pointStyle: "line", rotation: 90, pointBorderWidth: 1, borderColor: RED });
  // One width for the labels lines up the traces of different variables.
  const y = { ...drawsAxis(column), afterFit: (scale) => (scale.width = Math.max(scale.width, 44)) };
  return still([marks, ...lines], axis({ min: 0, max: fit.length, whole: true, gridLines: false }), y);
}

function rankChart(column) {
  const chains = split(unpack(column.ranks), fit.chains);
  const bins = chains[0].length;
  const steps = chains.map((shares, chain) =>
    line(points((i) => (100 * i) / bins, [...shares, shares.at(-1)]), chainColour(chain), { stepped: true, borderWidth: 1.2 }));
  const even = line([0, 100].map((x) => ({ x, y: 1 / bins })), INK, { borderDash: [4, 4], borderWidth: 1 });
  return still(
    [even, ...steps],
    axis({ min: 0, max: 100, gridLines: false, label: (value) => `${value}%` }),
    axis({ min: 0, suggestedMax: 2 / bins, display: false }));
}

function distributionChart(column) {
  const { bars, first, step } = column;
  const heights = unpack(column.heights);
  if (!bars) {
    const curve = line(points((i) => first + i * step, heights), BLUE, { fill: "origin", backgroundColor: RIBBON });
    return still([curve], axis({ gridLines: false }), axis({ min: 0, margins: true, display: false }));
  }
  const data = points((i) => first + i * step + (step - 1) / 2, heights);
  const x = axis({ gridLines: false, min: first - 1, max: first + heights.length * step, offset: false, whole: true });
  const shape = { type: "bar", data, backgroundColor: BLUE + "b0", categoryPercentage: 1, barPercentage: 0.8 };
  return still([shape], x, axis({ min: 0, margins: true, maxTickCount: 5 }));
}

function pairChart(across, up) {
  const [xs, ys] = [drawsOf(across), drawsOf(up)];
  const flat = xs.chains.flat();
  return still(
    [dots(points((i) => xs.divergent[i], ys.divergent), RED + "d0", 2.5), dots(points((i) => flat[i], ys.chains.flat()), BLUE + "38", 1.6)],
    drawsAxis(across, across.name),
    drawsAxis(up, up.name));
}

/** `overlay` and `across` are data variables, and either may be absent. */
function ribbonChart(vector, overlay, across) {
  const getX = (i) => (across ? Number(across.values[i]) : i + 1);
  const series = (values) =>
    points(getX, values.map(Number)).filter(({ x }) => Number.isFinite(x)).sort((a, b) => a.x - b.x);
  const datasets = [
    line(series(vector.mean), BLUE, { label: "mean", borderWidth: 2 }),
    line(series(vector.high), RIBBON, { label: "97.5%", borderWidth: 0, fill: "+1", backgroundColor: RIBBON }),
    line(series(vector.low), RIBBON, { label: "2.5%", borderWidth: 0 }),
  ];
  if (overlay) datasets.unshift(dots(series(overlay.values), INK, vector.mean.length > 200 ? 1.5 : 3.5, { label: overlay.name }));
  const label = ({ dataset, parsed }) => `${dataset.label}: ${Number(parsed.y.toPrecision(5))}`;
  return {
    type: "line",
    data: { datasets },
    options: {
      interaction: { mode: "index", intersect: false },
      layout: { padding: { right: 8 } },
      plugins: { tooltip: { displayColors: false, callbacks: { label } } },
      scales: {
        x: axis({ title: across?.name ?? "index", gridLines: false, maxTickCount: 14, whole: !across }),
        y: axis({ title: vector.name, margins: true, maxTickCount: 9 }),
      },
    },
  };
}
