package transcript

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/testenv"
)

func piLog(dir, stamp string) string {
	return fmt.Sprintf(`{"type":"session","id":"s","cwd":%q}`+"\n"+`{"type":"message","timestamp":%q,"message":{"role":"user","content":"x"}}`+"\n", dir, stamp)
}

func found(t *testing.T, root, client string) (names []string) {
	t.Helper()
	for log, err := range Find(t.Context(), root, client) {
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, filepath.Base(log.Path))
	}
	return names
}

func TestFindTakesThisWorkspaceByLastActivity(t *testing.T) {
	home, top := testenv.Home(t), testenv.Dir(t)
	root := filepath.Join(top, "app")
	testenv.Write(t, top, "app/sub/a", "", "app/nested/.git", "", "app-2/a", "")
	testenv.Write(t, filepath.Join(home, ".pi/agent/sessions/p"),
		"new.jsonl", piLog(filepath.Join(root, "sub"), "2020-01-03T00:00:00Z"),
		"touched.jsonl", piLog(root, "2020-01-01T00:00:00Z"),
		"removed-folder.jsonl", piLog(filepath.Join(root, "gone"), "2020-01-02T00:00:00Z"),
		"neighbour.jsonl", piLog(root+"-2", ""), "above.jsonl", piLog(top, ""), "nested.jsonl", piLog(filepath.Join(root, "nested"), ""),
		"junk.jsonl", "junk\n")
	testenv.Write(t, home, ".codex/sessions/2020/01/01/rollout-sub.jsonl", fmt.Sprintf(`{"type":"session_meta","payload":{"cwd":%q,"parent_thread_id":"p"}}`, root))
	later := time.Now().Add(time.Hour)
	if err := os.Chtimes(filepath.Join(home, ".pi/agent/sessions/p/touched.jsonl"), later, later); err != nil {
		t.Fatal(err)
	}
	if got, want := found(t, root, ""), []string{"new.jsonl", "removed-folder.jsonl", "touched.jsonl"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := found(t, root, "codex"); got != nil {
		t.Errorf("codex alone: %q", got)
	}
}

func TestFindHonoursMovedFolders(t *testing.T) {
	root := testenv.Dir(t)
	for _, c := range []struct{ client, variable, path, id string }{
		{"claude-code", "CLAUDE_CONFIG_DIR", "projects/p/s1.jsonl", "s1"},
		{"codex", "CODEX_HOME", "sessions/2026/12/25/rollout-t-01a2ac51-e05a-7000-8000-000000000000.jsonl", "01a2ac51-e05a-7000-8000-000000000000"},
		{"codex", "CODEX_HOME", "sessions/2020/01/01/rollout-t-s1.jsonl", "s1"},
		{"gemini-cli", "GEMINI_CLI_HOME", ".gemini/tmp/app/chats/session-1.jsonl", ""},
		{"pi", "PI_CODING_AGENT_DIR", "sessions/p/t_s1.jsonl", "s1"},
		{"pi", "PI_CODING_AGENT_SESSION_DIR", "t_s1.jsonl", ""},
		{"copilot-cli", "COPILOT_HOME", "session-state/s1/events.jsonl", "s1"},
	} {
		t.Run(c.variable, func(t *testing.T) {
			moved := filepath.Join(testenv.Dir(t), "a [b]")
			t.Setenv(c.variable, moved)
			log := strings.ReplaceAll(testenv.Read(t, "testdata", c.client+".jsonl"), "/src/app", filepath.ToSlash(root))
			testenv.Write(t, moved, c.path, log, ".gemini/tmp/app/.project_root", root)
			if got := found(t, root, ""); len(got) != 1 {
				t.Errorf("found %q", got)
			}
			if got := Locate(c.client, c.id); c.id != "" && got != filepath.Join(moved, c.path) {
				t.Errorf("located %q", got)
			}
			if got := Locate(c.client, "other") + Locate(c.client, "*") + Locate(c.client, "../p/s1"); got != "" {
				t.Errorf("guessed %q", got)
			}
		})
	}
}

func TestCursorSlugsOfNeighboursAreNotTaken(t *testing.T) {
	home, top := testenv.Home(t), testenv.Dir(t)
	testenv.Write(t, top, "app/api/a", "", "app/web/a", "", "app-web/a", "", "app-2/a", "")
	for _, name := range []string{"app", "app-api", "app-web", "app-2"} {
		testenv.Write(t, home, ".cursor/projects/"+slug(top)+"-"+name+"/agent-transcripts/x/"+name+".jsonl", testenv.Read(t, "testdata", "cursor.jsonl"))
	}
	got := found(t, filepath.Join(top, "app"), "")
	if slices.Sort(got); !slices.Equal(got, []string{"app-api.jsonl", "app.jsonl"}) {
		t.Errorf("got %q", got)
	}
}

func TestOpenUntrusted(t *testing.T) {
	home, root, other := testenv.Home(t), testenv.Dir(t), testenv.Dir(t)
	sessions := filepath.Join(home, ".pi/agent/sessions/p")
	testenv.Write(t, sessions, "ours.jsonl", piLog(root, ""), "theirs.jsonl", piLog(other, ""), "ours.txt", piLog(root, ""))
	testenv.Write(t, root, "kept.jsonl", piLog(other, ""), ".env", "A=b\n")
	testenv.Write(t, other, "ours.jsonl", piLog(root, ""))
	cases := map[string]error{
		filepath.Join(sessions, "ours.jsonl"): nil, "~/.pi/agent/sessions/p/ours.jsonl": nil, "kept.jsonl": nil,
		filepath.Join(sessions, "theirs.jsonl"): ErrForeign, filepath.Join(sessions, "ours.txt"): ErrForeign,
		filepath.Join(other, "ours.jsonl"): ErrForeign, filepath.Join(other, "missing"): ErrForeign,
		"../" + filepath.Base(other) + "/ours.jsonl": ErrForeign,
		filepath.Join(sessions, "expired.jsonl"):     fs.ErrNotExist, ".env": ErrUnknownFormat,
	}
	if os.Symlink(filepath.Join(other, "ours.jsonl"), filepath.Join(root, "link")) == nil {
		cases["link"] = ErrForeign
	}
	for path, want := range cases {
		if _, err := OpenUntrusted(t.Context(), root, path); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", path, err, want)
		}
	}
}

func TestALogThatNamesNoFolderIsPlacedByOtherSigns(t *testing.T) {
	home, root := testenv.Home(t), filepath.Join(testenv.Dir(t), "app")
	testenv.Write(t, filepath.Dir(root), "app/a", "", "app-2/a", "")
	const claude = `{"type":"user","message":{"content":"x"}}`
	gemini := func(dir string) string { return fmt.Sprintf(`{"projectHash":"%x"}`, sha256.Sum256([]byte(dir))) }
	testenv.Write(t, home,
		".claude/projects/"+claudeSlug(root)+"/here.jsonl", claude, ".claude/projects/"+claudeSlug(root)+"-2/there.jsonl", claude,
		".gemini/tmp/app/chats/session-here.jsonl", gemini(root), ".gemini/tmp/app-2/chats/session-there.jsonl", gemini(root+"-2"))
	got := found(t, root, "")
	if slices.Sort(got); !slices.Equal(got, []string{"here.jsonl", "session-here.jsonl"}) {
		t.Errorf("got %q", got)
	}
}
