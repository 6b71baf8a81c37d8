package changes

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
)

// filesAtOnce is how many files are written side by side. A disk syncs many in little more time than one.
const filesAtOnce = 32

// Apply carries out steps, removals first, each file in one atomic move. The
// caller holds a lock, and has dealt with every step's obstacle. It returns how
// many steps it finished.
func Apply(tree *Tree, steps []Step) (int, error) {
	var done atomic.Int64
	apply := func(s Step) error {
		if err := tree.apply(s); err != nil {
			return fmt.Errorf("restore %s: %w", message.Code(s.Name()), err)
		}
		done.Add(1)
		return nil
	}

	// These change the folders on the way to other files.
	removals := lists.Filter(steps, func(s Step) bool { return s.Kind == Absent })
	respelled := lists.Filter(steps, func(s Step) bool { return s.Kind != Absent && s.Respelled })
	for _, s := range slices.Concat(removals, respelled) {
		if err := apply(s); err != nil {
			return int(done.Load()), err
		}
	}
	others := lists.Filter(steps, func(s Step) bool { return s.Kind != Absent && !s.Respelled })
	err := forEach(others, filesAtOnce, apply)

	// A failed sync loses nothing, as the saved copy remains.
	_ = syncFolders(tree.root, steps)
	return int(done.Load()), err
}

func syncFolders(root *os.Root, steps []Step) (err error) {
	for _, dir := range lists.SortedSet(lists.Map(steps, func(s Step) string { return path.Dir(s.Name()) })) {
		err = errors.Join(err, fsutil.SyncDir(root, filepath.FromSlash(dir)))
	}
	return err
}

func (t *Tree) apply(s Step) error {
	// An earlier step, or a person, may have changed the folders on the way, so
	// what the tree remembers of them does not count.
	name := s.Name()
	now := NewTree(t.root, t.formatOf).Fingerprint(name, MaxHashedBytes)
	if now.Kind != s.Now.Kind || now.SHA256 != s.Now.SHA256 || now.Size != s.Now.Size {
		return errors.New("it changed while the restore ran")
	}

	if s.Kind == Absent {
		return t.root.Remove(filepath.FromSlash(name))
	}
	if s.Respelled {
		respellFolders(t.root, name)
	}
	return Put(t.root, name, s.Content, s.Data)
}

// Put writes a file or a link below root, through no link.
func Put(root *os.Root, name string, c Content, data []byte) error {
	if err := makeFolders(root, path.Dir(name)); err != nil {
		return err
	}
	target := filepath.FromSlash(name)
	// A file always gets the same temporary name, so that running a killed restore again clears what it left.
	temp := filepath.Join(filepath.Dir(target), fmt.Sprintf(".handoff-tmp-%.16s", fsutil.Sum([]byte(name))))
	_ = root.Remove(temp)
	if c.Kind == Link {
		if err := root.Symlink(filepath.FromSlash(string(data)), temp); err != nil {
			return err
		}
		fsutil.GiveBack(root, temp)
	} else if err := fsutil.WriteNew(root, temp, data, c.Perm); err != nil {
		return err
	}

	if info, err := root.Lstat(target); err == nil && info.IsDir() {
		removeEmpty(root, name)
	}
	return fsutil.Rename(root, temp, target)
}

// makeFolders is like MkdirAll, but refuses to pass through a link.
func makeFolders(root *os.Root, dir string) error {
	if dir == "." {
		return nil
	}
	if err := makeFolders(root, path.Dir(dir)); err != nil {
		return err
	}

	info, err := root.Lstat(filepath.FromSlash(dir))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fsutil.MakeFolders(root, filepath.FromSlash(dir), 0o777)
	case err == nil && !info.IsDir():
		return notAFolder(dir)
	}
	return err
}

// respellFolders gives the folders on the way to a file the spelling that they have in its name.
// A disk may refuse that, and then the file is still found.
func respellFolders(root *os.Root, name string) {
	dir := path.Dir(name)
	if dir == "." {
		return
	}
	respellFolders(root, dir)

	if onDisk := fsutil.NewDisk(root.FS()).Spell(dir); path.Base(onDisk) != path.Base(dir) {
		removeEmpty(root, onDisk)
		_ = root.Rename(filepath.FromSlash(onDisk), filepath.FromSlash(dir))
	}
}

// removeEmpty removes a folder that holds only folders, and leaves any other.
func removeEmpty(root *os.Root, dir string) {
	entries, _ := fs.ReadDir(root.FS(), dir)
	for _, e := range entries {
		if e.IsDir() || fsutil.IsTemp(e.Name()) {
			removeEmpty(root, path.Join(dir, e.Name()))
		}
	}
	_ = root.Remove(filepath.FromSlash(dir))
}

// BackUp keeps what is now at the steps' paths under the same paths below dest, however
// large it is, and makes that durable.
func BackUp(tree *Tree, steps []Step, dest *os.Root) error {
	if err := forEach(steps, filesAtOnce, func(s Step) error { return backUp(tree, s, dest) }); err != nil {
		return err
	}
	return syncFolders(dest, steps)
}

func backUp(tree *Tree, s Step, dest *os.Root) error {
	name := s.Name()
	if s.Now.Kind == Link {
		target, err := tree.placeOf(name).read(s.Now)
		if err != nil {
			return err
		}
		return Put(dest, name, s.Now, target)
	}

	native := filepath.FromSlash(name)
	from, err := tree.root.Open(native)
	if err != nil {
		return err
	}
	defer from.Close()
	if err := makeFolders(dest, path.Dir(name)); err != nil {
		return err
	}
	return fsutil.CopyNew(dest, native, from, s.Now.Perm)
}

// ReadBackup returns what [BackUp] has kept of a file that had this content.
func ReadBackup(root *os.Root, name string, c Content) ([]byte, error) {
	if c.Kind == Link {
		return place{root: root, name: name}.read(c)
	}
	return root.ReadFile(name)
}
