package record

import "github.com/firedrill/firedrill/analyzer/rules"

// Capacity is the highest steady rate that a scenario sustains.
type Capacity struct {
	// Rate is the starts a second of all flows together.
	Rate    float64        `json:"rate"`
	Limited bool           `json:"limited"`
	Limit   *rules.Finding `json:"limit"`
}
