package terminal

import (
	"os"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// Status is a line on standard error, if that is a terminal, for work whose length is not known.
type Status struct{ bar *progressbar.ProgressBar }

// NewStatus shows the line.
func NewStatus() Status {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return Status{}
	}
	return Status{progressbar.NewOptions(-1, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSpinnerType(14), progressbar.OptionClearOnFinish())}
}

// Set says what is being done. Several goroutines may call it.
func (s Status) Set(text string) {
	if s.bar != nil {
		s.bar.Describe(Clean(text))
	}
}

// Clear takes the line off the screen.
func (s Status) Clear() {
	if s.bar != nil {
		_ = s.bar.Finish() // a line that cannot be drawn is no reason to stop
	}
}
