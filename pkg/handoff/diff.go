package handoff

import (
	"context"

	"github.com/handoff/handoff/pkg/internal/git/patch"
	"github.com/handoff/handoff/protocol"
)

// Diff is what has changed in the files between a handoff and now.
type Diff struct {
	ID string `json:"id"`
	// Files are sorted by path.
	Files []FileDiff `json:"files"`
	// Warnings say what could not be compared.
	Warnings []protocol.Finding `json:"warnings"`
}

// FileDiff is the change to one file.
type FileDiff struct {
	Path string `json:"path"`
	// Change is "added", "deleted" or "modified".
	Change string `json:"change"`
	// Added and Removed count lines. They are zero where Note says why the
	// lines are not shown, as for a binary file.
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	Note    string `json:"note,omitempty"`
	// Patch is a unified diff in git's style, with secrets replaced by a marker.
	Patch string `json:"patch"`
}

// DiffOptions narrow a diff.
type DiffOptions struct {
	// Paths limits it to these files and folders. One that matches nothing is an error.
	Paths []string
	// IgnoreSpace takes lines that differ only in white space for equal.
	IgnoreSpace bool
}

// Diff compares the files as they were at a handoff, uncommitted work included,
// with the files now, whether the changes since are committed or not.
func (w *Workspace) Diff(ctx context.Context, ref string, opts DiffOptions) (_ *Diff, err error) {
	defer toPublicError(ctx, &err)
	s, snap, err := openRef(ctx, w.reading().WithStatus(), ref)
	if err != nil {
		return nil, err
	}
	defer s.Close()

	files, err := diffOf(ctx, s, snap, diffOptions(opts))
	if err != nil {
		return nil, err
	}
	return &Diff{
		ID:       snap.ID,
		Files:    convert(files, func(f patch.File) FileDiff { return FileDiff(f) }),
		Warnings: s.AllWarnings(),
	}, nil
}
