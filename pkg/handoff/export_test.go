package handoff_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// exportAndApply exports the handoff of the workspace at dir, and has git apply the whole text in the receiver.
func (tr *travelRepos) exportAndApply(dir string) *handoff.Export {
	tr.Helper()
	var export *handoff.Export
	tr.must(tr.leavingNoTrace(tr.sender, func() (err error) {
		output := filepath.Join(tr.TempDir(), "export.md")
		export, err = workspaceAt(dir).Export(tr.Context(), "", handoff.ExportOptions{Output: output})
		return err
	}))
	tr.git(tr.receiver, "apply", "--whitespace=nowarn", export.Output)
	return export
}

// share commits files in the sender, and brings the receiver to that commit.
func (tr *travelRepos) share(files ...string) {
	tr.commit(tr.sender, files...)
	tr.git(tr.sender, "push", "-q", "origin", "main")
	tr.git(tr.receiver, "pull", "-q")
}

func TestAnExportAppliesToTheSameBytes(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			tr := newTravelRepos(t, "--object-format="+format)
			tr.share(
				"doc.md", "```go\na\n```\n````\nb\n````\n",
				"image.bin", "\x00\x01\x02",
				"dropped.bin", "\x00\x03",
				"long.txt", strings.Repeat("a line\n", 2000),
				"was-empty", "",
				"to-folder", "a\n",
				"to-link", "a\n",
				"windows.txt", "a\r\nb\r\n",
			)
			for _, name := range []string{"dropped.bin", "long.txt", "was-empty", "to-folder", "to-link"} {
				tr.must(os.Remove(filepath.Join(tr.sender, name)))
			}
			_ = os.Symlink("doc.md", filepath.Join(tr.sender, "to-link"))
			testenv.Write(t, tr.sender,
				"doc.md", "```go\nc\n```\n````\nb\n````\n`````",
				"image.bin", strings.Repeat("\x00\xfe\x02\x7f", 99),
				"to-folder/a b.txt", "inside \n",
				"latin1.txt", "caf\xe9\n",
				"colour.log", "\x1b[1mbold\r",
				"windows.txt", "a\r\nc\r\n",
				"inner.patch", "diff --git a/x b/x\n--- a/x\n+++ b/x\n",
			)
			tr.handOff(tr.sender)
			notes := "\n```diff\n--- a/b.txt\n+++ b/b.txt\n@@ -1 +1 @@\n-b\n+wrong\n```\n\n```\nleft open\n"
			writeNotes(t, workspaceAt(tr.sender), "trip", travelNotes+notes)

			export := tr.exportAndApply(tr.sender)
			tr.expectSameFiles()
			if strings.Count(export.Text, "`diff\n") != 1 || strings.ContainsAny(export.Text, "\x00\x1b\ufffd") {
				t.Errorf("the text is\n%s", export.Text)
			}
		})
	}
}

func TestAnExportLeavesLineEndsToGit(t *testing.T) {
	t.Parallel()
	tr := newTravelRepos(t)
	tr.share(".gitattributes", "*.bat eol=crlf\n", "make.bat", "1\r\n2\r\n3\r\n4\r\n5\r\n")
	testenv.Write(t, tr.sender, "make.bat", "1\r\n2\r\n3\r\n4\r\nfive\r\n")
	writeNotes(t, workspaceAt(tr.sender), "trip", travelNotes)

	if text := tr.exportAndApply(tr.sender).Text; !strings.Contains(text, "\n 4\n-5\n+five\n") {
		t.Errorf("the text is\n%s", text)
	}
	tr.expectSameFiles()
}

func TestAnExportFromAFolderBelowTheTop(t *testing.T) {
	t.Parallel()
	tr := newTravelRepos(t)
	tr.share("web/a.txt", "web\n")
	dir := filepath.Join(tr.sender, "web")
	tr.must(os.MkdirAll(filepath.Join(dir, ".agent/handoff"), 0o755))
	tr.handOff(dir)

	tr.exportAndApply(dir)
	tr.expectSameFiles()
}

func TestAnExportNamesWhatDoesNotFit(t *testing.T) {
	t.Parallel()
	tr := newTravelRepos(t)
	for i, lines := range []int{1, 9000, 12000, 40000} {
		testenv.Write(t, tr.sender, fmt.Sprint("file", i), strings.Repeat("eleven byte\n", lines))
	}
	writeNotes(t, workspaceAt(tr.sender), "trip", travelNotes)

	export := tr.exportAndApply(tr.sender)
	isNamed := strings.Contains(export.Text, "- `file3`: it is too large")
	if !slices.Equal(export.LeftBehind, []string{"file2", "file3"}) || !isNamed || len(export.Text) > 256<<10 {
		t.Errorf("%d bytes lack %q", len(export.Text), export.LeftBehind)
	}
}
