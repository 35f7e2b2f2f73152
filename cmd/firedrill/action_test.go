package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestAction(t *testing.T) {
	repository, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:  "testdata/action",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(env *testscript.Env) error {
			env.Setenv("REPOSITORY", repository)
			return nil
		},
	})
}

// actionlint checks a workflow's inputs only against an action that is beside it.
func TestWorkflowPassesActionlint(t *testing.T) {
	needs(t, "actionlint", "shellcheck", "git")
	dir := t.TempDir()
	mustRun(t, nil, "git", "init", dir)
	workflow := filepath.Join(dir, ".github", "workflows", "firedrill.yml")
	writeFile(t, workflow, strings.Replace(readPage(t, "workflow.yml"), "firedrill/firedrill@main", "./", 1))
	writeFile(t, filepath.Join(dir, "action.yml"), readPage(t, "../action.yml"))
	mustRun(t, nil, "actionlint", workflow)
	scripts, _ := filepath.Glob("../../.github/action/*.sh")
	mustRun(t, nil, "shellcheck", scripts...)
}
