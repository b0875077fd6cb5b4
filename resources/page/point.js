// The panel that tells all about one instance.
/* global byId, highlighted, html */
/* exported PointPanel */

/** A value that is read everywhere has thousands of dependences. */
const mostListed = 100;

class PointPanel {
  /** `choose` is called with a point whose name the user has clicked. */
  constructor(data, choose) {
    this.data = data;
    this.choose = choose;
  }

  showHint() {
    this.point = undefined;
    byId("point").replaceChildren(
      html("p", {}, "Each point of the figure is an instance: one execution of a statement. " +
        "An arrow is a dependence: the instance at its head must run after the one at its tail."),
      html("p", { class: "muted" }, "Hover over a point to see what it does, and click it to " +
        "follow it through the states. Press Play to see the order in which the points run."));
  }

  /** `why` says why this point is shown, and `others` are those drawn on the same spot. */
  show(execution, point, why, others) {
    if (point === this.point && why === this.why && others.length === this.others.length)
      return;
    Object.assign(this, { point, why, others });
    const { statement } = point;
    const together = execution.moments[point.tick].length - 1;
    const code = texts => texts.length > 0 ? [html("code", {}, texts.join(", "))] : [];
    const links = (dependences, end) => this.list(
      [...dependences].sort((a, b) => b.broken - a.broken || a[end].tick - b[end].tick),
      dependence => this.describe(execution, dependence, dependence[end]));
    const rows = [
      ["Time", [`${point.tick + 1} of ${execution.trace.ticks}` +
        (together > 0 ? `, in parallel with ${together} other${together > 1 ? "s" : ""}` : "")]],
      ["Loops", code(point.loops.map(
        ({ name, value, parallel }) => `${name}=${value}${parallel ? " (parallel)" : ""}`))],
      ["Reads", code(execution.elements(point, false))],
      ["Writes", code(execution.elements(point, true))],
      ["On sample data", point.wrong ? [html("span", { class: "illegal" }, point.wrong)] : []],
      ["Must follow", links(point.incoming, "source")],
      ["Must precede", links(point.outgoing, "sink")],
      ["Same spot", this.list(others, other => [this.button(other)])],
    ];
    const line = statement.lines[0] > 0 ? `line ${statement.lines[0]}` : "";
    const swatch = statement.look === undefined ? "" : this.data.swatch(statement.look);
    byId("point").replaceChildren(
      html("h2", {}, html("small", {}, [why, line].filter(Boolean).join(" · ")), swatch,
        html("span", {}, point.name)),
      html("p", {}, highlighted(statement.text)),
      html("dl", {}, ...rows.filter(([, parts]) => parts.length > 0).flatMap(
        ([term, parts]) => [html("dt", {}, term), html("dd", {}, ...parts)])));
  }

  list(items, describe) {
    const lines = items.slice(0, mostListed).map(item => html("div", {}, ...describe(item)));
    if (items.length > mostListed)
      lines.push(html("div", { class: "muted" }, `and ${items.length - mostListed} more`));
    return lines;
  }

  describe(execution, { kind, array, cell, broken }, other) {
    const what = array < 0 ? "" : `${kind} on ${execution.element(array, cell)}, `;
    return [this.button(other), " ", html("span", { class: broken ? "illegal" : "muted" },
      `${broken ? "broken: " : ""}${what}time ${other.tick + 1}`)];
  }

  button(point) {
    const button = html("button", { type: "button" }, point.name);
    button.onclick = () => {
      byId("point").focus({ preventScroll: true });
      this.choose(point);
    };
    return button;
  }
}
