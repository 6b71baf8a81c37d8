package drift

import (
	"context"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol/codes"
)

// resolveKeys sets the report's Keys: those of the records, and then those that only the body names.
func (w *workspaceComparison) resolveKeys(repos []*comparison) {
	if w.State != nil {
		for _, key := range w.State.Keys {
			w.report.Keys = append(w.report.Keys, string(key))
		}
	}
	var unlisted []string
	if w.ResolveKeys != nil {
		unlisted = w.addKeysOfBody(repos)
	}
	w.keys = workspace.NewKeySet(append(unlisted, w.report.Keys...))
}

// addKeysOfBody returns the paths that count as key files without being listed as such.
func (w *workspaceComparison) addKeysOfBody(repos []*comparison) (unlisted []string) {
	var deleted []string
	for _, c := range repos {
		for path, change := range c.committed {
			if change.To.ID == "" {
				deleted = append(deleted, path)
			}
		}
	}

	found := w.ResolveKeys(deleted)
	for _, key := range found.Keys {
		if !slices.Contains(w.report.Keys, key) {
			w.report.Keys = append(w.report.Keys, key)
		}
	}
	for _, path := range found.Outside {
		w.blindSpots = append(w.blindSpots, changes.BlindSpot{Path: changes.Path(path), Why: workspace.WhyOutside})
	}
	return found.Also
}

// compareKeyFiles compares each key file that has a fingerprint with its content
// now, whether or not git tracks it. compareWork must have run.
func (c *comparison) compareKeyFiles(ctx context.Context) {
	unchanged := c.Tree.Unchanged(c.state.KeyFiles)
	for i, file := range c.state.KeyFiles {
		// compareOtherFiles and compareAwaitedKeyFiles cover a path that did not exist at the handoff.
		if file.Kind == changes.Absent {
			continue
		}
		path := file.Name()
		c.comparedKeyFiles[path] = true
		if unchanged[i] {
			continue
		}

		now := c.currentVersion(file)
		if outcome, isWork := c.workOutcomes[path]; isWork {
			c.compareKeyFileInWork(ctx, file, now, outcome)
		} else {
			c.compareKeyFileOutsideWork(ctx, file, now)
		}
	}
}

// compareAwaitedKeyFiles reports the key files that have appeared unseen by git. compareKeyFiles must have run.
func (c *comparison) compareAwaitedKeyFiles(ctx context.Context) {
	for _, key := range c.State.Keys {
		path := string(key)
		if c.wasCompared(path) || c.repoOf(path) != c.view.Path || c.Tree.Look(path).Kind != changes.Regular {
			continue
		}
		_, isCommitted := c.committed[path]
		isBlind := slices.ContainsFunc(c.blindSpots, func(spot changes.BlindSpot) bool { return spot.Path == key })
		if !isBlind && !isCommitted && !c.isUncommitted(path) && !c.isClean(ctx, path) {
			c.reportKeyFileCreated(path)
		}
	}
}

// isWrittenAsKey reports whether the body lists a file by its path or the end of that. The name of one
// that was still to be created may not have been taken for a file's.
func (c *comparison) isWrittenAsKey(path string) bool {
	return slices.ContainsFunc(c.WrittenKeys, func(key workspace.KeyRef) bool {
		return strings.HasSuffix("/"+path, "/"+strings.TrimPrefix(key.Path, "./"))
	})
}

// reportKeyFileCreated raises no alarm, as the notes cannot describe the content of a file that was not there.
func (c *comparison) reportKeyFileCreated(path string) {
	c.add(codes.KeyFileCreated, Compatible, "Key file %s was not there at the handoff, and is now.",
		message.Code(path)).
		In(path)
}

// compareKeyFileInWork handles a key file that is also work, and whose fingerprints are
// not equal. It already has a finding as work, with the code outcome. If that says that
// it was reverted, stashed or moved elsewhere, a second finding would add nothing.
func (c *comparison) compareKeyFileInWork(
	ctx context.Context, file changes.File, now changes.Content, outcome codes.Code,
) {
	if !knownToDiffer(file.Content, now) || c.wasCheckedOutAgain(ctx, file, now) {
		return
	}
	if c.isSameLFSObject(file, now) || c.mayBeSameLFSObject(ctx, file, now) {
		return
	}
	wasReverted := outcome == codes.WorkLost && now.Kind != changes.Absent
	isElsewhere := outcome == codes.WorkStashed || outcome == codes.WorkElsewhere || outcome == codes.WorkUnplaceable
	if wasReverted || isElsewhere {
		return
	}
	c.reportKeyFile(ctx, file.Name(), "")
}

// compareKeyFileOutsideWork reports a key file that was committed or ignored at the
// handoff. The fingerprints are not equal.
func (c *comparison) compareKeyFileOutsideWork(ctx context.Context, file changes.File, now changes.Content) {
	path := file.Name()

	if c.wasCheckedOutAgain(ctx, file, now) {
		return
	}

	if c.isSameLFSObject(file, now) {
		c.reportUnfetched(file, now)
		return
	}

	if !knownToDiffer(file.Content, now) || c.mayBeSameLFSObject(ctx, file, now) {
		c.reportIncomparable(file, now)
		return
	}

	c.report.Before[path] = Before{Content: &file.Content}
	c.reportKeyFile(ctx, path, "")
}

// reportKeyFile reports a key file as changed, renamed or deleted. Detail is
// added to the end of the sentence that says so, and may be empty.
func (c *comparison) reportKeyFile(ctx context.Context, path, detail string) {
	c.taskFilesChanged = true
	name := message.Code(path)
	if !c.isAbsent(path) {
		if c.differsOnlyInSpace(ctx, path) {
			detail += ", in white space only"
		}
		c.add(codes.KeyFileChanged, Diverged, "Key file %s has changed%s.", name, detail).
			In(path).WithRemedy("See %s.", c.command("diff", path))
		return
	}

	if newPath := c.renamedTo(ctx, path); newPath != "" {
		c.add(codes.KeyFileRenamed, Diverged, "Key file %s was renamed to %s%s.", name, message.Code(newPath), detail).
			In(path)
		return
	}

	if c.isClean(ctx, path) {
		c.add(codes.KeyFileDeleted, Diverged,
			"Key file %s is in HEAD but is not checked out, as in a sparse checkout.", name).
			In(path).WithRemedy("See %s.", c.view.Suggest("sparse-checkout list"))
		return
	}

	c.add(codes.KeyFileDeleted, Diverged, "Key file %s was deleted%s.", name, detail).
		In(path).WithRemedy("See %s.", c.command("diff", path))
}

// compareSparseness reports the files of key folders and globs that a sparse checkout has
// taken away, and that it has changed at all. compareKeyFiles must have run.
func (c *comparison) compareSparseness(ctx context.Context) {
	if !c.isThorough() || c.gitErr != nil || c.state.Git == nil || changes.HeadOf(c.view).Sparse == c.state.Git.Sparse {
		return
	}

	recorded := map[string]bool{}
	for _, file := range c.state.KeyFiles {
		recorded[file.Name()] = true
	}
	for _, path := range c.status.NotCheckedOut {
		// One that a commit has changed gets its finding for that.
		if _, changed := c.committed[path]; !changed && !recorded[path] && !c.wasCompared(path) && c.keys.Covers(path) {
			c.reportKeyFile(ctx, path, "")
		}
	}

	// New commits, too, change what is left out.
	if len(c.committed) == 0 {
		c.addForRepo(codes.OtherFilesChanged, Compatible, "The sparse checkout leaves out other files than it did.").
			WithRemedy("See %s.", c.view.Suggest("sparse-checkout list"))
	}
}
