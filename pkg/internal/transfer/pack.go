package transfer

import (
	"cmp"
	"context"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/render"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/pkg/internal/workspace/drift"
	"github.com/handoff/handoff/protocol/codes"
)

// packer gathers what leaves the machine, for a send or an export.
type packer struct {
	options SendOptions
	site    *Site
	snap    *store.Snapshot
	// chain is the snapshot and then its ancestors. An export has only the first.
	chain []*store.Snapshot
	// drift is how the workspace stands to the handoff.
	drift *drift.Report
	// scratch is the carrier's. It is nil for an export from a folder with no repository.
	scratch *scratchRepo
	carrier carrier
	payload *payload
	// members are those whose commits travel, and scratches the repositories that were opened for any.
	members   []*sentRepo
	scratches []*scratchRepo

	// conversions holds what git does to each file of the work, and withheld why one must not leave.
	conversions map[string]git.Conversion
	withheld    map[changes.Path]string
	// saved holds, by hash, the saved content that can be read, also of the files that stay.
	saved map[string][]byte
	// roots are the folders that [packer.withoutPaths] makes relative. It is nil until they are needed.
	roots []string
	// leftBehind is what an export or a branch lacks.
	leftBehind []render.LeftBehind
}

func newPacker(s *Site, snap *store.Snapshot, options SendOptions) *packer {
	return &packer{
		options: options,
		site:    s,
		snap:    snap,
		payload: &payload{
			payloadManifest: payloadManifest{ID: snap.ID, Created: snap.Meta.Created, Folder: s.Checkout.Folder()},
			Snapshots:       map[string][]byte{},
			State:           s.Store.Catalog.State(snap.ID, snap.Meta),
			Data:            map[string][]byte{},
			Bundles:         map[changes.Path][]byte{},
		},
		chain:    []*store.Snapshot{snap},
		saved:    map[string][]byte{},
		withheld: map[changes.Path]string{},
	}
}

// Close removes the temporary files.
func (p *packer) Close() {
	for _, scratch := range append(p.scratches, p.scratch) {
		if scratch != nil {
			scratch.Close()
		}
	}
}

// packNotes adds the snapshot and its ancestors.
func (p *packer) packNotes() error {
	if err := p.snap.RequireStored(); err != nil {
		return err
	}
	own, err := p.site.Store.Texts.Load(p.snap.Entry)
	if err != nil {
		return err
	}
	if !store.IsSameSnapshot(own.Snapshot, p.snap.Snapshot) {
		return message.Refused(codes.SnapshotDamaged, "%s is not a snapshot that can be sent", p.snap.Path).
			WithRemedy("`handoff verify` says why")
	}
	p.payload.Title = cmp.Or(p.snap.Meta.Title, p.snap.Entry.Title)
	p.payload.Snapshots[p.snap.ID] = p.snap.Data

	for _, e := range p.site.Store.Lineage.Ancestors(p.snap) {
		ancestor, err := p.site.Store.Texts.Load(e)
		if err != nil {
			return err
		}
		p.chain = append(p.chain, ancestor)
		p.payload.Ancestors = append(p.payload.Ancestors, e.ID)
		p.payload.Snapshots[e.ID] = ancestor.Data
	}
	return nil
}

// packBase finds the recorded commit. Notes can travel without it, but work cannot.
func (p *packer) packBase(ctx context.Context) error {
	state := p.payload.State
	revision := p.snap.Meta.Git.Revision()
	if state != nil {
		revision = recordedCommit(state)
	}
	if revision == "" {
		return nil
	}

	base, err := p.scratch.ResolveCommit(ctx, revision)
	switch {
	case err != nil:
		return err
	case base == "" && state != nil:
		return baseMissing(revision)
	case base == "":
		p.site.Warnings.Add(codes.CommitUnknown,
			"this clone lacks the recorded commit %s, so no commits travel", git.Short(revision))
	}
	p.payload.Base = base
	return nil
}

func baseMissing(revision string) error {
	return message.NotFound(codes.BaseMissing,
		"this clone no longer has commit %s, which the work builds on", git.Short(revision)).
		WithRemedy("fetch it, or write a new handoff")
}

// warnOfOperation says that a rebase, a merge or the like cannot be taken along.
func (p *packer) warnOfOperation() {
	if p.payload.State == nil {
		return
	}
	for _, repo := range p.repos() {
		if repo.Operation != "" {
			p.site.Warnings.Add(codes.WorkLeftBehind,
				"a %s was under way; its files travel as they were, but not its other commits or its remaining steps",
				repo.Operation).
				WithRemedy("finish it or give it up, and write a new handoff")
		}
	}
}

// packWork loads the saved content. What is withheld keeps its name, so that
// a pickup on the other side reports it as missing.
func (p *packer) packWork(ctx context.Context) error {
	state := p.payload.State
	if err := p.checkNamedMembers(state); err != nil {
		return err
	}
	if state == nil {
		if err := p.site.Store.Records.Err(); err != nil {
			return message.Refused(codes.RecordsUnreadable, "its saved work cannot be read: %w", err)
		}
		p.site.Warnings.Add(codes.NoRecords, "%s has no saved work here, so no uncommitted file travels",
			p.payload.ID).
			WithRemedy("`handoff write` saves them")
		return p.withholdExcluded(nil)
	}

	state.ForgetStashes()
	p.dropOutsideShare()
	if err := p.withholdExcluded(state.Work); err != nil {
		return err
	}
	p.dropIgnoredMembers(ctx)
	if err := p.readConversions(ctx, state); err != nil {
		return err
	}
	if err := p.loadSaved(state.Work); err != nil {
		return err
	}
	p.withholdUnnamed(ctx, state.Work)

	for i, f := range state.Work {
		for _, content := range state.Work[i].Versions() {
			content.Saved = content.Saved && p.withheld[f.Path] == ""
			if content.Saved {
				p.payload.Data[content.SHA256] = p.saved[content.SHA256]
			}
		}
	}
	p.dropTellingHashes(ctx)
	return nil
}

// loadSaved fails on a damaged copy that the user has not excluded, and warns of those that were pruned.
func (p *packer) loadSaved(files []changes.File) error {
	var pruned []string
	for _, f := range files {
		if f.Pruned {
			pruned = append(pruned, f.Name())
		}
		for _, content := range f.Versions() {
			if !content.Saved {
				continue
			}
			data, err := p.site.Store.Records.Object(content.SHA256)
			if err != nil && p.withheld[f.Path] == "" {
				return message.Refused(codes.RecordsUnreadable, "the saved copy of %s cannot be read (%w)",
					message.Code(f.Name()), err).
					WithRemedy("write a new handoff, or leave it behind with --exclude")
			}
			p.saved[content.SHA256] = data
		}
	}
	if len(pruned) > 0 {
		p.site.Warnings.Add(codes.WorkUnsaved, "the saved copy of %s was pruned, and cannot travel",
			message.Codes(pruned)).
			WithRemedy("`handoff write` saves the work as it is now")
	}
	return nil
}

// dropOutsideShare takes other tasks' work out of the payload, names and all.
func (p *packer) dropOutsideShare() {
	state := p.payload.State
	share := workspace.NewShare(p.snap.Meta.Only, state)
	inside, outside := share.Split(state.Work)
	state.Work = inside
	state.Blind = slices.DeleteFunc(state.Blind, func(spot changes.BlindSpot) bool {
		return !share.Concerns(string(spot.Path))
	})
	if len(outside) > 0 {
		p.site.Warnings.Add(codes.OutsideShare, "the work in %s lies outside this task's share, and stays here",
			message.Codes(outside))
	}
}
