package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// conversation is the newest one of the sandbox's repository, as it is read.
type conversation struct {
	// lines are the words of the user and of hooks, the commands and the calls that failed.
	lines   []string
	branch  string
	skipped logs.Skipped
}

func (s *sandbox) readConversation() (c conversation) {
	s.t.Helper()
	s.t.Setenv("HOME", s.home)
	for log, err := range logs.Find(s.t.Context(), logs.Scope{Root: s.repo}, "") {
		if err == nil {
			c.skipped, err = log.Read(s.t.Context(), nil, c.add)
		}
		if err != nil {
			s.t.Fatal(err)
		}
		break
	}
	return c
}

func (c *conversation) add(e logs.Event) {
	note := func(label, text string) { c.lines = append(c.lines, label+": "+text) }
	switch {
	case e.Kind == logs.Branch:
		c.branch = e.Text
	case e.Kind == logs.Request:
		note("request", e.Text)
	case e.Kind == logs.Notice:
		note(e.Subject, e.Text)
	case e.Kind == logs.Remark && e.Occasion == logs.Refusal:
		note("refusal", e.Subject)
	case e.Kind == logs.Remark && e.Occasion == logs.Approval:
		note("approval", e.Text)
	case e.Kind == logs.Remark:
		note("remark", e.Text)
	case e.Kind == logs.Edit, e.Kind == logs.Command && e.Outcome != logs.Refused:
		note("done", e.Text)
	case e.Kind == logs.Call && e.Outcome == logs.Failed && e.Output != "":
		note("failed", e.Text)
	}
}

// expectLines fails unless the conversation comes to have just these lines. A client may log a step late.
func (s *sandbox) expectLines(want ...string) (c conversation) {
	s.t.Helper()
	isRight := eventually(func() bool {
		c = s.readConversation()
		return slices.Equal(c.lines, want)
	})
	if !isRight {
		s.t.Errorf("the conversation is %q, want %q", c.lines, want)
	}
	return c
}

// skillCommand returns what a person types for [tidySkill] with the argument "now".
func skillCommand(c client) string {
	switch c.name {
	case codex.name:
		return "$tidy now"
	case opencode2.name:
		return "@tidy now"
	case pi.name, kimi.name:
		return "/skill:tidy now"
	}
	return "/tidy now"
}

func TestRealLogsTellASkillAFailedEditAndAHook(t *testing.T) {
	tellBranch := []string{claude.name, codex.name, copilot.name, qwen.name, cline.name}
	for _, c := range allClients {
		t.Run(c.name, func(t *testing.T) {
			s := newSandbox(t, "a.txt", "one\n")
			s.addSkill()
			path := filepath.Join(s.repo, "a.txt")
			replies := []reply{c.edit(path, "absent", "two"), say("Done.")}
			want := []string{"request: " + skillCommand(c), "failed: edit " + path}

			// Headless, Gemini CLI logs a hook's reason with no mark, and Qwen Code not at all.
			if hook, ok := stopHookOf(c); ok && c.name != gemini.name {
				s.addStopHook(c, hook)
				replies = append(replies, say("Linted."))
				if c.name != qwen.name {
					want = append(want, logs.ByHook+": "+hookReason)
				}
			}

			if c.name == opencode.name || c.name == kilo.name {
				s.runTurn(c.withArgs("--command", "tidy"), "now", replies...)
			} else {
				s.runTurn(c, skillCommand(c), replies...)
			}
			if got := s.expectLines(want...); (got.branch == "main") != slices.Contains(tellBranch, c.name) {
				t.Errorf("the branch is %q", got.branch)
			}
		})
	}
}

func TestRealTerminalsTellASkillAndARefusal(t *testing.T) {
	const command = "rm -f a.txt"
	for _, c := range allClients {
		use, ok := terminalUseOf(c)
		if !ok {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			s := newSandbox(t, "a.txt", "one\n")
			s.addSkill()
			removal := c.shell(command)
			if c.name == codex.name { // it asks only before a command that is to leave its sandbox
				input := obj{"cmd": command, "sandbox_permissions": "require_escalated", "justification": "A test"}
				removal = codexTool("exec_command", toJSON(input))
			}

			term := s.openTerminal(c, use)
			term.submit(skillCommand(c), say("Tidied."))
			term.waitFor("Tidied.")
			term.submit("Clean up", removal)
			term.answer(use.refusal...)
			s.expectLines("request: "+skillCommand(c), "request: Clean up", "refusal: "+command)
		})
	}
}

func TestRealTerminalsTellAHook(t *testing.T) {
	for _, c := range []client{claude, gemini, copilot, qwen} {
		t.Run(c.name, func(t *testing.T) {
			s := newSandbox(t)
			hook, _ := stopHookOf(c)
			s.addStopHook(c, hook)
			use, _ := terminalUseOf(c)
			want := []string{"request: Clean up"}
			if c.name != qwen.name { // it does not log the reason
				want = append(want, logs.ByHook+": "+hookReason)
			}

			term := s.openTerminal(c, use)
			term.submit("Clean up", say("Done."), say("Linted."))
			term.waitFor("Linted.")
			s.expectLines(want...)
		})
	}
}

// A hook can also make the agent go on by its exit status, or by adding context.
func TestRealLogsTellOtherAnswersOfAHook(t *testing.T) {
	const (
		byStatus  = "echo '" + hookReason + "' >&2; exit 2"
		byContext = `echo '{"hookSpecificOutput":{"hookEventName":"Stop","additionalContext":"` + hookReason + `"}}'`
	)
	for _, tc := range []struct {
		client client
		answer string
	}{
		{client: claude, answer: byContext},
		{client: codex, answer: byStatus},
		{client: droid, answer: byStatus},
	} {
		t.Run(tc.client.name, func(t *testing.T) {
			s := newSandbox(t)
			hook, _ := stopHookOf(tc.client)
			hook.answer = tc.answer
			s.addStopHook(tc.client, hook)

			s.runTurn(tc.client, "Clean up", say("Done."), say("Linted."))
			s.expectLines("request: Clean up", logs.ByHook+": "+hookReason)
		})
	}
}

func TestARealPlanIsFollowedIntoItsNewSession(t *testing.T) {
	s := newSandbox(t)
	testenv.Write(t, s.home, ".claude/settings.json", `{"showClearContextOnPlanAccept":true}`)
	use, _ := terminalUseOf(claude)
	use.command = []string{"claude", "--permission-mode", "plan"}
	term := s.openTerminal(claude, use)

	// The client tells the model which file to write the plan to.
	term.submit("Plan retries", say("Thinking."))
	term.waitFor("Thinking.")
	_, rest, _ := strings.Cut(s.model.requests()[0], "/.claude/plans/")
	name, _, _ := strings.Cut(rest, ".md")
	testenv.Write(t, s.home, ".claude/plans/"+name+".md", "Add a loop.\n")

	term.submit("Show it", call("ExitPlanMode", obj{}), say("Implemented."))
	term.answer(enterAt("Yes, clear context"))
	s.expectLines("request: Plan retries", "request: Show it", "approval: Add a loop.")
	if logs, _ := filepath.Glob(filepath.Join(s.home, ".claude/projects/*/*.jsonl")); len(logs) != 2 {
		t.Errorf("the logs are %q", logs)
	}
}

func TestARealSecondWriterIsCounted(t *testing.T) {
	s := newSandbox(t)
	use, _ := terminalUseOf(claude)
	first := s.openTerminal(claude, use)
	first.submit("One", say("Did one."))
	first.waitFor("Did one.")
	second := s.openTerminal(claude, terminalUse{command: []string{"claude", "--continue"}, ready: "Did one."})

	for i, term := range []terminal{first, second, first} {
		done := fmt.Sprintf("Did step %d.", i)
		term.submit(fmt.Sprint("Step ", i), say(done))
		term.waitFor(done)
	}
	if got := s.expectLines("request: One", "request: Step 0", "request: Step 2"); got.skipped.Forked != 2 {
		t.Errorf("skipped %+v", got.skipped)
	}
}
