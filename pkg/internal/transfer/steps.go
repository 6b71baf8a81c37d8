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

// Step is a command that is to run in a folder: one of git's, or a receive or a restore.
type Step struct {
	Program string
	Args    []string
	Dir     string
	// namesDir says that its line names the folder wherever the user is.
	namesDir bool
}

// Line words a step for a shell. It names the folder if a command that is run in the current one may act elsewhere.
func (s Step) Line() string {
	if here, err := workspace.Find(workspace.Search{}); err != nil || here.Root != s.Dir || s.namesDir {
		return shellLine(s.Program, append([]string{"-C", s.Dir}, s.Args...)...)
	}
	return shellLine(s.Program, s.Args...)
}

// RunGit takes a step whose program is git.
func (s Step) RunGit(ctx context.Context) error {
	// Git is to find the repository as it does from a shell, also from a folder below its top.
	cmd := git.Command{Dir: s.Dir, Args: s.Args, Env: []string{"GIT_CEILING_DIRECTORIES="}}
	if err := cmd.Run(ctx); err != nil {
		return message.Environment(codes.StepFailed, "%s:\n  %s", message.Code(s.Line()), gitMessage(err)).
			WithRemedy("Mend that, and receive it again. What was stashed is in `git stash list`.")
	}
	return nil
}

// planNextSteps works out the commands that bring the working tree to the handoff's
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
	r.Steps = r.gitSteps(".", commands...)
	branch := own.Branch
	if r.branch != nil {
		branch = r.branch.landing[0]
	}
	if err := r.warnOfCommitsLeft(ctx, view, branch); err != nil || r.branch != nil {
		return err
	}
	if len(r.LeftBehind) > 0 {
		r.target.Warnings.Add(codes.WorkUnsaved,
			"restore and pickup will report what the sender left behind, until it is copied by hand: %s",
			message.Codes(r.LeftBehind))
	}

	if err := r.planMemberSteps(ctx); err != nil {
		return err
	}
	if len(r.Carried) > 0 {
		r.Steps = append(r.Steps, r.ownStep("restore", r.Snapshot.ID))
	}
	return nil
}

// warnOfCommitsLeft says so if the task's branch has gone on here too, so that the steps lead away from it.
func (r *receiving) warnOfCommitsLeft(ctx context.Context, view *git.View, branch string) error {
	if view.State == nil || view.State.Branch != branch || view.State.Commit == "" || r.payload.base == "" {
		return nil
	}
	own, theirs, err := view.Distance(ctx, view.State.Commit, r.payload.base)
	if own > 0 && theirs > 0 {
		r.target.Warnings.Add(codes.OtherBranch, "what has arrived lacks %s of %s, so it goes to another branch",
			message.Count(own, "commit"), message.Code(view.State.Branch)).
			WithRemedy("`git merge %s` there joins them", message.Arg(view.State.Branch))
	}
	return err
}

// planMemberSteps works out the commands that bring each member to its recorded commit. Those that
// are missing are set up first, and then need the handoff to be received again.
func (r *receiving) planMemberSteps(ctx context.Context) (err error) {
	var checkOut []Step
	needsCommits := false
	for _, m := range r.members {
		path := string(m.Path)
		var setUp []Step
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
		checkOut = append(checkOut, r.gitSteps(path, commands...)...)
	}

	if needsCommits {
		r.Steps = append(r.Steps, r.ownStep(append([]string{"receive"}, r.again...)...))
	}
	r.Steps = append(r.Steps, checkOut...)
	return nil
}

// setUpMember returns the steps that make a missing member, and the commands that then bring it
// to its commit. If only the user knows where to clone it from, it warns and returns none.
func (r *receiving) setUpMember(ctx context.Context, m receivedRepo) (steps []Step, then [][]string, err error) {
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
	create := r.gitSteps(".", []string{"init", "--", path})
	detach := [][]string{{"switch", "--detach", m.Commit}}

	switch {
	case gitlink.Mode == git.Submodule && gitlink.ID == m.Commit && bundle == nil:
		return r.gitSteps(view.Path, []string{"submodule", "update", "--init", "--", view.Local(path)}), nil, nil
	case gitlink.Mode == git.Submodule && m.Commit != "":
		// The commit that the submodule is recorded at may be among those that were never pushed.
		update := []string{"submodule", "update", "--init", "--remote", "--", view.Local(path)}
		return r.gitSteps(view.Path, update), detach, nil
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
// own handoff comes back, the first commands stash them.
func (r *receiving) checkoutCommands(ctx context.Context, repo receivedRepo, view *git.View) ([][]string, error) {
	state := orEmpty(r.payload.state)
	names := lists.Set(changes.Names(slices.Concat(state.Work, state.KeyFiles)))
	plan := checkoutPlan{scratch: repo.scratch, base: repo.Commit, view: view, names: names}
	branches := []string{repo.Branch}
	if r.branch != nil {
		branches = r.branch.landing
	}
	commands, err := plan.commands(ctx, branches, "handoff-"+git.EscapeID(r.payload.ID))
	if err != nil || view.State == nil || view.State.Commit == "" {
		return commands, err
	}

	// committed has each version that the new commits give a file.
	var moved, committed []git.Change
	if len(commands) > 0 {
		if moved, err = view.Diff(ctx, view.State.Commit, repo.Commit); err != nil {
			return nil, err
		}
		commits, err := view.Commits(ctx, view.State.Commit, repo.Commit)
		if err != nil {
			return nil, err
		}
		for _, commit := range commits {
			committed = append(committed, commit.Changes...)
		}
	}
	touched := moved
	if r.branch != nil {
		// The user's own copy of the sent work is in the way also if that was undone on the branch.
		touched = slices.Concat(moved, committed)
	}
	tree := r.target.Checkout.Survey(ctx).Tree
	stashing := r.stashCommands(tree, view, r.inTheWay(tree, view, touched), moved, committed)
	return slices.Concat(stashing, commands), nil
}

// stashCommands stashes the named files, and the ignored ones among those that the checkout moves.
// It returns nil if there are none.
func (r *receiving) stashCommands(
	tree *changes.Tree, view *git.View, names []string, moved, committed []git.Change,
) [][]string {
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

	if unsaved := r.unsaved(tree, view, names, slices.Concat(moved, committed)); len(unsaved) > 0 {
		r.target.Warnings.Add(codes.WorkspaceDirty,
			"the uncommitted changes in %s are in the way of the handoff, so one of the next steps stashes them",
			message.Codes(names)).
			WithRemedy("only that stash will have those in %s, and `git stash show -pu` shows them",
				message.Codes(unsaved))
	}
	stash := []string{"stash", "push", untracked, "--message", "Before the handoff " + r.payload.ID}
	// Git would stash the files of a store that it does not ignore, too.
	isAll := len(names) == len(view.State.Entries) && r.target.Store.Catalog.Folder.IsIgnored()
	if untracked != "--all" && isAll && view.Repo.Prefix == "" {
		return [][]string{stash}
	}
	pathspec := func(name string) string { return ":(top,literal)" + path.Join(view.Repo.Prefix, view.Local(name)) }
	stash = slices.Concat(stash, []string{"--"}, lists.Map(names, pathspec))

	// Git cannot stash a file by its name while its removal is staged.
	removed := lists.Filter(names, func(name string) bool {
		entry, isListed := view.State.Find(name)
		return isListed && entry.IsRemoved()
	})
	if len(removed) == 0 {
		return [][]string{stash}
	}
	return [][]string{append([]string{"restore", "--staged", "--"}, lists.Map(removed, pathspec)...), stash}
}

// earlierState returns the state of the nearest ancestor that has one here, without the work that stayed when that
// was sent. It is empty if none has one.
func (r *receiving) earlierState() *changes.State {
	for _, e := range r.target.Store.Lineage.Ancestors(r.Snapshot) {
		if state := r.target.Store.Catalog.State(e.ID, protocol.Meta{Created: e.Created()}); state != nil {
			stayed := lists.Set(r.target.Store.Records.Stayed(e.ID))
			return &changes.State{Work: lists.Filter(state.Work, func(f changes.File) bool { return !stayed[f.Path] })}
		}
	}
	return emptyState()
}

// isAsIn reports whether a file is now as a state's work has it.
func isAsIn(state *changes.State, tree *changes.Tree, name string) bool {
	f := state.Find(name)
	return f != nil && f.Equal(tree.Fingerprint(name, f.Size))
}

// unsaved returns those of some files that, on the disk or as they are staged, are neither as this handoff or
// its commits have them, nor as the one before it does. The others are the user's own copy of what was sent.
func (r *receiving) unsaved(tree *changes.Tree, view *git.View, names []string, committed []git.Change) []string {
	states := []*changes.State{orEmpty(r.payload.state), r.earlierState()}
	versions := map[string][]git.Object{}
	for _, change := range committed {
		versions[change.Path] = append(versions[change.Path], change.To)
	}
	return lists.Filter(names, func(name string) bool {
		entry, _ := view.State.Find(name)
		hasStagedEdit := entry.Index.ID != "" && entry.Index.ID != entry.Head.ID
		if !hasStagedEdit && slices.ContainsFunc(versions[name], tree.Fingerprint(name, changes.MaxFileBytes).In) {
			return false
		}
		isStaged := func(version *changes.Content) bool { return version.In(entry.Index) }
		return !slices.ContainsFunc(states, func(s *changes.State) bool {
			return isAsIn(s, tree, name) && (!hasStagedEdit || slices.ContainsFunc(s.Find(name).Versions(), isStaged))
		})
	})
}

// inTheWay lists the uncommitted files that the new commits touch, that the handoff has in another
// version, or that an earlier handoff of the task gave away and this one has dropped.
func (r *receiving) inTheWay(tree *changes.Tree, view *git.View, touched []git.Change) (names []string) {
	isTouched := lists.Set(lists.Map(touched, func(change git.Change) string { return change.Path }))
	arriving := orEmpty(r.payload.state)
	earlier := r.earlierState()

	for _, entry := range view.State.Entries {
		later := arriving.Find(entry.Path)
		isReplaced := later != nil && later.Restorable() && !isAsIn(arriving, tree, entry.Path)
		isDropped := later == nil && isAsIn(earlier, tree, entry.Path)

		// The work of a branch is in its commits. What was left behind is on none, and stays.
		isInTheWay := isTouched[entry.Path] || (r.branch == nil && (isReplaced || isDropped))
		if isInTheWay && !entry.Hidden && !entry.Nested {
			names = append(names, entry.Path)
		}
	}
	return names
}

// gitSteps returns the steps that run git commands in a folder of the workspace.
func (r *receiving) gitSteps(folder string, commands ...[]string) []Step {
	return lists.Map(commands, func(args []string) Step {
		return Step{Program: "git", Args: args, Dir: r.target.Location.Join(folder), namesDir: len(r.members) > 0}
	})
}

func (r *receiving) ownStep(args ...string) Step {
	return Step{Program: message.Program(), Args: args, Dir: r.Workspace}
}

func shellLine(program string, args ...string) string {
	return program + " " + strings.Join(lists.Map(args, message.Arg), " ")
}
