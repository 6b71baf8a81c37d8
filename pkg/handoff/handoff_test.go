package handoff_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/protocol"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// got unwraps the result of a call that must succeed.
func got[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func workspaceAt(dir string) *handoff.Workspace {
	return got(handoff.Open(handoff.OpenOptions{Dir: dir}))
}

func writeNotes(t testing.TB, w *handoff.Workspace, task, body string) *handoff.Prompt {
	return got(w.Write(t.Context(), handoff.WriteOptions{Task: task, Body: strings.NewReader(body)}))
}

func pickUp(t testing.TB, w *handoff.Workspace, ref string) *handoff.Delivery {
	return got(w.Pickup(t.Context(), ref, handoff.PickupOptions{}))
}

func findingCodes(findings []protocol.Finding) []string {
	var codes []string
	for _, f := range findings {
		codes = append(codes, f.Code)
	}
	return codes
}

// errorCode returns the code of one of the library's errors, the text of any
// other error, and "<nil>" for none.
func errorCode(err error) string {
	if e, ok := errors.AsType[*handoff.Error](err); ok {
		return e.Code
	}
	return fmt.Sprint(err)
}

func TestConfined(t *testing.T) {
	_, err := handoff.Open(handoff.OpenOptions{Dir: testenv.Home(t), Confined: true})
	if errorCode(err) != "no-project" {
		t.Errorf("home: %v", err)
	}

	dir := testenv.Repo(t, "notes.md", "private")
	w := got(handoff.Open(handoff.OpenOptions{Dir: dir, Project: workspaceAt(dir).Slug(), Confined: true}))
	_, err = w.Pickup(t.Context(), "notes.md", handoff.PickupOptions{})
	if errorCode(err) != "outside-store" {
		t.Errorf("a path outside the store: %v", err)
	}
}

func TestOneWorkspaceServesManyGoroutines(t *testing.T) {
	const goroutines = 8
	dir := testenv.Repo(t, "a", "a")
	testenv.Write(t, dir, "a", "work")
	w := workspaceAt(dir)

	var group sync.WaitGroup
	for i := range goroutines {
		group.Go(func() {
			body := fmt.Sprintf("## Key Files\n- `a`: number %d\n", i)
			id := writeNotes(t, w, "task", body).ID
			delivery := pickUp(t, w, id)
			if delivery.Body != body || delivery.Drift.Verdict != handoff.Same {
				t.Errorf("%s: %q, %v", id, delivery.Body, findingCodes(delivery.Drift.Findings))
			}
			got(w.Archive(t.Context(), id))
		})
	}
	group.Wait()

	info := got(w.Info(t.Context()))
	allArchived := info.Archived == goroutines && info.Open == 0 && info.Loaded == 0
	if !allArchived || info.RecordsBytes == 0 {
		t.Errorf("%+v", info)
	}
}

func TestWriteWithNoBodyFailsWhereTheStoreCannotBeOpened(t *testing.T) {
	dir := testenv.Dir(t)
	testenv.Write(t, dir, ".agent/handoff", "a file")
	if _, err := workspaceAt(dir).Write(t.Context(), handoff.WriteOptions{}); errorCode(err) != "io" {
		t.Error(err)
	}
}

func TestAWorkspaceCanBeCompared(t *testing.T) {
	if !reflect.TypeFor[handoff.Workspace]().Comparable() {
		t.Error("a program that compares two no longer compiles")
	}
}
