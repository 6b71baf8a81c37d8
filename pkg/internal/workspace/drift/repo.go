package drift

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// repo is one repository: what the handoff says of it, and what git says now. Its methods
// turn an error of git's into a finding.
type repo struct {
	*call
	// view has an error if there is no status, and status is then empty.
	view   *git.View
	status *git.Status
	// gitFailed says that an error of git's has been reported.
	gitFailed bool

	// described and records are the repository's part of the frontmatter and of the state. Either may be empty.
	described protocol.Git
	records   changes.State
	// then is where HEAD was, by the records or else by the frontmatter, whose commit may be abbreviated.
	then        changes.Head
	wasDetached bool
}

func newRepo(c *call, view *git.View) *repo {
	r := &repo{call: c, view: view, status: cmp.Or(view.State, &git.Status{})}
	r.described = *cmp.Or(Described(c.Meta, view), &protocol.Git{})
	r.then = changes.Head{Branch: r.described.Branch, Commit: r.described.Commit, Operation: r.described.Operation}
	if c.State != nil {
		isOfOther := func(f changes.File) bool { return c.repoOf(f.Name()) != view.Path }
		r.records.Work = slices.DeleteFunc(slices.Clone(c.State.Work), isOfOther)
		r.records.KeyFiles = slices.DeleteFunc(slices.Clone(c.State.KeyFiles), isOfOther)
	}
	if c.State != nil && c.State.CoversWork() {
		r.then = c.State.RepoOf(view.Path + "/").Head
		r.then.Operation = cmp.Or(r.then.Operation, r.described.Operation)
		r.records.Git = &r.then
	}

	// For a detached HEAD, the tool writes a commit and no branch. By hand, the branch is written as "HEAD".
	r.wasDetached = r.then.Branch == git.Detached || (r.then.Branch == "" && r.then.Commit != "")
	if c.State == nil {
		r.then.Commit = r.described.Revision()
	}
	return r
}

// isGone reports whether this is a recorded member in whose folder there is no repository.
func (r *repo) isGone() bool { return errors.Is(r.view.Err, errMemberGone) }

// mayHaveBeenDirty reports whether the frontmatter leaves it possible that there was uncommitted work.
func (r *repo) mayHaveBeenDirty() bool { return r.described.Dirty == nil || *r.described.Dirty }

// isOfMember reports whether a path is compared as a member, or with one.
func (r *repo) isOfMember(path string) bool {
	isMember := slices.Contains(r.members, path) || (r.isThorough() && r.Survey.Member(path) != nil)
	return isMember || r.repoOf(path) != r.view.Path
}

// addForRepo makes a finding on the repository as a whole. That on a member names its folder,
// and is harmless if the task's share does not reach there.
func (r *repo) addForRepo(code codes.Code, verdict Verdict, format string, args ...any) *message.Finding {
	what := fmt.Sprintf(format, args...)
	switch {
	case r.view.IsOwn():
		return r.add(code, verdict, "%s", what)
	case r.share.Concerns(r.view.Path):
		return r.addFor(r.view.Path, code, verdict, "In %s: %s", what)
	}
	return r.addFor(r.view.Path, code, Compatible, "In %s, outside this task's share: %s", what)
}

// reportGitError makes a finding of the first error that git gives. It ignores nil and
// any later error. The caller goes on with what it has, as the verdict is now at best unknown.
func (r *repo) reportGitError(err error) {
	if err != nil && !r.gitFailed {
		r.gitFailed = true
		r.addForRepo(codes.GitUnavailable, Unknown, "The git state cannot be compared: %v.", err)
	}
}

// isUncommitted reports whether a path has uncommitted changes now.
func (r *repo) isUncommitted(path string) bool {
	_, listed := r.status.Find(path)
	return listed
}

// isClean reports whether git tracks a file and sees no change in it.
func (r *repo) isClean(ctx context.Context, path string) bool {
	if r.view.Err != nil || r.isUncommitted(path) {
		return false
	}
	tracked, err := r.view.Tracked(ctx)
	r.reportGitError(err)
	_, isTracked := slices.BinarySearch(tracked, path)
	return isTracked
}

// diff compares two commits, of which "" is the empty one.
func (r *repo) diff(ctx context.Context, from, to string) []git.Change {
	changed, err := r.view.Diff(ctx, from, to)
	r.reportGitError(err)
	return changed
}

// commits is [git.Reader.Commits].
func (r *repo) commits(ctx context.Context, base, tip string) []git.Commit {
	commits, err := r.view.Commits(ctx, base, tip)
	r.reportGitError(err)
	return commits
}

// holds reports whether a commit is known to have another in its history.
func (r *repo) holds(ctx context.Context, commit, ancestor string) bool {
	behind, _, err := r.view.Distance(ctx, ancestor, commit)
	// Git may have collected a commit that a reflog or a state names.
	if err != nil && !r.view.Lacks(ctx, commit) && !r.view.Lacks(ctx, ancestor) {
		r.reportGitError(err)
	}
	return err == nil && behind == 0
}

// describeCommit returns a commit's short id and its subject, without any secret in that.
func describeCommit(commit git.Commit) string {
	const maxSubjectLength = 60

	subject, _ := secrets.Redact(commit.Subject)
	return fmt.Sprintf("%s (%s)", git.Short(commit.ID), message.Line(subject, maxSubjectLength))
}

// versionIndex holds, by path, the versions of files that some commits or stashes
// have, newest first. Missing work is looked for in it.
type versionIndex map[string][]version

// version is a file as one commit or stash has it.
type version struct {
	// object is zero if the file was deleted there.
	object git.Object
	commit git.Commit
	// stash is the stash's name, and empty for a commit.
	stash string
}

// indexCommits returns the versions that the commits have brought in.
func indexCommits(commits []git.Commit) versionIndex {
	index := versionIndex{}
	for _, commit := range commits {
		index.add(commit.Changes, version{commit: commit})
	}
	return index
}

// add adds the version that each change has led to, with the place of source.
func (index versionIndex) add(changed []git.Change, source version) {
	for _, change := range changed {
		source.object = change.To
		index[change.Path] = append(index[change.Path], source)
	}
}

// find returns the first version that has the content at path with the same mode or,
// failing that, the first that has it with another.
func (index versionIndex) find(path string, content changes.Content) (found version, ok bool) {
	for _, matches := range []func(git.Object) bool{content.Is, content.In} {
		if at := slices.IndexFunc(index[path], func(v version) bool { return matches(v.object) }); at >= 0 {
			return index[path][at], true
		}
	}
	return version{}, false
}

// place names, in a message, the commit that has the version.
func (v version) place() string { return "commit " + describeCommit(v.commit) }
