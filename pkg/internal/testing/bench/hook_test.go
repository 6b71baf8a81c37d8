//go:build linux

package bench

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

const shortNotes = "# Parser\nFix it.\n"

// BenchmarkHook compares each hook with a small git status, in a workspace that
// has an open handoff and a conversation that went on after it.
func BenchmarkHook(b *testing.B) {
	const event = `{"session_id":%q,"transcript_path":%q,"cwd":%q,"hook_event_name":%q}`

	for _, logMB := range []int64{1, 500} {
		dir := testenv.Repo(b, "notes.md", shortNotes)
		handoff(b, dir, "write", "--file", "notes.md").run(b)
		time.Sleep(50 * time.Millisecond) // so that even the small log is newer than the handoff
		log, _ := writeLog(b, dir, logMB*megabyte, ordinaryTurns)

		inputs := b.TempDir()
		testenv.Write(b, inputs,
			"save", fmt.Sprintf(event, "s1", log, dir, "Stop"),
			"start", fmt.Sprintf(event, "s2", log+".new", dir, "SessionStart"))

		for _, name := range []string{"save", "start"} {
			b.Run(fmt.Sprintf("%s/%dMB", name, logMB), func(b *testing.B) {
				hook := handoff(b, dir, "hook", name)
				hook.stdin = filepath.Join(inputs, name)
				comparePair(b, hook, gitStatus(dir))
			})
		}
	}
}

// BenchmarkPickupWithLog compares a pickup whose conversation went on for
// 100 MB with the same pickup of a snapshot that names no log.
func BenchmarkPickupWithLog(b *testing.B) {
	withLog := testenv.Repo(b, "notes.md", shortNotes)
	log, _ := writeLog(b, withLog, 1, ordinaryTurns)
	handoff(b, withLog, "write", "--file", "notes.md", "--transcript", log).run(b)

	withoutLog := testenv.Repo(b, "notes.md", shortNotes)
	handoff(b, withoutLog, "write", "--file", "notes.md").run(b)

	writeLog(b, withLog, 100*megabyte, ordinaryTurns)
	comparePair(b, handoff(b, withLog, "pickup"), handoff(b, withoutLog, "pickup"))
}
