// What the toolbar's buttons and the keys do.

function actionsOf(page) {
  const { view } = page;
  const ofTable = (table) => page.data.metrics.filter((metric) => metric.table === table);
  // Changing table keeps to load, if that is what is shown.
  const choose = (table, load) => {
    const fitting = ofTable(table).filter((metric) => (metric.unit === "load") === load);
    view.set({ metric: (fitting.find((metric) => page.data.has(metric.id)) ?? fitting[0]).id });
  };
  const brighten = (step) => view.set({ brightness: clamp(view.state.brightness + step, -mostBrightness, mostBrightness) });
  const toggle = (id) => () => {
    const { overlays } = view.state;
    view.set({ overlays: overlays.includes(id) ? overlays.filter((other) => other !== id) : [...overlays, id] });
  };
  return {
    documents: () => choose(0, view.metric.unit === "load"),
    indexes: () => choose(1, view.metric.unit === "load"),
    capacity: () => choose(view.metric.table, view.metric.unit !== "load"),
    next() {
      const ids = page.data.metrics.map((metric) => metric.id).filter(page.data.has);
      if (ids.length > 0) view.set({ metric: ids[(ids.indexOf(view.metric.id) + 1) % ids.length] });
    },
    darker: () => brighten(-1),
    brighter: () => brighten(1),
    plain: () => view.set({ brightness: 0 }),
    ...Object.fromEntries(page.data.overlays.map(({ id }) => [id, toggle(id)])),
    pan() {
      view.panning = !view.panning;
      view.changed();
    },
    back: () => view.back(),
    reset: () => view.reset(),
    zoomIn: () => view.scale(page.focused.index, 1 / 1.5, [0.5, 0.5], true),
    zoomOut: () => view.scale(page.focused.index, 1.5, [0.5, 0.5], true),
    unpin: () => view.set({ pin: null }),
    link: (button) => copy(button, view.link()),
    save: () => savePicture(page),
  };
}

const keyActions = {
  d: "documents", i: "indexes", c: "capacity", m: "next", s: "splits", l: "locks", t: "tombstones", p: "pan",
  "[": "darker", "]": "brighter", 0: "plain", "+": "zoomIn", "=": "zoomIn", "-": "zoomOut",
  backspace: "back", delete: "back", r: "reset", escape: "unpin",
};
const arrows = { arrowleft: [-0.2, 0], arrowright: [0.2, 0], arrowup: [0, -0.2], arrowdown: [0, 0.2] };

function followControls(page) {
  const actions = actionsOf(page);
  document.addEventListener("click", ({ target }) => {
    const { action, overlay, run, finding } = target.dataset;
    if (action ?? overlay) actions[action ?? overlay](target);
    if (finding) showFinding(page, +run, +finding);
    if ("copy" in target.dataset) {
      const text = target.parentElement.querySelector("[data-text]");
      // Selecting leaves the text ready to copy by hand where the clipboard is off limits.
      getSelection().selectAllChildren(text);
      copy(target, text.textContent);
    }
  });
  document.getElementById("metric").addEventListener("change", ({ target }) => page.view.set({ metric: target.value }));

  document.addEventListener("keydown", (event) => {
    // Many keyboards need AltGr for a bracket.
    const modified = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    if (modified || event.target.matches("select")) return;
    const [key, panel] = [event.key.toLowerCase(), page.focused];
    const onMap = event.target === panel.canvas;
    if (Object.hasOwn(keyActions, key)) actions[keyActions[key]]();
    else if (/^[1-9]$/.test(key)) showFinding(page, panel.index, +key);
    else if (onMap && Object.hasOwn(arrows, key)) page.view.move(panel.index, arrows[key], !event.repeat);
    else if (onMap && key === "enter") pinBrightest(panel);
    else return;
    event.preventDefault();
  });
}

function showFinding(page, run, number) {
  page.view.showFinding(run, number);
  page.panels[run].canvas.scrollIntoView({ block: "nearest" });
}

function pinBrightest({ frame, index, map, page: { view } }) {
  const at = map.brightest(map.plane(view.metric), frame.time, frame.keys);
  view.set({ pin: at ? [index, ...at] : null });
}

async function copy(button, text) {
  const copied = await navigator.clipboard?.writeText(text).then(() => true, () => false);
  button.dataset.label ??= button.textContent;
  button.textContent = copied ? "Copied" : "copy" in button.dataset ? "Selected" : "Copy it from the address bar";
  setTimeout(() => { button.textContent = button.dataset.label; }, 2000);
}
