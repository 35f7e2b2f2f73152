package index

import (
	"cmp"
	"path/filepath"

	"github.com/firedrill/firedrill/target/input"
)

// ReadProject reads the index file of each database that a firebase.json names,
// by database ID. One that is named by a deploy target is under "".
func ReadProject(path string) (map[string]*Config, error) {
	root, err := readJSON(path)
	if err != nil {
		return nil, err
	}
	var check input.Checker
	databases := []*input.Node{root.Get("firestore")}
	if databases[0].Is(input.List) {
		databases = databases[0].Items
	}
	configs := map[string]*Config{}
	for _, database := range databases {
		file := database.Get("indexes")
		if !check.Expect(file, input.String, "the path of an index file") {
			continue
		}
		id := cmp.Or(check.Text(database.Get("database")), "(default)")
		if database.Get("target") != nil {
			id = ""
		}
		location := filepath.FromSlash(file.Text)
		if !filepath.IsAbs(location) {
			location = filepath.Join(filepath.Dir(path), location)
		}
		configs[id], err = ReadFile(location)
		check.Check(file.Position, err)
	}
	return configs, check.Err()
}
