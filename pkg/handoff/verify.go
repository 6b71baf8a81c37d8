package handoff

import (
	"context"

	"github.com/handoff/handoff/protocol"
)

// VerifyOptions describe a check.
type VerifyOptions struct {
	// Paths are files and folders to check in place of the store.
	Paths []string
	// Require makes it an error to find no snapshot. Strict makes warnings fail.
	Require, Strict bool
	// Drift adds the newest snapshot's drift, where diverged is an error.
	Drift bool
}

// Report is the outcome of a check.
type Report struct {
	OK bool `json:"ok"`
	// Snapshots counts the files checked, latest.md aside.
	Snapshots int `json:"snapshots"`
	// Findings have paths relative to the repository's top, or without one to
	// the workspace, if they lie below it.
	Findings []protocol.Finding `json:"findings"`
}

// Verify checks snapshots against the format and for secrets. Without Drift it
// needs no records, so it works in any clone. It writes nothing.
func (w *Workspace) Verify(ctx context.Context, opts VerifyOptions) (_ *Report, err error) {
	defer toPublicError(ctx, &err)
	s, err := openSession(ctx, w.config().WithReadOnly(true))
	if err != nil {
		return nil, err
	}
	defer s.Close()

	report, err := runVerification(ctx, s, verifyOptions(opts))
	if err != nil {
		return nil, err
	}
	return (*Report)(report), nil
}
