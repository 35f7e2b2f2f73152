// What the reader has chosen to see, its history, and its form in a link.

const mostBrightness = 6;

class View {
  constructor(data, changed) {
    Object.assign(this, { data, changed, history: [], panning: false });
    this.read(location.hash);
  }

  get metric() { return this.data.metric(this.state.metric); }

  // With no time of its own, the view follows a live run as it grows.
  get time() { return this.state.time ?? [0, this.data.duration]; }

  keys(run) { return this.state.keys[run] ?? [0, 1]; }

  get zoomed() { return Boolean(this.state.time) || this.state.keys.some(Boolean); }

  // set changes the view. A step that is remembered is one that Back undoes.
  set(changes, remember = false) {
    if (remember) this.history.push(this.state);
    const before = this.metric.table;
    this.state = { ...this.state, ...changes };
    // The tables have different keys.
    if (this.metric.table !== before) Object.assign(this.state, { keys: [], pin: null, finding: null }, changes);
    // Browsers limit how often an address may change.
    clearTimeout(this.saving);
    this.saving = setTimeout(() => history.replaceState(null, "", this.link()), 150);
    this.changed();
  }

  back() {
    if (this.history.length === 0) return;
    const { metric, time, keys, finding } = this.history.pop();
    this.set({ metric, time, keys, finding });
  }

  reset() { this.set({ time: null, keys: [], finding: null }, this.zoomed); }

  zoom(run, time, keys, remember, changes = {}) {
    const all = this.data.runs.map((_, i) => (i === run ? this.fitKeys(keys) : this.state.keys[i]));
    this.set({ time: this.fitTime(time), keys: all, ...changes }, remember);
  }

  // scale zooms out by a factor, or in if that is below 1, around a point given as fractions of the view.
  scale(run, factor, [x, y], remember) {
    const around = ([from, to], at, least) => {
      const size = Math.max((to - from) * factor, least);
      const start = from + (to - from - size) * at;
      return [start, start + size];
    };
    this.zoom(run, around(this.time, x, this.leastTime), around(this.keys(run), y, View.leastKeys), remember);
  }

  // move pans by fractions of the view.
  move(run, [x, y], remember) {
    const by = ([from, to], step) => [from + (to - from) * step, to + (to - from) * step];
    this.zoom(run, by(this.time, x), by(this.keys(run), y), remember);
  }

  static leastKeys = 0.002;

  get leastTime() { return 3 * this.data.runs[0].column; }

  fitTime(range) { return View.fit(range, this.leastTime, this.data.duration); }

  fitKeys(range) { return View.fit(range, View.leastKeys, 1); }

  // fit keeps a range inside the whole. It returns null for the whole, or for what is no range.
  static fit(range, least, whole) {
    if (range?.length !== 2 || !range.every(Number.isFinite)) return null;
    const size = Math.max(range[1] - range[0], least);
    if (size >= whole * 0.9999) return null;
    const from = clamp((range[0] + range[1] - size) / 2, 0, whole - size);
    return [from, from + size];
  }

  showFinding(run, number) {
    const place = this.data.runs[run].places.find((p) => p.number === number);
    if (!place) return;
    const widen = (from, to, least) => {
      const margin = Math.max((to - from) * 0.08, (least - to + from) / 2);
      return [from - margin, to + margin];
    };
    const overlays = [...new Set([...this.state.overlays, place.overlay])].filter((id) => id && this.data.has(id));
    const keys = [];
    keys[run] = this.fitKeys(widen(place.extents[0].top, place.extents.at(-1).bottom, 0.1));
    const time = this.fitTime(widen(place.from, place.to, 0));
    this.set({ metric: place.metric, time, keys, overlays, pin: null, finding: [run, number] }, true);
  }

  link() {
    const { metric, time, keys, brightness, overlays, pin, finding } = this.state;
    const list = (numbers) => numbers?.map((n) => +n.toFixed(5)).join(",");
    const fields = { metric, time: list(time), brightness, show: overlays.join(","), pin: list(pin), finding: list(finding) };
    keys.forEach((range, run) => { fields[`keys${run + 1}`] = list(range); });
    const url = new URL(location.href);
    url.hash = Object.entries(fields).filter(([, value]) => value).map((field) => field.join("=")).join("&");
    return url.href;
  }

  // read takes what it can use of a link, which anyone may have written.
  read(hash) {
    const { data } = this;
    const fields = new URLSearchParams(hash.slice(1));
    const numbers = (name, count) => {
      const all = fields.get(name)?.split(",").map(Number);
      return all?.length === count && all.every(Number.isFinite) ? all : null;
    };
    // A page that is opened without a view begins with what shows its findings.
    const outlined = data.runs.flatMap((run) => run.places).filter((place) => place.outlined);
    const overlays = fields.has("metric") ? (fields.get("show") ?? "").split(",") : outlined.map((place) => place.overlay);
    this.state = {
      metric: data.metric(fields.get("metric"))?.id ?? data.first,
      time: this.fitTime(numbers("time", 2)),
      keys: data.runs.map((_, run) => this.fitKeys(numbers(`keys${run + 1}`, 2))),
      brightness: clamp(Math.round(numbers("brightness", 1)?.[0] ?? 0), -mostBrightness, mostBrightness),
      overlays: data.overlays.map((overlay) => overlay.id).filter((id) => overlays.includes(id)),
      pin: numbers("pin", 3), // run, time, height
      finding: numbers("finding", 2), // run, number
    };
  }
}
