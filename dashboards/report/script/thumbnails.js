// A small map for each metric that has data. They show the same view as the large one.

class Thumbnails {
  constructor(panel, root) { Object.assign(this, { panel, root, buttons: new Map() }); }

  draw() {
    const { index, run, page } = this.panel;
    const metrics = page.data.metrics.filter((metric) => page.data.has(metric.id));
    if (metrics.length !== this.buttons.size) {
      this.buttons = new Map(metrics.map((metric) => [metric.id, this.button(metric)]));
      this.root.replaceChildren(...this.buttons.values());
    }
    for (const metric of metrics) {
      const button = this.buttons.get(metric.id);
      const canvas = button.firstChild;
      const keys = metric.table === page.view.metric.table ? page.view.keys(index) : [0, 1];
      const frame = new Frame({ left: 0, top: 0, width: canvas.clientWidth, height: canvas.clientHeight }, page.view.time, keys);
      paintCells(fitCanvas(canvas), run.maps[metric.table], metric, frame, page.colours(metric));
      button.setAttribute("aria-pressed", metric.id === page.view.metric.id);
    }
  }

  button({ id, name }) {
    const button = element("button", "", element("canvas", ""), name);
    Object.assign(button.dataset, { metric: id });
    button.title = name;
    button.addEventListener("click", () => this.panel.page.view.set({ metric: id }));
    return button;
  }
}
