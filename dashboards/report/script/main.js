// Page ties the parts together.

class Page {
  constructor(data) {
    this.data = data;
    this.view = new View(data, () => this.drawSoon());
    this.panels = [...document.querySelectorAll(".panel")].map((root, i) => new Panel(this, i, root));
    followTheme(() => this.drawSoon());
    followControls(this);
    if ("live" in document.body.dataset) followServer(this);
    addEventListener("hashchange", () => {
      this.view.read(location.hash);
      this.drawSoon();
    });
    new ResizeObserver(() => this.drawSoon()).observe(this.panels[0].canvas);
  }

  // focused is the panel that the keys act on.
  get focused() { return this.panels.find((panel) => panel.canvas === document.activeElement) ?? this.panels[0]; }

  colours(metric) { return new Colours(this.data.palette, this.data.scales[metric.id], this.view.state.brightness); }

  point(time) { for (const panel of this.panels) panel.point(time); }

  drawSoon() {
    delete document.body.dataset.drawn;
    clearTimeout(this.settling);
    cancelAnimationFrame(this.frameRequest);
    this.frameRequest = requestAnimationFrame(() => this.draw());
  }

  // draw paints the maps at once, and the rest when the view has stopped changing.
  draw() {
    this.theme = readTheme();
    drawControls(this);
    for (const panel of this.panels) panel.draw();
    this.mapsDrawnAt ??= performance.now();
    this.settling = setTimeout(() => {
      for (const panel of this.panels) {
        panel.charts.draw();
        panel.thumbnails.draw();
      }
      // When, in milliseconds, the maps were first drawn, and when everything last was. Tests wait for this.
      document.body.dataset.drawn = [this.mapsDrawnAt, performance.now()].map(Math.round);
    }, 20);
  }
}

addEventListener("DOMContentLoaded", async () => { window.page = new Page(await loadData()); });
