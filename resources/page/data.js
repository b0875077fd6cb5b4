// Reads what core/export/page_data.cpp writes; its header describes the format.
/* global byId, svg */
/* exported loadData, Execution */

class PageData {
  constructor({ pool, states, source }) {
    Object.assign(this, { pool, states, source });
  }

  /** Rows of numbers. Each is stored as its difference from the row before. */
  table(id) {
    const rows = JSON.parse(this.pool[id]);
    for (let row = 1; row < rows.length; ++row)
      rows[row] = rows[row].map((value, column) => value + (rows[row - 1][column] || 0));
    return rows;
  }

  /** Puts a drawing into `parent`. It is the export's own SVG, in which all text is escaped. */
  draw(id, parent) {
    parent.innerHTML = this.table(id).map(([line]) => this.pool[line]).join("\n");
  }

  /** The outline, colour and radius of a dot. */
  look(id) {
    return JSON.parse(this.pool[id]);
  }

  /** A dot on its own, to stand beside text. */
  swatch(id) {
    const { d, fill, radius } = this.look(id);
    const viewBox = [-1.3, -1.3, 2.6, 2.6].map(side => side * radius).join(" ");
    return svg("svg", { viewBox, "aria-hidden": true }, svg("path", { d, fill }));
  }
}

async function loadData() {
  const bytes = Uint8Array.from(atob(byId("data").textContent), letter => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new PageData(await new Response(stream).json());
}

/** One state, played out at small sizes: its instances, their times and their dependences. */
class Execution {
  constructor(data, trace) {
    this.trace = trace;
    const accesses = data.table(trace.accesses);
    const order = data.table(trace.order);
    this.moments = Array.from({ length: trace.ticks }, () => []);
    this.points = data.table(trace.instances).map(([position, ...iteration], index) => {
      const statement = trace.statements[position];
      const [tick, nest, ...values] = order[index];
      const pairs = statement.iterators.map((name, depth) => `${name}=${iteration[depth]}`);
      const point = {
        // The same in every state.
        name: `${statement.name}(${pairs.join(", ")})`,
        statement,
        tick,
        loops: trace.nests[nest].map((loop, depth) => ({ ...loop, value: values[depth] })),
        accesses: accesses[index],
        incoming: [],
        outgoing: [],
      };
      this.moments[tick].push(point);
      return point;
    });
    this.byName = new Map(this.points.map(point => [point.name, point]));
    this.dependences = data.table(trace.dependences).map(row => this.link(row));
    for (const [position] of data.table(trace.broken))
      this.dependences[position].broken = true;
    for (const [position, value] of trace.wrong)
      this.points[position].wrong = value;
  }

  link([from, to, kind, array, cell]) {
    const dependence = {
      source: this.points[from],
      sink: this.points[to],
      kind: ["flow", "anti", "output"][kind],
      array,
      cell,
      broken: false,
    };
    dependence.source.outgoing.push(dependence);
    dependence.sink.incoming.push(dependence);
    return dependence;
  }

  /** "A[1][32]", or "A[?]" where data decide the subscripts. Cells are numbered row by row. */
  element(array, cell) {
    const { label, first, shape } = this.trace.arrays[array];
    if (shape.length > 0 && cell < 0)
      return `${label}[?]`;
    let subscripts = "";
    for (let dimension = shape.length - 1; dimension >= 0; --dimension) {
      subscripts = `[${first[dimension] + cell % shape[dimension]}]${subscripts}`;
      cell = Math.floor(cell / shape[dimension]);
    }
    return label + subscripts;
  }

  /** What the point reads, or what it writes, each element once. */
  elements(point, writes) {
    const found = new Set();
    for (let at = 0; at < point.accesses.length; at += 3)
      if (Boolean(point.accesses[at]) === writes)
        found.add(this.element(point.accesses[at + 1], point.accesses[at + 2]));
    return [...found];
  }
}
