// Joins the parts of the page, and starts it.
/* global byId, html, loadData, showCode */
/* global Execution, Figure, Playback, PointPanel, StateList, TextPane */

const directions = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

class Explorer {
  constructor(data) {
    this.data = data;
    this.texts = new TextPane(data.source);
    this.figure = new Figure(data);
    this.playback = new Playback(() => this.followTime());
    this.panel = new PointPanel(data, point => this.choose(point));
    this.states = new StateList(data.states, position => this.showState(position));
    this.listen();
    this.states.goTo(this.stateInAddress() || 0);
  }

  /** An address that ends in #state-3 opens the state after three steps. */
  stateInAddress() {
    const match = /^#state-(\d+)$/.exec(location.hash);
    return match ? Math.min(Number(match[1]), this.data.states.length - 1) : undefined;
  }

  listen() {
    const { element } = this.figure;
    byId("widen").onclick = () => this.widen();
    byId("axes").onchange = () => this.showView();
    byId("arrows").onchange = () => this.showSlice(this.figure.slice);
    byId("slice").oninput = () => this.browse(byId("slice").valueAsNumber);
    element.onmousemove = event => this.hover(this.figure.pointAt(event));
    element.onmouseleave = () => this.hover(undefined);
    element.onclick = event => this.choose(this.figure.pointAt(event));
    element.ondblclick = () => this.seekChosen();
    element.onkeydown = event => perform(event, this.figureKey(event.key));
    addEventListener("keydown", event => perform(event, this.pageKey(event)));
    addEventListener("hashchange", () => this.states.goTo(this.stateInAddress()));
  }

  figureKey(key) {
    if (directions[key])
      return () => this.choose(this.figure.pointBeside(this.chosen, directions[key]));
    return {
      PageUp: () => this.browse(this.figure.slice - 1),
      PageDown: () => this.browse(this.figure.slice + 1),
      Enter: () => this.seekChosen(),
    }[key];
  }

  pageKey({ key, target }) {
    // Keys keep their usual meaning in a menu, and for one who has scrolled on to the report.
    if (target.matches("select") || byId("explorer").getBoundingClientRect().bottom < 200)
      return undefined;
    const takesSpace = "button:not([aria-current]), summary, [type=checkbox]";
    return {
      n: () => this.states.goTo(this.states.current + 1),
      p: () => this.states.goTo(this.states.current - 1),
      w: () => this.widen(),
      f: () => {
        this.widen(false);
        this.figure.element.focus();
      },
      " ": target.matches(takesSpace) ? undefined : () => this.playback.toggle(),
      ".": () => this.playback.advance(),
      ",": () => this.playback.seek(this.playback.time - 1),
      escape: () => {
        byId("keys").open = false;
        this.choose(undefined);
      },
    }[key.toLowerCase()];
  }

  widen(wide = !byId("explorer").classList.contains("wide")) {
    byId("explorer").classList.toggle("wide", wide);
    byId("widen").textContent = wide ? "Show the figure" : "Widen";
    this.texts.reveal();
  }

  showState(position) {
    const state = this.data.states[position];
    const { trace } = state;
    this.texts.show(state);
    this.execution = trace && new Execution(this.data, trace);
    this.hovered = undefined;
    this.playback.reset(trace ? trace.ticks : 0, trace && trace.stale);
    for (const id of ["view", "figure", "legend"])
      byId(id).toggleAttribute("hidden", !trace);
    byId("no-figure").hidden = Boolean(trace);
    byId("no-figure").textContent = state.whyNoFigure;
    if (!trace)
      return this.showPoint();
    this.showLegend();
    this.showView();
  }

  showLegend() {
    const { trace, dependences } = this.execution;
    byId("statements").replaceChildren(...trace.statements
      .filter(statement => statement.look !== undefined)
      .map(({ name, text, look }) => html("span", { title: text }, this.data.swatch(look), name)));
    byId("key-flow").hidden = !dependences.some(({ kind }) => kind === "flow");
    byId("key-flow").lastChild.data = trace.arrays.length > 0 ? "flow dependence" : "dependence";
    byId("key-reuse").hidden = dependences.every(({ kind }) => kind === "flow");
    byId("key-broken").hidden = !dependences.some(({ broken }) => broken);
    byId("key-tiles").hidden = !trace.tiled;
    byId("sizes").textContent = (trace.ticks === 0 ? "No instance runs. " : "") + trace.note;
  }

  showView() {
    this.figure.setView(this.execution, this.execution.trace.views[byId("axes").value]);
    byId("slicer").hidden = this.figure.slices.length < 2;
    byId("slice").max = this.figure.slices.length - 1;
    this.showSlice(this.figure.sliceWith(this.chosen ? [this.chosen] : this.running), true);
  }

  showSlice(position, glide = false) {
    this.figure.showSlice(position, byId("arrows").checked, glide);
    const { name } = this.figure.slices[position];
    byId("slice").value = position;
    byId("slice").setAttribute("aria-valuetext", name);
    byId("slice-name").textContent = name;
    this.figure.showTime(this.playback.time);
    this.showPoint();
  }

  browse(position) {
    this.playback.pause();
    if (this.figure.slices[position])
      this.showSlice(position);
  }

  /** Turns to a slice that has one of the points. */
  reveal(points) {
    const position = this.figure.sliceWith(points);
    if (position !== this.figure.slice)
      return this.showSlice(position);
    this.figure.showTime(this.playback.time);
    this.showPoint();
  }

  get running() {
    return this.execution && this.execution.moments[this.playback.time] || [];
  }

  /** It is kept by name, so it comes back after a state that does not have it. */
  get chosen() {
    return this.execution ? this.execution.byName.get(this.chosenName) : undefined;
  }

  followTime() {
    this.hovered = undefined;
    if (this.execution)
      this.reveal(this.running.includes(this.chosen) ? [this.chosen] : this.running);
  }

  hover(point) {
    this.figure.element.classList.toggle("pointing", Boolean(point));
    if (point === this.hovered)
      return;
    this.hovered = point;
    this.showPoint();
  }

  choose(point) {
    this.chosenName = point && point.name;
    this.hovered = undefined;
    byId("spoken").textContent = point ? `${point.name}, time ${point.tick + 1}` : "";
    if (this.execution)
      this.reveal(point ? [point] : []);
  }

  seekChosen() {
    if (this.chosen)
      this.playback.seek(this.chosen.tick);
  }

  showPoint() {
    const { running, chosen, figure } = this;
    const asked = this.hovered || chosen;
    const point = asked || running.find(other => figure.spotOf.has(other)) || running[0];
    figure.showLinks(point, Boolean(asked));
    this.texts.mark(point && point.statement);
    if (!point)
      return this.panel.showHint();
    const why = point === chosen ? "chosen" : asked ? "" : "running";
    const spot = figure.spotOf.get(point);
    this.panel.show(this.execution, point, why,
      spot ? spot.points.filter(other => other !== point) : []);
  }
}

/** Does what a key stands for, if anything, and leaves the browser's own shortcuts alone. */
function perform(event, action) {
  if (!action || event.ctrlKey || event.metaKey || event.altKey)
    return;
  event.preventDefault();
  action();
}

/** The theme is the system's until the button is pressed. Paper is always light. */
function offerTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => matchMedia(byId("dark").media).matches;
  const label = () => byId("theme").textContent = isDark() ? "Light" : "Dark";
  byId("theme").onclick = () => {
    byId("dark").media = isDark() ? "not all" : "screen";
    label();
  };
  system.addEventListener("change", label);
  label();
}

addEventListener("DOMContentLoaded", async () => {
  for (const pre of document.querySelectorAll("#report pre")) {
    // Two listings stand side by side only if their lines fit.
    const longest = pre.textContent.split("\n").reduce((a, b) => Math.max(a, b.length), 40);
    pre.parentElement.style.flexBasis = `${0.48 * (longest + 6)}rem`;
    showCode(pre, pre.textContent);
  }
  const data = await loadData();
  if (data.source)
    showCode(document.querySelector("#report pre"), data.source.text, data.source.firstLine);
  for (const place of document.querySelectorAll("[data-drawing]"))
    data.draw(place.dataset.drawing, place);
  byId("needs-script").hidden = true;
  byId("tools").hidden = byId("explorer").hidden = false;
  byId("top").classList.add("exploring");
  offerTheme();
  new Explorer(data);
});
