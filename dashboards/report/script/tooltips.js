// A panel's tooltips: the one that follows the pointer, and the one that a click pins.

class Tooltips {
  constructor(panel, loose, pinned, pin) { Object.assign(this, { panel, loose, pinned, pin }); }

  hide() { this.loose.hidden = true; }

  show(time, height) { this.fill(this.loose, time, height, []); }

  drawPin() {
    const { frame, index, page: { view } } = this.panel;
    const [run, time, height] = view.state.pin ?? [];
    this.pinned.hidden = true;
    if (run === index && frame.contains(frame.x(time), frame.y(height))) {
      const close = element("button", "link", "Unpin");
      close.addEventListener("click", () => view.set({ pin: null }));
      this.fill(this.pinned, time, height, [close]);
      place(this.pin, { left: frame.x(time), top: frame.y(height) });
    }
    this.pin.hidden = this.pinned.hidden;
  }

  fill(tooltip, time, height, controls) {
    const { frame, map, run, page: { data, view } } = this.panel;
    const cell = map.cellAt(time, height);
    tooltip.hidden = !cell || !map.plane(view.metric);
    if (tooltip.hidden) return;
    const valueOf = (metric) => map.plane(metric)?.[cell.index] ?? 0;
    const textOf = (metric) => (valueOf(metric) > 0 ? valueText(valueOf(metric), metric.unit) : "none seen");
    const others = [...data.metrics, ...data.overlays].filter((metric) => metric !== view.metric && valueOf(metric) > 0);
    const span = [cell.column * run.column, Math.min((cell.column + 1) * run.column, run.duration)];
    tooltip.replaceChildren(
      ...controls,
      element("h3", "", `${view.metric.name}: ${textOf(view.metric)}`),
      element("p", "muted", span.map(timeText).join(" to ")),
      facts(keyFacts(cell.band, map.rows[cell.row])),
      others.length > 0 ? facts(others.map((metric) => [metric.name, textOf(metric)])) : "",
    );
    const [x, y] = [frame.x(time), frame.y(height)];
    place(tooltip, { left: 0, top: 0 });
    const { offsetWidth: width, offsetHeight: size } = tooltip;
    const left = x + 16 + width <= frame.right ? x + 16 : x - 16 - width;
    const below = y + 16 + size <= frame.bottom + 26 || y - 16 - size < -60;
    place(tooltip, { left: Math.max(left, 0), top: below ? y + 16 : y - 16 - size });
  }
}

function keyFacts(band, { first, last }) {
  const range = (from = "", to = "") => (from === to ? from : `from ${from || "the start"}\nto   ${to || "the end"}`);
  return [
    [band.scope, band.collection],
    ["Properties", band.properties],
    ["Values", range(first.values, last.values)],
    ["Document", range(first.document, last.document)],
  ].filter(([, text]) => text);
}

function facts(pairs) {
  return element("dl", "", ...pairs.flatMap(([name, text]) => [element("dt", "", name), element("dd", "", text)]));
}
