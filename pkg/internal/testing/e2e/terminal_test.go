package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// terminalUse is how a person works with a client in a terminal.
type terminalUse struct {
	command []string
	// greeting is a dialog at the first start, if the client has one.
	greeting dialog
	// ready is on the screen once the client takes a prompt.
	ready string
	// refusal is how the client asks whether to run a command, and how the person says no.
	refusal []dialog
}

// dialog is a text on the screen, and the keys that answer it as tmux names them.
type dialog struct {
	text string
	keys []string
}

func escapeAt(text string) dialog { return dialog{text: text, keys: []string{"Escape"}} }
func enterAt(text string) dialog  { return dialog{text: text, keys: []string{"Enter"}} }

// terminalUseOf reports false for pi, which asks nothing, and for Droid, whose interface needs a login.
func terminalUseOf(c client) (terminalUse, bool) {
	use, ok := map[string]terminalUse{
		claude.name: {
			command:  []string{"claude", "--permission-mode", "default"},
			greeting: dialog{text: "Yes, I trust this folder", keys: []string{"Down", "Enter"}},
			ready:    "Claude Code v",
			refusal:  []dialog{escapeAt("Do you want to proceed?")},
		},
		codex.name: {
			command:  []string{"codex", "-s", "read-only", "-a", "on-request"},
			greeting: enterAt("Trust this folder?"),
			ready:    "Ask Codex",
			refusal:  []dialog{escapeAt("Would you like to run")},
		},
		gemini.name: {
			command: []string{"gemini", "-m", "gemini-2.5-pro"},
			ready:   "Type your message",
			refusal: []dialog{escapeAt("Allow execution")},
		},
		opencode.name: {
			command: []string{"env", `OPENCODE_PERMISSION={"bash":"ask"}`, "opencode"},
			ready:   "Ask anything",
			refusal: []dialog{escapeAt("Permission required")},
		},
		opencode2.name: {
			command: []string{
				"env", `OPENCODE_CONFIG_CONTENT={"permission":{"bash":"ask"}}`, "opencode2", "--standalone",
			},
			ready:   "Ask anything",
			refusal: []dialog{escapeAt("Permission required")},
		},
		copilot.name: {
			command:  []string{"copilot"},
			greeting: enterAt("Do you trust the files"),
			ready:    "Manual Approval",
			refusal:  []dialog{escapeAt("Do you want to run")},
		},
		qwen.name: {
			command: []string{"env", "ANTHROPIC_MODEL=m1", "qwen", "--approval-mode", "default"},
			ready:   "Type your message",
			refusal: []dialog{escapeAt("Allow execution")},
		},
		kilo.name: {
			command: []string{"env", `KILO_PERMISSION={"bash":"ask"}`, "kilo"},
			ready:   "Ask anything",
			refusal: []dialog{escapeAt("Permission required"), enterAt("what to do differently")},
		},
		kimi.name: {
			command:  []string{"kimi"},
			greeting: enterAt("Trust this folder?"),
			ready:    "context: ",
			refusal:  []dialog{escapeAt("Run this command?")},
		},
		cline.name: {
			command:  []string{"cline", "-i", "--auto-approve", "false"},
			greeting: escapeAt("any other key to close"),
			ready:    "Auto-approve",
			refusal:  []dialog{{text: "Approve tool call?", keys: []string{"n"}}},
		},
	}[c.name]
	return use, ok
}

// terminal is a client that runs in a tmux of its own.
type terminal struct {
	sandbox *sandbox
	socket  string
}

// openTerminal starts a client, and returns once it takes a prompt.
func (s *sandbox) openTerminal(c client, use terminalUse) terminal {
	s.t.Helper()
	s.configure(c)
	s.onboard(c)

	term := terminal{sandbox: s, socket: filepath.Join(testenv.Dir(s.t), "s")}
	term.tmux(slices.Concat([]string{"new-session", "-d", "-x", "140", "-y", "40", "env"}, use.command)...)
	s.t.Cleanup(term.close)
	if use.greeting.text != "" {
		term.answer(use.greeting)
	}
	term.waitFor(use.ready)
	return term
}

// onboard spares Claude Code the questions of its first start. Call it before install.
func (s *sandbox) onboard(c client) {
	if _, err := os.Stat(filepath.Join(s.home, ".claude.json")); err != nil && c.name == claude.name {
		const setUp = `{"hasCompletedOnboarding":true,"customApiKeyResponses":{"approved":["dummy"]}}`
		testenv.Write(s.t, s.home, ".claude.json", setUp)
	}
}

func (term terminal) tmux(args ...string) string {
	term.sandbox.t.Helper()
	return term.sandbox.mustRun("tmux", append([]string{"-S", term.socket}, args...)...)
}

// close ends the client, and gives it time to let go of its files.
func (term terminal) close() {
	_ = exec.Command("tmux", "-S", term.socket, "kill-server").Run()
	time.Sleep(keyPause)
}

// keyPause passes before each key. Clients take a quicker one for part of a paste, or for a slip.
const keyPause = time.Second

func (term terminal) press(keys ...string) {
	for _, key := range keys {
		time.Sleep(keyPause)
		term.tmux("send-keys", key)
	}
}

// submit types a prompt, to which the model answers with the replies in turn.
func (term terminal) submit(prompt string, replies ...reply) {
	term.sandbox.t.Helper()
	term.sandbox.model.setScript(replies...)
	time.Sleep(keyPause)
	term.tmux("send-keys", "-l", prompt)
	term.waitFor(prompt)
	term.press("Enter")
}

func (term terminal) answer(dialogs ...dialog) {
	term.sandbox.t.Helper()
	for _, d := range dialogs {
		term.waitFor(d.text)
		term.press(d.keys...)
	}
}

// waitFor ends the test unless a text comes on the screen.
func (term terminal) waitFor(text string) {
	term.sandbox.t.Helper()
	var screen string
	isShown := eventually(func() bool {
		screen = term.tmux("capture-pane", "-p")
		return strings.Contains(screen, text)
	})
	if !isShown {
		term.sandbox.t.Fatalf("the screen lacks %q:\n%s", text, screen)
	}
}

// eventually reports whether a condition comes to hold within a minute.
func eventually(holds func() bool) bool {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		if holds() {
			return true
		}
		time.Sleep(200 * time.Millisecond)
	}
	return false
}
