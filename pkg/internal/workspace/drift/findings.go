package drift

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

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

// maxSubjectLength bounds a commit's subject in a message.
const maxSubjectLength = 60

// add makes a finding, and returns it so that its path and its remedy can be set.
func (w *workspaceComparison) add(code codes.Code, verdict Verdict, format string, args ...any) *message.Finding {
	finding := message.NewFinding(code, verdict.severity(), format, args...)
	w.findings = append(w.findings, finding)
	return finding
}

func (w *workspaceComparison) hasFinding(path string) bool {
	return slices.ContainsFunc(w.findings, func(f *message.Finding) bool { return f.Path == path })
}

// forRepo words a finding on the repository as a whole. That on a member names its folder,
// and is harmless if the task's share does not reach there.
func (c *comparison) forRepo(code codes.Code, verdict Verdict, format string, args ...any) *message.Finding {
	if c.view.IsOwn() {
		return message.NewFinding(code, verdict.severity(), format, args...)
	}

	path := c.view.Path
	place := message.Code(path)
	if !c.share.Concerns(path) {
		place += ", outside this task's share"
		verdict = Compatible
	}
	return message.NewFinding(code, verdict.severity(), "In %s: %s", place, fmt.Sprintf(format, args...)).In(path)
}

// addForRepo is [workspaceComparison.add] with the words of [comparison.forRepo].
func (c *comparison) addForRepo(code codes.Code, verdict Verdict, format string, args ...any) *message.Finding {
	finding := c.forRepo(code, verdict, format, args...)
	c.findings = append(c.findings, finding)
	return finding
}

// reportGitError makes a finding of the first error that git gives. It ignores nil and
// any later error. The caller goes on with what it has, as the verdict is now at best unknown.
func (c *comparison) reportGitError(err error) {
	if err != nil && !c.gitFailed {
		c.gitFailed = true
		c.addForRepo(codes.GitUnavailable, Unknown, "The git state cannot be compared: %v.", err)
	}
}

// Add adds findings to a finished report.
func (r *Report) Add(findings []protocol.Finding) {
	r.Findings = append(r.Findings, findings...)
	r.grade()
}

// grade sets the verdict, and puts the findings in findingOrder. Within a code the worst come first,
// and otherwise they stay as they were made.
func (r *Report) grade() {
	for _, f := range r.Findings {
		r.Verdict = max(r.Verdict, VerdictOf(f.Severity))
	}
	rank := func(f protocol.Finding) int { return slices.Index(findingOrder, codes.Code(f.Code)) }
	slices.SortStableFunc(r.Findings, func(a, b protocol.Finding) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(VerdictOf(b.Severity), VerdictOf(a.Severity)))
	})
}

// command returns, as a code span, the line that runs one of handoff's commands on this
// snapshot, and on the given paths alone.
func (c *comparison) command(name string, paths ...string) string {
	words := []string{"handoff", name}
	if c.Ref != "" {
		words = append(words, message.Arg(c.Ref))
	}
	if len(paths) > 0 {
		words = append(words, "--")
	}
	for _, path := range paths {
		words = append(words, message.Arg(path))
	}
	return "`" + strings.Join(words, " ") + "`"
}

// describeCommit returns a commit's short id and its subject, without any secret in that.
func describeCommit(commit git.Commit) string {
	subject, _ := secrets.Redact(commit.Subject)
	return fmt.Sprintf("%s (%s)", git.Short(commit.ID), message.Line(subject, maxSubjectLength))
}
