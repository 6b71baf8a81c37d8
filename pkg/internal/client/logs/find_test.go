package logs

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// piLog returns a log of pi that started in dir and has one request, at the given time.
func piLog(dir, timestamp string) string {
	const log = `{"type":"session","id":"s","cwd":%q}` + "\n" +
		`{"type":"message","timestamp":%q,"message":{"role":"user","content":"x"}}` + "\n"
	return fmt.Sprintf(log, dir, timestamp)
}

// findNames returns the file names of the logs that [Find] yields, in its order.
func findNames(t *testing.T, root, client string) []string {
	t.Helper()
	var names []string
	for log, err := range Find(t.Context(), Scope{Root: root}, client) {
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, filepath.Base(log.Path))
	}
	return names
}

func TestFindTakesThisWorkspaceByLastActivity(t *testing.T) {
	home := testenv.Home(t)
	top := testenv.Dir(t)
	root := filepath.Join(top, "app")
	testenv.Write(t, top, "app/sub/a", "", "app/nested/.git", "", "app-2/a", "")

	sessions := filepath.Join(home, ".pi/agent/sessions/p")
	testenv.Write(t, sessions,
		"new.jsonl", piLog(filepath.Join(root, "sub"), "2020-01-03T00:00:00Z"),
		"touched.jsonl", piLog(root, "2020-01-01T00:00:00Z"),
		"removed-folder.jsonl", piLog(filepath.Join(root, "gone"), "2020-01-02T00:00:00Z"),
		"neighbour.jsonl", piLog(root+"-2", ""),
		"above.jsonl", piLog(top, ""),
		"nested.jsonl", piLog(filepath.Join(root, "nested"), ""),
		"junk.jsonl", "junk\n")
	subagentLog := fmt.Sprintf(`{"type":"session_meta","payload":{"cwd":%q,"parent_thread_id":"p"}}`, root)
	testenv.Write(t, home, ".codex/sessions/2020/01/01/rollout-sub.jsonl", subagentLog)

	later := time.Now().Add(time.Hour)
	if err := os.Chtimes(filepath.Join(sessions, "touched.jsonl"), later, later); err != nil {
		t.Fatal(err)
	}

	want := []string{"new.jsonl", "removed-folder.jsonl", "touched.jsonl"}
	if got := findNames(t, root, ""); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := findNames(t, root, "codex"); got != nil {
		t.Errorf("codex alone: %q", got)
	}
}

func TestFindHonoursMovedFolders(t *testing.T) {
	const uuid = "01a2ac51-e05a-7000-8000-000000000000"
	root := testenv.Dir(t)

	// A case has no id if its log cannot be located by one.
	for _, c := range []struct{ client, variable, path, id string }{
		{client: "claude-code", variable: "CLAUDE_CONFIG_DIR", path: "projects/p/s1.jsonl", id: "s1"},
		{client: "codex", variable: "CODEX_HOME", path: "sessions/2026/12/25/rollout-t-" + uuid + ".jsonl", id: uuid},
		{client: "codex", variable: "CODEX_HOME", path: "sessions/2020/01/01/rollout-t-s1.jsonl", id: "s1"},
		{client: "gemini-cli", variable: "GEMINI_CLI_HOME", path: ".gemini/tmp/app/chats/session-1.jsonl"},
		{client: "pi", variable: "PI_CODING_AGENT_DIR", path: "sessions/p/t_s1.jsonl", id: "s1"},
		{client: "pi", variable: "PI_CODING_AGENT_SESSION_DIR", path: "t_s1.jsonl"},
		{client: "copilot-cli", variable: "COPILOT_HOME", path: "session-state/s1/events.jsonl", id: "s1"},
	} {
		t.Run(c.variable, func(t *testing.T) {
			moved := filepath.Join(testenv.Dir(t), "a [b]")
			t.Setenv(c.variable, moved)
			fixture := testenv.Read(t, "testdata", c.client+".jsonl")
			testenv.Write(t, moved,
				c.path, strings.ReplaceAll(fixture, "/src/app", filepath.ToSlash(root)),
				".gemini/tmp/app/.project_root", root)

			if got := findNames(t, root, ""); len(got) != 1 {
				t.Errorf("found %q", got)
			}
			if got := Locate(c.client, c.id); c.id != "" && got != filepath.Join(moved, c.path) {
				t.Errorf("located %q", got)
			}
			for _, wrongID := range []string{"other", "*", "../p/s1"} {
				if got := Locate(c.client, wrongID); got != "" {
					t.Errorf("guessed %q for %q", got, wrongID)
				}
			}
		})
	}
}

func TestCursorSlugsOfNeighboursAreNotTaken(t *testing.T) {
	home := testenv.Home(t)
	top := testenv.Dir(t)
	testenv.Write(t, top, "app/api/a", "", "app/web/a", "", "app-web/a", "", "app-2/a", "")

	log := testenv.Read(t, "testdata", "cursor.jsonl")
	for _, name := range []string{"app", "app-api", "app-web", "app-2"} {
		project := ".cursor/projects/" + slug(top) + "-" + name
		testenv.Write(t, home, project+"/agent-transcripts/x/"+name+".jsonl", log)
	}

	got := findNames(t, filepath.Join(top, "app"), "")
	slices.Sort(got)
	if !slices.Equal(got, []string{"app-api.jsonl", "app.jsonl"}) {
		t.Errorf("got %q", got)
	}
}

func TestOpenUntrusted(t *testing.T) {
	sessions := filepath.Join(testenv.Home(t), ".pi/agent/sessions/p")
	root := testenv.Dir(t)
	other := testenv.Dir(t)
	ours := piLog(root, "")
	theirs := piLog(other, "")
	testenv.Write(t, sessions, "ours.jsonl", ours, "theirs.jsonl", theirs, "ours.txt", ours)
	testenv.Write(t, root, "kept.jsonl", theirs, ".env", "A=b\n")
	testenv.Write(t, other, "ours.jsonl", ours)

	cases := map[string]error{
		filepath.Join(sessions, "ours.jsonl"): nil,
		"~/.pi/agent/sessions/p/ours.jsonl":   nil,
		"kept.jsonl":                          nil,

		filepath.Join(sessions, "theirs.jsonl"):      ErrForeign,
		filepath.Join(sessions, "ours.txt"):          ErrForeign,
		filepath.Join(other, "ours.jsonl"):           ErrForeign,
		filepath.Join(other, "missing"):              ErrForeign,
		"../" + filepath.Base(other) + "/ours.jsonl": ErrForeign,

		filepath.Join(sessions, "expired.jsonl"): fs.ErrNotExist,
		".env":                                   ErrUnknownFormat,
	}
	err := os.Symlink(filepath.Join(other, "ours.jsonl"), filepath.Join(root, "link"))
	if err == nil && testenv.Has(testenv.Links) {
		cases["link"] = ErrForeign
	}

	for path, want := range cases {
		if _, err := OpenUntrusted(t.Context(), Scope{Root: root}, path); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", path, err, want)
		}
	}
}

func TestALogThatNamesNoFolderIsFoundBySlugOrHash(t *testing.T) {
	home := testenv.Home(t)
	root := filepath.Join(testenv.Dir(t), "app")
	testenv.Write(t, filepath.Dir(root), "app/a", "", "app-2/a", "")

	const claudeLog = `{"type":"user","message":{"content":"x"}}`
	geminiLog := func(dir string) string { return fmt.Sprintf(`{"projectHash":"%x"}`, sha256.Sum256([]byte(dir))) }
	testenv.Write(t, home,
		".claude/projects/"+claudeSlug(root)+"/here.jsonl", claudeLog,
		".claude/projects/"+claudeSlug(root)+"-2/there.jsonl", claudeLog,
		".gemini/tmp/app/chats/session-here.jsonl", geminiLog(root),
		".gemini/tmp/app-2/chats/session-there.jsonl", geminiLog(root+"-2"))

	got := findNames(t, root, "")
	slices.Sort(got)
	if !slices.Equal(got, []string{"here.jsonl", "session-here.jsonl"}) {
		t.Errorf("got %q", got)
	}
}

func TestTheTableOfClientsAndTheFormatsAgree(t *testing.T) {
	for _, c := range client.All() {
		if hasLogs := c.Logs.Patterns != nil; hasLogs != slices.Contains(Clients(), c.Name) {
			t.Errorf("%s has only one of a place for its logs and a format", c.Name)
		}
	}
	for _, f := range formats {
		if f.where().Patterns == nil {
			t.Errorf("the table does not say where the logs of %s are", f.client)
		}
	}
}

func TestChangedLogsAreFoundBesideManyOlderOnes(t *testing.T) {
	home := testenv.Home(t)
	root := testenv.Dir(t)
	lastWeek := time.Now().AddDate(0, 0, -7)
	writeOld := func(name, text string) {
		testenv.Write(t, home, name, text)
		for _, path := range []string{name, filepath.Dir(name)} {
			if err := os.Chtimes(filepath.Join(home, path), lastWeek, lastWeek); err != nil {
				t.Fatal(err)
			}
		}
	}
	claudeLog := fmt.Sprintf(`{"type":"user","cwd":%q,"message":{"content":"x"}}`, root)
	codexLog := rollout(fmt.Sprintf(`"cwd":%q`, root))
	for i := range maxOlder + 1 {
		writeOld(fmt.Sprintf(".claude/projects/busy/%d.jsonl", i), claudeLog)
		writeOld(fmt.Sprintf(".codex/sessions/2020/01/01/rollout-%d.jsonl", i), codexLog)
	}
	resumed := ".claude/projects/" + claudeSlug(root) + "/resumed.jsonl"
	writeOld(resumed, claudeLog)

	testenv.Write(t, home,
		resumed, claudeLog+"\n",
		".codex/sessions/2020/01/01/rollout-new.jsonl", codexLog,
		".codex/sessions/2020/01/02/rollout-foreign.jsonl", rollout(`"cwd":"/elsewhere"`))
	names := func(since time.Time) []string {
		found := Changed(t.Context(), Scope{Root: root}, since, 10)
		return lists.SortedSet(lists.Map(found, func(log Log) string { return filepath.Base(log.Path) }))
	}
	if got := names(time.Now().Add(-time.Hour)); !slices.Equal(got, []string{"resumed.jsonl", "rollout-new.jsonl"}) {
		t.Errorf("got %q", got)
	}
	if got := names(time.Now().Add(time.Hour)); len(got) > 0 {
		t.Errorf("after their last change: %q", got)
	}
}

// claudeSlug returns the name of the folder that holds the logs of the project in dir.
func claudeSlug(dir string) string {
	return regexp.MustCompile("[^a-zA-Z0-9]").ReplaceAllString(dir, "-")
}

func TestEachVariableThatMovesLogsIsFollowed(t *testing.T) {
	testenv.Home(t)
	cases := []struct{ variable, log, client string }{
		{variable: "QWEN_RUNTIME_DIR", log: "projects/p/chats/s.jsonl", client: "qwen-code"},
		{variable: "CLINE_DATA_DIR", log: "sessions/s/s.messages.json", client: "cline"},
		{variable: "CLINE_SESSION_DATA_DIR", log: "s/s.messages.json", client: "cline"},
		{variable: "CURSOR_DATA_DIR", log: "projects/p/agent-transcripts/s.jsonl", client: "cursor"},
		{variable: "GEMINI_CLI_HOME", log: ".cache/.gemini/tmp/p/chats/session-s.jsonl", client: "gemini-cli"},
		{variable: "VSCODE_APPDATA", log: "Code/User/workspaceStorage/p/chatSessions/s.json", client: "vscode"},
		{variable: "VSCODE_PORTABLE", log: "user-data/User/workspaceStorage/p/chatSessions/s.json", client: "vscode"},
	}
	for _, c := range cases {
		dir := testenv.Dir(t)
		t.Setenv(c.variable, dir)
		testenv.Write(t, dir, c.log, "{}")
		path := filepath.Join(dir, c.log)
		isIt := func(log Log) bool { return log.Path == path }
		if ClientOf(path) != c.client || !slices.ContainsFunc(formatOf(c.client).candidates(glob), isIt) {
			t.Errorf("%s is not followed", c.variable)
		}
	}
}

func TestALogIsLocatedByItsID(t *testing.T) {
	home := testenv.Home(t)
	paths := map[string]string{
		"cursor":    ".cursor/projects/p/agent-transcripts/s1/s1.jsonl",
		"qwen-code": ".qwen/projects/p/chats/s1.jsonl",
	}
	for _, path := range paths {
		testenv.Write(t, home, path, "")
	}
	// Copilot CLI makes the folder before the log.
	paths["copilot-cli"] = ".copilot/session-state/s1/events.jsonl"
	testenv.Write(t, home, ".copilot/session-state/s1/workspace.yaml", "")

	for name, path := range paths {
		if got := Locate(name, "s1"); got != filepath.Join(home, path) {
			t.Errorf("%s: located %q", name, got)
		}
	}
}
