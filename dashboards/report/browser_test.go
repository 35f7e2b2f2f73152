package report_test

import (
	"encoding/base64"
	"fmt"
	"image/png"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/dashboards/report"
)

func openTroubled(t *testing.T) *tab { return open(t, saved(t, rendered(t, simulate(t, troubled)))) }

func findingButton(t *testing.T, rule string) string {
	at := slices.IndexFunc(simulate(t, troubled).Summary.Findings, func(f rules.Finding) bool { return f.Rule == rule })
	if at < 0 {
		t.Fatal("there is no finding of", rule)
	}
	return fmt.Sprintf(`[data-finding="%d"]`, at+1)
}

func TestZoomingByRectangleWheelNameAndKeyboard(t *testing.T) {
	tab := openTroubled(t)
	tab.wantView(0, 120, 0, 1)
	tab.drag(0.25, 0.2, 0.5, 0.6)
	tab.wantView(30, 60, 0.2, 0.6)
	tab.want(`page.panels[0].charts.drawn.every(({ plot }) => plot.getOption().xAxis[0].min === page.view.time[0])`, "true")

	tab.press(kb.ArrowRight)
	tab.wantView(36, 66, 0.2, 0.6)
	tab.press("p")
	tab.drag(0.5, 0.5, 0.7, 0.25)
	tab.wantView(30, 60, 0.3, 0.7)
	tab.press("p" + kb.Backspace + kb.Backspace)
	tab.wantView(30, 60, 0.2, 0.6)
	tab.press("r+")
	tab.wantView(20, 100, 1.0/6, 5.0/6)
	tab.click(`[data-action="reset"]`)

	x, y := tab.at(0.5, 0.5)
	wheel := `page.panels[0].canvas.dispatchEvent(new WheelEvent("wheel", { clientX: %g, clientY: %g, deltaY: -400 * Math.log(1.5), ctrlKey: true }))`
	value[bool](tab, fmt.Sprintf(wheel, x, y))
	tab.do()
	tab.wantView(20, 100, 1.0/6, 5.0/6)

	tab.press("rd")
	band := value[[]float64](tab, `(({ top, bottom }) => [top, bottom])(page.panels[0].map.bands.find((band) => band.group === "users"))`)
	tab.do(chromedp.MouseClickXY(tab.at(-0.42, (band[0]+band[1])/2)))
	tab.wantView(0, 120, band[0], band[1])
}

func TestAFindingLeadsToItsKeysAndALinkKeepsTheView(t *testing.T) {
	tab := openTroubled(t)
	tab.click(findingButton(t, "hot-document"))
	tab.do(chromedp.MouseEvent("mouseMoved", 0, 0), chromedp.MouseClickXY(tab.at(0.5, 0.5)))
	tab.wantText(".pinned", "Ops/s: 60/s", "stats/total1", "Lock waits", "Average write latency")

	tab.click(findingButton(t, "sequential-index"))
	tab.do(chromedp.Focus(chromedp.CSS(".map")))
	tab.press("]]s" + kb.Enter)
	tab.wantText(".pinned", "Index write ops/s: ", "Collection\nevents", "Properties\nat ", "Values\nfrom 2026-", "Document\nfrom events/")

	pinned, view := value[string](tab, `document.querySelector(".pinned").innerText`), tab.view()
	tab.await(`location.hash.includes("pin=") && location.hash.includes("show=")`)
	linked := open(t, value[string](tab, "page.view.link()"))
	linked.wantText(".pinned", pinned)
	linked.wantView(view[0], view[1], view[2], view[3])
	linked.wantText(".toolbar", "Brightness +2")
	linked.want(`document.querySelector('[data-overlay="splits"]').checked`, "true")
	linked.press(kb.Escape)
	linked.await(`!location.hash.includes("pin=")`) // or the page would write over the next address
	linked.want(`document.querySelector(".pinned").hidden`, "true")

	nonsense := "#metric=__proto__&time=9,NaN&keys1=5,-3&brightness=1e99&show=constructor&pin=7,1,1&finding=0,99"
	value[string](linked, fmt.Sprintf("location.hash = %q", nonsense))
	linked.await(`page.view.state.brightness === mostBrightness`)
	linked.do()
	linked.want("page.view.time", "0,120")
}

func TestEveryMetricOverlayAndSettingChangesThePicture(t *testing.T) {
	tab := openTroubled(t)
	metrics := value[[]string](tab, `[...document.querySelectorAll(".thumbnails button")].map((button) => button.dataset.metric)`)
	if len(metrics) != 15 {
		t.Errorf("the small maps are %v", metrics)
	}
	seen := map[string]string{}
	changed := func(what string) {
		if picture := tab.picture(); seen[picture] != "" {
			t.Errorf("%s looks the same as %s", what, seen[picture])
		} else {
			seen[picture] = what
		}
	}
	for _, id := range metrics {
		tab.click(`[data-metric="` + id + `"]`)
		tab.want(`document.getElementById("metric").value`, id)
		changed(id)
	}
	tab.click(`[data-action="capacity"]`)
	tab.want("page.view.metric.id", "index-writes")
	for _, control := range []string{`[data-overlay="splits"]`, `[data-overlay="tombstones"]`, `[data-action="darker"]`, `[data-action="documents"]`} {
		tab.click(control)
		changed(control)
	}
	tab.press("l")
	changed("lock waits")
	tab.click("#theme")
	changed("the dark theme")
	tab.want("document.documentElement.scrollWidth <= innerWidth", "true")
	tab.want(`performance.getEntriesByType("resource").length === 0`, "true")
}

func TestCopyingAFixAndSavingAPicture(t *testing.T) {
	tab := openTroubled(t)
	tab.click(".snippet button")
	tab.want("getSelection()", `{"collectionGroup": "events", "fieldPath": "at"`)

	value[bool](tab, `!!(HTMLAnchorElement.prototype.click = function () { window.savedAs = this; })`)
	tab.click(`[data-action="save"]`)
	tab.want("savedAs.download", "firedrill-", ".png")
	picture, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(value[string](tab, `savedAs.href.split(",")[1]`))))
	if err != nil || picture.Bounds().Dx() < 700 {
		t.Errorf("got %v", err)
	}
}

func TestHostileTextStaysText(t *testing.T) {
	// A document's ID cannot hold a slash, so a value and every other name bring that.
	const id, hostile = `<img src=x onerror=alert(1)><!--<script>`, `</script><img src=x onerror=alert(1)>`
	run := simulate(t, strings.NewReplacer("ID", id, "HOSTILE", hostile).Replace(`
name: "HOSTILE"
duration: 1m
collections: {"ID": {id: {sequence: "ID%d"}, fields: {"HOSTILE": now, v: {const: "HOSTILE"}}}}
flows: {"HOSTILE": {rate: 600, steps: [create: "ID"]}}`))
	run.Summary.Notes = []string{hostile}
	run.Summary.Timeline = slices.Clone(run.Summary.Timeline)
	run.Summary.Timeline[0].Errors = map[string]int64{hostile: 1}
	tab := open(t, saved(t, rendered(t, run)))
	tab.press("i")
	tab.do(chromedp.MouseClickXY(tab.at(0.5, 0.99)))
	tab.wantText(".pinned", hostile, id+"/"+id)
	for _, selector := range []string{".masthead", ".notes", ".findings", ".charts", ".figures"} {
		tab.wantText(selector, hostile)
	}
	tab.want(`[document.images.length, document.scripts.length]`, "0,3")
}

func TestTwoRunsShareTheirTimeAndScales(t *testing.T) {
	calm := simulate(t, "name: calm\nduration: 1m\ncollections: {users: {preload: 100}}\nflows: {read: {rate: 50, steps: [get: users]}}")
	page, err := report.RenderPair(simulate(t, troubled), calm)
	if err != nil {
		t.Fatal(err)
	}
	tab := open(t, saved(t, page))
	tab.wantText(".verdicts", "Before", "troubled", "Breaks", "After", "calm", "Holds")
	tab.press("i")
	tab.want(`page.panels[1].canvas.getAttribute("aria-label")`, "There were none in this run.")
	tab.drag(0.25, 0.2, 0.5, 0.6)
	tab.want(`[page.panels[1].frame.time.map(Math.round), page.panels[1].frame.keys]`, "30,60,0,1")
	tab.want(`new Set(page.panels.map((panel) => panel.charts.drawn.map(({ chart }) => chart.option.yAxis[0].max).join())).size`, "1")
}

func TestALivePageGrowsAndKeepsItsView(t *testing.T) {
	var current atomic.Pointer[record.Run]
	current.Store(emptyRecording(t))
	server := httptest.NewServer(report.Live(func() (*record.Run, error) { return current.Load(), nil }))
	t.Cleanup(server.Close)
	tab := open(t, server.URL+"/live")
	tab.wantText("h1", "No data")
	tab.press("i]")

	current.Store(simulate(t, troubled))
	tab.await(`page.data.duration === 120 && page.panels[0].thumbnails.buttons.size > 0`)
	tab.wantText("h1", "Breaks")
	tab.want(`[page.view.metric.id, page.view.state.brightness, page.panels[0].frame.time]`, "index-writes,1,0,120")
	tab.click(findingButton(t, "hot-document"))
	tab.want("page.view.metric.id", "ops")
}

func TestTheLargestMapsFitTheLimitAndAreDrawn(t *testing.T) {
	page := rendered(t, largestRun())
	if len(page) > 8e6 {
		t.Errorf("the page has %d bytes", len(page))
	}
	tab := open(t, saved(t, page))
	tab.want(`page.data.runs[0].maps.map((map) => [map.run.columns, map.rows.length])`, "720,1000,720,1000")
}
