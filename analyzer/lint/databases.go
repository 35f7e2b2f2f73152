package lint

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/target/security"
)

// database is the files that belong together.
type database struct {
	evidence.Files
	// id is "" for one that stands for any that is not named.
	id       string
	projects []string
	// judged says that its files have been checked along with traffic, which knows better than they do alone.
	judged bool
}

func (d *database) config() *index.Config {
	if d.Indexes == nil {
		return &index.Config{}
	}
	return &d.Indexes.Config
}

func (d *database) setting(lacks evidence.Sight) evidence.Setting {
	return evidence.Setting{Indexes: d.config(), IndexesGiven: d.Indexes != nil, Lacks: lacks, Projects: d.projects, Files: &d.Files}
}

// readFiles reports every file's problems at once.
func (l *linter) readFiles(in *Inputs, against []string) error {
	var check input.Checker
	for _, path := range in.projects {
		l.readProject(&check, path)
	}
	var listed *index.File
	for _, path := range in.indexes {
		switch file := l.readIndexes(&check, index.Named{Path: path, By: input.Position{File: path}}); {
		case file == nil:
		case file.Listing && listed != nil:
			listed.Add(file)
		default:
			if l.addDatabase("").Indexes = file; file.Listing {
				listed = file
			}
		}
	}
	for _, path := range in.rules {
		l.addDatabase("").Rules = l.readRules(&check, index.Named{Path: path, By: input.Position{File: path}})
	}
	if err := check.Err(); err != nil || len(against) == 0 {
		return err
	}
	return l.readLive(against)
}

func (l *linter) addDatabase(id string) *database {
	d := &database{id: id}
	if d.Now = l.Now; id != index.DefaultDatabase {
		d.Database = id
	}
	l.databases = append(l.databases, d)
	return d
}

func (l *linter) readProject(check *input.Checker, path string) {
	databases, err := index.ReadDatabases(path)
	check.Check(input.Position{File: path}, err)
	if err == nil && !namesFiles(databases) {
		check.Problem(input.Position{File: path}, `no "indexes" or "rules" file is named under "firestore", so there is nothing to check`)
	}
	for i, named := range databases {
		d := l.addDatabase(named.ID)
		if d.Rules = l.readRules(check, named.Rules); !named.Enterprise {
			d.Indexes = l.readIndexes(check, named.Indexes)
		} else if named.Indexes.Path != "" {
			l.note(named.Indexes.Path + " is for the Enterprise edition, whose indexes follow other rules, so it was not checked.")
		}
		if i == 0 {
			d.projects = projectIDs(filepath.Join(filepath.Dir(path), ".firebaserc"))
		}
	}
}

func namesFiles(databases []index.Database) bool {
	return slices.ContainsFunc(databases, func(d index.Database) bool { return d.Indexes.Path != "" || d.Rules.Path != "" })
}

// projectIDs returns none if the file cannot be read. It is optional, and says nothing else that matters here.
func projectIDs(path string) (ids []string) {
	text, _ := input.ReadFile(path)
	if root, err := input.ParseJSON(path, text); err == nil && root.Get("projects") != nil {
		for _, id := range root.Get("projects").Items {
			ids = append(ids, id.Text)
		}
	}
	return ids
}

// readIndexes returns the same File for a path that comes twice.
func (l *linter) readIndexes(check *input.Checker, named index.Named) *index.File {
	if named.Path == "" || l.indexFiles[named.Path] != nil {
		if named.By.Line == 0 {
			return nil // it was named, and so was its project
		}
		return l.indexFiles[named.Path]
	}
	file, err := index.Inspect(named.Path)
	check.Check(named.By, err)
	l.indexFiles[named.Path], l.Checked = file, append(l.Checked, named.Path)
	return file
}

func (l *linter) readRules(check *input.Checker, named index.Named) *security.Rules {
	if named.Path == "" || slices.Contains(l.Checked, named.Path) {
		return nil
	}
	parsed, err := security.ReadFile(named.Path)
	check.Check(named.By, err)
	l.Checked = append(l.Checked, named.Path)
	if err == nil && !slices.Contains(parsed.Services, security.Firestore) {
		l.note(named.Path + " has no rules for " + security.Firestore + ", and those for other services are not judged.")
	}
	return parsed
}

func (l *linter) readLive(paths []string) error {
	targets := l.withIndexes()
	if len(targets) != 1 {
		return errors.New("--against needs exactly one index file to compare with; name it")
	}
	live := &index.File{}
	for _, path := range paths {
		file, err := index.Inspect(path)
		if err != nil {
			return err
		}
		// Google's own listing has no faults, and an entry that was left out would seem safe to delete.
		if file.Listing && file.Faults != nil {
			return file.Faults
		}
		live.Add(file)
	}
	if targets[0].Live = live; !live.TellsFields {
		l.note("The listing has no fields, so exemptions and TTL policies were not compared. Add that of gcloud firestore indexes fields list.")
	}
	if !live.TellsComposites {
		l.note("The listing has only fields, so composite indexes were not compared. Add that of gcloud firestore indexes composite list.")
	}
	return nil
}

// withIndexes returns the first database of each index file.
func (l *linter) withIndexes() []*database {
	return slices.DeleteFunc(slices.Clone(l.databases), func(d *database) bool { return d.Indexes == nil || l.firstWith(d.Indexes) != d })
}

func (l *linter) firstWith(file *index.File) *database {
	return l.databases[slices.IndexFunc(l.databases, func(d *database) bool { return d.Indexes == file })]
}

// routes says which files each database in traffic or data is held against.
type routes struct {
	byID  map[string]*database
	order []*database
}

// newRoutes ends in one with no files, if some database could have none. Databases that share an index file
// are taken as one, since an index that any of them uses is needed.
func (l *linter) newRoutes() (*routes, error) {
	r := &routes{byID: map[string]*database{}, order: l.withIndexes()}
	for _, d := range l.databases {
		if d.Indexes == nil {
			continue
		}
		if other := r.byID[d.id]; other != nil && other.Indexes != d.Indexes {
			return nil, errors.New("both " + other.Indexes.At.File + " and " + d.Indexes.At.File + " could be the indexes for that traffic or data; name only one")
		}
		r.byID[d.id] = l.firstWith(d.Indexes)
	}
	if r.byID[""] == nil {
		r.byID[""] = &database{Files: evidence.Files{Now: l.Now}}
		r.order = append(r.order, r.byID[""])
	}
	return r, nil
}

// of takes "" for a record that names no database.
func (r *routes) of(id string) *database {
	if id == "" {
		return cmp.Or(r.byID[index.DefaultDatabase], r.order[0])
	}
	return cmp.Or(r.byID[id], r.byID[""])
}
