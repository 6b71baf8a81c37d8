package vault

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func TestLocalRecordsMoveToTheVaultOnceItCanBeWritten(t *testing.T) {
	s := newSite(t)
	s.write(func(w *Writer) error { return w.Archive(noon, "revived") })
	unblock := s.blockVault()

	pickup := Pickup{Agent: "codex", At: noon}
	s.write(func(w *Writer) error {
		equal(t, "the vault failed", w.VaultFailed(), true)
		return errors.Join(w.Save(entry("a", "work")), w.MarkCommitsKept("a"), w.AddPickup("a", pickup),
			w.Hold("chat", "a"), w.Finish(noon, "done"), w.Unarchive("revived"))
	})
	check := func(r *Records) {
		equal(t, "has its work", hasWork(r, "a"), true)
		equal(t, "pickups", r.Pickups("a"), []Pickup{pickup})
		equal(t, "held", r.Held("chat"), "a")
		equal(t, "finished", len(r.Finished()), 1)
		equal(t, "archived at", r.ArchivedAt("done").UTC(), noon)
		equal(t, "the revived one is archived", r.Archived("revived"), false)
	}
	s.read(check)

	unblock()
	move := func(w *Writer) error {
		equal(t, "commits to keep", w.Moved, []string{"a"})
		return nil
	}
	local := filepath.Join(s.state, "records")
	spare := filepath.Join(s.state, "spare")
	must(t, os.CopyFS(spare, os.DirFS(local)))
	must(t, os.Chtimes(filepath.Join(spare, "archived", "done"), noon, noon))
	s.write(move)
	equal(t, "the local place exists", exists(t, local), false)
	s.read(check)

	// A move that was killed before its last step has left everything in both places.
	must(t, os.Rename(spare, local))
	s.read(check)
	s.write(move)
	s.read(check)
	equal(t, "problems", s.problems, nil)
}

func TestAnotherWorktreesSnapshotOfTheSameIDIsNeitherReplacedNorDeleted(t *testing.T) {
	s := newSite(t)
	unblock := s.blockVault()
	s.save(entry("a", "ours"))
	unblock()
	other := s.worktree()
	other.save(entry("a", "theirs"))

	s.write(func(w *Writer) error {
		equal(t, "the local place stays", exists(t, s.state, "records", "saved", "a.json"), true)
		return w.Delete([]string{"a"})
	})
	s.read(func(r *Records) {
		folder, found := r.FindCopy("a")
		equal(t, "only their copy is left", found && !folder.Own, true)
	})
	other.read(func(r *Records) { equal(t, "they have their work", hasWork(r, "a"), true) })
}

func TestALocalPlaceThatIsNotTrustedIsNeitherReadNorWritten(t *testing.T) {
	s := newSite(t)
	s.vault = ""
	s.save(entry("a", "work"))

	s.distrust = errors.New("git tracks it")
	s.read(func(r *Records) {
		_, err := r.Begin(t.Context())
		equal(t, "writing is refused", errors.Is(err, s.distrust), true)
		equal(t, "has a state", r.HasState("a"), false)
	})
	equal(t, "problems", s.problems, []error{s.distrust})
}

func TestBackupsStayWhereTheyWereMade(t *testing.T) {
	s := newSite(t)
	backUp := func(content string) {
		s.write(func(w *Writer) error {
			folder, err := w.MakeBackupFolder()
			must(t, err)
			testenv.Write(t, folder.Name(), "replaced.go", content)
			return folder.Close()
		})
	}
	unblock := s.blockVault()
	backUp("123")
	unblock()
	backUp("4")

	want := Bulk{Backups: 4, BackupFolder: filepath.Join(s.state, "overwritten")}
	s.read(func(r *Records) { equal(t, "bulk", r.Bulk(), want) })
}
