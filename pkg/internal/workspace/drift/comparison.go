package drift

import (
	"cmp"
	"context"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// workspaceComparison is one call of [Compare].
type workspaceComparison struct {
	Input
	// Tree is the survey's.
	Tree   *changes.Tree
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

	// workOutcomes has an entry for each file of the work: the code of the last
	// finding on it, or "" if there is none.
	workOutcomes map[string]codes.Code
	// intact holds the proof that a file of the work differs only by what new commits have brought.
	intact map[string]proof
	// comparedKeyFiles holds the paths of the key files that were compared by their fingerprints.
	comparedKeyFiles map[string]bool

	// fingerprints holds the files that have been hashed, by path.
	fingerprints map[string]changes.Content
	// hashBudget is how many more bytes may be hashed of files that do not have their recorded size.
	hashBudget int64
	// These count the calls of lineEditsOf, differsOnlyInSpace and readObjects, which are bounded.
	lineComparisons, spaceComparisons, proofs int
	// worktrees are the workspace's folders in the other worktrees. It is nil until it is needed.
	worktrees []string
}

func newWorkspaceComparison(in Input) *workspaceComparison {
	w := &workspaceComparison{
		Input:            in,
		Tree:             in.Survey.Tree,
		report:           Report{Findings: []protocol.Finding{}, Before: map[string]Before{}},
		members:          MemberPaths(in.Meta, in.State),
		share:            workspace.NewShare(in.Meta.Only, in.State),
		workOutcomes:     map[string]codes.Code{},
		intact:           map[string]proof{},
		comparedKeyFiles: map[string]bool{},
		fingerprints:     map[string]changes.Content{},
		hashBudget:       changes.MaxHashedBytes,
	}
	if in.State != nil {
		w.blindSpots = in.State.BlindSpots()
	}
	return w
}

// isThorough is [changes.State.IsThorough], and false without records.
func (w *workspaceComparison) isThorough() bool { return w.State != nil && w.State.IsThorough() }

// comparison is the part of a call that is about one repository.
type comparison struct {
	*workspaceComparison
	view *git.View
	// status is the view's, and empty if gitErr says why there is none.
	status *git.Status
	gitErr error
	// state and described are what the records and the frontmatter say of the repository. Either may be nil.
	state     *changes.State
	described *protocol.Git

	// The next five fields are what compareHead has found.

	// baseKnown says that this clone has the base, or that the handoff is known to
	// be from before the first commit, and that HEAD was compared with it.
	baseKnown bool
	base      string
	ancestry  ancestry
	// committed holds each file that differs between the base and HEAD, by path.
	committed map[string]git.Change
	// newCommits are those that HEAD has and the base lacks, newest first.
	newCommits []git.Commit

	// rewritten and otherBranch are the findings that a proof may lower, if they were made.
	rewritten, otherBranch *message.Finding
	// keptPatches is the proof that a rewritten history has the same changes.
	keptPatches proof
	// taskFilesChanged says that some work or key file has diverged.
	taskFilesChanged bool
	// gitFailed says that an error of git's has been reported.
	gitFailed bool

	// The rest is filled in only once some work or a key file has turned out to be
	// missing. Use the methods that return it.
	inNewCommits, inStashes, onOtherBranches versionIndex
	renames                                  *renameSearch
	branchOf                                 map[string]string
	conversions                              map[string]git.Conversion
	// searchWasCut says that a bound has kept some commit or stash out of those indexes.
	searchWasCut bool
	// start and onBase are what taskStart and buildsOnBase have found.
	start  string
	onBase map[string]bool
	// straightFrom holds, by a fork, the commits that lead from it to the base without a merge, newest first.
	straightFrom map[string][]git.Commit
}

func (w *workspaceComparison) newComparison(view *git.View, described *protocol.Git) *comparison {
	return &comparison{
		workspaceComparison: w,
		view:                view,
		status:              cmp.Or(view.State, &git.Status{}),
		gitErr:              view.Err,
		state:               w.stateOf(view.Path),
		described:           described,
		committed:           map[string]git.Change{},
		straightFrom:        map[string][]git.Commit{},
		branchOf:            map[string]string{},
	}
}

// fingerprint returns what is at a path now, and hashes each path at most once.
// A file of at most its recorded size is always hashed, and a larger one only while
// the budget lasts. The recorded size is 0 if there is none.
func (c *comparison) fingerprint(path string, recordedSize int64) changes.Content {
	if now, ok := c.fingerprints[path]; ok {
		return now
	}

	now := c.Tree.Fingerprint(path, max(recordedSize, c.hashBudget))
	if now.Known() && now.Size != recordedSize {
		c.hashBudget -= now.Size
	}
	c.fingerprints[path] = now
	return now
}

// currentVersion is what a recorded file is compared with. Without a hash of its own, that
// can only be a kind and a size, so the file is not read.
func (c *comparison) currentVersion(file changes.File) changes.Content {
	if !file.Known() {
		return c.Tree.Look(file.Name())
	}
	return c.fingerprint(file.Name(), file.Size)
}

// isAbsent reports whether there is no file at a path now.
func (c *comparison) isAbsent(path string) bool { return c.Tree.Look(path).Kind == changes.Absent }

// isUncommitted reports whether a path has uncommitted changes now.
func (c *comparison) isUncommitted(path string) bool {
	_, listed := c.status.Find(path)
	return listed
}

// isClean reports whether git tracks a file and sees no change in it.
func (c *comparison) isClean(ctx context.Context, path string) bool {
	if c.gitErr != nil || c.isUncommitted(path) {
		return false
	}

	tracked, err := c.view.Tracked(ctx)
	c.reportGitError(err)
	_, isTracked := slices.BinarySearch(tracked, path)
	return isTracked
}

// conversionOf says what git now does to a file of the work or a key file as it stores it. Only the first
// call asks git.
func (c *comparison) conversionOf(ctx context.Context, path string) git.Conversion {
	if c.conversions == nil {
		var err error
		c.conversions, err = c.Survey.Conversions(ctx, changes.Names(slices.Concat(c.state.Work, c.state.KeyFiles)))
		c.reportGitError(err)
	}
	return c.conversions[path]
}

// wasCheckedOutAgain reports whether a file is committed, and differs only by the line ends that git gave it.
func (c *comparison) wasCheckedOutAgain(ctx context.Context, file changes.File, now changes.Content) bool {
	return file.Mode() == now.Mode() && sameButForLineEnds(file.Content, now) && c.isClean(ctx, file.Name())
}

// readBlob returns the content that git has under one of the ids. It returns nil
// if git has none of them, or if the content is past maxComparedBytes.
func (c *comparison) readBlob(ctx context.Context, ids ...string) []byte {
	if c.gitErr != nil {
		return nil
	}

	var content []byte
	err := c.view.Blobs(ctx, ids, maxComparedBytes, func(_ string, data []byte) { content = data })
	c.reportGitError(err)
	return content
}

// knownToDiffer reports whether two fingerprints are surely not of the same file.
// If one was not hashed, only another kind or size can show that.
func knownToDiffer(then, now changes.Content) bool {
	if then.Known() && now.Known() {
		return !then.Equal(now)
	}
	if isOpaque(then) || isOpaque(now) {
		return false
	}
	return then.Kind != now.Kind || then.Size != now.Size
}

// isOpaque reports whether a fingerprint tells nothing of the content, not even its size.
func isOpaque(content changes.Content) bool {
	return content.Kind == changes.Nested || content.Kind == changes.Special
}

// sameButForLineEnds reports whether git may store two versions of a file as the same blob.
func sameButForLineEnds(a, b changes.Content) bool {
	return slices.ContainsFunc(a.Blobs, func(id string) bool { return slices.Contains(b.Blobs, id) })
}
