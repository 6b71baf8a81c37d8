package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/testenv"
)

const sumTest = "echo running; grep -q two sum.txt || { echo 'FAIL: the sum is wrong'; exit 2; }\n"

func mustHold(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%.6000s", part, text)
		}
	}
}

// untilTheLimit is a model that edits, sees a test fail, and is cut off.
func untilTheLimit(w *world, c client) []step {
	path := filepath.Join(w.repo, "sum.txt")
	test := c.shell("sh test.sh")
	test.say = "Now the test."
	return []step{c.write(path, "zero\n"), c.edit(path, "zero", "one"), test, limit()}
}

func TestRecoverFromRealLogs(t *testing.T) {
	for _, c := range []client{claude, codex, pi, copilot, gemini, opencode} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t, "test.sh", sumTest)
			stop := "Stopped at: a rate or usage limit"
			if c.name == gemini.name || c.name == opencode.name {
				stop = "Stopped at: the middle of a turn" // headless, they log no 429
			}
			if c.name == opencode.name { // it retries without end
				c.command = append([]string{"timeout", "25"}, c.command...)
			}
			w.drive(c, "Make the sum two", untilTheLimit(w, c)...)

			recovered := gjson.Parse(w.handoff("recover", "--json"))
			mustHold(t, recovered.Get("body").Str, "## Goal\nMake the sum two\n\n## Key Files\n- `sum.txt`: edited by the agent; untracked in git\n",
				"`sh test.sh`: failed with exit 2 and `FAIL: the sum is wrong`", "Now the test.", stop)
			if recovered.Get("conversation.client").Str != c.name || recovered.Get("warnings.#").Int() > 0 {
				t.Errorf("got %s", recovered)
			}
			w.handoff("verify", "--strict")
			mustHold(t, w.handoff("recover", "--json"), `"existing": true`)
			mustHold(t, w.handoff("transcript", "--grep", "wrong"), "(exit 2) $ sh test.sh")
		})
	}
}

func TestRecoverAfterARealCompaction(t *testing.T) {
	t.Run(claude.name, func(t *testing.T) {
		w := newWorld(t)
		w.drive(claude, "The replaced request", say("Done."))
		w.drive(claude.with("-c"), "/compact", say("<summary>The gist of it.</summary>"))
		w.drive(claude.with("-c"), "The later request", limit())
		body := w.handoff("recover", "--dry-run")
		if mustHold(t, body, "## Goal\nThe gist of it.\n", "  The gist of it.\n  ```", "- Then: The later request\n"); strings.Contains(body, "replaced") {
			t.Error(body)
		}
	})
	t.Run(codex.name, func(t *testing.T) { // which keeps the user's messages
		w := newWorld(t)
		w.drive(codex, "The kept request", say("Done."))
		w.drive(codex.with("-c", "model_auto_compact_token_limit=5", "resume", "--last"), "The later request", say("The gist of it."), limit())
		mustHold(t, w.handoff("recover", "--dry-run"), "## Goal\nThe kept request\n", "```text\n  The gist of it.\n  ```", "- Then: The later request\n")
	})
}

func TestRecoverAfterARealRewind(t *testing.T) {
	w := newWorld(t)
	w.drive(claude, "The first request", say("Done."))
	log := gjson.Get(w.handoff("recover", "--list", "--json"), "0.path").Str
	reply := gjson.Get(testenv.Read(t, "/", log), `..#(type=="assistant").uuid`).Str
	w.drive(claude.with("-c"), "The rewound request", say("Done."))
	session := strings.TrimSuffix(filepath.Base(log), ".jsonl")
	w.drive(claude.with("--resume", session, "--resume-session-at", reply), "The last request", limit())
	mustHold(t, testenv.Read(t, "/", log), "The rewound request", "The last request")
	mustHold(t, w.handoff("recover", "--dry-run"), "## Goal\nThe first request\n\n- Then: The last request\n\n")
}

// A handoff names its log, and the next conversation is known to continue it.
func TestRealConversationsAreTracked(t *testing.T) {
	for _, c := range []client{claude, codex, pi, copilot} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t, "notes.md", "# Sums\n## Goal\nMake the sum two.\n")
			w.useHandoff()
			w.drive(c, "Hand this off", c.shell("handoff write --file notes.md"), say("Saved."))
			first := gjson.Parse(w.handoff("pickup", "--json"))
			if first.Get("meta.transcript").Str == "" || first.Get("warnings.#").Int() > 0 {
				t.Fatalf("got %s", first)
			}

			again := c.with(map[string][]string{codex.name: {"resume", "--last"}, copilot.name: {"--continue"}, pi.name: {"-c"}, claude.name: {"-c"}}[c.name]...)
			w.drive(again, "One more thing", say("Noted."))
			mustHold(t, w.handoff("pickup", "--json"), "conversation-continued")

			w.drive(c, "Pick up the handoff", c.shell("handoff pickup"), c.write(filepath.Join(w.repo, "sum.txt"), "two\n"), say("Half done."))
			w.drive(c, "Rescue the last conversation", c.shell("handoff recover --json > rescued.json"), say("Rescued."))
			mustHold(t, testenv.Read(t, w.repo, "rescued.json"), `"parent": "`+first.Get("id").Str, "Half done.")
		})
	}
}

func TestRealHooks(t *testing.T) {
	for _, c := range []client{claude, codex, copilot, gemini} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t, "test.sh", sumTest)
			w.configure(c)
			w.handoff("install", "--client", c.name, "--hooks")

			if c.name != gemini.name { // whose limit reaches neither a hook nor the log
				w.drive(c, "Make the sum two", untilTheLimit(w, c)...)
				w.drive(c, "hello", say("Hello."))
				mustHold(t, w.model.heard()[0], "ended at a rate or usage limit", "handoff recover")
			}
			testenv.Write(t, w.repo, "sum.txt", "one\n")
			id := gjson.Get(w.handoff("recover", "--json"), "id").Str

			full := say("Hello.")
			full.tokens = map[string]int{claude.name: 900_000, codex.name: 230_000, gemini.name: 950_000, copilot.name: 150_000}[c.name]
			if c.name == claude.name {
				c = c.with("--output-format", "stream-json", "--verbose")
			}
			r := w.drive(c, "hello", full)
			mustHold(t, w.model.heard()[0], "An open handoff waits in this workspace: "+id)
			mustHold(t, w.handoff("list", "--json"), `"status": "open"`)
			if c.name == copilot.name { // which writes a turn to its log after the turn's hook
				r = w.drive(c.with("--continue"), "hello", full)
			}
			if c.name != codex.name { // which shows a hook's message only in its terminal interface
				mustHold(t, r.String(), "Run /dbk-handoff now")
			}
			suggested, _ := filepath.Glob(filepath.Join(w.home, ".local/state/handoff/notes/*/*.suggested"))
			if len(suggested) != 1 {
				t.Errorf("%d suggestions at the end of a turn with a full context: %s", len(suggested), r)
			}
		})
	}
}
