package transfer

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// planNextSteps words the commands that bring the working tree to the handoff's
// commit and put its work in place. Receiving runs none of them.
func (r *receiving) planNextSteps(ctx context.Context) error {
	own := receivedRepo{Member: orEmpty(r.payload.state).RepoOf(""), scratch: r.carrier.scratch}
	own.Commit = r.payload.base
	if recorded := r.Snapshot.Meta.Git; orEmpty(r.payload.state).Git == nil && recorded != nil {
		own.Branch = recorded.Branch
	}
	view := r.target.Checkout.Survey(ctx).Own
	if view.Err != nil {
		return view.Err
	}
	commands, err := r.checkoutCommands(ctx, own, view)
	if err != nil {
		return err
	}
	r.Steps = r.gitLines(".", commands...)

	stored := orEmpty(r.target.Store.Catalog.State(r.Snapshot.ID, r.Snapshot.Meta))
	r.Work = accountIn(stored).sort(stored)
	if len(r.LeftBehind) > 0 {
		r.target.Warnings.Add(codes.WorkUnsaved,
			"restore and pickup will report what the sender left behind, until it is copied by hand: %s",
			message.Codes(r.LeftBehind))
	}

	if err := r.planMemberSteps(ctx); err != nil {
		return err
	}
	if len(r.Carried) > 0 {
		r.Steps = append(r.Steps, r.lineInWorkspace("handoff", "restore", r.Snapshot.ID))
	}
	return nil
}

// planMemberSteps words the commands that bring each member to its recorded commit. Those that
// are missing are set up first, and then need the handoff to be received again.
func (r *receiving) planMemberSteps(ctx context.Context) (err error) {
	var checkOut []string
	needsCommits := false
	for _, m := range r.members {
		path := string(m.Path)
		var setUp []string
		var commands [][]string
		if m.scratch != nil {
			view := r.target.Checkout.SurveyWith(ctx, []string{path}).Member(path)
			if view == nil || view.Err != nil {
				return fmt.Errorf("the status of %s cannot be read", message.Code(path))
			}
			commands, err = r.checkoutCommands(ctx, m, view)
		} else if !m.isHere {
			setUp, commands, err = r.setUpMember(ctx, m)
		}
		if err != nil {
			return err
		}

		r.Steps = append(r.Steps, setUp...)
		needsCommits = needsCommits || (setUp != nil && r.payload.bundles[m.Path] != nil)
		checkOut = append(checkOut, r.gitLines(path, commands...)...)
	}

	if needsCommits {
		r.Steps = append(r.Steps, r.lineInWorkspace("handoff", append([]string{"receive"}, r.again...)...))
	}
	r.Steps = append(r.Steps, checkOut...)
	return nil
}

// setUpMember returns the lines that make a missing member, and the commands that then bring it
// to its commit. If only the user knows where to clone it from, it warns and returns none.
func (r *receiving) setUpMember(ctx context.Context, m receivedRepo) (lines []string, then [][]string, err error) {
	path := string(m.Path)
	around := r.payload.state.RepoOf(path)
	view := r.target.Checkout.Survey(ctx).ViewOf(path)
	var gitlink git.Object
	if view.State != nil && view.Path == string(around.Path) {
		objects, err := view.Tree(ctx, around.Commit, []string{path})
		if err != nil && !view.Lacks(ctx, around.Commit) {
			return nil, nil, err
		}
		gitlink = objects[path]
	}

	bundle := r.payload.bundles[m.Path]
	header, _, headerErr := parseBundleHeader(bytes.NewReader(bundle))
	isWholeHistory := headerErr == nil && len(header.prerequisites) == 0
	create := r.gitLines(".", []string{"init", "--", path})
	detach := [][]string{{"switch", "--detach", m.Commit}}

	switch {
	case gitlink.Mode == git.Submodule && gitlink.ID == m.Commit && bundle == nil:
		return r.gitLines(view.Path, []string{"submodule", "update", "--init", "--", view.Local(path)}), nil, nil
	case gitlink.Mode == git.Submodule && m.Commit != "":
		// The commit that the submodule is recorded at may be among those that were never pushed.
		update := []string{"submodule", "update", "--init", "--remote", "--", view.Local(path)}
		return r.gitLines(view.Path, update), detach, nil
	case m.Commit == "":
		return create, nil, nil
	case isWholeHistory && m.Branch != "" && !strings.HasPrefix(m.Branch, "-"):
		return create, [][]string{{"switch", "-c", m.Branch, m.Commit}}, nil
	case isWholeHistory:
		return create, detach, nil
	}

	const cause = "the repository %s is not here, so its work cannot be restored"
	r.target.Warnings.Add(codes.MemberMissing, cause, message.Code(path)).
		WithRemedy("clone it there, and receive again")
	return nil, nil, nil
}

// checkoutCommands returns the git commands, each as its arguments, that bring a repository to a commit
// that the work fits. If uncommitted changes are in the way of that or of the work, as they are when one's
// own handoff comes back, the first command stashes them.
func (r *receiving) checkoutCommands(ctx context.Context, repo receivedRepo, view *git.View) ([][]string, error) {
	state := orEmpty(r.payload.state)
	names := lists.Map(changes.Names(slices.Concat(state.Work, state.KeyFiles)), view.Local)
	plan := checkoutPlan{scratch: repo.scratch, base: repo.Commit, status: view.State, names: lists.Set(names)}
	if repo.Path == "." {
		plan.folder = string(r.payload.Folder)
	}
	commands, err := plan.commands(ctx, repo.Branch, "handoff-"+git.EscapeID(r.payload.ID))
	if err != nil || view.State == nil || view.State.Commit == "" {
		return commands, err
	}

	var moved []git.Change
	if len(commands) > 0 {
		if moved, err = view.Diff(ctx, view.State.Commit, repo.Commit); err != nil {
			return nil, err
		}
	}
	if stash := r.stashCommand(ctx, view, moved); stash != nil {
		commands = slices.Insert(commands, 0, stash)
	}
	return commands, nil
}

// stashCommand returns nil if nothing is in the way. moved are the files that the checkout changes.
func (r *receiving) stashCommand(ctx context.Context, view *git.View, moved []git.Change) []string {
	tree := r.target.Checkout.Survey(ctx).Tree
	names := r.inTheWay(tree, view, moved)

	// The checkout would overwrite an ignored file without a word.
	untracked := "--include-untracked"
	for _, change := range moved {
		_, isListed := view.State.Find(change.Path)
		if change.From.ID == "" && !isListed && tree.Look(change.Path).HasBytes() {
			names = append(names, change.Path)
			untracked = "--all"
		}
	}
	if len(names) == 0 {
		return nil
	}

	r.target.Warnings.Add(codes.WorkspaceDirty,
		"the uncommitted changes in %s are in the way of the handoff, so one of the next steps stashes them",
		message.Codes(names))
	stash := []string{"stash", "push", untracked, "--message", "Before the handoff " + r.payload.ID}
	if untracked == "--all" || len(names) < len(view.State.Entries) || view.Repo.Prefix != "" {
		stash = append(stash, "--")
		for _, name := range names {
			stash = append(stash, ":(top,literal)"+path.Join(view.Repo.Prefix, view.Local(name)))
		}
	}
	return stash
}

// inTheWay lists the uncommitted files that the checkout moves, that the handoff has in another
// version, or that an earlier handoff of the task gave away and this one has dropped.
func (r *receiving) inTheWay(tree *changes.Tree, view *git.View, moved []git.Change) (names []string) {
	isMoved := lists.Set(lists.Map(moved, func(change git.Change) string { return change.Path }))
	arriving := orEmpty(r.payload.state)
	// earlier is the state of the nearest ancestor that has one here.
	var earlier *changes.State
	for _, e := range r.target.Store.Lineage.Ancestors(r.Snapshot) {
		if earlier = r.target.Store.Catalog.State(e.ID, protocol.Meta{Created: e.Created()}); earlier != nil {
			break
		}
	}

	for _, entry := range view.State.Entries {
		isAsIn := func(f *changes.File) bool { return f.Equal(tree.Fingerprint(entry.Path, f.Size)) }
		later := arriving.Find(entry.Path)
		givenAway := orEmpty(earlier).Find(entry.Path)

		isReplaced := later != nil && later.Restorable() && !isAsIn(later)
		isDropped := later == nil && givenAway != nil && isAsIn(givenAway)
		if !entry.Hidden && !entry.Nested && (isMoved[entry.Path] || isReplaced || isDropped) {
			names = append(names, entry.Path)
		}
	}
	return names
}

// gitLines returns the shell lines that run git commands in a folder of the workspace, wherever the user is.
func (r *receiving) gitLines(folder string, commands ...[]string) []string {
	return lists.Map(commands, func(args []string) string {
		if folder == "." && len(r.members) == 0 {
			return r.lineInWorkspace("git", args...)
		}
		return shellLine("git", append([]string{"-C", r.target.Location.Join(folder)}, args...)...)
	})
}

// lineInWorkspace returns the shell line that makes git or handoff act in the workspace. It names
// the folder only if a command that is run in the current one would act elsewhere.
func (r *receiving) lineInWorkspace(program string, args ...string) string {
	if here, err := workspace.Find(workspace.Search{}); err != nil || here.Root != r.Workspace {
		args = append([]string{"-C", r.Workspace}, args...)
	}
	return shellLine(program, args...)
}

func shellLine(program string, args ...string) string {
	return program + " " + strings.Join(lists.Map(args, message.Arg), " ")
}

// checkoutPlan works out how a repository gets to a commit that a handoff's work fits. The handoff's
// commits must have been kept.
type checkoutPlan struct {
	scratch *scratchRepo
	// base is the commit that the handoff records. It may be empty.
	base   string
	status *git.Status
	// names are those of the work and the key files, as paths from folder, which is below the repository's top.
	names  map[string]bool
	folder string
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
// They use the sender's branch if they can, and else the spare one. Failing both, or if the sender was on
// no branch, they detach HEAD.
func (c *checkoutPlan) commands(ctx context.Context, senderBranch, spareBranch string) ([][]string, error) {
	if c.base == "" {
		return nil, nil
	}
	if fits, err := c.workFits(ctx, c.status.Commit); fits || err != nil {
		return nil, err
	}

	if senderBranch != "" && senderBranch != git.Detached {
		if err := c.readBranches(ctx); err != nil {
			return nil, err
		}
		for _, name := range []string{senderBranch, spareBranch} {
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
	if strings.HasPrefix(name, "-") || (branch.isCheckedOut && name != c.status.Branch) {
		return nil, nil
	}

	switchTo := []string{"switch", name}
	if fits, err := c.workFits(ctx, branch.tip); fits || err != nil {
		return [][]string{switchTo}, err
	}
	if isBehind, err := c.isAncestor(ctx, branch.tip, c.base); !isBehind {
		return nil, err
	}

	fastForward := []string{"merge", "--ff-only", c.shortBase()}
	if name == c.status.Branch {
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
	if isLater, err := c.isAncestor(ctx, c.base, commit); !isLater {
		return false, err
	}

	cmd := c.scratch.userCommand("diff-tree", "-r", "--name-only", "--no-renames", "-z", c.base, commit)
	out, err := cmd.Output(ctx)
	isNamed := func(changed string) bool { return c.names[strings.TrimPrefix(changed, c.folder+"/")] }
	return err == nil && !slices.ContainsFunc(strings.Split(out, "\x00"), isNamed), err
}

// isAncestor reports whether ancestor is in the history of commit.
func (c *checkoutPlan) isAncestor(ctx context.Context, ancestor, commit string) (bool, error) {
	return c.scratch.userCommand("merge-base", "--is-ancestor", ancestor, commit).Ask(ctx)
}
