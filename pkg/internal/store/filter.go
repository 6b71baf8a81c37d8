package store

import (
	"fmt"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Filter narrows a list. The zero value accepts every snapshot of this workspace.
type Filter struct {
	Status Status
	// Tags must all be present, in any letter case.
	Tags []string
	Task string
	// Worktrees adds the snapshots of the other worktrees, removed ones too.
	Worktrees bool
}

// Select returns the snapshots that the filter accepts, newest first. It warns of
// the store's damaged and stray files.
func (s *Store) Select(filter Filter) ([]*Entry, error) {
	listing, err := s.Catalog.List()
	if err != nil {
		return nil, err
	}
	for _, e := range message.FirstFew(listing.Damaged) {
		s.Warnings.Add(codes.SnapshotDamaged, "it is left out: %s", e.Problem).In(e.Path())
	}
	for _, name := range message.FirstFew(listing.Strays) {
		s.Warnings.Add(codes.StrayFile, StrayMessage).In(s.Catalog.Folder.Path(name))
	}

	return s.Texts.withEditedBodies(s.accepted(filter, s.inScope(filter))), nil
}

func (s *Store) inScope(filter Filter) []*Entry {
	if filter.Worktrees {
		return s.Lineage.family().all
	}
	return s.Catalog.listing.Entries
}

func (s *Store) accepted(filter Filter, entries []*Entry) []*Entry {
	task := protocol.TaskName(filter.Task)
	return keep(entries, func(e *Entry) bool {
		if filter.Task != "" && e.Task != task && e.Task != filter.Task {
			return false
		}
		for _, tag := range filter.Tags {
			if !slices.ContainsFunc(e.Tags(), func(have string) bool { return strings.EqualFold(have, tag) }) {
				return false
			}
		}
		if filter.Status == StatusLive {
			return s.Lineage.IsLive(e)
		}
		return filter.Status == "" || s.Records.Status(e.ID) == filter.Status
	})
}

// WarnOfUnseen follows a [Store.Select] among whose snapshots find has found nothing. It
// says where find does find some: past the filter, in other worktrees, or in the vault.
func (s *Store) WarnOfUnseen(filter Filter, find func([]*Entry) []*Entry) {
	if narrows := filter.Status != "" || filter.Task != "" || len(filter.Tags) > 0; narrows {
		if found := find(s.inScope(filter)); len(found) > 0 {
			s.Warnings.Add(codes.FilteredOut, "the filter leaves out %s (%s): %s",
				message.Count(len(found), "handoff"), s.countByStatus(found), message.Codes(IDs(found)))
		}
	}
	if found := find(s.accepted(filter, s.Lineage.family().others)); len(found) > 0 {
		s.Warnings.Add(codes.FoundElsewhere, "other worktrees or folders of this repository have %s: %s",
			message.Count(len(found), "handoff"), message.Codes(IDs(found))).
			WithRemedy("--worktrees includes them")
	}
	if found := find(s.accepted(filter, s.Catalog.onlyInVault(s.Catalog.listing, ""))); len(found) > 0 {
		s.Warnings.Add(codes.FoundElsewhere, "the vault has %s whose file is gone: %s",
			message.Count(len(found), "handoff"), message.Codes(IDs(found))).
			WithRemedy("`handoff show ID` prints one")
	}
}

// countByStatus gives "2 open, 1 archived".
func (s *Store) countByStatus(entries []*Entry) string {
	var counts []string
	for _, status := range []Status{StatusOpen, StatusLoaded, StatusArchived} {
		if count := len(s.accepted(Filter{Status: status}, entries)); count > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", count, status))
		}
	}
	return strings.Join(counts, ", ")
}
