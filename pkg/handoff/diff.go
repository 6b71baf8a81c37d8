package handoff

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/handoff/handoff/pkg/internal/drift"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/patch"
	"github.com/handoff/handoff/pkg/internal/work"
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

// Diff compares the files as they were at a handoff, uncommitted work included,
// with the files now, whether the changes since are committed or not.
func (w *Workspace) Diff(ctx context.Context, ref string) (*Diff, error) {
	v, t, err := w.open(ctx, ref, true)
	if err != nil {
		return nil, err
	}
	defer v.close()
	report, tree := v.compare(t, protocol.ParseOutline(t.Body))
	for _, f := range report.Findings {
		if f.Severity == protocol.SeverityWarning {
			v.warnings = append(v.warnings, f)
		}
	}
	diff := &Diff{ID: t.id, Files: []FileDiff{}}
	// Blobs are read a batch at a time, so that memory follows the result.
	for paths := range slices.Chunk(slices.Sorted(maps.Keys(report.Before)), 100) {
		blobs, err := v.blobsOf(paths, report.Before)
		if err != nil {
			return nil, fail(Environment, "git-unavailable", "the old content cannot be read: %w", err)
		}
		for _, path := range paths {
			before := report.Before[path]
			then, now := v.oldSide(before, blobs), newSide(tree, path)
			if before.Content == nil {
				then.Data = asCheckedOut(then.Data, now.Data)
			}
			if p, changed := patch.Make(path, then, now); changed {
				diff.Files = append(diff.Files, FileDiff(p))
			}
		}
	}
	diff.Warnings = v.warnings
	return diff, nil
}

func (v *view) blobsOf(paths []string, before map[string]drift.Before) (map[string][]byte, error) {
	var ids []string
	for _, path := range paths {
		if b := before[path]; b.Content == nil && b.Object.ID != "" && b.Object.Mode != git.Submodule {
			ids = append(ids, b.Object.ID)
		} else if b.Content != nil && !b.Content.Saved {
			ids = append(ids, b.Content.Blobs...) // a clean key file is in a commit
		}
	}
	blobs := map[string][]byte{}
	if _, err := v.status(); err != nil {
		return blobs, nil //nolint:nilerr // already a warning; saved work is still compared
	}
	return blobs, v.git.Blobs(v.ctx, ids, work.MaxFileBytes, func(id string, data []byte) { blobs[id] = data })
}

func (v *view) oldSide(before drift.Before, blobs map[string][]byte) patch.Side {
	c := before.Content
	if c == nil {
		side := patch.Side{Mode: before.Object.Mode, Data: blobs[before.Object.ID]}
		if side.Mode == git.Submodule {
			side.Missing = "it is a submodule"
		} else if side.Mode != 0 && side.Data == nil {
			side.Missing = "the old content is too large, or not in this clone"
		}
		return side
	}
	side := patch.Side{Mode: c.Mode()}
	if c.Saved {
		side.Data, _ = v.recs().Object(c.SHA256)
	}
	for i, id := range c.Blobs {
		if data, ok := blobs[id]; ok && side.Data == nil {
			if side.Data = data; i > 0 { // git stored it with its line ends converted
				side.Data = bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
			}
		}
	}
	if side.Data == nil && c.Kind != work.Absent {
		side.Missing = "its content at the handoff was not saved"
	}
	return side
}

func newSide(tree *work.Tree, path string) patch.Side {
	now := tree.Look(path)
	side := patch.Side{Mode: now.Mode()}
	if now.Kind != work.Absent {
		var err error
		if side.Data, err = tree.Read(path); err != nil {
			side.Missing = fmt.Sprintf("it is past %d MiB or cannot be read", work.MaxFileBytes>>20)
		}
	}
	return side
}

// asCheckedOut gives a blob the CRLF line ends that git gave the file at
// checkout, or every line would differ; unless they are all that has changed.
func asCheckedOut(blob, file []byte) []byte {
	lf, crlf := []byte("\n"), []byte("\r\n")
	if n := bytes.Count(file, crlf); n == 0 || n != bytes.Count(file, lf) || bytes.Contains(blob, crlf) {
		return blob
	}
	if converted := bytes.ReplaceAll(blob, lf, crlf); !bytes.Equal(converted, file) {
		return converted
	}
	return blob
}
