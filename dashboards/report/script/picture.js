// Saving the maps, as they are shown, in a PNG under their verdicts.

function savePicture({ panels, theme, view }) {
  const [margin, heading] = [20, 70];
  const { clientWidth: width, clientHeight: height } = panels[0].canvas;
  const picture = document.createElement("canvas");
  picture.width = (margin + panels.length * (width + margin)) * devicePixelRatio;
  picture.height = (height + heading + 2 * margin) * devicePixelRatio;
  const context = picture.getContext("2d");
  context.fillStyle = theme.card;
  context.fillRect(0, 0, picture.width, picture.height);
  context.scale(devicePixelRatio, devicePixelRatio);
  panels.forEach(({ canvas, run }, i) => {
    const left = margin + i * (width + margin);
    Object.assign(context, { font: theme.font(18, 700), fillStyle: theme.text });
    context.fillText(fitText(context, run.title, width), left, margin + 16);
    Object.assign(context, { font: theme.font(13), fillStyle: theme.muted });
    wrapText(context, run.byline, width, 2).forEach((line, n) => context.fillText(line, left, margin + 38 + 17 * n));
    context.drawImage(canvas, left, margin + heading, width, height);
  });
  Object.assign(document.createElement("a"), { href: picture.toDataURL("image/png"), download: `firedrill-${view.metric.id}.png` }).click();
}
