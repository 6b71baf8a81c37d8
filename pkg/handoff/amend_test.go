package handoff_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/protocol"
)

func addLine(t *testing.T, w *handoff.Workspace, line string) *handoff.Amendment {
	return got(w.Amend(t.Context(), "", handoff.AmendOptions{Constraints: []string{line}}))
}

func TestAnAmendedLineIsAConstraintByItselfInAnyNotes(t *testing.T) {
	bodies := []string{
		retryNotes,
		"No headings at all.",
		"# T\n\n## Constraints\n### Never\n- push\n\n## Goal\nRetry.\n",
		"# T\n\n## Constraints\nDo not:\n- push\n",
		"# T\n\n## Goal\nRetry.\n\n## Verification\n```\nan open fence\n",
	}
	lines := map[string]string{
		"Keep `a_b` and\nthe *stars*": "Keep `a_b` and the \\*stars\\*",
		`Lifted: "Never push."`:       `Lifted: "Never push."`,
		"~~Never push.~~":             `\~\~Never push.\~\~`,
		"Decision: use jitter":        "Decision: use jitter",
		"## Goal":                     "## Goal",
	}
	for _, body := range bodies {
		w := workspaceAt(testenv.Dir(t))
		writeNotes(t, w, "task", body)
		want := protocol.ParseOutline(body).Constraints
		for line, written := range lines {
			want = append(want, written)
			if !addLine(t, w, line).Changed || addLine(t, w, line).Changed {
				t.Errorf("%q is not added once to %q", line, body)
			}
		}

		var inherited []string
		for _, note := range writeNotes(t, w, "task", "# Next\nGo on.").Inherited.Constraints {
			inherited = append(inherited, note.Text)
		}
		if !slices.Equal(slices.Sorted(slices.Values(inherited)), slices.Sorted(slices.Values(want))) {
			t.Errorf("%q passes on %q, want %q", body, inherited, want)
		}
	}
}

func TestAnEditorLosesNoEditThatIsMadeMeanwhile(t *testing.T) {
	w := workspaceAt(testenv.Repo(t))
	id := writeNotes(t, w, "task", retryNotes).ID
	secret := "ghp_" + strings.Repeat("a1B2c3D4e", 4)

	amended := got(w.Amend(t.Context(), "", handoff.AmendOptions{Edit: func(body string) ([]byte, error) {
		addLine(t, w, "Be brief.")
		body = strings.Replace(body, "uploads.", "uploads with "+secret+" now.", 1)
		return []byte("\uFEFF" + strings.ReplaceAll(body, "\n", "\r\n")), nil
	}}))
	want := strings.Replace(retryNotes, "uploads.", "uploads with [REDACTED:github-token] now.", 1) + "- Be brief.\n"
	body := pickUp(t, w, id).Body
	if body != want || !slices.Contains(findingCodes(amended.Warnings), "secret-redacted") {
		t.Errorf("got %q, %v", body, amended.Warnings)
	}

	blank := handoff.AmendOptions{Edit: func(string) ([]byte, error) { return []byte(" \n"), nil }}
	if _, err := w.Amend(t.Context(), "", blank); errorCode(err) != "body-empty" || pickUp(t, w, id).Body != want {
		t.Errorf("blank notes: %v", err)
	}
}
