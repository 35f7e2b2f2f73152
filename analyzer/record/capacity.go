package record

import "github.com/firedrill/firedrill/analyzer/rules"

// Capacity is the highest steady rate that a scenario sustains on a warm database.
type Capacity struct {
	// Ceiling is that of all flows together, each at its peak rate times one factor.
	Ceiling
	// MaxRate is the most that was tried.
	MaxRate float64 `json:"max_rate"`
	// Peak is the scenario's own total.
	Peak float64 `json:"peak"`
	// Conditions is the gates that had to hold.
	Conditions []string `json:"conditions"`
	// MonthUSD is the bill for thirty days at Rate, and PeakMonthUSD that at Peak.
	MonthUSD     float64 `json:"month_usd"`
	PeakMonthUSD float64 `json:"peak_month_usd"`
	// Flows is what each flow reaches without the others.
	Flows map[string]Ceiling `json:"flows"`
	// TestMix says that the flows' proportions are a test suite's. Rate, Peak and the
	// bills then change with every test that is added, and only Flows can be compared.
	TestMix bool `json:"test_mix,omitempty"`
	// Remedies is what fix did, in order.
	Remedies []Remedy `json:"remedies,omitempty"`
}

// Ceiling is a highest rate, and what stands in the way of more.
type Ceiling struct {
	// Rate is starts a second. It is 0 if no rate is low enough.
	Rate float64 `json:"rate"`
	// Limited is false if Rate is only the most that was tried.
	Limited bool           `json:"limited"`
	Limit   *rules.Finding `json:"limit"`
	// Broken is the conditions that fail just above Rate.
	Broken []string `json:"broken,omitempty"`
	// Assumed is the model's assumed constants that the limit rests on. A documented limit has none.
	Assumed []string `json:"assumed,omitempty"`
}

// Remedy is one change that fix made, and what came of it.
type Remedy struct {
	// Title says what was done, as in "Shard orders.createdAt 5 ways".
	Title string        `json:"title"`
	For   rules.Finding `json:"for"`
	// Application is what the application's code must do differently, a sentence each.
	Application []string `json:"application"`
	// Added and Removed are entries of firestore.indexes.json.
	Added   []string `json:"indexes_added,omitempty"`
	Removed []string `json:"indexes_removed,omitempty"`
	Before  Standing `json:"before"`
	After   Standing `json:"after"`
}

// Standing is a design's capacity, and its bill for thirty days at one rate that is the same for every step.
type Standing struct {
	Rate     float64 `json:"rate"`
	Limited  bool    `json:"limited"`
	MonthUSD float64 `json:"month_usd"`
}
