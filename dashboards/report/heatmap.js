"use strict";

// Dark to bright with lightness rising throughout, so that it reads without colour too.
const heatStops = [[6, 6, 20], [44, 20, 104], [120, 32, 124], [200, 60, 90], [246, 136, 40], [252, 200, 60], [255, 248, 150]];
// The colours span this ratio below the busiest cell.
const heatRange = 100;

function element(tag, className, text) {
  const made = document.createElement(tag);
  made.className = className;
  made.textContent = text ?? "";
  return made;
}

function numberText(value) {
  return value.toLocaleString("en", value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
}

function timeText(seconds) {
  const parts = [[Math.floor(seconds / 3600), "h"], [Math.floor((seconds % 3600) / 60), "m"], [+(seconds % 60).toFixed(2), "s"]];
  return parts.filter(([count]) => count > 0).map((part) => part.join("")).join("") || "0s";
}

// timeStep is a round interval that gives at most the given number of ticks.
function timeStep(duration, ticks) {
  const steps = [0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200, 86400];
  return steps.find((step) => duration / step <= ticks) ?? 86400 * Math.ceil(duration / 86400 / ticks);
}

function heatColour(level) {
  const position = Math.min(Math.max(level, 0), 1) * (heatStops.length - 1);
  const low = Math.min(Math.floor(position), heatStops.length - 2);
  return heatStops[low].map((channel, i) => channel + (heatStops[low + 1][i] - channel) * (position - low));
}

class Heatmap {
  constructor(figure, map, run) {
    Object.assign(this, { map, run });
    const rows = map.bands.flatMap((band) => band.rows);
    const busiest = rows.reduce((most, row) => row.values.reduce((m, _, column) => Math.max(m, this.rate(row, column)), most), 0);
    // Even traffic is not drawn at full brightness: that is for a row that takes much of a band's load.
    const bandPeak = (band) => band.rows[0].values.reduce((m, _, column) => Math.max(m, band.rows.reduce((sum, row) => sum + this.rate(row, column), 0)), 0);
    this.top = Math.max(busiest, ...map.bands.map((band) => bandPeak(band) / 2));

    figure.querySelector("figcaption").append(this.legend());
    const rowHeight = Math.min(Math.max(Math.round(300 / rows.length), 1), 24);
    for (const band of map.bands) {
      const fewBands = map.bands.length <= 40;
      figure.append(this.band(band, Math.max(band.rows.length * rowHeight, fewBands || band.focused ? 14 : 1), fewBands));
    }
    figure.append(this.axis());
  }

  // The last column may be cut short by the end of the run.
  span(column) {
    const start = column * this.run.column;
    return [start, Math.max(Math.min(start + this.run.column, this.run.duration), start + this.run.column / 100)];
  }

  rate(row, column) {
    const [start, end] = this.span(column);
    return row.values[column] / (end - start);
  }

  legend() {
    const legend = element("div", "legend");
    const bar = element("i", "");
    bar.style.background = `linear-gradient(to right, ${heatStops.map((stop) => `rgb(${stop})`)})`;
    legend.append(`${this.map.unit} a second in a row: 0`, bar, numberText(this.top));
    return legend;
  }

  band(band, height, spaced) {
    const canvas = element("canvas", "");
    canvas.width = this.run.columns;
    canvas.height = band.rows.length;
    canvas.setAttribute("role", "img");
    canvas.setAttribute("aria-label", band.label);
    const image = new ImageData(canvas.width, canvas.height);
    band.rows.forEach((row, y) => row.values.forEach((_, x) => {
      const level = Math.log1p((heatRange * this.rate(row, x)) / this.top) / Math.log1p(heatRange);
      image.data.set([...heatColour(level), 255], 4 * (y * canvas.width + x));
    }));
    canvas.getContext("2d").putImageData(image, 0, 0);
    canvas.addEventListener("pointermove", (event) => this.point(event, canvas, band));
    canvas.addEventListener("pointerleave", () => { document.getElementById("tooltip").hidden = true; });

    const line = element("div", "band");
    line.classList.toggle("focused", band.focused);
    line.classList.toggle("spaced", spaced);
    line.style.gridTemplateRows = `${height}px`;
    line.classList.toggle("short", height < 28);
    line.classList.toggle("thin", height < 4);
    const label = element("div", "label");
    label.title = band.label;
    label.append(element("span", "", height >= 12 ? band.label : ""));
    line.append(label, canvas);
    return line;
  }

  axis() {
    const axis = element("div", "axis");
    const width = this.run.columns * this.run.column;
    for (let time = 0, step = timeStep(width, 10); time <= width; time += step) {
      const tick = element("span", "", timeText(time));
      tick.style.left = `${(100 * time) / width}%`;
      axis.append(tick);
    }
    return axis;
  }

  point(event, canvas, band) {
    const box = canvas.getBoundingClientRect();
    const cell = (offset, size, count) => Math.min(Math.max(Math.floor((offset / size) * count), 0), count - 1);
    const column = cell(event.clientX - box.left, box.width, canvas.width);
    const row = band.rows[cell(event.clientY - box.top, box.height, canvas.height)];
    const keys = row.first === row.last ? row.first : `from ${row.first}\nto ${row.last}`;
    const tooltip = document.getElementById("tooltip");
    tooltip.replaceChildren(
      element("b", "", `${numberText(this.rate(row, column))} ${this.map.unit} a second`),
      `, ${this.span(column).map(timeText).join(" to ")}\n${band.label}\n`,
      element("code", "", keys),
    );
    tooltip.hidden = false;
    const beside = (at, size, limit) => `${Math.max(at + 14 + size > limit ? at - 14 - size : at + 14, 0)}px`;
    tooltip.style.left = beside(event.clientX, tooltip.offsetWidth, innerWidth - 16);
    tooltip.style.top = beside(event.clientY, tooltip.offsetHeight, innerHeight);
  }
}
