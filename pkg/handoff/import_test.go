package handoff_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

const passoffRows = `
	CREATE TABLE handoffs (id, project, title, content, tags, from_client, from_client_ver, from_model,
		to_client, to_client_ver, to_model, parent_id, created_at, loaded_at, status);
	INSERT INTO handoffs VALUES
		('ph_child', '%[1]s', 'Lexer', 'The token is %[2]s', NULL, 'cursor-vscode', NULL, NULL,
			NULL, NULL, NULL, 'ph_first', 1700000060123, NULL, 'open'),
		('ph_first', '%[1]s', 'Parser: "no"', '## Constraints
- Never push', '["a","b"]', 'claude-code', '2.0', 'm1',
			'cursor', '1.0', 'm2', NULL, 1700000000000, 1700000030000, 'loaded'),
		('ph_old', '%[1]s', '', '', '[]', 'x', NULL, NULL, NULL, NULL, NULL, 'ph_old', 1600000000000, NULL, 'archived'),
		('ph_other', 'other', 'Other', 'x', NULL, 'x', NULL, NULL, NULL, NULL, NULL, NULL, 1, NULL, 'open');`

func TestImportFromPassoff(t *testing.T) {
	w := workspaceAt(testenv.Repo(t, "a", "a"))
	token := "ghp_" + strings.Repeat("aB3x9Kq7Z", 4)
	testenv.Database(t, filepath.Join(testenv.Home(t), ".passoff/db.sqlite"), fmt.Sprintf(passoffRows, w.Slug(), token))
	options := handoff.ImportOptions{From: "passoff"}
	isWaiting := func() bool {
		return slices.Contains(findingCodes(got(w.Info(t.Context())).Warnings), "import-waiting")
	}

	if !isWaiting() {
		t.Error("the rows are not mentioned")
	}
	imported := got(w.Import(t.Context(), options))
	var rows []string
	for _, e := range imported.Entries {
		rows = append(rows, fmt.Sprint(e.Title, " ", e.Created.UnixMilli(), e.Tags, e.SourceAgent, " ", e.Status))
	}
	want := []string{
		`handoff 1600000000000 []x archived`,
		`Parser: "no" 1700000000000 [a b]claude-code loaded`,
		`Lexer 1700000060123 []cursor open`,
	}
	if !slices.Equal(rows, want) {
		t.Fatalf("got %q", rows)
	}
	if pickup := imported.Entries[1].PickedUpBy[0]; pickup.Model != "m2" || pickup.At.UnixMilli() != 1700000030000 {
		t.Errorf("got %+v", pickup)
	}

	text := pickUp(t, w, "ph_child").Text(true)
	if !strings.Contains(text, "Never push") || !strings.Contains(text, "token is") || strings.Contains(text, token) {
		t.Errorf("got %s", text)
	}
	if again := got(w.Import(t.Context(), options)); len(again.Entries) > 0 || again.Known != 3 || isWaiting() {
		t.Errorf("a second import: %+v", again)
	}
}

func TestImportNamesWhatIsWrongWithTheDatabase(t *testing.T) {
	dir := testenv.Repo(t, "text", "no database")
	testenv.Database(t, filepath.Join(dir, "other"), "CREATE TABLE handoffs (id)")

	wantCodes := map[string]string{"gone": "not-found", "text": "import-unreadable", "other": "import-unreadable"}
	for file, want := range wantCodes {
		options := handoff.ImportOptions{From: "passoff", Database: filepath.Join(dir, file)}
		if _, err := workspaceAt(dir).Import(t.Context(), options); errorCode(err) != want {
			t.Errorf("%s: got %v", file, err)
		}
	}
}
