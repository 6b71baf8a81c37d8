// Package vault keeps what the tool knows beyond the snapshots: a copy of
// each, its fingerprints and saved work, pickups and archive marks.
//
// They are kept in two places of the same layout. The vault is inside git's own
// folder, where cleaning the working tree does not reach. The local place is in
// the store's .state folder, and is used only where the vault cannot be written.
// protocol/SPEC.md describes the format.
package vault

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/protocol"
)

// localDir is the local place's name in the .state folder.
const localDir = "records"

// Config says where a workspace's records are.
type Config struct {
	// Vault is the vault's path; it is empty without a repository.
	Vault string
	// Owner tells this workspace from the others that share the vault.
	Owner string
	// OpenState opens the store's .state folder, which holds the local place, or fails with [fs.ErrNotExist].
	// MakeState first creates that folder, and the store, if they are missing.
	OpenState, MakeState func() (*os.Root, error)
	// TrustState returns an error if that folder may have come from someone else.
	TrustState func(ctx context.Context) error
	// OnProblem is told why records that may exist are not being read.
	OnProblem func(error)
}

// Records reads both places. [Records.Begin] gives the [Writer] that changes them.
type Records struct{ *places }

// Open opens the places that exist. It creates nothing.
func Open(ctx context.Context, config Config) *Records {
	r := &Records{&places{Config: config}}
	var vaultErr, localErr error
	if config.Vault != "" {
		r.vault, vaultErr = config.newPlace(os.OpenRoot(config.Vault))
		r.vaultIsUnread = isFailure(vaultErr)
	}
	r.local, localErr = config.newPlace(r.openLocal(ctx))

	for _, err := range []error{vaultErr, localErr} {
		if isFailure(err) {
			config.OnProblem(err)
		}
	}
	return r
}

func (r *Records) openLocal(ctx context.Context) (*os.Root, error) {
	state, err := r.OpenState()
	if err != nil {
		return nil, err
	}
	defer state.Close()

	if _, err := state.Lstat(localDir); err != nil {
		return nil, err
	}
	if err := r.TrustState(ctx); err != nil {
		return nil, err
	}
	return state.OpenRoot(localDir)
}

// Close releases the places.
func (r *Records) Close() {
	for _, p := range r.all() {
		p.root.Close()
	}
}

// places are the two places, which the records share with their writer. What the local one
// holds is the later, so it is read first.
type places struct {
	Config
	// local and vault are nil while they do not exist or cannot be used.
	local, vault *place
	// vaultIsUnread says that there may be a vault, though it could not be opened.
	vaultIsUnread bool
}

// all returns those that are open, the local one first.
func (s *places) all() []*place {
	return slices.DeleteFunc([]*place{s.local, s.vault}, func(p *place) bool { return p == nil })
}

// has reports whether either place has a file of this name in dir.
func (s *places) has(dir, name string) bool { return s.local.has(dir, name) || s.vault.has(dir, name) }

// gather returns what read finds in a folder of each place.
func gather[T any](s *places, dir string, read func(*place, string) []T) (found []T) {
	for _, p := range s.all() {
		found = append(found, read(p, dir)...)
	}
	return found
}

// first returns a file's content from the first place that has it. Otherwise both results are nil.
func (s *places) first(name string) (data []byte, from *place) {
	for _, p := range s.all() {
		if data := p.read(name); data != nil {
			return data, p
		}
	}
	return nil, nil
}

// modified returns the modification time of the first of some files that a place has, or zero.
func (s *places) modified(names ...string) time.Time {
	for _, p := range s.all() {
		if info := cmp.Or(lists.Map(names, p.stat)...); info != nil {
			return info.ModTime()
		}
	}
	return time.Time{}
}

// Size adds up all the files of both places.
func (r *Records) Size() (total int64) {
	for _, p := range r.all() {
		total += sizeOf(p.root, ".")
	}
	return total
}

// Bulk is the part of the records that can grow large.
type Bulk struct {
	// SavedWork and Backups count bytes. The backups are what forced restores replaced.
	SavedWork, Backups int64
	// BackupFolder is where most of those are.
	BackupFolder string
}

// Bulk measures the saved work and the backups. Unlike [Records.Size], it costs
// nothing for the snapshots that have neither.
func (r *Records) Bulk() (bulk Bulk) {
	for _, p := range r.all() {
		bulk.SavedWork += sizeOf(p.root, objectsDir)
	}

	if r.vault != nil {
		bulk.Backups = sizeOf(r.vault.root, backupsDir)
		bulk.BackupFolder = filepath.Join(r.vault.root.Name(), backupsDir)
	}
	if state, err := r.OpenState(); err == nil {
		defer state.Close()
		size := sizeOf(state, backupsDir)
		if size > bulk.Backups {
			bulk.BackupFolder = filepath.Join(state.Name(), backupsDir)
		}
		bulk.Backups += size
	}
	return bulk
}

// sizeOf adds up the files below a folder. What cannot be read counts as empty.
func sizeOf(root *os.Root, dir string) (total int64) {
	_ = fs.WalkDir(root.FS(), dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil
	})
	return total
}

// CopyFolder holds the copies of one workspace's snapshots, laid out like a store.
type CopyFolder struct {
	// Own says that the copies are of this workspace's snapshots.
	Own bool

	place *place
	dir   string
}

// Open opens the folder.
func (f CopyFolder) Open() (*os.Root, error) { return f.place.root.OpenRoot(f.dir) }

// CopyFolders lists the folders of copies, this workspace's first.
func (r *Records) CopyFolders() []CopyFolder {
	var own, others []CopyFolder
	for _, p := range r.all() {
		for _, owner := range p.names(copiesDir) {
			folder := CopyFolder{Own: owner == r.Owner || p == r.local, place: p, dir: filepath.Join(copiesDir, owner)}
			if folder.Own {
				own = append(own, folder)
			} else {
				others = append(others, folder)
			}
		}
	}
	return append(own, others...)
}

// FindCopy returns the folder that holds a copy of the snapshot.
func (r *Records) FindCopy(id string) (CopyFolder, bool) {
	for _, folder := range r.CopyFolders() {
		if folder.place.stat(filepath.Join(folder.dir, id+".md")) != nil {
			return folder, true
		}
	}
	return CopyFolder{}, false
}

func (w *Writer) copyFile(name string, data []byte, written time.Time) file {
	return file{name: filepath.Join(copiesDir, w.Owner, name), data: data, modTime: written}
}

// OwnCopy returns the copy of one of this workspace's snapshots.
func (w *Writer) OwnCopy(id string) (data []byte, err error) {
	for _, p := range w.all() {
		data, err = p.readFile(filepath.Join(copiesDir, w.Owner, id+".md"))
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return data, err
}

// ReplaceCopy makes an edited snapshot the copy, and keeps the earlier one.
func (w *Writer) ReplaceCopy(id string, earlier, edited []byte, written time.Time) error {
	return w.place.commit(earlierFile(id, earlier), w.copyFile(id+".md", edited, written))
}

// KeepEarlier keeps texts that a snapshot has had.
func (w *Writer) KeepEarlier(id string, texts ...[]byte) error {
	files := lists.Map(texts, func(text []byte) file { return earlierFile(id, text) })
	return w.place.commit(files...)
}

func earlierFile(id string, text []byte) file {
	return file{name: filepath.Join(earlierDir, id, fsutil.Sum(text)+".md"), data: text}
}

// EarlierCopies returns the texts that a snapshot had before it was edited, in no order.
func (r *Records) EarlierCopies(id string) [][]byte {
	return gather(r.places, filepath.Join(earlierDir, id), (*place).readEach)
}

func amendedPath(owner string) string { return filepath.Join(amendedDir, owner, protocol.LatestName) }

// AmendedLatest returns the vault's copy of this workspace's amended latest.md, and its path.
func (r *Records) AmendedLatest() (data []byte, path string, err error) {
	if r.vault == nil {
		return nil, "", os.ErrNotExist
	}
	data, err = r.vault.readFile(amendedPath(r.Owner))
	return data, filepath.Join(r.vault.root.Name(), amendedPath(r.Owner)), err
}

// SetAmendedLatest keeps the text of an amended latest.md or, given nil, drops it. Only the vault
// does, as whatever removes the store also removes the local place.
func (w *Writer) SetAmendedLatest(data []byte) error {
	if !w.HasVault() {
		return nil
	}
	if data == nil {
		return w.vault.remove(".", amendedPath(w.Owner))
	}
	if kept, err := w.vault.readFile(amendedPath(w.Owner)); err == nil && bytes.Equal(kept, data) {
		return nil
	}
	return w.place.commit(file{name: amendedPath(w.Owner), data: data})
}
