package handoff

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/git/patch"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/pkg/internal/workspace/drift"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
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
type FileDiff = protocol.FileDiff

// DiffOptions narrow a diff.
type DiffOptions struct {
	// Paths limits it to these files and folders. One that matches nothing is an error.
	Paths []string
	// IgnoreSpace takes lines that differ only in white space for equal.
	IgnoreSpace bool
}

// Diff compares the files as they were at a handoff, uncommitted work included,
// with the files now, whether the changes since are committed or not.
func (w *Workspace) Diff(ctx context.Context, ref string, opts DiffOptions) (*Diff, error) {
	return run(ctx, w, purpose{Ref: ref, Loads: true, Enclosing: true, Status: true}, func(s *session) (*Diff, error) {
		files, err := s.compare(s.Snapshot).diff(ctx, opts)
		if err != nil {
			return nil, err
		}
		return &Diff{ID: s.Snapshot.ID, Files: orEmpty(files), Warnings: s.AllWarnings()}, nil
	})
}

// diffBatch is how many files' old content is in memory at a time.
const diffBatch = 100

// diff returns the files that differ between a snapshot and now, sorted by path. It
// warns of what could not be compared.
func (c *comparison) diff(ctx context.Context, options DiffOptions) (files []FileDiff, err error) {
	report, err := c.Drift(ctx)
	if err != nil {
		return nil, err
	}
	changed := slices.Sorted(maps.Keys(report.Before))
	wanted, err := c.resolvePaths(ctx, changed, options.Paths)
	if err != nil {
		return nil, err
	}
	for _, f := range report.Findings {
		if f.Severity == protocol.SeverityWarning && wanted.Concerns(f.Path) {
			c.Warnings.Include(f)
		}
	}

	survey := c.Checkout.Survey(ctx)
	changed = slices.DeleteFunc(changed, func(path string) bool { return !wanted.Holds(path) })
	for paths := range slices.Chunk(changed, diffBatch) {
		old := oldContent{survey: survey, blobs: map[string][]byte{}, load: c.Store.Records.Object}
		if err := old.read(ctx, paths, report.Before); err != nil {
			return nil, message.Environment(codes.GitUnavailable, "the old content cannot be read: %w", err)
		}
		for _, path := range paths {
			now := currentSide(survey.Tree, path)
			then := old.side(path, report.Before[path], now)
			if file, differs := patch.Make(path, then, now, options.IgnoreSpace); differs {
				files = append(files, file)
			}
		}
	}
	return files, nil
}

// resolvePaths returns the part of the workspace that paths from the command line stand for, which
// for none is all of it. It fails if one neither exists nor covers a file of the handoff or a changed one.
func (c *comparison) resolvePaths(ctx context.Context, changed, given []string) (workspace.Share, error) {
	if len(given) == 0 {
		return workspace.Share{}, nil
	}
	known := slices.Clone(changed)
	if c.state != nil {
		known = append(known, changes.Names(c.state.Work)...)
	}

	tree := c.Checkout.Survey(ctx).Tree
	isThere := func(name string) bool {
		exists := changes.Safe(name) && (tree.IsFolder(name) || tree.Look(name).Kind != changes.Absent)
		return name == "." || exists || slices.ContainsFunc(known, workspace.NewKeySet([]string{name}).Covers)
	}

	var names []string
	for _, path := range given {
		readings := workspace.Readings(c.Location, known, path)
		at := slices.IndexFunc(readings, isThere)
		if at < 0 {
			return workspace.Share{}, message.NotFound(codes.PathUnmatched,
				"%s matches no file, now or at the handoff", message.Code(path)).
				WithRemedy("`handoff diff --stat` lists what has changed")
		}
		names = append(names, readings[at])
	}
	return workspace.NewShare(names, nil), nil
}

// oldContent holds what some files were at the handoff: in git's blobs, or as saved work.
type oldContent struct {
	survey *changes.Survey
	blobs  map[string][]byte
	load   changes.Loader
	// conversions holds what git does to the files as it stores them.
	conversions map[string]git.Conversion
}

// read gets the blobs of some files, each from its own repository. Without git, which is
// already a warning, the saved work is still compared.
func (o *oldContent) read(ctx context.Context, paths []string, before map[string]drift.Before) (err error) {
	if o.conversions, err = o.survey.Conversions(ctx, paths); err != nil {
		return err
	}
	ids := map[*git.View][]string{}
	for _, path := range paths {
		if view := o.survey.ViewOf(path); view.State != nil {
			ids[view] = append(ids[view], blobsOf(before[path])...)
		}
	}

	keep := func(id string, data []byte) { o.blobs[id] = data }
	for view, blobs := range ids {
		if err := view.Blobs(ctx, blobs, changes.MaxFileBytes, keep); err != nil {
			return err
		}
	}
	return nil
}

// blobsOf lists the blobs that may hold a file's old content. A key file that had no
// uncommitted changes has a fingerprint, but its content is only in a commit.
func blobsOf(before drift.Before) []string {
	switch {
	case before.Content != nil && !before.Content.Saved:
		return before.Content.Blobs
	case before.Content == nil && before.Object.ID != "" && before.Object.Mode != git.Submodule:
		return []string{before.Object.ID}
	}
	return nil
}

func (o *oldContent) side(path string, before drift.Before, now patch.Side) patch.Side {
	if content := before.Content; content != nil {
		side := patch.Side{Mode: content.Mode(), Data: o.bytesOf(*content)}
		switch {
		case side.Data != nil, content.Kind == changes.Absent:
		case content.Pruned:
			side.Missing = "the saved copy of its content at the handoff was pruned"
		default:
			side.Missing = "its content at the handoff was not saved"
		}
		return side
	}

	side := patch.Side{Mode: before.Object.Mode, Data: o.blobs[before.Object.ID]}
	switch {
	case side.Mode == git.Submodule:
		side.Missing = "it is a submodule"
	case side.Mode != 0 && o.conversions[path] != "":
		side.Missing = "git stores its old content in another form"
	case side.Mode != 0 && side.Data == nil:
		side.Missing = "the old content is too large, or not in this clone"
	}

	// Without the line ends of the checkout every line would differ, unless those are all that has changed.
	if converted := patch.AsCheckedOut(side.Data, now.Data); !bytes.Equal(converted, now.Data) {
		side.Data = converted
	}
	return side
}

// bytesOf returns nil if the content is neither saved nor in a blob.
func (o *oldContent) bytesOf(content changes.Content) []byte {
	if content.Saved {
		if data, err := o.load(content.SHA256); err == nil {
			return data
		}
	}
	for i, id := range content.Blobs {
		data, found := o.blobs[id]
		// The first id is that of the exact bytes, and the second has LF for CRLF.
		if found && i > 0 {
			return patch.WithCRLF(data)
		}
		if found {
			return data
		}
	}
	return nil
}

func currentSide(tree *changes.Tree, path string) patch.Side {
	now := tree.Look(path)
	if now.Kind == changes.Absent {
		return patch.Side{}
	}
	data, err := tree.Read(path)
	if err != nil {
		missing := fmt.Sprintf("it is past %d MiB or cannot be read", changes.MaxFileBytes>>20)
		return patch.Side{Mode: now.Mode(), Missing: missing}
	}
	return patch.Side{Mode: now.Mode(), Data: data}
}
