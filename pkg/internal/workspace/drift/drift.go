// Package drift says what has happened to a workspace since a handoff. The page
// pkg/handoff/README.md lists the findings and their verdicts.
//
// The verdict "same" is given only after comparing. Whatever cannot be checked
// becomes a finding whose verdict is "unknown".
//
// Three words recur. The base is the commit that the handoff records. The work is
// the files that were uncommitted at the handoff. The key files are those that its
// notes name as such.
//
// Each repository of the workspace is compared on its own, with its part of the records.
package drift

import (
	"context"
	"errors"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Verdict grades a finding or a whole report. A greater one is worse.
type Verdict int

// The verdicts, from best to worst.
const (
	Same       Verdict = iota // compared, and nothing has changed
	Compatible                // changed, but the work and the key files are intact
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

// VerdictOf returns the verdict of a finding that has this severity.
func VerdictOf(severity protocol.Severity) Verdict {
	switch severity {
	case protocol.SeverityError:
		return Diverged
	case protocol.SeverityWarning:
		return Unknown
	default:
		return Compatible
	}
}

// Input is a handoff and the workspace as it is now.
type Input struct {
	// Ref is how the commands in messages name the snapshot. It may be empty.
	Ref string
	// Meta is the snapshot's frontmatter.
	Meta protocol.Meta
	// State is what the records hold of the handoff. It is nil for a snapshot without records.
	State *changes.State
	// RecordsUnread says that there may be records, though State is nil.
	RecordsUnread bool
	// NamesFiles makes each suggested restore name its file.
	NamesFiles bool
	// ResolveKeys resolves the key files that the body names, given the paths that commits have
	// deleted since. It is nil if State lists them all.
	ResolveKeys func(gone []string) workspace.KeyFiles
	// WrittenKeys are the key files as the body writes them, also those that did not resolve to any path.
	WrittenKeys []workspace.KeyRef
	// MovedTo is this workspace's path if that is not the recorded one, and else empty.
	MovedTo string

	// Task describes the snapshot's task, and is called only when that is needed. If it is nil, only the work
	// and the key files are of interest, and neither the task's commits nor the stashes are compared.
	Task func() Task

	// Survey must have those of the handoff's members that are still there.
	Survey *changes.Survey
	// Load returns saved content by its hash.
	Load func(sum string) ([]byte, error)
	// HasStagedCopy reports whether restore has already written a copy of a file's staged version.
	HasStagedCopy func(changes.File) bool
}

// Task is what a snapshot and its ancestors tell of their task.
type Task struct {
	// First is the frontmatter of the oldest ancestor. It is zero for a snapshot that has none.
	First protocol.Meta
	// SentBranches are the branches that one of the task's handoffs was sent to or from.
	SentBranches []string
}

// Report is the outcome of a comparison.
type Report struct {
	// Verdict is that of the worst finding, or Same if there is none.
	Verdict Verdict
	// Findings are in findingOrder, which has lost work first. The list is never nil.
	Findings []protocol.Finding
	// Keys are the resolved key files, folders and globs.
	Keys []string
	// Work lists the files of the work that are the task's own.
	Work []string
	// Before holds, for each path that may differ from the handoff, what it was then.
	Before map[string]Before
	// LostOutside are the files of the work that lie outside the task's share, and are lost.
	LostOutside []string
	// Recorded is the state that was compared with. It is nil for a snapshot that has none.
	Recorded *changes.State
}

// Before is a file as it was at the handoff.
type Before struct {
	// Content is the file's fingerprint. It is nil unless the file was work or a key file.
	Content *changes.Content
	// Object is git's version of any other file. It is zero if the file did not exist.
	Object git.Object
}

// Compare compares a workspace with a handoff. It writes nothing, and never fails:
// trouble with git is itself a finding.
func Compare(ctx context.Context, in Input) *Report {
	w := newWorkspaceComparison(in)
	if in.Meta.Workspace == protocol.SentWorkspace {
		w.add(codes.WorkspaceMoved, Compatible, "The handoff was written in another clone, and came on a branch.")
	} else if in.MovedTo != "" {
		w.add(codes.WorkspaceMoved, Compatible,
			"The handoff was written in %s and this is %s: a moved folder, another clone or another worktree.",
			message.Code(in.Meta.Workspace), message.Code(in.MovedTo))
	}

	// Each step relies on what those before it have found.
	repos := w.split()
	for _, c := range repos {
		c.compareHead(ctx)
	}
	w.resolveKeys(repos)
	for _, c := range repos {
		c.compareFiles(ctx)
	}
	w.reportBlindSpots()
	w.reportNewMembers()
	w.listWork()

	for _, finding := range w.findings {
		w.report.Findings = append(w.report.Findings, finding.Finding)
	}
	w.report.grade()
	return &w.report
}

func (c *comparison) compareFiles(ctx context.Context) {
	if c.state != nil {
		c.compareWork(ctx)
		c.compareKeyFiles(ctx)
		c.compareAwaitedKeyFiles(ctx)
		c.compareSparseness(ctx)
	} else if !errors.Is(c.gitErr, errMemberGone) {
		c.compareWithoutRecords(ctx)
	}
	c.compareOtherFiles(ctx)
	c.compareIndex()
	c.lowerRewritten(ctx)
	if c.Task != nil {
		c.compareTaskCommits(ctx)
		c.compareStashes(ctx)
	}
}
