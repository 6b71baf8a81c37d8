package handoff

import "github.com/handoff/handoff/protocol"

// Evidence is what the conversation's log showed when a handoff was written, apart from
// the agent's own account. It is empty if the log was not known.
type Evidence struct {
	// Checks are the last runs of up to twelve tests, linters and builds, the newest first.
	Checks []Check `json:"checks"`
}

// Check is the last run of a test runner, a linter or a build.
type Check = protocol.Check
