package security

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

var today = time.Date(2026, 5, 1, 0, 0, 0, 0, time.UTC)

const frame = `rules_version = '2';
function yes() { return true }
service cloud.firestore {
  match /databases/{database}/documents {
    function signedIn() { return request.auth != null; }
    function owns(id) { return signedIn() && request.auth.uid == id; }
    function same(x) { let y = x; return y }
    function loop() { return loop() || loop() }
    match /c/{id} {
      // allow write: if true;
      /* allow write; */
      allow write: if %s;
      function later() { return yes(); }
    }
  }
}`

func TestWhoIsAdmitted(t *testing.T) {
	for want, conditions := range map[string][]string{
		"anyone": {
			"true", "!false", "1 == 1", "'a' != \"b\"", "yes()", "later()", "same(true)", "owns(id) || true", "debug(true)", "2 > -1 || true", "0x1F == id || .5 < 1",
			"request.auth == null || signedIn()", "false ? false : true", "request.time < timestamp.date(2026, 6, 1)", "request.time > timestamp.value(0)",
			"get(/databases/$(database)/documents/a/$(request.auth.uid)).data.x in ['a', {'k': 1}] || yes()",
		},
		"signed in": {"signedIn()", "request.auth.uid != null", "null != request.auth", "request.auth.uid != ''", "same(request.auth) != null", "!(request.auth == null)"},
		"no one": {
			"false", "owns(id)", "same(false)", "undefined()", "loop()", "yes(1)", "true && resource.data.public", "request.auth.token.admin == true",
			"request.auth.uid != 'blocked'", "request.time < timestamp.date(2026, 4, 1)", "'// true' == id", "request.resource.data.tags[0:2].size() % 2 == 0",
			"signedIn() && exists(/databases/(default)/documents/admins/$(request.auth.uid))", "request.resource.data.n is int", "b'x' == id",
		},
	} {
		for _, condition := range conditions {
			rules, err := Parse("f", fmt.Appendf(nil, frame, condition))
			if err != nil || len(rules.Allows) != 1 {
				t.Errorf("%s: %v, %v", condition, rules, err)
				continue
			}
			got, allow := "no one", rules.Allows[0]
			if anyone, _ := allow.Admits(Stranger{At: today}); anyone {
				got = "anyone"
			} else if user, _ := allow.Admits(Stranger{At: today, SignedIn: true}); user {
				got = "signed in"
			}
			if where := fmt.Sprint(allow.Position, allow.Path, allow.Methods); got != want || where != "f:12:7 [c {id}] [create update delete]" {
				t.Errorf("%s admits %s, want %s; at %s", condition, got, want, where)
			}
		}
	}
}

func TestPaths(t *testing.T) {
	for path, want := range map[string]string{
		"/databases/{d}/documents":                      "false  false",
		"/databases/{d}/documents/{document}":           "false  true",
		"/databases/{d}/documents/users":                "false users false",
		"/databases/{d}/documents/a/b/b/{id}":           "true b false",
		"/databases/{d}/documents/a/{x}/{rest=**}":      "true a false",
		"/databases/{d}/documents/{path=**}/posts/{id}": "true posts false",
		"/databases/{all=**}":                           "true  true",
	} {
		rules, err := Parse("f", []byte("service cloud.firestore { match "+path+" { allow write } }"))
		if err != nil {
			t.Fatal(err)
		}
		if allow := rules.Allows[0]; fmt.Sprintf("%t %s %t", allow.Reaches(), allow.Collection(), allow.Everything()) != want {
			t.Errorf("%s: %v, %q, %v; want %s", path, allow.Reaches(), allow.Collection(), allow.Everything(), want)
		}
	}
}

func TestOtherServicesAreLeftOut(t *testing.T) {
	rules, err := Parse("f", []byte("service firebase.storage { match /b/{bucket}/o { match /{all=**} { allow read, write } } }"))
	if err != nil || len(rules.Allows) != 0 {
		t.Error(rules, err)
	}
}

func TestErrorsSayWhereAndWhy(t *testing.T) {
	const open = "service cloud.firestore {\n match /a/{b} {\n"
	for text, want := range map[string]string{
		"":                            "f:1:1: the file is empty",
		open:                          "f:3:1: not valid security rules: expected \"match\", \"allow\", \"function\" or \"}\", found the end of the file",
		open + "allow writes;}}":      "f:3:7: not valid security rules: expected read, write",
		open + "allow read: true;}}":  `f:3:13: not valid security rules: expected "if", found "true"`,
		open + "allow read: if a &&;": `f:3:20: not valid security rules: expected a value, found ";"`,
		open + "/* allow":             "f:3:1: this comment is not closed",
		open + "allow read: if " + strings.Repeat("(", 1e6): "nested more than 100 levels",
		open + "allow read: if " + strings.Repeat("!", 1e6): "nested more than 100 levels",
	} {
		if _, err := Parse("f", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q gives %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(fmt.Sprintf(frame, "owns(id) || get(/a/$(b)).data[1:2] == {'a': -1.5e3} ? request.time < timestamp.date(1, 2, 3) : b'x'"))
	f.Fuzz(func(t *testing.T, text string) {
		rules, err := Parse("f", []byte(text))
		if err != nil {
			return
		}
		for _, allow := range rules.Allows {
			if allow.Admits(Stranger{At: today}); len(allow.Methods) == 0 || allow.Line == 0 {
				t.Errorf("accepted %+v", allow)
			}
		}
	})
}
