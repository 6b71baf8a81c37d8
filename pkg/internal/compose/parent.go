package compose

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/handoff/handoff/pkg/internal/catalog"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// chooseParent sets the draft's parent, and returns that. It returns nil if there is none
// that can be read. The task is empty if the writer has not named it.
func (d *Draft) chooseParent(ctx context.Context, tx *catalog.Tx, task string) *catalog.Snapshot {
	var parent *store.Entry
	switch {
	case d.options.Parent != "":
		parent = d.namedParent(ctx, tx)
	case task != "" && !d.options.NoParent:
		parent = tx.ParentInTask(ctx, task)
	}
	if parent == nil {
		return nil
	}

	d.Meta.Parent = parent.ID
	snap, err := tx.Load(parent)
	if err != nil {
		// Whoever asks what the new snapshot inherits is warned of this.
		return nil
	}
	return snap
}

func (d *Draft) namedParent(ctx context.Context, tx *catalog.Tx) *store.Entry {
	parent := tx.ParentByRef(ctx, d.options.Parent)
	if parent == nil {
		d.warnings.Add(codes.ParentUnknown, "the parent %s names no single handoff here, so none is recorded",
			prose.Code(prose.Line(d.options.Parent, maxNameLength))).
			WithRemedy("`handoff list` shows the ids")
		return nil
	}

	if successor := tx.Successor(parent); successor != nil && successor.Task == d.Meta.Task {
		d.warnings.Add(codes.Superseded,
			"the parent was already continued by %s, so the task forks, and inherits nothing from that one",
			successor.ID).
			WithRemedy("if this handoff replaces it, run `handoff archive %s`", prose.Arg(successor.ID))
	}
	return parent
}

// setSpec records the spec that was given, or else the parent's, and fingerprints it if it
// is a file.
func (d *Draft) setSpec(ctx context.Context, parent protocol.Meta, capture *work.Capture) {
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
