package store

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// This file is about ID.done, which tells every clone that a snapshot which git tracks is finished.

const doneEnding = ".done"

func isDoneMark(name string) bool {
	id, hasEnding := strings.CutSuffix(name, doneEnding)
	return hasEnding && protocol.ValidID(id)
}

// hasDoneMark looks at the disk only if the store has not been listed.
func (c *Catalog) hasDoneMark(id string) bool {
	if c.listing != nil {
		return c.listing.done[id]
	}
	return c.Folder.Has(id + doneEnding)
}

// Archived reports whether a snapshot has the archive mark here, or was finished in any clone.
func (r *Records) Archived(id string) bool { return r.Records.Archived(id) || r.hasDoneMark(id) }

// ArchivedAt returns when a snapshot was set aside here, or its mark came from another clone.
func (r *Records) ArchivedAt(id string) time.Time {
	if info, err := os.Lstat(r.Location.Join(donePath(id))); err == nil && !r.Records.Archived(id) {
		return info.ModTime()
	}
	return r.Records.ArchivedAt(id)
}

func donePath(id string) string { return protocol.StoreDir + "/" + id + doneEnding }

// addDoneMarks marks those of the snapshots that git tracks, and says how the marks reach other clones.
func (t *Tx) addDoneMarks(ctx context.Context, ids []string) error {
	var paths []string
	tracked, err := t.Checkout.View().Tracked(ctx)
	if errors.Is(err, git.ErrNoRepository) {
		return nil
	}
	for _, id := range ids {
		if _, isTracked := slices.BinarySearch(tracked, protocol.StoreDir+"/"+id+".md"); isTracked {
			text := t.Now().UTC().Format(time.RFC3339) + "\n"
			err = errors.Join(err, t.Catalog.Folder.createIfAbsent(id+doneEnding, []byte(text)))
			t.Catalog.listing.done[id] = true
			paths = append(paths, donePath(id))
		}
	}
	if len(paths) > 0 && err == nil {
		t.Warnings.Add(codes.DoneUncommitted, "git tracks these notes, so other clones take the task for live "+
			"until its mark is committed").
			WithRemedy("run `git add -f %s`, and commit", strings.Join(lists.Map(paths, message.Arg), " "))
	}
	return err
}

func (t *Tx) removeDoneMarks(ids []string) (err error) {
	for _, id := range lists.Filter(ids, t.Catalog.hasDoneMark) {
		err = errors.Join(err, t.Catalog.Folder.remove(id+doneEnding))
		delete(t.Catalog.listing.done, id)
	}
	return err
}
