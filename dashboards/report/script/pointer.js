// The mouse on a panel: pointing, pinning, dragging and the wheel.

function followPointer(panel) {
  const { canvas, page, highlight, tooltips } = panel;
  const stack = canvas.parentElement;
  const position = (event) => {
    const box = canvas.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  };
  let drag;

  const leave = () => {
    highlight.hidden = true;
    tooltips.hide();
    page.point(undefined);
  };
  stack.addEventListener("pointerleave", () => drag || leave());
  stack.addEventListener("pointermove", (event) => {
    if (!panel.frame) return;
    if (drag) drag.to(...position(event));
    else if (event.target.closest(".tooltip")) leave();
    else hover(panel, ...position(event));
  });
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    drag = new Drag(panel, ...position(event), !event.shiftKey && (page.view.panning || event.altKey));
    canvas.setPointerCapture(event.pointerId);
  });
  const release = (event) => {
    leave();
    if (event.type === "pointerup") drag?.end();
    drag = undefined;
  };
  canvas.addEventListener("pointerup", release);
  canvas.addEventListener("pointercancel", release);

  let [scrolledAt, wheeledAt] = [-Infinity, -Infinity];
  addEventListener("scroll", (event) => { scrolledAt = event.timeStamp; });
  canvas.addEventListener("wheel", (event) => {
    const { frame } = panel;
    const [x, y] = position(event);
    const [scrolling, zooming] = [event.timeStamp - scrolledAt < 400, event.timeStamp - wheeledAt < 400];
    // The wheel is left to the page while that is scrolling past, or there is nothing to zoom out of.
    if (!frame.contains(x, y) || !event.ctrlKey && !zooming && (scrolling || event.deltaY > 0 && !page.view.zoomed)) return;
    event.preventDefault();
    wheeledAt = event.timeStamp;
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    const around = [(x - frame.left) / frame.width, (y - frame.top) / frame.height];
    page.view.scale(panel.index, Math.exp(clamp(pixels, -200, 200) / 400), around, !zooming);
    leave();
  }, { passive: false });
}

function nodeAt({ frame, nodes }, x, y) {
  const height = frame.heightAt(y);
  return frame.contains(frame.left, y) ? nodes.find((n) => x >= n.left && x < n.right && height >= n.top && height < n.bottom) : undefined;
}

// aimedAt returns the time and height at a point. An empty cell gives way to a lit one nearby, since a diagonal is hard to hit.
function aimedAt({ frame, map, page }, x, y) {
  const [reach, plane] = [6, map.plane(page.view.metric)];
  const exact = [frame.timeAt(x), frame.heightAt(y)];
  if (plane?.[map.cellAt(...exact)?.index] > 0) return exact;
  const keys = [Math.max(y - reach, frame.top), Math.min(y + reach, frame.bottom)].map((edge) => frame.heightAt(edge));
  return map.brightest(plane, [exact[0], exact[0] + 1e-6], keys) ?? exact;
}

function hover(panel, x, y) {
  const { frame, canvas, highlight, page } = panel;
  const node = nodeAt(panel, x, y);
  highlight.hidden = !node;
  if (node) {
    const [top, bottom] = [Math.max(frame.y(node.top), frame.top), Math.min(frame.y(node.bottom), frame.bottom)];
    place(highlight, { left: node.left, top, width: frame.right - node.left, height: bottom - top });
  }
  canvas.title = node?.text ?? "";
  canvas.style.cursor = node ? "zoom-in" : !frame.contains(x, y) ? "" : page.view.panning ? "grab" : "crosshair";
  page.point(x >= frame.left && x < frame.right && y >= frame.top ? frame.timeAt(x) : undefined);
  if (frame.contains(x, y)) panel.tooltips.show(...aimedAt(panel, x, y));
  else panel.tooltips.hide();
}

// Drag is a press of the button: a click if it stays put, and otherwise a rectangle or a pan.
class Drag {
  constructor(panel, x, y, pans) { Object.assign(this, { panel, pans, start: [x, y], last: [x, y], moved: false }); }

  to(x, y) {
    const { frame, highlight, index, page, tooltips } = this.panel;
    if (!frame.contains(...this.start) || !this.moved && Math.hypot(x - this.start[0], y - this.start[1]) < 5) return;
    tooltips.hide();
    if (this.pans) {
      page.view.move(index, [(this.last[0] - x) / frame.width, (this.last[1] - y) / frame.height], !this.moved);
    } else {
      const between = (a, b, low, high) => [Math.min(a, b), Math.max(a, b)].map((n) => clamp(n, low, high));
      const [left, right] = (this.xs = between(this.start[0], x, frame.left, frame.right));
      const [top, bottom] = (this.ys = between(this.start[1], y, frame.top, frame.bottom));
      highlight.hidden = false;
      place(highlight, { left, top, width: right - left, height: bottom - top });
    }
    Object.assign(this, { last: [x, y], moved: true });
  }

  end() {
    const { frame, index, map, page: { view } } = this.panel;
    const node = nodeAt(this.panel, ...this.start);
    if (this.moved && !this.pans) {
      // A stroke along one axis leaves the other as it is.
      const time = this.xs[1] - this.xs[0] < 8 ? view.time : this.xs.map((x) => frame.timeAt(x));
      const keys = this.ys[1] - this.ys[0] < 8 ? view.keys(index) : this.ys.map((y) => frame.heightAt(y));
      view.zoom(index, time, keys, true);
    } else if (node) {
      view.zoom(index, view.time, [node.top, node.bottom], true);
    } else if (!this.moved && frame.contains(...this.start)) {
      const at = aimedAt(this.panel, ...this.start);
      view.set({ pin: map.cellAt(...at) ? [index, ...at] : null });
    }
  }
}
