package changes

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/protocol"
)

func savedFile(path Path) File {
	return File{Path: path, Content: Content{Kind: Regular, Perm: 0o644, Size: 1, SHA256: fsutil.Sum(nil), Saved: true}}
}

func TestAStateThatCouldNotHaveBeenMadeIsRefused(t *testing.T) {
	for want, spoil := range map[string]func(s *State){
		"leaves the workspace, or enters": func(s *State) { s.Work[1].Path = "/b" },
		"enters .git":                     func(s *State) { s.KeyFiles = []File{savedFile(".git/config")} },
		"listed twice":                    func(s *State) { s.Work[1].Path = "a" },
		"passes through the link":         func(s *State) { s.Work[1].Path = "a/b" },
		"too long":                        func(s *State) { s.Work[1].Path = Path(strings.Repeat("b", 5000)) },
		"malformed base":                  func(s *State) { s.Work[0].Base.ID = "--option" },
		"`a` has a malformed fingerprint": func(s *State) { s.Work[0].SHA256 = "../elsewhere" },
		"`b` has a malformed fingerprint": func(s *State) { s.Work[1].Blobs = []string{"HEAD"} },
		"or one past the limits":          func(s *State) { s.Work[0].Size = MaxFileBytes + 1 },
		"`--all` is not a commit id":      func(s *State) { s.Git = &Head{Commit: "--all"} },
		"`x` is not a commit id":          func(s *State) { s.Repos[0].Stashes = []git.StashMark{{ID: "x"}} },
		"the repository `..` leaves":      func(s *State) { s.Repos[0].Path = ".." },
		"more than 64 repositories":       func(s *State) { s.Repos = make([]Member, MaxMembers+1) },
		"the folder `../up` leaves":       func(s *State) { s.Folder = "../up" },
		"checks are malformed":            func(s *State) { s.Checks = []protocol.Check{{Command: "two\nlines"}} },
	} {
		s := &State{Repos: []Member{{Path: "lib"}}, Work: []File{savedFile("a"), savedFile("b")}}
		if err := s.Check(); err != nil {
			t.Fatal(err)
		}
		spoil(s)
		if err := s.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnyNameSurvivesBeingStored(t *testing.T) {
	want := State{Work: []File{savedFile(`"quoted"`), savedFile("plain"), savedFile("raw\xff")}}

	var got State
	if err := json.Unmarshal(must(json.Marshal(want)), &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, with the error %v", got, err)
	}
}

func TestAStateThatListsNoMembersAtAllIsOfTheFirstRelease(t *testing.T) {
	for stored, want := range map[string]bool{`{"work":[]}`: false, `{"repos":[],"work":[]}`: true} {
		var s State
		if err := json.Unmarshal([]byte(stored), &s); err != nil || s.IsThorough() != want {
			t.Errorf("%s is thorough: %t, with the error %v", stored, s.IsThorough(), err)
		}
	}
}

func TestAMembersPartOfAStateHasItsOwnPaths(t *testing.T) {
	s := &State{
		Git:   &Head{Branch: "main"},
		Repos: []Member{{Path: "lib", Head: Head{Branch: "topic"}}, {Path: "lib/inner"}},
		Work:  []File{savedFile("lib/a"), savedFile("library/b")},
		Keys:  []Path{"lib", "lib/docs"},
	}

	part := s.Within("lib")

	if part.Git.Branch != "topic" || !slices.Equal(part.MemberPaths(), []string{"inner"}) ||
		!slices.Equal(Names(part.Work), []string{"a"}) || !slices.Equal(part.Keys, []Path{"docs"}) {
		t.Errorf("the part is %+v", part)
	}
	for name, want := range map[string]Path{"lib": ".", "library/b": ".", "lib/a": "lib", "lib/inner/c": "lib/inner"} {
		if got := s.RepoOf(name).Path; got != want {
			t.Errorf("%s lies in %s, want %s", name, got, want)
		}
	}
}

func TestEachBlindSpotIsListedOnce(t *testing.T) {
	nested := File{Path: "nested", Content: Content{Kind: Nested}}
	s := &State{Blind: []BlindSpot{{Path: ".", Why: "is odd"}}, Work: []File{savedFile("a"), nested}}
	s.KeyFiles = s.Work

	spots := s.BlindSpots()

	if len(spots) != 2 || spots[0].String() != "The workspace is odd" || spots[1].Path != "nested" {
		t.Errorf("they are %q", spots)
	}
}
