package drift

import (
	"context"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

// traceChangedWork finds out where the work of a file went that is no longer as it
// was. It looks in one place after another, and reports the first that has the work.
func (c *comparison) traceChangedWork(ctx context.Context, file changes.File, now changes.Content) {
	path := file.Name()
	c.intact[path] = c.editsAreIntact(ctx, file, now)
	if c.intact[path] == proved {
		c.reportIntact(file)
		return
	}
	if c.intact[path] == untried {
		if _, isStashed := c.versionsInStashes(ctx).find(path, file.Content); !isStashed {
			c.reportUnchecked(file)
			return
		}
	}
	revertedProof := c.isReverted(ctx, file, now)
	reverted := revertedProof == proved
	change := c.describeChange(ctx, file, now, reverted)

	// Without git there is nowhere to look.
	if c.gitErr != nil {
		if reverted {
			c.reportNotFound(file, change)
		} else {
			c.reportEdited(file, change)
		}
		return
	}

	if commit, ok := c.versionsInNewCommits().find(path, file.Content); ok {
		c.reportCommitted(file, commit.place)
		c.reportEdited(file, "was changed again after that commit")
		return
	}

	if reverted && c.isInIndex(file) {
		c.reportLost(file, file.Saved, change+"; its edits are only in the index")
		return
	}

	if stash, ok := c.versionsInStashes(ctx).find(path, file.Content); ok {
		if !reverted && c.isUncommitted(path) {
			c.reportEdited(file, change)
		}
		c.reportStashed(file, "was stashed", stash.place)
		return
	}

	if newPath := c.renamedTo(ctx, path); newPath != "" {
		c.reportEdited(file, "was moved to "+message.Code(newPath))
		return
	}

	switch revertedProof {
	case failed:
		c.reportEdited(file, change)
	case untried:
		c.reportUnchecked(file)
	case proved:
		c.traceRevertedWork(ctx, file, change)
	}
}

// traceRevertedWork looks in the costlier places, for work that would otherwise count as lost.
func (c *comparison) traceRevertedWork(ctx context.Context, file changes.File, change string) {
	if c.placeElsewhere(ctx, file) {
		return
	}

	if stash, ok := c.findWithAddedLines(ctx, file, c.versionsInStashes(ctx)); ok {
		c.reportStashed(file, "was edited further and stashed", stash.place)
		return
	}
	c.reportNotFound(file, change)
}

// reportNotFound reports reverted work that was found nowhere else.
func (c *comparison) reportNotFound(file changes.File, change string) {
	// Content is found by its hash, and only with git's help.
	isRecognisable := file.Known() && (file.Conversion == "" || file.Cleaned != "")
	wasSearchedFor := isRecognisable && !c.gitFailed && !c.searchWasCut

	switch {
	case file.Kind == changes.Absent:
		// Restore needs no copy to delete the file again.
		c.reportLost(file, true, "was deleted at the handoff and is back")
	case c.MovedTo != "":
		c.reportLost(file, file.Saved, "had uncommitted edits that this workspace lacks")
	case wasSearchedFor:
		c.reportLost(file, file.Saved, change+"; its edits are in no commit or stash")
	default:
		c.reportLost(file, file.Saved, change)
	}
}

// isInIndex reports whether the index holds the file's content of the handoff as a staged change.
func (c *comparison) isInIndex(file changes.File) bool {
	entry, isUncommitted := c.status.Find(file.Name())
	if !isUncommitted || file.Kind == changes.Absent {
		return false
	}
	return entry.Index != file.Base && file.In(entry.Index)
}

// isReverted proves that a changed file has lost its work: it is gone, is back
// at the base's version, or was replaced. Otherwise it counts as edited further.
func (c *comparison) isReverted(ctx context.Context, file changes.File, now changes.Content) proof {
	path := file.Name()
	if now.Kind == changes.Absent || now.Is(file.Base) {
		return proved
	}
	if c.isUncommitted(path) {
		return failed
	}

	change, headChanged := c.committed[path]
	if !headChanged {
		// Git's word counts for a file that it stores in another form.
		return provedIf(now.In(file.Base) || (c.conversionOf(ctx, path) != "" && c.isClean(ctx, path)))
	}

	// The file is as in HEAD, which has another version than the base. That can have
	// grown out of the work only in a new commit that carries the handoff's history on.
	continuesHandoff := c.status.Branch == c.state.Git.Branch || c.ancestry == headHoldsBase
	if len(c.versionsInNewCommits()[path]) == 0 || !continuesHandoff {
		return proved
	}

	// If just the staged version was committed, the edits on top of it are gone.
	if file.Staged != nil && file.Staged.In(change.To) {
		return proved
	}
	return c.wasReplacedByCommit(ctx, file)
}

// describeChange says how a file has changed, as the words that follow its name in a sentence.
func (c *comparison) describeChange(ctx context.Context, file changes.File, now changes.Content, reverted bool) string {
	switch {
	case now.Kind == changes.Absent:
		return "is gone"
	case reverted && c.isUncommitted(file.Name()):
		return "is back at the recorded commit's version"
	case reverted:
		return "is back at HEAD"
	case file.Kind == changes.Absent:
		return "was deleted at the handoff and has been written anew"
	case file.SHA256 == now.SHA256 && file.Kind == now.Kind:
		return "has changed its mode"
	case sameButForLineEnds(file.Content, now):
		return "has other line ends, and is otherwise as it was"
	case c.differsOnlyInSpace(ctx, file.Name()):
		return "has changed in white space only"
	default:
		return "was edited after the handoff"
	}
}
