// What is drawn over the cells: split boundaries, lock waits, tombstones and the places of findings.

const markInk = { dark: "#090a18", place: "#5ee2ff", locks: "#35c8f0", tombstones: "#58e0a0" };

const overlayPainters = {
  // A line along the top of each row in which a split begins.
  splits(context, map, plane, frame) {
    const { columns, column: seconds } = map.run;
    const [firstRow, endRow] = map.rowsIn(frame.keys);
    context.fillStyle = "rgb(255 255 255 / .85)";
    for (let row = firstRow; row < endRow; row++) {
      const y = Math.round(frame.y(map.rows[row].top));
      for (let column = 0; column < columns; column++) {
        const from = column;
        while (column < columns && plane[row * columns + column] > 0) column++;
        if (column > from) context.fillRect(frame.x(from * seconds), y, frame.x(column * seconds) - frame.x(from * seconds), 1);
      }
    }
  },

  // A dot that grows with the wait, from a millisecond to ten seconds.
  locks(context, map, plane, frame) {
    context.beginPath();
    eachTile(map, plane, frame, 18, (micros, x, y, width, height) => {
      const radius = 1.2 + 2.8 * clamp(Math.log10(micros / 1000) / 4, 0, 1);
      context.moveTo(x + width / 2 + radius, y + height / 2);
      context.arc(x + width / 2, y + height / 2, radius, 0, 2 * Math.PI);
    });
    Object.assign(context, { fillStyle: markInk.locks, strokeStyle: markInk.dark, lineWidth: 2 });
    context.stroke();
    context.fill();
  },

  tombstones(context, map, plane, frame) {
    const tile = Object.assign(document.createElement("canvas"), { width: 7, height: 7 });
    const pen = Object.assign(tile.getContext("2d"), { fillStyle: markInk.tombstones, globalAlpha: 0.75 });
    for (let i = 0; i < 7; i++) pen.fillRect(i, 6 - i, 1, 1);
    context.fillStyle = context.createPattern(tile, "repeat");
    eachTile(map, plane, frame, 4, (_, ...box) => context.fillRect(...box));
  },
};

// eachTile visits the tiles, of about the given size, in which a plane has a value.
function eachTile(map, plane, frame, size, visit) {
  const [across, down] = [Math.ceil(frame.width / size), Math.ceil(frame.height / size)];
  const [width, height] = [frame.width / across, frame.height / down];
  pool(map, plane, frame, across, down).forEach((value, i) => {
    if (value > 0) visit(value, frame.left + (i % across) * width, frame.top + Math.floor(i / across) * height, width, height);
  });
}

// paintPlaces outlines each place, and labels it where the label covers no other.
function paintPlaces(context, places, frame, theme) {
  const labels = [];
  for (const place of places) {
    const left = Math.max(frame.x(place.from), frame.left + 1);
    const right = Math.min(frame.x(place.to), frame.right - 1);
    const boxes = place.extents
      .map(({ top, bottom }) => [Math.max(frame.y(top) - 2, frame.top + 1), Math.min(frame.y(bottom) + 2, frame.bottom - 1)])
      .filter(([top, bottom]) => bottom > top && right > left);
    Object.assign(context, { strokeStyle: markInk.place, lineWidth: 1.5 });
    for (const [top, bottom] of boxes) context.strokeRect(left, top, right - left, bottom - top);
    if (boxes.length > 0) labels.push({ text: `${place.number}  ${place.caption}`, right, top: boxes[0][0] });
  }
  const height = 20;
  const taken = [];
  context.font = theme.font(12, 700);
  for (const label of labels) {
    const text = fitText(context, label.text, frame.width - 16);
    const width = context.measureText(text).width + 14;
    let top = label.top - height >= frame.top ? label.top - height : label.top;
    while (taken.some((other) => Math.abs(other - top) < height)) top += height + 1;
    if (taken.length >= 6) break;
    taken.push(top);
    const left = Math.max(label.right - width, frame.left);
    context.fillStyle = markInk.place;
    context.fillRect(left, top, width, height);
    context.fillStyle = markInk.dark;
    context.fillText(text, left + 7, top + height / 2 + 0.5);
  }
}
