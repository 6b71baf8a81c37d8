package protocol

// This file has the facts that go with a snapshot, and that are not in its file.

// Commit is a commit of a workspace.
type Commit struct {
	ID      string `json:"id"`
	Subject string `json:"subject"`
	// Repo is the folder of the repository that has it, unless that is the workspace's own.
	Repo string `json:"repo,omitempty"`
}

// Check is the last run of a test runner, a linter or a build. Its texts are redacted.
type Check struct {
	// Command starts with a cd if it ran in another folder than the workspace's top.
	Command string `json:"command"`
	// Result is [CheckPassed], [CheckFailed] or, if the log does not show, [CheckUnknown].
	Result string `json:"result"`
	// Summary is the output's line of counts, and for a failure the line that explains it.
	Summary string `json:"summary"`
	// EditsAfter counts the files that were edited afterwards.
	EditsAfter int `json:"edits_after"`
	// Measured says that the count comes from the files' times. Otherwise it has only the edits in the log.
	Measured bool `json:"measured"`
}

// The results of a check.
const (
	CheckPassed  = "passed"
	CheckFailed  = "failed"
	CheckUnknown = "unknown"
)

// The limits of a snapshot's checks.
const (
	MaxChecks    = 12
	MaxCheckText = 240 // in characters, of a command and of a summary
)
