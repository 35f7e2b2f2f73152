package watch

import "github.com/firedrill/firedrill/target/random"

// interval is a node of a treap of key ranges, ordered by where they begin.
// Each knows the furthest end beneath it, so finding those that hold a key
// visits few others.
type interval struct {
	from, to, reach string
	left, right     *interval
	view            *View
	number          uint64 // unique: it breaks ties, and its hash is the priority
}

func (n *interval) before(other *interval) bool {
	return n.from < other.from || n.from == other.from && n.number < other.number
}

func (n *interval) priority() random.Stream { return random.Stream(0).Fork(n.number) }

func (n *interval) with(left, right *interval) *interval {
	n.left, n.right, n.reach = left, right, n.to
	for _, child := range []*interval{left, right} {
		if child != nil {
			n.reach = max(n.reach, child.reach)
		}
	}
	return n
}

// cut returns the nodes before at, and those after it. at itself is dropped.
func (n *interval) cut(at *interval) (lower, upper *interval) {
	switch {
	case n == nil:
		return nil, nil
	case n == at:
		return n.left, n.right
	case n.before(at):
		lower, upper = n.right.cut(at)
		return n.with(n.left, lower), upper
	default:
		lower, upper = n.left.cut(at)
		return lower, n.with(upper, n.right)
	}
}

func join(lower, upper *interval) *interval {
	switch {
	case lower == nil:
		return upper
	case upper == nil:
		return lower
	case lower.priority() > upper.priority():
		return lower.with(lower.left, join(lower.right, upper))
	default:
		return upper.with(join(lower, upper.left), upper.right)
	}
}

func (n *interval) insert(added *interval) *interval {
	lower, upper := n.cut(added)
	return join(join(lower, added.with(nil, nil)), upper)
}

func (n *interval) remove(gone *interval) *interval { return join(n.cut(gone)) }

// appendHolding appends the view of each range that holds key.
func (n *interval) appendHolding(views []*View, key []byte) []*View {
	for ; n != nil && string(key) < n.reach; n = n.right {
		if views = n.left.appendHolding(views, key); string(key) < n.from {
			break
		}
		if string(key) < n.to {
			views = append(views, n.view)
		}
	}
	return views
}
