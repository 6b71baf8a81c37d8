package store

import (
	"context"
	"errors"
	"slices"

	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/protocol"
)

// AddPush records a push that is about to be made. The snapshots of a branch stay listed, from their copies,
// as git takes their files over when that is checked out, and removes them when it is left.
func (s *Store) AddPush(ctx context.Context, push vault.Push, onBranch []string) error {
	t, err := s.BeginWithRecords(ctx)
	if err != nil {
		return err
	}
	defer t.End()
	for _, id := range onBranch {
		if err := t.Catalog.copyToVault(t.writer, t.Catalog.Find(id)); err != nil {
			return recordsError(err)
		}
	}
	if err := errors.Join(t.writer.AddPush(push), t.writer.MarkOnBranch(onBranch)); err != nil {
		return recordsError(err)
	}
	return nil
}

// MakeRoomForBranch removes the files of snapshots that were sent on a branch, so that their copies stand in.
// A sparse checkout of the branch would not replace them, and git would show them as changes that block a switch.
func (s *Store) MakeRoomForBranch(ctx context.Context, ids []string) error {
	t, err := s.BeginWithRecords(ctx)
	if err != nil {
		return err
	}
	defer t.End()
	defer t.forget()

	sent := t.Records.SentOnBranch()
	for _, id := range ids {
		name := id + ".md"
		data, readErr := t.Catalog.Folder.Read(name)
		if readErr != nil || !slices.Contains(sent, id) || !t.Records.matchesCopy(id, data) {
			continue
		}
		isTracked, err := t.Checkout.TracksWithin(ctx, protocol.StoreDir+"/"+name)
		if err == nil && !isTracked {
			err = t.Catalog.Folder.Remove(name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
