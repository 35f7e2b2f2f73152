package record

import (
	"path/filepath"
	"slices"

	"github.com/firedrill/firedrill/target/input"
)

// The kinds of input.
const (
	Trace     = "trace"
	AuditLog  = "audit-log"
	AccessLog = "access-log"
)

// Input is what was read to make a run of recorded traffic.
type Input struct {
	Kinds []string `json:"kinds"`
	// Records counts all that were read, and Unused those that could not be used.
	Records int64    `json:"records"`
	Unused  int64    `json:"unused"`
	Reasons []Reason `json:"reasons,omitempty"`
}

// Reason is why some records could not be used.
type Reason struct {
	Reason string `json:"reason"`
	Count  int64  `json:"count"`
	// First is a file's own name, and a line.
	First string `json:"first"`
}

// Skip counts records that could not be used.
func (in *Input) Skip(reason string, count int64, first input.Position) {
	at := slices.IndexFunc(in.Reasons, func(r Reason) bool { return r.Reason == reason })
	if at < 0 {
		first.File = filepath.Base(first.File)
		at, in.Reasons = len(in.Reasons), append(in.Reasons, Reason{Reason: reason, First: first.String()})
	}
	in.Unused += count
	in.Reasons[at].Count += count
}
