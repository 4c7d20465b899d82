// The fit, as report.cpp writes it. A column's draws are unpacked only when it is plotted.

const fit = JSON.parse(document.getElementById("fit").textContent);
for (const column of fit.columns) column.name = column.cells[0];
const columnNamed = new Map(fit.columns.map((column) => [column.name, column]));

function unpack({ range, logarithmic, codes }) {
  const NOT_FINITE = 65535;
  const bytes = atob(codes);
  const [low, high] = logarithmic ? range.map(Math.log) : range;
  return Array.from({ length: bytes.length / 2 }, (_, i) => {
    const code = bytes.charCodeAt(2 * i) * 256 + bytes.charCodeAt(2 * i + 1);
    if (code === NOT_FINITE) return NaN;
    const fraction = code / (NOT_FINITE - 1);
    const value = low === high ? low : low * (1 - fraction) + high * fraction;
    return logarithmic ? Math.exp(value) : value;
  });
}

function split(values, parts) {
  const size = values.length / parts;
  return Array.from({ length: parts }, (_, i) => values.slice(i * size, (i + 1) * size));
}

/** Every `stride`th draw of each chain, and the divergent draws if the page holds them. */
function drawsOf(column) {
  const values = unpack(column.draws);
  const count = fit.chains * Math.ceil(fit.length / column.stride);
  return { chains: split(values.slice(0, count), fit.chains), divergent: values.slice(count) };
}

const varies = (column) => column.draws.range[0] < column.draws.range[1];
const canPair = (column) => column.stride === fit.finestStride && varies(column);

/** What to plot first: the worst that the verdict names, then the model's small variables. */
function featuredColumns(count) {
  const named = fit.verdict.findings.flatMap((finding) => finding.variables.slice(0, 2));
  const ofModel = fit.columns.filter((column) => !column.name.endsWith("__") && varies(column));
  const small = ofModel.filter((column) => column.small);
  const flagged = named.map((name) => columnNamed.get(name)).filter(Boolean);
  return [...new Set([...flagged, ...(small.length > 0 ? small : ofModel)])].slice(0, count);
}
