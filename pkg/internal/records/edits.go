package records

import (
	"bytes"
	"os"
	"path/filepath"
	"time"

	"github.com/handoff/handoff/pkg/internal/durable"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol"
)

// This file keeps what people edit by hand. Only the vault does, as whatever removes the
// store also removes the local place.

// OwnCopy returns the vault's copy of one of this workspace's snapshots.
func (w *Writer) OwnCopy(id string) ([]byte, error) {
	return durable.ReadFile(w.vault, filepath.Join(copiesDir, w.Owner, id+".md"), maxRecordBytes)
}

// ReplaceCopy makes an edited snapshot the vault's copy, and keeps the earlier one.
func (w *Writer) ReplaceCopy(id string, earlier, edited []byte, written time.Time) error {
	return w.commit(
		file{name: filepath.Join(earlierDir, id, work.Sum(earlier)+".md"), data: earlier},
		w.copyFile(id+".md", edited, written),
	)
}

// EarlierCopies returns the texts that a snapshot had before it was edited, in no order.
func (r *Records) EarlierCopies(id string) (texts [][]byte) {
	if r.vault == nil {
		return nil
	}
	dir := filepath.Join(earlierDir, id)
	names, _ := durable.Names(r.vault, dir)
	for _, name := range names {
		if data, err := durable.ReadFile(r.vault, filepath.Join(dir, name), maxRecordBytes); err == nil {
			texts = append(texts, data)
		}
	}
	return texts
}

func (r *Records) amendedName() string {
	return filepath.Join(amendedDir, r.Owner, protocol.LatestName)
}

// AmendedLatest returns the vault's copy of this workspace's amended latest.md, and its path.
func (r *Records) AmendedLatest() (data []byte, path string, err error) {
	if r.vault == nil {
		return nil, "", os.ErrNotExist
	}
	data, err = durable.ReadFile(r.vault, r.amendedName(), maxRecordBytes)
	return data, filepath.Join(r.vault.Name(), r.amendedName()), err
}

// SetAmendedLatest keeps the text of an amended latest.md or, given nil, drops it.
func (w *Writer) SetAmendedLatest(data []byte) error {
	if !w.HasVault() {
		return nil
	}
	if data == nil {
		return removeIfPresent(w.vault, w.amendedName())
	}
	if kept, _, err := w.AmendedLatest(); err == nil && bytes.Equal(kept, data) {
		return nil
	}
	return w.commit(file{name: w.amendedName(), data: data})
}
