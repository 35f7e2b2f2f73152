package report_test

import (
	"bytes"
	"errors"
	"image/png"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/firedrill/firedrill/analyzer"
	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/dashboards/heatmap"
	"github.com/firedrill/firedrill/dashboards/report"
	"github.com/firedrill/firedrill/keyviz/keyviztest"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/model"
)

func emptyRecording(t *testing.T) *record.Run {
	run, err := analyzer.NewRecording("empty", model.Regional, evidence.Setting{Indexes: &index.Config{}}, false).Finish(0, nil)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func TestThePageShowsNotesSuppressionsAndRemedies(t *testing.T) {
	run := simulate(t, troubled)
	limit := rules.Finding{Rule: "hot-range", Severity: rules.Error, Collection: "users", Message: "the limit's message"}
	run.Summary.Notes = []string{"a note on trust"}
	run.Summary.Suppressed = []record.Suppressed{{Finding: rules.Finding{Rule: "ttl-indexed", Message: "its message"}, Reason: "its reason"}}
	run.Summary.Capacity = &record.Capacity{
		Ceiling: record.Ceiling{Rate: 4321, Limited: true, Limit: &limit}, Peak: 100,
		Remedies: []record.Remedy{{Title: "Shard it", Application: []string{"Write a shard field."}, Added: []string{"an index entry"}}},
	}
	page := string(rendered(t, run))
	for _, want := range []string{
		"a note on trust", "its message", "its reason", "4,321/s", "the limit&#39;s message", "Shard it", "Write a shard field.", "an index entry",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	if len(page) > 3e6 || string(rendered(t, run)) != page {
		t.Errorf("the page has %d bytes, or differs when drawn again", len(page))
	}
}

func TestWhatASourceDoesNotShowIsNotDrawn(t *testing.T) {
	source := keyviztest.NewSource(0, 0)
	source.Create(0, []byte("a"), 0)
	logs := &record.Run{
		Summary: record.Summary{Source: record.Recorded, Input: &record.Input{}, Paced: true, Duration: 1},
		Detail:  record.Detail{Heat: source.Finish(1e9), Spaces: source.Spaces},
	}
	suite := simulate(t, troubled)
	suite.Summary.Source, suite.Summary.Paced = record.Recorded, false
	for _, test := range []struct {
		run          *record.Run
		metric, want string
	}{
		{logs, "index-writes", "does not show index entries"},
		{logs, "load", "does not show splits"},
		{logs, "write-tail", "does not show them"},
		{suite, "write-latency", "says nothing about production"},
		{suite, "index-load", "says nothing about production"},
		{emptyRecording(t), "ops", "none in this run"},
	} {
		if _, err := report.PNG(test.run, test.metric); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", test.metric, err, test.want)
		}
		if page := rendered(t, test.run); !bytes.Contains(page, []byte(test.want)) {
			t.Errorf("%s: the page does not say %q", test.metric, test.want)
		}
	}
}

// A split's load comes from the cluster by way of events, so this holds the whole path to the model's costs.
func TestOnlyTheOverloadedSplitIsPastCapacity(t *testing.T) {
	sheet := heatmap.New(simulate(t, troubled))
	m := sheet.Maps[1]
	for _, band := range m.Bands {
		// The first column is from before the balancer has cut at every border.
		highest := uint32(0)
		for row := band.First; row < band.End; row++ {
			highest = max(highest, slices.Max(m.Planes["index-load"][row*sheet.Columns+1:(row+1)*sheet.Columns]))
		}
		// 900 documents a second at 1.4 ms each, and a little for the rows.
		if sequential := strings.HasPrefix(band.Name, "at "); sequential && (highest < 126 || highest > 135) || band.Group != "events" && highest > 60 {
			t.Errorf("%s (%s) has a load of %d%%", band.Group, band.Name, highest)
		}
	}
}

func TestThePictureOfEachMetricDiffers(t *testing.T) {
	seen := map[string]string{}
	for _, metric := range []string{"ops", "write-tail", "index-writes", "index-load"} {
		content, err := report.PNG(simulate(t, troubled), metric)
		if err == nil {
			_, err = png.Decode(bytes.NewReader(content))
		}
		if err != nil || seen[string(content)] != "" {
			t.Errorf("%s: %v, or the same as %q", metric, err, seen[string(content)])
		}
		seen[string(content)] = metric
	}
}

func TestALivePageSaysWhyItHasNoRun(t *testing.T) {
	response := httptest.NewRecorder()
	report.Live(func() (*record.Run, error) { return nil, errors.New("stopped") }).ServeHTTP(response, httptest.NewRequest("GET", "/", nil))
	if response.Code != http.StatusInternalServerError || !strings.Contains(response.Body.String(), "stopped") {
		t.Errorf("got %d, %s", response.Code, response.Body)
	}
}
