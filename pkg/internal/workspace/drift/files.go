package drift

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol/codes"
)

// keyFiles compares the key files, whether or not git tracks them. The work must have been compared.
type keyFiles struct {
	*repo
	history  *history
	contents *contents
	renames  *renames
	work     *work
	// hasDiverged says that some key file has.
	hasDiverged bool
}

func (k *keyFiles) compare(ctx context.Context) {
	unchanged := k.disk.Unchanged(k.records.KeyFiles)
	for i, file := range k.records.KeyFiles {
		if !unchanged[i] && file.Kind != changes.Absent {
			k.compareChanged(ctx, file)
		}
	}

	// A key file that was not there at the handoff may have appeared unseen by git.
	for _, key := range k.State.Keys {
		path := string(key)
		isBlind := slices.ContainsFunc(k.blindSpots, func(spot changes.BlindSpot) bool { return spot.Path == key })
		if !k.wasCompared(path) && !isBlind && !k.history.hasChanged(path) && k.isUnknownToGit(ctx, path) {
			k.reportCreated(path)
		}
	}
	k.compareSparseness(ctx)
}

// wasCompared reports whether a path is compared by its fingerprint, as work or as a key file.
func (k *keyFiles) wasCompared(path string) bool {
	file := k.records.FindKeyFile(path)
	return k.work.has(path) || (file != nil && file.Kind != changes.Absent)
}

// isUnknownToGit reports whether the repository has a file at a path, which git neither tracks nor lists.
func (k *keyFiles) isUnknownToGit(ctx context.Context, path string) bool {
	isFileHere := k.repoOf(path) == k.view.Path && k.disk.Look(path).Kind == changes.Regular
	return isFileHere && !k.isUncommitted(path) && !k.isClean(ctx, path)
}

// compareChanged looks at a key file that is not known to be as it was. One that is also work already has
// a finding. If that says that it was reverted, stashed or moved elsewhere, a second would add nothing.
func (k *keyFiles) compareChanged(ctx context.Context, file changes.File) {
	path := file.Name()
	now := k.disk.versionOf(file)
	outcome, isWork := k.work.outcomes[path]
	wasReverted := outcome == codes.WorkLost && now.Kind != changes.Absent
	isElsewhere := outcome == codes.WorkStashed || outcome == codes.WorkElsewhere || outcome == codes.WorkUnplaceable

	switch {
	case k.contents.wasCheckedOutAgain(ctx, file, now):
	case k.contents.isSameLFSObject(file, now):
		if !isWork {
			k.contents.reportUnfetched(file, now)
		}
	case !k.contents.differs(ctx, file, now):
		if !isWork {
			k.work.reportIncomparable(file, now)
		}
	case !isWork:
		k.report.Before[path] = Before{Content: &file.Content}
		k.reportChanged(ctx, path, "")
	case !wasReverted && !isElsewhere:
		k.reportChanged(ctx, path, "")
	}
}

// compareSparseness reports the files of key folders and globs that a sparse checkout has
// taken away, and that it has changed at all.
func (k *keyFiles) compareSparseness(ctx context.Context) {
	if !k.isThorough() || k.view.Err != nil || k.records.Git == nil || changes.HeadOf(k.view).Sparse == k.then.Sparse {
		return
	}
	for _, path := range k.status.NotCheckedOut {
		// One that a commit has changed gets its finding for that.
		isRecorded := k.records.FindKeyFile(path) != nil || k.work.has(path)
		if !k.history.hasChanged(path) && !isRecorded && k.keys.Covers(path) {
			k.reportChanged(ctx, path, "")
		}
	}

	// New commits, too, change what is left out.
	if len(k.history.committed) == 0 {
		k.addForRepo(codes.OtherFilesChanged, Compatible, "The sparse checkout leaves out other files than it did.").
			WithRemedy("See %s.", k.view.Suggest("sparse-checkout list"))
	}
}

// reportUntracked is for a snapshot without records. It reports the key files that git cannot compare.
func (k *keyFiles) reportUntracked(ctx context.Context) {
	for _, path := range k.report.Keys {
		if k.isUnknownToGit(ctx, path) {
			k.addFor(path, codes.WorkUnverified, Unknown,
				"Key file %s is not tracked by git and has no records, so it cannot be compared.")
		}
	}
}

// reportCreated raises no alarm, as the notes cannot describe the content of a file that was not there.
func (k *keyFiles) reportCreated(path string) {
	k.addFor(path, codes.KeyFileCreated, Compatible, "Key file %s was not there at the handoff, and is now.")
}

// reportChanged reports a key file as changed, renamed or deleted. Detail is
// added to the end of the sentence that says so, and may be empty.
func (k *keyFiles) reportChanged(ctx context.Context, path, detail string) {
	k.hasDiverged = true
	switch newPath := k.renames.find(ctx, path); {
	case !k.disk.lacks(path):
		if k.contents.differsOnlyInSpace(ctx, path) {
			detail += ", in white space only"
		}
		k.addFor(path, codes.KeyFileChanged, Diverged, "Key file %s has changed%s.", detail).
			WithRemedy("See %s.", k.command("diff", path))
	case newPath != "":
		k.addFor(path, codes.KeyFileRenamed, Diverged, "Key file %s was renamed to %s%s.",
			message.Code(newPath), detail)
	case k.isClean(ctx, path):
		k.addFor(path, codes.KeyFileDeleted, Diverged,
			"Key file %s is in HEAD but is not checked out, as in a sparse checkout.").
			WithRemedy("See %s.", k.view.Suggest("sparse-checkout list"))
	default:
		k.addFor(path, codes.KeyFileDeleted, Diverged, "Key file %s was deleted%s.", detail).
			WithRemedy("See %s.", k.command("diff", path))
	}
}

// otherFiles compares the files that git lists as changed and that have no fingerprint, among them key files
// that the records lack. At the handoff they were as in the base, unless there was work that is not on record.
type otherFiles struct {
	*repo
	history  *history
	work     *work
	keyFiles *keyFiles
}

func (o *otherFiles) compare(ctx context.Context) {
	if o.view.Err != nil || (!o.history.baseKnown && o.records.Git == nil) {
		return
	}

	// If the base is not known, HEAD stands in.
	inBase := map[string]git.Object{}
	for _, entry := range o.status.Entries {
		if !o.work.has(entry.Path) {
			inBase[entry.Path] = entry.Head
		}
	}
	for path, change := range o.history.committed {
		inBase[path] = change.From
	}
	for _, path := range slices.Sorted(maps.Keys(inBase)) {
		if !o.isOfMember(path) && !o.keyFiles.wasCompared(path) && !o.isListedButUnchanged(path, inBase[path]) {
			o.report.Before[path] = Before{Object: inBase[path]}
			o.reportChanged(ctx, path, inBase[path])
		}
	}
}

// isListedButUnchanged reports whether `git status` lists a path that has its old
// content all the same, as after `git rm --cached` or a soft reset.
func (o *otherFiles) isListedButUnchanged(path string, then git.Object) bool {
	// If HEAD and the index have the old version, git can only be listing a change on the disk.
	entry, isListed := o.status.Find(path)
	if !isListed || entry.Nested || entry.Unmerged || (entry.Head == then && entry.Index == then) {
		return false
	}

	isInIndex := entry.Index.ID != "" && !entry.Untracked
	hasStagedEdits := isInIndex && entry.Index.ID != then.ID && entry.Index != entry.Head
	return !hasStagedEdits && o.disk.hash(path, 0).Is(then)
}

// reportChanged makes the finding, if one is due, on a file that differs from the base.
func (o *otherFiles) reportChanged(ctx context.Context, path string, then git.Object) {
	const other = "%s, which is neither the handoff's work nor a key file, %s."

	// The name of a key file that was still to be created may not have been taken for a file's.
	endsPath := func(key workspace.KeyRef) bool {
		return strings.HasSuffix("/"+path, "/"+strings.TrimPrefix(key.Path, "./"))
	}
	isNew := then.ID == ""
	isKeyFile := o.keys.Covers(path) || (isNew && slices.ContainsFunc(o.WrittenKeys, endsPath))
	entry, isUncommitted := o.status.Find(path)

	switch {
	case o.State == nil && o.mayHaveBeenDirty():
		// Any change may be the work that is not on record. Only a committed key file is then worth a finding.
		if o.history.hasChanged(path) && isKeyFile && !isNew {
			o.keyFiles.reportChanged(ctx, path, " in a commit since, which may be the handoff's own work")
		}
	case entry.Undecided && entry.Index == entry.Head && !o.history.hasChanged(path): // it is a blind spot
	case entry.Hidden && !o.isThorough():
		o.addFor(path, codes.WorkUnverified, Unknown,
			"%s has edits that git is told to overlook, of which the handoff has no record.")
	case isKeyFile && !isNew:
		o.keyFiles.reportChanged(ctx, path, "")
	case isKeyFile && (entry.Nested || !o.disk.lacks(path)):
		o.keyFiles.reportCreated(path)
	case !isUncommitted: // a committed change needs no finding beside the one on the commits
	case isKeyFile:
		o.addFor(path, codes.OtherFilesChanged, Compatible, "Key file %s is now in git, but not on the disk.")
	case isNew:
		o.addFor(path, codes.OtherFilesChanged, Compatible, other, "is new")
	case !entry.Nested && o.disk.lacks(path):
		o.addFor(path, codes.OtherFilesChanged, Compatible, other, "was deleted")
	default:
		o.addFor(path, codes.OtherFilesChanged, Compatible, other, "was edited")
	}
}

// reportRemovals reports the files that were removed from git since the handoff, and are still on the disk.
func (o *otherFiles) reportRemovals() {
	for _, entry := range o.status.Entries {
		if entry.IsRemoved() && !o.disk.lacks(entry.Path) && o.wasIndexed(entry.Path) {
			o.addFor(entry.Path, codes.RemovalStaged, Compatible,
				"%s was removed from git's index, so a commit would delete it.")
		}
	}
	for _, path := range o.history.deletedPaths() {
		if o.keys.Covers(path) && !o.disk.lacks(path) && o.work.outcomes[path] == "" && o.wasIndexed(path) {
			o.addFor(path, codes.RemovalStaged, Compatible, "Key file %s is on the disk, but HEAD no longer has it.")
		}
	}
}

// wasIndexed reports whether a file that HEAD has is known not to have been removed from the index at the handoff.
func (o *otherFiles) wasIndexed(path string) bool {
	if o.State == nil {
		return !o.mayHaveBeenDirty()
	}
	file := o.records.Find(path)
	if file == nil {
		return o.records.Git != nil
	}
	return file.Base.ID == "" || (file.Indexed != nil && *file.Indexed)
}
