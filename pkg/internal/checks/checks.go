// Package checks follows the runs of tests, linters and builds in a conversation, and
// says how each last ended. It calls a result known only if an exit status or an output
// proves it.
package checks

import (
	"errors"
	"slices"

	"github.com/handoff/handoff/pkg/internal/prose"
)

const (
	// Max bounds the checks that are reported.
	Max = 12
	// MaxText bounds a check's command and its summary, in characters.
	MaxText = 240
)

// Result is how a check ended.
type Result string

// The results of a check.
const (
	Passed  Result = "passed"
	Failed  Result = "failed"
	Unknown Result = "unknown"
)

// Check is the last run of one, with no secret in it. Its JSON is a stored format.
type Check struct {
	// Command starts with a cd if it ran in another folder than the workspace's top.
	Command string `json:"command"`
	Result  Result `json:"result"`
	// Summary is its line of counts, and for a failure the line that explains it.
	Summary string `json:"summary"`
	// EditsAfter counts the files that were edited afterwards.
	EditsAfter int `json:"edits_after"`
	// Measured says that the count comes from the files' times. Otherwise it has only the edits in the log.
	Measured bool `json:"measured,omitempty"`
}

// Validate refuses checks that a [Tracker] could not have reported.
func Validate(checks []Check) error {
	isMalformed := func(c Check) bool {
		isLine := func(text string) bool { return text == prose.Line(text, MaxText) }
		return !isLine(c.Command) || !isLine(c.Summary) || c.EditsAfter < 0 ||
			!slices.Contains([]Result{Passed, Failed, Unknown}, c.Result)
	}
	if len(checks) > Max || slices.ContainsFunc(checks, isMalformed) {
		return errors.New("its checks are malformed, or past the limits")
	}
	return nil
}

// Describe words a check, as in "the last run of `make` failed (`no rule`); 1 file edited afterwards".
func (c Check) Describe() string {
	text := "the last run of " + prose.Code(c.Command) + " " + string(c.Result)
	if c.Result == Unknown {
		text = "the last run of " + prose.Code(c.Command) + " has no known result"
	}
	if c.Summary != "" {
		text += " (" + prose.Code(c.Summary) + ")"
	}

	switch {
	case c.EditsAfter > 0:
		return text + "; " + prose.Count(c.EditsAfter, "file") + " edited afterwards"
	case c.Measured:
		return text + "; no edit afterwards"
	}
	return text
}
