package vault

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
)

// This file keeps what people edit by hand.

// OwnCopy returns the copy of one of this workspace's snapshots.
func (w *Writer) OwnCopy(id string) (data []byte, err error) {
	for _, place := range w.places() {
		data, err = fsutil.ReadFile(place, filepath.Join(copiesDir, w.Owner, id+".md"), maxRecordBytes)
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return data, err
}

// ReplaceCopy makes an edited snapshot the copy, and keeps the earlier one.
func (w *Writer) ReplaceCopy(id string, earlier, edited []byte, written time.Time) error {
	return w.commit(earlierFile(id, earlier), w.copyFile(id+".md", edited, written))
}

// KeepEarlier keeps texts that a snapshot has had.
func (w *Writer) KeepEarlier(id string, texts ...[]byte) error {
	files := make([]file, len(texts))
	for i, text := range texts {
		files[i] = earlierFile(id, text)
	}
	return w.commit(files...)
}

func earlierFile(id string, text []byte) file {
	return file{name: filepath.Join(earlierDir, id, changes.Sum(text)+".md"), data: text}
}

// EarlierCopies returns the texts that a snapshot had before it was edited, in no order.
func (r *Records) EarlierCopies(id string) (texts [][]byte) {
	dir := filepath.Join(earlierDir, id)
	for _, place := range r.places() {
		for _, name := range r.names(place, dir) {
			texts = append(texts, r.read(place, filepath.Join(dir, name)))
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
	data, err = fsutil.ReadFile(r.vault, r.amendedName(), maxRecordBytes)
	return data, filepath.Join(r.vault.Name(), r.amendedName()), err
}

// SetAmendedLatest keeps the text of an amended latest.md or, given nil, drops it. Only the vault
// does, as whatever removes the store also removes the local place.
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
