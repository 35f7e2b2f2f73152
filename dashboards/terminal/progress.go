package terminal

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/firedrill/firedrill/analyzer/words"
)

const redrawEvery = 100 * time.Millisecond

// Progress is a bar on standard error, if that is a terminal.
type Progress struct {
	bar    *progressbar.ProgressBar
	length time.Duration
	drawn  time.Time
}

// NewProgress shows the bar for a run of the given length.
func NewProgress(length time.Duration) *Progress {
	p := &Progress{length: length}
	if term.IsTerminal(int(os.Stderr.Fd())) {
		p.bar = progressbar.NewOptions64(length.Milliseconds(),
			progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionSetDescription("preparing"),
			progressbar.OptionSetWidth(30),
			progressbar.OptionSetRenderBlankState(true),
			progressbar.OptionClearOnFinish())
	}
	return p
}

// Set shows how far the run's clock has come.
func (p *Progress) Set(now time.Duration) {
	if p.bar == nil || time.Since(p.drawn) < redrawEvery {
		return
	}
	p.drawn = time.Now()
	p.bar.Describe("simulated " + words.Time(now) + " of " + words.Time(p.length))
	_ = p.bar.Set64(now.Milliseconds()) // a bar that cannot be drawn is no reason to stop
}

// Clear takes the bar off the screen.
func (p *Progress) Clear() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
