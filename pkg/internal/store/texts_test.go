package store_test

import (
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/protocol/codes"
)

func TestAnEditToEitherFileIsAnEditOfBoth(t *testing.T) {
	for name, test := range map[string]struct {
		own, latest bool
		want        string
	}{
		"own file":  {own: true, want: "ONE\ntwo\nthree\n"},
		"latest.md": {latest: true, want: "one\ntwo\nTHREE\n"},
		"both":      {own: true, latest: true, want: "ONE\ntwo\nTHREE\n"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			id := p.add("task", "", "one\ntwo\nthree")
			if test.own {
				p.edit(id, "\none\n", "\nONE\n")
			}
			if test.latest {
				p.edit("latest", "\nthree\n", "\nTHREE\n")
			}

			snap := p.resolve(id)
			if !strings.HasSuffix(snap.Body, test.want) || !p.open().Texts.MayHaveChanged(snap) {
				t.Errorf("it is read as %q", snap.Body)
			}
			p.pickUp(id, "")
			if !strings.HasSuffix(p.read(id), test.want) || p.read("latest") != p.read(id) {
				t.Errorf("the files hold %q and %q", p.read(id), p.read("latest"))
			}
		})
	}
}

func TestALatestThatNoSnapshotHasIsRescued(t *testing.T) {
	p := newProject(t)
	testenv.Write(t, p.dir, file("latest"), "Notes by hand.\n")
	s := p.open()
	snap, err := s.Refs.Resolve(t.Context(), "")
	p.must(err)

	rescued := s.WithLastingPath(t.Context(), snap)
	p.wantWarnings(s.Warnings, codes.LatestRescued)
	p.add("next", "", "notes")
	if !strings.HasSuffix(p.read(rescued.ID), "Notes by hand.\n") {
		t.Errorf("%s holds %q", rescued.ID, p.read(rescued.ID))
	}
}

func TestAFaultyLatestGivesWayToTheNewestSnapshot(t *testing.T) {
	for name, spoil := range map[string]func(older, newest string) string{
		"blank":     func(_, _ string) string { return "" },
		"outdated":  func(older, _ string) string { return older },
		"cut short": func(_, newest string) string { return newest[:len(newest)-3] },
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			older := p.add("one", "", "notes")
			newest := p.add("two", "", "more notes")
			testenv.Write(t, p.dir, file("latest"), spoil(p.read(older), p.read(newest)))

			snap := p.resolve("latest")
			p.wantWarnings(&snap.Notices, codes.LatestStale)
			if string(snap.Data) != p.read(newest) {
				t.Errorf("got %q", snap.Data)
			}
		})
	}
}

func TestTheVaultStandsInForAMissingOrEmptyFile(t *testing.T) {
	p := newProject(t)
	oldest := p.add("oldest", "", "notes")
	missing := p.add("missing", "", "notes")
	emptied := p.add("emptied", "", "notes")
	p.add("newest", "", "notes")
	p.remove(file(missing))
	testenv.Write(t, p.dir, file(emptied), "")

	p.wantWarnings(&p.resolve(missing).Notices, codes.SnapshotMissing)
	p.wantWarnings(&p.resolve(emptied).Notices, codes.SnapshotDamaged)
	s := p.open()
	s.Catalog.WarnOfNewer(p.resolve(oldest))
	p.wantWarnings(s.Warnings, codes.SnapshotDamaged, codes.SnapshotMissing)
}

func TestAnEditInAnotherWorktreeOutlivesIt(t *testing.T) {
	p := newProject(t)
	side := p.worktree("side")
	id := side.add("task", "", "first notes")
	side.edit(id, "first", "edited")

	p.add("other", "", "notes")
	side.remove(".agent")
	if body := p.resolve(id).Body; !strings.Contains(body, "edited") {
		t.Errorf("got %q", body)
	}
}
