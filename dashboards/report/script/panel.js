// Panel is one run's map, with its charts and its small maps.

class Panel {
  constructor(page, index, root) {
    const part = (selector) => root.querySelector(selector);
    Object.assign(this, { page, index, root, canvas: part(".map"), highlight: part(".highlight"), crosshair: part(".crosshair") });
    this.tooltips = new Tooltips(this, part(".tooltip:not(.pinned)"), part(".pinned"), part(".pin"));
    this.charts = new Charts(this, part(".charts"));
    this.thumbnails = new Thumbnails(this, part(".thumbnails"));
    followPointer(this);
  }

  get run() { return this.page.data.runs[this.index]; }

  get map() { return this.run.maps[this.page.view.metric.table]; }

  draw() {
    const { canvas, map, page: { data, view, theme } } = this;
    const gutter = Math.round(clamp(canvas.clientWidth * 0.31, 150, 320));
    const box = { left: gutter, top: 40, width: Math.max(canvas.clientWidth - gutter, 1), height: Math.max(canvas.clientHeight - 66, 1) };
    const frame = (this.frame = new Frame(box, view.time, view.keys(this.index)));
    const colours = this.page.colours(view.metric);
    const context = fitCanvas(canvas);
    paintCells(context, map, view.metric, frame, colours);
    paintHeading(context, view.metric, frame, colours, theme);
    paintTimeAxis(context, data.timeSteps, frame, theme);
    context.font = theme.font(12, 600);
    this.nodes = hierarchy(map, frame, (text) => context.measureText(text).width);
    paintHierarchy(context, this.nodes, frame, theme);

    context.beginPath();
    context.rect(frame.left, frame.top, frame.width, frame.height);
    context.clip();
    const absent = this.run.absent[view.metric.id];
    if (absent) paintMessage(context, `${view.metric.name}: no data. ${absent}`, frame, theme);
    else this.paintMarks(context);
    canvas.setAttribute("aria-label", `Heatmap of ${view.metric.name}, ${view.time.map(timeText).join(" to ")}. ${absent ?? ""}`);
    this.root.style.setProperty("--gutter", `${gutter}px`);
    this.tooltips.drawPin();
  }

  paintMarks(context) {
    const { frame, map, page: { data, view, theme } } = this;
    paintBandBorders(context, map.bands, frame);
    for (const overlay of data.overlays) {
      const plane = view.state.overlays.includes(overlay.id) && map.plane(overlay);
      if (plane) overlayPainters[overlay.id](context, map, plane, frame);
    }
    const [run, chosen] = view.state.finding ?? [];
    const places = this.run.places.filter((place) => data.metric(place.metric).table === view.metric.table &&
      (run === this.index ? place.number === chosen : place.outlined));
    paintPlaces(context, places, frame, theme);
  }

  // point marks a time on the map and on the charts, or nothing if it is undefined.
  point(time) {
    this.crosshair.hidden = time === undefined;
    if (time !== undefined) place(this.crosshair, { left: this.frame.x(time), top: this.frame.top });
    this.charts.readOut(time);
  }
}

function place(target, box) {
  for (const [side, pixels] of Object.entries(box)) target.style[side] = `${pixels}px`;
}
