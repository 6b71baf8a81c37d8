package logs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// readFound returns the path and the events of each conversation of a workspace.
func readFound(t *testing.T, root string) string {
	t.Helper()
	var out strings.Builder
	for log, err := range Find(t.Context(), Scope{Root: root}, "") {
		if err == nil {
			out.WriteString(log.Path + "\n")
			_, err = log.Read(t.Context(), nil, func(e Event) { out.WriteString(formatEvent(e) + "\n") })
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return out.String()
}

func TestADatabaseIsReadWholeWhileItsClientHasItOpen(t *testing.T) {
	const script = `
		CREATE TABLE session (id, parent_id, directory, title, version, revert, time_updated);
		CREATE TABLE message (id, session_id, time_created, time_updated, data);
		CREATE TABLE part (id, message_id, data);
		INSERT INTO session VALUES ('s', NULL, '%[1]s', 'Sums', '1', NULL, 1),
			('child', 's', '%[1]s', '', '1', NULL, 2),
			('other', NULL, '%[1]s-2', '', '1', NULL, 3);
		INSERT INTO message VALUES ('m', 's', 1, 1, '{"role":"user"}');
		INSERT INTO part VALUES ('p', 'm', '{"type":"text",
			"text":"Fix the sum"}');`

	for _, client := range []string{"opencode", "kilo"} {
		t.Run(client, func(t *testing.T) {
			root := testenv.Dir(t)
			dir := filepath.Join(testenv.Home(t), ".local/share", client)
			file := client + ".db"
			testenv.Database(t, filepath.Join(dir, file), fmt.Sprintf(script, root))
			content := func() string { return testenv.Read(t, dir, file) + testenv.Read(t, dir, file+"-wal") }
			before := content()

			got := readFound(t, root)
			if want := client + ":s\ntitle \"Sums\"\nrequest \"Fix the sum\"\n"; got != want {
				t.Errorf("got %s", got)
			}
			if content() != before {
				t.Error("the database has changed")
			}
			if _, err := OpenUntrusted(t.Context(), Scope{Root: root}, client+":other"); !errors.Is(err, ErrForeign) {
				t.Errorf("another workspace's conversation: %v", err)
			}
		})
	}
}

func TestAConversationFromAboveIsFoundInADatabase(t *testing.T) {
	const script = `
		CREATE TABLE session (id, parent_id, directory, title, version, revert, time_updated);
		CREATE TABLE message (id, session_id, time_created, time_updated, data);
		CREATE TABLE part (id, message_id, data);
		INSERT INTO session VALUES ('app', NULL, '%[1]s', '', '1', NULL, 1), ('lib', NULL, '%[1]s', '', '1', NULL, 2);
		INSERT INTO message SELECT id, id, 1, 1, '{"role":"assistant"}' FROM session;
		INSERT INTO part SELECT id, id, '{"type":"patch","files":["' || id || '/a.go"]}' FROM session;`
	above := testenv.Dir(t)
	scope := Scope{Root: filepath.Join(above, "app")}
	testenv.Write(t, scope.Root, "a.go", "")
	file := filepath.Join(testenv.Home(t), ".local/share/opencode/opencode.db")
	testenv.Database(t, file, fmt.Sprintf(script, above))

	if got := readFound(t, scope.Root); got != "opencode:app\nedit \"app/a.go\"\n" {
		t.Errorf("got %s", got)
	}
	if _, err := OpenUntrusted(t.Context(), scope, "opencode:app"); err != nil {
		t.Error(err)
	}
	if _, err := OpenUntrusted(t.Context(), scope, "opencode:lib"); !errors.Is(err, ErrForeign) {
		t.Errorf("one that edited another project: %v", err)
	}
}

func TestCursorsDatabase(t *testing.T) {
	const script = `
		CREATE TABLE cursorDiskKV (key TEXT UNIQUE, value BLOB);
		INSERT INTO cursorDiskKV VALUES
			('composerData:c', json_object('workspaceIdentifier', json_object('uri', json_object('fsPath', '%s')),
				'fullConversationHeadersOnly', json('[{"bubbleId":"z"},{"bubbleId":"own"},{"bubbleId":"a"}]'))),
			('bubbleId:c:z', '{"type":1,"text":"Fix the sum"}'),
			('bubbleId:c:own', '{"type":1,"text":"A job has ended","isSimulatedMsg":true}'),
			('bubbleId:c:undone', '{"type":1,"text":"Taken back"}'),
			('bubbleId:c:a', json_object('type', 2, 'toolFormerData', json_object('name', 'run_terminal_cmd',
				'rawArgs', '{"command":"go test"}', 'result', '{"output":"FAIL","exitCodeV2":1}')));`
	root := testenv.Dir(t)
	file := client.Application("Cursor/User/globalStorage/state.vscdb").Path(testenv.Home(t))
	testenv.Database(t, file, fmt.Sprintf(script, root))

	if got := readFound(t, root); got != "cursor:c\nrequest \"Fix the sum\"\ncommand \"go test\" failed 1 \"FAIL\"\n" {
		t.Errorf("got %s", got)
	}
}

func TestAClosedDatabaseOfAnotherSchemaIsRefusedAndLeftAsItIs(t *testing.T) {
	dir := filepath.Join(testenv.Dir(t), "a #1 %20")
	file := filepath.Join(dir, "x.db")
	if err := testenv.Database(t, file, "CREATE TABLE session (id)").Close(); err != nil {
		t.Fatal(err)
	}

	_, err := Open(t.Context(), Scope{}, file)
	if names, _ := os.ReadDir(dir); !errors.Is(err, ErrSchema) || len(names) != 1 {
		t.Errorf("got %v, and the files %v", err, names)
	}
}

func TestVSCodesChatIsFoundByItsWorkspace(t *testing.T) {
	root := testenv.Dir(t)
	uri := "file:///" + strings.TrimPrefix(filepath.ToSlash(root), "/")
	testenv.Write(t, client.Application("Code/User/workspaceStorage").Path(testenv.Home(t)),
		"a/workspace.json", `{"folder":"`+uri+`"}`,
		"a/chatSessions/own.jsonl", testenv.Read(t, "testdata", "vscode.jsonl"),
		"b/workspace.json", `{"folder":"`+uri+`-2"}`,
		"b/chatSessions/other.jsonl", testenv.Read(t, "testdata", "vscode.jsonl"))

	if got := findNames(t, root, ""); len(got) != 1 || got[0] != "own.jsonl" {
		t.Errorf("got %q", got)
	}
}

func TestPassoffsRowsComeAfterTheirParents(t *testing.T) {
	const script = `
		CREATE TABLE handoffs (id, project, parent_id, title, content, tags, from_client, from_client_ver, from_model,
			to_client, to_client_ver, to_model, created_at, loaded_at, status);
		INSERT INTO handoffs (id, project, parent_id, tags, created_at, status) VALUES
			('child', 'app', 'parent', '["a","b"]', 1, 'loaded'),
			('parent', 'app', NULL, 'plain', 2, 'archived'),
			('other', 'lib', NULL, NULL, 3, 'open');`
	file := filepath.Join(testenv.Dir(t), "db.sqlite")
	testenv.Database(t, file, script)

	rows, _, err := ReadPassoff(t.Context(), file, "", "app")
	first := time.UnixMilli(1)
	want := []PassoffRow{
		{ID: "parent", Tags: []string{"plain"}, Created: time.UnixMilli(2), Archived: true},
		{ID: "child", Parent: "parent", Tags: []string{"a", "b"}, Created: first, Loaded: first},
	}
	if err != nil || !reflect.DeepEqual(rows, want) {
		t.Errorf("got %+v, %v", rows, err)
	}
}

func TestOnlyALaterVersionOfATableThatHasRowsIsNamedAsUnread(t *testing.T) {
	const known = opencodeTables + `INSERT INTO session (id, directory, time_updated) VALUES ('s', 'ROOT', 1);`
	filled := func(name string) string { return "CREATE TABLE " + name + " AS SELECT 1 AS id;" }

	for _, tc := range []struct{ script, want string }{
		{script: opencode2Tables + filled("session_v3") + filled("Part2"), want: "(`Part2`, `session_v3`)"},
		{script: filled("session_v2"), want: "(`session_v2`)"},
		{script: opencode2Tables + "CREATE TABLE session_v3 (id);" + filled("session_v1")},
		{script: filled("session_share") + filled("session_20260101") + filled("job_v2")},
	} {
		var found, unread string
		for log, err := range Find(t.Context(), Scope{Root: opencodeWorkspace(t, "kilo", known+tc.script)}, "") {
			if err != nil {
				_, unread = cutLast(err.Error(), ErrNewerTables.Error()+" ")
			} else {
				found += log.Path
			}
		}
		if found != "kilo:s" || unread != tc.want {
			t.Errorf("%s: got %q and %q", tc.script, found, unread)
		}
	}
}

func TestAConversationInADatabaseIsRefusedPastTheLimit(t *testing.T) {
	const script = `
		CREATE TABLE cursorDiskKV (key TEXT UNIQUE, value BLOB);
		INSERT INTO cursorDiskKV VALUES ('composerData:c', '{"conversation":[{"type":1,"text":"Fix the sum"}]}');`
	file := filepath.Join(testenv.Dir(t), "state.vscdb")
	testenv.Database(t, file, script)

	log, err := Open(t.Context(), Scope{}, file)
	if err != nil {
		t.Fatal(err)
	}
	if err := log.ReadLast(t.Context(), 10, func(Event) {}); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestAQueryThatFailsInTheMiddleOfAConversationIsAnError(t *testing.T) {
	const script = `
		CREATE TABLE session (id, parent_id, directory, title, version, revert, time_updated);
		CREATE TABLE message (id, session_id, time_created, time_updated, data);
		CREATE VIEW part AS SELECT id, id AS message_id, json(id) AS data FROM message;
		INSERT INTO session VALUES ('s', NULL, '/app', 'Sums', '1', NULL, 1);
		INSERT INTO message VALUES ('{}', 's', 1, 1, '{"role":"user"}'), ('no JSON', 's', 2, 2, '{"role":"user"}');`
	file := filepath.Join(testenv.Dir(t), "opencode.db")
	testenv.Database(t, file, script)

	log, err := Open(t.Context(), Scope{}, file)
	if err != nil {
		t.Fatal(err)
	}
	_, err = log.Read(t.Context(), nil, func(e Event) { t.Errorf("got %s", formatEvent(e)) })
	if err == nil || !strings.HasPrefix(err.Error(), file+": ") {
		t.Errorf("got %v", err)
	}
}
