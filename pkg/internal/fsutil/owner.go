package fsutil

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// GiveBack gives what root has just made to the owner of the folder that it is in. Otherwise one
// run in a container would lock the project's owner out. For any other user it does nothing, and
// so it does on a file system that refuses.
func GiveBack(root *os.Root, name string) {
	if os.Geteuid() != 0 {
		return
	}
	if folder, err := root.Stat(filepath.Dir(name)); err == nil {
		if user, group := ownerOf(folder); user != 0 {
			_ = root.Lchown(name, user, group)
		}
	}
}

// MakeFolders makes a folder and those above it, as far as they are missing, and calls [GiveBack] on each.
func MakeFolders(root *os.Root, dir string, perm fs.FileMode) error {
	err := root.Mkdir(dir, perm)
	if parent := filepath.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != "." {
		if err := MakeFolders(root, parent, perm); err != nil {
			return err
		}
		err = root.Mkdir(dir, perm)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err == nil {
		GiveBack(root, dir)
	}
	return err
}

// MakeFolder is [MakeFolders] for a full path whose parent exists.
func MakeFolder(path string, perm fs.FileMode) error {
	parent, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer parent.Close()
	return MakeFolders(parent, filepath.Base(path), perm)
}

// OpenFile is [os.Root.OpenFile] for flags that may create the file. It calls [GiveBack] on that.
func OpenFile(root *os.Root, name string, flag int, perm fs.FileMode) (*os.File, error) {
	f, err := root.OpenFile(name, flag|os.O_CREATE, perm)
	if err == nil {
		GiveBack(root, name)
	}
	return f, err
}
