package handoff_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testenv"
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

func workspaceAt(dir string) *handoff.Workspace {
	return got(handoff.Open(handoff.OpenOptions{Dir: dir}))
}

func writeNotes(t testing.TB, w *handoff.Workspace, task, body string) *handoff.Prompt {
	return got(w.Write(t.Context(), handoff.WriteOptions{Task: task, Body: strings.NewReader(body)}))
}

func pickUp(t testing.TB, w *handoff.Workspace, ref string) *handoff.Delivery {
	return got(w.Pickup(t.Context(), ref, handoff.PickupOptions{}))
}

func findingCodes(findings []protocol.Finding) (codes []string) {
	for _, f := range findings {
		codes = append(codes, f.Code)
	}
	return codes
}

func errorCode(err error) string {
	var e *handoff.Error
	if errors.As(err, &e) {
		return e.Code
	}
	return fmt.Sprint(err)
}

func TestWritesOfOneSecondKeepTheirOrder(t *testing.T) {
	dir := testenv.Repo(t, "a", "a")
	w := workspaceAt(dir)
	var want []string
	for _, task := range strings.Fields("z a z m z z z z z z z z b") {
		want = slices.Insert(want, 0, writeNotes(t, w, task, "notes").ID)
	}
	// A checkout gives the files new times, so the order must be in their text.
	for i, id := range want {
		if err := os.Chtimes(filepath.Join(dir, protocol.StoreDir, id+".md"), time.Time{}, time.Unix(int64(1e9+i), 0)); err != nil {
			t.Fatal(err)
		}
	}
	var have []string
	for _, e := range got(w.List(t.Context(), handoff.ListOptions{})).Entries {
		have = append(have, e.ID)
	}
	if !slices.Equal(have, want) {
		t.Errorf("got %q, want %q", have, want)
	}
}

func TestSavedWorkIsKeptForOpenAndRecentHandoffs(t *testing.T) {
	dir := testenv.Repo(t, "a", "a")
	w := workspaceAt(dir)
	var ids []string
	for i := range 24 {
		testenv.Write(t, dir, "a", fmt.Sprint("version ", i), "shared", "the same each time")
		if ids = append(ids, writeNotes(t, w, "task", "notes").ID); i > 0 {
			pickUp(t, w, "")
		}
	}
	// The first is open, and so was the last when it was written; of the 22 between, 2 are too old.
	if objects := got(os.ReadDir(filepath.Join(dir, ".git", "handoff", "objects"))); len(objects) != 22+1 {
		t.Errorf("%d objects are kept", len(objects))
	}
	for i, want := range []string{"<nil>", "work-unsaved", "work-unsaved", "<nil>"} {
		testenv.Git(t, dir, "checkout", "-q", ".")
		if _, err := w.Restore(t.Context(), ids[i], handoff.RestoreOptions{}); errorCode(err) != want {
			t.Errorf("restore %d: %v, want %s", i, err, want)
		}
	}
	testenv.Write(t, dir, "a", "version 1")
	if d := pickUp(t, w, ids[1]); d.Drift.Verdict != handoff.Same {
		t.Errorf("the fingerprints went with the work: %+v", d.Drift)
	}
}

func TestWorkPastTheLimits(t *testing.T) {
	dir := testenv.Repo(t, "a", "a")
	w := workspaceAt(dir)
	testenv.Write(t, dir, "small", "small", "large", "", "huge", "")
	resize := func(name string, size int64) {
		if err := os.Truncate(filepath.Join(dir, name), size); err != nil {
			t.Fatal(err)
		}
	}
	resize("large", 10<<20+1)
	resize("huge", 256<<20+1)
	p := writeNotes(t, w, "task", "notes")
	if text := fmt.Sprint(p.Warnings); p.SavedFiles != 1 || !strings.Contains(text, "fingerprints are kept of `large`") || !strings.Contains(text, "hashing: `huge`") {
		t.Errorf("%d saved; %s", p.SavedFiles, text)
	}
	if d := pickUp(t, w, "").Drift; d.Verdict != handoff.Unknown || len(d.Findings) != 1 || d.Findings[0].Path != "huge" {
		t.Errorf("%+v", d)
	}
	testenv.Git(t, dir, "clean", "-qf")
	r, err := w.Restore(t.Context(), "", handoff.RestoreOptions{})
	if errorCode(err) != "work-unsaved" || !slices.Equal(r.Written, []string{"small"}) {
		t.Errorf("%+v, %v", r, err)
	}
}

func TestRestoreDistrustsItsRecords(t *testing.T) {
	for _, path := range []string{"../out", "/tmp/out", ".git/hooks/x", ".GIT/x", "sub/.git./x", "git~1/x", ".agent/handoff/x", "a/../../out"} {
		dir := testenv.Repo(t, "a", "a")
		w := workspaceAt(dir)
		testenv.Write(t, dir, "new", "content")
		record := ".git/handoff/saved/" + writeNotes(t, w, "task", "notes").ID + ".json"
		testenv.Write(t, dir, record, strings.Replace(testenv.Read(t, dir, record), `"new"`, `"`+path+`"`, 1))
		_, err := w.Restore(t.Context(), "", handoff.RestoreOptions{Force: true})
		if _, missing := os.Lstat(filepath.Join(dir, path)); errorCode(err) != "records-unreadable" || !errors.Is(missing, fs.ErrNotExist) {
			t.Errorf("%s: %v", path, err)
		}
		if d := pickUp(t, w, ""); d.Drift.Verdict != handoff.Unknown {
			t.Errorf("%s: %+v", path, d.Drift)
		}
	}
}

func TestDamagedContentIsNotRestoredAndHeals(t *testing.T) {
	dir := testenv.Repo(t, "a", "a")
	w := workspaceAt(dir)
	testenv.Write(t, dir, "a", "work")
	first := writeNotes(t, w, "task", "notes")
	object := ".git/handoff/objects/" + got(os.ReadDir(filepath.Join(dir, ".git/handoff/objects")))[0].Name()
	testenv.Write(t, dir, object, "rot", "a", "a")
	if _, err := w.Restore(t.Context(), "", handoff.RestoreOptions{}); errorCode(err) != "work-unsaved" || testenv.Read(t, dir, "a") != "a" {
		t.Errorf("restore: %v", err)
	}
	testenv.Write(t, dir, "a", "work")
	writeNotes(t, w, "task", "notes")
	testenv.Write(t, dir, "a", "a")
	if got(w.Restore(t.Context(), first.ID, handoff.RestoreOptions{})); testenv.Read(t, dir, "a") != "work" {
		t.Error("writing the same content again did not mend it")
	}
}

func TestTheIndexNeverChangesAResult(t *testing.T) {
	dir := testenv.Dir(t)
	w := workspaceAt(dir)
	var ids []string
	for i := range 8 {
		ids = append(ids, writeNotes(t, w, "", fmt.Sprintf("# Title %d\nneedle", i)).ID)
	}
	const index = protocol.StoreDir + "/.state/index"
	results := func() string {
		return fmt.Sprint(got(w.List(t.Context(), handoff.ListOptions{})), got(w.Search(t.Context(), "needle", handoff.ListOptions{})))
	}
	indexed := func() string { // files enter the index once their times have settled
		for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); time.Sleep(30 * time.Millisecond) {
			results()
			if data, _ := os.ReadFile(filepath.Join(dir, index)); strings.Contains(string(data), "Title 3") {
				return string(data)
			}
		}
		panic("no index was written")
	}
	whole, want := indexed(), results()
	for _, damaged := range []string{"", whole[:len(whole)/2], strings.Replace(whole, "Title 3", "Forged!", 1)} {
		if testenv.Write(t, dir, index, damaged); results() != want {
			t.Errorf("a damaged index changed the results")
		}
	}

	indexed()
	edited := filepath.Join(protocol.StoreDir, ids[3]+".md")
	before := got(os.Stat(filepath.Join(dir, edited)))
	testenv.Write(t, dir, edited, strings.Replace(testenv.Read(t, dir, edited), "Title 3", "Retitle", 1))
	if err := errors.Join(os.Remove(filepath.Join(dir, protocol.StoreDir, ids[4]+".md")), keepTime(filepath.Join(dir, edited), before)); err != nil {
		t.Fatal(err)
	}
	if have := results(); !strings.Contains(have, "Retitle") || strings.Contains(have, "Title 4") {
		t.Errorf("edits by hand went unnoticed: %s", have)
	}
}

// keepTime sets a file's time back, where the system has another that tells.
func keepTime(path string, before fs.FileInfo) error {
	if filepath.Separator == '\\' {
		return nil
	}
	return os.Chtimes(path, time.Time{}, before.ModTime())
}

func TestLongPickupKeepsWhatMatters(t *testing.T) {
	dir := testenv.Repo(t, "a", "a")
	w := workspaceAt(dir)
	for i := range 300 {
		testenv.Write(t, dir, fmt.Sprint("file", i), "work")
	}
	filler := strings.Repeat("- 很长的一行 of filler that nobody needs\n", 2000)
	writeNotes(t, w, "task", "## Constraints\n- Inherited rule\n")
	writeNotes(t, w, "task", "## Completed\n"+filler+"## Decisions\n"+filler+"- **Dead end**: The buried failure\n## Goal\nThe goal\n"+
		"## Appendix\n"+filler+"## Constraints\n- The rule\n## Open Questions\n- The question\n## Next Steps\n- [ ] The step\n")
	testenv.Git(t, dir, "clean", "-qf")
	d := pickUp(t, w, "")
	text := d.Text(false)
	if n := utf8.RuneCountInString(text); n > 24000 || n < 20000 {
		t.Errorf("%d characters", n)
	}
	for _, want := range []string{
		"work-lost", "292 more files", "The goal", "The rule", "Inherited rule", "The buried failure", "The question", "The step",
		"Cut to fit", "`Completed`", "--full", "wait",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing", want)
		}
	}
	if full := d.Text(true); !strings.Contains(full, d.Body) || strings.Count(full, "[work-lost]") != 300 || len(d.Drift.Findings) != 300 {
		t.Error("the full text is not whole")
	}

	writeNotes(t, w, "other", "## Goal\n"+filler+"## Next Steps\n"+filler+strings.Repeat("# h\n", 20000))
	if n := utf8.RuneCountInString(pickUp(t, w, "").Text(false)); n > 24000 {
		t.Errorf("%d characters", n)
	}
}

func TestKeyFilesAsAgentsWriteThem(t *testing.T) {
	dir := testenv.Repo(t, "src/deep/only.go", "", "a/twin.go", "", "b/twin.go", "", "my docs/a b.md", "", "app/[id]/page.tsx", "", "abs.go", "")
	t.Setenv("HOME", filepath.Dir(dir))
	t.Setenv("USERPROFILE", filepath.Dir(dir))
	w := workspaceAt(dir)
	for written, want := range map[string]string{
		"`only.go:10-20`": "src/deep/only.go", "deep/only.go": "src/deep/only.go", "[it](./src/deep/only.go#L3)": "src/deep/only.go",
		"`src\\deep\\only.go`": "src/deep/only.go", "`my docs/a b.md`": "my docs/a b.md", "`app/[id]/page.tsx`": "app/[id]/page.tsx",
		"`" + filepath.Join(dir, "abs.go") + "`": "abs.go", "`~/" + filepath.Base(dir) + "/abs.go`": "abs.go",
		"`src/`": "src", "`*.tsx`": "**/*.tsx", "`src/new.go`": "src/new.go",
		"`twin.go`": "", "`/api/users`": "", "`@scope/pkg`": "", "`feat/login`": "", "`example.com/mod/yaml.v3`": "", "`../out.go`": "", "`.git/config`": "",
	} {
		writeNotes(t, w, "task", "## Key Files\n- "+written+": its role\n")
		if have := strings.Join(pickUp(t, w, "").KeyFiles, ","); have != want {
			t.Errorf("%s: got %q, want %q", written, have, want)
		}
	}
}

func TestConfined(t *testing.T) {
	if _, err := handoff.Open(handoff.OpenOptions{Dir: testenv.Home(t), Confined: true}); errorCode(err) != "no-project" {
		t.Errorf("home: %v", err)
	}
	dir := testenv.Repo(t, "notes.md", "private")
	w := got(handoff.Open(handoff.OpenOptions{Dir: dir, Project: workspaceAt(dir).Slug(), Confined: true}))
	if _, err := w.Pickup(t.Context(), "notes.md", handoff.PickupOptions{}); errorCode(err) != "outside-store" {
		t.Errorf("a path outside the store: %v", err)
	}
}

func TestOneWorkspaceServesManyGoroutines(t *testing.T) {
	dir := testenv.Repo(t, "a", "a")
	testenv.Write(t, dir, "a", "work")
	w := workspaceAt(dir)
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			body := fmt.Sprintf("## Key Files\n- `a`: number %d\n", i)
			p := writeNotes(t, w, "task", body)
			if d := pickUp(t, w, p.ID); d.Body != body || d.Drift.Verdict != handoff.Same {
				t.Errorf("%s: %q, %v", p.ID, d.Body, findingCodes(d.Drift.Findings))
			}
			got(w.Archive(t.Context(), p.ID))
		})
	}
	group.Wait()
	if info := got(w.Info(t.Context())); info.Archived != 8 || info.Open+info.Loaded != 0 || info.RecordsBytes == 0 {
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
