// Making the controls show the view.

function drawControls({ data, view }) {
  const { metric, state } = view;
  const whyNot = (id) => (data.has(id) ? "" : data.runs[0].absent[id]);

  const menu = document.getElementById("metric");
  const metrics = data.metrics.filter((other) => other.table === metric.table);
  const names = metrics.map(({ id, name }) => (data.has(id) ? name : `${name} (no data)`));
  // Replacing the options would close a menu that is open while a live page updates.
  if (menu.textContent !== names.join("")) menu.replaceChildren(...metrics.map(({ id }, i) => new Option(names[i], id)));
  menu.value = metric.id;

  const button = (action) => document.querySelector(`[data-action="${action}"]`);
  const pressed = { documents: metric.table === 0, indexes: metric.table === 1, capacity: metric.unit === "load", pan: view.panning };
  for (const [action, on] of Object.entries(pressed)) button(action).setAttribute("aria-pressed", on);
  button("back").disabled = view.history.length === 0;
  button("reset").disabled = !view.zoomed && !state.finding;
  const steps = state.brightness ? ` ${state.brightness > 0 ? "+" : "−"}${Math.abs(state.brightness)}` : "";
  button("plain").textContent = `Brightness${steps}`;

  for (const box of document.querySelectorAll("[data-overlay]")) {
    const { overlay } = box.dataset;
    const here = data.runs.some((run) => overlay in run.maps[metric.table].offsets);
    Object.assign(box, { checked: here && state.overlays.includes(overlay), disabled: !here });
    box.parentElement.title = here ? "" : whyNot(overlay) || `They are on the map of ${metric.table === 0 ? "indexes" : "documents"}.`;
  }
  for (const link of document.querySelectorAll("[data-finding]")) {
    link.closest(".finding").classList.toggle("chosen", `${link.dataset.run},${link.dataset.finding}` === state.finding?.join());
  }
}
