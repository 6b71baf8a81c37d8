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

// files compares what is not work: the key files, whether or not git tracks them, and then all other
// files. The work must have been compared.
type files struct {
	facts
	work           *work
	keyHasDiverged bool
}

func (f *files) compareKeys(ctx context.Context) {
	unchanged := f.disk.Unchanged(f.records.KeyFiles)
	for i, file := range f.records.KeyFiles {
		if !unchanged[i] && file.Kind != changes.Absent {
			f.compareChangedKey(ctx, file)
		}
	}

	// A key file that was not there at the handoff may have appeared unseen by git.
	for _, path := range f.State.KeyPaths() {
		isBlind := slices.ContainsFunc(f.blindSpots, func(s changes.BlindSpot) bool { return string(s.Path) == path })
		if !f.wasCompared(path) && !isBlind && !f.history.hasChanged(path) && f.isUnknownToGit(ctx, path) {
			f.reportNewKey(path)
		}
	}
	f.compareSparseness(ctx)
}

// wasCompared reports whether a path is compared by its fingerprint, as work or as a key file.
func (f *files) wasCompared(path string) bool {
	file := f.records.FindKeyFile(path)
	return f.work.has(path) || (file != nil && file.Kind != changes.Absent)
}

// isUnknownToGit reports whether the repository has a file at a path, which git neither tracks nor lists.
func (f *files) isUnknownToGit(ctx context.Context, path string) bool {
	isFileHere := f.repoOf(path) == f.view.Path && f.disk.Look(path).Kind == changes.Regular
	return isFileHere && !f.isUncommitted(path) && !f.isClean(ctx, path)
}

// compareChangedKey looks at a key file that is not known to be as it was. One that is also work already has
// a finding. If that says that it was reverted, stashed or moved elsewhere, a second would add nothing.
func (f *files) compareChangedKey(ctx context.Context, file changes.File) {
	path := file.Name()
	now := f.disk.versionOf(file)
	outcome, isWork := f.work.outcomes[path]
	wasReverted := outcome == codes.WorkLost && now.Kind != changes.Absent
	isElsewhere := outcome == codes.WorkStashed || outcome == codes.WorkElsewhere || outcome == codes.WorkUnplaceable

	switch {
	case f.contents.wasCheckedOutAgain(ctx, file, now):
	case f.contents.isSameLFSObject(file, now):
		if !isWork {
			f.contents.reportUnfetched(file, now)
		}
	case !f.contents.differs(ctx, file, now):
		if !isWork {
			f.work.reportIncomparable(file, now)
		}
	case !isWork:
		f.report.Before[path] = Before{Content: &file.Content}
		f.reportKey(ctx, path, "")
	case !wasReverted && !isElsewhere:
		f.reportKey(ctx, path, "")
	}
}

// compareSparseness reports the files of key folders and globs that a sparse checkout has
// taken away, and that it has changed at all.
func (f *files) compareSparseness(ctx context.Context) {
	if !f.isThorough() || f.view.Err != nil || f.records.Git == nil || changes.HeadOf(f.view).Sparse == f.then.Sparse {
		return
	}
	for _, path := range f.status.NotCheckedOut {
		// One that a commit has changed gets its finding for that.
		isRecorded := f.records.FindKeyFile(path) != nil || f.work.has(path)
		if !f.history.hasChanged(path) && !isRecorded && f.keys.Covers(path) {
			f.reportKey(ctx, path, "")
		}
	}

	// New commits, too, change what is left out.
	if len(f.history.committed) == 0 {
		f.addForRepo(codes.OtherFilesChanged, Compatible, "The sparse checkout leaves out other files than it did.").
			WithRemedy("See %s.", f.view.Suggest("sparse-checkout list"))
	}
}

// reportUntrackedKeys is for a snapshot without records. It reports the key files that git cannot compare.
func (f *files) reportUntrackedKeys(ctx context.Context) {
	for _, path := range f.report.Keys {
		if f.isUnknownToGit(ctx, path) {
			f.addFor(path, codes.WorkUnverified, Unknown,
				"Key file %s is not tracked by git and has no records, so it cannot be compared.")
		}
	}
}

// reportNewKey raises no alarm, as the notes cannot describe the content of a file that was not there.
func (f *files) reportNewKey(path string) {
	f.addFor(path, codes.KeyFileCreated, Compatible, "Key file %s was not there at the handoff, and is now.")
}

// reportKey reports a key file as changed, renamed or deleted. Detail is
// added to the end of the sentence that says so, and may be empty.
func (f *files) reportKey(ctx context.Context, path, detail string) {
	f.keyHasDiverged = true
	switch newPath := f.work.renames.find(ctx, path); {
	case !f.disk.lacks(path):
		if f.contents.differsOnlyInSpace(ctx, path) {
			detail += ", in white space only"
		}
		f.addFor(path, codes.KeyFileChanged, Diverged, "Key file %s has changed%s.", detail).
			WithRemedy("See %s.", f.command("diff", path))
	case newPath != "":
		f.addFor(path, codes.KeyFileRenamed, Diverged, "Key file %s was renamed to %s%s.",
			message.Code(newPath), detail)
	case f.isClean(ctx, path):
		f.addFor(path, codes.KeyFileDeleted, Diverged,
			"Key file %s is in HEAD but is not checked out, as in a sparse checkout.").
			WithRemedy("See %s.", f.view.Suggest("sparse-checkout list"))
	default:
		f.addFor(path, codes.KeyFileDeleted, Diverged, "Key file %s was deleted%s.", detail).
			WithRemedy("See %s.", f.command("diff", path))
	}
}

// compareOthers compares the files that git lists as changed and that have no fingerprint, among them key files
// that the records lack. At the handoff they were as in the base, unless there was work that is not on record.
func (f *files) compareOthers(ctx context.Context) {
	if f.view.Err != nil || (!f.history.baseKnown && f.records.Git == nil) {
		return
	}

	// If the base is not known, HEAD stands in.
	inBase := map[string]git.Object{}
	for _, entry := range f.status.Entries {
		if !f.work.has(entry.Path) {
			inBase[entry.Path] = entry.Head
		}
	}
	for path, change := range f.history.committed {
		inBase[path] = change.From
	}
	for _, path := range slices.Sorted(maps.Keys(inBase)) {
		if !f.isOfMember(path) && !f.wasCompared(path) && !f.isListedButUnchanged(path, inBase[path]) {
			f.report.Before[path] = Before{Object: inBase[path]}
			f.reportOther(ctx, path, inBase[path])
		}
	}
}

// isListedButUnchanged reports whether `git status` lists a path that has its old
// content all the same, as after `git rm --cached` or a soft reset.
func (f *files) isListedButUnchanged(path string, then git.Object) bool {
	// If HEAD and the index have the old version, git can only be listing a change on the disk.
	entry, isListed := f.status.Find(path)
	if !isListed || entry.Nested || entry.Unmerged || (entry.Head == then && entry.Index == then) {
		return false
	}

	isInIndex := entry.Index.ID != "" && !entry.Untracked
	hasStagedEdits := isInIndex && entry.Index.ID != then.ID && entry.Index != entry.Head
	return !hasStagedEdits && f.disk.hash(path, 0).Is(then)
}

// reportOther makes the finding, if one is due, on a file that differs from the base.
func (f *files) reportOther(ctx context.Context, path string, then git.Object) {
	const other = "%s, which is neither the handoff's work nor a key file, %s."

	// The name of a key file that was still to be created may not have been taken for a file's.
	endsPath := func(key workspace.KeyRef) bool {
		return strings.HasSuffix("/"+path, "/"+strings.TrimPrefix(key.Path, "./"))
	}
	isNew := then.ID == ""
	isKeyFile := f.keys.Covers(path) || (isNew && slices.ContainsFunc(f.WrittenKeys, endsPath))
	entry, isUncommitted := f.status.Find(path)

	switch {
	case f.State == nil && f.mayHaveBeenDirty():
		// Any change may be the work that is not on record. Only a committed key file is then worth a finding.
		if f.history.hasChanged(path) && isKeyFile && !isNew {
			f.reportKey(ctx, path, " in a commit since, which may be the handoff's own work")
		}
	case entry.Undecided && entry.Index == entry.Head && !f.history.hasChanged(path): // it is a blind spot
	case entry.Hidden && !f.isThorough():
		f.addFor(path, codes.WorkUnverified, Unknown,
			"%s has edits that git is told to overlook, of which the handoff has no record.")
	case isKeyFile && !isNew:
		f.reportKey(ctx, path, "")
	case isKeyFile && (entry.Nested || !f.disk.lacks(path)):
		f.reportNewKey(path)
	case !isUncommitted: // a committed change needs no finding beside the one on the commits
	case isKeyFile:
		f.addFor(path, codes.OtherFilesChanged, Compatible, "Key file %s is now in git, but not on the disk.")
	case isNew:
		f.addFor(path, codes.OtherFilesChanged, Compatible, other, "is new")
	case !entry.Nested && f.disk.lacks(path):
		f.addFor(path, codes.OtherFilesChanged, Compatible, other, "was deleted")
	default:
		f.addFor(path, codes.OtherFilesChanged, Compatible, other, "was edited")
	}
}

// reportRemovals reports the files that were removed from git since the handoff, and are still on the disk.
func (f *files) reportRemovals() {
	for _, entry := range f.status.Entries {
		if entry.IsRemoved() && !f.disk.lacks(entry.Path) && f.wasIndexed(entry.Path) {
			f.addFor(entry.Path, codes.RemovalStaged, Compatible,
				"%s was removed from git's index, so a commit would delete it.")
		}
	}
	for _, path := range f.history.deletedPaths() {
		if f.keys.Covers(path) && !f.disk.lacks(path) && f.work.outcomes[path] == "" && f.wasIndexed(path) {
			f.addFor(path, codes.RemovalStaged, Compatible, "Key file %s is on the disk, but HEAD no longer has it.")
		}
	}
}

// wasIndexed reports whether a file that HEAD has is known not to have been removed from the index at the handoff.
func (f *files) wasIndexed(path string) bool {
	if f.State == nil {
		return !f.mayHaveBeenDirty()
	}
	file := f.records.Find(path)
	if file == nil {
		return f.records.Git != nil
	}
	// Git listed no change to a file whose edits were in the autostash.
	return file.Base.ID == "" || file.InAutostash || (file.Indexed != nil && *file.Indexed)
}
