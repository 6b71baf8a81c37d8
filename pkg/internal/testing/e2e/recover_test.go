package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// sumTest is a test script that fails until sum.txt says "two".
const sumTest = "echo running; grep -q two sum.txt || { echo 'FAIL: the sum is wrong'; exit 2; }\n"

// workUntilRateLimit runs a turn in which the model edits a file, sees [sumTest]
// fail, and is cut off.
func (s *sandbox) workUntilRateLimit(c client) {
	s.t.Helper()
	path := filepath.Join(s.repo, "sum.txt")
	runTest := c.shell("sh test.sh")
	runTest.text = "Now the test."
	limit := rateLimit()
	limit.endsClient = c.retriesForMinutes
	s.runTurn(c, "Make the sum two", c.write(path, "zero\n"), c.edit(path, "zero", "one"), runTest, limit)
}

func TestRecoverFromRealLogs(t *testing.T) {
	for _, c := range allClients {
		t.Run(c.name, func(t *testing.T) {
			s := newSandbox(t, "test.sh", sumTest)
			stop := "Stopped at: a rate or usage limit"
			if c.name == gemini.name {
				stop = "Stopped at: the middle of a turn" // headless, it logs no 429
			} else if c.retriesForMinutes {
				stop = "Stopped at: " // Each logs in its own way that it was ended.
			}
			s.workUntilRateLimit(c)

			recovered := gjson.Parse(s.handoff("recover", "--json"))
			s.expect("the body", recovered.Get("body").Str,
				"1. User: Make the sum two\n", "## Key Files\n- `sum.txt`: edited by the agent; untracked in git\n",
				"`sh test.sh` failed (`FAIL: the sum is wrong`); no edit afterwards",
				"Now the test.",
				stop)
			if recovered.Get("conversation.client").Str != c.agent() || recovered.Get("warnings.#").Int() > 0 {
				t.Errorf("got %s", recovered)
			}

			s.handoff("verify", "--strict")
			s.expect("a second recovery", s.handoff("recover", "--json"), `"existing": true`)
			s.expect("the transcript", s.handoff("transcript", "--grep", "wrong"), "(exit 2) $ sh test.sh")
		})
	}
}

func TestRecoverAfterARealCompaction(t *testing.T) {
	t.Run(claude.name, func(t *testing.T) {
		s := newSandbox(t)
		s.runTurn(claude, "The first request", say("Done."))
		s.runTurn(claude.continuing(), "/compact", say("<summary>The gist of it.</summary>"))
		s.runTurn(claude.continuing(), "The later request", rateLimit())

		s.expect("the body", s.handoff("recover", "--dry-run"),
			"1. User: The first request\n    - Agent: Done.\n2. User: The later request\n")
		s.expectEarlierWords()
	})

	t.Run(codex.name, func(t *testing.T) {
		s := newSandbox(t)
		s.runTurn(codex, "The first request", say("Done."))
		compacting := codex.withArgs("-c", "model_auto_compact_token_limit=5").continuing()
		s.runTurn(compacting, "The later request", say("The gist of it."), rateLimit())

		s.expect("the body", s.handoff("recover", "--dry-run"),
			"1. User: The first request\n    - Agent: Done.\n", "2. User: The later request\n")
		s.expectEarlierWords()
	})

	t.Run(opencode2.name, func(t *testing.T) {
		s := newSandbox(t)
		use, _ := terminalUseOf(opencode2)
		term := s.openTerminal(opencode2, use)
		term.submit("The first request", say("Done."))
		term.waitFor("Done.")
		term.submit("/compact", say("## Objective\n- The gist of it."))
		term.waitFor("The gist of it.")
		term.submit("The undone request", say("Mistaken."))
		term.waitFor("Mistaken.")
		term.submit("/undo")

		s.expectLines("request: The first request")
		s.expectEarlierWords()
	})
}

// OpenCode 2 copies the conversations of OpenCode 1, whose tables stay.
func TestRecoverAfterARealUpgrade(t *testing.T) {
	s := newSandbox(t)
	s.runTurn(opencode, "The old request", say("Done."))
	s.runTurn(opencode2, "Another request", say("Done."))
	old := strings.TrimPrefix(gjson.Get(s.handoff("recover", "--list", "--json"), "1.path").Str, "opencode:")
	s.runTurn(opencode2.withArgs("--session", old), "The later request", say("Done."))

	s.expectLines("request: The old request", "request: The later request")
	list := s.run("handoff", "recover", "--list", "--json")
	if gjson.Get(list.stdout, "#").Int() != 2 || list.stderr != "" {
		t.Error(list)
	}
}

// expectEarlierWords checks that a write after a compaction is shown the first request.
func (s *sandbox) expectEarlierWords() {
	log := gjson.Get(s.handoff("recover", "--list", "--json"), "0.path").Str
	testenv.Write(s.t, s.repo, "notes.md", "# Notes on sums\n")
	written := s.handoff("write", "--json", "--file", "notes.md", "--transcript", log)
	s.expect("the earlier words", gjson.Get(written, "earlier_words").Str, "1. User: The first request\n")
}

func TestRecoverAfterARealRewind(t *testing.T) {
	s := newSandbox(t)
	s.runTurn(claude, "The first request", say("Done."))
	log := gjson.Get(s.handoff("recover", "--list", "--json"), "0.path").Str
	session := strings.TrimSuffix(filepath.Base(log), ".jsonl")
	firstReply := gjson.Get(testenv.Read(t, "/", log), `..#(type=="assistant").uuid`).Str

	s.runTurn(claude.continuing(), "The rewound request", say("Done."))
	rewound := claude.withArgs("--resume", session, "--resume-session-at", firstReply)
	s.runTurn(rewound, "The last request", rateLimit())

	s.expect("the log", testenv.Read(t, "/", log), "The rewound request", "The last request")
	body := s.handoff("recover", "--dry-run")
	s.expect("the body", body, "1. User: The first request\n", "2. User: The last request\n")
	if strings.Contains(body, "rewound") {
		t.Error(body)
	}
}

// A handoff names its log, and the next conversation is known to continue it.
func TestRealConversationsAreTracked(t *testing.T) {
	for _, c := range []client{claude, codex, pi, copilot, opencode2} {
		t.Run(c.name, func(t *testing.T) {
			s := newSandbox(t, "notes.md", "# Sums\n## Goal\nMake the sum two.\n")
			s.putHandoffOnPath()
			s.runTurn(c, "Hand this off", c.shell("handoff write --file notes.md"), say("Saved."))
			first := gjson.Parse(s.handoff("pickup", "--json"))
			if first.Get("meta.transcript").Str == "" || first.Get("warnings.#").Int() > 0 {
				t.Fatalf("got %s", first)
			}

			s.runTurn(c.continuing(), "One more thing", say("Noted."))
			s.expect("the pickup", s.handoff("pickup", "--json"), "conversation-continued")

			s.runTurn(c, "Pick up the handoff",
				c.shell("handoff pickup"),
				c.write(filepath.Join(s.repo, "sum.txt"), "two\n"),
				say("Half done."))
			s.runTurn(c, "Rescue the last conversation",
				c.shell("handoff recover --json > rescued.json"),
				say("Rescued."))
			s.expect("the recovery", testenv.Read(t, s.repo, "rescued.json"),
				`"parent": "`+first.Get("id").Str, "Half done.")
		})
	}
}
