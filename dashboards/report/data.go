package report

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"

	"github.com/klauspost/compress/gzip"

	"github.com/firedrill/firedrill/dashboards/heatmap"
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

// pack returns a map, compressed: a line of JSON, and then its planes as varints. script/data.js reads it.
func pack(m *heatmap.Map) []byte {
	header := struct {
		*heatmap.Map
		Offsets map[string]int `json:"offsets"`
	}{m, map[string]int{}}
	var planes []byte
	for _, metric := range slices.Concat(heatmap.Metrics, heatmap.Overlays) {
		plane := m.Planes[metric.ID]
		if plane != nil {
			header.Offsets[metric.ID] = len(planes)
		}
		for _, value := range plane {
			if metric.Unit == heatmap.Latency && value > 0 {
				// Steps of 6% from 0.1 ms. Exact latencies would be noise that does not compress.
				value = 1 + uint32(max(math.Round(16*math.Log(float64(value)/100)), 0))
			}
			planes = binary.AppendUvarint(planes, uint64(value))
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
