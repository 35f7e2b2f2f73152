package scenario

import (
	"time"

	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/target/model"
)

var (
	priceKeys = []string{"reads", "writes", "deletes", "storage"}
	faultKeys = []string{"at", "lose", "for", "restart", "reconnect"}

	// ListPrices is Firestore's lowest listed prices, and those of the nam5 multi-region.
	ListPrices = map[model.Location]Prices{
		model.Regional:    {Reads: 0.03, Writes: 0.09, Deletes: 0.01, Storage: 0.15},
		model.MultiRegion: {Reads: 0.06, Writes: 0.18, Deletes: 0.02, Storage: 0.18},
	}
)

// readDeployment reads what a scenario says of the database, rather than of its traffic.
func (r *reader) readDeployment(root *input.Node) {
	s := &r.scenario
	s.Location = choice(r, root.Get("location"), "location", model.Regional, model.MultiRegion)
	s.Profile = r.profile(root.Get("profile"))

	prices := root.Get("prices")
	r.Object(prices, priceKeys...)
	s.Prices = ListPrices[s.Location]
	for i, price := range []*float64{&s.Prices.Reads, &s.Prices.Writes, &s.Prices.Deletes, &s.Prices.Storage} {
		*price = r.Number(prices.Get(priceKeys[i]), 0, 1e6, *price)
	}
	for _, node := range r.List(root.Get("faults")) {
		if over := node.Get("reconnect"); over != nil {
			r.Object(node, "at", "reconnect")
			s.Reconnects = append(s.Reconnects, Reconnect{r.Duration(r.Require(node, "at"), 0, MaxDuration, 0), r.Duration(over, 0, MaxDuration, 0)})
		} else if r.Expect(node, input.Map, "a fault such as {at: 5m, lose: zone, for: 2m}") {
			s.Faults = append(s.Faults, r.fault(node))
		}
	}
}

// choice returns the one of choices that node names, or else the first.
func choice[T ~string](r *reader, node *input.Node, what string, choices ...T) T {
	return choices[r.Choice(node, what, names(choices)...)]
}

func names[T ~string](values []T) []string {
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = string(value)
	}
	return names
}

func (r *reader) fault(node *input.Node) model.Fault {
	fault := model.Fault{Kind: model.Restart, At: r.Duration(r.Require(node, "at"), 0, MaxDuration, 0)}
	if r.Bool(node.Get("restart")) {
		r.Object(node, "at", "restart")
		return fault
	}
	r.Object(node, faultKeys...)
	fault.Kind = choice(r, r.Require(node, "lose"), "loss", model.ZoneLost, model.RegionLost)
	fault.For = r.Duration(node.Get("for"), 0, MaxDuration, 2*MaxDuration)
	return fault
}

func (r *reader) profile(node *input.Node) model.Profile {
	profile := model.Default()
	var names []string
	for _, constant := range profile.Constants() {
		names = append(names, constant.Name)
		switch given := node.Get(constant.Name); value := constant.Value.(type) {
		case *time.Duration:
			*value = r.Duration(given, time.Duration(constant.Low), time.Duration(constant.High), *value)
		case *float64:
			*value = r.Number(given, constant.Low, constant.High, *value)
		case *int64:
			*value = r.Int(given, int64(constant.Low), int64(constant.High), *value)
		}
	}
	r.Object(node, names...)
	return profile
}
