package terminal

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/firedrill/firedrill/analyzer/plan"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/words"
)

// Plan prints a bulk job's duration and cost, its stages, and what they rest on.
func Plan(out io.Writer, job *plan.Plan) error {
	p := newPage(out)
	p.paragraph("", fmt.Sprintf("%s to %s %s, at up to %s a second, for %s.", bold.Render(wholeSeconds(job.Duration)),
		job.Job.Op, words.Plural(job.Job.Documents, "document"), words.Number(job.PeakRate), bold.Render(words.Dollars(job.Billing.USD))))
	p.line("%s\n", faint.Render("calculated from the 500/50/5 rule and "+string(job.Job.Location)+" list prices"))

	rows := [][]string{{"from", "until", "documents/s", "each worker", "in flight", "bytes/s", "done"}}
	for _, s := range job.Stages {
		rows = append(rows, []string{wholeSeconds(s.Start), wholeSeconds(s.End), words.Number(s.Rate), words.Number(s.WorkerRate),
			words.Count(s.InFlight), plan.Bytes(s.ByteRate), words.Count(s.Done)})
	}
	if job.Job.Op == plan.Delete {
		dropColumn(rows, "bytes/s")
	}
	if job.Job.Workers == 1 {
		dropColumn(rows, "each worker")
	}
	p.table(rows, 2, true)

	p.line("")
	p.paragraph("", planBill(job))
	for _, advice := range job.Advice {
		p.line("")
		p.paragraph("", advice)
	}
	return p.flush()
}

func dropColumn(rows [][]string, header string) {
	column := slices.Index(rows[0], header)
	for i := range rows {
		rows[i] = slices.Delete(rows[i], column, column+1)
	}
}

func wholeSeconds(s record.Seconds) string {
	return words.Time(time.Duration(math.Ceil(float64(s))) * time.Second)
}

func planBill(job *plan.Plan) string {
	var billed []string
	for i, count := range []int64{job.Billing.Reads, job.Billing.Writes, job.Billing.Deletes} {
		if count > 0 {
			billed = append(billed, words.Plural(count, []string{"read", "write", "delete"}[i]))
		}
	}
	text := "Firestore would bill " + strings.Join(billed, " and ")
	if job.Billing.StorageUSD > 0 {
		text += ", and then " + words.Dollars(job.Billing.StorageUSD) + " a month to store the documents, besides their index entries"
	}
	text += ". A request holds " + words.Plural(min(job.Job.Batch, job.Job.Documents), "document")
	if job.BatchBytes > 0 {
		text += ", or " + plan.Bytes(job.BatchBytes)
	}
	return text + "."
}
