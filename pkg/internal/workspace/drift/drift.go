// Package drift says what has happened to a workspace since a handoff. The page
// protocol/SPEC.md lists the findings and their verdicts.
//
// The verdict "same" is given only after comparing. Whatever cannot be checked
// becomes a finding whose verdict is "unknown".
//
// Three words recur. The base is the commit that the handoff records. The work is
// the files that were uncommitted at the handoff. The key files are those that its
// notes name as such.
//
// Each repository of the workspace is compared on its own, by the parts that a [comparison] lists.
package drift

import (
	"cmp"
	"context"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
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

var verdictNames = []string{Same: "same", Compatible: "compatible", Unknown: "unknown", Diverged: "diverged"}

// severities holds the severity of a finding that has each verdict.
var severities = []protocol.Severity{
	Compatible: protocol.SeverityInfo,
	Unknown:    protocol.SeverityWarning,
	Diverged:   protocol.SeverityError,
}

// String returns the verdict's name as it stands in JSON.
func (v Verdict) String() string { return verdictNames[v] }

// VerdictOf returns the verdict of a finding that has this severity.
func VerdictOf(severity protocol.Severity) Verdict {
	return max(Compatible, Verdict(slices.Index(severities, severity)))
}

// findingOrder is the order of a report: lost work first, and harmless changes last.
// Every code that this package reports must be in it.
var findingOrder = []codes.Code{
	codes.WorkLost,
	codes.WorkStashed,
	codes.WorkElsewhere,
	codes.WorkUnplaceable,
	codes.WorkEdited,
	codes.CommitsUndone,
	codes.StashGone,
	codes.KeyFileDeleted,
	codes.KeyFileRenamed,
	codes.KeyFileChanged,
	codes.OperationInProgress,
	codes.OperationEnded,
	codes.BranchChanged,
	codes.HeadBehind,
	codes.HistoryRewritten,
	codes.CommitUnknown,
	codes.WorkUnverified,
	codes.GitUnrecorded,
	codes.GitUnavailable,
	codes.ParentWorkMissing,
	codes.WorkUnstaged,
	codes.RemovalStaged,
	codes.LFSUnfetched,
	codes.KeyFileCreated,
	codes.WorkCommitted,
	codes.CommitsAdded,
	codes.HeadDetached,
	codes.OtherFilesChanged,
	codes.WorkspaceMoved,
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
	c := newCall(in)
	if in.Meta.Workspace == protocol.SentWorkspace {
		c.add(codes.WorkspaceMoved, Compatible, "The handoff was written in another clone, and came on a branch.")
	} else if in.MovedTo != "" {
		c.add(codes.WorkspaceMoved, Compatible,
			"The handoff was written in %s and this is %s: a moved folder, another clone or another worktree.",
			message.Code(in.Meta.Workspace), message.Code(in.MovedTo))
	}

	// Each step relies on what those before it have found.
	repos := c.split()
	for _, r := range repos {
		r.history.compare(ctx)
	}
	c.resolveKeys(repos)
	for _, r := range repos {
		r.compareFiles(ctx)
	}
	c.reportBlindSpots()
	c.reportNewMembers(repos)

	if in.State != nil {
		c.report.Work = slices.DeleteFunc(changes.Names(in.State.Work), c.isOutside)
	}
	c.report.Add(lists.Map(c.findings, func(finding *message.Finding) protocol.Finding { return finding.Finding }))
	return &c.report
}

// facts is what every part of a comparison reads.
type facts struct {
	*repo
	history  *history
	contents *contents
}

// comparison holds the parts that compare one repository. Each builds only on those above it.
type comparison struct {
	facts
	work  *work
	files *files
	task  *task
}

func newComparison(c *call, view *git.View) *comparison {
	r := newRepo(c, view)
	f := facts{repo: r, history: &history{repo: r, committed: map[string]git.Change{}}, contents: &contents{repo: r}}
	w := &work{
		facts:    f,
		stashes:  &stashes{facts: f},
		search:   &search{facts: f, branchOf: map[string]string{}},
		renames:  &renames{facts: f, results: map[string]string{}},
		outcomes: map[string]codes.Code{},
		intact:   map[string]proof{},
	}
	return &comparison{facts: f, work: w, files: &files{facts: f, work: w}, task: &task{facts: f, work: w}}
}

// compareFiles compares the files, and then gives the findings on the history that depend on them.
func (c *comparison) compareFiles(ctx context.Context) {
	if c.State != nil {
		c.work.compare(ctx)
		c.files.compareKeys(ctx)
	} else if !c.isGone() {
		c.compareWithoutRecords(ctx)
	}
	c.files.compareOthers(ctx)
	c.files.reportRemovals()

	kept := c.task.reportRewritten(ctx, c.work.hasDiverged || c.files.keyHasDiverged)
	merged := failed
	if c.Task != nil {
		merged = c.task.looksMerged(ctx)
		// Where HEAD has gone another way, the finding on that says enough.
		if c.history.holdsBase || kept != failed || merged != failed {
			merged = min(merged, c.task.reportUndone(ctx))
		}
		c.work.stashes.compare(ctx)
	}
	c.history.reportOtherBranch(ctx, merged)
}

// compareWithoutRecords says what can be told of the work and the key files from a
// snapshot's own fields, which record only whether there was any work.
func (c *comparison) compareWithoutRecords(ctx context.Context) {
	switch {
	case c.RecordsUnread && c.mayHaveBeenDirty():
		c.addForRepo(codes.WorkUnverified, Unknown,
			"The records cannot be read, so any uncommitted work can be neither compared nor restored until they can.")
	case c.described.Dirty != nil && *c.described.Dirty:
		c.addForRepo(codes.WorkUnverified, Unknown,
			"There was uncommitted work at the handoff, and there are no records of it to compare with.").
			WithRemedy("Check %s and %s against the notes.", c.view.Suggest("status"), c.view.Suggest("diff"))
		// If the files are just as in the base, no work can be among them. Another clone never had the work.
		if c.history.baseKnown && len(c.history.committed) == 0 && c.MovedTo == "" && !c.Survey.IsDirty(c.view) {
			c.work.stashes.reportVanishedWork(ctx)
		}
	case !c.history.baseKnown: // an earlier finding has already made the verdict unknown
	case c.described.Dirty == nil:
		c.addForRepo(codes.WorkUnverified, Unknown,
			"The snapshot does not say whether there was uncommitted work, and it has no records.").
			WithRemedy("Check %s against the notes.", c.view.Suggest("status"))
	default:
		c.files.reportUntrackedKeys(ctx)
	}
}

// Add adds findings, sets the verdict, and puts the findings in findingOrder. Within a code the worst
// come first, and otherwise they stay as they were made.
func (r *Report) Add(findings []protocol.Finding) {
	r.Findings = append(r.Findings, findings...)
	for _, f := range r.Findings {
		r.Verdict = max(r.Verdict, VerdictOf(f.Severity))
	}
	rank := func(f protocol.Finding) int { return slices.Index(findingOrder, codes.Code(f.Code)) }
	slices.SortStableFunc(r.Findings, func(a, b protocol.Finding) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(VerdictOf(b.Severity), VerdictOf(a.Severity)))
	})
}
