package main

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/firedrill/firedrill/analyzer/record"
)

const jobScenario = `duration: 1s
indexes: db/indexes.json
collections:
  orders: {preload: 6, fields: {note: {text: 8}}}
flows:
  buy: {rate: 30, steps: [create: orders]}
`

// printJob returns the manifest of a job with three shards, whose scenario and index file are then gone.
func printJob(t *testing.T, args ...string) []byte {
	t.Helper()
	dir := t.TempDir()
	defer os.RemoveAll(dir)
	writeFile(t, filepath.Join(dir, "db", "indexes.json"), `{"fieldOverrides": [{"collectionGroup": "orders", "fieldPath": "note", "indexes": []}]}`)
	return mustRun(t, nil, "firedrill", append([]string{
		"job", writeFile(t, filepath.Join(dir, "my shop.yaml"), jobScenario), "--endpoint", startServe(t), "--shards", "3", "--run-id", "trial",
		"--scale", "2", "--max-lag", "1m", "--gate", "billing.usd < $5", "--image", "example.com/firedrill:v1", "--volume", "results",
	}, args...)...)
}

// checkMerged looks for the whole load, the flags and the index file in the merged run.
func checkMerged(t *testing.T, volume string) {
	t.Helper()
	dir := filepath.Join(volume, "trial", "merged")
	run, err := record.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	s := run.Summary
	if s.Name != "my shop" || s.Total.OK != 60 || s.Load.Shards != 3 || s.Rows.IndexWrites != 0 ||
		len(s.Gates) != 1 || s.Gates[0].Expr != "billing.usd < $5" || !s.Gates[0].Passed {
		t.Errorf("%+v", s)
	}
	if _, err := os.Stat(filepath.Join(dir, record.ReportFile)); err != nil {
		t.Error(err)
	}
}

type container struct {
	Args       []string
	WorkingDir string `yaml:"workingDir"`
	Env        []struct{ Name, Value string }
}

// command runs a container as a local process, with the volume in place of /results.
func (c container) command(volume string, env ...string) *exec.Cmd {
	cmd := exec.Command("firedrill")
	for _, arg := range c.Args {
		cmd.Args = append(cmd.Args, strings.Replace(arg, "/results", volume, 1))
	}
	cmd.Env = append(os.Environ(), env...)
	for _, variable := range c.Env {
		cmd.Env = append(cmd.Env, variable.Name+"="+variable.Value)
	}
	return cmd
}

func runTogether(t *testing.T, commands []*exec.Cmd) {
	t.Helper()
	ended := make(chan error, len(commands))
	for _, cmd := range commands {
		end := inBackground(t, cmd)
		go func() { ended <- <-end }()
	}
	for range commands {
		if err := <-ended; err != nil {
			t.Fatal(err)
		}
	}
}

func TestCloudRunTasksMakeAMergedReport(t *testing.T) {
	t.Parallel()
	manifest, volume := printJob(t, "--platform", "cloud-run"), t.TempDir()
	var job struct {
		Spec struct {
			Template struct {
				Spec struct {
					TaskCount int `yaml:"taskCount"`
					Template  struct {
						Spec struct{ Containers []container }
					}
				}
			}
		}
	}
	if err := yaml.Unmarshal(manifest, &job); err != nil {
		t.Fatal(err)
	}
	execution := job.Spec.Template.Spec
	var tasks []*exec.Cmd
	for i := range execution.TaskCount {
		tasks = append(tasks, execution.Template.Spec.Containers[0].command(volume,
			"CLOUD_RUN_TASK_INDEX="+strconv.Itoa(i), "CLOUD_RUN_TASK_COUNT="+strconv.Itoa(execution.TaskCount)))
	}
	runTogether(t, tasks)

	// The merge is the same container, with the arguments that the manifest's heading gives.
	_, args, _ := strings.Cut(string(manifest), "--args=")
	args, _, _ = strings.Cut(args, "\n")
	merge := execution.Template.Spec.Containers[0]
	merge.Args = strings.Split(args, ",")
	runTogether(t, []*exec.Cmd{merge.command(volume, "CLOUD_RUN_TASK_INDEX=0", "CLOUD_RUN_TASK_COUNT=1")})
	checkMerged(t, volume)
}

// object is a ConfigMap or a Job.
type object struct {
	Data map[string]string
	Spec struct {
		Completions int
		Template    struct {
			Spec struct {
				Containers []container
				Volumes    []struct {
					ConfigMap struct{ Items []struct{ Key, Path string } } `yaml:"configMap"`
				}
			}
		}
	}
}

// runPods does a kubelet's part for a ConfigMap and the Jobs that follow it.
func runPods(t *testing.T, objects []object) {
	t.Helper()
	volume, mounted := t.TempDir(), t.TempDir()
	var pods []*exec.Cmd
	for _, job := range objects[1:] {
		pod := job.Spec.Template.Spec
		for _, v := range pod.Volumes {
			for _, item := range v.ConfigMap.Items {
				writeFile(t, filepath.Join(mounted, item.Path), objects[0].Data[item.Key])
			}
		}
		c := pod.Containers[0]
		for i := range c.Args {
			c.Args[i] = strings.ReplaceAll(c.Args[i], "$$", "$")
		}
		for i := range max(job.Spec.Completions, 1) {
			cmd := c.command(volume, "JOB_COMPLETION_INDEX="+strconv.Itoa(i))
			if pods = append(pods, cmd); c.WorkingDir != "" {
				cmd.Dir = mounted
			}
		}
	}
	runTogether(t, pods)
	checkMerged(t, volume)
}

func TestKubernetesPodsMakeAMergedReport(t *testing.T) {
	t.Parallel()
	var objects []object
	for decoder := yaml.NewDecoder(bytes.NewReader(printJob(t))); ; {
		var next object
		if err := decoder.Decode(&next); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		objects = append(objects, next)
	}
	runPods(t, objects)
}
