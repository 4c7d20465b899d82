// Fills the page. All text from the fit is inserted as a text node, never as markup.

const select = (selector) => document.querySelector(selector);
const count = (number) => number.toLocaleString("en");
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const sentence = (text) => text[0].toUpperCase() + text.slice(1);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Adds a figure to `parent`, which is already in the page, so that the chart can take its size. */
function addFigure(parent, configuration, caption = "") {
  const canvas = element("canvas", { role: "img", ariaLabel: caption || "Figure" });
  parent.append(element("figure", {}, element("div", { className: "plot" }, canvas), element("figcaption", {}, caption)));
  new Chart(canvas, configuration);
}

function clearFigures(parent) {
  for (const canvas of parent.querySelectorAll("canvas")) Chart.getChart(canvas).destroy();
  parent.replaceChildren();
}

function keyEntry(colour, text) {
  return element("span", {}, element("i", { style: `background: ${colour}` }), text);
}

/** A menu of named items, after an optional first entry that stands for none. */
function menu(items, none, onchange) {
  const made = element("select", { onchange });
  if (none) made.add(new Option(none, ""));
  for (const { name } of items) made.add(new Option(name, name));
  return made;
}

function showHeader() {
  const name = fit.title || fit.model.replace(/_model$/, "") || "Posterior draws";
  document.title = `${name} \u2013 ppc report`;
  select("#title").textContent = name;
  select("#facts").textContent = [
    `${plural(fit.chains, "chain")} of ${plural(fit.length, "draw")}`,
    fit.thin > 1 && `thinned by ${fit.thin}`,
    plural(fit.columns.length, "variable"),
    fit.seed && `seed ${fit.seed}`,
    fit.start_datetime,
  ].filter(Boolean).join(" \u00b7 ");
  select("#source").hidden = !fit.source;
  select("#source pre").textContent = fit.source;
}

function showVerdict() {
  const { ok, findings } = fit.verdict;
  const section = select("#verdict");
  section.className = ok ? "good" : "bad";
  section.append(element("h2", {}, ok ? "The checks found no reason to doubt these draws" : "Do not rely on these draws yet"));
  if (ok) section.append(element("p", {}, fit.allClear));
  for (const { problem, help } of findings) {
    section.append(
      element("p", { className: "finding" }, sentence(problem)),
      element("p", { className: "help" }, element("b", {}, "Try: "), `${help}.`));
  }
  for (const note of fit.notes) section.append(element("p", { className: "finding" }, note));
}

/** A row of figures for each chosen column. */
class Panels {
  #cards = new Map();
  onchange = () => {};

  constructor() {
    const key = select("#chain-key");
    for (let chain = 0; chain < Math.min(fit.chains, CHAIN_COLOURS.length); chain++) {
      key.append(keyEntry(chainColour(chain), `chain ${chain + 1}`));
    }
    if (fit.divergent.length > 0) key.append(keyEntry(RED, "divergence"));
  }

  has(column) {
    return this.#cards.has(column);
  }

  toggle(column) {
    if (this.has(column)) this.#remove(column);
    else this.#add(column);
    this.onchange();
  }

  #remove(column) {
    clearFigures(this.#cards.get(column));
    this.#cards.get(column).remove();
    this.#cards.delete(column);
  }

  #add(column) {
    const close = element("button", { className: "close", ariaLabel: "Remove", onclick: () => this.toggle(column) }, "\u00d7");
    const figures = element("div", { className: "figures" });
    const card = element("div", { className: "card panel" },
      element("div", { className: "bar" }, element("h3", {}, column.name), close), figures);
    select("#panels").prepend(card);
    this.#cards.set(column, card);
    if (!column.ranks.codes) return figures.append("No draw is finite.");
    const trace = ["Trace", column.stride > 1 && `1 draw in ${column.stride}`, column.draws.logarithmic && "log scale"];
    const bars = column.step > 1 ? `Probability, in bars of ${column.step} values` : "Probability";
    addFigure(figures, traceChart(column), trace.filter(Boolean).join(", "));
    addFigure(figures, rankChart(column), "Ranks");
    addFigure(figures, distributionChart(column), column.bars ? bars : "Density");
  }
}

/** Only one page of rows is ever in the document, however many columns the fit has. */
class Table {
  static PAGE = 12;
  #panels;
  #rows = [];
  #start = 0;
  #sortedBy = 0;
  #direction = 1;

  constructor(panels) {
    this.#panels = panels;
    panels.onchange = () => this.#show(this.#start);
    select("thead tr").append(...fit.heading.map((text, i) => element("th", { onclick: () => this.#sort(i) }, text)));
    select("#filter").oninput = () => this.#choose();
    select("#previous").onclick = () => this.#show(this.#start - Table.PAGE);
    select("#next").onclick = () => this.#show(this.#start + Table.PAGE);
    this.#choose();
  }

  #sort(cell) {
    const worstIsLargest = cell === fit.heading.length - 1;
    this.#direction = cell === this.#sortedBy ? -this.#direction : worstIsLargest ? -1 : 1;
    this.#sortedBy = cell;
    const order = this.#direction > 0 ? "ascending" : "descending";
    document.querySelectorAll("th").forEach((heading, i) => (heading.ariaSort = i === cell ? order : null));
    this.#choose();
  }

  #choose() {
    const query = select("#filter").value.trim().toLowerCase();
    // Sorting by name keeps the model's order. Cells with no number come last.
    const keyed = fit.columns.map((column, i) => {
      const key = this.#direction * (this.#sortedBy === 0 ? i : Number(column.cells[this.#sortedBy]));
      return { column, key: Number.isNaN(key) ? Number.MAX_VALUE : key };
    });
    this.#rows = keyed.filter(({ column }) => column.name.toLowerCase().includes(query)).sort((a, b) => a.key - b.key);
    this.#show(0);
  }

  #show(start) {
    this.#start = start;
    const total = this.#rows.length;
    const end = Math.min(start + Table.PAGE, total);
    select("tbody").replaceChildren(...this.#rows.slice(start, end).map(({ column }) => this.#row(column)));
    select("#position").textContent = total > 0 ? `${count(start + 1)}\u2013${count(end)} of ${count(total)}` : "No match";
    select("#previous").disabled = start === 0;
    select("#next").disabled = end === total;
  }

  #row(column) {
    const firstDiagnostic = column.cells.length - column.poor.length;
    const cells = column.cells.map((text, i) => element("td", { className: column.poor[i - firstDiagnostic] ? "poor" : "" }, text));
    const className = this.#panels.has(column) ? "plotted" : "";
    return element("tr", { className, onclick: () => this.#panels.toggle(column) }, ...cells);
  }
}

function showPairs(chosen) {
  const MOST = 5;
  const others = fit.columns.filter((column) => canPair(column) && !chosen.includes(column));
  const add = menu(others, "Add a variable", () => showPairs([...chosen, columnNamed.get(add.value)]));
  add.disabled = chosen.length === MOST || others.length === 0;
  const chip = (column) =>
    element("button", { title: "Remove", onclick: () => showPairs(chosen.filter((other) => other !== column)) }, `${column.name} \u00d7`);
  select("#pair-choice").replaceChildren(...chosen.map(chip), add);
  const grid = select("#pair-grid");
  clearFigures(grid);
  chosen.forEach((up, i) => chosen.slice(i + 1).forEach((across) => addFigure(grid, pairChart(across, up))));
}

function startPairs() {
  const chosen = [...new Set([...featuredColumns(3), ...fit.columns.slice(0, 1)])].filter(canPair).slice(0, 3);
  select("#pairs").hidden = fit.columns.filter(canPair).length < 2;
  select("#pair-key").append(keyEntry(BLUE + "80", fit.finestStride > 1 ? `1 draw in ${fit.finestStride}` : "draws"));
  const [shown, all] = [fit.divergent.length, fit.verdict.divergences];
  if (all > 0) select("#pair-key").append(keyEntry(RED, shown < all ? `${count(shown)} of ${plural(all, "divergence")}` : plural(all, "divergence")));
  showPairs(chosen);
}

/** Fills `card` with one vector's ribbon, and menus that change what it shows. */
function showVector(card, vector, overlayName = vector.overlay, acrossName = "") {
  const named = (items, name) => items.find((item) => item.name === name);
  const data = fit.data.filter(({ values }) => values.length === vector.mean.length);
  const redraw = () => showVector(card, vector, overlay.value, across.value);
  const which = menu(fit.vectors, "", () => showVector(card, named(fit.vectors, which.value)));
  const overlay = menu(data, "none", redraw);
  const across = menu(data, "index", redraw);
  [which.value, overlay.value, across.value] = [vector.name, overlayName, acrossName];
  const labelled = (text, control, hidden) => element("label", { hidden }, `${text} `, control);
  clearFigures(card);
  card.append(element("div", { className: "bar" },
    element("h3", {}, overlayName ? `${vector.name} against ${overlayName}` : vector.name),
    labelled("Vector", which, fit.vectors.length === 1),
    labelled("Data", overlay, data.length === 0),
    labelled("Along", across, data.length === 0)));
  addFigure(card, ribbonChart(vector, named(data, overlayName), named(data, acrossName)));
  const key = element("div", { className: "key" }, keyEntry(BLUE, "mean"), keyEntry(RIBBON, "95% interval"));
  if (overlayName) key.append(keyEntry(INK, `${overlayName} (data)`));
  card.append(key);
}

function startVectors() {
  const section = select("#vectors");
  section.hidden = fit.vectors.length === 0;
  for (const vector of fit.vectors.filter(({ overlay }, i) => overlay || i < 2)) {
    showVector(section.appendChild(element("div", { className: "card" })), vector);
  }
}

showHeader();
showVerdict();
const panels = new Panels();
for (const column of featuredColumns(5).reverse()) panels.toggle(column);
new Table(panels);
startPairs();
startVectors();
