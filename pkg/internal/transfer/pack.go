package transfer

import (
	"context"
	"slices"

	"github.com/handoff/handoff/pkg/internal/catalog"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/keyfiles"
	"github.com/handoff/handoff/pkg/internal/problem"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/travel"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// pack gathers the payload, and commits it in the scratch repository.
func (s *Sending) pack(ctx context.Context, snap *catalog.Snapshot) error {
	stored, err := storedFile(snap)
	if err != nil {
		return err
	}
	s.payload = &travel.Payload{
		Manifest: travel.Manifest{
			ID:      snap.ID,
			Created: snap.Meta.Created,
			Title:   snap.Entry.Title,
			Folder:  s.session.Checkout.Folder(),
		},
		Snapshots: map[string][]byte{snap.ID: stored},
		State:     s.session.Catalog.State(snap.ID, snap.Meta),
		Data:      map[string][]byte{},
		Bundles:   map[work.Path][]byte{},
	}

	if err := s.packAncestors(snap); err != nil {
		return err
	}
	if err := s.packBase(ctx, snap); err != nil {
		return err
	}
	if err := s.checkNamedMembers(s.payload.State); err != nil {
		return err
	}
	if err := s.packWork(snap.Meta.Only); err != nil {
		return err
	}
	if err := s.packMembers(ctx, snap.Meta.Only); err != nil {
		return err
	}

	commit, err := s.scratch.Commit(s.payload)
	s.offer = travel.Offer{ID: snap.ID, Commit: commit}
	return err
}

// storedFile returns the bytes of the snapshot's own file, which are what travels. It
// refuses if those are not the text that the REF stood for.
func storedFile(snap *catalog.Snapshot) ([]byte, error) {
	if err := snap.RequireStored(); err != nil {
		return nil, err
	}
	own, err := catalog.Load(snap.Entry)
	if err != nil {
		return nil, err
	}

	if own.Kind != protocol.KindSnapshot || snap.Entry.Damaged() {
		return nil, problem.Refused(codes.SnapshotDamaged, "%s is not a snapshot that can be sent", own.Path).
			WithRemedy("`handoff verify` says why")
	}
	if !catalog.SameText(own.Data, snap.Data) {
		return nil, problem.Refused(codes.LatestAmended, "latest.md was amended after %s was written", snap.ID).
			WithRemedy("`handoff prompt` saves it as a snapshot to send, or give the id to send it as it was")
	}
	return own.Data, nil
}

func (s *Sending) packAncestors(snap *catalog.Snapshot) error {
	for _, e := range s.session.Catalog.Ancestors(snap) {
		ancestor, err := catalog.Load(e)
		if err != nil {
			return err
		}
		s.payload.Ancestors = append(s.payload.Ancestors, e.ID)
		s.payload.Snapshots[e.ID] = ancestor.Data
	}
	return nil
}

// packBase finds the recorded commit. Notes can travel without it, but work cannot.
func (s *Sending) packBase(ctx context.Context, snap *catalog.Snapshot) error {
	state := s.payload.State
	revision := snap.Meta.Git.Revision()
	if state != nil {
		revision = travel.RecordedCommit(state)
	}
	if revision == "" {
		return nil
	}

	base, err := s.scratch.ResolveCommit(ctx, revision)
	switch {
	case err != nil:
		return err
	case base == "" && state != nil:
		return baseMissing(revision)
	case base == "":
		s.session.Warnings.Add(codes.CommitUnknown,
			"this clone lacks the recorded commit %s, so no commits travel", git.Short(revision))
	}
	s.payload.Base = base
	return nil
}

func baseMissing(revision string) error {
	return problem.NotFound(codes.BaseMissing,
		"this clone no longer has commit %s, which the work builds on", git.Short(revision)).
		WithRemedy("fetch it, or write a new handoff")
}

// packWork loads the saved content. What is excluded keeps its fingerprint, so that
// a pickup on the other side reports it as missing.
func (s *Sending) packWork(only []string) error {
	var files []work.File
	if s.payload.State != nil {
		s.dropOutsideShare(only)
		files = s.payload.State.Work
	} else {
		s.session.Warnings.Add(codes.NoRecords, "%s has no saved work here, so no uncommitted file travels",
			s.payload.ID).
			WithRemedy("`handoff write` saves them")
	}
	excluded, err := s.excluded(files)
	if err != nil {
		return err
	}

	var pruned []string
	for i, f := range files {
		if f.Pruned {
			pruned = append(pruned, string(f.Path))
		}
		for _, content := range files[i].Versions() {
			content.Saved = content.Saved && !excluded[f.Path]
			if err := s.packContent(f.Path, *content); err != nil {
				return err
			}
		}
	}
	if len(pruned) > 0 {
		s.session.Warnings.Add(codes.WorkUnsaved, "the saved copy of %s was pruned, and cannot travel",
			prose.Codes(pruned)).
			WithRemedy("`handoff write` saves the work as it is now")
	}
	return nil
}

// dropOutsideShare takes other tasks' work out of the payload, names and all.
func (s *Sending) dropOutsideShare(only []string) {
	state := s.payload.State
	share := keyfiles.NewShare(only, state)
	inside, outside := share.Split(state.Work)
	state.Work = inside
	state.Blind = slices.DeleteFunc(state.Blind, func(spot work.BlindSpot) bool {
		return !share.Concerns(string(spot.Path))
	})
	if len(outside) > 0 {
		s.session.Warnings.Add(codes.OutsideShare, "the work in %s lies outside this task's share, and stays here",
			prose.Codes(outside))
	}
}

// excluded returns the files whose content stays behind: those that the user excludes, and those
// that leave only if the user names them.
func (s *Sending) excluded(files []work.File) (map[work.Path]bool, error) {
	excluded := map[work.Path]bool{}
	for _, path := range s.options.Exclude {
		covered := keyfiles.Select(s.session.Location, files, work.File.Name, path)
		if len(covered) == 0 && len(s.membersAt(s.payload.State, path)) == 0 {
			return nil, problem.NotFound(codes.NotFound,
				"%s is not part of the saved work, and only that can be excluded", prose.Code(path)).
				WithRemedy("check the path")
		}
		for _, f := range covered {
			excluded[f.Path] = true
		}
	}

	var hidden []string
	for _, f := range files {
		switch {
		case !s.mayLeave(string(s.payload.State.RepoOf(f.Name()).Path)):
			excluded[f.Path] = true
		case f.Hidden && f.Saved && !excluded[f.Path] && !s.allowsFile(f):
			excluded[f.Path] = true
			hidden = append(hidden, f.Name())
		}
	}
	if len(hidden) > 0 {
		s.session.Warnings.Add(codes.HiddenLeftBehind,
			"the edits of %s stay here: git is told to overlook them, and such edits often hold passwords",
			prose.Codes(hidden)).
			WithRemedy("--allow-secret PATH sends them")
	}
	return excluded, nil
}

func (s *Sending) packContent(path work.Path, content work.Content) error {
	if !content.Saved {
		return nil
	}
	data, err := s.session.Catalog.Object(content.SHA256)
	if err != nil {
		return problem.Refused(codes.RecordsUnreadable, "the saved copy of %s cannot be read (%w)",
			prose.Code(string(path)), err).
			WithRemedy("write a new handoff, or leave it behind with --exclude")
	}
	s.payload.Data[content.SHA256] = data
	return nil
}
