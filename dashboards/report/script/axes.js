// A map's heading, legend and time axis.

function paintHeading(context, metric, frame, colours, theme) {
  const width = Math.min(220, frame.width * 0.45);
  const left = frame.right - width;
  const baseline = frame.top - 12;
  context.font = theme.font(13, 700);
  context.fillStyle = theme.text;
  context.fillText(metric.name, 0, baseline - 16);
  context.font = theme.font(12);
  context.fillStyle = theme.muted;
  context.fillText(fitText(context, metric.help, left - 16), 0, baseline);

  for (let x = 0; x < width; x++) {
    context.fillStyle = colours.css(x / width);
    context.fillRect(left + x, baseline - 4, Math.min(2, width - x), 9);
  }
  context.font = theme.font(10.5);
  context.fillStyle = theme.muted;
  let free = Infinity;
  for (const tick of [{ value: 0, text: "0" }, ...colours.scale.ticks].reverse()) {
    const x = left + colours.level(tick.value) * (width - 1);
    const size = context.measureText(tick.text).width;
    const start = Math.min(x - size / 2, frame.right - size);
    if (start + size + 4 > free) continue;
    free = start;
    context.fillRect(x, baseline - 7, 1, 3);
    context.fillText(tick.text, start, baseline - 14);
  }
}

function paintTimeAxis(context, steps, frame, theme) {
  const [from, to] = frame.time;
  const ticks = Math.max(frame.width / 64, 2);
  const step = steps.find((round) => (to - from) / round <= ticks) ?? 86400 * Math.ceil((to - from) / 86400 / ticks);
  context.font = theme.font(11);
  context.fillStyle = theme.muted;
  for (let n = Math.ceil(from / step); n * step <= to; n++) {
    const [x, text] = [Math.min(Math.round(frame.x(n * step)), frame.right - 1), timeText(n * step)];
    const size = context.measureText(text).width;
    context.fillRect(x, frame.bottom, 1, 4);
    context.fillText(text, Math.min(x - size / 2, frame.right - size), frame.bottom + 13);
  }
  context.fillText("keys ↓   time →", 0, frame.bottom + 13);
}

function paintBandBorders(context, bands, frame) {
  context.fillStyle = "rgb(255 255 255 / .3)";
  for (const band of bands.slice(1)) {
    if (frame.y(band.bottom) - frame.y(band.top) >= 8) context.fillRect(frame.left, Math.round(frame.y(band.top)) - 1, frame.width, 1);
  }
}

// paintMessage says why a map is empty.
function paintMessage(context, text, frame, theme) {
  Object.assign(context, { font: theme.font(14), fillStyle: "#c5cad8", textAlign: "center" });
  const [x, y] = [frame.left + frame.width / 2, frame.top + frame.height / 2];
  wrapText(context, text, frame.width - 60, 4).forEach((line, i) => context.fillText(line, x, y + 20 * i));
  context.textAlign = "left";
}
