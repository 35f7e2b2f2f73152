package record

// Input is what was read to make a run of recorded traffic.
type Input struct{}
