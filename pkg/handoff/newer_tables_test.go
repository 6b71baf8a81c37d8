package handoff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func TestRecoverWarnsOfNewerTablesAndReadsTheRest(t *testing.T) {
	const script = `
		CREATE TABLE cursorDiskKV (key, value);
		CREATE TABLE cursorDiskKV2 AS SELECT 1;
		INSERT INTO cursorDiskKV VALUES ('composerData:c', json_object('workspacePath', '%s',
			'conversation', json('[{"type":1,"text":"Fix the sum"},{"type":2,"text":"Done."}]')));`
	w := workspaceAt(testenv.Repo(t, "a", "a"))
	file := client.Application("Cursor/User/globalStorage/state.vscdb").Path(testenv.Home(t))
	testenv.Database(t, file, fmt.Sprintf(script, w.Root()))

	for _, transcript := range []string{"", file, "cursor:c"} {
		options := handoff.RecoverOptions{Transcript: transcript, DryRun: true}
		recovered := got(w.Recover(t.Context(), options))
		listed := got(w.Conversations(t.Context(), options))
		if !strings.Contains(recovered.Body, "Fix the sum") || len(listed.Entries) != 1 {
			t.Errorf("%q: got %s and %+v", transcript, recovered.Body, listed)
		}
		for _, warnings := range []string{fmt.Sprint(recovered.Warnings), fmt.Sprint(listed.Warnings)} {
			if !strings.Contains(warnings, "a part of the database of Cursor cannot be read") {
				t.Errorf("%q: got %s", transcript, warnings)
			}
		}
	}
}
