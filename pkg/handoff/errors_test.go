package handoff_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/protocol/codes"
)

// errorOf drops a call's result.
func errorOf[T any](_ T, err error) error { return err }

func TestErrorsCanBeTestedFor(t *testing.T) {
	w := workspaceAt(testenv.Repo(t, "a", "a"))
	err := errorOf(w.Pickup(t.Context(), "", handoff.PickupOptions{}))

	if !errors.Is(err, codes.NoHandoff) || !errors.Is(err, handoff.NotFound) {
		t.Errorf("%v is not its own code and kind", err)
	}
	if errors.Is(err, codes.NotFound) || errors.Is(err, handoff.Refused) {
		t.Errorf("%v is another code or kind", err)
	}
	e, _ := errors.AsType[*handoff.Error](err)
	if e.Message != e.Cause+"; "+e.Remedy || strings.Contains(e.Cause, "`handoff") {
		t.Errorf("the cause %q and the remedy %q are not the parts of %q", e.Cause, e.Remedy, e.Message)
	}
}

func TestTheErrorOfACallbackIsReturnedAsItIs(t *testing.T) {
	w := workspaceAt(testenv.Repo(t, "a", "a"))
	writeNotes(t, w, "task", "notes")
	no := errors.New("no")

	err := errorOf(w.Clear(t.Context(), func([]handoff.Entry) error { return no }))
	if err != no { //nolint:errorlint // it must not be wrapped
		t.Errorf("got %#v", err)
	}
}

// operations returns a call of each method that takes a context.
func operations(ctx context.Context, w *handoff.Workspace, id string) map[string]func() error {
	bundle := filepath.Join(w.Root(), "out.bundle")
	return map[string]func() error{
		"List":          func() error { return errorOf(w.List(ctx, handoff.ListOptions{})) },
		"Search":        func() error { return errorOf(w.Search(ctx, "notes", handoff.ListOptions{})) },
		"Show":          func() error { return errorOf(w.Show(ctx, id)) },
		"Prompt":        func() error { return errorOf(w.Prompt(ctx, id, "")) },
		"Pickup":        func() error { return errorOf(w.Pickup(ctx, id, handoff.PickupOptions{})) },
		"Diff":          func() error { return errorOf(w.Diff(ctx, id, handoff.DiffOptions{})) },
		"Restore":       func() error { return errorOf(w.Restore(ctx, id, handoff.RestoreOptions{})) },
		"Thread":        func() error { return errorOf(w.Thread(ctx, id, handoff.Both)) },
		"Verify":        func() error { return errorOf(w.Verify(ctx, handoff.VerifyOptions{})) },
		"Info":          func() error { return errorOf(w.Info(ctx)) },
		"Archive":       func() error { return errorOf(w.Archive(ctx, id)) },
		"Clear":         func() error { return errorOf(w.Clear(ctx, nil)) },
		"Delete":        func() error { return errorOf(w.Delete(ctx, handoff.DeleteOptions{All: true})) },
		"Recover":       func() error { return errorOf(w.Recover(ctx, handoff.RecoverOptions{})) },
		"Conversations": func() error { return errorOf(w.Conversations(ctx, handoff.RecoverOptions{})) },
		"Transcript":    func() error { return errorOf(w.Transcript(ctx, id, handoff.TranscriptOptions{})) },
		"Send":          func() error { return errorOf(w.Send(ctx, id, handoff.SendOptions{Output: bundle})) },
		"Receive":       func() error { return errorOf(w.Receive(ctx, bundle, handoff.ReceiveOptions{})) },
		"Offers":        func() error { return errorOf(w.Offers(ctx, "origin", nil)) },
		"Withdraw":      func() error { return errorOf(w.Withdraw(ctx, id, "origin")) },
	}
}

func TestACancelledCallFailsAndChangesNothing(t *testing.T) {
	dir := testenv.Repo(t, "a", "a")
	w := workspaceAt(dir)
	id := writeNotes(t, w, "task", "notes").ID
	before := allFiles(t, dir)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()

	for name, call := range operations(ctx, w, id) {
		if err := call(); !errors.Is(err, context.Canceled) || !errors.Is(err, codes.Interrupted) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if after := allFiles(t, dir); !maps.Equal(before, after) {
		t.Errorf("the files were %v, and are %v", before, after)
	}
}

// cancellingClock ends a context when it is first asked, which is in the middle of a call.
type cancellingClock struct{ cancel *context.CancelFunc }

func (c cancellingClock) Now() time.Time {
	(*c.cancel)()
	return time.Now()
}

func TestAPickupThatIsCancelledOnTheWayMarksNothing(t *testing.T) {
	dir := testenv.Repo(t, "a", "a")
	writeNotes(t, workspaceAt(dir), "task", "notes")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	w := got(handoff.Open(handoff.OpenOptions{Dir: dir, Clock: cancellingClock{&cancel}}))

	if err := errorOf(w.Pickup(ctx, "", handoff.PickupOptions{})); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if status := got(workspaceAt(dir).Show(t.Context(), "")).Status; status != handoff.StatusOpen {
		t.Errorf("it is %s", status)
	}
}

func TestACancelledWriteKeepsTheBody(t *testing.T) {
	dir := testenv.Repo(t, "a", "a")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()

	err := errorOf(workspaceAt(dir).Write(ctx, handoff.WriteOptions{Body: strings.NewReader("my notes")}))
	if !errors.Is(err, context.Canceled) || strings.Contains(err.Error(), "permissions") {
		t.Fatalf("got %v", err)
	}
	kept := got(filepath.Glob(filepath.Join(dir, ".agent", "handoff", ".state", "unsaved-*.md")))
	if len(kept) != 1 || !strings.Contains(err.Error(), kept[0]) || testenv.Read(t, "", kept[0]) != "my notes" {
		t.Errorf("%v, with the files %q", err, kept)
	}
}

// allFiles returns the size and the time of everything below dir, by path.
func allFiles(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info := got(entry.Info())
		files[path] = fmt.Sprint(info.Size(), info.ModTime().UnixNano())
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestCallsThatPromiseToWriteNothingMakeNoIndex(t *testing.T) {
	dir := testenv.Repo(t, "a", "a")
	testenv.Write(t, dir, "a", "edited")
	w := workspaceAt(dir)
	for range 8 {
		writeNotes(t, w, "task", "notes")
	}
	// A file enters the index only once its times have settled.
	index := filepath.Join(dir, ".agent", "handoff", ".state", "index")
	for os.Remove(index) != nil {
		got(w.List(t.Context(), handoff.ListOptions{}))
	}
	before := allFiles(t, dir)

	got(w.Verify(t.Context(), handoff.VerifyOptions{Drift: true}))
	got(w.Restore(t.Context(), "", handoff.RestoreOptions{DryRun: true}))
	got(w.Recover(t.Context(), handoff.RecoverOptions{DryRun: true}))
	got(w.Info(t.Context()))
	if after := allFiles(t, dir); !maps.Equal(before, after) {
		t.Errorf("the files were %v, and are %v", before, after)
	}
}
