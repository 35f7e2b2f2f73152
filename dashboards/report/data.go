package report

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/gzip"

	"github.com/firedrill/firedrill/dashboards/heatmap"
	"github.com/firedrill/firedrill/keyviz"
)

// data is what the page's script is given.
type data struct {
	Palette   [][3]uint8               `json:"palette"`
	TimeSteps []float64                `json:"timeSteps"`
	Metrics   []heatmap.Metric         `json:"metrics"`
	Overlays  []heatmap.Metric         `json:"overlays"`
	Scales    map[string]heatmap.Scale `json:"scales"`
	First     string                   `json:"first"` // the metric to begin with
	Runs      []runData                `json:"runs"`
}

type runData struct {
	*heatmap.Sheet
	Title  string    `json:"title"`
	Byline string    `json:"byline"`
	Packed [2][]byte `json:"packed"` // by table
	Charts []chart   `json:"charts"`
}

func newData(sides []*side, sheets []*heatmap.Sheet) data {
	d := data{
		Palette: heatmap.Palette, TimeSteps: heatmap.TimeSteps, Metrics: heatmap.Metrics, Overlays: heatmap.Overlays,
		Scales: map[string]heatmap.Scale{}, First: sheets[0].First().ID,
	}
	for _, metric := range heatmap.Metrics {
		d.Scales[metric.ID] = heatmap.ScaleOf(metric, sheets...)
	}
	charts := chartsOf(sides)
	for i, sheet := range sheets {
		run := runData{Sheet: sheet, Packed: [2][]byte{pack(sheet.Maps[0]), pack(sheet.Maps[1])}, Charts: charts[i]}
		run.Title, run.Byline = headline(sides[i].Summary)
		d.Runs = append(d.Runs, run)
	}
	return d
}

// pack returns a map, compressed: a line of JSON, and then its planes. script/data.js reads it.
func pack(m *heatmap.Map) []byte {
	header := struct {
		*heatmap.Map
		Offsets map[string]int `json:"offsets"`
	}{m, map[string]int{}}
	var planes []byte
	for _, metric := range slices.Concat(heatmap.Metrics, heatmap.Overlays) {
		if plane := m.Planes[metric.ID]; plane != nil {
			header.Offsets[metric.ID] = len(planes)
			if metric.ID != "ops" { // the script adds that up from its parts
				planes = appendPlane(planes, plane, len(plane)/len(m.Rows), metric.Unit)
			}
		}
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	// None of these can fail: the header is plain data, and the output is memory.
	_ = json.NewEncoder(packer).Encode(header)
	_, _ = packer.Write(planes)
	_ = packer.Close()
	return packed.Bytes()
}

// appendPlane appends each column as its distinct values, and then each cell's place among
// them. A column's cells are multiples of one sampled key's share, so there are few.
func appendPlane(out []byte, plane keyviz.Plane, columns int, unit heatmap.Unit) []byte {
	// A value keeps this many leading bits: within 1%, or 6% for a latency. The rest is the noise of sampling.
	digits := 7
	if unit == heatmap.Latency {
		digits = 4
	}
	// A code is a value as a float: the bits dropped, then those kept.
	const kept = 8
	places := make([]uint16, 32<<kept)
	var cells, codes []uint16
	for column := range columns {
		cells, codes = cells[:0], codes[:0]
		clear(places)
		for cell := column; cell < len(plane); cell += columns {
			dropped := max(bits.Len32(plane[cell])-digits, 0)
			code := uint16(dropped<<kept) | uint16((uint64(plane[cell])+1<<dropped>>1)>>dropped)
			if cells = append(cells, code); places[code] == 0 {
				places[code], codes = 1, append(codes, code)
			}
		}
		slices.Sort(codes)
		out = binary.AppendUvarint(out, uint64(len(codes)))
		for place, code := range codes {
			places[code], out = uint16(place), binary.AppendUvarint(out, uint64(code%(1<<kept))<<(code>>kept))
		}
		for _, code := range cells {
			out = binary.AppendUvarint(out, uint64(places[code]))
		}
	}
	return out
}
