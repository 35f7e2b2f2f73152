package terminal

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"charm.land/lipgloss/v2"
	"golang.org/x/term"

	"github.com/firedrill/firedrill/analyzer"
	"github.com/firedrill/firedrill/analyzer/words"
)

// logEvery is how often a line is added where the view cannot be redrawn, as in a CI log.
const logEvery = 10 * time.Second

// Live shows real load as it goes. It draws on a goroutine of its own, so that a slow terminal cannot hold up the load.
type Live struct {
	out    io.Writer
	width  func() int // 0 if out is no terminal
	frames chan []string
	done   chan struct{}
}

// NewLive starts a view. Close must follow.
func NewLive(out io.Writer) *Live {
	l := &Live{out: out, width: func() int { return 0 }, frames: make(chan []string, 1), done: make(chan struct{})}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		l.width = func() int {
			width, _, _ := term.GetSize(int(file.Fd()))
			return cmp.Or(width, maxWidth)
		}
	}
	go l.draw()
	return l
}

// Status shows one line of text.
func (l *Live) Status(text string) { l.show([]string{Clean(text)}) }

// Show shows the last second of a run.
func (l *Live) Show(live analyzer.Live) {
	if live.Interval < time.Second/2 {
		l.Status("sending for " + words.Time(live.Length))
		return
	}
	recent, seconds := live.Recent, live.Interval.Seconds()
	clock, p99, errors := words.Time(live.Now)+" of "+words.Time(live.Length), "-", "none"
	if live.Now >= live.Length+time.Second {
		clock = words.Time(live.Now) + ", awaiting the last answers"
	}
	if recent.Latency.P99 != nil {
		p99 = words.Millis(*recent.Latency.P99)
	}
	if live.Failed > 0 {
		errors = red.Render(words.Count(live.Failed))
	}
	if rate := recent.ErrorRate; rate != nil && *rate > 0 {
		errors += ", now " + words.Percent(*rate) + " (" + commonest(recent.Errors, recent.Dropped) + ")"
	}
	hottest := "no range stands out"
	if hot := live.Hottest; hot.Rows > 0 {
		hottest = fmt.Sprintf("%s rows/s in %s, at %s",
			words.Number(float64(hot.Rows)/seconds), cyan.Render(Clean(hot.Label)), Clean(words.Short(hot.First)))
	}
	l.show([]string{
		fmt.Sprintf("%s   %s ok/s   p99 %s   in flight %s   lag %s",
			bold.Render(clock), words.Number(float64(recent.OK)/seconds), p99, words.Count(live.InFlight), words.Duration(live.Lag)),
		"errors: " + errors,
		"hottest: " + hottest,
	})
}

func commonest(errors map[string]int64, dropped int64) string {
	name, most := "dropped", dropped
	for code, count := range errors {
		if count > most {
			name, most = code, count
		}
	}
	return name
}

// show replaces any frame that has not been drawn yet.
func (l *Live) show(frame []string) {
	select {
	case <-l.frames:
	default:
	}
	l.frames <- frame
}

func (l *Live) draw() {
	defer close(l.done)
	var logged time.Time
	erase, logging := "", ""
	for frame := range l.frames {
		width := l.width()
		// A log gets a line now and then, and whenever something new is being done.
		doing, _, _ := strings.Cut(frame[0], " ")
		if width == 0 && (time.Since(logged) >= logEvery || len(frame) == 1 && doing != logging) {
			_, _ = lipgloss.Fprintln(l.out, strings.Join(frame, "   "))
			logged, logging = time.Now(), doing
		} else if width > 0 {
			// Lines are cut, since one that wrapped could not be counted to be erased.
			fmt.Fprint(l.out, erase)
			_, _ = lipgloss.Fprintln(l.out, lipgloss.NewStyle().MaxWidth(width-1).Render(strings.Join(frame, "\n")))
			erase = fmt.Sprintf("\r\x1b[%dA\x1b[J", len(frame))
			time.Sleep(redrawEvery / 2)
		}
	}
	fmt.Fprint(l.out, erase)
}

// Close takes the view off the screen.
func (l *Live) Close() {
	close(l.frames)
	<-l.done
}
