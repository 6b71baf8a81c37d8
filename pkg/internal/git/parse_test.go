package git

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func TestParseComplaints(t *testing.T) {
	const missed = "may have changes that git missed (error: short read while indexing a.txt)"

	for stderr, want := range map[string][]Unseen{
		"warning: could not open directory 'a: b/': Permission denied\n": {{Path: "a: b", Why: whyUnreadable}},
		"secret/a.txt: Permission denied\n":                              {{Path: "secret/a.txt", Why: whyUnreadable}},
		"error: short read while indexing a.txt\n":                       {{Path: ".", Why: missed}},
		"Filtering content: 100% (2/2), done.\n":                         nil,
	} {
		if got := parseComplaints(stderr); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", stderr, got, want)
		}
	}
}

func TestASubsectionLosesItsQuotesAndEscapes(t *testing.T) {
	got, err := parseConfig(`[Filter "A\\b\"c\d"]` + "\nRequired\nclean =\n")
	want := []option{{key: `filter.A\b"cd.required`, value: "true"}, {key: `filter.A\b"cd.clean`}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

// FuzzGitIndex checks that an index is read or refused, and never yields more entries than it has room for.
func FuzzGitIndex(f *testing.F) {
	const statBytes, idBytes = 40, 20

	dir := testenv.Repo(f, "a", "1", "src/long/name", "2", "src/long/other", "3")
	testenv.Git(f, dir, "update-index", "--skip-worktree", "a")
	for _, version := range []string{"3", "4"} {
		testenv.Git(f, dir, "update-index", "--index-version", version)
		f.Add(testenv.Read(f, filepath.Join(dir, ".git"), "index"))
	}

	f.Fuzz(func(t *testing.T, index string) {
		parser := indexParser{rest: index, idBytes: idBytes}
		entries, _ := parser.parse(everyEntry)
		if len(entries)*(statBytes+idBytes) > len(index) {
			t.Errorf("%d entries in %d bytes", len(entries), len(index))
		}
	})
}

// FuzzGitTexts gives any text to the readers of attributes, of the configuration, of the reflog
// and of git's complaints.
func FuzzGitTexts(f *testing.F) {
	f.Add("[attr]s filter=x\n\"a b\" s -text\n**/f ident\n")
	f.Add(strings.Repeat("0", 40) + " " + strings.Repeat("a", 40) + " t <t@x> 1 +0000\tmerge side: Fast-forward\n")
	f.Add("[a \"b\"]\nc = \"d\\n\" e\\\nf ; g\n")
	f.Add("warning: could not open directory 'a/': Permission denied\n")
	dir := f.TempDir()
	repo := &Repo{Top: dir, GitDir: dir, CommonDir: dir}

	f.Fuzz(func(t *testing.T, text string) {
		testenv.Write(t, dir, ".gitattributes", text, "logs/HEAD", text)
		lines := strings.Count(text, "\n") + 1

		found, err := repo.Reader(Embedded).Conversions(t.Context(), []string{"d/f"})
		if err != nil || (found["d/f"].MayEncrypt() && !strings.Contains(text, "filter")) {
			t.Errorf("the filter %q comes from nowhere: %v", found, err)
		}
		if options, _ := parseConfig(text); len(options) > lines {
			t.Errorf("%d lines give %v", lines, options)
		}
		if made, unseen := repo.MadeHere(), parseComplaints(text); len(made) > lines || len(unseen) > lines {
			t.Errorf("%d lines give %v and %v", lines, made, unseen)
		}
	})
}
