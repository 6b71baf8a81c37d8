package e2e

import (
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func TestRealHooks(t *testing.T) {
	for _, c := range []client{claude, codex, copilot, gemini, qwen, droid, pi} {
		t.Run(c.name, func(t *testing.T) {
			s := newSandbox(t, "test.sh", sumTest)
			s.configure(c)
			s.handoff("install", "--client", c.name)

			// A new conversation hears that the last one was cut off.
			// Gemini's limit reaches neither a hook nor the log, and two others retry for minutes.
			if c.name != gemini.name && !c.retriesForMinutes {
				s.workUntilRateLimit(c)
				s.runTurn(c, "hello", say("Hello."))
				s.expect("the request", s.model.requests()[0], "ended at a rate or usage limit", "handoff recover")
			}

			// A new conversation hears of an open handoff, which stays open.
			testenv.Write(t, s.repo, "sum.txt", "one\n")
			id := gjson.Get(s.handoff("recover", "--json"), "id").Str
			if c.name == claude.name {
				c = c.withArgs("--output-format", "stream-json", "--verbose")
			}
			withFullContext := reply{text: "Hello.", inputTokens: c.fullContext}
			turn := s.runTurn(c, "hello", withFullContext)
			s.expect("the request", s.model.requests()[0], "An open handoff waits in this workspace: "+id)
			s.expect("the list", s.handoff("list", "--json"), `"status": "open"`)

			// That turn filled the context, so the user is told once to hand off.
			if c.fullContext == 0 {
				return
			}
			if c.name == copilot.name { // Copilot writes a turn to its log only after the turn's hook
				turn = s.runTurn(c.continuing(), "hello", withFullContext)
			}
			if c.name != codex.name { // Codex shows a hook's message only in its terminal interface
				s.expect("the client's output", turn.String(), "dbk-handoff", "now to hand this task on")
			}
			suggested, _ := filepath.Glob(filepath.Join(s.home, ".local/state/handoff/notes/*/*.suggested"))
			if len(suggested) != 1 {
				t.Errorf("%d suggestions at the end of a turn with a full context: %s", len(suggested), turn)
			}
		})
	}
}
