package handoff

import "github.com/handoff/handoff/pkg/internal/checks"

// Evidence is what the conversation's log showed when a handoff was written, apart from
// the agent's own account. It is empty if the log was not known.
type Evidence struct {
	// Checks are the last runs of up to twelve tests, linters and builds, the newest first.
	Checks []Check `json:"checks"`
}

// Check is the last run of a test runner, a linter or a build. Its texts are redacted.
type Check struct {
	Command string `json:"command"`
	// Result is passed, failed or, if the log does not show, unknown.
	Result string `json:"result"`
	// Summary is the output's line of counts, and for a failure the line that explains it.
	Summary string `json:"summary"`
	// EditsAfter counts the files that were edited afterwards.
	EditsAfter int `json:"edits_after"`
	// Measured says that the count comes from the files' times. Otherwise it has only the edits in the log.
	Measured bool `json:"measured"`
}

func newCheck(c checks.Check) Check {
	return Check{
		Command:    c.Command,
		Result:     string(c.Result),
		Summary:    c.Summary,
		EditsAfter: c.EditsAfter,
		Measured:   c.Measured,
	}
}

func (c Check) internal() checks.Check {
	return checks.Check{
		Command:    c.Command,
		Result:     checks.Result(c.Result),
		Summary:    c.Summary,
		EditsAfter: c.EditsAfter,
		Measured:   c.Measured,
	}
}
