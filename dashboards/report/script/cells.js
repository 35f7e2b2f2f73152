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
  const { columns, column: seconds, duration } = map.run;
  const grid = new Frame({ left: 0, top: 0, width, height }, frame.time, frame.keys);
  const span = (from, to, least, size) => {
    const start = clamp(Math.round(from), 0, size - 1);
    return [start, clamp(Math.round(to), start + least, size)];
  };
  const [[firstRow, endRow], [firstColumn, endColumn]] = [map.rowsIn(frame.keys), map.columnsIn(frame.time)];

  const lines = new Float32Array(height * columns);
  for (const band of map.bands) {
    for (let row = Math.max(band.first, firstRow); row < Math.min(band.end, endRow); row++) {
      const [top, bottom] = span(grid.y(map.rows[row].top), grid.y(map.rows[row].bottom), band.focused ? bold : 1, height);
      for (let y = top; y < bottom; y++) raise(lines, y * columns + firstColumn, plane, row * columns + firstColumn, endColumn - firstColumn);
    }
  }
  const values = new Float32Array(width * height);
  for (let column = firstColumn; column < endColumn; column++) {
    const [left, right] = span(grid.x(column * seconds), grid.x(Math.min((column + 1) * seconds, duration)), 1, width);
    for (let y = 0; y < height; y++) {
      const value = lines[y * columns + column];
      for (let at = y * width + left; value > 0 && at < y * width + right; at++) if (value > values[at]) values[at] = value;
    }
  }
  return values;
}

function raise(target, to, source, from, count) {
  for (let i = 0; i < count; i++) if (source[from + i] > target[to + i]) target[to + i] = source[from + i];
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
