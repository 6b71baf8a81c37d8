package drift

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// The bounds on what a message quotes of a snapshot's fields, which are not trusted.
const (
	maxOperationLength = 20
	maxBranchLength    = 255
)

// recordedHead is where HEAD was at the handoff.
type recordedHead struct {
	// branch is empty if the handoff does not say. It is empty or "HEAD" if detached is set.
	branch   string
	detached bool
	// operation is the merge, rebase or the like that was under way, if any.
	operation string
	// origin is the commit that giving that up goes back to, if that is known.
	origin string
	// revision is the base's id, which may be abbreviated. It is empty if there was no commit yet.
	revision string
	// hasRevision is false if the handoff does not tell which commit it was written on.
	hasRevision bool
}

// recordedHead takes HEAD from the records if there are any, and else from the snapshot.
// Only the records can tell a branch with no commit yet from a commit that was left out.
func (c *comparison) recordedHead() recordedHead {
	var then recordedHead
	var fullCommit string
	if meta := c.described; meta != nil {
		then.branch = meta.Branch
		then.operation = meta.Operation
		fullCommit = meta.Commit
	}

	switch {
	case c.state == nil:
		then.revision = c.described.Revision()
		then.hasRevision = then.revision != ""
	case c.state.Git != nil:
		then.branch = c.state.Git.Branch
		then.operation = cmp.Or(c.state.Git.Operation, then.operation)
		then.origin = c.state.Git.Origin
		then.revision = c.state.Git.Commit
		then.hasRevision = true
		fullCommit = c.state.Git.Commit
	}

	// For a detached HEAD, the tool writes a commit and no branch. By hand, the branch is written as "HEAD".
	then.detached = then.branch == "HEAD" || (then.branch == "" && fullCommit != "")
	return then
}

// compareHead compares the operation under way, the commit and the branch with the handoff's.
func (c *comparison) compareHead(ctx context.Context) {
	if errors.Is(c.gitErr, errMemberGone) {
		c.reportMemberGone()
		return
	}
	if c.gitErr != nil {
		c.reportGitError(c.gitErr)
		return
	}

	then := c.recordedHead()
	c.compareOperation(ctx, then)
	c.reportGitError(c.compareCommit(ctx, then))
	c.compareBranch(ctx, then)
}

// compareOperation reports a merge, a rebase or the like that has begun or was given up.
func (c *comparison) compareOperation(ctx context.Context, then recordedHead) {
	now := c.status.Operation.Name
	if now == then.operation {
		return
	}
	if now != "" {
		c.addForRepo(codes.OperationInProgress, Diverged, "A %s has begun since the handoff and is not finished.", now).
			WithRemedy("See %s.", c.view.Suggest("status"))
		return
	}

	// If HEAD has moved in any other way, the operation may well have been completed.
	operation := message.Line(then.operation, maxOperationLength)
	switch {
	case then.origin != "" && c.holds(ctx, c.status.Commit, then.origin):
		c.addForRepo(codes.OperationEnded, Diverged,
			"The %s that was under way at the handoff was given up, or changed nothing: HEAD has %s, where it began.",
			operation, git.Short(then.origin)).
			WithRemedy("See %s.", c.view.Suggest("reflog"))
	case then.hasRevision && strings.HasPrefix(c.status.Commit, then.revision):
		c.addForRepo(codes.OperationEnded, Diverged,
			"The %s that was under way at the handoff was ended with no commit.", operation).
			WithRemedy("Begin it again before you commit its work.")
	}
}

// compareBranch reports that HEAD is on another branch, or on none. The verdict on
// another branch depends on whether that holds the base, so compareCommit must have run.
func (c *comparison) compareBranch(ctx context.Context, then recordedHead) {
	now := c.status.Branch
	isUnrecorded := then.branch == "" && !then.detached
	isUnchanged := now == then.branch || (now == "" && then.detached)
	if isUnrecorded || isUnchanged {
		return
	}

	if now == "" {
		c.addForRepo(codes.HeadDetached, Compatible, "HEAD is now detached at %s; the handoff was on branch %s.",
			git.Short(c.status.Commit), message.Code(then.branch))
		return
	}
	c.reportBranchChanged(ctx, then)
}

func (c *comparison) reportBranchChanged(ctx context.Context, then recordedHead) {
	was := message.Code(then.branch)
	if then.detached {
		was = "a detached HEAD"
	}
	cause := "Branch " + message.Code(c.status.Branch) + " is checked out; the handoff was on " + was + "."

	if c.ancestry == headHoldsBase {
		c.otherBranch = c.addForRepo(codes.BranchChanged, Compatible, "%s It holds the recorded commit.", cause)
		return
	}

	verdict := Unknown
	if c.ancestry == headLacksBase {
		verdict = Diverged
		cause += " It lacks the recorded commit."
	}
	c.otherBranch = c.addForRepo(codes.BranchChanged, verdict, "%s", cause)

	// Git would take a name with a dash for an option.
	if then.detached || strings.HasPrefix(then.branch, "-") {
		return
	}
	branches, err := c.view.Branches(ctx)
	c.reportGitError(err)
	name := message.Arg(message.Line(then.branch, maxBranchLength))
	isThere := slices.ContainsFunc(branches, func(b git.Branch) bool { return b.Name == then.branch })
	switch {
	case isThere && c.MovedTo == "":
		c.otherBranch.WithRemedy("%s goes back.", c.view.Suggest("switch %s", name))
	case !isThere && err == nil && c.base != "":
		c.otherBranch.WithRemedy("There is no such branch here; %s makes it.",
			c.view.Suggest("switch -c %s %s", name, git.Short(c.base)))
	}
}
