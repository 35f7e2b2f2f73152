// Values as colours, by the scales that dashboards/heatmap chose, and the page's theme.

class Colours {
  constructor(palette, scale, brightness) {
    this.scale = scale;
    // Brightness bends the scale and leaves its ends, so the legend stays true.
    const bend = 1.3 ** -brightness;
    const bytes = new Uint8Array(4 * 256);
    for (let step = 0; step < 256; step++) {
      const position = (step / 255) ** bend * (palette.length - 1);
      const low = Math.min(Math.floor(position), palette.length - 2);
      bytes.set([...palette[low].map((channel, i) => Math.round(channel + (palette[low + 1][i] - channel) * (position - low))), 255], 4 * step);
    }
    Object.assign(this, { bytes, pixels: new Uint32Array(bytes.buffer), gain: (1 - scale.floor) / Math.log1p(scale.top / scale.knee) });
  }

  level(value) {
    return value > 0 ? this.scale.floor + this.gain * Math.log1p(Math.min(value, this.scale.top) / this.scale.knee) : 0;
  }

  pixel(value) { return this.pixels[Math.round(255 * this.level(value))]; }

  css(level) {
    const at = 4 * Math.round(255 * level);
    return `rgb(${this.bytes.subarray(at, at + 3).join()})`;
  }
}

function readTheme() {
  const style = getComputedStyle(document.body);
  const names = ["card", "well", "text", "muted", "rule", "accent", "chosen", "line-0", "line-1", "line-2", "line-3"];
  const theme = Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]));
  return { ...theme, family: style.fontFamily, font: (size, weight = 400) => `${weight} ${size}px ${style.fontFamily}` };
}

// followTheme takes the system's theme until the reader chooses one.
function followTheme(changed) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const button = document.getElementById("theme");
  const set = (dark) => {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    button.textContent = dark ? "Light" : "Dark";
    changed();
  };
  system.addEventListener("change", () => set(system.matches));
  button.addEventListener("click", () => set(document.documentElement.dataset.theme !== "dark"));
  set(system.matches);
}
