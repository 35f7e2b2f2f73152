// The names to the left of a map: collections, then subcollections or indexes, then keys.

const lineHeight = 14;

// hierarchy returns the nodes in view. Each has a text, the heights that it covers, and a box on the canvas.
function hierarchy(map, frame, widthOf) {
  const bands = map.bands.filter((band) => band.bottom > frame.keys[0] && band.top < frame.keys[1]);
  const named = bands.some((band) => band.name);
  const widest = (texts) => Math.ceil(Math.max(0, ...texts.map(widthOf))) + 14;
  const namesLeft = clamp(widest(bands.map((band) => band.group)), 64, frame.left * (named ? 0.34 : 0.55));
  const keysLeft = named ? Math.min(namesLeft + Math.max(widest(bands.map((band) => band.name)), 80), frame.left * 0.7) : namesLeft;

  const [groups, names] = [[], []];
  for (const { group, name, shared, top, bottom, focused } of bands) {
    if (groups.at(-1)?.text === group) groups.at(-1).bottom = bottom;
    else groups.push({ text: group, top, bottom });
    if (named && !shared) names.push({ text: name || "documents", top, bottom, focused });
  }
  const column = (nodes, left, right) => nodes.map((node) => ({ filled: true, ...node, left, right }));
  return [
    ...column(gather(groups, frame), 0, namesLeft),
    ...column(gather(names, frame), namesLeft, keysLeft),
    ...column(bands.flatMap((band) => (band.shared ? [] : keyNodes(map, band, frame))), keysLeft, frame.left),
  ];
}

// gather joins neighbours that are too thin to name, as in "address asc +11". A click takes them apart again.
function gather(nodes, frame) {
  const pixels = (node) => frame.y(node.bottom) - frame.y(node.top);
  const gathered = [];
  for (const node of nodes) {
    const last = gathered.at(-1);
    const thin = pixels(node) < lineHeight - 3;
    if (thin && last?.thin && pixels(last) < 2.2 * lineHeight) Object.assign(last, { bottom: node.bottom, more: last.more + 1 });
    else gathered.push({ ...node, thin, more: 0 });
  }
  return gathered.map((node) => (node.more > 0 ? { ...node, text: `${node.text} +${node.more}` } : node));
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
  // Where room is short, what all the keys begin with can go, such as a date. A number is left whole.
  const [from, to] = [nodes.find((node) => node.text)?.text ?? "", part(rows.at(-1).last)];
  let shared = 0;
  while (from !== to && from[shared] === to[shared]) shared++;
  const prefix = from.slice(0, shared).replace(/[\d:.]*$/, "");
  const brief = (text) => (prefix.length > 2 && text.startsWith(prefix) ? `…${text.slice(prefix.length)}` : text);
  return nodes.map((node) => ({ ...node, brief: brief(node.text) }));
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
    const isKey = "brief" in node;
    context.font = theme.font(isKey ? 10.5 : 12, node.focused || node.left === 0 ? 600 : 400);
    context.fillStyle = node.filled ? theme.text : theme.muted;
    const lines = isKey
      ? [fitText(context, context.measureText(node.text).width <= width - 6 ? node.text : node.brief, width - 6)]
      : wrapText(context, node.text, width - 10, Math.max(Math.floor(height / lineHeight), 1));
    // A node without a box is named by its first key, which is at its top.
    const middle = node.filled ? top + (height - 2) / 2 - ((lines.length - 1) * lineHeight) / 2 : top + lineHeight / 2;
    lines.forEach((line, i) => context.fillText(line, node.left + 5, middle + i * lineHeight + 0.5));
  }
}
