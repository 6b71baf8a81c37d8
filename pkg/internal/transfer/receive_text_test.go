package transfer

import (
	"context"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/protocol/codes"
)

const (
	committedText = "1\n2\n3\n\n5\n6\n7\n8\nsame\n9\nsame\n9\nend\n"
	workText      = "mine \n2\n3\n\n5\n6\n7\n8\nsame\n9\nsame\n9\nend\nwip\n"
	answerNotes   = "This is a handoff of a coding task. It continues `" + testID + "`.\n\n## Goal\nGo on.\n\n"
	answerHeader  = "diff --git a/b.txt b/b.txt\n--- a/b.txt\n+++ b/b.txt\n"
	answerHunk    = "@@ -3,5 +3,5 @@\n 3\n \n-5\n+chat\n 6\n 7\n"
	answerEnd     = "End of the handoff.\n"
)

func answerWith(patch string) string {
	return answerNotes + "## The uncommitted work\n```diff\n" + patch + "```\n" + answerEnd
}

// receiveAnswer has the sender hand off workText, and take an answer in. It returns the saved text of b.txt too.
func receiveAnswer(t *testing.T, answer string) (*clones, *Received, string) {
	c := newClones(t)
	c.commit(c.sender, "b.txt", committedText)
	c.handOff(c.sender, "b.txt", workText)
	site := c.open(c.sender)
	open := func(context.Context, string) (*Site, error) { return site, nil }
	received := must(Receive(c.Context(), site, open, Source{Input: strings.NewReader(answer)}))

	if !strings.HasPrefix(received.Snapshot.Body, "## Goal\nGo on.\n") || received.Snapshot.Meta.Parent != testID {
		t.Errorf("the handoff is\n%s", received.Snapshot.Data)
	}
	state := site.Store.Catalog.State(received.Snapshot.ID, received.Snapshot.Meta)
	return c, received, string(must(site.Store.Records.Object(state.Find("b.txt").SHA256)))
}

func TestAPastedAnswerGivesWhatACleanOneDoes(t *testing.T) {
	clean := answerWith(answerHeader + answerHunk)
	eachLine := func(text, before, after string) string {
		return before + strings.ReplaceAll(text, "\n", after+"\n"+before)
	}
	other := "```diff\n--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-one\n+bad\n```\n"
	for name, answer := range map[string]string{
		"clean":                  clean,
		"talk around":            "Sure!\n\n# My answer\n" + clean + "\nYou could also:\n" + other,
		"fenced":                 "Here:\n```markdown\n" + clean + "```\nBye.\n",
		"CRLF":                   "\ufeff" + eachLine(clean, "", "\r"),
		"no blank line":          strings.Replace(clean, "\n\n", "\n", 1),
		"wrapped":                strings.Replace(clean, " It continues ", "\nIt continues\n", 1),
		"quoted":                 eachLine(clean, "> ", ""),
		"padded":                 eachLine(clean, "", "  "),
		"spaces lost":            strings.ReplaceAll(clean, " \n", "\n"),
		"wrong counts":           strings.Replace(clean, "-3,5 +3,5", "-30,2 +1,90", 1),
		"no numbers":             strings.Replace(clean, "-3,5 +3,5 ", "", 1),
		"no fence":               answerNotes + answerHeader + answerHunk + "\nGood luck.\n" + answerEnd,
		"little context":         answerWith(answerHeader + "@@\n-5\n+chat\n 6\n 7\n@@\n end\n wip\n"),
		"part of the work again": answerWith(answerHeader + answerHunk + "@@ -12,2 +12,3 @@\n 9\n end\n+wip\n"),
		"all the work again": answerWith(answerHeader +
			"@@ -1,7 +1,7 @@\n-1\n+mine\n 2\n 3\n\n-5\n+chat\n 6\n@@ -12,2 +12,3 @@\n 9\n end\n+wip\n"),
	} {
		t.Run(name, func(t *testing.T) {
			c, received, saved := receiveAnswer(t, answer)
			if want := strings.Replace(workText, "5", "chat", 1); saved != want || received.Incomplete != nil {
				t.Errorf("the file is %q: %v", saved, received.Incomplete)
			}
			c.expectList([]string{received.Snapshot.Body}, "## Goal\nGo on.\n")
			c.expectList(received.Carried, "b.txt")
		})
	}
}

func TestAnUncertainAnswerKeepsItsNotesAndTheEarlierWork(t *testing.T) {
	newFile := "--- /dev/null\n+++ b/new.txt\n@@ -0,0 +1,40 @@\n+first\n"
	for cause, answer := range map[string]string{
		"lines that the file lacks": answerWith(answerHeader + "@@ -3,3 +3,3 @@\n 3\n...\n-5\n+chat\n"),
		"several other places":      answerWith(answerHeader + "@@ -1,2 +1,3 @@\n same\n+chat\n 9\n"),
		"never closed":              answerNotes + "```diff\n" + answerHeader + answerHunk,
		"shorter than it says":      answerNotes + newFile,
		"not one unified diff":      strings.Replace(answerWith(newFile), answerEnd, "```\ncode\n```\n"+answerEnd, 1),
		"outside its file's patch":  answerNotes + "```diff\n" + answerHunk + "```\n",
		"no such file":              answerWith("--- a/absent\n+++ b/absent\n" + answerHunk),
		"leaves the workspace":      answerWith(strings.Replace(newFile, "new.txt", "../new.txt", 1)),
	} {
		t.Run(cause, func(t *testing.T) {
			c, received, saved := receiveAnswer(t, answer)
			expectCode(t, received.Incomplete, codes.PatchUnapplied)
			c.expectIn(received.Incomplete.Error(), cause)
			if saved != workText || len(received.Steps) > 0 {
				t.Errorf("the file is %q, and the steps are %v", saved, received.Steps)
			}
		})
	}
}

func TestADiffAmongTheDeadEndsIsNotApplied(t *testing.T) {
	deadEnd := "## Decisions & Dead Ends\n- Dead end:\n```diff\n" + answerHeader + answerHunk + "```\n"
	c, received, saved := receiveAnswer(t, answerNotes+deadEnd+answerEnd)
	c.expectList([]string{saved}, workText)
	c.expectIn(received.Snapshot.Body, deadEnd)
	c.expectWarning(codes.AnswerInDoubt)
}

func TestAnExportArrivesByteForByte(t *testing.T) {
	c := newClones(t)
	files := []string{"a.txt", "one\r\ntwo  \nno end", "binary", "\x00\xff", "empty", "", "a b/c.md", "```\n--- x\n"}
	c.handOff(c.sender, files...)
	testenv.Write(t, c.receiver, "export.md", must(c.export(SendOptions{})).Text)

	received := must(c.receive("export.md", ""))
	state := c.open(c.receiver).Store.Catalog.State(testID, received.Snapshot.Meta)
	for i := 0; i < len(files); i += 2 {
		if f := state.Find(files[i]); f == nil || f.SHA256 != fsutil.Sum([]byte(files[i+1])) {
			t.Errorf("%s has arrived as %+v: %v", files[i], f, received.Incomplete)
		}
	}
}
