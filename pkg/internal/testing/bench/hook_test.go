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
// has a live handoff and a conversation that holds it and went on. The start after a compaction
// reads the last 16 MiB of a long log, and then has no target.
func BenchmarkHook(b *testing.B) {
	const input = `{"session_id":%q,"transcript_path":%q,"cwd":%q,"hook_event_name":%q%s}`
	hooks := []struct{ name, hook, session, event, fields string }{
		{name: "start", hook: "start", session: "s2", event: "SessionStart"},
		{name: "compacted", hook: "start", session: "s1", event: "SessionStart", fields: `,"source":"compact"`},
		{name: "prompt", hook: "save", session: "s1", event: "UserPromptSubmit"},
		{name: "tool", hook: "save", session: "s1", event: "PostToolUse"},
		{name: "stop", hook: "save", session: "s1", event: "Stop"},
		{name: "precompact", hook: "save", session: "s1", event: "PreCompact"},
		{name: "full", hook: "save", session: "s3", event: "PostToolUse", fields: `,"context_usage":0.9`},
		{name: "status", hook: "save", session: "s1", event: "StatusLine", fields: `,"rate_limits":{}`},
	}

	for _, logMB := range []int64{1, 500} {
		dir := testenv.Repo(b, "notes.md", shortNotes)
		b.Setenv("CLAUDECODE", "1")
		b.Setenv("CLAUDE_CODE_SESSION_ID", "s1")
		handoff(b, dir, "write", "--file", "notes.md").run(b)
		time.Sleep(50 * time.Millisecond) // so that even the small log is newer than the handoff
		log, _ := writeLog(b, dir, logMB*megabyte, ordinaryTurns)

		for _, h := range hooks {
			b.Run(fmt.Sprintf("%s/%dMB", h.name, logMB), func(b *testing.B) {
				own := log
				if h.name == "start" {
					own += ".new"
				}
				hook := handoff(b, dir, "hook", h.hook, "--event", h.event, "--auto", "80")
				hook.stdin = filepath.Join(b.TempDir(), "input")
				testenv.Write(b, "", hook.stdin, fmt.Sprintf(input, h.session, own, dir, h.event, h.fields))
				target := 8.0
				if h.name == "compacted" && logMB > 16 {
					target = noTarget
				}
				comparePair(b, target, hook, gitStatus(dir))
			})
		}
	}
}

// BenchmarkPickupBesideOlderLogs compares a pickup beside 20,000 older logs with one beside none.
func BenchmarkPickupBesideOlderLogs(b *testing.B) {
	layouts := map[string]func(n int) string{
		"one project": func(n int) string { return fmt.Sprintf(".claude/projects/p/%d.jsonl", n) },
		"500 projects": func(n int) string {
			return fmt.Sprintf(".claude/projects/p%d/%d.jsonl", n%500, n)
		},
		"a year of Codex": func(n int) string {
			day := time.Now().AddDate(0, 0, -n%365).Format("2006/01/02")
			return fmt.Sprintf(".codex/sessions/%s/rollout-%d.jsonl", day, n)
		},
		"Copilot CLI": func(n int) string { return fmt.Sprintf(".copilot/session-state/%d/events.jsonl", n) },
	}
	for name, pathOf := range layouts {
		b.Run(name, func(b *testing.B) {
			dir := testenv.Repo(b, "notes.md", shortNotes)
			crowded := testenv.Dir(b)
			for n := range 20_000 {
				testenv.Write(b, crowded, pathOf(n), fmt.Sprintf(firstRecord, dir))
			}
			time.Sleep(time.Second)
			handoff(b, dir, "write", "--file", "notes.md").run(b)

			beside := handoff(b, dir, "pickup")
			beside.before = func() { b.Setenv("HOME", crowded) }
			alone := handoff(b, dir, "pickup")
			empty := testenv.Dir(b)
			alone.before = func() { b.Setenv("HOME", empty) }
			b.Run("as they were", func(b *testing.B) { comparePair(b, 2, beside, alone) })

			// As when the agent that picks up is of the same client.
			testenv.Write(b, crowded, pathOf(20_075), fmt.Sprintf(firstRecord, dir))
			b.Run("with a new one", func(b *testing.B) { comparePair(b, 2, beside, alone) })
		})
	}
}

// BenchmarkStartBesideDatabases compares the start hook with a small git status, beside databases of OpenCode and
// Cursor that have just changed. Each has 20,000 older conversations.
func BenchmarkStartBesideDatabases(b *testing.B) {
	const numbers = `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000) `
	home := testenv.Home(b)
	dir := testenv.Repo(b)
	testenv.Write(b, home, ".local/share/opencode/keep", "", ".config/Cursor/User/globalStorage/keep", "")
	testenv.Database(b, filepath.Join(home, ".local/share/opencode/opencode.db"), `
		CREATE TABLE session (id, parent_id, directory, title, version, revert, time_updated);
		CREATE TABLE message (id, session_id, time_created, time_updated, data);
		CREATE TABLE part (id, message_id, data);`+
		numbers+`INSERT INTO session SELECT 's' || i, NULL, '/elsewhere', 'A title', '1', NULL, i FROM n`)
	testenv.Database(b, filepath.Join(home, ".config/Cursor/User/globalStorage/state.vscdb"),
		`CREATE TABLE cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);`+
			numbers+`INSERT INTO cursorDiskKV SELECT 'composerData:c' || i, json_object('createdAt', i,
			'workspacePath', '/elsewhere', 'conversation', json('[{}]'), 'text', hex(zeroblob(5000))) FROM n`)

	hook := handoff(b, dir, "hook", "start")
	hook.stdin = filepath.Join(home, "input")
	testenv.Write(b, "", hook.stdin, fmt.Sprintf(`{"session_id":"s","cwd":%q}`, dir))
	comparePair(b, 8, hook, gitStatus(dir))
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
	comparePair(b, 2, handoff(b, withLog, "pickup"), handoff(b, withoutLog, "pickup"))
}
