package records

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/handoff/handoff/pkg/internal/durable"
	"github.com/handoff/handoff/pkg/internal/work"
)

// Writer changes the records of one place, and holds its lock.
type Writer struct {
	*Records
	place  *os.Root
	unlock func()
	// vaultErr says why the place is not the vault, if there is one.
	vaultErr error
}

// Begin locks the vault and moves any local records into it or, if the vault
// cannot be written, locks the local place. The store's lock, if it is needed,
// is taken first.
func (r *Records) Begin(ctx context.Context) (*Writer, error) {
	w := &Writer{Records: r}
	r.marks = nil
	if r.Vault != "" {
		if w.vaultErr = w.beginVault(ctx); w.vaultErr == nil {
			// What cannot be moved now is still read where it is.
			_ = w.absorbLocal(ctx)
			return w, nil
		}
	}
	if err := w.beginLocal(ctx); err != nil {
		return nil, errors.Join(w.vaultErr, err)
	}
	return w, nil
}

func (w *Writer) beginVault(ctx context.Context) (err error) {
	if w.vault == nil {
		if err := os.Mkdir(w.Vault, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		vault, err := os.OpenRoot(w.Vault)
		if err != nil {
			return err
		}
		if _, err := checkVersion(vault); err != nil {
			vault.Close()
			return err
		}
		w.vault = vault
	}
	if w.unlock, err = durable.Lock(ctx, w.vault, "lock"); err != nil {
		return err
	}
	return w.prepare(w.vault)
}

func (w *Writer) beginLocal(ctx context.Context) (err error) {
	if w.unlock, err = w.lockLocal(ctx, true); err != nil {
		return err
	}
	return w.prepare(w.local)
}

// lockLocal locks the local place and opens it anew, as another process may
// have moved it to the vault meanwhile.
func (r *Records) lockLocal(ctx context.Context, create bool) (unlock func(), err error) {
	if err := r.Trust(); err != nil {
		return nil, err
	}
	state, err := r.Config.State(create)
	if err != nil {
		return nil, err
	}
	defer state.Close()
	if unlock, err = durable.Lock(ctx, state, localDir+".lock"); err != nil {
		return nil, err
	}
	if r.local != nil {
		r.local.Close()
		r.local = nil
	}
	if create {
		err = state.MkdirAll(localDir, 0o700)
	}
	if err == nil {
		r.local, err = state.OpenRoot(localDir)
	}
	if err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// prepare clears what a killed writer left and marks a new place with its version.
func (w *Writer) prepare(place *os.Root) error {
	w.place = place
	marked, err := checkVersion(place)
	if err == nil {
		leftovers, _ := durable.Names(place, tempDir)
		for _, name := range leftovers {
			err = errors.Join(err, place.RemoveAll(filepath.Join(tempDir, name)))
		}
	}
	if err == nil && !marked {
		err = w.commit(file{name: versionFile, data: []byte(strconv.Itoa(Version) + "\n")})
	}
	if err != nil {
		w.unlock()
	}
	return err
}

// End releases the lock.
func (w *Writer) End() { w.unlock() }

// Local reports whether the writer had to use the store's .state folder though
// there is a repository.
func (w *Writer) Local() bool { return w.vaultErr != nil }

// Entry is what is recorded for one snapshot.
type Entry struct {
	ID string
	// Snapshot is the file's bytes, and Written its modification time, which
	// orders snapshots of one instant.
	Snapshot []byte
	Written  time.Time
	// State may be nil. Data holds its saved content by hash.
	State *work.State
	Data  map[string][]byte
}

// Save records a snapshot. The state follows the content that it names, so no
// reader meets one whose saved work is still missing.
func (w *Writer) Save(e Entry) error {
	var files []file
	if e.State != nil {
		dir := statesDir
		for _, sum := range e.State.Objects() {
			dir = savedDir
			if _, err := readObject(w.place, sum); err != nil {
				files = append(files, file{name: filepath.Join(objectsDir, sum), data: e.Data[sum]})
			}
		}
		data, err := json.Marshal(e.State)
		if err != nil {
			return err
		}
		files = append(files, file{name: filepath.Join(dir, e.ID+".json"), data: append(data, '\n')})
	}
	return w.commit(append(files, w.copyFile(e.ID+".md", e.Snapshot, e.Written))...)
}

func (w *Writer) copyFile(name string, data []byte, written time.Time) file {
	return file{filepath.Join(copiesDir, w.Owner, name), data, written}
}

type file struct {
	name    string
	data    []byte
	modTime time.Time
}

// commit writes and syncs all files at once, since a journal flushes them
// together, then names them in order and syncs their folders.
func (w *Writer) commit(files ...file) error {
	dirs := map[string]bool{}
	for _, f := range files {
		dirs[filepath.Dir(f.name)] = true
	}
	err := w.place.MkdirAll(tempDir, 0o700)
	for dir := range dirs {
		err = errors.Join(err, w.place.MkdirAll(dir, 0o700))
	}
	if err != nil {
		return err
	}
	temp := func(i int) string { return filepath.Join(tempDir, strconv.Itoa(i)) }
	var group errgroup.Group
	group.SetLimit(16)
	for i, f := range files {
		group.Go(func() error { return durable.WriteNew(w.place, temp(i), f.data, 0o600) })
	}
	err = group.Wait()
	for i, f := range files {
		if err != nil {
			_ = w.place.Remove(temp(i)) // on a full disk, give the room back
			continue
		}
		if !f.modTime.IsZero() {
			_ = w.place.Chtimes(temp(i), time.Time{}, f.modTime)
		}
		err = durable.Rename(w.place, temp(i), f.name)
	}
	if err != nil {
		return err
	}
	for dir := range dirs {
		group.Go(func() error { return durable.SyncDir(w.place, dir) })
	}
	return group.Wait()
}
