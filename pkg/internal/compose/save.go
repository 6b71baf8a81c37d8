package compose

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/handoff/handoff/pkg/internal/catalog"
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
	d.describeGit(ctx)
	capture := d.capture(ctx)

	// A name that comes from the branch does not say that two handoffs are one task.
	namedTask := d.Meta.Task
	if namedTask == "" && d.Meta.Git != nil {
		d.Meta.Task = protocol.TaskName(d.Meta.Git.Branch)
	}
	d.Meta.Task = cmp.Or(d.Meta.Task, "handoff")

	tx, err := d.session.Catalog.Begin(ctx)
	if err != nil {
		return nil, err
	}
	defer tx.End()

	snap, recorded, err := tx.Add(func() catalog.NewSnapshot {
		parent := d.chooseParent(ctx, tx, namedTask)
		d.setSpec(ctx, parent, capture)
		d.setShare(parent, capture)
		d.warnOfUncaptured(capture)
		return catalog.NewSnapshot{Meta: d.Meta, Body: d.Body, Capture: capture}
	})
	if err != nil {
		return nil, err
	}

	saved := &Saved{Snapshot: snap}
	if recorded && !d.options.NoSaveWork {
		saved.Files = restorableFiles(capture)
	}
	return saved, nil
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
	if err != nil && !errors.Is(err, git.ErrNoRepository) {
		d.warnings.Add(codes.GitUnavailable, "no git state is recorded and no work is saved: %v", err)
	}
	d.Meta.Git = state
}

// capture fingerprints the work and the key files.
func (d *Draft) capture(ctx context.Context) *work.Capture {
	keys, files := d.resolveKeys(ctx)
	capture, err := d.session.Checkout.Capture(ctx, !d.options.NoSaveWork)
	if err != nil {
		d.warnings.Add(codes.WorkUnsaved, "staged content could not be read: %v", err)
	}
	capture.Keys = keys
	capture.AddKeyFiles(d.session.Checkout.Tree(ctx), files)
	return capture
}

func (d *Draft) warnOfUncaptured(capture *work.Capture) {
	if len(capture.Unsaved) > 0 {
		d.warnings.Add(codes.WorkUnsaved,
			"only fingerprints are kept of %s: the limits are %d MiB a file, and %d MiB and %d files a snapshot",
			prose.Codes(capture.Unsaved), work.MaxFileBytes>>20, work.MaxSavedBytes>>20, work.MaxSavedFiles)
	}
	if len(capture.Unverified) > 0 {
		d.warnings.Add(codes.WorkUnverified,
			"neither saved nor fingerprinted, as nested repositories, unreadable or past %d MiB of hashing: %s",
			work.MaxHashedBytes>>20, prose.Codes(capture.Unverified))
	}
}

// pathRole is the part that a path plays in a snapshot, with the codes of its warnings.
type pathRole struct {
	name                        string
	ambiguous, outside, ignored codes.Code
}

var (
	keyFileRole = pathRole{
		name:      "key file",
		ambiguous: codes.KeyFileAmbiguous,
		outside:   codes.KeyFileOutside,
		ignored:   codes.KeyFileIgnored,
	}
	specRole = pathRole{
		name:      "spec",
		ambiguous: codes.SpecAmbiguous,
		outside:   codes.SpecOutside,
		ignored:   codes.SpecIgnored,
	}
)

// resolveKeys returns the body's key files as resolved, and the files to fingerprint for them.
func (d *Draft) resolveKeys(ctx context.Context) (keys []work.Path, files []string) {
	refs := keyfiles.Written(d.Outline)
	for i, resolved := range keyfiles.AtWrite(ctx, d.session.Checkout, refs) {
		files = append(files, resolved.Files...)
		d.warnOfPath(keyFileRole, refs[i].Path, d.inputLine(refs[i].Line), resolved)
		if key := work.Path(resolved.Path); resolved.InWorkspace() && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys, files
}

// warnOfPath warns of a path that will not be compared, or will not reach another clone.
func (d *Draft) warnOfPath(role pathRole, written string, line int, resolved keyfiles.Resolved) {
	file := d.options.File
	switch {
	case resolved.Kind == keyfiles.Ambiguous:
		d.warnings.Add(role.ambiguous, "several files match the %s %s, so none is compared as one",
			role.name, prose.Code(written)).
			At(file, line).
			WithRemedy("give its path from the workspace's top")
	case resolved.Kind == keyfiles.Outside:
		d.warnings.Add(role.outside, "the %s %s lies outside the workspace, so it is neither compared nor sent along",
			role.name, prose.Code(written)).
			At(file, line)
	case resolved.Ignored:
		d.warnings.Add(role.ignored, "git ignores the %s %s, so it is not saved and another clone will lack it",
			role.name, prose.Code(resolved.Path)).
			At(file, line)
	}
}
