// Painting a plane's cells.

// Frame converts between a box on a canvas and the times and heights that it shows.
class Frame {
  constructor(box, time, keys) { Object.assign(this, box, { time, keys, right: box.left + box.width, bottom: box.top + box.height }); }

  x(time) { return this.left + ((time - this.time[0]) / (this.time[1] - this.time[0])) * this.width; }

  y(height) { return this.top + ((height - this.keys[0]) / (this.keys[1] - this.keys[0])) * this.height; }

  timeAt(x) { return this.time[0] + ((x - this.left) / this.width) * (this.time[1] - this.time[0]); }

  heightAt(y) { return this.keys[0] + ((y - this.top) / this.height) * (this.keys[1] - this.keys[0]); }

  contains(x, y) { return x >= this.left && x < this.right && y >= this.top && y < this.bottom; }
}

// pool returns a grid of values for what a frame shows. Where cells share a
// place the highest has it, so that no hot row is lost by zooming out. The rows
// of a band with a finding are at least bold lines thick.
function pool(map, plane, frame, width, height, bold = 1) {
  const { run } = map;
  const grid = new Frame({ left: 0, top: 0, width, height }, frame.time, frame.keys);
  const span = (from, to, size) => {
    const start = clamp(Math.round(from), 0, size - 1);
    return [start, clamp(Math.round(to), start + 1, size)];
  };
  const [firstColumn, endColumn] = map.columnsIn(frame.time);
  const [starts, ends] = [new Int32Array(run.columns), new Int32Array(run.columns)];
  for (let column = firstColumn; column < endColumn; column++) {
    [starts[column], ends[column]] = span(grid.x(column * run.column), grid.x(Math.min((column + 1) * run.column, run.duration)), width);
  }
  const [values, line] = [new Float32Array(width * height), new Float32Array(width)];
  const focused = map.bands.filter((band) => band.focused);
  const [firstRow, endRow] = map.rowsIn(frame.keys);
  for (let row = firstRow; row < endRow; row++) {
    const [top, bottom] = span(grid.y(map.rows[row].top), grid.y(map.rows[row].bottom), height);
    const least = focused.some((band) => band.first <= row && row < band.end) ? bold : 1;
    line.fill(0);
    for (let column = firstColumn; column < endColumn; column++) {
      const value = plane[row * run.columns + column];
      for (let x = starts[column]; value > 0 && x < ends[column]; x++) if (value > line[x]) line[x] = value;
    }
    for (let at = top * width; at < clamp(bottom, top + least, height) * width; at += width) {
      for (let x = 0; x < width; x++) if (line[x] > values[at + x]) values[at + x] = line[x];
    }
  }
  return values;
}

// cellImage returns a plane as pixels. One that is undefined is all dark.
function cellImage(map, plane, frame, width, height, colours) {
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer).fill(colours.pixel(0));
  const values = plane ? pool(map, plane, frame, width, height, Math.max(Math.round(height / 170), 1)) : [];
  let [last, pixel] = [0, 0];
  for (let i = 0; i < values.length; i++) {
    if (values[i] === 0) continue;
    if (values[i] !== last) {
      last = values[i];
      pixel = colours.pixel(last);
    }
    pixels[i] = pixel;
  }
  return image;
}

// fitCanvas clears a canvas, gives it the screen's own pixels, and returns a context that draws in CSS pixels.
function fitCanvas(canvas) {
  canvas.width = Math.max(Math.round(canvas.clientWidth * devicePixelRatio), 1);
  canvas.height = Math.max(Math.round(canvas.clientHeight * devicePixelRatio), 1);
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.textBaseline = "middle";
  return context;
}

function paintCells(context, map, metric, frame, colours) {
  const [left, top, width, height] = [frame.left, frame.top, frame.width, frame.height].map((n) => Math.round(n * devicePixelRatio));
  context.putImageData(cellImage(map, map.plane(metric), frame, Math.max(width, 1), Math.max(height, 1), colours), left, top);
}
