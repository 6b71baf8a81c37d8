package render

import (
	"strings"

	"github.com/handoff/handoff/pkg/internal/checks"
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
		if i < maxListedChecks || check.Result == checks.Failed {
			b.WriteString("- " + check.Describe() + "\n")
		}
	}
	return b.String()
}
