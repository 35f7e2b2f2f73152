// The charts under a map, on its time axis.

const lineStyles = ["solid", "dashed", "dotted"];

class Charts {
  constructor(panel, root) { Object.assign(this, { panel, root, drawn: [] }); }

  draw() {
    const { frame, run, page: { theme } } = this.panel;
    if (this.source !== run.charts) this.build(run.charts);
    for (const { chart, plot } of this.drawn) {
      const [axis] = chart.option.yAxis;
      const series = chart.option.series.map((line, i) => {
        const { colour, style } = this.look(chart, i);
        const areaStyle = i === 0 && chart.unit !== "ms" ? { opacity: 0.1 } : undefined;
        return { ...line, color: theme[colour], silent: true, symbolSize: 4, lineStyle: { width: 1.6, type: style }, areaStyle };
      });
      plot.resize();
      plot.setOption({
        ...chart.option,
        series,
        textStyle: { fontFamily: theme.family },
        grid: { left: frame.left, right: 0, top: 12, bottom: 10 },
        xAxis: { type: "value", show: false, min: frame.time[0], max: frame.time[1] },
        yAxis: {
          ...axis,
          ...(axis.type === "log" ? { splitNumber: 2 } : { interval: axis.max / (axis.max === 3 ? 3 : 2) }),
          axisLabel: { color: theme.muted, fontSize: 10.5, hideOverlap: true, formatter: (value) => (value ? valueText(value, chart.unit) : "0") },
          axisLine: { show: false },
          axisTick: { show: false },
          splitLine: { lineStyle: { color: theme.rule } },
        },
      }, true);
    }
  }

  // Lines differ in their dashes as well as their colours. Failures begin at the colour of trouble.
  look(chart, i) {
    return { colour: `line-${(i + (chart.title === "Failures" ? 1 : 0)) % 4}`, style: lineStyles[i % lineStyles.length] };
  }

  build(charts) {
    for (const { plot } of this.drawn) plot.dispose();
    const boxes = charts.map((chart) => {
      const entries = chart.option.series.map((line, i) => {
        const { colour, style } = this.look(chart, i);
        const swatch = element("i", "");
        swatch.style.borderTop = `2px ${style} var(--${colour})`;
        return Object.assign(element("p", "", swatch, element("span", "", line.name), element("output", "")), { title: line.name });
      });
      return element("div", "chart", element("div", "lines"), element("div", "legend", element("b", "", chart.title), ...entries));
    });
    this.root.replaceChildren(...boxes);
    this.source = charts;
    this.drawn = charts.map((chart, i) => ({ chart, plot: echarts.init(boxes[i].firstChild), outputs: boxes[i].querySelectorAll("output") }));
  }

  // readOut puts each line's value at a time beside its name.
  readOut(time) {
    for (const { chart, outputs } of this.drawn) {
      chart.option.series.forEach((line, i) => {
        const value = line.data[Math.floor(time / chart.width)]?.value[1];
        outputs[i].textContent = typeof value === "number" ? valueText(value, chart.unit) : "";
      });
    }
  }
}
