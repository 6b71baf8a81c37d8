package transfer

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// Fetch brings payloads and their history into the scratch repository. Given one
// offer, it fails unless that commit has arrived. Among several, a bad one does not
// fail the others, and shows only when it is read.
func (r *gitRemote) Fetch(ctx context.Context, offers ...remoteOffer) error {
	var refs, commits []string
	for _, offer := range offers {
		refs = append(refs, refOf(offer.ID))
		commits = append(commits, offer.Commit)
	}
	if err := r.fetchRefs(ctx, refs); err != nil {
		return err
	}

	present, err := r.scratch.presentCommits(ctx, commits)
	if err != nil {
		return err
	}
	if len(offers) == 1 && !present[commits[0]] {
		return damaged("%s is not a commit, or was replaced meanwhile", refs[0])
	}
	return nil
}

// fetchRefs brings the objects of the remote's refs into the scratch repository. It
// names no local ref, and turns off all else that a fetch may write in the user's.
func (r *gitRemote) fetchRefs(ctx context.Context, refs []string) error {
	if len(refs) == 0 {
		return nil
	}

	cmd := r.scratch.command("fetch", "--stdin", "--refmap=", "--no-write-fetch-head", "--no-tags",
		"--no-prune", "--no-recurse-submodules", "--no-auto-gc", "--no-filter", "--progress", "--", r.target)
	cmd = withConfig(cmd, "fetch.unpackLimit=1", "fetch.writeCommitGraph=false", "fetch.bundleURI=")
	cmd = withObjectLimit(cmd)

	if err := r.transfer(ctx, withInput(cmd, refs)); err != nil {
		return r.readError(err)
	}
	return nil
}

// MissingHistory returns the history of base that the remote lacks. It goes by the
// refs that the remote has listed, because remote-tracking branches may be ahead of
// those or behind them. It may fetch into the scratch repository.
func (r *gitRemote) MissingHistory(ctx context.Context, base string) (historyInfo, error) {
	history, present, err := r.historyBeyondTips(ctx, base)
	if err != nil || len(history.Commits) == 0 {
		return history, err
	}

	// A branch that has moved on may hold some of those commits, which shows only once it is fetched.
	moved, err := r.movedBranches(ctx, present)
	if err != nil || len(moved) == 0 {
		return history, err
	}
	if err := r.fetchRefs(ctx, moved); err != nil {
		return historyInfo{}, err
	}

	history, _, err = r.historyBeyondTips(ctx, base)
	return history, err
}

// historyBeyondTips returns the history of base that the remote's refs lack, as far as
// can be told from those whose commits are present here. It also returns that set.
func (r *gitRemote) historyBeyondTips(ctx context.Context, base string) (historyInfo, map[string]bool, error) {
	tips := slices.Collect(maps.Values(r.refs))
	present, err := r.scratch.presentCommits(ctx, tips)
	if err != nil {
		return historyInfo{}, nil, err
	}

	tips = slices.DeleteFunc(tips, func(id string) bool { return !present[id] })
	history, err := r.scratch.historyBeyond(ctx, base, tips)
	return history, present, err
}

// movedBranches returns the remote's refs, among its HEAD and the branches that
// the user's repository tracks, whose commits are not present here.
func (r *gitRemote) movedBranches(ctx context.Context, present map[string]bool) ([]string, error) {
	trackingPrefix := "refs/remotes/" + r.name + "/"
	trackingRefs, err := outputFields(ctx, r.scratch.userCommand("for-each-ref", "--format=%(refname)", trackingPrefix))
	if err != nil {
		return nil, err
	}

	var moved []string
	for _, ref := range append(trackingRefs, "HEAD") {
		ref = strings.Replace(ref, trackingPrefix, "refs/heads/", 1)
		if tip, ok := r.refs[ref]; ok && !present[tip] {
			moved = append(moved, ref)
		}
	}
	return moved, nil
}

// Push points the handoff's ref on the remote at the offer's commit.
// It fails if the ref has changed since it was listed.
func (r *gitRemote) Push(ctx context.Context, offer remoteOffer) error {
	return r.push(ctx, refOf(offer.ID), offer.Commit,
		"If the host takes only branches, add `--branch NAME`. Or use a file: `handoff send --output FILE`.")
}

// Delete deletes a ref on the remote. It fails if the ref has changed since it was listed.
func (r *gitRemote) Delete(ctx context.Context, ref string) error {
	return r.push(ctx, ref, "", "Check that you may delete it there.")
}

// push is [gitRemote.Push] for any ref. The remedy is for a rejection whose cause is not known.
func (r *gitRemote) push(ctx context.Context, ref, commit, remedy string) error {
	lease := "--force-with-lease=" + ref + ":" + r.refs[ref]

	// The user's pre-push hook runs, and any object that it writes must outlast the scratch
	// repository. So git runs in the user's repository, and only reads the scratch objects.
	cmd := r.scratch.userCommand("push", "--no-follow-tags", "--recurse-submodules=no", "--progress", lease)
	cmd.Env = append(cmd.Env, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+strconv.Quote(r.scratch.path("objects")))

	target := r.target
	if target != r.name {
		// Given a bare address, newer git finds the remote that has it and updates
		// its tracking refs. A remote that is made up for this push has none.
		target = "handoff-destination"
		cmd = withConfig(cmd, "remote."+target+".url="+r.url)
	}
	cmd.Args = append(cmd.Args, "--", target, commit+":"+ref)

	err := r.transfer(ctx, withLFSProgress(cmd))
	if !isGitExit(err) {
		return err
	}
	if strings.Contains(err.Error(), "shallow update") {
		remedy = "It lacks history that this shallow clone lacks too; run `git fetch --unshallow` first."
	}
	return r.rejected(err).WithRemedy("%s", remedy)
}

// rejected describes a push that git has ended with a failure.
func (r *gitRemote) rejected(err error) *message.Error {
	const cause = "the push to %s was rejected:\n  %s"
	return message.Environment(codes.PushRejected, cause, message.Code(r.name), r.redactedMessage(err))
}
