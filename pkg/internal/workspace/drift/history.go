package drift

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol/codes"
)

// The bounds on what a message quotes. A snapshot's fields are not trusted.
const (
	maxOperationLength = 20
	maxBranchLength    = 255
	maxListedCommits   = 3
)

// history compares HEAD with the handoff's: the operation under way, the commit and the branch.
type history struct {
	*repo
	// baseKnown says that this clone has the base, or that the handoff is known to
	// be from before the first commit, and that HEAD was compared with it.
	baseKnown bool
	base      string
	// holdsBase says that HEAD is the base or comes after it, and lacksBase that it is known not to.
	holdsBase, lacksBase bool
	// committed holds each file that differs between the base and HEAD, by path.
	committed map[string]git.Change
	// newCommits are those that HEAD has and the base lacks, newest first. versions holds what they brought.
	newCommits []git.Commit
	versions   versionIndex
	// buildsOnBase holds the base, and the new commits that are known to descend from it.
	buildsOnBase map[string]bool
	// The findings on these two wait until the files have been compared, as a proof may lower them.
	isRewritten, isOnOtherBranch bool
}

func (h *history) compare(ctx context.Context) {
	if h.isGone() {
		h.reportMemberGone()
		return
	}
	if h.view.Err != nil {
		h.reportGitError(h.view.Err)
		return
	}

	// Only the records can tell a branch with no commit yet from a commit that was left out.
	hasCommit := h.records.Git != nil || (h.State == nil && h.then.Commit != "")
	h.compareOperation(ctx, hasCommit)
	if hasCommit {
		h.reportGitError(h.compareCommit(ctx))
	} else {
		h.addForRepo(codes.GitUnrecorded, Unknown,
			"The snapshot records no usable commit, so what has changed since cannot be told.").
			WithRemedy("See %s and %s.", h.view.Suggest("status"), h.view.Suggest("log"))
	}

	if h.status.Branch != "" {
		h.isOnOtherBranch = h.status.Branch != h.then.Branch && (h.then.Branch != "" || h.wasDetached)
	} else if h.then.Branch != "" && !h.wasDetached {
		h.addForRepo(codes.HeadDetached, Compatible, "HEAD is now detached at %s; the handoff was on branch %s.",
			git.Short(h.status.Commit), message.Code(h.then.Branch))
	}
}

// hasChanged reports whether a file differs between the base and HEAD.
func (h *history) hasChanged(path string) bool {
	_, differs := h.committed[path]
	return differs
}

// deletedPaths lists, sorted, the files that the base has and HEAD lacks.
func (h *history) deletedPaths() []string {
	isInHead := func(path string) bool { return h.committed[path].To.ID != "" }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(h.committed)), isInHead)
}

// isCut reports whether there may be more new commits than were read.
func (h *history) isCut() bool { return len(h.newCommits) == git.MaxCommits }

// headVersion returns what HEAD has now of a file of the work.
func (h *history) headVersion(ctx context.Context, file changes.File) git.Object {
	if change, changed := h.committed[file.Name()]; changed {
		return change.To
	}
	if !file.InAutostash {
		return file.Base
	}

	// An autostash was made on another commit than the recorded one.
	return h.tree(ctx, h.status.Commit, file.Name())[file.Name()]
}

func (h *history) reportMemberGone() {
	path := h.view.Path
	isIdle := h.State != nil && len(h.records.Work)+len(h.records.KeyFiles) == 0
	switch {
	case h.Survey.IsSubmodule(path) && h.disk.IsFolder(path):
		h.addForRepo(codes.GitUnavailable, Unknown, "The submodule is not checked out, so it cannot be compared.").
			WithRemedy("Run `git submodule update --init --recursive`.")
	case h.MovedTo != "" && isIdle && h.State.RepoOf(path+"/").Ignored: // no other clone is expected to have it
	case h.MovedTo != "" || h.State == nil:
		h.addForRepo(codes.GitUnavailable, Unknown, "This workspace lacks the repository, so it cannot be compared.").
			WithRemedy("Clone it there.")
	default:
		h.addForRepo(codes.WorkLost, Diverged, "The repository is gone, with any commit that was only there.")
	}
}

// compareOperation reports a merge, a rebase or the like that has begun or was given up.
// If HEAD has moved in any other way than these, the operation may well have been completed.
func (h *history) compareOperation(ctx context.Context, hasCommit bool) {
	now := h.status.Operation.Name
	then := message.Line(h.then.Operation, maxOperationLength)
	switch {
	case now == h.then.Operation:
	case now != "":
		h.addForRepo(codes.OperationInProgress, Diverged, "A %s has begun since the handoff and is not finished.", now).
			WithRemedy("See %s.", h.view.Suggest("status"))
	case h.then.Origin != "" && h.holds(ctx, h.status.Commit, h.then.Origin):
		h.addForRepo(codes.OperationEnded, Diverged,
			"The %s that was under way at the handoff was given up, or changed nothing: HEAD has %s, where it began.",
			then, git.Short(h.then.Origin)).
			WithRemedy("See %s.", h.view.Suggest("reflog"))
	case hasCommit && strings.HasPrefix(h.status.Commit, h.then.Commit):
		h.addForRepo(codes.OperationEnded, Diverged,
			"The %s that was under way at the handoff was ended with no commit.", then).
			WithRemedy("Begin it again before you commit its work.")
	}
}

// compareCommit reports how HEAD stands to the base. It returns any error from git.
func (h *history) compareCommit(ctx context.Context) error {
	base, err := h.resolveBase(ctx)
	if errors.Is(err, git.ErrUnknownCommit) {
		fetch := "fetch"
		if len(h.shallowCommits()) > 0 {
			fetch += " --unshallow"
		}
		h.addForRepo(codes.CommitUnknown, Unknown, "This clone lacks the recorded commit %s.",
			git.Short(h.then.Commit)).
			WithRemedy("Run %s; if it was never pushed, `handoff send` brings it.", h.view.Suggest("%s", fetch))
		return nil
	}
	if err != nil {
		return err
	}

	behind, ahead, err := h.read(ctx, base)
	if err != nil {
		return err
	}
	h.base = base
	h.baseKnown = true
	h.buildsOnBase = descendants(base, h.newCommits)

	// Another branch is expected to have gone another way, and has a finding of its own.
	isSameBranch := h.status.Branch == "" || h.then.Branch == "" || h.status.Branch == h.then.Branch
	switch {
	case behind == 0:
		h.holdsBase = true
		h.reportCommitsAdded(ahead)
	case ahead == 0:
		h.lacksBase = true
		h.reportBehind(behind, isSameBranch)
	case h.isCutOff(ctx):
		h.addForRepo(codes.CommitUnknown, Unknown,
			"This shallow clone lacks the history between the recorded commit %s and HEAD.", git.Short(base)).
			WithRemedy("Run %s.", h.view.Suggest("fetch --unshallow"))
	default:
		h.lacksBase = true
		h.isRewritten = isSameBranch
	}
	return nil
}

// resolveBase expands the recorded commit to a full id. It asks git only if HEAD has moved.
func (h *history) resolveBase(ctx context.Context) (string, error) {
	if h.then.Commit == "" {
		return "", nil
	}
	if strings.HasPrefix(h.status.Commit, h.then.Commit) {
		return h.status.Commit, nil
	}
	base, err := h.view.Resolve(ctx, h.then.Commit)
	if errors.Is(err, git.ErrUnknownCommit) && h.State != nil {
		return h.sentCommit(ctx)
	}
	return base, err
}

// sentCommit finds the commit that `handoff send --branch` put on the base, if a shallow clone
// starts there. It can stand in for the base, as it changes only files that have fingerprints.
func (h *history) sentCommit(ctx context.Context) (string, error) {
	const maxLookedAt = 64

	ends := h.shallowCommits()
	if slices.Contains(ends, h.status.Commit) {
		ends = []string{h.status.Commit}
	}
	for _, end := range lists.First(ends, maxLookedAt) {
		header, err := h.view.Header(ctx, end)
		if err != nil {
			return "", err
		}
		isSent := header.IsAsSent && header.Committed == h.Meta.Created.Unix()
		if isSent && slices.Index(header.Parents, h.then.Commit) == 0 {
			return end, nil
		}
	}
	return "", git.ErrUnknownCommit
}

func (h *history) shallowCommits() []string {
	commits, err := h.view.Repo.ShallowCommits()
	h.reportGitError(err)
	return commits
}

// isCutOff reports whether this is a shallow clone in which HEAD and the base are
// not known to share a commit. The base may then be in the part that was cut off.
func (h *history) isCutOff(ctx context.Context) bool {
	if len(h.shallowCommits()) == 0 {
		return false
	}
	_, allCommits, err := h.view.Distance(ctx, "", h.status.Commit)
	return err != nil || allCommits == len(h.newCommits)
}

// read reads what lies between the base and HEAD, and counts the commits that only the one has and those
// that only the other has. Commits that change only the store are no drift, and are not counted.
func (h *history) read(ctx context.Context, base string) (behind, ahead int, err error) {
	head := h.status.Commit
	if head == base {
		return 0, 0, nil
	}
	if behind, ahead, err = h.view.Distance(ctx, base, head); err != nil {
		return 0, 0, err
	}
	changed, err := h.view.Diff(ctx, base, head)
	if err != nil {
		return 0, 0, err
	}
	for _, change := range changed {
		h.committed[change.Path] = change
	}

	if ahead > 0 {
		h.newCommits, err = h.view.Commits(ctx, base, head)
		h.versions = indexCommits(h.newCommits)
		ahead -= len(h.newCommits) - len(withoutStoreOnly(h.newCommits))
	}
	// The commits that HEAD lacks are read only if no file differs, when they may all be of the store.
	if err == nil && behind > 0 && len(changed) == 0 {
		var missing []git.Commit
		missing, err = h.view.Commits(ctx, head, base)
		behind -= len(missing) - len(withoutStoreOnly(missing))
	}
	return behind, ahead, err
}

// descendants returns a commit, and those of a list that descend from it.
func descendants(ancestor string, commits []git.Commit) map[string]bool {
	found := map[string]bool{ancestor: true}
	// Commits of one second have no order, so the list may have to be gone through again.
	for known := 0; known < len(found); {
		known = len(found)
		for _, commit := range slices.Backward(commits) {
			if slices.ContainsFunc(commit.Parents, func(id string) bool { return found[id] }) {
				found[commit.ID] = true
			}
		}
	}
	return found
}

func withoutStoreOnly(commits []git.Commit) []git.Commit {
	return lists.Filter(commits, func(commit git.Commit) bool { return !commit.StoreOnly })
}

func (h *history) reportCommitsAdded(count int) {
	if count == 0 {
		return
	}
	commits := withoutStoreOnly(h.newCommits)
	listed := lists.Map(lists.First(commits, maxListedCommits), describeCommit)
	if len(commits) > maxListedCommits {
		listed = append(listed, "and more")
	}

	revisions := "HEAD"
	if h.base != "" {
		revisions = git.Short(h.base) + "..HEAD"
	}
	h.addForRepo(codes.CommitsAdded, Compatible, "%s since the handoff: %s.",
		message.Count(count, "new commit"), strings.Join(listed, ", ")).
		WithRemedy("See %s.", h.view.Suggest("log %s", revisions))
}

func (h *history) reportBehind(count int, isSameBranch bool) {
	base := git.Short(h.base)
	remedy := "See " + h.view.Suggest("log HEAD..%s", base)

	// A fast-forward is offered only where it moves the handoff's own branch, and no change is in its way.
	if isSameBranch && len(h.status.Entries) == 0 {
		remedy += "; " + h.view.Suggest("merge --ff-only %s", base) + " catches up"
	}
	h.addForRepo(codes.HeadBehind, Diverged, "HEAD is %s behind the recorded commit %s.",
		message.Count(count, "commit"), base).
		WithRemedy("%s.", remedy)
}

// reportOtherBranch reports that another branch is checked out, given how far it is proved that the
// task was merged into that.
func (h *history) reportOtherBranch(ctx context.Context, merged proof) {
	now := message.Code(h.status.Branch)
	was := message.Code(h.then.Branch)
	cause := "Branch " + now + " is checked out; the handoff was on " + was + "."
	if h.wasDetached {
		cause = "Branch " + now + " is checked out; the handoff was on a detached HEAD."
	}

	switch {
	case !h.isOnOtherBranch:
	case merged == proved:
		h.addForRepo(codes.BranchChanged, Compatible,
			"Branch %s is checked out, and holds the commits and the work of %s: the task looks merged.", now, was).
			WithRemedy("If it is finished, run %s.", h.command("done", ""))
	case h.holdsBase:
		h.addForRepo(codes.BranchChanged, Compatible, "%s It holds the recorded commit.", cause)
	case h.lacksBase && merged == untried:
		h.addForRepo(codes.BranchChanged, Unknown,
			"Branch %s is checked out, and lacks the recorded commit. Whether it has the edits of %s %s.",
			now, was, whyUntried)
	case h.lacksBase:
		h.suggestWayBack(ctx, h.addForRepo(codes.BranchChanged, Diverged, "%s It lacks the recorded commit.", cause))
	default:
		h.suggestWayBack(ctx, h.addForRepo(codes.BranchChanged, Unknown, "%s", cause))
	}
}

func (h *history) suggestWayBack(ctx context.Context, finding *message.Finding) {
	// Git would take a name with a dash for an option.
	if h.wasDetached || strings.HasPrefix(h.then.Branch, "-") {
		return
	}
	branches, err := h.view.Branches(ctx)
	h.reportGitError(err)
	name := message.Arg(message.Line(h.then.Branch, maxBranchLength))
	isThere := slices.ContainsFunc(branches, func(b git.Branch) bool { return b.Name == h.then.Branch })
	switch {
	case isThere && h.MovedTo == "":
		finding.WithRemedy("%s goes back.", h.view.Suggest("switch %s", name))
	case !isThere && err == nil && h.base != "":
		finding.WithRemedy("There is no such branch here; %s makes it.",
			h.view.Suggest("switch -c %s %s", name, git.Short(h.base)))
	}
}
