package transfer

import (
	"context"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
)

// shownIDLength is how much of a commit's id stands in a command for the user.
const shownIDLength = 12

// CheckoutCommands returns the git commands, each as its arguments, that bring the
// working tree to a commit that the payload's work fits. It runs none of them, and
// returns none if HEAD fits already. The payload's commits must have been kept.
//
// The commands lose no commit. They use the sender's branch if they can, and else
// a branch named after the handoff. Failing both, or if the sender was on no
// branch, they detach HEAD.
func (s *scratchRepo) CheckoutCommands(
	ctx context.Context, p *payload, senderBranch string, status *git.Status,
) ([][]string, error) {
	if p.Base == "" {
		return nil, nil
	}
	if fits, err := s.workFits(ctx, p, status.Commit); fits || err != nil {
		return nil, err
	}

	branches, err := s.localBranches(ctx)
	if err != nil {
		return nil, err
	}

	senderWasDetached := senderBranch == "" || senderBranch == "HEAD"
	if !senderWasDetached {
		for _, name := range []string{senderBranch, "handoff-" + git.EscapeID(p.ID)} {
			commands, err := s.checkoutOnBranch(ctx, p, name, status.Branch, branches)
			if commands != nil || err != nil {
				return commands, err
			}
		}
	}
	return [][]string{{"switch", "--detach", p.Base[:shownIDLength]}}, nil
}

// localBranch is a branch of the user's repository.
type localBranch struct {
	tip string
	// checkedOut says that a worktree, this one or another, is on the branch.
	checkedOut bool
}

// localBranches returns the user's branches by name.
func (s *scratchRepo) localBranches(ctx context.Context) (map[string]localBranch, error) {
	const format = "%(refname:lstrip=2) %(objectname) %(if)%(worktreepath)%(then)busy%(else)free%(end)"
	out, err := s.userCommand("for-each-ref", "--format="+format, "refs/heads/").Output(ctx)
	if err != nil {
		return nil, err
	}

	branches := map[string]localBranch{}
	for line := range strings.Lines(out) {
		name, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		tip, use, _ := strings.Cut(rest, " ")
		branches[name] = localBranch{tip: tip, checkedOut: use == "busy"}
	}
	return branches, nil
}

// checkoutOnBranch returns the commands that end on the named branch, at a commit
// that the work fits. It returns none if the branch cannot be used: its name is
// not safe, another worktree is on it, or it has gone another way than the base.
func (s *scratchRepo) checkoutOnBranch(
	ctx context.Context, p *payload, name, current string, branches map[string]localBranch,
) ([][]string, error) {
	// The sender chose the name, so it must not become an option.
	if strings.HasPrefix(name, "-") {
		return nil, nil
	}
	base := p.Base[:shownIDLength]

	branch, exists := branches[name]
	if !exists {
		if canCreate, err := s.canCreateBranch(ctx, name, branches); !canCreate {
			return nil, err
		}
		return [][]string{{"switch", "-c", name, base}}, nil
	}
	if branch.checkedOut && name != current {
		return nil, nil
	}

	switchTo := []string{"switch", name}
	if fits, err := s.workFits(ctx, p, branch.tip); fits || err != nil {
		return [][]string{switchTo}, err
	}
	if isBehind, err := s.isAncestor(ctx, branch.tip, p.Base); !isBehind {
		return nil, err
	}

	fastForward := []string{"merge", "--ff-only", base}
	if name == current {
		return [][]string{fastForward}, nil
	}
	return [][]string{switchTo, fastForward}, nil
}

// canCreateBranch reports whether git would accept a new branch of this name.
func (s *scratchRepo) canCreateBranch(
	ctx context.Context, name string, branches map[string]localBranch,
) (bool, error) {
	// A ref is a file, so "a" and "a/b" cannot both exist, nor can "a" and "A" on some systems.
	wanted := strings.ToLower(name) + "/"
	for other := range branches {
		taken := strings.ToLower(other) + "/"
		if strings.HasPrefix(wanted, taken) || strings.HasPrefix(taken, wanted) {
			return false, nil
		}
	}

	// "@" is valid in a ref, but on a command line it means HEAD.
	isValid, err := answer(ctx, s.userCommand("check-ref-format", branchRef(name)))
	return isValid && name != "@", err
}

// workFits reports whether a commit is the payload's base, or a later
// one that has changed neither the work's files nor the key files.
func (s *scratchRepo) workFits(ctx context.Context, p *payload, commit string) (bool, error) {
	if commit == p.Base || commit == "" {
		return commit == p.Base, nil
	}
	if isLater, err := s.isAncestor(ctx, p.Base, commit); !isLater || p.State == nil {
		return isLater, err
	}

	out, err := s.userCommand("diff-tree", "-r", "--name-only", "--no-renames", "-z", p.Base, commit).Output(ctx)
	if err != nil {
		return false, err
	}
	changed := map[string]bool{}
	for name := range strings.SplitSeq(out, "\x00") {
		changed[strings.TrimPrefix(name, string(p.Folder)+"/")] = true
	}

	for _, file := range slices.Concat(p.State.Work, p.State.KeyFiles) {
		if changed[string(file.Path)] {
			return false, nil
		}
	}
	return true, nil
}

// isAncestor reports whether ancestor is in the history of commit.
func (s *scratchRepo) isAncestor(ctx context.Context, ancestor, commit string) (bool, error) {
	return answer(ctx, s.userCommand("merge-base", "--is-ancestor", ancestor, commit))
}
