// Package drift says what has happened to a workspace since a handoff.
//
// "Same" is earned by comparing: whatever cannot be checked is a finding whose
// verdict is unknown.
package drift

import (
	"context"
	"fmt"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol"
)

// Verdict grades a finding or a whole report, from best to worst.
type Verdict int

// The verdicts.
const (
	Same Verdict = iota
	Compatible
	Unknown
	Diverged
)

func (v Verdict) String() string {
	return [...]string{"same", "compatible", "unknown", "diverged"}[v]
}

// The codes of findings.
const (
	workLost       = "work-lost"
	workStashed    = "work-stashed"
	workEdited     = "work-edited"
	keyDeleted     = "key-file-deleted"
	keyRenamed     = "key-file-renamed"
	keyChanged     = "key-file-changed"
	inProgress     = "operation-in-progress"
	ended          = "operation-ended"
	branchChanged  = "branch-changed"
	headBehind     = "head-behind"
	rewritten      = "history-rewritten"
	commitUnknown  = "commit-unknown"
	workUnverified = "work-unverified"
	gitUnrecorded  = "git-unrecorded"
	gitUnavailable = "git-unavailable"
	workCommitted  = "work-committed"
	commitsAdded   = "commits-added"
	headDetached   = "head-detached"
	otherFiles     = "other-files-changed"
	workspaceMoved = "workspace-moved"
)

// order is that of a report: lost work first.
var order = [...]string{
	workLost, workStashed, workEdited, keyDeleted, keyRenamed, keyChanged, inProgress, ended, branchChanged, headBehind, rewritten,
	commitUnknown, workUnverified, gitUnrecorded, gitUnavailable, workCommitted, commitsAdded, headDetached, otherFiles, workspaceMoved,
}

// Input is a handoff and the workspace as it is now.
type Input struct {
	// Ref is how commands in the messages name the snapshot.
	Ref  string
	Meta protocol.Meta
	// State is nil for a snapshot without records.
	State *work.State
	// Keys resolves the body's key files, given the paths that have left the
	// repository since. It is nil if the records know them all.
	Keys func(gone []string) []string
	// MovedTo is this workspace's path if it is not the recorded one.
	MovedTo string

	Tree *work.Tree
	// Repo, Git and Status are set unless GitErr says why not.
	Repo   *git.Repo
	Git    git.Reader
	Status *git.Status
	GitErr error
	// Tracked lists the index, sorted.
	Tracked func() ([]string, error)
	// Load returns saved content by its hash.
	Load func(sum string) ([]byte, error)
	// SetAside reports whether restore has already put out a file's staged version.
	SetAside func(work.File) bool
}

// Report is the outcome.
type Report struct {
	Verdict  Verdict
	Findings []protocol.Finding
	// Keys are the resolved key files, folders and globs.
	Keys []string
	// Before holds, for each path that may differ from the handoff, what it was then.
	Before map[string]Before
	// Base is the recorded commit's full hash, if this clone has it.
	Base string
}

// Before is a file at the handoff: fingerprinted content, or else git's object.
type Before struct {
	Content *work.Content
	Object  git.Object
}

type comparison struct {
	Input
	Report
	ctx context.Context
	// anchored says that the recorded commit, or the lack of one, is usable.
	anchored bool
	// holdsBase says that HEAD is that commit or comes after it.
	holdsBase bool
	// committed is what differs between the recorded commit and HEAD, and
	// commits those that HEAD has gained.
	committed map[string]git.Change
	commits   []git.Commit
	// fates holds the code reported for each file of the work.
	fates map[string]string
	now   map[string]work.Content
	// budget is how many more bytes may be hashed beyond those that were recorded.
	budget int64
	lazy
}

// Compare never fails: trouble with git is itself a finding.
func Compare(ctx context.Context, in Input) *Report {
	c := &comparison{
		Input: in, ctx: ctx, Report: Report{Before: map[string]Before{}, Findings: []protocol.Finding{}},
		committed: map[string]git.Change{}, fates: map[string]string{}, now: map[string]work.Content{}, budget: work.MaxHashedBytes,
	}
	if in.MovedTo != "" {
		c.add(workspaceMoved, Compatible, "", "The handoff was written in %s and this is %s: a moved folder, another clone or another worktree.",
			prose.Code(in.Meta.Workspace), prose.Code(in.MovedTo))
	}
	if in.GitErr != nil {
		c.Status = &git.Status{}
		c.gitFailed(in.GitErr)
	} else {
		c.gitFailed(c.compareHead())
	}
	c.resolveKeys()
	if in.State != nil {
		c.compareWork()
		c.compareKeyFiles()
	} else {
		c.compareUnrecorded()
	}
	c.compareRest()
	slices.SortStableFunc(c.Findings, func(a, b protocol.Finding) int {
		return slices.Index(order[:], a.Code) - slices.Index(order[:], b.Code)
	})
	return &c.Report
}

func (c *comparison) add(code string, verdict Verdict, path, format string, args ...any) {
	severity := [...]protocol.Severity{protocol.SeverityInfo, protocol.SeverityInfo, protocol.SeverityWarning, protocol.SeverityError}[verdict]
	c.Findings = append(c.Findings, protocol.Finding{Code: code, Severity: severity, Path: path, Message: fmt.Sprintf(format, args...)})
	c.Verdict = max(c.Verdict, verdict)
}

// gitFailed reports the first error that git gives.
func (c *comparison) gitFailed(err error) {
	if err != nil && !slices.ContainsFunc(c.Findings, func(f protocol.Finding) bool { return f.Code == gitUnavailable }) {
		c.add(gitUnavailable, Unknown, "", "The git state cannot be compared: %v.", err)
	}
}

func (c *comparison) command(name string) string {
	if c.Ref == "" {
		return "`handoff " + name + "`"
	}
	return "`handoff " + name + " " + prose.Arg(c.Ref) + "`"
}

// current fingerprints a path as it is now, once. A recorded size is always
// worth hashing; any other comes out of the budget.
func (c *comparison) current(path string, recorded int64) work.Content {
	now, known := c.now[path]
	if !known {
		if now = c.Tree.Fingerprint(path, max(recorded, c.budget)); now.Known() && now.Size != recorded {
			c.budget -= now.Size
		}
		c.now[path] = now
	}
	return now
}

// differs reports whether two fingerprints are known not to be the same.
func differs(then, now work.Content) bool {
	if then.Known() && now.Known() {
		return !then.Equal(now)
	}
	opaque := func(c work.Content) bool { return c.Kind == work.Nested || c.Kind == work.Special }
	return !opaque(then) && !opaque(now) && (then.Kind != now.Kind || then.Size != now.Size)
}
