package record

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2/maybe"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/keyviz"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/keyspace"
)

// The files in a run's folder.
const (
	SummaryFile = "summary.json"
	DetailFile  = "detail.json.gz"
	ReportFile  = "report.html"
	IndexesFile = "firestore.indexes.json"
	ShardFile   = "shard.json.gz"
)

// maxFileSize bounds what Open reads of a file, once it is unpacked.
const maxFileSize = 512 << 20

// Run is everything kept of a run.
type Run struct {
	Summary Summary
	Detail  Detail
	// Indexes is those given, with any that queries needed. It is saved, but not loaded again.
	Indexes *index.Config
	// Evidence is what the findings were made from.
	Evidence *evidence.Evidence
	// Shard is set if the run is one shard of real load.
	Shard *Shard
}

// Detail is what redrawing a run needs beyond its summary.
type Detail struct {
	Format int               `json:"format"`
	Spaces []*keyspace.Space `json:"spaces"`
	Heat   *keyviz.Heat      `json:"heat"`
	// Histograms is each flow's latencies in microseconds, in HdrHistogram's
	// compressed V2 encoding.
	Histograms map[string]string `json:"histograms"`
}

// Save writes a run into a folder. The summary is last, so a folder that has
// one is complete.
func (r *Run) Save(dir string) error {
	var summary bytes.Buffer
	encoder := json.NewEncoder(&summary)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(r.Summary); err != nil {
		return err
	}
	if err := writePacked(filepath.Join(dir, DetailFile), r.Detail); err != nil {
		return err
	}
	if r.Shard != nil {
		if err := writePacked(filepath.Join(dir, ShardFile), r.Shard); err != nil {
			return err
		}
	}
	if err := WriteFile(filepath.Join(dir, IndexesFile), r.Indexes.File()); err != nil {
		return err
	}
	return WriteFile(filepath.Join(dir, SummaryFile), summary.Bytes())
}

func writePacked(path string, value any) error {
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // the level is valid
	if err := errors.Join(json.NewEncoder(packer).Encode(value), packer.Close()); err != nil {
		return err
	}
	return WriteFile(path, packed.Bytes())
}

// WriteFile replaces a file whole, or leaves it as it was.
func WriteFile(path string, content []byte) error {
	if err := maybe.WriteFile(path, content, 0o644); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// Open reads a run's folder.
func Open(dir string) (*Run, error) {
	var run Run
	err := readJSON(filepath.Join(dir, SummaryFile), &run.Summary)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is not the folder of a run: it has no %s", dir, SummaryFile)
	}
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, DetailFile)
	if err := readJSON(path, &run.Detail); err != nil {
		return nil, err
	}
	if !run.consistent() {
		return nil, fmt.Errorf("%s is damaged: its parts do not fit together", dir)
	}
	return &run, nil
}

func readJSON(path string, into any) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var source io.Reader = file
	if filepath.Ext(path) == ".gz" {
		if source, err = gzip.NewReader(file); err != nil {
			return fmt.Errorf("%s is damaged: %w", path, err)
		}
	}
	text, err := io.ReadAll(io.LimitReader(source, maxFileSize+1))
	if len(text) > maxFileSize {
		return fmt.Errorf("%s holds more than the limit of %d MiB", path, maxFileSize>>20)
	}
	// The version comes first: a later format may not fit this one's types.
	var version struct{ Format int }
	if err == nil {
		err = json.Unmarshal(text, &version)
	}
	switch {
	case err == nil && version.Format > Format:
		return fmt.Errorf("%s has format %d, and this firedrill reads up to %d; use a newer one", path, version.Format, Format)
	case err == nil && version.Format < 1:
		return fmt.Errorf("%s was not written by firedrill: it has no format version", path)
	case err == nil:
		err = json.Unmarshal(text, into)
	}
	if err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
	}
	return nil
}

// consistent checks what drawing relies on.
func (r *Run) consistent() bool {
	spaces := r.Detail.Spaces
	return !slices.Contains(spaces, nil) && r.Detail.Heat.Valid(len(spaces)) &&
		!slices.ContainsFunc(r.Summary.Timeline, func(b Bucket) bool { return b.End <= b.Start })
}
