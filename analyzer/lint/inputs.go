package lint

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/analyzer/suppress"
	"github.com/firedrill/firedrill/analyzer/traffic"
	"github.com/firedrill/firedrill/target/export"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/tracefile"
)

// Inputs is files and folders, by what they are.
type Inputs struct {
	projects, indexes, rules         []string
	scenarios, traces, logs, exports []string
}

var (
	looksLikeRules    = regexp.MustCompile(`(?m)^\s*(rules_version\s*=|service\s+[\w.]+\s*(\{|$))`)
	looksLikeScenario = regexp.MustCompile(`(?m)(^|")(flows|collections)"?\s*:`)
	looksLikeProject  = regexp.MustCompile(`"firestore"\s*:\s*[\[{]`)
)

// Find sorts paths by their content. With none it looks for a project here and above. So it does too
// if there is traffic or data, and no index file to hold that against.
func Find(paths []string) (*Inputs, error) {
	in := &Inputs{}
	for _, path := range paths {
		if err := in.add(filepath.Clean(path)); err != nil {
			return nil, err
		}
	}
	needsIndexes := len(in.traces)+len(in.logs)+len(in.exports) > 0 && len(in.projects)+len(in.indexes) == 0
	if len(paths) > 0 && !needsIndexes {
		return in, nil
	}
	if project := nearestProject(); project != "" {
		if databases, err := index.ReadDatabases(project); needsIndexes && err == nil && !namesFiles(databases) {
			return in, nil // it is a project for other services, and no one asked for it
		}
		in.projects = append(in.projects, project)
	} else if len(paths) == 0 && in.addFolder(".") != nil {
		return nil, errors.New("there is no " + index.ProjectFile + " here or in any folder above; name a project's folder, or the files to check")
	}
	return in, nil
}

// Folder is where the configuration and the baseline are: that of the project, if there is just one.
func (in *Inputs) Folder() string {
	if len(in.projects) == 1 {
		return filepath.Dir(in.projects[0])
	}
	return "."
}

// Name is the same for the same inputs, however and from wherever they were named. Each has its own
// part of the baseline, since what is found depends on what is checked.
func (in *Inputs) Name() string {
	folder, _ := filepath.Abs(in.Folder()) // if that fails, paths stay as they were given
	paths := slices.Concat(in.projects, in.indexes, in.rules, in.scenarios, in.traces, in.logs, in.exports)
	for i, path := range paths {
		whole, _ := filepath.Abs(path)
		if relative, err := filepath.Rel(folder, whole); err == nil {
			paths[i] = filepath.ToSlash(relative)
		}
	}
	slices.Sort(paths)
	return "lint " + strings.Join(paths, " ")
}

func nearestProject() string {
	here, _ := os.Getwd() // without it only this folder is looked in
	for folder := "."; ; folder, here = filepath.Join(folder, ".."), filepath.Dir(here) {
		if path := filepath.Join(folder, index.ProjectFile); exists(path) {
			return path
		}
		if here == filepath.Dir(here) {
			return ""
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

func (in *Inputs) add(path string) error {
	if info, err := os.Stat(path); err != nil {
		return err
	} else if info.IsDir() {
		return in.addFolder(path)
	}
	head, err := traffic.Head(path)
	name, extension := filepath.Base(path), strings.ToLower(filepath.Ext(path))
	var kind *[]string
	switch {
	case err != nil:
		return err
	case name == suppress.ConfigFile || name == suppress.BaselineFile: // a pattern or a commit hook may bring these along
		return nil
	case export.Is(name):
		kind, path = &in.exports, filepath.Dir(path)
	case tracefile.IsTrace(head) || extension == ".trace":
		kind = &in.traces
	case name == index.ProjectFile:
		kind = &in.projects
	case extension == ".rules" || looksLikeRules.Match(head):
		kind = &in.rules
	case extension == ".yaml" || extension == ".yml":
		kind = &in.scenarios
	case slices.Contains([]string{".jsonl", ".ndjson", ".log", ".gz"}, extension) || traffic.IsLog(head):
		kind = &in.logs
	case looksLikeScenario.Match(head):
		kind = &in.scenarios
	case looksLikeProject.Match(head):
		kind = &in.projects
	default:
		kind = &in.indexes
	}
	if !slices.Contains(*kind, path) {
		*kind = append(*kind, path)
	}
	return nil
}

func (in *Inputs) addFolder(folder string) error {
	if project := filepath.Join(folder, index.ProjectFile); exists(project) {
		return in.add(project)
	}
	entries, err := os.ReadDir(folder)
	found := false
	for _, entry := range entries {
		switch name := entry.Name(); {
		case export.Is(name):
			in.exports = append(in.exports, folder)
			return nil
		case name == "firestore.indexes.json" || name == "firestore.rules":
			found, err = true, errors.Join(err, in.add(filepath.Join(folder, name)))
		}
	}
	if err == nil && !found {
		return fmt.Errorf("%s has no %s, firestore.indexes.json, firestore.rules or export", folder, index.ProjectFile)
	}
	return err
}
