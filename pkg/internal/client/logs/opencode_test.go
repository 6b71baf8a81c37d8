package logs

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

const (
	opencodeTables = `
		CREATE TABLE session (id, parent_id, directory, title, version, revert, time_updated);
		CREATE TABLE message (id, session_id, time_created, time_updated, data);
		CREATE TABLE part (id, message_id, data);`
	opencode2Tables = `
		CREATE TABLE session_v2 (id, parent_id, directory, path, title, version, revert, time_updated);
		CREATE TABLE session_message (id, session_id, type, seq, time_created, time_updated, data);`
)

// opencodeWorkspace returns a new workspace, for which ROOT stands in the script of a client's database.
func opencodeWorkspace(t *testing.T, client, script string) (root string) {
	t.Helper()
	root = testenv.Dir(t)
	file := filepath.Join(testenv.Home(t), ".local/share", client, client+".db")
	testenv.Database(t, file, strings.ReplaceAll(script, "ROOT", root))
	return root
}

func TestEachSessionIsReadOnceInItsNewestFormAfterAnUpgrade(t *testing.T) {
	const script = opencodeTables + opencode2Tables + `
		INSERT INTO session (id, directory, time_updated) VALUES
			('old', 'ROOT', 1), ('copied', 'ROOT', 2), ('resumed', 'ROOT', 3), ('back', 'ROOT', 6), ('left', 'ROOT', 7);
		INSERT INTO message SELECT id, id, 1, 1, '{"role":"user"}' FROM session;
		INSERT INTO part SELECT id, id, '{"type":"text","text":"one"}' FROM session;
		INSERT INTO session_v2 (id, parent_id, directory, time_updated) VALUES
			('copied', NULL, 'ROOT', 2), ('resumed', NULL, 'ROOT', 3), ('back', NULL, 'ROOT', 1),
			('new', NULL, 'ROOT', 4), ('child', 'new', 'ROOT', 9), ('left', NULL, 'ROOT-2', 8);
		INSERT INTO session_message SELECT id, id, 'user', 1, 1, iif(id = 'resumed', 5, 1), '{"text":"two"}'
			FROM session_v2;`

	for _, client := range []string{"opencode", "kilo"} {
		t.Run(client, func(t *testing.T) {
			root := opencodeWorkspace(t, client, script)
			got := strings.ReplaceAll(readFound(t, root), fmt.Sprintf("moved %q\n", root), "")
			got = strings.NewReplacer(client+":", "", "\nrequest", "", "\n", "; ").Replace(got)
			if got != `back "one"; resumed "two"; new "two"; copied "two"; old "one"; ` {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestOpenCode2sEditsArePlacedAcrossAMove(t *testing.T) {
	const script = opencode2Tables + `
		INSERT INTO session_v2 (id, directory, path, time_updated) VALUES ('s', 'ROOT/api', 'api', 1);
		INSERT INTO session_message (id, session_id, type, seq, data) VALUES
			('z', 's', 'assistant', 1, '{"content":[{"type":"tool","name":"write","state":{"input":{"path":"a.go"}}}],
				"snapshot":{"files":["web/b.go"]}}'),
			('y', 's', 'assistant', 2, '{"content":[{"ty'),
			('x', 's', 'location-switched', 3, json_object('location', json_object('directory', 'ROOT/api'),
				'subpath', 'api',
				'previous', json_object('location', json_object('directory', 'ROOT/web'), 'subpath', 'web'))),
			('w', 's', 'assistant', 4, '{"content":[{"type":"tool","name":"write","state":{"input":{"path":"c.go"}}}],
				"snapshot":{"files":["api/d.go"]}}');`
	scope := Scope{Root: opencodeWorkspace(t, "opencode", script)}
	log, err := Open(t.Context(), scope, "opencode:s")
	if err != nil {
		t.Fatal(err)
	}

	var edited []string
	place := NewPlace(scope, scope.Root)
	skipped, err := log.Read(t.Context(), nil, func(e Event) {
		place.Follow(e)
		if file, ok := place.Edited(e); ok {
			edited = append(edited, file.Path)
		}
	})
	want := []string{"web/a.go", "web/b.go", "api/c.go", "api/d.go"}
	if err != nil || skipped.Broken != 1 || !slices.Equal(edited, want) {
		t.Errorf("got %q, %+v, %v", edited, skipped, err)
	}
}

func TestOpenCode2sCommandsKnowTheirConversation(t *testing.T) {
	for id, want := range map[string]string{"ses_1": "opencode:ses_1", "": "", "../x": ""} {
		t.Setenv("OPENCODE_SESSION_ID", id)
		if got := Current("opencode"); got != want {
			t.Errorf("%q: got %q", id, got)
		}
	}
}
