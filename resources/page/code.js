// Highlighted code, and the pane with a state's code, tree and source.
/* global byId, html, keepInView */
/* exported highlighted, showCode, TextPane */

const keywords = "alignas auto bool break case char class const constexpr continue default do " +
  "double else enum extern false float for goto if inline int long register restrict return " +
  "short signed size_t sizeof static struct switch template true typedef typename union " +
  "unsigned using void volatile while";

/** Each kind of token is a class of the style sheet. The first that matches counts. */
const tokenKinds = [
  ["comment", /\/\/.*|\/\*[^]*?(?:\*\/|$(?![^]))/],
  ["string", /"(?:[^"\\\n]|\\[^])*"|'(?:[^'\\\n]|\\.)*'/],
  ["keyword", new RegExp(`^[ \\t]*#[ \\t]*\\w+|\\b(?:${keywords.replace(/ /g, "|")})\\b`)],
  ["number", /(?:\B\.|\b)\d(?:[eEpP][+-]|'?[\w.])*/],
];
const tokens = new RegExp(tokenKinds.map(([, pattern]) => `(${pattern.source})`).join("|"), "gm");

/** For each line of C or C++, its strings and coloured elements. */
function highlightedLines(text) {
  const lines = [[]];
  const add = (piece, kind) => piece.split("\n").forEach((part, position) => {
    if (position > 0)
      lines.push([]);
    lines[lines.length - 1].push(kind ? html("span", { class: kind }, part) : part);
  });
  let end = 0;
  for (const match of text.matchAll(tokens)) {
    add(text.slice(end, match.index));
    add(match[0], tokenKinds[match.slice(1).findIndex(group => group !== undefined)][0]);
    end = match.index + match[0].length;
  }
  add(text.slice(end));
  return lines;
}

/** Code to stand in running text. */
function highlighted(text) {
  return html("code", {}, ...highlightedLines(text.replace(/\s*\n\s*/g, " "))[0]);
}

/** Where the line wraps, it goes on a little to the right of its start. */
function lineOf(pieces, number = "") {
  const body = html("span", {}, ...pieces);
  const indent = body.textContent.match(/^\s*/)[0].replace(/\t/g, "    ").length;
  body.style.setProperty("--hang", `${Math.min(indent + 4, 28)}ch`);
  return html("span", { class: "line", "data-number": number }, body);
}

/** Fills a <pre> with numbered lines. */
function showCode(pre, text, firstLine = 1) {
  const lines = highlightedLines(text.replace(/\r/g, "").replace(/\n$/, ""));
  pre.classList.add("lines");
  pre.style.setProperty("--gutter", `${String(firstLine + lines.length).length + 1}ch`);
  pre.replaceChildren(...lines.map((pieces, line) => lineOf(pieces, firstLine + line)));
}

class TextPane {
  /** `source` is null where the input has no C for the region. */
  constructor(source) {
    this.source = source;
    this.tabs = [...document.querySelectorAll("[role=tab]")];
    if (source)
      showCode(byId("source"), source.text, source.firstLine);
    else
      for (const unused of [this.tabs.pop(), byId("source")])
        unused.remove();
    this.tabs.forEach((tab, position) => {
      tab.onclick = () => this.open(tab);
      tab.onkeydown = event => {
        const other = this.tabs[position + { ArrowLeft: -1, ArrowRight: 1 }[event.key]];
        if (other) {
          this.open(other);
          other.focus();
        }
      };
    });
    this.open(this.tabs[0]);
  }

  open(chosen) {
    for (const tab of this.tabs) {
      tab.setAttribute("aria-selected", tab === chosen);
      tab.tabIndex = tab === chosen ? 0 : -1;
      byId(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
    }
    this.panel = byId(chosen.getAttribute("aria-controls"));
    this.reveal();
  }

  show(state) {
    this.state = state;
    this.marked = undefined;
    if (state.whyNoCode)
      byId("code").replaceChildren(lineOf([state.whyNoCode]));
    else
      showCode(byId("code"), state.code.map(line => line.text).join("\n"));
    const badge = type => text => html("span", { class: type }, text);
    byId("tree").classList.add("lines");
    byId("tree").replaceChildren(...state.tree.map(row => lineOf([
      "  ".repeat(row.depth),
      highlighted(row.text),
      ...row.marks.map(badge("badge mark")),
      ...row.facts.map(badge("badge")),
    ])));
  }

  /** Marks the lines of a statement, or none. */
  mark(statement) {
    if (statement === this.marked)
      return;
    this.marked = statement;
    const markIn = (id, holds) => [...byId(id).children].forEach(
      (line, position) => line.classList.toggle("marked", Boolean(statement && holds(position))));
    const runs = rows => position => rows[position] && rows[position].statement === statement.name;
    markIn("code", runs(this.state.code));
    markIn("tree", runs(this.state.tree));
    if (this.source)
      markIn("source", position => statement.lines[0] <= this.source.firstLine + position &&
                                   this.source.firstLine + position <= statement.lines[1]);
    this.reveal();
  }

  reveal() {
    const line = this.panel.querySelector(".marked");
    if (line)
      keepInView(line, this.panel);
  }
}
