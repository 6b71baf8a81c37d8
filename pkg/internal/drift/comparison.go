package drift

import (
	"context"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/keyfiles"
	"github.com/handoff/handoff/pkg/internal/problem"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol/codes"
)

// comparison is one call of [Compare].
type comparison struct {
	Input
	report Report
	// findings are in the order in which they were made.
	findings []*problem.Finding

	// The next four fields are what compareHead has found.

	// baseKnown says that this clone has the base, or that the handoff is known to
	// be from before the first commit, and that HEAD was compared with it.
	baseKnown bool
	ancestry  ancestry
	// committed holds each file that differs between the base and HEAD, by path.
	committed map[string]git.Change
	// newCommits are those that HEAD has and the base lacks, newest first.
	newCommits []git.Commit

	// share is the task's part of the checkout, as far as the records tell.
	share keyfiles.Share
	// keys are the report's Keys, once they are resolved.
	keys keyfiles.Set

	// workOutcomes has an entry for each file of the work: the code of the last
	// finding on it, or "" if there is none.
	workOutcomes map[string]codes.Code
	// comparedKeyFiles holds the paths of the key files that were compared by their fingerprints.
	comparedKeyFiles map[string]bool

	// fingerprints holds the files that have been hashed, by path.
	fingerprints map[string]work.Content
	// hashBudget is how many more bytes may be hashed of files that do not have their recorded size.
	hashBudget int64
	// lineComparisons counts the calls of lineEditsOf.
	lineComparisons int

	// The rest is filled in only once some work or a key file has turned out to be
	// missing. Use the methods that return it.
	inNewCommits, inStashes, onOtherBranches versionIndex
	renames                                  *renameSearch
}

func newComparison(in Input) *comparison {
	if in.GitErr != nil {
		in.Status = &git.Status{}
	}
	return &comparison{
		Input:            in,
		report:           Report{Before: map[string]Before{}},
		share:            keyfiles.NewShare(in.Meta.Only, in.State),
		committed:        map[string]git.Change{},
		workOutcomes:     map[string]codes.Code{},
		comparedKeyFiles: map[string]bool{},
		fingerprints:     map[string]work.Content{},
		hashBudget:       work.MaxHashedBytes,
	}
}

// fingerprint returns what is at a path now, and hashes each path at most once.
// A file of at most its recorded size is always hashed, and a larger one only while
// the budget lasts. The recorded size is 0 if there is none.
func (c *comparison) fingerprint(path string, recordedSize int64) work.Content {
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

// isAbsent reports whether there is no file at a path now.
func (c *comparison) isAbsent(path string) bool { return c.Tree.Look(path).Kind == work.Absent }

// isUncommitted reports whether `git status` lists a path now.
func (c *comparison) isUncommitted(path string) bool {
	_, listed := c.Status.Find(path)
	return listed
}

// isClean reports whether git tracks a file and sees no change in it.
func (c *comparison) isClean(path string) bool {
	if c.GitErr != nil || c.isUncommitted(path) {
		return false
	}

	tracked, err := c.Tracked()
	c.reportGitError(err)
	_, isTracked := slices.BinarySearch(tracked, path)
	return isTracked
}

// readBlob returns the content that git has under one of the ids. It returns nil
// if git has none of them, or if the content is past maxComparedBytes.
func (c *comparison) readBlob(ctx context.Context, ids ...string) []byte {
	if c.GitErr != nil {
		return nil
	}

	var content []byte
	err := c.Git.Blobs(ctx, ids, maxComparedBytes, func(_ string, data []byte) { content = data })
	c.reportGitError(err)
	return content
}

// knownToDiffer reports whether two fingerprints are surely not of the same file.
// If one was not hashed, only another kind or size can show that.
func knownToDiffer(then, now work.Content) bool {
	if then.Known() && now.Known() {
		return !then.Equal(now)
	}
	if isOpaque(then) || isOpaque(now) {
		return false
	}
	return then.Kind != now.Kind || then.Size != now.Size
}

// isOpaque reports whether a fingerprint tells nothing of the content, not even its size.
func isOpaque(content work.Content) bool {
	return content.Kind == work.Nested || content.Kind == work.Special
}

// sameButForLineEnds reports whether git may store two versions of a file as the same blob.
func sameButForLineEnds(a, b work.Content) bool {
	return slices.ContainsFunc(a.Blobs, func(id string) bool { return slices.Contains(b.Blobs, id) })
}
