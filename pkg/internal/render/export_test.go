package render

import (
	"slices"
	"testing"

	"github.com/handoff/handoff/protocol"
)

func TestAnExportSaysWhatItLacks(t *testing.T) {
	e := Export{
		ID:      "a",
		Project: "shop",
		Folder:  "web",
		Repos: []ExportedRepo{
			{Branch: "main", Commit: "c2", Unpushed: []protocol.Commit{{ID: "c2", Subject: "Add it"}}},
			{Path: "lib", Branch: "HEAD", Operation: "rebase"},
		},
	}
	for _, name := range numbered("f%d", 52) {
		e.LeftBehind = append(e.LeftBehind, LeftBehind{Path: name, Why: "too large"})
	}

	checkInOrder(t, e.Notes(), ExportOpening+", from an unknown agent.",
		"`shop` was on the branch `main`, at commit `c2`.\n", "had not been pushed", "  - c2 Add it\n",
		"`lib` was on no branch, with no commit.\n", "in the middle of a rebase", "folder `web`",
		"was not saved with the notes", "- `f50`: too large\n- and 2 more\n")
}

func TestAnExportDeniesUncommittedWorkOnlyIfItKnows(t *testing.T) {
	const denial = "There was no uncommitted work."
	checkInOrder(t, Export{HasRecords: true}.Ending(""), denial)
	checkLacks(t, Export{}.Ending(""), denial)
	checkLacks(t, Export{HasRecords: true, LeftBehind: []LeftBehind{{Path: "f"}}}.Ending(""), denial)
}

func TestOnlyTheWorkOfAnExportIsAPatch(t *testing.T) {
	e := Export{Body: "```diff\ndiff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1 +1 @@\n"}
	checkInOrder(t, e.Notes(), "```text\n diff --git a/f b/f\n --- a/f\n +++ b/f\n @@ -1 +1 @@\n```\n")
	checkInOrder(t, e.Ending("+```\n"), "\n````diff\n+```\n````\n")
}

func TestTheMessageOnABranchLeadsToTheSnapshot(t *testing.T) {
	text := BranchMessage("a", "Two\nlines", "dir/a.md", []LeftBehind{{Path: ".env", Why: "a secret"}})
	checkInOrder(t, text, "Hand off: Two lines\n\n", "\n    dir/a.md\n", "not on the branch:\n- `.env`: a secret\n")
}

func TestARecoveredBodyPassesOnItsItemsAndNothingElse(t *testing.T) {
	body := PassedOn(protocol.ParseOutline("## Goal\nPrivate talk\n\n## Notes\n" +
		"- Constraint: Do not push\n- Dead end: A cache\n- Lifted: \"Old rule\"\n- Answered: \"Why?\"\n"))
	checkLacks(t, body, "Private talk")

	got := protocol.ParseOutline(body)
	items := slices.Concat(got.Constraints, got.DeadEnds)
	lifts := []protocol.Lift{{Text: `"Old rule"`}, {Text: `"Why?"`, Answered: true}}
	if !slices.Equal(items, []string{"Do not push", "A cache"}) || !slices.Equal(got.Lifts, lifts) {
		t.Errorf("got %q and %v from:\n%s", items, got.Lifts, body)
	}
}
