package logs

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// claudeToolLog returns a log that started in dir and has one call of a tool on a file.
func claudeToolLog(dir, tool, path string, fails bool) string {
	const log = `{"type":"assistant","cwd":%q,"message":{"content":` +
		`[{"type":"tool_use","id":"1","name":%q,"input":{"file_path":%q}}]}}` + "\n" +
		`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"1","is_error":%t}]}}` + "\n"
	return fmt.Sprintf(log, dir, tool, path, fails)
}

func TestAConversationFromAboveCountsIfItEditedTheWorkspace(t *testing.T) {
	home := testenv.Home(t)
	top := testenv.Dir(t)
	above := filepath.Join(top, "src")
	root := filepath.Join(above, "app")
	ours := filepath.Join(root, "a.go")
	testenv.Write(t, above, "app/.git", "", "app/nested/.git", "", "lib/app/a.go", "")

	folder := filepath.Join(home, ".claude/projects/p")
	testenv.Write(t, folder,
		"edited.jsonl", claudeToolLog(above, "Edit", ours, false),
		"further.jsonl", claudeToolLog(top, "Write", "src/app/new/b.go", false),
		"read.jsonl", claudeToolLog(above, "Read", ours, false),
		"failed.jsonl", claudeToolLog(above, "Edit", ours, true),
		"namesake.jsonl", claudeToolLog(above, "Edit", "lib/app/a.go", false),
		"nested.jsonl", claudeToolLog(above, "Edit", "app/nested/a.go", false),
		"beside.jsonl", claudeToolLog(filepath.Join(above, "lib"), "Edit", ours, false))
	testenv.Write(t, home, ".cursor/projects/"+slug(above)+"/agent-transcripts/slug.jsonl",
		`{"role":"assistant","message":{"content":[{"type":"tool_use","name":"Write","input":{"path":"app/a.go"}}]}}`)

	want := []string{"edited.jsonl", "further.jsonl", "slug.jsonl"}
	got := findNames(t, root, "")
	slices.Sort(got)
	if !slices.Equal(got, want) {
		t.Errorf("found %q", got)
	}
	for _, path := range glob(folder, "*") {
		_, err := OpenUntrusted(t.Context(), Scope{Root: root}, path)
		if isOurs := slices.Contains(want, filepath.Base(path)); isOurs != (err == nil) ||
			isOurs == errors.Is(err, ErrForeign) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

// BenchmarkFindBesideLogsFromAbove looks through 500 logs of 1 MB that started above the workspace
// and are about another project.
func BenchmarkFindBesideLogsFromAbove(b *testing.B) {
	top := testenv.Dir(b)
	root := filepath.Join(top, "app")
	testenv.Write(b, root, "a.go", "")
	edit := claudeToolLog(top, "Edit", strings.Repeat("lib/", 500)+"a.go", false)
	log := strings.Repeat(edit, 1<<20/len(edit))
	folder := filepath.Join(testenv.Home(b), ".claude/projects/p")
	for i := range 500 {
		testenv.Write(b, folder, fmt.Sprint(i, ".jsonl"), log)
	}

	for b.Loop() {
		for found, err := range Find(b.Context(), Scope{Root: root}, "") {
			b.Fatal(found, err)
		}
	}
}
