// The page's data, as data.go packs it.

async function loadData() {
  const data = JSON.parse(document.getElementById("data").textContent);
  for (const run of data.runs) {
    run.charts ??= [];
    run.maps = await Promise.all(run.packed.map(async (packed) => new KeyMap(run, await unpack(packed))));
  }
  data.duration = Math.max(...data.runs.map((run) => run.duration));
  data.metric = (id) => data.metrics.find((metric) => metric.id === id);
  data.has = (id) => data.runs.some((run) => !run.absent[id]);
  return data;
}

async function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(unpacked).arrayBuffer());
}

// KeyMap is one table of one run. Its planes are decoded when they are first drawn.
class KeyMap {
  constructor(run, bytes) {
    const end = bytes.indexOf(10);
    Object.assign(this, JSON.parse(new TextDecoder().decode(bytes.subarray(0, end))));
    Object.assign(this, { run, bytes: bytes.subarray(end + 1), planes: {} });
  }

  // plane returns a metric's value for each cell, row after row, or undefined.
  plane(metric) {
    if (!(metric.id in this.offsets)) return undefined;
    return (this.planes[metric.id] ??= metric.id === "ops" ? this.sum(["writes", "lookups", "queries"]) : this.decode(metric));
  }

  sum(rates) {
    const total = new Float32Array(this.rows.length * this.run.columns);
    for (const part of rates.map((id) => this.plane({ id, unit: "rate" }) ?? [])) {
      for (let cell = 0; cell < part.length; cell++) total[cell] += part[cell];
    }
    return total;
  }

  decode(metric) {
    const { bytes, run } = this;
    const plane = new Float32Array(this.rows.length * run.columns);
    let at = this.offsets[metric.id];
    const next = () => {
      let value = bytes[at] & 127;
      for (let weight = 128; bytes[at++] > 127; weight *= 128) value += (bytes[at] & 127) * weight;
      return value;
    };
    for (let column = 0; column < run.columns; column++) {
      const seconds = metric.unit === "rate" ? Math.min(run.column, run.duration - column * run.column) : 1;
      const values = Float32Array.from({ length: next() }, () => next() / seconds);
      for (let cell = column; cell < plane.length; cell += run.columns) plane[cell] = values[next()];
    }
    return plane;
  }

  // rowsIn returns the first row that shows between two heights, and the one after the last.
  rowsIn([top, bottom]) {
    const end = this.rows.findLastIndex((row) => row.top < bottom) + 1;
    const first = this.rows.findIndex((row) => row.bottom > top);
    return [first < 0 ? end : first, end];
  }

  columnsIn([from, to]) {
    const { column, columns } = this.run;
    return [Math.min(Math.floor(from / column), columns), Math.min(Math.ceil(to / column), columns)];
  }

  // brightest returns the time and height of a plane's highest cell within some, or undefined if all are empty.
  brightest(plane, time, keys) {
    const { column: seconds, columns, duration } = this.run;
    const [[firstRow, endRow], [firstColumn, endColumn]] = [this.rowsIn(keys), this.columnsIn(time)];
    const middle = (from, to, [low, high]) => (Math.max(from, low) + Math.min(to, high)) / 2;
    let [highest, at] = [0, undefined];
    for (let row = firstRow; plane && row < endRow; row++) {
      for (let column = firstColumn; column < endColumn; column++) {
        if (plane[row * columns + column] <= highest) continue;
        highest = plane[row * columns + column];
        const { top, bottom } = this.rows[row];
        at = [middle(column * seconds, Math.min((column + 1) * seconds, duration), time), middle(top, bottom, keys)];
      }
    }
    return at;
  }

  // cellAt returns the cell at a time and a height, or undefined if there is none.
  cellAt(time, height) {
    const row = this.rows.findIndex((r) => r.top <= height && height < r.bottom);
    if (row < 0 || time < 0 || time >= this.run.duration) return undefined;
    const column = Math.floor(time / this.run.column);
    return { row, column, index: row * this.run.columns + column, band: this.bands.find((band) => row < band.end) };
  }
}
