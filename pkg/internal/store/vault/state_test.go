package vault

import (
	"encoding/json"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// FuzzParseState checks that a state which is accepted names only paths that
// are safe to write, and survives being stored again.
func FuzzParseState(f *testing.F) {
	sum := strings.Repeat("a", 64)
	id := strings.Repeat("b", 40)
	f.Add([]byte(`{"created":"2026-01-01T00:00:00Z","git":{"branch":"main","commit":"` + id + `"},"work":[` +
		`{"path":"\"bad\\xff\"","kind":"absent","base":{"mode":33188,"id":"` + id + `"}},` +
		`{"path":"d/f","kind":"file","perm":420,"size":1,"sha256":"` + sum + `","blobs":["` + id + `"],` +
		`"saved":true,"staged":{"kind":"link"}}` +
		`],"key_files":[{"path":"k","kind":"special"}],"keys":["d"]}`))
	f.Add([]byte(`{"created":"2026-01-01T00:00:00Z","work":[{"path":"../.git/x","kind":"file"}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		state, err := ParseState(data)
		if err != nil {
			return
		}
		for _, file := range state.Work {
			path := string(file.Path)
			entersGit := strings.Contains(strings.ToLower("/"+path+"/"), "/.git/")
			if file.Kind != "special" && (!filepath.IsLocal(path) || entersGit) {
				t.Fatalf("%q was accepted", path)
			}
		}
		for _, sum := range state.Objects() {
			if len(sum) != 64 || filepath.Base(sum) != sum {
				t.Fatalf("the object %q was accepted", sum)
			}
		}

		stored, err := json.Marshal(state)
		if err != nil {
			return // a year or a zone that RFC 3339 cannot write
		}
		again, err := ParseState(stored)
		if err != nil || !reflect.DeepEqual(again.Objects(), state.Objects()) || len(again.Work) != len(state.Work) {
			t.Fatalf("%s: %v", stored, err)
		}
		for i, file := range state.Work {
			if again.Work[i].Path != file.Path {
				t.Fatalf("%q came back as %q", file.Path, again.Work[i].Path)
			}
		}
	})
}

// FuzzFingerprints checks that a file from a branch never claims saved content, and can be written again.
func FuzzFingerprints(f *testing.F) {
	f.Add([]byte(`{"handoff_fingerprints":1,"state":{"created":"2026-01-01T00:00:00Z","repos":[{"path":"lib"}],` +
		`"work":[{"path":"f","kind":"file","sha256":"` + strings.Repeat("a", 64) + `","saved":true}],` +
		`"blind_spots":[{"path":"d","why":"w"}],"checks":[{"command":"make","result":"failed"}]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		state, err := ParseFingerprints(data)
		if err != nil {
			return
		}
		if objects := state.Objects(); len(objects) > 0 {
			t.Errorf("%q count as saved", objects)
		}
		if stored, err := FormatFingerprints(state); err == nil {
			if _, err := ParseFingerprints(stored); err != nil {
				t.Errorf("%s: %v", stored, err)
			}
		}
	})
}
