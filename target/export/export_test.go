package export

import (
	"bytes"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/document"
	. "github.com/firedrill/firedrill/target/document/documenttest"
	"github.com/firedrill/firedrill/target/wire"
)

var demo = wire.DatabaseOf("demo", defaultDatabase)

var everyKind = M{
	"null": nil, "bools": A{true, false}, "ints": A{0, math.MinInt, math.MaxInt},
	"doubles": A{1.0, math.Inf(-1), math.Copysign(0, -1), math.NaN()}, "times": A{time.UnixMicro(-1), time.UnixMicro(1700000000123456)},
	"strings": A{"", "é\x00"}, "bytes": A{[]byte{}, []byte("text"), []byte{0xff}}, "point": Geo{-1.5, 0},
	"reference": Ref("a/b/c/d"), "foreign": Ref("projects/other/databases/named/documents/a/b"),
	"empty array": A{}, "one": A{nil}, "empty map": M{}, "vector": Vector{1, -2.5},
	"a.b": M{"list": A{M{"vector": Vector{0}}, M{}}, "none": A{}},
}

func doc(name string, fields M) target.Document {
	return target.Document{Name: document.NameOf(name), Fields: Fields(fields)}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func exported(t *testing.T, documents ...target.Document) (folder string) {
	t.Helper()
	folder = t.TempDir()
	must(t, Write(folder, DefaultName, map[wire.Database][]target.Document{demo: documents}))
	return folder
}

func read(folder string, into wire.Database) (map[string]document.Fields, error) {
	got := map[string]document.Fields{}
	return got, Read(folder, into, func(name document.Name, fields document.Fields) error {
		got[name.String()] = fields
		return nil
	})
}

func wantNames(t *testing.T, folder string, into wire.Database, want string) {
	t.Helper()
	got, err := read(folder, into)
	if names := strings.Join(slices.Sorted(maps.Keys(got)), " "); err != nil || names != want {
		t.Errorf("%s gets %q, %v; want %q", into, names, err, want)
	}
}

func put(t *testing.T, path string, content []byte) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, content, 0o600))
}

func TestRoundTrip(t *testing.T) {
	deep := M{"leaf": 1}
	for range document.MaxNesting - 1 {
		deep = M{"m": deep}
	}
	documents := []target.Document{doc("a/b", everyKind), doc("a/b/c/é", M{}), doc("a/deep", deep), doc("a/long", M{"s": strings.Repeat("x", 100_000)})}
	got, err := read(exported(t, documents...), wire.DatabaseOf("another", defaultDatabase))
	must(t, err)
	for _, d := range documents {
		if fields, ok := got[d.Name.String()]; !ok || !bytes.Equal(fields, d.Fields) {
			t.Errorf("%s came back as %.400q, want %.400q", d.Name, fields, d.Fields)
		}
	}
	wantNames(t, exported(t), demo, "")
}

// A round trip passes whatever the form is. These are the forms that Google's emulator writes and reads.
func TestEmulatorForms(t *testing.T) {
	long := strings.Repeat("x", 2000)
	for want, value := range map[string]any{
		"z\x12\x08\x1f\x1a\x01v \x01*\x09!\x00\x00\x00\x00\x00\x00\xf0?": Vector{1},
		"z\xdb\x0f\x1a\x01v \x00*\xd3\x0f\x1a\xd0\x0f" + long:            long,
	} {
		if got := appendField(nil, demo, []byte("v"), Value(value)); string(got) != want {
			t.Errorf("got %.40q, want %.40q", got, want)
		}
	}
}

func TestVectorAsAnEntity(t *testing.T) {
	for _, coordinates := range []any{A{1.0, 2.0}, Vector{1, 2}} {
		got, err := read(exported(t, doc("a/b", M{"v": M{"__vector__": coordinates}})), demo)
		if err != nil || !bytes.Equal(got["a/b"], Fields(M{"v": Vector{1, 2}})) {
			t.Errorf("%T came back as %q, %v", coordinates, got, err)
		}
	}
}

func TestEachDatabaseHasOneSource(t *testing.T) {
	folder, second := t.TempDir(), wire.DatabaseOf("second", defaultDatabase)
	must(t, Write(folder, DefaultName, map[wire.Database][]target.Document{
		demo: {doc("c/demo", nil)}, second: {doc("c/second", nil)}, wire.DatabaseOf("demo", "named"): {doc("c/named", nil)},
	}))
	wantNames(t, folder, demo, "c/demo")
	wantNames(t, folder, second, "c/second")
	wantNames(t, folder, wire.DatabaseOf("third", defaultDatabase), "c/demo")
	wantNames(t, folder, wire.DatabaseOf("third", "named"), "c/named")
	wantNames(t, folder, wire.DatabaseOf("demo", "unknown"), "")
}

func TestDamageIsReported(t *testing.T) {
	folder := exported(t, doc("a/1", M{"n": 1}), doc("a/2", M{"n": 2}))
	for _, file := range []string{DefaultName + metadataSuffix, partition + dataFile} {
		path := filepath.Join(folder, DefaultName, file)
		whole, err := os.ReadFile(path)
		must(t, err)
		for i := range whole {
			flipped := bytes.Clone(whole)
			flipped[i] ^= 0x10
			for damage, content := range map[string][]byte{"cut": whole[:i], "changed": flipped} {
				put(t, path, content)
				if got, err := read(folder, demo); err == nil || !strings.Contains(err.Error(), path) || len(got) > 0 {
					t.Fatalf("%s %s at byte %d: %d documents, %v", file, damage, i, len(got), err)
				}
			}
		}
		must(t, os.Remove(path))
		if _, err := Database(folder); err == nil {
			t.Errorf("no error without %s", file)
		}
		put(t, path, whole)
	}
}

func TestNeighboursAreNotRead(t *testing.T) {
	folder := exported(t, doc("a/1", nil))
	put(t, filepath.Join(folder, DefaultName+"_old", dataFile), []byte("not a log at all"))
	put(t, filepath.Join(folder, scratchPrefix+"1", "new", DefaultName+metadataSuffix), nil)
	wantNames(t, folder, demo, "a/1")
	t.Chdir(filepath.Join(folder, DefaultName))
	wantNames(t, ".", demo, "a/1")
}

func TestWriteReplacesOnlyAnExport(t *testing.T) {
	next := map[wire.Database][]target.Document{demo: {doc("a/2", nil)}}
	folder := exported(t, doc("a/1", nil))
	must(t, Write(folder, DefaultName, next))
	wantNames(t, folder, demo, "a/2")

	for what, c := range map[string]struct{ folder, file string }{
		"a file":              {t.TempDir(), ""},
		"a folder":            {t.TempDir(), "notes.txt"},
		"a look-alike":        {t.TempDir(), "output-1"},
		"a folder of exports": {t.TempDir(), "monday/monday" + metadataSuffix},
		"an export and more":  {folder, "all_namespaces/notes.txt"},
	} {
		path := filepath.Join(c.folder, DefaultName, c.file)
		put(t, path, []byte("mine"))
		err := Write(c.folder, DefaultName, next)
		if content, _ := os.ReadFile(path); err == nil || string(content) != "mine" {
			t.Errorf("over %s: %v, and the file holds %q", what, err, content)
		}
	}
}

// FuzzEntity starts below the log's checksums, which random bytes would never pass.
func FuzzEntity(f *testing.F) {
	for name, value := range everyKind {
		f.Add(appendEntity(nil, demo, document.NameOf("a/b"), Fields(M{name: value})))
	}
	f.Fuzz(func(t *testing.T, encoded []byte) {
		e, err := decodeEntity(encoded)
		if err != nil || e.name.Check() != nil {
			return
		}
		fields, err := e.database.Fields(e.fields)
		if err != nil {
			return
		}
		if !fields.Valid() {
			t.Fatalf("malformed fields %q", fields)
		}
		_, err = decodeEntity(appendEntity(nil, demo, e.name, fields))
		must(t, err)
	})
}
