package main

import (
	"bufio"
	"os"
	"strings"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/protocol/codes"
)

// confirm returns nil if the person agrees, by --yes or when asked on a terminal.
// The deed is a phrase such as "delete 2 handoffs".
func (c *call) confirm(deed string) error {
	if c.flags.Bool("yes") {
		return nil
	}
	if !isTerminal(os.Stdin) || !c.err.terminal {
		message := "this would " + deed + ", and there is no terminal to ask on; add --yes to go ahead"
		return newError(handoff.Refused, codes.NeedsYes, message)
	}

	_ = c.out.Flush()
	c.err.Printf("%s? [y/N] ", strings.ToUpper(deed[:1])+deed[1:])
	_ = c.err.Flush()

	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	answer = strings.ToLower(strings.TrimSpace(answer))
	if answer != "y" && answer != "yes" {
		return newError(handoff.Refused, codes.Declined, "nothing was changed")
	}
	return nil
}

// showsQuestion reports whether a person would see the question of [call.confirm],
// and so should first be shown what it is about.
func (c *call) showsQuestion() bool { return !c.flags.Bool("yes") && c.err.terminal }

// confirmEntries returns a callback that shows the handoffs that verb is about
// to apply to, and asks.
func (c *call) confirmEntries(verb string) handoff.Confirm {
	return func(entries []handoff.Entry) error {
		if c.showsQuestion() {
			printEntries(c.err, entries[:min(len(entries), defaultRows)])
		}
		return c.confirm(verb + " " + count(len(entries), "handoff"))
	}
}
