// Package drift says what has happened to a workspace since a handoff. The page
// pkg/handoff/README.md lists the findings and their verdicts.
//
// The verdict "same" is given only after comparing. Whatever cannot be checked
// becomes a finding whose verdict is "unknown".
//
// Three words recur. The base is the commit that the handoff records. The work is
// the files that were uncommitted at the handoff. The key files are those that its
// notes name as such.
package drift

import (
	"context"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/keyfiles"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Verdict grades a finding or a whole report. A greater one is worse.
type Verdict int

// The verdicts, from best to worst.
const (
	Same       Verdict = iota // compared, and nothing has changed
	Compatible                // changed, but the notes still hold
	Unknown                   // something could not be compared
	Diverged                  // the notes describe a state that is gone
)

var verdictNames = [...]string{Same: "same", Compatible: "compatible", Unknown: "unknown", Diverged: "diverged"}

// String returns the verdict's name as it stands in JSON.
func (v Verdict) String() string { return verdictNames[v] }

// severity returns the severity of a finding that has this verdict.
func (v Verdict) severity() protocol.Severity {
	switch v {
	case Diverged:
		return protocol.SeverityError
	case Unknown:
		return protocol.SeverityWarning
	default:
		return protocol.SeverityInfo
	}
}

// Input is a handoff and the workspace as it is now.
type Input struct {
	// Ref is how the commands in messages name the snapshot. It may be empty.
	Ref string
	// Meta is the snapshot's frontmatter.
	Meta protocol.Meta
	// State is what the records hold of the handoff. It is nil for a snapshot without records.
	State *work.State
	// ResolveKeys resolves the key files that the body names, given the paths that commits have
	// deleted since. It is nil if State lists them all.
	ResolveKeys func(gone []string) []string
	// MovedTo is this workspace's path if that is not the recorded one, and else empty.
	MovedTo string

	// Tree reads the workspace's files.
	Tree *work.Tree
	// Repo, Git and Status are set unless GitErr says why not.
	Repo   *git.Repo
	Git    git.Reader
	Status *git.Status
	GitErr error
	// Tracked lists the paths in the index, sorted. It may be called many times.
	Tracked func() ([]string, error)
	// Load returns saved content by its hash.
	Load func(sum string) ([]byte, error)
	// HasStagedCopy reports whether restore has already written a copy of a file's staged version.
	HasStagedCopy func(work.File) bool
}

// Report is the outcome of a comparison.
type Report struct {
	// Verdict is that of the worst finding, or Same if there is none.
	Verdict Verdict
	// Findings are in findingOrder, which has lost work first. The list is never nil.
	Findings []protocol.Finding
	// Keys are the resolved key files, folders and globs.
	Keys []string
	// Before holds, for each path that may differ from the handoff, what it was then.
	Before map[string]Before
	// LostOutside are the files of the work that lie outside the task's share, and are lost.
	LostOutside []string
	// Base is the recorded commit's full hash, if this clone has it.
	Base string
}

// Before is a file as it was at the handoff.
type Before struct {
	// Content is the file's fingerprint. It is nil unless the file was work or a key file.
	Content *work.Content
	// Object is git's version of any other file. It is zero if the file did not exist.
	Object git.Object
}

// Compare compares a workspace with a handoff. It writes nothing, and never fails:
// trouble with git is itself a finding.
func Compare(ctx context.Context, in Input) *Report {
	c := newComparison(in)
	if in.MovedTo != "" {
		c.add(codes.WorkspaceMoved, Compatible,
			"The handoff was written in %s and this is %s: a moved folder, another clone or another worktree.",
			prose.Code(in.Meta.Workspace), prose.Code(in.MovedTo))
	}

	// Each step relies on what those before it have found.
	if in.GitErr != nil {
		c.reportGitError(in.GitErr)
	} else {
		c.compareHead(ctx)
	}
	c.resolveKeys()
	c.keys = keyfiles.NewSet(c.report.Keys)
	if in.State != nil {
		c.compareWork(ctx)
		c.compareKeyFiles(ctx)
	} else {
		c.compareWithoutRecords(ctx)
	}
	c.compareOtherFiles(ctx)

	c.report.Findings = c.sortedFindings()
	return &c.report
}
