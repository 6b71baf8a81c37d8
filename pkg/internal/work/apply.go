package work

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/handoff/handoff/pkg/internal/durable"
	"github.com/handoff/handoff/pkg/internal/prose"
)

// tempName is fixed, so that running a killed restore again clears what it left.
const tempName = ".handoff-tmp-restore"

// Apply carries out steps, removals first, each file in one atomic move. The
// caller holds a lock, and has dealt with every step's problem. It returns the
// steps that it finished.
func Apply(tree *Tree, steps []Step) (done []Step, err error) {
	steps = slices.Clone(steps)
	slices.SortStableFunc(steps, func(a, b Step) int { return order(a) - order(b) })
	touched := map[string]bool{}
	for _, s := range steps {
		name := string(s.Path)
		// Look afresh: an earlier step, or a person, may have changed the way there.
		now := NewTree(tree.root, tree.format).Fingerprint(name, MaxHashedBytes)
		switch {
		case now.Kind != s.Now.Kind || now.SHA256 != s.Now.SHA256 || now.Size != s.Now.Size:
			err = errors.New("it changed while the restore ran")
		case s.Kind == Absent:
			err = tree.root.Remove(filepath.FromSlash(name))
		default:
			err = Place(tree.root, name, s.Content, s.Data)
		}
		if err != nil {
			return done, fmt.Errorf("restore %s: %w", prose.Code(name), err)
		}
		done, touched[path.Dir(name)] = append(done, s), true
	}
	for dir := range touched {
		_ = durable.SyncDir(tree.root, filepath.FromSlash(dir)) // the saved copy remains, whatever happens
	}
	return done, nil
}

func order(s Step) int {
	if s.Kind == Absent {
		return 0
	}
	return 1
}

// Place writes a file or link below root, through no link.
func Place(root *os.Root, name string, c Content, data []byte) error {
	if err := makeFolders(root, path.Dir(name)); err != nil {
		return err
	}
	target := filepath.FromSlash(name)
	temp := filepath.Join(filepath.Dir(target), tempName)
	_ = root.Remove(temp)
	var err error
	if c.Kind == Link {
		err = root.Symlink(filepath.FromSlash(string(data)), temp)
	} else {
		err = durable.WriteNew(root, temp, data, c.Perm)
	}
	if err != nil {
		return err
	}
	if info, err := root.Lstat(target); err == nil && info.IsDir() {
		removeEmpty(root, name)
	}
	return durable.Rename(root, temp, target)
}

func makeFolders(root *os.Root, dir string) error {
	if dir == "." {
		return nil
	}
	if err := makeFolders(root, path.Dir(dir)); err != nil {
		return err
	}
	info, err := root.Lstat(filepath.FromSlash(dir))
	if errors.Is(err, fs.ErrNotExist) {
		return root.Mkdir(filepath.FromSlash(dir), 0o777)
	} else if err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a link or a file, not a folder", prose.Code(dir))
	}
	return err
}

// removeEmpty removes a folder that holds only folders, and leaves any other.
func removeEmpty(root *os.Root, dir string) {
	entries, _ := fs.ReadDir(root.FS(), dir)
	for _, e := range entries {
		if e.IsDir() || durable.IsTemp(e.Name()) {
			removeEmpty(root, path.Join(dir, e.Name()))
		}
	}
	_ = root.Remove(filepath.FromSlash(dir))
}

// Keep copies what is now at a step's path to the same path below dest, however
// large it is, and makes the copy durable.
func Keep(tree *Tree, s Step, dest *os.Root) error {
	name := string(s.Path)
	if s.Now.Kind == Link {
		target, err := tree.Read(name)
		if err != nil {
			return err
		}
		return Place(dest, name, s.Now, target)
	}
	from, err := tree.root.Open(filepath.FromSlash(name))
	if err != nil {
		return err
	}
	defer from.Close()
	if err := makeFolders(dest, path.Dir(name)); err != nil {
		return err
	}
	to, err := dest.OpenFile(filepath.FromSlash(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, s.Now.Perm)
	if err != nil {
		return err
	}
	_ = to.Chmod(s.Now.Perm) // undoes the umask; file systems without modes refuse
	_, err = io.Copy(to, from)
	return errors.Join(err, durable.Sync(to), to.Close(), durable.SyncDir(dest, filepath.Dir(filepath.FromSlash(name))))
}
