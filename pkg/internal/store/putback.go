package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
)

// This file makes the store's folder, with the vault's copies if it was removed.

// EnsureStore creates the store if it is gone, or fills what is left of it, with
// this workspace's copies from the vault. It needs no lock.
func (s *Store) EnsureStore() error {
	if err := s.makeStore(); err != nil {
		return s.Catalog.writeError(err)
	}
	return nil
}

func (s *Store) makeStore() error {
	if !s.Catalog.isGone() {
		return nil
	}
	listing, err := s.Catalog.List()
	if err != nil {
		return err
	}
	s.forget()

	copies := slices.DeleteFunc(slices.Clone(listing.Entries), s.Catalog.InStore)
	latest, err := s.latestToPutBack(listing, len(copies) > 0)
	if err != nil {
		return err
	}
	if err := s.fillStore(func(folder *Folder) error { return putBack(folder, copies, latest) }); err != nil {
		return err
	}
	if len(copies) > 0 {
		s.Catalog.standIn = storePutBack
	}
	return nil
}

// latestToPutBack returns the text for latest.md in a store that was gone, or nil for none.
func (s *Store) latestToPutBack(listing *Listing, hasCopies bool) ([]byte, error) {
	if amended, _, err := s.Records.AmendedLatest(); !errors.Is(err, fs.ErrNotExist) {
		return amended, err
	}
	newest := s.Records.newestUnarchived(listing.Entries)
	if newest == nil || !hasCopies {
		return nil, nil
	}
	return newest.Read()
}

// fillStore runs fill on what is left of the store, or on a new one.
func (s *Store) fillStore(fill func(*Folder) error) error {
	if s.Catalog.Folder != nil {
		return fill(s.Catalog.Folder)
	}
	if err := MakeFolder(s.Location.StoreDir(), fill); err != nil {
		return err
	}
	if err := s.Catalog.open(); err != nil {
		return err
	}
	if s.Catalog.Folder == nil {
		return errors.New("it is a link to a folder that does not exist")
	}
	return nil
}

// putBack adds the copies to a store, and latest.md last, since a store that has
// that file no longer counts as gone. Another process may be doing the same.
func putBack(f *Folder, copies []*Entry, latest []byte) error {
	for _, e := range copies {
		data, err := e.Read()
		if err != nil {
			return err
		}
		if err := f.Add(e.ID, data, e.Written()); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	if latest == nil {
		return nil
	}
	return f.CreateLatest(latest)
}

// MakeStateFolder opens the store's .state folder, and creates both if they are missing.
func (s *Store) MakeStateFolder() (*os.Root, error) { return stateFolder{s}.MakeState() }

// stateFolder gives the records access to .state, in a store that may not exist yet.
type stateFolder struct{ store *Store }

func (f stateFolder) OpenState() (*os.Root, error) { return f.store.Catalog.Folder.OpenState() }

func (f stateFolder) MakeState() (*os.Root, error) {
	if err := f.store.makeStore(); err != nil {
		return nil, err
	}
	return f.store.Catalog.Folder.MakeState()
}

// TrustState refuses a folder that git tracks, as that may have come with a clone.
func (f stateFolder) TrustState(ctx context.Context) error {
	tracked, err := f.store.Checkout.TracksWithin(ctx, StatePath)
	if tracked {
		return fmt.Errorf("git tracks %s, so the records there are not trusted; run `git rm -r --cached %[1]s`",
			StatePath)
	}
	if err != nil {
		return fmt.Errorf("git cannot tell whether it tracks %s, so the records there are not used: %w",
			StatePath, err)
	}
	return nil
}
