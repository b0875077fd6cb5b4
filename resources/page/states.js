// The list of states, and the verdict on the one that is shown.
/* global byId, html, keepInView */
/* exported StateList */

const verdictSigns = { legal: "✓", illegal: "✗", unknown: "?", unchecked: "?" };
const verdictWords = { unknown: "not known to be legal", unchecked: "not checked" };

class StateList {
  /** `choose` is called with the position of a state. */
  constructor(states, choose) {
    this.states = states;
    this.choose = choose;
    this.buttons = states.map((state, position) => {
      if (state.heading)
        byId("states").append(html("li", { class: "stage" }, state.heading));
      const button = html("button", { type: "button" },
        html("span", { class: `sign ${state.verdict}`, role: "img", "aria-label": state.verdict },
          verdictSigns[state.verdict] || ""),
        html("span", {}, state.step ? html("code", {}, state.step) : "Original order",
          html("small", {}, state.speedup)));
      button.onclick = () => this.goTo(position);
      byId("states").append(html("li", {}, button));
      return button;
    });
    byId("previous").onclick = () => this.goTo(this.current - 1);
    byId("next").onclick = () => this.goTo(this.current + 1);
    byId("states").onkeydown = event => {
      const position = {
        ArrowUp: this.current - 1,
        ArrowDown: this.current + 1,
        Home: 0,
        End: states.length - 1,
      }[event.key];
      if (position !== undefined) {
        event.preventDefault();
        this.goTo(position);
      }
    };
  }

  goTo(position) {
    if (position === this.current || !this.states[position])
      return;
    const focused = byId("states").contains(document.activeElement);
    this.current = position;
    this.buttons.forEach((button, other) => {
      button.tabIndex = other === position ? 0 : -1;
      button.removeAttribute("aria-current");
    });
    this.buttons[position].setAttribute("aria-current", "step");
    if (focused)
      this.buttons[position].focus({ preventScroll: true });
    keepInView(this.buttons[position], byId("states"));
    byId("previous").setAttribute("aria-disabled", position === 0);
    byId("next").setAttribute("aria-disabled", position === this.states.length - 1);
    this.showVerdict(this.states[position]);
    this.choose(position);
  }

  showVerdict({ step, verdict, whyNot, reason }) {
    if (!step)
      return byId("verdict").replaceChildren("The original order, before any step.");
    byId("verdict").replaceChildren(
      html("code", {}, step), " is ",
      html("b", { class: verdict }, verdictWords[verdict] || verdict),
      whyNot ? `: ${whyNot}. ` : ". ", html("span", { class: "muted" }, reason));
  }
}
