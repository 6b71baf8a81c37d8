package render

import (
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/protocol"
)

func TestAnExportIsReadBack(t *testing.T) {
	const body = "## Goal\nLog in.\n"
	patch := []string{"--- a/f", "+++ b/f", "@@ -1,2 +1,2 @@", " End of the handoff.", "-```", "+## Goal"}
	export := Export{
		ID:         "260309-1642-login-2",
		Meta:       protocol.Meta{Task: "login", Parent: "260309-1642-login"},
		Body:       body,
		Inherited:  protocol.Inherited{Constraints: []protocol.Note{{Text: "Never push.", ID: "260309-1642-login"}}},
		Repos:      []ExportedRepo{{Branch: "topic", Commit: "81c07ad"}},
		LeftBehind: []LeftBehind{{Path: "big.bin", Why: "it is too large"}},
	}
	a := ParseAnswer([]byte(export.Notes() + export.Ending(strings.Join(patch, "\n")+"\n")))

	got := []string{a.ID, a.Parent, a.Task, a.Branch, a.Commit, a.Body, a.Problem, strings.Join(a.LeftBehind, ",")}
	want := []string{export.ID, export.Meta.Parent, "login", "topic", "81c07ad", body, "", "big.bin"}
	if !slices.Equal(got, want) || !slices.Equal(a.Patch, patch) || a.Doubts != nil || !a.HasNotes(body) {
		t.Errorf("it is read as %+v", a)
	}
	if rules := protocol.ParseOutline(a.Body + a.Inherited).Constraints; len(rules) != 1 {
		t.Errorf("it passes on %q", rules)
	}
}

func TestNotesRightAfterTheOpeningAreKept(t *testing.T) {
	a := ParseAnswer([]byte(ExportOpening + ". It continues 260309-1642-login.\nGoal\nLog in.\n" + answerClosing))
	if a.Parent != "260309-1642-login" || a.Body != "Goal\nLog in.\n" {
		t.Errorf("it is read as %+v", a)
	}
}
