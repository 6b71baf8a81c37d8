package install

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/message"
)

// This file has what [Options.Auto] adds to a client's hooks: a flag, and a status line.

var autoFlag = message.Pattern(` --auto \d+`)

// autoFor returns the flag that a client's hooks are to have, with a space before it, or "". installed is
// the text that holds them now.
func (s *setup) autoFor(c client.Client, installed string) string {
	percent := cmp.Or(s.Auto, new(s.receipts.Auto[s.scopeKey()]))
	switch {
	case s.Auto == nil && installed != "":
		return autoFlag().FindString(installed)
	case *percent == 0 || c.Hooks.Unmetered:
		return ""
	}
	return " --auto " + strconv.Itoa(*percent)
}

// autoNotes says what the option does for a client, if this run turns it on.
func (s *setup) autoNotes(c client.Client) []string {
	if s.Auto == nil || *s.Auto == 0 || c.Hooks.Start == "" {
		return nil
	}
	on := fmt.Sprintf("It writes a handoff by itself at %d%%, or before it compacts.", *s.Auto)
	switch {
	case c.Hooks.Unmetered:
		return []string{"It does not tell a hook how full its context is, so --auto does nothing there."}
	case c.Hooks.StatusLine && s.Scope == Project:
		return []string{on + " Unless the project has a status line, only --scope user lets that see the quota."}
	case c.Hooks.StatusLine:
		return []string{on + " Your status line now passes the quota on, and shows what it did."}
	}
	return []string{on}
}

// Our status line gives its input to a hook, and then to the user's own command, whose output and exit status
// are the line's. That command stands in it as it was, so no receipt is needed to put it back.
const (
	statusLineKey = "statusLine"

	beforeHook = `handoff_input=$(cat; echo .); printf %s "${handoff_input%.}" | { `
	afterHook  = `; } >/dev/null 2>&1`
	beforeOwn  = `; printf %s "${handoff_input%.}" | ( `
	afterOwn   = "\n)"
)

// ownStatusLine returns the user's command for the status line, which may be empty, and whether ours is around it.
func (h hooks) ownStatusLine() (command string, isWrapped bool) {
	line, _ := h.doc.Get(statusLineKey, "command").(string)
	rest, starts := strings.CutPrefix(line, beforeHook)
	_, rest, hasHook := strings.Cut(rest, afterHook)
	inner, opens := strings.CutPrefix(rest, beforeOwn)
	inner, closes := strings.CutSuffix(inner, afterOwn)
	if h.client.Hooks.StatusLine && starts && hasHook && (rest == "" || (opens && closes)) {
		return inner, true
	}
	return line, false
}

// wrapStatusLine adds no status line to a project's settings, where it would hide the user's.
func (h hooks) wrapStatusLine(auto string) {
	own, _ := h.ownStatusLine()
	hook, _ := hookLines(h.setup.command(), h.args(client.StatusLineEvent)+auto)
	line := beforeHook + hook + afterHook
	if own != "" {
		line += beforeOwn + own + afterOwn
	}

	switch now := h.doc.Get(statusLineKey, "command"); {
	case !h.doc.Has(statusLineKey) && h.setup.Scope == User:
		h.doc.Set([]string{statusLineKey}, map[string]any{"type": "command", "command": line})
	case now != nil && now != line:
		h.doc.Set([]string{statusLineKey, "command"}, line)
	}
}

func (h hooks) unwrapStatusLine() {
	switch own, isWrapped := h.ownStatusLine(); {
	case !isWrapped:
	case own == "":
		h.doc.Delete(statusLineKey)
	default:
		h.doc.Set([]string{statusLineKey, "command"}, own)
	}
}
