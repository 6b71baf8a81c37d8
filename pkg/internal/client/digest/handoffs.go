package digest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/client/shell"
	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/render"
	"github.com/handoff/handoff/protocol"
)

// This file recognises this tool's own texts in a log: its prompt, skills, commands and their output.

const (
	// maxHeld bounds [Digest.Held].
	maxHeld     = 8
	pickupSkill = "dbk-pickup"
	idPattern   = `\d{6}-\d{4}-[\pL\pM\pN_-]{1,200}`
)

var (
	anyID = message.Pattern(`\b(` + idPattern + `)`)
	// ownID matches where an output or a snapshot names its own subject, and not some other handoff.
	ownID = message.Pattern(`(?m)(?:^Handoff |^Saved |^snapshot: '?|"id\\?": ?\\?")(` + idPattern + `)`)
	// skillCall matches a message that calls one of the two skills with at most a name.
	skillCall = message.Pattern(`^[/$]([\w-]+:)?dbk-(handoff|pickup)( +\S+)?$`)
)

// ownWords returns a message with a few words in place of a pasted prompt, and reports whether it
// has more than that or the call of a skill.
func ownWords(message string) (text string, isRequest bool) {
	for _, prompt := range render.PromptFrames() {
		before, rest, _ := strings.Cut(message, prompt.FirstWords)
		if _, after, ok := strings.Cut(rest, prompt.LastWords); ok {
			// The CLI draws lines around the prompt, which may be pasted with it.
			lines := slices.Collect(strings.Lines(before + "\n" + after))
			lines = slices.DeleteFunc(lines, func(line string) bool { return strings.Contains(line, "──") })
			own := strings.TrimSpace(strings.Join(lines, ""))
			return strings.TrimSpace("(the prompt of a handoff) " + own), own != ""
		}
	}
	return message, message != "" && !skillCall.Matches(message)
}

// findHeld notes a snapshot that the user has asked to pick up, or that the agent has loaded or written.
func (d *Digest) findHeld(e logs.Event, commands []shell.Command) {
	isTool := func(suffix string) bool { return e.Kind == logs.Call && strings.Contains(e.Text, suffix) }
	switch {
	case e.Kind == logs.Request && strings.Contains(e.Text, pickupSkill):
		d.askedForPickup = true
		d.hold(anyID(), e.Text)
	case e.BySubagent, e.Outcome == logs.Failed, e.Outcome == logs.Refused:
	case e.Kind == logs.Edit:
		d.askedForPickup = false
	case isTool("off_load"), isTool("off_create"), runsHandoff(commands, "write"):
		d.hold(ownID(), e.Output)
	case runsHandoff(commands, "pickup") && !runsHandoff(commands, "--peek"),
		// An agent that has neither the command nor the tool reads the file.
		d.askedForPickup && len(d.Held) == 0 && strings.Contains(fsutil.Slashed(e.Text), protocol.StoreDir):
		d.hold(anyID(), e.Text)
		d.hold(ownID(), e.Output)
	}
}

func (d *Digest) hold(id *regexp.Regexp, text string) {
	if match := id.FindStringSubmatch(text); match != nil {
		d.Held = slices.Insert(lists.First(d.Held, maxHeld-1), 0, strings.Clone(match[1]))
	}
}

// runsHandoff reports whether a command line runs handoff with an argument or, if that is empty, at all.
func runsHandoff(commands []shell.Command, arg string) bool {
	return slices.ContainsFunc(commands, func(c shell.Command) bool {
		return c.Program == "handoff" && (arg == "" || slices.Contains(c.Args, arg))
	})
}

// isWork reports whether a command line does more than read, and is not there to run handoff.
func isWork(commands []shell.Command) bool {
	mayChange := func(c shell.Command) bool { return !c.OnlyReads() }
	return slices.ContainsFunc(commands, mayChange) && !runsHandoff(commands, "")
}
