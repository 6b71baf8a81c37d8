package handoff

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// chooseParent sets the draft's parent and, if the writer has not named it, its task. It returns
// nil if there is no parent that can be read.
func (d *draft) chooseParent(ctx context.Context, tx *store.Tx) *store.Snapshot {
	fromTitle := protocol.TaskName(d.Meta.Title)
	var parent *store.Entry
	switch {
	case d.options.Parent != "":
		parent = d.namedParent(ctx, tx)
	case d.options.NoParent:
	case d.Meta.Task != "":
		parent = tx.Tasks.ParentInTask(ctx, d.Meta.Task)
	default:
		parent = tx.Tasks.ParentByDefault(ctx, d.Holder, d.Meta.Title)
		if parent != nil {
			d.Meta.Task = protocol.TaskName(parent.Task)
		}
	}

	d.Meta.Task = cmp.Or(d.Meta.Task, fromTitle, d.nameOfBranch(), "handoff")
	if parent == nil {
		d.warnOfPossibleParent(ctx, tx, fromTitle)
		return nil
	}

	d.Meta.Parent = parent.ID
	d.warnOfFork(tx, parent)
	// If it cannot be read, whoever asks what the new snapshot inherits is warned.
	snap, _ := tx.Texts.Load(parent)
	return snap
}

func (d *draft) nameOfBranch() string {
	if d.Meta.Git == nil {
		return ""
	}
	return protocol.TaskName(d.Meta.Git.Branch)
}

// warnOfPossibleParent names a task that a new one may have been meant to continue.
func (d *draft) warnOfPossibleParent(ctx context.Context, tx *store.Tx, fromTitle string) {
	if d.options.NoParent || d.options.Parent != "" {
		return
	}
	possible := cmp.Or(tx.Tasks.HeldBy(d.Holder), tx.Lineage.LiveOf(d.options.Recent), tx.Tasks.PossibleParent(ctx, fromTitle))
	if possible != nil {
		d.warnings.Add(codes.ParentPossible,
			"this starts a new task, so it inherits no constraint from %s (%s), which nothing has continued",
			possible.ID, message.Code(message.Line(possible.Title, maxNameLength))).
			WithRemedy("if it is the same work, write it again with --parent %s, and archive this one",
				message.Arg(possible.ID))
	}
}

func (d *draft) namedParent(ctx context.Context, tx *store.Tx) *store.Entry {
	parent := tx.Refs.ParentByRef(ctx, d.options.Parent)
	if parent == nil {
		d.warnings.Add(codes.ParentUnknown, "the parent %s names no single handoff here, so none is recorded",
			message.Code(message.Line(d.options.Parent, maxNameLength))).
			WithRemedy("`handoff list` shows the ids")
	}
	return parent
}

// warnOfFork is silent if the writer has named the parent, and starts a task of another name from it.
func (d *draft) warnOfFork(tx *store.Tx, parent *store.Entry) {
	successor := tx.Lineage.Successor(parent)
	if successor != nil && (successor.Task == d.Meta.Task || d.options.Parent == "") {
		d.warnings.Add(codes.Superseded,
			"the parent was already continued by %s, so the task forks, and inherits nothing from that one",
			successor.ID).
			WithRemedy("if this handoff replaces it, run `handoff archive %s`", message.Arg(successor.ID))
	}
}

// setSpec records the spec that was given, or else the parent's, and fingerprints it if it
// is a file.
func (d *draft) setSpec(ctx context.Context, parent protocol.Meta, capture *changes.Capture) {
	spec := d.options.Spec
	if strings.TrimSpace(spec) == "" {
		spec = specOf(parent)
	}
	d.Meta.Spec = d.field("spec", spec, maxTextLength)
	d.addSpec(ctx, capture)
}

// specOf returns a snapshot's spec. A full path into its workspace becomes a relative one,
// as the task may go on in another worktree.
func specOf(meta protocol.Meta) string {
	written := workspace.Location{Root: meta.Workspace}
	if relative, inside := written.Relative(meta.Spec); inside && filepath.IsAbs(meta.Spec) {
		return relative
	}
	return meta.Spec
}
