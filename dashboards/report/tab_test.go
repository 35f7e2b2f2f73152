package report_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// patience is how long anything may take before a test gives up. Nothing is timed by it.
const patience = 2 * time.Minute

var stopBrowser = func() {}

func TestMain(m *testing.M) {
	defer func() { stopBrowser() }()
	m.Run()
}

func browserPath() string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

var startBrowser = sync.OnceValues(func() (context.Context, error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(browserPath()), chromedp.DisableGPU, chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, cancel := chromedp.NewContext(allocator)
	stopBrowser = func() {
		cancel()
		release()
	}
	return ctx, chromedp.Do(ctx)
})

// tab is a page in Chromium, on a laptop's screen. Anything in its console fails the test.
type tab struct {
	testing.TB
	ctx   context.Context
	close func()
}

func open(t testing.TB, address string) *tab {
	t.Helper()
	if browserPath() == "" {
		t.Skip("Chromium is not on the PATH")
	}
	browser, err := startBrowser()
	if err != nil {
		t.Fatal(err)
	}
	ctx, closeTab := chromedp.NewContext(browser)
	ctx, cancel := context.WithTimeout(ctx, 2*patience)
	messages, read := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(read)
		for message, err := range messages {
			if err == nil && (message.Type == chromedp.ConsoleError || message.Type == chromedp.ConsoleException) {
				t.Errorf("the console says: %s", message.Text)
			}
		}
	}()
	opened := &tab{t, ctx, func() {
		closeTab()
		cancel()
		<-read
	}}
	t.Cleanup(opened.close)
	opened.do(chromedp.EmulateViewport(1366, 768), chromedp.Navigate(address))
	return opened
}

// do takes some steps, and waits until the page has been drawn.
func (t *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	if err := chromedp.Do(t.ctx, steps...); err != nil {
		t.Fatal(err)
	}
	t.await(`"drawn" in document.body.dataset`)
}

func (t *tab) await(condition string) {
	t.Helper()
	for !value[bool](t, condition) {
		time.Sleep(20 * time.Millisecond)
	}
}

func value[T any](t *tab, expression string) T {
	t.Helper()
	result, err := chromedp.Run(t.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	if err != nil {
		t.Fatalf("%s: %v", expression, err)
	}
	return result
}

// want checks that an expression, as text, holds each of some parts.
func (t *tab) want(expression string, parts ...string) {
	t.Helper()
	got := value[string](t, "String("+expression+")")
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%s is %q, which lacks %q", expression, got, part)
		}
	}
}

func (t *tab) wantText(selector string, parts ...string) {
	t.Helper()
	t.want(fmt.Sprintf("document.querySelector(%q).innerText", selector), parts...)
}

func (t *tab) click(selector string) {
	t.Helper()
	t.do(chromedp.Click(chromedp.CSS(selector)))
}

func (t *tab) press(keys string) {
	t.Helper()
	t.do(chromedp.KeyEvent(keys))
}

// at scrolls the first map into sight, and returns a point given as fractions of its plot. The names are left of 0.
func (t *tab) at(across, down float64) (x, y float64) {
	t.Helper()
	point := value[[]float64](t, fmt.Sprintf(`(({ canvas, frame }) => {
		canvas.scrollIntoView({ block: "nearest" });
		const box = canvas.getBoundingClientRect();
		return [box.left + frame.left + %g * frame.width, box.top + frame.top + %g * frame.height];
	})(page.panels[0])`, across, down))
	return point[0], point[1]
}

func (t *tab) drag(fromAcross, fromDown, toAcross, toDown float64) {
	t.Helper()
	fromX, fromY := t.at(fromAcross, fromDown)
	toX, toY := t.at(toAcross, toDown)
	t.do(chromedp.MouseEvent("mousePressed", fromX, fromY, chromedp.ButtonLeft, chromedp.ClickCount(1)),
		chromedp.MouseEvent("mouseMoved", toX, toY, chromedp.ButtonLeft),
		chromedp.MouseEvent("mouseReleased", toX, toY, chromedp.ButtonLeft, chromedp.ClickCount(1)))
}

// picture returns the first map's pixels, as text.
func (t *tab) picture() string { return value[string](t, `page.panels[0].canvas.toDataURL()`) }

// view returns the times and heights in view.
func (t *tab) view() []float64 {
	return value[[]float64](t, `[...page.panels[0].frame.time, ...page.panels[0].frame.keys]`)
}

// wantView checks them to within a pixel or two.
func (t *tab) wantView(from, to, top, bottom float64) {
	t.Helper()
	got := t.view()
	for i, want := range []float64{from, to, top, bottom} {
		if slack := []float64{0.5, 0.01}[i/2]; got[i] < want-slack || got[i] > want+slack {
			t.Fatalf("the view is %v, want %v", got, []float64{from, to, top, bottom})
		}
	}
}
