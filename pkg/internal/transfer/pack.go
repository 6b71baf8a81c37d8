package transfer

import (
	"cmp"
	"context"
	"slices"

	"github.com/handoff/handoff/pkg/internal/catalog"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/keyfiles"
	"github.com/handoff/handoff/pkg/internal/problem"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/render"
	"github.com/handoff/handoff/pkg/internal/session"
	"github.com/handoff/handoff/pkg/internal/travel"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// packer gathers what leaves the machine, for a send or an export.
type packer struct {
	options SendOptions
	session *session.Session
	snap    *catalog.Snapshot
	// scratch is the carrier's. It is nil for an export from a folder with no repository.
	scratch *travel.ScratchRepo
	carrier carrier
	payload *travel.Payload
	// members are those whose commits travel, and scratches the repositories that were opened for any.
	members   []*sentRepo
	scratches []*travel.ScratchRepo

	// conversions holds what git does to each file of the work, and withheld why one must not leave.
	conversions map[work.Path]git.Conversion
	withheld    map[work.Path]string
	// leftBehind is what an export or a branch lacks.
	leftBehind []render.LeftBehind
}

func newPacker(s *session.Session, snap *catalog.Snapshot, options SendOptions) *packer {
	return &packer{
		options: options,
		session: s,
		snap:    snap,
		payload: &travel.Payload{
			Manifest:  travel.Manifest{ID: snap.ID, Created: snap.Meta.Created, Folder: s.Checkout.Folder()},
			Snapshots: map[string][]byte{},
			State:     s.Catalog.State(snap.ID, snap.Meta),
			Data:      map[string][]byte{},
			Bundles:   map[work.Path][]byte{},
		},
		conversions: map[work.Path]git.Conversion{},
		withheld:    map[work.Path]string{},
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
func (p *packer) packNotes() (err error) {
	if p.payload.Snapshots[p.snap.ID], err = storedFile(p.snap); err != nil {
		return err
	}
	p.payload.Title = p.snap.Entry.Title

	for _, e := range p.session.Catalog.Ancestors(p.snap) {
		ancestor, err := catalog.Load(e)
		if err != nil {
			return err
		}
		p.payload.Ancestors = append(p.payload.Ancestors, e.ID)
		p.payload.Snapshots[e.ID] = ancestor.Data
	}
	return nil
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

// packBase finds the recorded commit. Notes can travel without it, but work cannot.
func (p *packer) packBase(ctx context.Context) error {
	state := p.payload.State
	revision := p.snap.Meta.Git.Revision()
	if state != nil {
		revision = travel.RecordedCommit(state)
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
		p.session.Warnings.Add(codes.CommitUnknown,
			"this clone lacks the recorded commit %s, so no commits travel", git.Short(revision))
	}
	p.payload.Base = base
	return nil
}

func baseMissing(revision string) error {
	return problem.NotFound(codes.BaseMissing,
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
			p.session.Warnings.Add(codes.WorkLeftBehind,
				"a %s was under way; its files travel as they were, but not its other commits or its remaining steps",
				repo.Operation).
				WithRemedy("finish it or give it up, and write a new handoff")
		}
	}
}

// packWork loads the saved content. What is excluded keeps its fingerprint, so that
// a pickup on the other side reports it as missing.
func (p *packer) packWork(ctx context.Context) error {
	var files []work.File
	if p.payload.State != nil {
		p.dropOutsideShare()
		files = p.payload.State.Work
	} else {
		p.session.Warnings.Add(codes.NoRecords, "%s has no saved work here, so no uncommitted file travels",
			p.payload.ID).
			WithRemedy("`handoff write` saves them")
	}
	if err := p.withholdExcluded(files); err != nil {
		return err
	}
	p.withholdUnnamed(ctx, files)

	var pruned []string
	for i, f := range files {
		if f.Pruned {
			pruned = append(pruned, string(f.Path))
		}
		for _, content := range files[i].Versions() {
			content.Saved = content.Saved && p.withheld[f.Path] == ""
			if err := p.packContent(f.Path, *content); err != nil {
				return err
			}
		}
	}
	if p.payload.State != nil {
		p.dropTellingHashes(ctx)
	}
	if len(pruned) > 0 {
		p.session.Warnings.Add(codes.WorkUnsaved, "the saved copy of %s was pruned, and cannot travel",
			prose.Codes(pruned)).
			WithRemedy("`handoff write` saves the work as it is now")
	}
	return nil
}

// dropOutsideShare takes other tasks' work out of the payload, names and all.
func (p *packer) dropOutsideShare() {
	state := p.payload.State
	share := keyfiles.NewShare(p.snap.Meta.Only, state)
	inside, outside := share.Split(state.Work)
	state.Work = inside
	state.Blind = slices.DeleteFunc(state.Blind, func(spot work.BlindSpot) bool {
		return !share.Concerns(string(spot.Path))
	})
	if len(outside) > 0 {
		p.session.Warnings.Add(codes.OutsideShare, "the work in %s lies outside this task's share, and stays here",
			prose.Codes(outside))
	}
}

// withholdExcluded keeps back the files that the user excludes.
func (p *packer) withholdExcluded(files []work.File) error {
	for _, path := range p.options.Exclude {
		covered := keyfiles.Select(p.session.Location, files, work.File.Name, path)
		if len(covered) == 0 && len(p.membersAt(p.payload.State, path)) == 0 {
			return problem.NotFound(codes.NotFound,
				"%s is not part of the saved work, and only that can be excluded", prose.Code(path)).
				WithRemedy("check the path")
		}
		for _, f := range covered {
			p.withheld[f.Path] = "the sender left it out"
		}
	}
	return nil
}

// withholdUnnamed keeps back the files that `git push` would not give away as they are, unless the user names them.
func (p *packer) withholdUnnamed(ctx context.Context, files []work.File) {
	var hidden, filtered []string
	movedFrom := p.filtersOfMoved(ctx, files)
	for _, f := range files {
		// Older records name no filter, and one may have been set up since.
		now := cmp.Or(p.conversionNow(ctx, f), movedFrom(f))
		p.conversions[f.Path] = cmp.Or(now, f.Conversion)
		hasCopy := f.Saved || (f.Staged != nil && f.Staged.Saved)

		switch {
		case p.withheld[f.Path] != "":
		case !p.mayLeave(string(p.payload.State.RepoOf(f.Name()).Path)):
			p.withheld[f.Path] = "it lies in another repository"
		case !hasCopy || p.allowsFile(f):
		case now.MayEncrypt() || f.Conversion.MayEncrypt():
			p.withheld[f.Path] = "git stores it through a filter, which may encrypt it"
			filtered = append(filtered, f.Name())
		case f.Hidden:
			p.withheld[f.Path] = "git was told to overlook its edits"
			hidden = append(hidden, f.Name())
		}
	}

	if len(filtered) > 0 {
		p.session.Warnings.Add(codes.FilteredLeftBehind,
			"the edits of %s stay here: git stores them through a filter, which may encrypt them",
			prose.Codes(filtered)).
			WithRemedy("commit them, so that they travel as git stores them, or name them with --allow-secret PATH")
	}
	if len(hidden) > 0 {
		p.session.Warnings.Add(codes.HiddenLeftBehind,
			"the edits of %s stay here: git is told to overlook them, and such edits often hold passwords",
			prose.Codes(hidden)).
			WithRemedy("--allow-secret PATH sends them")
	}
}

// filtersOfMoved returns a function that gives the filter which a file was under before `git mv`, or "".
// The index then still holds what the filter made of it, and a commit would too.
func (p *packer) filtersOfMoved(ctx context.Context, files []work.File) func(work.File) git.Conversion {
	byBlob := map[string]git.Conversion{}
	for _, f := range files {
		if f.Kind == work.Absent && p.conversionNow(ctx, f).MayEncrypt() {
			byBlob[f.Base.ID] = p.conversionNow(ctx, f)
		}
	}
	delete(byBlob, "")

	return func(f work.File) git.Conversion {
		entry, _ := p.session.Checkout.Survey(ctx).Find(f.Name())
		filter := byBlob[entry.Index.ID]
		if f.Staged != nil && len(f.Staged.Blobs) > 0 {
			filter = cmp.Or(filter, byBlob[f.Staged.Blobs[0]])
		}
		return filter
	}
}

// dropTellingHashes takes out the hashes of files that git may encrypt, by which a short one could
// be guessed. Such work becomes a blind spot, and git alone compares such a key file.
func (p *packer) dropTellingHashes(ctx context.Context) {
	state := p.payload.State
	for i, f := range state.Work {
		if !f.Saved && f.SHA256 != "" && p.conversions[f.Path].MayEncrypt() {
			state.Work[i].Content = work.Content{Kind: f.Kind, Perm: f.Perm, Size: f.Size}
			why := "had edits that were not sent, as git may encrypt it"
			state.Blind = append(state.Blind, work.BlindSpot{Path: f.Path, Why: why})
		}
	}
	state.KeyFiles = slices.DeleteFunc(state.KeyFiles, func(f work.File) bool {
		return p.conversionNow(ctx, f).MayEncrypt() || p.conversions[f.Path].MayEncrypt()
	})
}

func (p *packer) conversionNow(ctx context.Context, f work.File) git.Conversion {
	return p.session.Checkout.Survey(ctx).ViewOf(f.Name()).ConversionOf(f.Name())
}

func (p *packer) packContent(path work.Path, content work.Content) error {
	if !content.Saved {
		return nil
	}
	data, err := p.session.Catalog.Object(content.SHA256)
	if err != nil {
		return problem.Refused(codes.RecordsUnreadable, "the saved copy of %s cannot be read (%w)",
			prose.Code(string(path)), err).
			WithRemedy("write a new handoff, or leave it behind with --exclude")
	}
	p.payload.Data[content.SHA256] = data
	return nil
}
