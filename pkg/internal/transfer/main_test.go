package transfer

import (
	"encoding/hex"
	"errors"
	"testing"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/protocol/codes"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const testID = "260309-1642-cache"

// The modes of entries in git's trees.
const (
	modeFile   = "100644"
	modeFolder = "40000"
)

// must returns the result of a call that has to succeed.
func must[T any](v T, err error) T {
	mustDo(err)
	return v
}

func mustDo(err error) {
	if err != nil {
		panic(err)
	}
}

// expectCode fails unless err has the code or, if the code is empty, is nil.
func expectCode(t *testing.T, err error, want codes.Code) {
	t.Helper()
	if want == "" && err != nil {
		t.Errorf("got %v, want no error", err)
	}
	if want != "" && !errors.Is(err, want) {
		t.Errorf("got %v, want the code %s", err, want)
	}
}

// scratchOver opens a scratch repository over the repository at dir, until the test ends.
func scratchOver(t *testing.T, dir string) *scratchRepo {
	repo := must(git.Locate(dir, ""))
	s := must(openScratchRepo(t.Context(), repo, nil))
	t.Cleanup(s.close)
	return s
}

// rawEntry returns an entry of a tree object, whether or not git would accept it.
func rawEntry(mode, name, id string) string {
	return mode + " " + name + "\x00" + string(must(hex.DecodeString(id)))
}

// commitOf writes a commit with no parent, whose tree has these raw entries.
func commitOf(s *scratchRepo, entries string) string {
	const identity = "a <a@example.invalid> 0 +0000"
	tree := must(s.writeObject("tree", []byte(entries)))
	text := "tree " + tree + "\nauthor " + identity + "\ncommitter " + identity + "\n\nx\n"
	return must(s.writeObject("commit", []byte(text)))
}
