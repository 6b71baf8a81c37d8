package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// EnsureStore creates the store if it is gone, or fills what is left of it, with
// this workspace's copies from the vault. It needs no lock.
func (s *Store) EnsureStore() error { return s.Catalog.writeError(s.makeStore()) }

func (s *Store) makeStore() error {
	c := s.Catalog
	if !c.isGone() {
		return nil
	}
	listing, err := c.List()
	if err != nil {
		return err
	}
	s.forget()

	copies := slices.DeleteFunc(slices.Clone(listing.Entries), c.InStore)
	latest, _, err := s.Records.AmendedLatest()
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
		if newest := first(listing.Entries, s.Records.isUnarchived); newest != nil && len(copies) > 0 {
			latest, err = newest.Read()
		}
	}
	if err == nil {
		err = c.fill(func(folder *Folder) error { return putBack(folder, copies, latest) })
	}
	if err == nil && len(copies) > 0 {
		c.standIn = message.Warnings{}
		c.standIn.Add(codes.StoreRestored, "%s was gone, and has been put back from the vault", c.Location.StoreDir())
	}
	return err
}

// fill runs put on what is left of the store, or on a new one.
func (c *Catalog) fill(put func(*Folder) error) error {
	if c.Folder != nil {
		return put(c.Folder)
	}
	if err := makeFolder(c.Location.StoreDir(), put); err != nil {
		return err
	}
	if err := c.open(); err != nil || c.Folder != nil {
		return err
	}
	return errors.New("it is a link to a folder that does not exist")
}

// putBack adds the copies to a store, and latest.md last, since a store that has
// that file no longer counts as gone. Another process may be doing the same.
func putBack(f *Folder, copies []*Entry, latest []byte) error {
	for _, e := range copies {
		data, err := e.Read()
		if err != nil {
			return err
		}
		if err := f.add(e.ID, data, e.Written()); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	if latest == nil {
		return nil
	}
	return f.createIfAbsent(protocol.LatestName, latest)
}

// MakeStateFolder opens the store's .state folder, and creates both if they are missing.
func (s *Store) MakeStateFolder() (*os.Root, error) {
	if err := s.makeStore(); err != nil {
		return nil, err
	}
	return s.Catalog.Folder.MakeState()
}

// trustState refuses a .state folder that git tracks, as that may have come with a clone.
func (c *Config) trustState(ctx context.Context) error {
	tracked, err := c.Checkout.TracksWithin(ctx, StatePath)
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
