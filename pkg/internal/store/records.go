package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Records is the vault as the store reads it: a snapshot's status, and the copies as entries.
type Records struct {
	*Config
	*vault.Records
	// copies are the folders that have been opened. They stay open until the store is closed.
	copies map[vault.CopyFolder]*Folder
	// hasDoneMark reports whether the store says that a snapshot was finished.
	hasDoneMark func(id string) bool
	// errs say why some records could not be read.
	errs []error
}

// Status is where a handoff stands.
type Status string

// The statuses. A pickup does not undo StatusArchived.
const (
	StatusOpen     Status = "open"
	StatusLoaded   Status = "loaded"
	StatusArchived Status = "archived"
	// StatusLive is only a filter. A live snapshot is open or loaded.
	StatusLive Status = "live"
)

// Status returns the status of a snapshot of any worktree.
func (r *Records) Status(id string) Status {
	switch {
	case r.Archived(id):
		return StatusArchived
	case r.Loaded(id):
		return StatusLoaded
	}
	return StatusOpen
}

// IsArchived reports whether a snapshot has the archive mark.
func (r *Records) IsArchived(e *Entry) bool { return r.Archived(e.ID) }

func (r *Records) isUnarchived(e *Entry) bool { return !r.IsArchived(e) }

// stateOf returns the state under an id, whichever snapshot it is of, or nil if there is none that can be read.
func (r *Records) stateOf(id string) *changes.State {
	state, err := r.State(id)
	if err != nil {
		r.unreadable(fmt.Errorf("the records of %s are not used: %w", id, err))
	}
	return state
}

// unreadable warns of the first few problems, each once.
func (r *Records) unreadable(err error) {
	const most = 3
	isKnown := func(known error) bool { return known.Error() == err.Error() }
	if len(r.errs) == most || slices.ContainsFunc(r.errs, isKnown) {
		return
	}
	r.errs = append(r.errs, err)
	warning := r.Warnings.Add(codes.RecordsUnreadable, "%v", err)
	if errors.Is(err, fs.ErrPermission) {
		warning.WithRemedy(ownerRemedy)
	}
}

// Err says why some records could not be read so far, or returns nil. It
// tells a snapshot that has no state from one whose state may be out of reach.
func (r *Records) Err() error { return cmp.Or(r.errs...) }

// WasWrittenHere reports whether a snapshot's workspace is this one, also at a path that it had earlier.
func (r *Records) WasWrittenHere(workspace string) bool {
	return r.Location.IsRoot(workspace) || slices.Contains(r.Roots(), workspace)
}

// SentOnBranch returns the ids of the snapshots whose copies stand in for their files, if git has removed those.
func (r *Records) SentOnBranch() []string { return lists.Filter(r.OnBranch(), r.hasOwnCopy) }

// copyOf returns the copy of a snapshot of any worktree, or nil.
func (r *Records) copyOf(id string) *Entry {
	folder, found := r.FindCopy(id)
	if !found {
		return nil
	}
	return r.openCopies(folder).entry(id)
}

// hasOwnCopy reports whether the vault has the snapshot as one of this workspace.
func (r *Records) hasOwnCopy(id string) bool {
	folder, found := r.FindCopy(id)
	return found && folder.Own
}

// Copies are either of this workspace's snapshots, or of those of the others that share the vault.
const ownCopies, otherCopies = true, false

// scanCopies returns the sound copies that are not yet known and whose names are wanted, and adds
// them to known. The copies have no index, so no others are parsed.
func (r *Records) scanCopies(own bool, known map[string]*Entry, isWanted func(name string) bool) (found []*Entry) {
	for _, copies := range r.copyFolders(own) {
		names, err := copies.Names()
		if err != nil {
			r.unreadable(err)
		}
		names = slices.DeleteFunc(names, func(name string) bool { return known[IDOf(name)] != nil || !isWanted(name) })
		entries := fsutil.Parallel(len(names), func(i int) *Entry { return copies.entry(IDOf(names[i])) })
		found = append(found, learn(known, entries)...)
	}
	return found
}

func (r *Records) copyFolders(own bool) (found []*Folder) {
	for _, folder := range r.CopyFolders() {
		if folder.Own != own {
			continue
		}
		if copies := r.openCopies(folder); copies != nil {
			found = append(found, copies)
		}
	}
	return found
}

func (r *Records) openCopies(folder vault.CopyFolder) *Folder {
	if r.copies[folder] == nil {
		copies, err := newFolder(folder.Open())
		if err != nil {
			r.unreadable(err)
			return nil
		}
		r.copies[folder] = copies
	}
	return r.copies[folder]
}

// copyText returns the vault's copy of a snapshot, or nil if there is none that can be read.
func (r *Records) copyText(id string) []byte {
	e := r.copyOf(id)
	if e == nil {
		return nil
	}
	saved, err := e.Read()
	if err != nil {
		r.unreadable(err)
	}
	return saved
}

// matchesCopy reports whether the vault's copy of a snapshot has this text.
func (r *Records) matchesCopy(id string, data []byte) bool {
	saved := r.copyText(id)
	return saved != nil && SameText(saved, data)
}

// hadText reports whether a snapshot has this text in the vault, or had it before an edit.
func (r *Records) hadText(id string, data []byte) bool {
	isSame := func(earlier []byte) bool { return SameText(earlier, data) }
	return r.matchesCopy(id, data) || slices.ContainsFunc(r.EarlierCopies(id), isSame)
}

// originalOf returns the vault's copy in place of a file that came home on a sent branch, and otherwise e.
func (r *Records) originalOf(e *Entry) *Entry {
	if e.Workspace != protocol.SentWorkspace {
		return e
	}
	original := r.copyOf(e.ID)
	if original == nil || original.Workspace == e.Workspace || !original.Created().Equal(e.Created()) {
		return e
	}
	return original
}
