package drift

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// maxListedCommits bounds how many new commits a message names.
const maxListedCommits = 3

// ancestry says whether the base is in HEAD's history.
type ancestry int

const (
	ancestryUnknown ancestry = iota
	headHoldsBase            // HEAD is the base, or comes after it
	headLacksBase
)

// distance counts the commits that only the base has, and those that only HEAD has.
type distance struct{ behind, ahead int }

// compareCommit reports how HEAD stands to the base, and sets the fields of the
// comparison that describe that. It returns any error from git.
func (c *comparison) compareCommit(ctx context.Context, then recordedHead) error {
	if !then.hasRevision {
		c.addForRepo(codes.GitUnrecorded, Unknown,
			"The snapshot records no usable commit, so what has changed since cannot be told.").
			WithRemedy("See %s and %s.", c.view.Suggest("status"), c.view.Suggest("log"))
		return nil
	}

	base, err := c.resolveBase(ctx, then.revision)
	if errors.Is(err, git.ErrUnknownCommit) {
		c.reportBaseMissing(then.revision)
		return nil
	}
	if err != nil {
		return err
	}

	dist, err := c.readHistory(ctx, base)
	if err != nil {
		return err
	}
	c.base = base
	c.baseKnown = true
	c.ancestry = c.reportDistance(ctx, dist, then)
	return nil
}

// resolveBase expands the recorded revision to a full id. It asks git only if HEAD has moved.
func (c *comparison) resolveBase(ctx context.Context, revision string) (string, error) {
	if revision == "" {
		return "", nil
	}
	if strings.HasPrefix(c.status.Commit, revision) {
		return c.status.Commit, nil
	}
	base, err := c.view.Resolve(ctx, revision)
	if errors.Is(err, git.ErrUnknownCommit) && c.state != nil {
		return c.sentCommit(ctx, revision)
	}
	return base, err
}

// sentCommit finds the commit that `handoff send --branch` put on the base, if a shallow clone
// starts there. It can stand in for the base, as it changes only files that have fingerprints.
func (c *comparison) sentCommit(ctx context.Context, base string) (string, error) {
	const maxLookedAt = 64

	ends := c.shallowCommits()
	if slices.Contains(ends, c.status.Commit) {
		ends = []string{c.status.Commit}
	}
	for _, end := range ends[:min(len(ends), maxLookedAt)] {
		header, err := c.view.Header(ctx, end)
		if err != nil {
			return "", err
		}
		isSent := header.CommitterEmail == git.HandoffEmail && header.Committed == c.Meta.Created.Unix()
		if isSent && slices.Equal(header.Parents, []string{base}) {
			return end, nil
		}
	}
	return "", git.ErrUnknownCommit
}

func (c *comparison) shallowCommits() []string {
	commits, err := c.view.Repo.ShallowCommits()
	c.reportGitError(err)
	return commits
}

func (c *comparison) reportBaseMissing(revision string) {
	fetch := "fetch"
	if len(c.shallowCommits()) > 0 {
		fetch += " --unshallow"
	}
	c.addForRepo(codes.CommitUnknown, Unknown, "This clone lacks the recorded commit %s.", git.Short(revision)).
		WithRemedy("Run %s; if it was never pushed, `handoff send` brings it.", c.view.Suggest("%s", fetch))
}

// readHistory sets c.committed and c.newCommits, and returns how far HEAD is from
// base. Commits that change only the store are no drift, and are not counted.
func (c *comparison) readHistory(ctx context.Context, base string) (distance, error) {
	head := c.status.Commit
	if head == base {
		return distance{}, nil
	}

	behind, ahead, err := c.view.Distance(ctx, base, head)
	if err != nil {
		return distance{}, err
	}
	changes, err := c.view.Diff(ctx, base, head)
	if err != nil {
		return distance{}, err
	}
	for _, change := range changes {
		c.committed[change.Path] = change
	}

	if ahead > 0 {
		c.newCommits, err = c.view.Commits(ctx, base, head)
		if err != nil {
			return distance{}, err
		}
		ahead -= countStoreOnly(c.newCommits)
	}

	// The commits that HEAD lacks are read only if no file differs, when they may all be of the store.
	if behind > 0 && len(changes) == 0 {
		missing, err := c.view.Commits(ctx, head, base)
		if err != nil {
			return distance{}, err
		}
		behind -= countStoreOnly(missing)
	}
	return distance{behind: behind, ahead: ahead}, nil
}

func countStoreOnly(commits []git.Commit) int {
	count := 0
	for _, commit := range commits {
		if commit.StoreOnly {
			count++
		}
	}
	return count
}

// reportDistance makes the finding for a HEAD that has moved, and returns whether it holds the base.
func (c *comparison) reportDistance(ctx context.Context, dist distance, then recordedHead) ancestry {
	if dist.behind == 0 {
		if dist.ahead > 0 {
			c.reportCommitsAdded(dist.ahead)
		}
		return headHoldsBase
	}

	onOtherBranch := c.status.Branch != "" && then.branch != "" && c.status.Branch != then.branch
	if dist.ahead == 0 {
		c.reportHeadBehind(dist.behind, onOtherBranch)
		return headLacksBase
	}

	base := git.Short(c.base)
	if c.isHistoryCutOff(ctx) {
		c.addForRepo(codes.CommitUnknown, Unknown,
			"This shallow clone lacks the history between the recorded commit %s and HEAD.", base).
			WithRemedy("Run %s.", c.view.Suggest("fetch --unshallow"))
		return ancestryUnknown
	}

	// Another branch is expected to have gone another way, and compareBranch reports it.
	if !onOtherBranch {
		c.rewritten = c.addForRepo(codes.HistoryRewritten, Diverged,
			"History was amended or rebased: HEAD (%s) no longer holds the recorded commit %s.",
			git.Short(c.status.Commit), base).
			WithRemedy("See %s.", c.view.Suggest("range-diff %s...HEAD", base))
	}
	return headLacksBase
}

func (c *comparison) reportCommitsAdded(count int) {
	revisions := "HEAD"
	if c.base != "" {
		revisions = git.Short(c.base) + "..HEAD"
	}
	c.addForRepo(codes.CommitsAdded, Compatible, "%s since the handoff: %s.",
		message.Count(count, "new commit"), describeCommits(c.newCommits)).
		WithRemedy("See %s.", c.view.Suggest("log %s", revisions))
}

// describeCommits names the first few commits that change more than the store.
func describeCommits(commits []git.Commit) string {
	var listed []string
	for _, commit := range commits {
		if commit.StoreOnly {
			continue
		}
		if len(listed) == maxListedCommits {
			listed = append(listed, "and more")
			break
		}
		listed = append(listed, describeCommit(commit))
	}
	return strings.Join(listed, ", ")
}

func (c *comparison) reportHeadBehind(count int, onOtherBranch bool) {
	base := git.Short(c.base)
	remedy := "See " + c.view.Suggest("log HEAD..%s", base)

	// A fast-forward is offered only where it moves the handoff's own branch, and no change is in its way.
	if !onOtherBranch && len(c.status.Entries) == 0 {
		remedy += "; " + c.view.Suggest("merge --ff-only %s", base) + " catches up"
	}
	c.addForRepo(codes.HeadBehind, Diverged, "HEAD is %s behind the recorded commit %s.",
		message.Count(count, "commit"), base).
		WithRemedy("%s.", remedy)
}

// isHistoryCutOff reports whether this is a shallow clone in which HEAD and the base are
// not known to share a commit. The base may then be in the part that was cut off.
func (c *comparison) isHistoryCutOff(ctx context.Context) bool {
	if len(c.shallowCommits()) == 0 {
		return false
	}
	_, allCommits, err := c.view.Distance(ctx, "", c.status.Commit)
	return err != nil || allCommits == len(c.newCommits)
}
