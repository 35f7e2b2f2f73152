// Elements and figures as text. Nothing on the page is ever parsed as HTML.

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

const numberFormats = {
  small: new Intl.NumberFormat("en", { maximumSignificantDigits: 3 }),
  rough: new Intl.NumberFormat("en", { maximumSignificantDigits: 2 }),
  whole: new Intl.NumberFormat("en", { maximumFractionDigits: 0 }),
};

function numberText(value) {
  return numberFormats[value < 100 ? "small" : "whole"].format(value);
}

function millisText(ms, format = numberFormats.small) {
  return ms >= 995 ? `${format.format(ms / 1000)} s` : `${format.format(ms)} ms`;
}

function valueText(value, unit) {
  switch (unit) {
    case "rate": return `${numberText(value)}/s`;
    case "ms": return millisText(value);
    case "latency": return millisText(value / 1000, numberFormats.rough); // a map's latencies are kept to within 6%
    case "load": return value <= 1 ? "1% or less" : `${numberText(value)}%`;
    default: return numberText(value);
  }
}

function timeText(seconds) {
  seconds = +seconds.toFixed(2);
  const parts = [[Math.floor(seconds / 3600), "h"], [Math.floor((seconds % 3600) / 60), "m"], [+(seconds % 60).toFixed(2), "s"]];
  return parts.filter(([count]) => count > 0).map((part) => part.join("")).join("") || "0s";
}

// fitText cuts text short until it fits a width on a canvas.
function fitText(context, text, width) {
  if (context.measureText(text).width <= width) return text;
  const letters = [...text];
  const kept = (count) => `${letters.slice(0, count).join("").replace(/[.:]$/, "")}…`;
  let count = Math.min(letters.length - 1, Math.floor(width / 3));
  while (count > 0 && context.measureText(kept(count)).width > width) count--;
  return kept(Math.max(count, 0));
}

// wrapText breaks text at its spaces into at most so many lines.
function wrapText(context, text, width, most) {
  const lines = [];
  for (const word of text.split(" ")) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && (lines.length >= most || context.measureText(longer).width <= width)) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines.map((line) => fitText(context, line, width));
}
