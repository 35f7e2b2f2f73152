// Package keyviztest makes up heat for tests, far faster than a simulation would.
package keyviztest

import (
	"fmt"
	"math"
	"time"

	"github.com/firedrill/firedrill/keyviz"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/random"
	"github.com/firedrill/firedrill/target/trace"
)

// Source is a recorder, and requests to one collection for it to observe.
type Source struct {
	*keyviz.Recorder
	// Spaces is the documents of the collection "c", and then its indexes.
	Spaces []*keyspace.Space
	Random random.Stream

	event trace.Event
	rows  []keyspace.Row
	key   []byte
	id    [20]byte
}

// NewSource returns a source for a run of the given length, with so many indexes.
func NewSource(length time.Duration, indexes int) *Source {
	s := &Source{Recorder: keyviz.NewRecorder(length)}
	s.Spaces = append(s.Spaces, keyspace.NewLayout(&index.Config{}).Collection("c").Documents)
	for i := range indexes {
		fields := []index.Field{{Path: document.FieldPath{fmt.Sprint("f", i)}, Mode: index.Ascending}}
		definition := &index.Definition{Collection: "c", Scope: index.Collection, Fields: fields}
		s.Spaces = append(s.Spaces, &keyspace.Space{ID: i + 1, Collection: "c", Index: definition, Prefix: fmt.Sprintf("\x02%06d", i)})
	}
	for _, space := range s.Spaces {
		s.rows = append(s.rows, keyspace.Row{Space: space})
	}
	return s
}

// RandomID returns an ID like those of the SDKs. It is valid until the next.
func (s *Source) RandomID() []byte {
	for half := range 2 {
		bits := s.Random.Uint64()
		for i := range 10 {
			s.id[10*half+i], bits = 'a'+byte(bits%26), bits/26
		}
	}
	return s.id[:]
}

// Event returns a request for one document, which a commit also writes to each index. It is valid until the next.
func (s *Source) Event(op trace.Op, at time.Duration, id []byte, latency time.Duration) *trace.Event {
	s.key = document.Name(s.key[:0]).Append(id)
	rows := s.rows
	if op != trace.Commit {
		rows = rows[:1]
	}
	for i := range rows {
		rows[i].Key = s.key
	}
	s.event = trace.Event{Op: op, Start: at, End: at + latency, Rows: rows, Splits: 1}
	return &s.event
}

// Create observes a write.
func (s *Source) Create(at time.Duration, id []byte, latency time.Duration) {
	s.Observe(s.Event(trace.Commit, at, id, latency))
}

// Largest returns heat that is hard to draw and to compress:
// both tables at full size, with random keys, and noise in every metric and in lock waits.
func Largest() (*keyviz.Heat, []*keyspace.Space) {
	s := NewSource(0, 1)
	heat := &keyviz.Heat{Column: 10 * time.Second, Columns: keyviz.MaxColumns}
	ofDocuments := []keyviz.Kind{keyviz.Writes, keyviz.Lookups, keyviz.Results, keyviz.Failures, keyviz.LockWaits}
	for id, kinds := range [][]keyviz.Kind{ofDocuments, {keyviz.Writes, keyviz.Scans}} {
		layer := &keyviz.Layer{Space: id, Spots: make(keyviz.Spots, 0, heat.Columns*(len(kinds)+1)*columnKeys)}
		for bucket := range keyviz.MaxRows {
			key := func(end int) []byte { return document.NameOf(fmt.Sprintf("%04d%d%s", bucket, end, s.RandomID())) }
			layer.Buckets = append(layer.Buckets, keyviz.Bucket{First: key(0), Last: key(1)})
		}
		for column := range uint16(heat.Columns) {
			for _, kind := range kinds {
				layer.Spots = s.appendNoise(layer.Spots, kind, column)
			}
			for bucket := uint16(0); bucket < keyviz.MaxRows; bucket += 5 {
				load := uint32(s.Random.Below(1e6))
				layer.Spots = append(layer.Spots, keyviz.Spot{Kind: keyviz.Split, Column: column, Bucket: bucket, Extent: 4, Count: 1, Mean: load})
			}
		}
		heat.Layers = append(heat.Layers, layer)
	}
	return heat, s.Spaces
}

const columnKeys = 3 * keyviz.MaxRows / 2

// appendNoise appends a column of even traffic as a sample sees it.
func (s *Source) appendNoise(spots keyviz.Spots, kind keyviz.Kind, column uint16) keyviz.Spots {
	count := uint32(200 + s.Random.Below(100))
	for key := range columnKeys {
		bucket := uint16(min((float64(key)+2*s.Random.Float())/columnKeys, 0.9999) * keyviz.MaxRows)
		mean := 10_000 * math.Exp(s.Random.Float())
		worst := mean * math.Exp(s.Random.Float())
		spots = append(spots, keyviz.Spot{
			Kind: kind, Column: column, Bucket: bucket, Count: count + uint32(key%2), Mean: uint32(mean), Worst: uint32(worst),
		})
	}
	return spots
}
