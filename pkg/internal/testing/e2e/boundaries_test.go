package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

const (
	rule       = "Never touch the billing folder."
	notesOfSum = "# Sums\n## Goal\nMake the sum two.\n## Key Files\n- `sum.txt`: the sum\n" +
		"## Constraints\n- " + rule + "\n"
	// reminded is in what the hook says after a compaction, and asked in its request for a handoff.
	reminded = "no new order"
	asked    = "Write a handoff now"
)

// newInstalled returns a sandbox in which install has set a client up.
func newInstalled(t *testing.T, c client, flags ...string) *sandbox {
	s := newSandbox(t, "notes.md", notesOfSum, "test.sh", sumTest)
	s.configure(c)
	s.handoff(append([]string{"install", "--client", c.name}, flags...)...)
	return s
}

// lastRequest returns what the model was last sent.
func (s *sandbox) lastRequest() string {
	requests := s.model.requests()
	return requests[len(requests)-1]
}

func (s *sandbox) expectReminder(words string) {
	s.t.Helper()
	_, reminder, _ := strings.Cut(s.lastRequest(), reminded)
	s.expect("what follows the reminder", reminder, "Make the sum two.", rule, "It overrules them", words)
}

// bulk is a reply that is worth compacting.
func bulk(last string) reply {
	var text strings.Builder
	for i := range 1500 {
		fmt.Fprint(&text, "w", i*7919, " ")
	}
	return say(text.String() + last)
}

func withTokens(r reply, tokens int) reply {
	r.inputTokens = tokens
	return r
}

func TestARuleOutlivesARealCompactionInMidTurn(t *testing.T) {
	for c, tokens := range map[*client]int{&claude: 980_000, &codex: 260_000} {
		t.Run(c.name, func(t *testing.T) {
			s := newInstalled(t, *c)
			s.handoff("write", "--file", "notes.md")
			s.runTurn(*c, "Pick it up", c.shell("handoff pickup"), say("Shall I?"))
			s.runTurn(c.continuing(), "Yes, and use tabs",
				c.shell("true"), withTokens(c.shell("sleep 1"), tokens), say("<summary>Gist.</summary>"))
			s.expectReminder("Yes, and use tabs")
		})
	}
}

func TestARuleOutlivesARealCompactionInATerminal(t *testing.T) {
	cases := []struct {
		client             client
		flags              []string
		compaction, isDone string
	}{
		{client: gemini, flags: []string{"--yolo"}, compaction: "/compress", isDone: "ompressed from"},
		{client: copilot, flags: []string{"--allow-all-tools"}, compaction: "/compact", isDone: "ion completed"},
		{client: pi, compaction: "/compact", isDone: "ompacted from"},
	}
	for _, tc := range cases {
		t.Run(tc.client.name, func(t *testing.T) {
			s := newInstalled(t, tc.client)
			s.handoff("write", "--file", "notes.md")
			use, _ := terminalUseOf(tc.client)
			if tc.client.name == pi.name {
				testenv.Write(t, s.home, ".pi/agent/settings.json", `{"compaction":{"keepRecentTokens":100}}`)
				use = terminalUse{command: []string{"pi", "--provider", "mock", "--model", "m1"}, ready: "m1"}
			}
			use.command = append(use.command, tc.flags...)

			term := s.openTerminal(tc.client, use)
			term.submit("Pick it up", tc.client.shell("handoff pickup"), bulk("Shall I?"))
			term.waitFor("Shall I?")
			for i, prompt := range []string{"Yes, and use tabs", "Go on", "And on"} {
				term.submit(prompt, withTokens(bulk(fmt.Sprint("Step", i)), 30_000))
				term.waitFor(fmt.Sprint("Step", i))
			}
			term.submit(tc.compaction, say("<summary>Gist.</summary>"))
			if tc.client.name == gemini.name {
				term.press("Enter") // the first took the completion
			}
			term.waitFor(tc.isDone)
			term.submit("Now finish", say("This."))
			term.waitFor("This.")
			s.expectReminder("Yes, and use tabs")
		})
	}
}

func TestGeminiGetsTheRuleAfterItCompressesByItself(t *testing.T) {
	s := newInstalled(t, gemini)
	s.handoff("write", "--file", "notes.md")
	use, _ := terminalUseOf(gemini)
	use.command = append(use.command, "--approval-mode", "yolo")

	term := s.openTerminal(gemini, use)
	term.submit("Pick it up", gemini.shell("handoff pickup"), bulk("Shall I?"))
	term.waitFor("Shall I?")
	for i, tokens := range []int{0, 600_000, 0, 0} {
		term.submit(fmt.Sprint("Use tabs in file ", i), withTokens(bulk(fmt.Sprint("Step", i)), tokens))
		term.waitFor(fmt.Sprint("Step", i))
	}
	s.expectReminder("Use tabs in file 0")
	s.expectLines("request: Pick it up", "done: handoff pickup", "request: Use tabs in file 0",
		"request: Use tabs in file 1", "request: Use tabs in file 2", "request: Use tabs in file 3")
}

func TestAfterARealLimitTheOtherClientTakesOver(t *testing.T) {
	for from, to := range map[*client]client{&claude: codex, &codex: claude} {
		t.Run(from.name, func(t *testing.T) {
			s := newInstalled(t, *from)
			s.configure(to)
			s.onboard(to)
			s.handoff("install", "--client", to.name)
			s.handoff("write", "--file", "notes.md")
			s.workUntilRateLimit(*from)

			use, _ := terminalUseOf(to)
			use.command = []string{"handoff", "to", to.name}
			use.ready = "Shall I?"
			s.model.setScript(to.shell("handoff pickup"), say(use.ready))
			testenv.Write(t, s.repo, ".claude/settings.local.json", `{"permissions":{"allow":["Bash(handoff:*)"]}}`)
			testenv.Write(t, s.repo, ".git/info/exclude", ".claude\n")
			if to.name == codex.name {
				s.trustCodex()
				use.greeting = dialog{text: "Hooks need review", keys: []string{"Down", "Enter"}}
			}
			s.openTerminal(to, use)

			s.expect("the first request", s.model.requests()[0], "Last request: Make the sum two")
			s.expect("the last request", s.lastRequest(), "Since the handoff: same", "1. User: Make the sum two",
				"`sum.txt`: edited by the agent", "FAIL: the sum is wrong", "a rate or usage limit", rule)
		})
	}
}

// trustCodex answers in advance Codex's question whether to trust the repository.
func (s *sandbox) trustCodex() {
	config := testenv.Read(s.t, s.home, codex.configFile)
	config += fmt.Sprintf("\n[projects.%q]\ntrust_level = \"trusted\"\n", s.repo)
	testenv.Write(s.t, s.home, codex.configFile, config)
}

// expectOneCheckpoint checks a turn in which the model answered the request at the index with a handoff.
func (s *sandbox) expectOneCheckpoint(index int) {
	s.t.Helper()
	requests := s.model.requests()
	first := slices.IndexFunc(requests, func(request string) bool { return strings.Contains(request, asked) })
	if count := strings.Count(s.lastRequest(), asked); first < 0 || first > index || count != 1 {
		s.t.Errorf("a handoff was first asked for in request %d, and %d times in all", first, count)
	}
	if list := s.handoff("list", "--json"); gjson.Get(list, "#").Int() != 1 {
		s.t.Errorf("the handoffs are %s", list)
	}

	isHooks := func(line string) bool { return strings.HasPrefix(line, "request") && strings.Contains(line, asked) }
	if lines := s.readConversation().lines; slices.ContainsFunc(lines, isHooks) {
		s.t.Errorf("the request is taken for the user's: %q", lines)
	}
}

func TestAutoWritesAHandoffInMidTurn(t *testing.T) {
	for c, tokens := range map[*client]int{&claude: 360_000, &codex: 0, &gemini: 450_000, &pi: 90_000} {
		t.Run(c.name, func(t *testing.T) {
			s := newInstalled(t, *c, "--auto", "60")
			replies := []reply{
				c.write(filepath.Join(s.repo, "sum.txt"), "one\n"), c.shell("sleep 1"), c.shell("sleep 0.5"),
				c.shell("handoff write --file notes.md"), c.write(filepath.Join(s.repo, "more.txt"), "x\n"),
				say("Done."),
			}
			for i := range replies[1:] {
				replies[i+1].inputTokens = tokens
				if c.name == codex.name {
					replies[i+1].quotaUsed = 61
				}
			}
			s.runTurn(*c, "Make the sum two", replies...)
			s.expectOneCheckpoint(3)
			testenv.Read(t, s.repo, "more.txt")
		})
	}
}

func TestAutoWritesAHandoffAtTheEndOfATurn(t *testing.T) {
	used := map[*client]int{&claude: 360_000, &codex: 200_000, &gemini: 450_000, &pi: 90_000, &qwen: 130_000}
	for c, tokens := range used {
		t.Run(c.name, func(t *testing.T) {
			s := newInstalled(t, *c, "--auto", "60")
			s.runTurn(*c, "Make the sum two", c.write(filepath.Join(s.repo, "sum.txt"), "one\n"),
				withTokens(say("Done."), tokens),
				withTokens(c.shell("handoff write --file notes.md"), tokens), withTokens(say("Saved."), tokens))
			s.expectOneCheckpoint(2)
		})
	}
}

// Copilot CLI logs a turn only once it has ended.
func TestAutoAsksCopilotInTheNextTurn(t *testing.T) {
	s := newInstalled(t, copilot, "--auto", "60")
	s.runTurn(copilot, "Make the sum two",
		copilot.write(filepath.Join(s.repo, "sum.txt"), "one\n"), withTokens(say("Done."), 110_000))
	s.runTurn(copilot.continuing(), "Test it",
		copilot.shell("sh test.sh"), copilot.shell("handoff write --file notes.md"), say("It fails."))
	s.expectOneCheckpoint(1)
	s.expect("the transcript", s.handoff("transcript"), "(exit 2) $ sh test.sh\n  running\n  FAIL: the sum is wrong\n[")
}

func TestAutoSeesClaudeCodesQuotaThroughTheStatusLine(t *testing.T) {
	s := newSandbox(t, "notes.md", notesOfSum)
	const own = `{"statusLine":{"type":"command","command":"grep -q session_id && echo 'My own line'"}}`
	testenv.Write(t, s.home, ".claude/settings.json", own)
	s.onboard(claude)
	s.handoff("install", "--client", claude.name, "--auto", "90")

	// Only a subscriber is told of a quota.
	use, _ := terminalUseOf(claude)
	asSubscriber := []string{"-u", "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN=dummy"}
	use.command = slices.Concat(asSubscriber, use.command, []string{"--allowedTools", "Bash", "Write"})
	term := s.openTerminal(claude, use)
	replies := []reply{
		claude.write(filepath.Join(s.repo, "sum.txt"), "one\n"), claude.shell("sleep 2"),
		claude.shell("handoff write --file notes.md"), claude.shell("sleep 1"), say("All done."),
	}
	for i := range replies {
		replies[i].quotaUsed = 93
	}
	term.submit("Make the sum two", replies...)
	term.waitFor("All done.")
	term.waitFor("My own line")
	s.expect("the last request", s.lastRequest(), "93% of the usage quota")
	s.expectOneCheckpoint(2)

	term.close()
	s.handoff("uninstall")
	if _, err := os.Stat(filepath.Join(s.home, ".local/state/handoff")); err == nil ||
		strings.Contains(testenv.Read(t, s.home, ".claude/settings.json"), "handoff") {
		t.Error("uninstall has left a trace")
	}
}
