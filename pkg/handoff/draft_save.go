package handoff

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// save completes the draft with the facts of the workspace, stores it, and returns its prompt. It reads
// git and the work before it takes any lock.
func (d *draft) save(ctx context.Context) (*Prompt, error) {
	keys := d.resolveKeys(ctx)
	d.describeGit(ctx)
	capture := d.capture(ctx, keys)
	capture.Checks = d.Checks

	tx, err := d.Store.Begin(ctx)
	if err != nil {
		return nil, err
	}
	snap, recorded, err := tx.Add(ctx, d.Holder.ID, func() store.NewSnapshot { return d.complete(ctx, tx, capture) })
	tx.End()
	if err != nil {
		return nil, err
	}

	inherited := d.Store.Lineage.Inherited(snap, d.Outline)
	prompt := newPrompt(d.Location.Root, snap, d.Outline, inherited.GoalText(), d.options.Lang)
	prompt.Inherited = new(Inherited(inherited))
	prompt.Warnings = d.AllWarnings()
	if recorded && !d.options.NoSaveWork {
		prompt.SavedFiles = len(lists.Filter(capture.Work, changes.File.Restorable))
	}
	return prompt, nil
}

// complete adds what depends on the parent, which is chosen under the lock.
func (d *draft) complete(ctx context.Context, tx *store.Tx, capture *changes.Capture) store.NewSnapshot {
	var inherited protocol.Meta
	var lacking []changes.Path
	if parent := d.chooseParent(ctx, tx); parent != nil {
		inherited = parent.Meta
		lacking = d.compare(parent).lackingIn(ctx, &capture.State)
	}
	d.setSpec(ctx, inherited, capture)
	d.setShare(inherited, capture)
	d.warnOfUncaptured(capture)
	return store.NewSnapshot{Meta: d.Meta, Body: d.Body, Capture: capture, Lacking: lacking}
}

func (d *draft) describeGit(ctx context.Context) {
	state, err := d.Checkout.Describe(ctx)
	d.Meta.Git = state
	d.Meta.Repos = d.Checkout.DescribeMembers(ctx)

	switch {
	case errors.Is(err, git.ErrNoRepository) && len(d.Meta.Repos) == 0 && !d.options.NoSaveWork:
		d.Warnings.Add(codes.WorkUnsaved, "this folder is in no git repository, so only the notes are saved").
			WithRemedy("after `git init`, a handoff saves the files too")
	case err != nil && !errors.Is(err, git.ErrNoRepository):
		d.Warnings.Add(codes.GitUnavailable, "no git state is recorded and no work is saved: %v", err)
	}
}

// capture fingerprints the work and the key files.
func (d *draft) capture(ctx context.Context, keys []workspace.ResolvedKey) *changes.Capture {
	paths := pathsOf(keys)
	first := slices.Clone(paths)
	for _, spec := range workspace.KeysAtWrite(ctx, d.Checkout, workspace.SpecKeys(d.options.Spec)) {
		first = append(first, spec.Path)
	}

	options := changes.Options{Save: !d.options.NoSaveWork, Rank: workspace.SaveOrder(first)}
	capture, err := d.Checkout.Capture(ctx, options)
	if err != nil {
		d.Warnings.Add(codes.WorkUnsaved, "git could not tell all about the work: %v", err)
	}
	recordKeys(capture, paths)
	addKeys(capture, keys)
	return capture
}

func (d *draft) warnOfUncaptured(capture *changes.Capture) {
	if len(capture.Unsaved) > 0 {
		d.Warnings.Add(codes.WorkUnsaved,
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
		d.Warnings.Add(codes.WorkUnverified,
			"this is neither saved nor fingerprinted, so a pickup can at best say unknown:%s", message.Indented(lines))
	}
}

// chooseParent sets the draft's parent and, if the writer has not named it, its task. It returns
// nil if there is no parent that can be read.
func (d *draft) chooseParent(ctx context.Context, tx *store.Tx) *store.Snapshot {
	fromTitle := protocol.TaskName(d.Meta.Title)
	var parent *store.Entry
	switch {
	case d.options.Parent != "":
		if parent = tx.Refs.ParentByRef(ctx, d.options.Parent); parent == nil {
			d.Warnings.Add(codes.ParentUnknown, "the parent %s names no single handoff here, so none is recorded",
				message.Code(message.Line(d.options.Parent, maxNameLength))).
				WithRemedy("`handoff list` shows the ids")
		}
	case d.options.NoParent:
	case d.Meta.Task != "":
		parent = tx.Tasks.ParentInTask(ctx, d.Meta.Task)
	default:
		parent = tx.Tasks.ParentByDefault(ctx, d.Holder, d.Meta.Title)
		if parent != nil {
			d.Meta.Task = protocol.TaskName(parent.Task)
		}
	}

	fromBranch := protocol.TaskName(cmp.Or(d.Meta.Git, &protocol.Git{}).Branch)
	d.Meta.Task = cmp.Or(d.Meta.Task, fromTitle, fromBranch, "handoff")
	if parent == nil {
		d.warnOfPossibleParent(ctx, tx, fromTitle)
		return nil
	}

	d.Meta.Parent = parent.ID
	// It is no fork if the writer has named the parent, and starts a task of another name from it.
	if next := tx.Lineage.Successor(parent); next != nil && (next.Task == d.Meta.Task || d.options.Parent == "") {
		d.Warnings.Add(codes.Superseded,
			"the parent was already continued by %s, so the task forks, and inherits nothing from that one", next.ID).
			WithRemedy("if this handoff replaces it, run `handoff archive %s`", message.Arg(next.ID))
	}
	// If it cannot be read, whoever asks what the new snapshot inherits is warned.
	snap, _ := tx.Texts.Load(parent)
	return snap
}

// warnOfPossibleParent names a task that a new one may have been meant to continue.
func (d *draft) warnOfPossibleParent(ctx context.Context, tx *store.Tx, fromTitle string) {
	if d.options.NoParent || d.options.Parent != "" {
		return
	}
	held := cmp.Or(tx.Tasks.HeldBy(d.Holder), tx.Lineage.LiveOf(d.options.Recent))
	possible := cmp.Or(held, tx.Tasks.PossibleParent(ctx, fromTitle))
	if possible != nil {
		d.Warnings.Add(codes.ParentPossible,
			"this starts a new task, so it inherits no constraint from %s (%s), which nothing has continued",
			possible.ID, message.Code(message.Line(possible.Title, maxNameLength))).
			WithRemedy("if it is the same work, write it again with --parent %s, and archive this one",
				message.Arg(possible.ID))
	}
}
