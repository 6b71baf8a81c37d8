package drift

import (
	"context"
	"maps"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// compareOtherFiles covers the files that git lists as changed and that have no
// fingerprint, among them key files that the records lack. At the handoff they
// were as in the base, unless there was work that is not on record.
func (c *comparison) compareOtherFiles(ctx context.Context) {
	recordsHaveGit := c.state != nil && c.state.Git != nil
	if c.gitErr != nil || (!c.baseKnown && !recordsHaveGit) {
		return
	}

	baseVersions := c.baseVersionsOfChangedFiles()
	for _, path := range slices.Sorted(maps.Keys(baseVersions)) {
		then := baseVersions[path]
		if c.isOfMember(path) || c.wasCompared(path) || c.isListedButUnchanged(path, then) {
			continue
		}
		c.report.Before[path] = Before{Object: then}
		c.reportOtherFile(ctx, path, then)
	}
}

// baseVersionsOfChangedFiles returns, for each file that is uncommitted now or was
// changed by a commit, its version in the base. If the base is not known, HEAD stands in.
func (c *comparison) baseVersionsOfChangedFiles() map[string]git.Object {
	versions := map[string]git.Object{}
	for _, entry := range c.status.Entries {
		if !c.wasCompared(entry.Path) {
			versions[entry.Path] = entry.Head
		}
	}
	for path, change := range c.committed {
		versions[path] = change.From
	}
	return versions
}

// isOfMember reports whether a path is compared as a member, or with one.
func (c *comparison) isOfMember(path string) bool {
	isMember := slices.Contains(c.members, path) || (c.isThorough() && c.Survey.Member(path) != nil)
	return isMember || c.repoOf(path) != c.view.Path
}

// wasCompared reports whether a path has been compared by its fingerprint, as work or as a key file.
func (c *comparison) wasCompared(path string) bool {
	_, isWork := c.workOutcomes[path]
	return isWork || c.comparedKeyFiles[path]
}

// isListedButUnchanged reports whether `git status` lists a path that has its old
// content all the same, as after `git rm --cached` or a soft reset.
func (c *comparison) isListedButUnchanged(path string, then git.Object) bool {
	entry, isListed := c.status.Find(path)
	if !isListed || entry.Nested || entry.Unmerged {
		return false
	}

	// If HEAD and the index have the old version, git can only be listing a change on the disk.
	if entry.Head == then && entry.Index == then {
		return false
	}

	isInIndex := entry.Index.ID != "" && !entry.Untracked
	hasStagedEdits := isInIndex && entry.Index.ID != then.ID && entry.Index != entry.Head
	return !hasStagedEdits && c.fingerprint(path, 0).Is(then)
}

// reportOtherFile makes the finding, if one is due, on a file that differs from the base.
func (c *comparison) reportOtherFile(ctx context.Context, path string, then git.Object) {
	isKeyFile := c.keys.Covers(path) || (then.ID == "" && c.isWrittenAsKey(path))

	// Where there may have been work that is not on record, any change may be that work.
	// Only a key file that has been committed since is then worth a finding.
	if c.state == nil && c.mayHaveBeenDirty() {
		if _, headChanged := c.committed[path]; headChanged && isKeyFile && then.ID != "" {
			c.reportKeyFile(ctx, path, " in a commit since, which may be the handoff's own work")
		}
		return
	}

	entry, isUncommitted := c.status.Find(path)
	if _, headChanged := c.committed[path]; entry.Undecided && entry.Index == entry.Head && !headChanged {
		return // it is reported as a blind spot
	}
	if entry.Hidden && !c.isThorough() {
		c.add(codes.WorkUnverified, Unknown,
			"%s has edits that git is told to overlook, of which the handoff has no record.",
			message.Code(path)).In(path)
		return
	}

	switch {
	case isKeyFile && then.ID != "":
		c.reportKeyFile(ctx, path, "")
	case isKeyFile && (entry.Nested || !c.isAbsent(path)):
		c.reportKeyFileCreated(path)
	case isKeyFile && isUncommitted:
		c.add(codes.OtherFilesChanged, Compatible, "Key file %s is now in git, but not on the disk.",
			message.Code(path)).
			In(path)
	case isUncommitted: // a committed change needs no finding beside the one on the commits
		c.add(codes.OtherFilesChanged, Compatible, "%s, which is neither the handoff's work nor a key file, %s.",
			message.Code(path), c.describeUncommitted(entry, then)).
			In(path)
	}
}

// describeUncommitted says how a file differs from its old version, as the end of a sentence about it.
func (c *comparison) describeUncommitted(entry git.Entry, then git.Object) string {
	switch {
	case then.ID == "":
		return "is new"
	case !entry.Nested && c.isAbsent(entry.Path):
		return "was deleted"
	default:
		return "was edited"
	}
}
