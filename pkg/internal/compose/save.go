package compose

import (
	"context"
	"errors"
	"slices"

	"github.com/handoff/handoff/pkg/internal/catalog"
	"github.com/handoff/handoff/pkg/internal/compare"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/keyfiles"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Saved is a snapshot that has just been stored.
type Saved struct {
	*catalog.Snapshot
	// Files counts the uncommitted files, deleted ones too, that restore can bring back.
	Files int
}

// Save completes the draft with the facts of the workspace, and stores it. It reads
// git and the work before it takes any lock.
func (d *Draft) Save(ctx context.Context) (*Saved, error) {
	keys := d.resolveKeys(ctx)
	d.describeGit(ctx)
	capture := d.capture(ctx, keys)
	capture.Checks = d.Checks

	tx, err := d.session.Catalog.Begin(ctx)
	if err != nil {
		return nil, err
	}
	defer tx.End()

	snap, recorded, err := tx.Add(ctx, func() catalog.NewSnapshot { return d.complete(ctx, tx, capture) })
	if err != nil {
		return nil, err
	}

	tx.Hold(d.Holder.ID, snap.ID)
	saved := &Saved{Snapshot: snap}
	if recorded && !d.options.NoSaveWork {
		saved.Files = restorableFiles(capture)
	}
	return saved, nil
}

// complete adds what depends on the parent, which is chosen under the lock.
func (d *Draft) complete(ctx context.Context, tx *catalog.Tx, capture *work.Capture) catalog.NewSnapshot {
	var inherited protocol.Meta
	var lacking []work.Path
	if parent := d.chooseParent(ctx, tx); parent != nil {
		inherited = parent.Meta
		lacking = compare.Lacking(ctx, d.session, parent, &capture.State)
	}
	d.setSpec(ctx, inherited, capture)
	d.setShare(inherited, capture)
	d.warnOfUncaptured(capture)
	return catalog.NewSnapshot{Meta: d.Meta, Body: d.Body, Capture: capture, Lacking: lacking}
}

func restorableFiles(capture *work.Capture) (count int) {
	for _, f := range capture.Work {
		if f.Restorable() {
			count++
		}
	}
	return count
}

func (d *Draft) describeGit(ctx context.Context) {
	state, err := d.session.Checkout.Describe(ctx)
	d.Meta.Git = state
	d.Meta.Repos = d.session.Checkout.DescribeMembers(ctx)

	switch {
	case errors.Is(err, git.ErrNoRepository) && len(d.Meta.Repos) == 0 && !d.options.NoSaveWork:
		d.warnings.Add(codes.WorkUnsaved, "this folder is in no git repository, so only the notes are saved").
			WithRemedy("after `git init`, a handoff saves the files too")
	case err != nil && !errors.Is(err, git.ErrNoRepository):
		d.warnings.Add(codes.GitUnavailable, "no git state is recorded and no work is saved: %v", err)
	}
}

// capture fingerprints the work and the key files.
func (d *Draft) capture(ctx context.Context, keys []keyfiles.Resolved) *work.Capture {
	paths := pathsOf(keys)
	first := slices.Clone(paths)
	for _, spec := range keyfiles.AtWrite(ctx, d.session.Checkout, keyfiles.OfSpec(d.options.Spec)) {
		first = append(first, spec.Path)
	}

	options := work.Options{Save: !d.options.NoSaveWork, Rank: keyfiles.Ranking(first)}
	capture, err := d.session.Checkout.Capture(ctx, options)
	if err != nil {
		d.warnings.Add(codes.WorkUnsaved, "git could not tell all about the work: %v", err)
	}
	recordKeys(capture, paths)
	addKeys(capture, keys)
	return capture
}

func (d *Draft) warnOfUncaptured(capture *work.Capture) {
	if len(capture.Unsaved) > 0 {
		d.warnings.Add(codes.WorkUnsaved,
			"only fingerprints are kept of %s: the limits are %d MiB a file, and %d MiB and %d files a snapshot",
			prose.Codes(capture.Unsaved), work.MaxFileBytes>>20, work.MaxSavedBytes>>20, work.MaxSavedFiles)
	}

	// A key outside the workspace has had a warning of its own.
	var lines []string
	for _, spot := range capture.BlindSpots() {
		if spot.Why != keyfiles.WhyOutside {
			lines = append(lines, spot.String())
		}
	}
	if len(lines) > 0 {
		d.warnings.Add(codes.WorkUnverified,
			"this is neither saved nor fingerprinted, so a pickup can at best say unknown:%s", prose.Indented(lines))
	}
}
