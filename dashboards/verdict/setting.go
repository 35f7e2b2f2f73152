package verdict

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/target/model"
)

// Setting says what kind of run it was, as in "simulated, 20m, seed 1".
func Setting(s *record.Summary) string {
	length, seed := words.Time(s.Duration.Duration()), fmt.Sprintf("seed %d", s.Seed)
	parts := []string{s.Source, length, seed}
	switch load := s.Load; {
	case s.Capacity != nil:
		parts = []string{s.Source + " search for capacity", seed}
	case s.Input != nil:
		parts = []string{"recorded traffic", length}
	case s.Source == record.Recorded:
		parts = []string{"recorded on the reference database", length}
	case load != nil:
		if parts[0] += " on " + load.Endpoint; load.Shard != nil && load.Shards > 1 {
			parts = append(parts, fmt.Sprintf("shard %d/%d alone", *load.Shard, load.Shards))
		} else if load.Shards > 1 {
			parts = append(parts, fmt.Sprintf("%d shards merged", load.Shards))
		}
	}
	if s.Location == model.MultiRegion {
		parts = append(parts, "multi-region")
	}
	if s.Warm && s.Capacity == nil {
		parts = append(parts, "warm start")
	}
	if s.MeasureAfter > 0 && s.Capacity == nil {
		parts = append(parts, "counted after "+words.Time(s.MeasureAfter.Duration()))
	}
	return strings.Join(parts, ", ")
}

// Work says what the database did, and what that would cost.
func Work(s *record.Summary) string {
	if s.Capacity != nil {
		return capacityWork(s.Capacity)
	}
	text := words.Plural(s.Rows.DocumentWrites, "document write")
	if s.Rows.IndexWrites > 0 {
		text += " and " + words.Plural(s.Rows.IndexWrites, "index write")
	}
	if s.Rows.TombstonesSkipped > 0 {
		text += ", with " + words.Plural(s.Rows.TombstonesSkipped, "tombstone") + " stepped over"
	}
	if !s.Paced {
		return text + ". These requests' times say nothing of production, so the rules that rest on rates were skipped."
	}
	if last := len(s.Timeline) - 1; last >= 0 && s.Timeline[last].Splits > 0 { // 0 where the source cannot see them
		text += ", ending with " + words.Plural(s.Timeline[last].Splits, "split")
	}
	month := s.Billing.Month
	text += fmt.Sprintf(". Firestore would bill %s for the run, and %s for a month of it", words.Dollars(s.Billing.USD), words.Dollars(month.USD))
	var parts []string
	if month.StorageGiB > 0 {
		parts = append(parts, fmt.Sprintf("%s for %s stored", words.Dollars(month.StorageUSD), humanize.IBytes(uint64(month.StorageGiB*humanize.GiByte))))
	}
	if month.TTLDeletes > 0 {
		parts = append(parts, words.Plural(month.TTLDeletes, "TTL delete"))
	}
	if len(parts) > 0 {
		text += ", including " + strings.Join(parts, " and ")
	}
	return text + "."
}
