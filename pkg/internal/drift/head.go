package drift

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/protocol"
)

// recorded returns the git state of the handoff. Only the records can tell an
// unborn branch from a commit that was left out.
func (c *comparison) recorded() (then protocol.Git, revision string, usable bool) {
	if c.Meta.Git != nil {
		then = *c.Meta.Git
	}
	if c.State != nil {
		if c.State.Git == nil {
			return then, "", false
		}
		then.Branch, then.Commit = c.State.Git.Branch, c.State.Git.Commit
		return then, then.Commit, true
	}
	revision = c.Meta.Git.Revision()
	return then, revision, revision != ""
}

func (c *comparison) compareHead() error {
	then, revision, usable := c.recorded()
	if op := c.Repo.Operation(); op != "" && op != then.Operation {
		c.add(inProgress, Diverged, "", "A %s has begun since the handoff and is not finished. See `git status`.", op)
	} else if op == "" && then.Operation != "" && usable && strings.HasPrefix(c.Status.Commit, revision) {
		c.add(ended, Diverged, "", "The %s that was under way at the handoff was ended with no commit. Begin it again before you commit its work.", prose.Line(then.Operation, 20))
	}
	holds := Unknown // the verdict on another branch, until it is known whether that holds the commit
	defer func() { c.compareBranch(then, holds) }()
	if !usable {
		c.add(gitUnrecorded, Unknown, "", "The snapshot records no usable commit, so what has changed since cannot be told. See `git status` and `git log`.")
		return nil
	}
	base := revision
	if head := c.Status.Commit; revision != "" && strings.HasPrefix(head, revision) {
		base = head
	} else if revision != "" {
		var err error
		if base, err = c.Git.Resolve(c.ctx, revision); errors.Is(err, git.ErrUnknownCommit) {
			fetch := "git fetch"
			if c.Repo.Shallow() {
				fetch += " --unshallow"
			}
			c.add(commitUnknown, Unknown, "", "This clone lacks the recorded commit %s. Run `%s`; if it was never pushed, `handoff send` brings it.",
				git.Short(revision), fetch)
			return nil
		} else if err != nil {
			return err
		}
	}
	verdict, err := c.compareHistory(base, then.Branch)
	if err == nil {
		holds, c.Base, c.anchored, c.holdsBase = verdict, base, true, verdict == Compatible
	}
	return err
}

// compareHistory places HEAD against the recorded commit, and returns whether it holds it.
func (c *comparison) compareHistory(base, branch string) (holds Verdict, err error) {
	head := c.Status.Commit
	if base == head {
		return Compatible, nil
	}
	behind, ahead, err := c.Git.Distance(c.ctx, base, head)
	if err != nil {
		return 0, err
	}
	changes, err := c.Git.Diff(c.ctx, base, head)
	if err != nil {
		return 0, err
	}
	for _, change := range changes {
		c.committed[change.Path] = change
	}
	if ahead > 0 {
		if c.commits, err = c.Git.Commits(c.ctx, base, head); err != nil {
			return 0, err
		}
	}
	// Commits of the store alone are no change, on either side.
	if behind > 0 && len(changes) == 0 {
		lost, err := c.Git.Commits(c.ctx, head, base)
		if err != nil {
			return 0, err
		}
		behind -= storeOnly(lost)
	}
	ahead -= storeOnly(c.commits)

	short := git.Short(base)
	switch elsewhere := c.Status.Branch != "" && branch != "" && c.Status.Branch != branch; {
	case behind == 0:
		if ahead > 0 {
			c.add(commitsAdded, Compatible, "", "%s since the handoff: %s. See `git log %s`.",
				prose.Count(ahead, "new commit"), c.subjects(), strings.TrimPrefix(short+"..HEAD", ".."))
		}
		return Compatible, nil
	case ahead == 0:
		advice := ""
		if !elsewhere && len(c.Status.Entries) == 0 {
			advice = "; `git merge --ff-only " + short + "` catches up"
		}
		c.add(headBehind, Diverged, "", "HEAD is %s behind the recorded commit %s. See `git log HEAD..%[2]s`%s.", prose.Count(behind, "commit"), short, advice)
	case c.Repo.Shallow() && c.cutOff(head):
		c.add(commitUnknown, Unknown, "", "This shallow clone lacks the history between the recorded commit %s and HEAD. Run `git fetch --unshallow`.", short)
		return Unknown, nil
	case !elsewhere:
		c.add(rewritten, Diverged, "", "History was amended or rebased: HEAD (%s) no longer holds the recorded commit %s. See `git range-diff %s...HEAD`.",
			git.Short(head), short, short)
	}
	return Diverged, nil
}

// cutOff reports whether a shallow clone has no commit that both sides share.
func (c *comparison) cutOff(head string) bool {
	_, all, err := c.Git.Distance(c.ctx, "", head)
	return err != nil || all == len(c.commits)
}

func storeOnly(commits []git.Commit) (n int) {
	for _, commit := range commits {
		if commit.StoreOnly {
			n++
		}
	}
	return n
}

func (c *comparison) subjects() string {
	const most = 3
	var shown []string
	for _, commit := range slices.DeleteFunc(slices.Clone(c.commits), func(c git.Commit) bool { return c.StoreOnly }) {
		if len(shown) == most {
			return strings.Join(shown, ", ") + ", and more"
		}
		shown = append(shown, describe(commit))
	}
	return strings.Join(shown, ", ")
}

func describe(commit git.Commit) string {
	subject, _ := secrets.Redact(commit.Subject)
	return fmt.Sprintf("%s (%s)", git.Short(commit.ID), prose.Line(subject, 60))
}

func (c *comparison) compareBranch(then protocol.Git, holds Verdict) {
	// By hand, a detached head is written as HEAD; a missing branch says nothing.
	wasDetached := then.Branch == "HEAD" || (then.Branch == "" && then.Commit != "")
	now := c.Status.Branch
	switch {
	case then.Branch == now, wasDetached && now == "", then.Branch == "" && !wasDetached:
	case now == "":
		c.add(headDetached, Compatible, "", "HEAD is now detached at %s; the handoff was on branch %s.", git.Short(c.Status.Commit), prose.Code(then.Branch))
	default:
		was, back := "on a detached HEAD", ""
		if !wasDetached {
			was = "on " + prose.Code(then.Branch)
			if !strings.HasPrefix(then.Branch, "-") && c.MovedTo == "" {
				back = " `git switch " + prose.Arg(prose.Line(then.Branch, 255)) + "` goes back, unless that branch is gone."
			}
		}
		detail := map[Verdict]string{Compatible: " It holds the recorded commit.", Diverged: " It lacks the recorded commit." + back, Unknown: back}
		c.add(branchChanged, holds, "", "Branch %s is checked out; the handoff was %s.%s", prose.Code(now), was, detail[holds])
	}
}
