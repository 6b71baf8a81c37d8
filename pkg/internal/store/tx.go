package store

import (
	"context"
	"slices"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Tx is a store that holds the store's lock and, if it can, the records'. Until
// End, no other handoff process changes either, and the listing is up to date. It
// has no rollback: each method orders its writes so that it may be cut short.
type Tx struct {
	parts
	// writer is nil if writerErr says why.
	writer    *vault.Writer
	writerErr error
	unlock    func()
}

// Begin makes the store if it is missing, takes the locks, clears what killed writers left, spreads edits by hand
// in all worktrees, and adds the refs that live snapshots lack. It succeeds also if the records cannot be written,
// as a snapshot stands without them. The caller ends the transaction.
func (s *Store) Begin(ctx context.Context) (*Tx, error) {
	if err := s.EnsureStore(); err != nil {
		return nil, err
	}
	if err := s.Catalog.ignore(ctx); err != nil {
		return nil, s.Catalog.writeError(err)
	}
	s.settleOtherWorktrees(ctx)
	unlock, err := s.Catalog.Folder.lock(ctx)
	if err != nil {
		return nil, s.Catalog.writeError(err)
	}

	t := &Tx{parts: s.parts, unlock: unlock}
	t.writer, t.writerErr = s.beginRecords(ctx)
	t.forget()
	if t.writerErr == nil {
		if err := t.uniteTexts(); err != nil {
			s.Warnings.Add(codes.EditUnsaved, "an edit by hand is not yet in both latest.md and its snapshot: %v", err)
		}
	}

	// This is the last point at which a cancelled change stops.
	listing, err := t.Catalog.List()
	if err == nil {
		_ = t.Catalog.Folder.remove(listing.temps...)
		err = ctx.Err()
	}
	if err != nil {
		t.End()
		return nil, err
	}
	if t.writerErr == nil {
		t.Texts.keepEdits(t.writer)
		s.keepOlderCommits(ctx, t.writer, t.Lineage.liveHere()...)
	}
	return t, nil
}

// beginRecords locks the records. Those that have just moved to the vault come from a time when git's
// folder could not be written, so their commits are kept now.
func (s *Store) beginRecords(ctx context.Context) (*vault.Writer, error) {
	writer, err := s.Records.Begin(ctx)
	if err != nil {
		return nil, err
	}
	for _, id := range writer.Moved {
		if state := s.Records.stateOf(id); state != nil {
			s.warnIfUnkept(id, s.Checkout.KeepCommits(ctx, id, state))
		}
	}
	return writer, nil
}

// keepOlderCommits keeps the commits of snapshots that were written without refs for them. A received one
// has a ref of another kind.
func (s *Store) keepOlderCommits(ctx context.Context, writer *vault.Writer, entries ...*Entry) {
	for _, e := range entries {
		isUnkept := writer.HasVault() && !s.Records.KeepsCommits(e.ID) && s.Records.HasState(e.ID)
		if !isUnkept || !s.Records.WasWrittenHere(e.Workspace) {
			continue
		}
		if state := s.Records.stateOf(e.ID); state != nil && state.CoversWork() {
			err := s.Checkout.KeepCommits(ctx, e.ID, state)
			if err == nil {
				err = writer.MarkCommitsKept(e.ID)
			}
			s.warnIfUnkept(e.ID, err)
		}
	}
}

func (c *Config) warnIfUnkept(id string, err error) {
	if err != nil {
		c.Warnings.Add(codes.CommitsUnkept,
			"`git gc` may remove the commits of %s once no branch has them: %v", id, err)
	}
}

// BeginWithRecords is [Store.Begin] for a change that needs the records.
func (s *Store) BeginWithRecords(ctx context.Context) (*Tx, error) {
	t, err := s.Begin(ctx)
	if err != nil {
		return nil, err
	}
	if t.writerErr != nil {
		t.End()
		return nil, recordsError(t.writerErr)
	}
	return t, nil
}

// End releases the locks.
func (t *Tx) End() {
	if t.writer != nil {
		t.writer.End()
	}
	t.unlock()
}

// ignore gives the store its .gitignore, unless the user has chosen to commit snapshots. Those that
// came on a sent branch are no such choice. If git cannot tell, the notes stay out of its sight.
func (c *Catalog) ignore(ctx context.Context) error {
	if c.Folder.IsIgnored() {
		return nil
	}
	names, err := c.Folder.Names()
	if err != nil {
		return err
	}
	listing, err := c.List()
	if err != nil {
		return err
	}
	isSent := func(e *Entry) bool { return e.Workspace == protocol.SentWorkspace }
	cameOnBranch := slices.ContainsFunc(names, IsFingerprintsName) || slices.ContainsFunc(listing.Entries, isSent)
	if tracked, _ := c.Checkout.TracksWithin(ctx, protocol.StoreDir); tracked && !cameOnBranch {
		return nil
	}
	return c.Folder.createIfAbsent(ignoreFile, []byte(ignoreAll))
}

// ownerRemedy is for files that this user may not read or write.
const ownerRemedy = "if another user owns the files, as root does after a run in a container, " +
	"take them with `sudo chown -R`"

// writeError words a failure to write the store. It returns nil for nil.
func (c *Catalog) writeError(err error) error {
	if err == nil {
		return nil
	}
	return message.Environment(codes.IO, "%s cannot be written: %w", c.Location.StoreDir(), err).
		WithRemedy("check its permissions and the free space; " + ownerRemedy)
}

// recordsError does the same for the records.
func recordsError(err error) error {
	if err == nil {
		return nil
	}
	return message.Environment(codes.IO, "the records cannot be written: %w", err).
		WithRemedy("check the permissions and the free space")
}
