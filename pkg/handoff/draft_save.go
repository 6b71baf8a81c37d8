package handoff

import (
	"context"
	"errors"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// savedDraft is a snapshot that has just been stored.
type savedDraft struct {
	*store.Snapshot
	// Files counts the uncommitted files, deleted ones too, that restore can bring back.
	Files int
}

// Save completes the draft with the facts of the workspace, and stores it. It reads
// git and the work before it takes any lock.
func (d *draft) Save(ctx context.Context) (*savedDraft, error) {
	keys := d.resolveKeys(ctx)
	d.describeGit(ctx)
	capture := d.capture(ctx, keys)
	capture.Checks = d.Checks

	tx, err := d.session.Store.Begin(ctx)
	if err != nil {
		return nil, err
	}
	defer tx.End()

	snap, recorded, err := tx.Add(ctx, func() store.NewSnapshot { return d.complete(ctx, tx, capture) })
	if err != nil {
		return nil, err
	}

	tx.Hold(d.Holder.ID, snap.ID)
	saved := &savedDraft{Snapshot: snap}
	if recorded && !d.options.NoSaveWork {
		saved.Files = restorableFiles(capture)
	}
	return saved, nil
}

// complete adds what depends on the parent, which is chosen under the lock.
func (d *draft) complete(ctx context.Context, tx *store.Tx, capture *changes.Capture) store.NewSnapshot {
	var inherited protocol.Meta
	var lacking []changes.Path
	if parent := d.chooseParent(ctx, tx); parent != nil {
		inherited = parent.Meta
		lacking = lackingWork(ctx, d.session, parent, &capture.State)
	}
	d.setSpec(ctx, inherited, capture)
	d.setShare(inherited, capture)
	d.warnOfUncaptured(capture)
	return store.NewSnapshot{Meta: d.Meta, Body: d.Body, Capture: capture, Lacking: lacking}
}

func restorableFiles(capture *changes.Capture) (count int) {
	for _, f := range capture.Work {
		if f.Restorable() {
			count++
		}
	}
	return count
}

func (d *draft) describeGit(ctx context.Context) {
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
func (d *draft) capture(ctx context.Context, keys []workspace.ResolvedKey) *changes.Capture {
	paths := pathsOf(keys)
	first := slices.Clone(paths)
	for _, spec := range workspace.KeysAtWrite(ctx, d.session.Checkout, workspace.SpecKeys(d.options.Spec)) {
		first = append(first, spec.Path)
	}

	options := changes.Options{Save: !d.options.NoSaveWork, Rank: workspace.SaveOrder(first)}
	capture, err := d.session.Checkout.Capture(ctx, options)
	if err != nil {
		d.warnings.Add(codes.WorkUnsaved, "git could not tell all about the work: %v", err)
	}
	recordKeys(capture, paths)
	addKeys(capture, keys)
	return capture
}

func (d *draft) warnOfUncaptured(capture *changes.Capture) {
	if len(capture.Unsaved) > 0 {
		d.warnings.Add(codes.WorkUnsaved,
			"only fingerprints are kept of %s: the limits are %d MiB a file, and %d MiB and %d files a snapshot",
			message.Codes(capture.Unsaved), changes.MaxFileBytes>>20, changes.MaxSavedBytes>>20, changes.MaxSavedFiles)
	}

	// A key outside the workspace has had a warning of its own.
	var lines []string
	for _, spot := range capture.BlindSpots() {
		if spot.Why != workspace.WhyOutside {
			lines = append(lines, spot.String())
		}
	}
	if len(lines) > 0 {
		d.warnings.Add(codes.WorkUnverified,
			"this is neither saved nor fingerprinted, so a pickup can at best say unknown:%s", message.Indented(lines))
	}
}
