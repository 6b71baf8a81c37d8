package handoff_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func TestLongPickupKeepsWhatMatters(t *testing.T) {
	const (
		lostFiles = 300
		minBytes  = 17000
		maxBytes  = 18000
	)
	dir := testenv.Repo(t, "a", "a")
	w := workspaceAt(dir)
	for i := range lostFiles {
		testenv.Write(t, dir, fmt.Sprint("file", i), "work")
	}
	filler := strings.Repeat("- 很长的一行 of filler that nobody needs\n", 2000)
	body := "## Completed\n" + filler +
		"## Decisions\n" + filler + "- **Dead end**: The buried failure\n" +
		"## Goal\nThe goal\n" +
		"## Appendix\n" + filler +
		"## Constraints\n- The rule\n" +
		"## Open Questions\n- The question\n" +
		"## Next Steps\n- [ ] The step\n"
	writeNotes(t, w, "task", "## Constraints\n- Inherited rule\n")
	writeNotes(t, w, "task", body)
	testenv.Git(t, dir, "clean", "-qf")

	delivery := pickUp(t, w, "")
	text := delivery.Text(false)
	if n := len(text); n < minBytes || n > maxBytes {
		t.Errorf("%d bytes", n)
	}
	for _, want := range []string{
		"work-lost", "292 more files",
		"The goal", "The rule", "Inherited rule", "The buried failure", "The question", "The step",
		"Cut to fit", "`Completed`", "--full", "wait",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing", want)
		}
	}

	full := delivery.Text(true)
	hasEveryFinding := strings.Count(full, "[work-lost]") == lostFiles && len(delivery.Drift.Findings) == lostFiles
	if !strings.Contains(full, delivery.Body) || !hasEveryFinding {
		t.Error("the full text is not whole")
	}

	// The limit holds even where the sections that matter are too long by themselves.
	writeNotes(t, w, "other", "## Goal\n"+filler+"## Next Steps\n"+filler+strings.Repeat("# h\n", 20000))
	if n := len(pickUp(t, w, "").Text(false)); n > maxBytes {
		t.Errorf("%d bytes", n)
	}
}

func TestKeyFilesAsAgentsWriteThem(t *testing.T) {
	const noFile = ""
	dir := testenv.Repo(t,
		"src/deep/only.go", "",
		"a/twin.go", "",
		"b/twin.go", "",
		"my docs/a b.md", "",
		"app/[id]/page.tsx", "",
		"abs.go", "")
	t.Setenv("HOME", filepath.Dir(dir))
	t.Setenv("USERPROFILE", filepath.Dir(dir))
	w := workspaceAt(dir)

	absolute := "`" + filepath.Join(dir, "abs.go") + "`"
	fromHome := "`~/" + filepath.Base(dir) + "/abs.go`"
	for written, want := range map[string]string{
		"`only.go:10-20`":             "src/deep/only.go",
		"deep/only.go":                "src/deep/only.go",
		"[it](./src/deep/only.go#L3)": "src/deep/only.go",
		"`src\\deep\\only.go`":        "src/deep/only.go",
		"`my docs/a b.md`":            "my docs/a b.md",
		"`app/[id]/page.tsx`":         "app/[id]/page.tsx",
		absolute:                      "abs.go",
		fromHome:                      "abs.go",
		"`src/`":                      "src",
		"`*.tsx`":                     "**/*.tsx",
		"`src/new.go`":                "src/new.go",

		"`twin.go`":                 noFile,
		"`/api/users`":              noFile,
		"`@scope/pkg`":              noFile,
		"`feat/login`":              noFile,
		"`example.com/mod/yaml.v3`": noFile,
		"`../out.go`":               noFile,
		"`.git/config`":             noFile,
	} {
		writeNotes(t, w, "task", "## Key Files\n- "+written+": its role\n")
		if have := strings.Join(pickUp(t, w, "").KeyFiles, ","); have != want {
			t.Errorf("%s: got %q, want %q", written, have, want)
		}
	}
}
