package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/djherbis/times"

	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Amend gives a snapshot the body that change makes of it, under the lock, and reports whether that differs. The
// frontmatter and the file's time stay. The records get the earlier text first, then the file and latest.md
// the new one, which is how an edit by hand stands until it is spread.
func (s *Store) Amend(ctx context.Context, id string, change func(body string) (string, error)) (bool, error) {
	t, err := s.BeginWithRecords(ctx)
	if err != nil {
		return false, err
	}
	defer t.End()

	e := t.Catalog.Find(id)
	if e == nil {
		return false, message.NotFound(codes.NotFound, "%s was deleted meanwhile", id)
	}
	snap, err := t.Texts.Load(e)
	if err != nil {
		return false, err
	}
	body, err := change(snap.Body)
	if err != nil || body == snap.Body {
		return false, err
	}

	// A fence around the whole file would end before the new body does.
	front := slices.Collect(strings.Lines(protocol.Decode(snap.Data)))[:snap.BodyLine-1]
	front = front[slices.IndexFunc(front, func(line string) bool { return strings.Contains(line, "---") }):]
	text := []byte(strings.Join(front, "") + body)
	if _, err := protocol.Parse(text); err != nil {
		return false, message.Refused(codes.TooLarge, "%w", err)
	}
	if err := t.writer.KeepEarlier(id, snap.Data); err != nil {
		return false, recordsError(err)
	}

	defer t.forget()
	if err := t.replaceText(t.Records.originalOf(e), text); err != nil {
		return false, t.Catalog.writeError(err)
	}
	return true, recordsError(t.writer.ReplaceCopy(id, snap.Data, text, e.Written()))
}

// replaceText writes the store's files that hold a snapshot.
func (t *Tx) replaceText(e *Entry, text []byte) error {
	folder := t.Catalog.Folder
	latest, _ := t.Texts.readLatestIn(folder)
	if t.Catalog.InStore(e) {
		if err := folder.replace(e.ID+".md", text); err != nil {
			return err
		}
		// What a conversation did after the handoff is told by this time.
		_ = folder.root.Chtimes(e.ID+".md", time.Time{}, e.Written())
	}
	if latest != nil && namedID(latest.Snapshot) == e.ID && latest.Meta.Created.Equal(e.Created()) {
		return folder.setLatest(text)
	}
	return folder.sync()
}

// AddedConstraints returns those that a snapshot has gained by an edit, and when its file last changed. That time
// is zero where the system does not tell.
func (t *Texts) AddedConstraints(snap *Snapshot) (added []string, at time.Time) {
	now := protocol.ParseOutline(snap.Body).Constraints
	for _, text := range append(t.records.EarlierCopies(snap.ID), t.records.copyText(snap.ID)) {
		if earlier, err := protocol.Parse(text); err == nil && earlier.Kind == protocol.KindSnapshot {
			had := lists.Set(protocol.ParseOutline(earlier.Body).Constraints)
			added = append(added, lists.Filter(now, func(item string) bool { return !had[item] })...)
		}
	}
	if file, err := times.Stat(snap.Path); err == nil && file.HasChangeTime() {
		at = file.ChangeTime()
	}
	return lists.SortedSet(added), at
}
