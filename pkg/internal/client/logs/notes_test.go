package logs

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func save(t *testing.T, n Note) {
	t.Helper()
	if err := n.Save(); err != nil {
		t.Fatal(err)
	}
}

func TestANoteKeepsItsStoredForm(t *testing.T) {
	state := testenv.Dir(t)
	t.Setenv("XDG_STATE_HOME", state)
	note := Note{Workspace: "a", Client: "pi", Session: "b", Stop: Limit, At: time.Unix(0, 0).UTC()}
	save(t, note)
	save(t, Note{Workspace: "a", Session: "b"}) // which has no Stop, and so replaces nothing

	const want = `{"workspace":"a","client":"pi","session":"b","stop":"limit","at":"1970-01-01T00:00:00Z"}`
	folder := filepath.Join(state, "handoff/notes/ca978112ca1bbdcafac231b3")
	if got := testenv.Read(t, folder, "3e23e8160039594a33894f65.json"); got != want {
		t.Errorf("got %s", got)
	}

	testenv.Write(t, folder, "damaged.json", "{")
	if got := LatestNotes("a", maxNotes); len(got) != 1 || got[0] != note {
		t.Errorf("got %+v", got)
	}
}

func TestOnlySoManyNotesAreKept(t *testing.T) {
	workspace := testenv.Dir(t)
	for i := range maxNotes + 3 {
		save(t, Note{Workspace: workspace, Session: fmt.Sprint(i)})
	}
	if got := LatestNotes(workspace, 100); len(got) != maxNotes {
		t.Errorf("%d are kept", len(got))
	}
}

func TestAMarkIsClaimedAndTakenOnce(t *testing.T) {
	testenv.Need(t, testenv.FineTimes)
	note := Note{Workspace: testenv.Dir(t), Session: "s"}
	if err := errors.Join(note.Claim(".a", []byte("x")), note.Claim(".b", nil)); err != nil {
		t.Fatal(err)
	}
	if err := note.Claim(".a", nil); !errors.Is(err, fs.ErrExist) {
		t.Errorf("the second time: %v", err)
	}
	if content, isSet := note.Marked(".a"); string(content) != "x" || !isSet || !note.Take(".a") || note.Take(".a") {
		t.Errorf("got %q, %t", content, isSet)
	}

	time.Sleep(20 * time.Millisecond) // for systems with a coarse clock
	for i := range maxNotes {
		save(t, Note{Workspace: note.Workspace, Session: fmt.Sprint(i)})
	}
	if _, isSet := note.Marked(".b"); isSet {
		t.Error("a mark has outlived its note")
	}
}
