package keyviz

// Figure is one of the figures of a spot, and the way in which those in a cell combine.
type Figure uint8

// The figures.
const (
	Count   Figure = iota // their sum, so that a column adds up to exactly the rows touched in it
	Mean                  // weighted by their counts
	Worst                 // the highest
	Highest               // the highest Mean, in every row that a spot extends over
)

// Plane is a value for each cell of a matrix, row after row. A cell with no data has 0.
type Plane []uint32

// Plane returns one figure of the spots of some kinds, or nil if there are none.
// A Count is in a spot's first row alone.
func (m *Matrix) Plane(figure Figure, of ...Kind) Plane {
	var plane Plane
	var gauges []gauge
	var wanted [kinds]bool
	for _, kind := range of {
		wanted[kind] = true
	}
	for _, member := range m.members {
		for i := range member.Spots {
			spot := &member.Spots[i]
			if !wanted[spot.Kind] {
				continue
			}
			value := [...]uint32{Count: spot.Count, Mean: spot.Mean, Worst: spot.Worst, Highest: spot.Mean}[figure]
			if value == 0 {
				continue
			}
			if plane == nil {
				if plane = make(Plane, len(m.Rows)*m.Columns); figure == Mean {
					gauges = make([]gauge, len(plane))
				}
			}
			first := member.rowOf[spot.Bucket]*m.Columns + int(spot.Column)
			switch figure {
			case Count:
				plane[first] = saturate(uint64(plane[first]) + uint64(value))
			case Mean:
				gauges[first].add(spot.Count, value, 0)
			default:
				for cell := member.rowOf[spot.Bucket+spot.Extent]*m.Columns + int(spot.Column); cell >= first; cell -= m.Columns {
					plane[cell] = max(plane[cell], value)
				}
			}
		}
	}
	for cell := range gauges {
		_, plane[cell], _ = gauges[cell].read()
	}
	return plane
}
