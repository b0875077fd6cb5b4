// The iteration space. The export has drawn each slice of it; this puts the dots on top, and shows
// which have run. A spot is a dot with the points that lie on it, which may be several.
/* global byId, svg */
/* exported Figure */

/** How much a small figure may be enlarged. */
const largestZoom = 1.6;
/** More dots than this would not glide smoothly. */
const mostGliding = 1200;

class Figure {
  constructor(data) {
    this.data = data;
    this.element = byId("figure");
    this.spots = [];
    this.spotOf = new Map();
    this.time = 0;
    new ResizeObserver(() => this.fit()).observe(byId("canvas"));
  }

  /** Takes a view of an execution. showSlice then draws it. */
  setView(execution, view) {
    this.view = view;
    this.slices = view.slices.map(slice => {
      const dots = this.data.table(slice.dots).map(
        ([point, x, y, look]) => ({ point: execution.points[point], x: x / 10, y: y / 10, look }));
      return { ...slice, dots, points: new Set(dots.map(dot => dot.point)) };
    });
    this.slice = view.first;
    this.fit();
  }

  fit() {
    if (!this.view)
      return;
    const { clientWidth, clientHeight } = byId("canvas");
    const width = Math.max(this.view.width, clientWidth / largestZoom);
    const height = Math.max(this.view.height, clientHeight / largestZoom);
    const corner = [(this.view.width - width) / 2, (this.view.height - height) / 2];
    this.element.setAttribute("viewBox", [...corner, width, height].join(" "));
  }

  /** A slice with one of the points: the present one, if that has any, or if none has. */
  sliceWith(points) {
    const holds = slice => points.some(point => slice.points.has(point));
    const found = holds(this.slices[this.slice]) ? -1 : this.slices.findIndex(holds);
    return found < 0 ? this.slice : found;
  }

  /** With `glide`, each instance moves from where it stood to its new place. */
  showSlice(position, withDependences, glide) {
    const before = new Map([...this.spotOf].map(([point, spot]) => [point.name, spot]));
    const slice = this.slices[position];
    this.slice = position;
    this.data.draw(withDependences ? slice.whole : slice.bare, byId("backdrop"));
    this.spotOf = new Map();
    const places = new Map();
    for (const { point, x, y, look } of slice.dots) {
      const place = `${x} ${y}`;
      if (!places.has(place)) {
        const { d, fill, radius } = this.data.look(look);
        const element = svg("path", { d, fill, transform: `translate(${place})` });
        places.set(place, { x, y, radius, element, points: [] });
      }
      places.get(place).points.push(point);
      this.spotOf.set(point, places.get(place));
    }
    this.spots = [...places.values()];
    byId("dots").replaceChildren(...this.spots.map(spot => spot.element));
    if (glide && this.spots.length <= mostGliding &&
        !matchMedia("(prefers-reduced-motion: reduce)").matches)
      this.glideFrom(before);
  }

  glideFrom(before) {
    const place = ({ x, y }) => ({ transform: `translate(${x}px, ${y}px)` });
    let moved = false;
    for (const spot of this.spots) {
      const old = before.get(spot.points[0].name);
      if (old && (old.x !== spot.x || old.y !== spot.y)) {
        spot.element.animate([place(old), place(spot)], { duration: 450, easing: "ease-in-out" });
        moved = true;
      }
    }
    if (moved)
      byId("backdrop").animate({ opacity: [0, 0, 1] }, 600);
  }

  showTime(time) {
    this.time = time;
    for (const spot of this.spots) {
      const phase = spot.points.some(point => point.tick === time) ? "now"
        : spot.points[0].tick > time ? "later" : "done";
      if (phase !== spot.phase)
        spot.element.setAttribute("class", spot.phase = phase);
    }
  }

  /** Rings a point, or none, and draws those of its dependences that lie in the slice. */
  showLinks(point, fadeOthers) {
    const spot = this.spotOf.get(point);
    const parts = [];
    if (spot) {
      parts.push(svg("circle", { class: "ring", cx: spot.x, cy: spot.y, r: spot.radius + 5 }));
      for (const { source, sink, kind, broken } of [...point.incoming, ...point.outgoing]) {
        const [from, to] = [this.spotOf.get(source), this.spotOf.get(sink)];
        const type = broken ? "broken" : kind === "flow" ? "flow" : "reuse";
        if (from && to && from !== to)
          parts.push(svg("path", { class: type, d: curveBetween(from, to) }));
      }
    }
    byId("links").replaceChildren(...parts);
    this.element.classList.toggle("linked", Boolean(spot) && fadeOthers);
  }

  /** Of the points on one spot: one with a broken dependence, or else the next to run. */
  pointOn(spot) {
    if (!spot)
      return undefined;
    const isBroken = point => [...point.incoming, ...point.outgoing].some(link => link.broken);
    return spot.points.find(point => point.tick === this.time) || spot.points.find(isBroken) ||
      spot.points.find(point => point.tick > this.time) || spot.points[0];
  }

  pointAt({ clientX, clientY }) {
    const reachInPixels = 18;
    const toScreen = this.element.getScreenCTM();
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(toScreen.inverse());
    return this.pointOn(this.nearest(spot => {
      const distance = Math.hypot(spot.x - x, spot.y - y);
      return distance * toScreen.a <= reachInPixels ? distance : Infinity;
    }));
  }

  /** The next point in a direction, keeping to the row or column where that goes on. */
  pointBeside(point, [right, down]) {
    const from = this.spotOf.get(point);
    if (!from)
      return this.pointOn(this.spots[0]);
    return this.pointOn(this.nearest(spot => {
      const along = (spot.x - from.x) * right + (spot.y - from.y) * down;
      const aside = Math.abs((spot.x - from.x) * down + (spot.y - from.y) * right);
      return along > 0.5 ? along + 3 * aside : Infinity;
    })) || point;
  }

  nearest(distanceOf) {
    let best;
    let least = Infinity;
    for (const spot of this.spots) {
      const distance = distanceOf(spot);
      if (distance < least)
        [best, least] = [spot, distance];
    }
    return best;
  }
}

/** A path that stops short of both dots. A long one bends, to miss the dots between them. */
function curveBetween(from, to) {
  const length = Math.hypot(to.x - from.x, to.y - from.y);
  const bend = length > 14 * from.radius ? Math.min(0.25, 44 / length) : 0;
  const x = (from.x + to.x) / 2 + (to.y - from.y) * bend;
  const y = (from.y + to.y) / 2 - (to.x - from.x) * bend;
  const beside = end => {
    const share = Math.min(0.9, (end.radius + 2) / Math.hypot(x - end.x, y - end.y));
    return [end.x + (x - end.x) * share, end.y + (y - end.y) * share];
  };
  return `M${beside(from)}Q${x},${y} ${beside(to)}`;
}
