package index

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/target/input"
)

// ProjectFile is the name of a Firebase project's configuration.
const ProjectFile = "firebase.json"

// DefaultDatabase is the ID of a project's first database.
const DefaultDatabase = "(default)"

// Database is one that a firebase.json names.
type Database struct {
	// ID is "" for one that is named by a deploy target.
	ID             string
	Indexes, Rules Named
	Enterprise     bool
}

// Named is a file that another names.
type Named struct {
	Path string // "" if there is none
	By   input.Position
}

// ReadDatabases returns the databases in a firebase.json.
func ReadDatabases(path string) ([]Database, error) {
	root, err := readJSON(path)
	if err != nil {
		return nil, err
	}
	var check input.Checker
	named := func(node *input.Node) Named {
		if !check.Expect(node, input.String, "the path of a file") || node.Text == "" {
			return Named{}
		}
		location := filepath.FromSlash(node.Text)
		if !filepath.IsAbs(location) {
			location = filepath.Join(filepath.Dir(path), location)
		}
		return Named{location, node.Position}
	}
	nodes := []*input.Node{root.Get("firestore")}
	if nodes[0].Is(input.List) {
		nodes = nodes[0].Items
	}
	var databases []Database
	for _, node := range nodes {
		if !check.Expect(node, input.Map, "a database's settings") {
			continue
		}
		database := Database{
			ID:      cmp.Or(check.Text(node.Get("database")), DefaultDatabase),
			Indexes: named(node.Get("indexes")), Rules: named(node.Get("rules")),
			Enterprise: strings.EqualFold(check.Text(node.Get("edition")), "enterprise"),
		}
		if node.Get("target") != nil {
			database.ID = ""
		}
		databases = append(databases, database)
	}
	return databases, check.Err()
}

// ReadProject reads the index file of each database that a firebase.json names, by database ID.
func ReadProject(path string) (map[string]*Config, error) {
	databases, err := ReadDatabases(path)
	if err != nil {
		return nil, err
	}
	var check input.Checker
	configs := map[string]*Config{}
	for _, database := range databases {
		if file := database.Indexes; file.Path != "" {
			configs[database.ID], err = ReadFile(file.Path)
			check.Check(file.By, err)
		}
	}
	return configs, check.Err()
}

// Main returns the indexes that stand for a whole project: the default database's, or else the first one's.
func Main(byDatabase map[string]*Config) *Config {
	for _, id := range append([]string{DefaultDatabase}, slices.Sorted(maps.Keys(byDatabase))...) {
		if config := byDatabase[id]; config != nil {
			return config
		}
	}
	return &Config{}
}
