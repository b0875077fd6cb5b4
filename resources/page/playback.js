// The clock and its controls. Time counts moments from 0; one past the last, everything has run.
/* global byId */
/* exported Playback */

class Playback {
  /** `changed` is called whenever the user or the clock moves the time. */
  constructor(changed) {
    this.changed = changed;
    this.reset(0, null);
    byId("play").onclick = () => this.toggle();
    byId("back").onclick = () => this.seek(this.time - 1);
    byId("forth").onclick = () => this.advance();
    byId("time").oninput = () => this.seek(byId("time").valueAsNumber);
  }

  /** `stale` is the first moment at which an illegal order goes wrong, or null. */
  reset(ticks, stale) {
    this.pause();
    Object.assign(this, { ticks, stale, time: ticks });
    byId("time").max = ticks;
    byId("playback").hidden = ticks === 0;
    byId("stale").hidden = !stale;
    this.show();
  }

  get ended() {
    return this.time === this.ticks;
  }

  seek(time) {
    this.pause();
    this.moveTo(time);
  }

  advance() {
    this.seek(this.ended ? 0 : this.time + 1);
  }

  toggle() {
    if (this.playing)
      this.pause();
    else if (this.ticks > 0)
      this.play();
  }

  play() {
    const restarts = this.ended;
    if (restarts)
      this.moveTo(0);
    if (restarts && this.stale && this.stale.tick === 0)
      return;
    this.playing = true;
    byId("play").textContent = "Pause";
    // A tab in the background gets no frames, and goes on from where it was.
    const longestFrame = 250;
    let last = performance.now();
    let due = 0;
    const frame = () => {
      const now = performance.now();
      due += Math.min(now - last, longestFrame) / 1000 * Number(byId("speed").value);
      last = now;
      const stop = this.stale && this.time < this.stale.tick ? this.stale.tick : this.ticks;
      if (due >= 1)
        this.moveTo(Math.min(this.time + Math.floor(due), stop));
      due %= 1;
      if (this.time === stop)
        this.pause();
      else
        this.request = requestAnimationFrame(frame);
    };
    this.request = requestAnimationFrame(frame);
  }

  pause() {
    cancelAnimationFrame(this.request);
    this.playing = false;
    byId("play").textContent = "Play";
  }

  moveTo(time) {
    this.time = Math.max(0, Math.min(time, this.ticks));
    this.show();
    this.changed();
  }

  show() {
    const clock = this.ended ? "All have run" : `Time ${this.time + 1} of ${this.ticks}`;
    byId("clock").textContent = clock;
    byId("time").value = this.time;
    byId("time").setAttribute("aria-valuetext", clock);
    if (!this.stale)
      return;
    // It keeps its room while it waits, so that the figure stands still.
    const text = `At time ${this.stale.tick + 1}, ${this.stale.text}`;
    if (byId("stale").textContent !== text)
      byId("stale").textContent = text;
    byId("stale").classList.toggle("waiting", this.time < this.stale.tick);
  }
}
