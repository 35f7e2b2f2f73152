// Package job writes the manifests that run a scenario's shards on Kubernetes
// or Cloud Run. The platform starts the shards and numbers them, the shards agree
// on a start through the database, and their results meet on a volume.
package job

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"text/template"
	"time"
	"unicode"
)

//go:embed *.yaml.tmpl
var templateFiles embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"quote": quote, "literal": literal, "unexpanded": unexpanded,
}).ParseFS(templateFiles, "*"))

// Job is real load, to be sent by several machines.
type Job struct {
	// RunID holds only letters, digits, dots, dashes and underscores.
	RunID  string
	Shards int
	// Files is the scenario and what it needs. The shards and the merge find them in their working directory.
	Files []File
	// Args is those of "firedrill run", but for the run's ID and its folder.
	Args []string
	// Deadline is how long a shard may take in all.
	Deadline time.Duration
	// MetricsPort is 0 if the shards serve no metrics.
	MetricsPort int

	Image, ServiceAccount string
	// Volume is a PersistentVolumeClaim's name on Kubernetes, and a bucket's on Cloud Run.
	Volume      string
	CPU, Memory string
}

// File is a text file. Its name has no folder.
type File struct{ Name, Text string }

var unsafeInName = regexp.MustCompile(`[^a-z0-9]+`)

// Name is the job's on its platform: a DNS label, with room for the suffixes that its pods get.
// Run IDs that differ give names that differ.
func (j *Job) Name() string {
	const most = 36
	name := strings.Trim(unsafeInName.ReplaceAllString(strings.ToLower(j.RunID), "-"), "-")
	if name != j.RunID || len(name) > most {
		sum := sha256.Sum256([]byte(j.RunID))
		name = fmt.Sprintf("%.*s-%x", most-7, name, sum[:3])
	}
	return "firedrill-" + name
}

// Results is where the shards' folders are, once the volume is mounted.
func (j *Job) Results() string { return "/results/" + j.RunID }

// RunArgs is a shard's arguments.
func (j *Job) RunArgs() []string {
	return append([]string{"run", "--run-id=" + j.RunID, "--out=" + j.Results()}, j.Args...)
}

// MergeArgs is the arguments that make one run of the shards'.
func (j *Job) MergeArgs() []string {
	return []string{"merge", j.Results(), "--out=" + j.Results() + "/merged"}
}

// Seconds is the Deadline.
func (j *Job) Seconds() int64 { return int64(j.Deadline / time.Second) }

// maxConfigMap is Kubernetes' limit on a ConfigMap's data.
const maxConfigMap = 1 << 20

// Kubernetes returns a ConfigMap with the files, an Indexed Job of shards, and a Job that merges their results.
func (j *Job) Kubernetes() ([]byte, error) {
	size := 0
	for _, file := range j.Files {
		size += len(file.Text)
	}
	if size > maxConfigMap {
		return nil, fmt.Errorf("the scenario and its indexes are %d KiB, and a ConfigMap holds at most %d", size>>10, maxConfigMap>>10)
	}
	return render("kubernetes.yaml.tmpl", j)
}

// maxTask is Cloud Run's limit on a task's timeout.
const maxTask = 168 * time.Hour

// CloudRun returns a Cloud Run job. That has no ConfigMaps, so the files travel in a variable.
func (j *Job) CloudRun() ([]byte, error) {
	if j.Deadline > maxTask {
		return nil, fmt.Errorf("a Cloud Run task may last at most %.0f hours", maxTask.Hours())
	}
	packed, err := pack(j.Files)
	if err != nil {
		return nil, err
	}
	return render("cloud-run.yaml.tmpl", struct {
		*Job
		Variable, Packed string
	}{j, FilesVariable, packed})
}

func render(name string, data any) ([]byte, error) {
	var manifest bytes.Buffer
	err := templates.ExecuteTemplate(&manifest, name, data)
	return manifest.Bytes(), err
}

// quote relies on Go's escapes all being YAML's too.
func quote(text string) string { return strconv.QuoteToASCII(text) }

// unexpanded stops Kubernetes from reading $(NAME) in an argument as a variable.
func unexpanded(arg string) string { return strings.ReplaceAll(arg, "$", "$$") }

// literal writes the value of a key that is indented by two. It is a block, which
// people can read and edit, unless the text has something that a block would change.
func literal(text string) string {
	body, ended := strings.CutSuffix(text, "\n")
	unfit := func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }
	if !ended || body == "" || strings.TrimSpace(body) != body || strings.ContainsFunc(body, unfit) {
		return quote(text)
	}
	return "|\n" + lineStart.ReplaceAllString(body, "    $0")
}

var lineStart = regexp.MustCompile(`(?m)^.`)
