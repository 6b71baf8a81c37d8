package handoff_test

import (
	"fmt"
	"maps"
	"os"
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

// importProjects imports a database that has a row for each project, and then runs a script.
func importProjects(t *testing.T, root, script string, projects ...string) *handoff.Imported {
	t.Helper()
	rows, _, _ := strings.Cut(passoffRows, "INSERT")
	for i, project := range projects {
		const row = "INSERT INTO handoffs (id, project, title, created_at) VALUES ('ph_%d', '%s', 'Row', 1);"
		rows += fmt.Sprintf(row, i, project)
	}
	file := filepath.Join(testenv.Dir(t), "db.sqlite")
	testenv.Database(t, file, rows+script)
	return got(workspaceAt(root).Import(t.Context(), handoff.ImportOptions{From: "passoff", Database: file}))
}

func TestImportTakesTheRowsOfAPathInTheWorkspace(t *testing.T) {
	testenv.Need(t, testenv.Links)
	root := testenv.Repo(t, "web/a", "a")
	testenv.Write(t, root, "nested/.git/HEAD", "")
	link := filepath.Join(testenv.Dir(t), "link")
	if err := os.Symlink(root, link); err != nil {
		t.Fatal(err)
	}

	imported := importProjects(t, root, "", root, root+"/", link, root+"/web",
		root+"/nested", root+"/..", root+"-2", "web", "web")
	want := map[string]int{root + "/nested": 1, root + "/..": 1, root + "-2": 1, "web": 2}
	if len(imported.Entries) != 4 || !maps.Equal(imported.OtherProjects, want) || len(imported.Warnings) > 0 {
		t.Errorf("got %+v", imported)
	}
}

func TestImportNamesOnlyTheLargestOtherProjects(t *testing.T) {
	imported := importProjects(t, testenv.Repo(t), "", strings.Split("abcdefghijklmnopqrstuvwxyzz", "")...)
	if others := imported.OtherProjects; len(others) != 20 || others["z"] != 2 || imported.OtherProjectCount != 26 {
		t.Errorf("got %+v", imported)
	}
}

func TestImportWarnsOfNewerTables(t *testing.T) {
	const script = "CREATE TABLE handoffs_v2 AS SELECT 1; CREATE TABLE handoffs_fts AS SELECT 1"
	root := testenv.Repo(t)
	imported := importProjects(t, root, script, root)
	if len(imported.Entries) != 1 || !strings.Contains(fmt.Sprint(imported.Warnings), "(`handoffs_v2`)") {
		t.Errorf("got %+v", imported)
	}
}
