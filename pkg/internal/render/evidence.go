package render

import (
	"strings"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
)

const (
	// maxListedChecks bounds the checks in the text, beyond which only failures are listed.
	maxListedChecks = 5
	// recovered is the provenance of a snapshot whose body lists the checks itself.
	recovered = "transcript"
)

// evidenceText lists the newest checks.
func (d Delivery) evidenceText() string {
	if len(d.Checks) == 0 || d.Header.Meta.Provenance == recovered {
		return ""
	}

	var b strings.Builder
	b.WriteString("\nChecks in the conversation's log, whatever the notes say:\n")
	for i, check := range d.Checks {
		if i < maxListedChecks || check.Result == protocol.CheckFailed {
			b.WriteString("- " + Check(check) + "\n")
		}
	}
	return b.String()
}

// Check words a check, as in "the last run of `make` failed (`no rule`); 1 file edited afterwards".
func Check(c protocol.Check) string {
	text := "the last run of " + message.Code(c.Command) + " " + c.Result
	if c.Result == protocol.CheckUnknown {
		text = "the last run of " + message.Code(c.Command) + " has no known result"
	}
	if c.Summary != "" {
		text += " (" + message.Code(c.Summary) + ")"
	}

	switch {
	case c.EditsAfter > 0:
		return text + "; " + message.Count(c.EditsAfter, "file") + " edited afterwards"
	case c.Measured:
		return text + "; no edit afterwards"
	}
	return text
}
