
const run = JSON.parse(document.getElementById("data").textContent);

document.querySelectorAll(".heatmap").forEach((figure, i) => {
  if (run.maps[i].bands.length > 0) new Heatmap(figure, run.maps[i], run);
});

function chartTheme() {
  const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);
  const axis = (formatter) => ({
    axisLabel: { color: colour("--muted"), formatter },
    axisLine: { show: false },
    axisTick: { show: false },
    splitLine: { lineStyle: { color: colour("--rule") } },
  });
  return {
    xAxis: { ...axis(timeText), interval: timeStep(run.duration, 7), axisPointer: { label: { formatter: (point) => timeText(point.value) } } },
    yAxis: axis(numberText),
    legend: { textStyle: { color: colour("--text") } },
    tooltip: { backgroundColor: colour("--panel"), borderColor: colour("--rule"), textStyle: { color: colour("--text") } },
  };
}

document.querySelectorAll(".chart").forEach((box, i) => {
  const chart = echarts.init(box);
  chart.group = "run";
  chart.setOption(run.charts[i].option);
  chart.setOption(chartTheme());
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => chart.setOption(chartTheme()));
  addEventListener("resize", () => chart.resize());
});
echarts.connect("run");

for (const button of document.querySelectorAll(".snippet button")) {
  button.addEventListener("click", async () => {
    // Selecting first leaves the text ready to copy by hand where the clipboard is off limits.
    getSelection().selectAllChildren(button.previousElementSibling);
    const copied = await navigator.clipboard?.writeText(button.previousElementSibling.textContent).then(() => true, () => false);
    button.textContent = copied ? "Copied" : "Selected";
  });
}
