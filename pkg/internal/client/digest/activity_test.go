package digest

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func TestANotedLimitStandsUnlessTheLogWentOn(t *testing.T) {
	const log = `{"type":"message","timestamp":"2020-01-01T00:00:00Z","message":{"role":"user","content":"Fix it"}}`
	logged := time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)
	dir := testenv.Dir(t)
	testenv.Write(t, dir, "log.jsonl", log)

	for noted, want := range map[time.Duration]logs.Stop{0: logs.Limit, -time.Minute: logs.Unfinished} {
		note := logs.Note{Workspace: dir, Client: "pi", Log: filepath.Join(dir, "log.jsonl"), Stop: logs.Limit}
		note.At = logged.Add(noted)

		active := Active(t.Context(), []logs.Note{note}, logged.Add(-time.Hour))
		if len(active) != 1 || active[0].Stop != want || !active[0].OnlyTalked {
			t.Fatalf("noted at %s: got %+v", noted, active)
		}
		if hasDied := active[0].Death(time.Now()) != ""; hasDied != (want == logs.Limit) {
			t.Errorf("noted at %s: has died is %t", noted, hasDied)
		}
	}
}
