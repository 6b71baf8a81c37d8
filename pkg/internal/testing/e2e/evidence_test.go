package e2e

import (
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// The next agent is a real client too, and what its model is sent is what counts.
func (s *sandbox) whatTheNextAgentGets(c client) string {
	s.t.Helper()
	s.runTurn(c, "Pick up the handoff", c.shell("handoff pickup 2>&1"), say("Shall I go on?"))
	requests := s.model.requests()
	return requests[len(requests)-1]
}

func TestAFalseClaimReachesTheNextAgentAsSuch(t *testing.T) {
	const notes = "# Sums\n## Goal\nMake the sum two.\n## Verification\n- `sh test.sh` passes\n"
	// The scripted model answers faster than a client writes its log. Claude Code notes the start of a call
	// at once, ahead of the conversation.
	const onceLogged = `timeout 20 sh -c 'until grep -rhs "handoff w[r]ite --file" ~/.claude/projects ` +
		`~/.copilot/session-state ~/.codex/sessions ~/.pi | grep -qv "call-[s]tarted"; do sleep 0.1; done'; `

	for _, c := range []client{claude, codex, pi, copilot} {
		t.Run(c.name, func(t *testing.T) {
			s := newSandbox(t, "test.sh", sumTest, "notes.md", notes)
			s.putHandoffOnPath()
			s.runTurn(c, "Make the sum two",
				c.shell("sh test.sh"),
				c.write(s.repo+"/sum.txt", "one\n"),
				c.shell(onceLogged+"handoff write --file notes.md"),
				say("Saved."))

			s.expect("the pickup", s.whatTheNextAgentGets(claude),
				"claim-contradicted",
				"the last run of `sh test.sh` failed (`FAIL: the sum is wrong`); 1 file edited afterwards")
		})
	}
}

func TestARefusedCommandReachesTheNextAgentAsSuch(t *testing.T) {
	const codexRule = `prefix_rule(pattern = ["touch"], decision = "forbidden")`

	for _, c := range []client{claude.withArgs("--disallowedTools=Bash(touch:*)"), codex} {
		t.Run(c.name, func(t *testing.T) {
			s := newSandbox(t, "test.sh", sumTest)
			testenv.Write(t, s.home, ".codex/rules/default.rules", codexRule+"\n")
			s.runTurn(c, "Make the sum two", c.shell("sh test.sh"), c.shell("touch wiped"), say("All tests pass."))
			s.handoff("recover")

			got := s.whatTheNextAgentGets(codex)
			s.expect("the pickup", got, "Did not run `touch wiped` (refused)", "`sh test.sh` failed")
			if strings.Contains(got, "(no result)") {
				t.Error("the refused command reads as one that was cut off")
			}
		})
	}
}
