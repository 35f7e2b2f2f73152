package record

// Load is how real load was sent.
type Load struct{}
