// The names to the left of a map: collections, then subcollections or indexes, then keys.

const lineHeight = 14;

// hierarchy returns the nodes in view. Each has a text, the heights that it covers, and a box on the canvas.
function hierarchy(map, frame) {
  const bands = map.bands.filter((band) => band.bottom > frame.keys[0] && band.top < frame.keys[1]);
  const named = bands.some((band) => band.name);
  const [names, keys] = (named ? [0.26, 0.63] : [0.38, 0.38]).map((share) => Math.round(share * frame.left));
  const nodes = [];
  for (const band of bands) {
    const group = nodes.findLast((node) => node.left === 0);
    if (group?.text === band.group) Object.assign(group, { bottom: band.bottom, right: names });
    else nodes.push({ text: band.group, top: band.top, bottom: band.bottom, left: 0, right: band.name ? names : keys, filled: true });
    if (band.name) nodes.push({ text: band.name, top: band.top, bottom: band.bottom, left: names, right: keys, filled: true, focused: band.focused });
    nodes.push(...keyNodes(map, band, frame).map((node) => ({ ...node, left: keys, right: frame.left })));
  }
  return nodes;
}

// keyNodes divides a band by the first part in which its keys in view differ, so zooming in goes
// ever deeper. Rows that share that part are one node. The others are taken a few at a time.
function keyNodes(map, band, frame) {
  const [first, end] = map.rowsIn(frame.keys);
  const rows = map.rows.slice(Math.max(first, band.first), Math.min(end, band.end));
  const pixels = (from, to) => frame.y(to.bottom) - frame.y(from.top);
  if (rows.length === 0 || pixels(rows[0], rows.at(-1)) < lineHeight / 2) return [];
  const [lowest, highest] = [rows[0].first.parts, rows.at(-1).last.parts];
  let depth = 0;
  while (depth + 1 < lowest.length && lowest[depth] === highest[depth]) depth++;
  const part = (key) => key.parts[depth] ?? "";

  const nodes = [];
  for (let from = 0, to = 0; from < rows.length; from = to) {
    const text = part(rows[from].first);
    while (to < rows.length && part(rows[to].first) === text && part(rows[to].last) === text) to++;
    const shared = to > from && pixels(rows[from], rows[to - 1]) >= lineHeight - 3;
    to = Math.max(to, from + 1);
    const last = nodes.at(-1);
    if (!shared && last && !last.filled && pixels(last, last) < 2.4 * lineHeight) last.bottom = rows[to - 1].bottom;
    else nodes.push({ text, top: rows[from].top, bottom: rows[to - 1].bottom, filled: shared });
  }
  // Keys that begin alike, as times do, are told apart by their ends.
  const alike = nodes.length > 1 && nodes.at(-1).text.slice(0, 6) === nodes.at(-2).text.slice(0, 6);
  return nodes.map((node) => ({ ...node, key: true, fromStart: alike }));
}

function paintHierarchy(context, nodes, frame, theme) {
  for (const node of nodes) {
    const top = Math.max(frame.y(node.top), frame.top);
    const height = Math.min(frame.y(node.bottom), frame.bottom) - top;
    const width = node.right - node.left - 3;
    if (node.filled) {
      context.fillStyle = node.focused ? theme.chosen : theme.well;
      context.fillRect(node.left, top, width, height > 6 ? height - 2 : height);
    }
    if (height < lineHeight - 3 || !node.filled && height < lineHeight) continue;
    context.font = theme.font(node.key ? 10.5 : 12, node.focused || node.left === 0 ? 600 : 400);
    context.fillStyle = node.filled ? theme.text : theme.muted;
    const lines = node.key
      ? [fitText(context, node.text, width - 8, node.fromStart)]
      : wrapText(context, node.text, width - 10, Math.max(Math.floor(height / lineHeight), 1));
    // A node without a box is named by its first key, which is at its top.
    const middle = node.filled ? top + (height - 2) / 2 - ((lines.length - 1) * lineHeight) / 2 : top + lineHeight / 2;
    lines.forEach((line, i) => context.fillText(line, node.left + 5, middle + i * lineHeight + 0.5));
  }
}
