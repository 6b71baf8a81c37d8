package drift

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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

// errMemberGone stands in for git's error where a recorded member is not there.
var errMemberGone = errors.New("the repository is not there")

// call is what the repositories of one call of [Compare] share.
type call struct {
	Input
	disk   *disk
	report Report
	// findings are in the order in which they were made.
	findings []*message.Finding

	// members are the folders of the recorded members, sorted.
	members []string
	// blindSpots are the records', and those of keys that only the body names.
	blindSpots []changes.BlindSpot
	// share is the task's part of the checkout, as far as the records tell.
	share workspace.Share
	// keys are the report's Keys, once they are resolved.
	keys workspace.KeySet
	// These count the costly looks at content, which are bounded.
	lineComparisons, spaceComparisons, proofs int
}

func newCall(in Input) *call {
	c := &call{
		Input:   in,
		disk:    &disk{Tree: in.Survey.Tree, hashed: map[string]changes.Content{}, budget: changes.MaxHashedBytes},
		report:  Report{Findings: []protocol.Finding{}, Before: map[string]Before{}},
		members: MemberPaths(in.Meta, in.State),
		share:   workspace.NewShare(in.Meta.Only, in.State),
	}
	if in.State != nil {
		c.blindSpots = in.State.BlindSpots()
		c.report.Keys = in.State.KeyPaths()
	}
	return c
}

// MemberPaths lists the folders of a handoff's members: from its records, which may be nil,
// or else from its frontmatter.
func MemberPaths(meta protocol.Meta, state *changes.State) (paths []string) {
	if state != nil {
		return state.MemberPaths()
	}
	for _, repo := range lists.First(meta.Repos, changes.MaxMembers) {
		if changes.Safe(repo.Path) {
			paths = append(paths, repo.Path)
		}
	}
	return lists.SortedSet(paths)
}

// Described returns what a frontmatter records of a repository, or nil.
func Described(meta protocol.Meta, view *git.View) *protocol.Git {
	if view.IsOwn() {
		return meta.Git
	}
	if at := slices.IndexFunc(meta.Repos, func(r protocol.Repo) bool { return r.Path == view.Path }); at >= 0 {
		return meta.Repos[at].Git()
	}
	return nil
}

// split returns a comparison for the workspace's own repository, and one for each recorded member.
func (c *call) split() []*comparison {
	own := c.Survey.Own
	wasPlain := c.State != nil && c.State.IsOfPlainFolder()
	if c.Survey.IsPlain && !wasPlain {
		own = &git.View{Path: ".", Err: git.ErrNoRepository}
	}

	repos := []*comparison{newComparison(c, own)}
	for _, path := range c.members {
		view := cmp.Or(c.Survey.Member(path), &git.View{Path: path, Err: errMemberGone})
		repos = append(repos, newComparison(c, view))
	}
	return repos
}

// repoOf returns the folder of the recorded repository that a path lies in, or ".".
func (c *call) repoOf(path string) string {
	return changes.RepoAround(path, ".", c.members, func(folder string) string { return folder })
}

// isThorough is [changes.State.IsThorough], and false without records.
func (c *call) isThorough() bool { return c.State != nil && c.State.IsThorough() }

// isOutside reports whether a file of the work is not the task's own.
func (c *call) isOutside(path string) bool { return !c.share.Holds(path) && !c.keys.Covers(path) }

// resolveKeys adds to the report's Keys, which has those of the records, those that only the body names.
func (c *call) resolveKeys(repos []*comparison) {
	var found workspace.KeyFiles
	if c.ResolveKeys != nil {
		var deleted []string
		for _, r := range repos {
			deleted = append(deleted, r.history.deletedPaths()...)
		}
		found = c.ResolveKeys(deleted)
	}
	c.report.Keys = lists.AppendNew(c.report.Keys, found.Keys...)
	for _, path := range found.Outside {
		c.blindSpots = append(c.blindSpots, changes.BlindSpot{Path: changes.Path(path), Why: workspace.WhyOutside})
	}
	c.keys = workspace.NewKeySet(append(found.Also, c.report.Keys...))
}

// add makes a finding, and returns it so that its path and its remedy can be set.
func (c *call) add(code codes.Code, verdict Verdict, format string, args ...any) *message.Finding {
	finding := message.NewFinding(code, severities[verdict], format, args...)
	c.findings = append(c.findings, finding)
	return finding
}

// addFor makes a finding on a path, whose name takes the place of the format's first verb.
func (c *call) addFor(path string, code codes.Code, verdict Verdict, format string, rest ...any) *message.Finding {
	return c.add(code, verdict, format, append([]any{message.Code(path)}, rest...)...).In(path)
}

// command returns, as a code span, the line that runs one of handoff's commands on this
// snapshot, and on one path alone unless that is empty.
func (c *call) command(name, path string) string {
	words := []string{message.Program(), name}
	if c.Ref != "" {
		words = append(words, message.Arg(c.Ref))
	}
	if path != "" {
		words = append(words, "--", message.Arg(path))
	}
	return "`" + strings.Join(words, " ") + "`"
}

// reportBlindSpots reports what the handoff has no fingerprint of, and what cannot be looked
// at now. A path that already has a finding at least as bad gets no second one.
func (c *call) reportBlindSpots() {
	reported := map[string]bool{}
	for _, f := range c.findings {
		reported[f.Path] = reported[f.Path] || f.Severity != protocol.SeverityInfo
	}
	report := func(spot changes.BlindSpot, format string) {
		path := string(spot.Path)
		if reported[path] {
			return
		}
		reported[path] = true

		verdict := Unknown
		if !c.share.Concerns(path) && !c.keys.Touches(path) {
			verdict = Compatible
		}
		finding := c.add(codes.WorkUnverified, verdict, format, spot)
		if !workspace.IsOutside(path) {
			finding.In(path)
		}
	}

	for _, spot := range c.blindSpots {
		report(spot, "%s. The handoff has no fingerprint to compare with.")
	}
	for _, place := range c.Survey.Unseen() {
		report(changes.BlindSpot{Path: changes.Path(place.Path), Why: place.Why}, "%s, so it cannot be compared.")
	}
}

// reportNewMembers reports the repositories that the handoff does not record.
func (c *call) reportNewMembers(repos []*comparison) {
	for _, member := range c.Survey.Members {
		path := member.Path
		isWork := slices.ContainsFunc(repos, func(r *comparison) bool { return r.work.has(path) })
		hasFinding := slices.ContainsFunc(c.findings, func(f *message.Finding) bool { return f.Path == path })
		switch {
		case isWork || hasFinding || slices.Contains(c.members, path):
		case c.isThorough() && !member.IsIgnored: // older records, and those that were sent, lack an ignored one
			c.addFor(path, codes.OtherFilesChanged, Compatible,
				"%s is a repository that was not there at the handoff.")
		case c.Survey.IsDirty(member):
			c.addFor(path, codes.WorkUnverified, Unknown,
				"%s is a repository with uncommitted changes, of which the handoff has no record.").
				WithRemedy("Check it with `git status` there.")
		case c.isThorough():
			c.addFor(path, codes.OtherFilesChanged, Compatible,
				"%s is a repository of which the handoff has no record.")
		}
	}
}

// repo is one repository: what the handoff says of it, and what git says now. Its methods
// turn an error of git's into a finding.
type repo struct {
	*call
	asker
	// status is empty if the view has an error.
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
	r := &repo{call: c, status: cmp.Or(view.State, &git.Status{})}
	r.asker = asker{view: view, onError: r.reportGitError}
	r.described = *cmp.Or(Described(c.Meta, view), &protocol.Git{})
	r.then = changes.Head{Branch: r.described.Branch, Commit: r.described.Commit, Operation: r.described.Operation}
	if c.State != nil {
		isHere := func(f changes.File) bool { return c.repoOf(f.Name()) == view.Path }
		r.records.Work = lists.Filter(c.State.Work, isHere)
		r.records.KeyFiles = lists.Filter(c.State.KeyFiles, isHere)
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

// holds reports whether a commit is known to have another in its history.
func (r *repo) holds(ctx context.Context, commit, ancestor string) bool {
	behind, _, err := r.view.Distance(ctx, ancestor, commit)
	// Git may have collected a commit that a reflog or a state names.
	if err != nil && !r.view.Lacks(ctx, commit) && !r.view.Lacks(ctx, ancestor) {
		r.reportGitError(err)
	}
	return err == nil && behind == 0
}
