package vault

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func TestPruningKeepsFingerprintsAndSharedContent(t *testing.T) {
	s := newSite(t)
	s.save(entry("old", "old"), entry("twin", "shared"), entry("kept", "shared"))
	s.write(func(w *Writer) error {
		must(t, w.MarkCommitsKept("old"))
		must(t, w.Prune([]string{"old", "twin"}, []string{"old"}))
		saved, held := w.Prunable()
		equal(t, "what is left to prune", append(saved, held...), []string{"kept"})
		return nil
	})

	s.read(func(r *Records) {
		state, err := r.State("old")
		must(t, err)
		equal(t, "its content is pruned", state.Work[0].Pruned && !state.Work[0].Saved, true)
		equal(t, "the other has its work", hasWork(r, "kept"), true)
	})
	equal(t, "the old content exists", exists(t, s.vault, "objects", sum("old")), false)
}

func TestNoContentIsRemovedWhileAStateCannotBeRead(t *testing.T) {
	s := newSite(t)
	s.save(entry("old", "old"))
	testenv.Write(t, s.vault, "saved/damaged.json", "{")

	s.write(func(w *Writer) error {
		err := w.Prune([]string{"old"}, nil)
		equal(t, "it names the remedy", strings.Contains(fmt.Sprint(err), "`handoff delete damaged`"), true)
		return nil
	})
	equal(t, "the content exists", exists(t, s.vault, "objects", sum("old")), true)
}

func TestDeleteLeavesOnlyThePushes(t *testing.T) {
	s := newSite(t)
	s.save(entry("kept", "kept"))
	push := Push{ID: "a", Ref: "refs/handoff/a", Commit: "c"}
	s.write(func(w *Writer) error { return w.AddPush(push) })
	var size int64
	s.read(func(r *Records) { size = r.Size() })

	s.write(func(w *Writer) error {
		return errors.Join(w.Save(entry("a", "work")), w.KeepEarlier("a", []byte("earlier")), w.Finish(noon, "a"),
			w.AddPickup("a", Pickup{At: noon}), w.Hold("chat", "a"), w.MarkOnBranch([]string{"a"}))
	})
	s.write(func(w *Writer) error { return errors.Join(w.CanDelete("a"), w.Delete([]string{"a"})) })

	s.read(func(r *Records) {
		equal(t, "size", r.Size(), size)
		equal(t, "on a branch", len(r.OnBranch()), 0)
		equal(t, "pushes", r.Pushes(), []Push{push})
		equal(t, "the other has its work", hasWork(r, "kept"), true)
	})
}

func TestDeleteIsRefusedWhileTheVaultsRecordsAreOutOfReach(t *testing.T) {
	s := newSite(t)
	s.save(entry("a", "work"))
	s.blockVault()
	s.write(func(w *Writer) error {
		equal(t, "it is refused", w.CanDelete("a") != nil, true)
		return w.CanDelete("not-in-the-vault")
	})
}
