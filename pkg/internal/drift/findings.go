package drift

import (
	"fmt"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/problem"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// findingOrder is the order of a report: lost work first, and harmless changes last.
// Every code that this package reports must be in it.
var findingOrder = []codes.Code{
	codes.WorkLost,
	codes.WorkStashed,
	codes.WorkEdited,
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
	codes.WorkCommitted,
	codes.CommitsAdded,
	codes.HeadDetached,
	codes.OtherFilesChanged,
	codes.WorkspaceMoved,
}

// maxSubjectLength bounds a commit's subject in a message.
const maxSubjectLength = 60

// add makes a finding, and returns it so that its path and its remedy can be set.
// The report's verdict becomes at least as bad as the finding's.
func (c *comparison) add(code codes.Code, verdict Verdict, format string, args ...any) *problem.Finding {
	finding := problem.NewFinding(code, verdict.severity(), format, args...)
	c.findings = append(c.findings, finding)
	c.report.Verdict = max(c.report.Verdict, verdict)
	return finding
}

// reportGitError makes a finding of the first error that git gives. It ignores nil and
// any later error. The caller goes on with what it has, as the verdict is now at best unknown.
func (c *comparison) reportGitError(err error) {
	if err == nil {
		return
	}
	for _, finding := range c.findings {
		if codes.Code(finding.Code) == codes.GitUnavailable {
			return
		}
	}
	c.add(codes.GitUnavailable, Unknown, "The git state cannot be compared: %v.", err)
}

// sortedFindings returns the findings in findingOrder. Those of one code stay as they were made.
func (c *comparison) sortedFindings() []protocol.Finding {
	sorted := make([]protocol.Finding, len(c.findings))
	for i, finding := range c.findings {
		sorted[i] = finding.Finding
	}

	rank := func(f protocol.Finding) int { return slices.Index(findingOrder, codes.Code(f.Code)) }
	slices.SortStableFunc(sorted, func(a, b protocol.Finding) int { return rank(a) - rank(b) })
	return sorted
}

// command returns, as a code span, the line that runs one of handoff's commands on this
// snapshot, and on the given paths alone.
func (c *comparison) command(name string, paths ...string) string {
	words := []string{"handoff", name}
	if c.Ref != "" {
		words = append(words, prose.Arg(c.Ref))
	}
	if len(paths) > 0 {
		words = append(words, "--")
	}
	for _, path := range paths {
		words = append(words, prose.Arg(path))
	}
	return "`" + strings.Join(words, " ") + "`"
}

// describeCommit returns a commit's short id and its subject, without any secret in that.
func describeCommit(commit git.Commit) string {
	subject, _ := secrets.Redact(commit.Subject)
	return fmt.Sprintf("%s (%s)", git.Short(commit.ID), prose.Line(subject, maxSubjectLength))
}
