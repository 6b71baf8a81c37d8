package handoff_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/protocol"
)

func TestWritesOfOneSecondKeepTheirOrder(t *testing.T) {
	dir := testenv.Repo(t, "a", "a")
	w := workspaceAt(dir)

	// By name, neither these tasks nor the ten snapshots of z sort as they were written.
	var newestFirst []string
	for _, task := range []string{"z", "a", "z", "m", "z", "z", "z", "z", "z", "z", "z", "z", "b"} {
		newestFirst = slices.Insert(newestFirst, 0, writeNotes(t, w, task, "notes").ID)
	}

	// A checkout gives the files new times, so the order must be in their text.
	for i, id := range newestFirst {
		reversed := time.Unix(int64(1e9+i), 0)
		must(t, os.Chtimes(filepath.Join(dir, protocol.StoreDir, id+".md"), time.Time{}, reversed))
	}

	var listed []string
	for _, entry := range got(w.List(t.Context(), handoff.ListOptions{})).Entries {
		listed = append(listed, entry.ID)
	}
	if !slices.Equal(listed, newestFirst) {
		t.Errorf("got %q, want %q", listed, newestFirst)
	}
}

func TestTheIndexNeverChangesAResult(t *testing.T) {
	dir := testenv.Dir(t)
	w := workspaceAt(dir)
	var files []string
	for i := range 8 {
		id := writeNotes(t, w, "", fmt.Sprintf("# Title %d\nneedle", i)).ID
		files = append(files, filepath.Join(dir, protocol.StoreDir, id+".md"))
	}
	indexFile := filepath.Join(dir, protocol.StoreDir, ".state", "index")

	index := awaitIndex(t, w, indexFile, "Title 3")
	want := listAndSearch(t, w)
	for what, damaged := range map[string]string{
		"an empty":    "",
		"a truncated": index[:len(index)/2],
		"an altered":  strings.Replace(index, "Title 3", "Forged!", 1),
	} {
		testenv.Write(t, "", indexFile, damaged)
		if listAndSearch(t, w) != want {
			t.Errorf("%s index changed the results", what)
		}
	}

	awaitIndex(t, w, indexFile, "Title 3")
	replaceKeepingModTime(t, files[3], "Title 3", "Retitle") // which keeps the size too
	must(t, os.Remove(files[4]))
	results := listAndSearch(t, w)
	if !strings.Contains(results, "Retitle") || strings.Contains(results, "Title 4") {
		t.Errorf("edits by hand went unnoticed: %s", results)
	}
}

// listAndSearch returns, as text, the results of a list and of a search for "needle".
func listAndSearch(t *testing.T, w *handoff.Workspace) string {
	listed := got(w.List(t.Context(), handoff.ListOptions{}))
	found := got(w.Search(t.Context(), "needle", handoff.ListOptions{}))
	return fmt.Sprint(listed, found)
}

// awaitIndex reads the store until its index holds the title, and returns the
// index. A file enters the index only once its times have settled.
func awaitIndex(t *testing.T, w *handoff.Workspace, indexFile, title string) string {
	t.Helper()
	deadline := time.Now().Add(10 * time.Second)
	for time.Now().Before(deadline) {
		listAndSearch(t, w)
		index, _ := os.ReadFile(indexFile)
		if strings.Contains(string(index), title) {
			return string(index)
		}
		time.Sleep(30 * time.Millisecond)
	}
	t.Fatal("no index was written")
	return ""
}

// replaceKeepingModTime edits a file so that only its change time can tell. Windows
// has no such time, so there the modification time is left to move.
func replaceKeepingModTime(t *testing.T, path, old, replacement string) {
	t.Helper()
	modTime := got(os.Stat(path)).ModTime()
	testenv.Write(t, "", path, strings.Replace(testenv.Read(t, "", path), old, replacement, 1))
	if runtime.GOOS != "windows" {
		must(t, os.Chtimes(path, time.Time{}, modTime))
	}
}

func TestTheIndexKeepsNextStepsOnlyWhileTheyHold(t *testing.T) {
	const tasks = 12
	dir := testenv.Repo(t, "a", "a")
	w := workspaceAt(dir)
	var first string
	for i := range tasks {
		body := fmt.Sprintf("# Task %d\n## Next Steps\n- [ ] Step %[1]d\n", i)
		written := got(w.Write(t.Context(), handoff.WriteOptions{Body: strings.NewReader(body)}))
		first = cmp.Or(first, written.Path)
	}
	oldestStep := func() string { return got(w.Overview(t.Context())).Tasks[tasks-1].NextStep }
	isIndexed := func() bool {
		index, err := os.ReadFile(filepath.Join(dir, ".agent/handoff/.state/index"))
		return err == nil && strings.Contains(string(index), "Step 0")
	}

	// A file is indexed only once a further edit would give it a later time.
	for deadline := time.Now().Add(time.Minute); oldestStep() != "Step 0" || !isIndexed(); {
		if time.Now().After(deadline) {
			t.Fatalf("the step is %q, and the index lacks it", oldestStep())
		}
	}
	testenv.Write(t, "", first, strings.Replace(testenv.Read(t, "", first), "Step 0", "Another step", 1))
	if step := oldestStep(); step != "Another step" {
		t.Errorf("after an edit the step is %q", step)
	}
}
