package vault

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

var noon = time.Date(2026, 1, 2, 12, 0, 0, 0, time.UTC)

// site is a workspace's two folders for records.
type site struct {
	t                   *testing.T
	vault, state, owner string
	// distrust is the answer of TrustState.
	distrust error
	problems []error
}

func newSite(t *testing.T) *site {
	dir := testenv.Dir(t)
	return &site{t: t, vault: filepath.Join(dir, "handoff"), state: filepath.Join(dir, ".state"), owner: "main"}
}

// worktree returns another workspace that shares the vault.
func (s *site) worktree() *site {
	other := newSite(s.t)
	other.vault = s.vault
	other.owner = "worktree-other"
	return other
}

func (s *site) OpenState() (*os.Root, error) { return os.OpenRoot(s.state) }

func (s *site) MakeState() (*os.Root, error) {
	if err := os.MkdirAll(s.state, 0o700); err != nil {
		return nil, err
	}
	return s.OpenState()
}

func (s *site) TrustState(context.Context) error { return s.distrust }

func (s *site) config() Config {
	onProblem := func(err error) { s.problems = append(s.problems, err) }
	return Config{
		Vault: s.vault, Owner: s.owner, OnProblem: onProblem,
		OpenState: s.OpenState, MakeState: s.MakeState, TrustState: s.TrustState,
	}
}

// read opens the records as a new call does.
func (s *site) read(use func(r *Records)) {
	r := Open(s.t.Context(), s.config())
	defer r.Close()
	use(r)
}

// write changes the records as a new call does.
func (s *site) write(change func(w *Writer) error) {
	s.t.Helper()
	r := Open(s.t.Context(), s.config())
	defer r.Close()
	w, err := r.Begin(s.t.Context())
	must(s.t, err)
	defer w.End()
	must(s.t, change(w))
}

func (s *site) save(entries ...Entry) {
	s.t.Helper()
	for _, e := range entries {
		s.write(func(w *Writer) error { return w.Save(e) })
	}
}

// blockVault leaves the vault readable but not writable, also for root, by a folder in the place of its lock.
func (s *site) blockVault() (unblock func()) {
	lock := filepath.Join(s.vault, "lock")
	must(s.t, os.RemoveAll(lock))
	must(s.t, os.MkdirAll(lock, 0o700))
	return func() { must(s.t, os.Remove(lock)) }
}

// entry returns a snapshot whose work is one file with this content.
func entry(id, content string) Entry {
	saved := changes.Content{Kind: changes.Regular, Size: int64(len(content)), SHA256: sum(content), Saved: true}
	return Entry{
		ID:       id,
		Snapshot: []byte("# " + content),
		Written:  noon,
		State:    &changes.State{Created: noon, Work: []changes.File{{Path: "wip.go", Content: saved}}},
		Data:     map[string][]byte{sum(content): []byte(content)},
	}
}

func sum(content string) string { return fsutil.Sum([]byte(content)) }

func exists(t *testing.T, parts ...string) bool {
	t.Helper()
	found, err := fsutil.Exists(filepath.Join(parts...))
	must(t, err)
	return found
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// hasWork reports whether a snapshot's state is there, and all the content that it names.
func hasWork(r *Records, id string) bool {
	state, err := r.State(id)
	if err != nil || state == nil || len(state.Objects()) == 0 {
		return false
	}
	for _, sum := range state.Objects() {
		if _, err := r.Object(sum); err != nil {
			return false
		}
	}
	return true
}
