//go:build linux

package bench

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/testenv"
)

// BenchmarkHook compares each hook with a small git status, in a workspace that
// has an open handoff and a conversation that went on after it.
func BenchmarkHook(b *testing.B) {
	for _, size := range []int64{1, 500} {
		dir, inputs := testenv.Repo(b, "notes.md", "# Parser\nFix it.\n"), b.TempDir()
		process{dir: dir, argv: []string{testenv.Binary(b), "write", "--file", "notes.md"}}.time(b)
		time.Sleep(50 * time.Millisecond) // so that even the small log is newer
		log, _ := writeLog(b, dir, size*1e6, ordinaryTurns)
		const input = `{"session_id":%q,"transcript_path":%q,"cwd":%q,"hook_event_name":%q}`
		testenv.Write(b, inputs, "save", fmt.Sprintf(input, "s1", log, dir, "Stop"), "start", fmt.Sprintf(input, "s2", log+".new", dir, "SessionStart"))
		for _, name := range []string{"save", "start"} {
			b.Run(fmt.Sprintf("%s/%dMB", name, size), func(b *testing.B) {
				pair(b, process{dir: dir, argv: []string{testenv.Binary(b), "hook", name}, stdin: filepath.Join(inputs, name)}, gitStatus(dir))
			})
		}
	}
}

// BenchmarkPickupWithLog compares a pickup whose conversation went on for
// 100 MB with the same pickup of a snapshot that names no log.
func BenchmarkPickupWithLog(b *testing.B) {
	with, without := testenv.Repo(b, "notes.md", "# Parser\nFix it.\n"), testenv.Repo(b, "notes.md", "# Parser\nFix it.\n")
	log, _ := writeLog(b, with, 1, ordinaryTurns)
	process{dir: with, argv: []string{testenv.Binary(b), "write", "--file", "notes.md", "--transcript", log}}.time(b)
	process{dir: without, argv: []string{testenv.Binary(b), "write", "--file", "notes.md"}}.time(b)
	writeLog(b, with, 100e6, ordinaryTurns)
	pickup := []string{testenv.Binary(b), "pickup"}
	pair(b, process{dir: with, argv: pickup}, process{dir: without, argv: pickup})
}
