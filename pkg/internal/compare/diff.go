package compare

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/handoff/handoff/pkg/internal/catalog"
	"github.com/handoff/handoff/pkg/internal/drift"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/patch"
	"github.com/handoff/handoff/pkg/internal/problem"
	"github.com/handoff/handoff/pkg/internal/session"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// diffBatch is how many files' old content is in memory at a time.
const diffBatch = 100

// Diff returns the files that differ between a snapshot and now, sorted by path. It
// warns of what could not be compared.
func Diff(ctx context.Context, s *session.Session, snap *catalog.Snapshot) (files []patch.File, err error) {
	report, err := Drift(ctx, s, snap, protocol.ParseOutline(snap.Body))
	if err != nil {
		return nil, err
	}
	for _, f := range report.Findings {
		if f.Severity == protocol.SeverityWarning {
			s.Warnings.Include(f)
		}
	}

	tree := s.Checkout.Tree(ctx)
	for paths := range slices.Chunk(slices.Sorted(maps.Keys(report.Before)), diffBatch) {
		old, err := readOldContent(ctx, s, paths, report.Before)
		if err != nil {
			return nil, problem.Environment(codes.GitUnavailable, "the old content cannot be read: %w", err)
		}
		for _, path := range paths {
			now := currentSide(tree, path)
			if file, changed := patch.Make(path, old.side(report.Before[path], now), now); changed {
				files = append(files, file)
			}
		}
	}
	return files, nil
}

// oldContent holds what some files were at the handoff: in git's blobs, or as saved work.
type oldContent struct {
	blobs map[string][]byte
	load  work.Loader
}

func readOldContent(
	ctx context.Context, s *session.Session, paths []string, before map[string]drift.Before,
) (oldContent, error) {
	old := oldContent{blobs: map[string][]byte{}, load: s.Catalog.Object}
	// Without git, which is already a warning, the saved work is still compared.
	if status, _ := s.Checkout.Status(ctx); status == nil {
		return old, nil
	}

	var ids []string
	for _, path := range paths {
		ids = append(ids, blobsOf(before[path])...)
	}
	err := s.Checkout.Reader().Blobs(ctx, ids, work.MaxFileBytes, func(id string, data []byte) { old.blobs[id] = data })
	return old, err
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

func (o oldContent) side(before drift.Before, now patch.Side) patch.Side {
	if before.Content != nil {
		return o.fingerprintedSide(*before.Content)
	}

	side := patch.Side{Mode: before.Object.Mode, Data: o.blobs[before.Object.ID]}
	switch {
	case side.Mode == git.Submodule:
		side.Missing = "it is a submodule"
	case side.Mode != 0 && side.Data == nil:
		side.Missing = "the old content is too large, or not in this clone"
	}
	side.Data = asCheckedOut(side.Data, now.Data)
	return side
}

func (o oldContent) fingerprintedSide(content work.Content) patch.Side {
	side := patch.Side{Mode: content.Mode(), Data: o.bytesOf(content)}
	switch {
	case side.Data != nil, content.Kind == work.Absent:
	case content.Pruned:
		side.Missing = "the saved copy of its content at the handoff was pruned"
	default:
		side.Missing = "its content at the handoff was not saved"
	}
	return side
}

// bytesOf returns nil if the content is neither saved nor in a blob.
func (o oldContent) bytesOf(content work.Content) []byte {
	if content.Saved {
		if data, err := o.load(content.SHA256); err == nil {
			return data
		}
	}
	for i, id := range content.Blobs {
		data, found := o.blobs[id]
		// The first id is that of the exact bytes, and the second has LF for CRLF.
		if found && i > 0 {
			return withCRLF(data)
		}
		if found {
			return data
		}
	}
	return nil
}

func currentSide(tree *work.Tree, path string) patch.Side {
	now := tree.Look(path)
	if now.Kind == work.Absent {
		return patch.Side{}
	}
	data, err := tree.Read(path)
	if err != nil {
		missing := fmt.Sprintf("it is past %d MiB or cannot be read", work.MaxFileBytes>>20)
		return patch.Side{Mode: now.Mode(), Missing: missing}
	}
	return patch.Side{Mode: now.Mode(), Data: data}
}

func withCRLF(data []byte) []byte { return bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")) }

// asCheckedOut gives a blob the CRLF line ends that git gave the file at checkout,
// or every line would differ. It does not if the line ends are all that has changed.
func asCheckedOut(blob, file []byte) []byte {
	crlf := []byte("\r\n")
	ends := bytes.Count(file, crlf)
	allCRLF := ends > 0 && ends == bytes.Count(file, []byte("\n"))
	if !allCRLF || bytes.Contains(blob, crlf) {
		return blob
	}
	if converted := withCRLF(blob); !bytes.Equal(converted, file) {
		return converted
	}
	return blob
}
