package vault

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

// maxOpenFiles bounds how many files a commit writes or syncs at a time.
const maxOpenFiles = 16

// Entry is what is recorded for one snapshot.
type Entry struct {
	ID string
	// Snapshot is the file's bytes, and Written its modification time, which
	// orders snapshots of one instant.
	Snapshot []byte
	Written  time.Time
	// State may be nil. Data holds its saved content by hash.
	State *changes.State
	Data  map[string][]byte
	// Lacking is nil if the snapshot has all of its parent's work and commits. Otherwise it lists the files
	// of that work which it lacks.
	Lacking []changes.Path
	// KeepsCommits says that refs keep the commits of its state.
	KeepsCommits bool
	// Root is the workspace's path. It may be empty.
	Root string
}

// Save records a snapshot. The state follows the content that it names, so no
// reader meets one whose saved work is still missing.
func (w *Writer) Save(e Entry) error {
	w.marks = nil
	files, err := w.stateFiles(e)
	if err != nil {
		return err
	}
	// Without a state, a snapshot counts as relying on its parent, so this mark comes first.
	if e.Lacking != nil {
		paths, err := json.Marshal(e.Lacking)
		if err != nil {
			return err
		}
		files = slices.Insert(files, 0, file{name: filepath.Join(lackingDir, e.ID), data: paths})
	}
	if e.KeepsCommits {
		files = append(files, file{name: filepath.Join(commitsDir, e.ID)})
	}
	files = append(files, w.rootFiles(e.Root)...)
	files = append(files, w.copyFile(e.ID+".md", e.Snapshot, e.Written))
	return w.commit(files...)
}

// stateFiles returns the saved content that the place lacks, and then the state.
func (w *Writer) stateFiles(e Entry) (files []file, err error) {
	if e.State == nil {
		return nil, nil
	}

	// BenchmarkManyUntracked needs the two side by side.
	var data []byte
	var encoding errgroup.Group
	encoding.Go(func() (err error) {
		data, err = json.Marshal(e.State)
		return err
	})
	sums := e.State.Objects()
	intact := intactObjects(w.place, sums)
	if err := encoding.Wait(); err != nil {
		return nil, err
	}

	for i, sum := range sums {
		if !intact[i] {
			files = append(files, file{name: filepath.Join(objectsDir, sum), data: e.Data[sum]})
		}
	}
	dir := savedDir
	if len(sums) == 0 {
		dir = statesDir
	}
	return append(files, file{name: statePath(dir, e.ID), data: append(data, '\n')}), nil
}

func (w *Writer) copyFile(name string, data []byte, written time.Time) file {
	return file{name: filepath.Join(copiesDir, w.Owner, name), data: data, modTime: written}
}

// file is one file to put in a place. A zero modTime leaves the system's time.
type file struct {
	name    string
	data    []byte
	modTime time.Time
}

// commit makes the files durable, and makes them appear in their order. It writes
// and syncs them side by side, because a journal then flushes them together.
func (w *Writer) commit(files ...file) error {
	dirs := map[string]bool{}
	for _, f := range files {
		dirs[filepath.Dir(f.name)] = true
	}
	if err := fsutil.MakeFolders(w.place, tempDir, 0o700); err != nil {
		return err
	}
	for dir := range dirs {
		if err := fsutil.MakeFolders(w.place, dir, 0o700); err != nil {
			return err
		}
	}

	if err := w.writeThenRename(files); err != nil {
		// On a full disk, this gives the room back.
		for i := range files {
			_ = w.place.Remove(tempName(i))
		}
		return err
	}

	var syncs errgroup.Group
	syncs.SetLimit(maxOpenFiles)
	for dir := range dirs {
		syncs.Go(func() error { return fsutil.SyncDir(w.place, dir) })
	}
	return syncs.Wait()
}

// tempName is where the i-th file of a commit is written. The lock makes it unique.
func tempName(i int) string { return filepath.Join(tempDir, strconv.Itoa(i)) }

func (w *Writer) writeThenRename(files []file) error {
	var writes errgroup.Group
	writes.SetLimit(maxOpenFiles)
	for i, f := range files {
		writes.Go(func() error { return fsutil.WriteNew(w.place, tempName(i), f.data, 0o600) })
	}
	if err := writes.Wait(); err != nil {
		return err
	}

	for i, f := range files {
		if !f.modTime.IsZero() {
			_ = w.place.Chtimes(tempName(i), time.Time{}, f.modTime)
		}
		if err := fsutil.Rename(w.place, tempName(i), f.name); err != nil {
			return err
		}
	}
	return nil
}
