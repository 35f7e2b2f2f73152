package plan

import (
	"fmt"

	"github.com/firedrill/firedrill/analyzer/words"
)

// nodeBulkWriterCap is where the Node SDK's BulkWriter stops ramping, unless it is told otherwise.
const nodeBulkWriterCap = 10_000

// advice is what the schedule rests on, and the ways in which jobs like this one go wrong.
func (p *Plan) advice() []string {
	job := p.Job
	var advice []string
	add := func(applies bool, format string, args ...any) {
		if applies {
			advice = append(advice, fmt.Sprintf(format, args...))
		}
	}
	add(job.Sequential, "A rising or falling ID or indexed field holds a collection to %d writes a second, and no ramp lifts that. "+
		"Scatter the IDs, or exempt or shard the field, to go faster.", SequentialRate)
	add(!job.Sequential && job.Op != Read && p.PeakRate > SequentialRate,
		"This needs scattered keys. If the job goes through documents in the order of their IDs, "+
			"or writes a rising indexed field such as a timestamp, it is held to %d a second: see --sequential.", SequentialRate)
	add(p.Stages[0].Rate > FirstRate,
		"Starting above %d a second is safe only if the collection has carried that rate within the last 24 hours.", FirstRate)
	add(true, "Cap the requests in flight. The table's figure reaches the rate if a request takes %s. "+
		"Sent all at once, requests queue in the client until their deadlines pass, or fail as contention though no two share a document.",
		words.Duration(job.Latency.Duration()))
	add(job.Workers > 1, "The rate is for the collection, so each of the %s gets a share. A throttle that assumes more workers than there are "+
		"keeps the job far below the ramp, and one that assumes it is alone takes it far above.", words.Plural(job.Workers, "worker"))
	add(job.Op != Read && p.BatchBytes > maxRequestBytes/4,
		"A batch is %s before its index entries, which count towards the limit of %s. Use a smaller one.",
		Bytes(p.BatchBytes), Bytes(maxRequestBytes))
	add(job.Op != Read && p.PeakRate > nodeBulkWriterCap, "The Node SDK's BulkWriter stops ramping at %s a second by default: see --max-rate.",
		words.Count(nodeBulkWriterCap))
	add(job.Op == Delete, "Page with a cursor. A query that starts from the beginning each time steps over all that the job has deleted.")
	add(job.Op == Read || job.Op == Update, "Page with a cursor. An offset is billed for every document that it skips.")
	return advice
}
