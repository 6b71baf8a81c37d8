package transfer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
)

// checkoutPlan works out how a repository gets to a commit that a handoff's work fits. The handoff's
// commits must have been kept.
type checkoutPlan struct {
	scratch *scratchRepo
	// base is the commit that the handoff records. It may be empty.
	base string
	view *git.View
	// names are those of the work and the key files.
	names map[string]bool
	// branches holds the user's branches by name.
	branches map[string]localBranch
}

// localBranch is a branch of the user's repository.
type localBranch struct {
	tip string
	// isCheckedOut says that a worktree, this one or another, is on the branch.
	isCheckedOut bool
}

// shortBase returns the base as it stands in a command for the user.
func (c *checkoutPlan) shortBase() string { return fmt.Sprintf("%.12s", c.base) }

// commands returns git commands, each as its arguments, or none if HEAD fits already. They lose no commit.
// They use the first of the sender's branches that they can, and else the spare one. Failing all, or if the sender
// was on no branch, they detach HEAD.
func (c *checkoutPlan) commands(ctx context.Context, branches []string, spareBranch string) ([][]string, error) {
	if c.base == "" {
		return nil, nil
	}
	// The task of another branch must not go on on a trunk, even if that is at the same commit.
	hasBranch := branches[0] != "" && branches[0] != git.Detached
	leavesTrunk := hasBranch && git.IsTrunk(c.view.State.Branch) && !git.IsTrunk(branches[0])
	if fits, err := c.workFits(ctx, c.view.State.Commit); (fits && !leavesTrunk) || err != nil {
		return nil, err
	}

	if hasBranch {
		if err := c.readBranches(ctx); err != nil {
			return nil, err
		}
		for _, name := range slices.Concat(branches, []string{spareBranch}) {
			if commands, err := c.onBranch(ctx, name); commands != nil || err != nil {
				return commands, err
			}
		}
	}
	return [][]string{{"switch", "--detach", c.shortBase()}}, nil
}

func (c *checkoutPlan) readBranches(ctx context.Context) error {
	const format = "%(refname:lstrip=2) %(objectname) %(if)%(worktreepath)%(then)busy%(else)free%(end)"
	out, err := c.scratch.userCommand("for-each-ref", "--format="+format, branchRefs).Output(ctx)

	c.branches = map[string]localBranch{}
	for line := range strings.Lines(out) {
		name, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		tip, use, _ := strings.Cut(rest, " ")
		c.branches[name] = localBranch{tip: tip, isCheckedOut: use == "busy"}
	}
	return err
}

// onBranch returns the commands that end on the named branch, at a commit that the work fits. It returns none if the
// branch cannot be used: its name is not safe, another worktree is on it, or it has gone another way than the base.
func (c *checkoutPlan) onBranch(ctx context.Context, name string) ([][]string, error) {
	branch, exists := c.branches[name]
	if !exists {
		if canCreate, err := c.canCreateBranch(ctx, name); !canCreate {
			return nil, err
		}
		return [][]string{{"switch", "-c", name, c.shortBase()}}, nil
	}
	// The sender chose the name, so it must not become an option.
	if strings.HasPrefix(name, "-") || (branch.isCheckedOut && name != c.view.State.Branch) {
		return nil, nil
	}

	switchTo := []string{"switch", name}
	if fits, err := c.workFits(ctx, branch.tip); fits || err != nil {
		return [][]string{switchTo}, err
	}
	if isBehind, err := c.scratch.isAncestor(ctx, branch.tip, c.base); !isBehind {
		return nil, err
	}

	fastForward := []string{"merge", "--ff-only", c.shortBase()}
	if name == c.view.State.Branch {
		return [][]string{fastForward}, nil
	}
	return [][]string{switchTo, fastForward}, nil
}

// canCreateBranch reports whether git would accept a new branch of this name.
func (c *checkoutPlan) canCreateBranch(ctx context.Context, name string) (bool, error) {
	// A ref is a file, so "a" and "a/b" cannot both exist, nor can "a" and "A" on some systems.
	wanted := strings.ToLower(name) + "/"
	for other := range c.branches {
		if taken := strings.ToLower(other) + "/"; strings.HasPrefix(wanted, taken) || strings.HasPrefix(taken, wanted) {
			return false, nil
		}
	}
	return c.scratch.isBranchName(ctx, name)
}

// workFits reports whether a commit is the base, or a later one that has changed none of the names.
func (c *checkoutPlan) workFits(ctx context.Context, commit string) (bool, error) {
	if commit == c.base || commit == "" {
		return commit == c.base, nil
	}
	if isLater, err := c.scratch.isAncestor(ctx, c.base, commit); !isLater {
		return false, err
	}

	changed, err := c.view.Diff(ctx, c.base, commit)
	isNamed := func(change git.Change) bool { return c.names[change.Path] }
	return err == nil && !slices.ContainsFunc(changed, isNamed), err
}
