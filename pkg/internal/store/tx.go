package store

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Tx is a catalog that holds the store's lock and, if it can, the records'. Until
// End, no other handoff process changes either, and the listing is up to date. It
// has no rollback: each method orders its writes so that it may be cut short.
type Tx struct {
	*Store
	// writer is nil if writerErr says why.
	writer    *vault.Writer
	writerErr error
	unlock    func()
}

// Begin makes the store if it is missing, and takes the locks. It succeeds also if
// the records cannot be written, as a snapshot stands without them. The caller
// ends the transaction.
func (c *Store) Begin(ctx context.Context) (*Tx, error) {
	if err := c.EnsureStore(); err != nil {
		return nil, err
	}
	if err := c.ignoreStore(ctx); err != nil {
		return nil, c.writeError(err)
	}
	c.settleOtherWorktrees(ctx)
	unlock, err := c.store.Lock(ctx)
	if err != nil {
		return nil, c.writeError(err)
	}

	t := &Tx{Store: c, unlock: unlock}
	t.writer, t.writerErr = c.beginRecords(ctx)
	t.forget()
	if t.writerErr == nil {
		if err := t.uniteTexts(); err != nil {
			c.warnings.Add(codes.EditUnsaved, "an edit by hand is not yet in both latest.md and its snapshot: %v", err)
		}
	}
	if err := t.refresh(ctx); err != nil {
		t.End()
		return nil, err
	}
	if t.writerErr == nil {
		t.keepEdits(t.writer)
		t.keepOlderCommits(ctx, t.writer, t.liveHere()...)
	}
	return t, nil
}

// beginRecords locks the records. Those that have just moved to the vault come from a time when git's
// folder could not be written, so their commits are kept now.
func (c *Store) beginRecords(ctx context.Context) (*vault.Writer, error) {
	writer, err := c.records.Begin(ctx)
	if err != nil {
		return nil, err
	}
	for _, id := range writer.Moved {
		if state := c.stateOf(id); state != nil {
			c.warnIfUnkept(id, c.config.Repository.KeepCommits(ctx, id, state))
		}
	}
	return writer, nil
}

// keepOlderCommits keeps the commits of snapshots that were written without refs for them. A received one
// has a ref of another kind.
func (c *Store) keepOlderCommits(ctx context.Context, writer *vault.Writer, entries ...*Entry) {
	for _, e := range entries {
		isUnkept := writer.HasVault() && !c.records.KeepsCommits(e.ID) && c.records.HasState(e.ID)
		if !isUnkept || !c.WasWrittenHere(e.Workspace) {
			continue
		}
		if state := c.stateOf(e.ID); state != nil && state.CoversWork() {
			err := c.config.Repository.KeepCommits(ctx, e.ID, state)
			if err == nil {
				err = writer.MarkCommitsKept(e.ID)
			}
			c.warnIfUnkept(e.ID, err)
		}
	}
}

func (c *Store) warnIfUnkept(id string, err error) {
	if err != nil {
		c.warnings.Add(codes.CommitsUnkept,
			"`git gc` may remove the commits of %s once no branch has them: %v", id, err)
	}
}

// BeginWithRecords is [Store.Begin] for a change that needs the records.
func (c *Store) BeginWithRecords(ctx context.Context) (*Tx, error) {
	t, err := c.Begin(ctx)
	if err != nil {
		return nil, err
	}
	if t.writerErr != nil {
		t.End()
		return nil, recordsError(t.writerErr)
	}
	return t, nil
}

// refresh lists the store again, now that it is locked, and clears what killed
// writers left. It is also the last point at which a cancelled change stops.
func (t *Tx) refresh(ctx context.Context) error {
	listing, err := t.List()
	if err != nil {
		return err
	}
	for _, name := range listing.Temps {
		_ = t.store.Remove(name)
	}
	return ctx.Err()
}

// End releases the locks.
func (t *Tx) End() {
	if t.writer != nil {
		t.writer.End()
	}
	t.unlock()
}

// ignoreStore gives the store its .gitignore, unless the user has chosen to commit snapshots. Those that
// came on a sent branch are no such choice. If git cannot tell, the notes stay out of its sight.
func (c *Store) ignoreStore(ctx context.Context) error {
	if c.store.Ignored() {
		return nil
	}
	names, err := c.store.Names()
	if err != nil {
		return err
	}
	listing, err := c.List()
	if err != nil {
		return err
	}
	isSent := func(e *Entry) bool { return e.Workspace == protocol.SentWorkspace }
	cameOnBranch := slices.ContainsFunc(names, IsFingerprintsName) || slices.ContainsFunc(listing.Entries, isSent)
	if tracked, _ := c.config.Repository.TracksWithin(ctx, protocol.StoreDir); tracked && !cameOnBranch {
		return nil
	}
	return c.store.Ignore()
}

// ownerRemedy is for files that this user may not read or write.
const ownerRemedy = "if another user owns the files, as root does after a run in a container, " +
	"take them with `sudo chown -R`"

func (c *Store) writeError(err error) error {
	return message.Environment(codes.IO, "%s cannot be written: %w", c.location.StoreDir(), err).
		WithRemedy("check its permissions and the free space; " + ownerRemedy)
}

func recordsError(err error) error {
	return message.Environment(codes.IO, "the records cannot be written: %w", err).
		WithRemedy("check the permissions and the free space")
}

// EnsureStore creates the store if it is gone, or fills what is left of it, with
// this workspace's copies from the vault. It needs no lock.
func (c *Store) EnsureStore() error {
	if err := c.makeStore(); err != nil {
		return c.writeError(err)
	}
	return nil
}

func (c *Store) makeStore() error {
	if !c.storeGone() {
		return nil
	}
	listing, err := c.List()
	if err != nil {
		return err
	}
	c.forget()

	copies := slices.DeleteFunc(slices.Clone(listing.Entries), c.InStore)
	latest, err := c.latestToPutBack(listing, len(copies) > 0)
	if err != nil {
		return err
	}
	if err := c.fillStore(func(s *Folder) error { return putBack(s, copies, latest) }); err != nil {
		return err
	}
	if len(copies) > 0 {
		c.standIn = storePutBack
	}
	return nil
}

// latestToPutBack returns the text for latest.md in a store that was gone, or nil for none.
func (c *Store) latestToPutBack(listing *Listing, hasCopies bool) ([]byte, error) {
	if amended, _, err := c.records.AmendedLatest(); !errors.Is(err, fs.ErrNotExist) {
		return amended, err
	}
	newest := c.newestUnarchived(listing.Entries)
	if newest == nil || !hasCopies {
		return nil, nil
	}
	return newest.Read()
}

// fillStore runs fill on what is left of the store, or on a new one.
func (c *Store) fillStore(fill func(*Folder) error) error {
	if c.store != nil {
		return fill(c.store)
	}
	if err := MakeFolder(c.location.StoreDir(), fill); err != nil {
		return err
	}
	if err := c.openStore(); err != nil {
		return err
	}
	if c.store == nil {
		return errors.New("it is a link to a folder that does not exist")
	}
	return nil
}

// putBack adds the copies to a store, and latest.md last, since a store that has
// that file no longer counts as gone. Another process may be doing the same.
func putBack(s *Folder, copies []*Entry, latest []byte) error {
	for _, e := range copies {
		data, err := e.Read()
		if err != nil {
			return err
		}
		if err := s.Add(e.ID, data, e.Written()); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	if latest == nil {
		return nil
	}
	return s.CreateLatest(latest)
}
