package index_test

import (
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/firedrill/firedrill/target/index"
)

func TestReadProject(t *testing.T) {
	const plain = `{"firestore": {"rules": "firestore.rules", "indexes": "a.json"}}`
	inUTF16 := func(order binary.ByteOrder) string {
		encoded, _ := binary.Append(nil, order, utf16.Encode([]rune("\ufeff"+plain)))
		return string(encoded)
	}
	folder := t.TempDir()
	write := func(name, text string) string {
		path := filepath.Join(folder, name)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	const indexes = `{"indexes": [{"collectionGroup": %q, "fields": [{"fieldPath": "x", "order": "ASCENDING"}, {"fieldPath": "y", "order": "ASCENDING"}]}]}`
	write("a.json", fmt.Sprintf(indexes, "a"))
	absolute := write("b.json", fmt.Sprintf(indexes, "b"))
	write("broken.json", `{"indexes": 1}`)
	onlyA := map[string]string{"(default)": "a"}

	for name, c := range map[string]struct {
		text    string
		want    map[string]string // the collection of each database's one index
		problem string
	}{
		"one database":    {text: plain, want: onlyA},
		"byte order mark": {text: "\ufeff" + plain, want: onlyA},
		"UTF-16 LE":       {text: inUTF16(binary.LittleEndian), want: onlyA},
		"UTF-16 BE":       {text: inUTF16(binary.BigEndian), want: onlyA},
		"several databases": {
			text: `{"firestore": [{"database": "(default)", "indexes": "a.json"}, {"database": "eu", "indexes": "./b.json"}, {"database": "bare"}]}`,
			want: map[string]string{"(default)": "a", "eu": "b"},
		},
		"deploy target":      {text: `{"firestore": [{"target": "main", "indexes": "b.json"}]}`, want: map[string]string{"": "b"}},
		"absolute path":      {text: fmt.Sprintf(`{"firestore": {"indexes": %q}}`, absolute), want: map[string]string{"(default)": "b"}},
		"no firestore key":   {text: `{"hosting": {}}`},
		"no indexes key":     {text: `{"firestore": {"rules": "firestore.rules"}}`},
		"missing index file": {text: `{"firestore": {"indexes": "gone.json"}}`, problem: "gone.json"},
		"broken index file":  {text: `{"firestore": {"indexes": "broken.json"}}`, problem: "broken.json:1"},
		"not a path":         {text: `{"firestore": {"indexes": 1}}`, problem: "the path of a file"},
		"not JSON":           {text: `{"firestore"`, problem: "not valid JSON"},
	} {
		configs, err := index.ReadProject(write("firebase.json", c.text))
		if err != nil || c.problem != "" {
			if err == nil || c.problem == "" || !strings.Contains(err.Error(), c.problem) {
				t.Errorf("%s: got error %v, want %q", name, err, c.problem)
			}
			continue
		}
		got := map[string]string{}
		for id, config := range configs {
			got[id] = config.Composites[0].Collection
		}
		if !maps.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
