package vault

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

func TestReadingCreatesNothing(t *testing.T) {
	s := newSite(t)
	s.read(func(r *Records) {
		state, err := r.State("a")
		if state != nil || err != nil || r.Archived("a") || r.Loaded("a") || r.Held("chat") != "" {
			t.Errorf("there are records: %v, %v", state, err)
		}
	})
	equal(t, "a place exists", exists(t, s.vault) || exists(t, s.state), false)
	equal(t, "problems", s.problems, nil)
}

func TestWhatIsSavedIsReadByTheNextCall(t *testing.T) {
	s := newSite(t)
	e := entry("a", "work")
	e.Lacking = []changes.Path{"gone.go"}
	e.KeepsCommits = true
	e.Root = "/project"
	s.save(e, Entry{ID: "bare", Snapshot: []byte("# bare")})

	s.read(func(r *Records) {
		state, err := r.State("a")
		must(t, err)
		equal(t, "state", state, e.State)
		equal(t, "has its work", hasWork(r, "a"), true)
		equal(t, "lacking", r.Lacking("a"), e.Lacking)
		equal(t, "roots", r.Roots(), []string{"/project"})
		equal(t, "saved", r.SavedIDs(), []string{"a"})
		equal(t, "bytes of work", r.Bulk().SavedWork, int64(len("work")))
		for id, want := range map[string]bool{"a": true, "bare": false} {
			equal(t, id, []bool{r.HasState(id), r.LacksAny(id), r.KeepsCommits(id)}, []bool{want, want, want})
		}

		folder, found := r.FindCopy("a")
		equal(t, "has an own copy", found && folder.Own, true)
		copies, err := folder.Open()
		must(t, err)
		defer copies.Close()
		info, err := copies.Stat("a.md")
		must(t, err)
		equal(t, "the copy's time", info.ModTime().UTC(), noon)
	})
	equal(t, "version", testenv.Read(t, s.vault, "VERSION"), "1\n")
	equal(t, "problems", s.problems, nil)
}

func TestTheRecordsOfEachReleaseOpen(t *testing.T) {
	for release, want := range map[string]struct{ saved, archived string }{
		"release-1": {saved: "261225-1037-import-2", archived: "261225-1037-import"},
		"release-2": {saved: "261229-0817-cart-2", archived: "261229-0817-logo"},
		"release-3": {saved: "270104-1457-cart-2", archived: "270104-1457-logo"},
	} {
		s := newSite(t)
		must(t, os.CopyFS(s.vault, os.DirFS(filepath.Join("../../../../testdata", release, "vault"))))
		s.read(func(r *Records) {
			equal(t, release+" has its work", hasWork(r, want.saved), true)
			equal(t, release+" has its mark", r.Archived(want.archived), true)
		})
		equal(t, "problems", s.problems, nil)
	}
}

func TestWhatStayedAtASendOfRelease3IsRead(t *testing.T) {
	s := newSite(t)
	must(t, os.CopyFS(s.vault, os.DirFS("../../../../testdata/release-3/vault")))
	s.read(func(r *Records) { equal(t, "stayed", r.Stayed("270104-1457-cart-2"), []changes.Path{"tax.txt"}) })
}

func TestNoStateAppearsBeforeItsContent(t *testing.T) {
	s := newSite(t)
	testenv.Write(t, s.vault, "objects/"+sum("work")+"/in-the-way", "")

	s.write(func(w *Writer) error {
		equal(t, "it fails", w.Save(entry("a", "work")) != nil, true)
		return nil
	})
	s.read(func(r *Records) {
		_, hasCopy := r.FindCopy("a")
		equal(t, "has a state or a copy", r.HasState("a") || hasCopy, false)
	})
	leftovers, err := os.ReadDir(filepath.Join(s.vault, "tmp"))
	must(t, err)
	equal(t, "temporary files", len(leftovers), 0)
}

func TestTheNextWriterClearsWhatAKilledOneLeft(t *testing.T) {
	s := newSite(t)
	testenv.Write(t, s.vault, "tmp/0", "half")
	s.save(entry("a", "work"))
	s.read(func(r *Records) { equal(t, "has its work", hasWork(r, "a"), true) })
}

func TestDamagedContentIsRefusedUntilItIsSavedAgain(t *testing.T) {
	s := newSite(t)
	s.save(entry("a", "work"))
	testenv.Write(t, s.vault, "objects/"+sum("work"), "other")
	s.read(func(r *Records) {
		_, err := r.Object(sum("work"))
		equal(t, "damaged", fmt.Sprint(err), "it does not match its hash")
		_, err = r.Object(sum("never saved"))
		equal(t, "missing", fmt.Sprint(err), "it is missing from the records")
	})

	s.save(entry("b", "work"))
	s.read(func(r *Records) { equal(t, "has its work", hasWork(r, "a"), true) })
}

func TestWhatCannotBeReadIsReported(t *testing.T) {
	s := newSite(t)
	testenv.Write(t, s.vault, "on-branch", "a file in the place of a folder", "lacking/a", "{", "saved/a.json", "{")
	s.read(func(r *Records) {
		r.OnBranch()
		r.Lacking("a")
		_, err := r.State("a")
		equal(t, "the state is damaged", strings.Contains(fmt.Sprint(err), "a.json is damaged"), true)
	})
	equal(t, "problems", len(s.problems), 2)
}

func TestAPlaceOfAnotherVersionIsLeftAlone(t *testing.T) {
	for version, want := range map[string]string{"2\n": "upgrade handoff", "x": "VERSION is damaged"} {
		s := newSite(t)
		testenv.Write(t, s.vault, "VERSION", version, "archived/a", "")
		s.write(func(w *Writer) error {
			equal(t, "the vault failed", w.VaultFailed() && !w.HasVault(), true)
			equal(t, "a delete is refused", w.CanDelete("a") != nil, true)
			return w.Save(entry("a", "work"))
		})
		s.read(func(r *Records) { equal(t, "only the local place is read", hasWork(r, "a") && !r.Archived("a"), true) })

		equal(t, "the problem says "+want, strings.Contains(fmt.Sprint(s.problems), want), true)
		equal(t, "the vault was written", exists(t, s.vault, "saved"), false)
	}
}

func TestPickupsAreInOrderAndOutliveATornLine(t *testing.T) {
	s := newSite(t)
	first := Pickup{Agent: "codex", At: noon}
	second := Pickup{Agent: "claude-code", Model: "m", At: noon.Add(time.Hour)}
	testenv.Write(t, s.vault, "pickups/a", `{"agent":"tor`)
	s.write(func(w *Writer) error { return errors.Join(w.AddPickup("a", second), w.AddPickup("a", first)) })

	s.read(func(r *Records) {
		equal(t, "pickups", r.Pickups("a"), []Pickup{first, second})
		equal(t, "loaded", r.Loaded("a") && !r.Loaded("b"), true)
	})
}

func TestOnlyTheMarksOfAFinishedTaskHoldATime(t *testing.T) {
	s := newSite(t)
	s.write(func(w *Writer) error {
		return errors.Join(w.Archive(noon, "set-aside"), w.Finish(noon, "a", "b", "c"), w.Unarchive("c"))
	})
	s.read(func(r *Records) {
		finished := r.Finished()
		equal(t, "finished together", len(finished) == 2 && finished["a"].Equal(finished["b"]), true)
		equal(t, "archived at", r.ArchivedAt("set-aside").UTC(), noon)
		equal(t, "unarchived", !r.Archived("c") && r.ArchivedAt("c").IsZero(), true)
	})
}

func TestAReaderSeesItsWritersChangesAfterManyQuestions(t *testing.T) {
	s := newSite(t)
	s.write(func(w *Writer) error { return w.Archive(noon, "150") })
	s.read(func(r *Records) {
		archived := func() (ids []int) {
			for n := range 200 {
				if r.Archived(fmt.Sprint(n)) {
					ids = append(ids, n)
				}
			}
			return ids
		}
		equal(t, "at first", archived(), []int{150})
		s.write(func(other *Writer) error { return other.Archive(noon, "160") })

		w, err := r.Begin(t.Context())
		must(t, err)
		defer w.End()
		equal(t, "under the lock", archived(), []int{150, 160})
		must(t, w.Archive(noon, "170"))
		equal(t, "after a new mark", archived(), []int{150, 160, 170})
		must(t, w.Unarchive("150"))
		equal(t, "after a removal", archived(), []int{160, 170})
	})
}

func TestAnEditKeepsTheEarlierTexts(t *testing.T) {
	s := newSite(t)
	s.save(entry("a", "first"))
	s.write(func(w *Writer) error {
		must(t, w.ReplaceCopy("a", []byte("# first"), []byte("# edited"), noon))
		text, err := w.OwnCopy("a")
		equal(t, "copy", string(text), "# edited")
		return errors.Join(err, w.KeepEarlier("a", []byte("# first"), []byte("# latest")))
	})
	s.read(func(r *Records) { equal(t, "earlier texts", len(r.EarlierCopies("a")), 2) })
}

func TestEachWorkspaceHasItsOwnAmendedLatest(t *testing.T) {
	s := newSite(t)
	check := func(s *site, want string, wantErr error) {
		t.Helper()
		s.read(func(r *Records) {
			if text, _, err := r.AmendedLatest(); string(text) != want || !errors.Is(err, wantErr) {
				t.Errorf("got %q, %v", text, err)
			}
		})
	}

	s.write(func(w *Writer) error { return w.SetAmendedLatest([]byte("amended")) })
	check(s, "amended", nil)
	check(s.worktree(), "", fs.ErrNotExist)
	s.write(func(w *Writer) error { return w.SetAmendedLatest(nil) })
	check(s, "", fs.ErrNotExist)
}
