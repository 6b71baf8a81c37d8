package e2e

import (
	"path/filepath"
	"strings"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// This file gives the clients a skill, and a hook that speaks.

const (
	// tidySkill is a skill whose text no person types.
	tidySkill = "---\nname: tidy\ndescription: Tidies up.\n---\n\n# Tidy\n\nSweep the zebra stable.\n"
	// hookReason is what the stop hook makes the agent go on with.
	hookReason = "Run the linter first"
)

// stopHook says how a client is given a hook that speaks at the end of a turn.
type stopHook struct {
	// file is a path below the home folder, and config its content, in which SCRIPT
	// stands for the hook's program. It is added to the client's configuration if that is the same file.
	file, config string
	// answer is the line of the program that makes the agent go on.
	answer string
}

// stopHookOf reports false for OpenCode, Kilo and Cline, which have no such hook.
func stopHookOf(c client) (stopHook, bool) {
	const (
		block    = `echo '{"decision":"block","reason":"` + hookReason + `"}'`
		handlers = `[{"hooks":[{"type":"command","command":"SCRIPT"}]}]`
		onStop   = `{"hooks":{"Stop":` + handlers + `}}`
	)
	hook, ok := map[string]stopHook{
		claude.name: {file: ".claude/settings.json", config: onStop, answer: block},
		codex.name:  {file: ".codex/hooks.json", config: onStop, answer: block},
		qwen.name:   {file: qwen.configFile, config: onStop, answer: block},
		droid.name:  {file: droid.configFile, config: onStop, answer: block},
		gemini.name: {file: gemini.configFile, config: `{"hooks":{"AfterAgent":` + handlers + `}}`, answer: block},
		copilot.name: {
			file:   ".copilot/hooks/stop.json",
			config: `{"version":1,"hooks":{"agentStop":[{"type":"command","bash":"SCRIPT"}]}}`,
			answer: block,
		},
		kimi.name: {
			file:   kimi.configFile,
			config: "[[hooks]]\nevent = \"Stop\"\ncommand = \"SCRIPT\"\n",
			answer: `echo '{"hookSpecificOutput":{"permissionDecision":"deny","permissionDecisionReason":"` +
				hookReason + `"}}'`,
		},
		pi.name: {
			file: ".pi/agent/extensions/stop.js",
			config: `let spoke = false
export default (pi) => pi.on("agent_before_settle", () => {
	if (spoke) return
	spoke = true
	const entry = {type: "custom_message", customType: "stop", content: "` + hookReason + `", display: true}
	return {entries: [entry], continue: true}
})
`,
		},
	}[c.name]
	return hook, ok
}

// addStopHook sets a client up with a hook that speaks at the end of its first turn.
func (s *sandbox) addStopHook(c client, hook stopHook) {
	script := filepath.Join(s.home, "stop.sh")
	testenv.Write(s.t, "", script, "cat >/dev/null\nmkdir \"$0.spoke\" 2>/dev/null || exit 0\n"+hook.answer+"\n")

	config := strings.ReplaceAll(hook.config, "SCRIPT", "sh "+script)
	switch own := strings.ReplaceAll(c.config, "ADDRESS", s.model.url); {
	case hook.file == c.configFile && filepath.Ext(hook.file) == ".json":
		config = strings.TrimSuffix(own, "}") + "," + strings.TrimPrefix(config, "{")
	case hook.file == c.configFile:
		config = own + config
	}
	testenv.Write(s.t, s.home, hook.file, config)
}

// addSkill puts [tidySkill] in every folder in which a client looks for skills.
func (s *sandbox) addSkill() {
	for _, folder := range []string{".claude", ".agents", ".factory", ".qwen"} {
		testenv.Write(s.t, s.home, folder+"/skills/tidy/SKILL.md", tidySkill)
	}
}
