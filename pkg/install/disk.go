package install

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/handoff/handoff/pkg/internal/durable"
)

// The permissions of what we create.
const (
	privateFileMode   = 0o600
	privateFolderMode = 0o700
)

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// inFolder opens a folder, creating it if need be, and makes what change does
// to its names durable.
func inFolder(dir string, change func(*os.Root) error) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := change(root); err != nil {
		return err
	}
	return durable.SyncDir(root, ".")
}

// writeFile replaces a file in one step. It keeps its owner, also under sudo.
func writeFile(path string, data []byte, perm fs.FileMode) error {
	return inFolder(filepath.Dir(path), func(root *os.Root) error {
		name := filepath.Base(path)
		old, missing := root.Lstat(name)
		err := durable.Put(root, name, data, perm)
		if err == nil && missing == nil {
			keepOwner(path, old)
		}
		return err
	})
}

// discard takes a folder away in one step, and then deletes it.
func discard(path string) error {
	if !exists(path) {
		return nil
	}
	temp := durable.TempName(path)
	if err := os.Rename(path, temp); err != nil {
		return err
	}
	return os.RemoveAll(temp)
}

// move renames a file, a folder or a link. Across file systems it copies first,
// so that one whole copy exists at every moment.
func move(from, to string) error {
	if err := inFolder(filepath.Dir(to), func(*os.Root) error { return os.Rename(from, to) }); err == nil {
		return nil
	}
	temp := durable.TempName(to)
	err := filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return copyEntry(path, temp+path[len(from):], entry)
	})
	if err == nil {
		err = inFolder(filepath.Dir(to), func(*os.Root) error { return os.Rename(temp, to) })
	}
	if err != nil {
		_ = os.RemoveAll(temp)
		return err
	}
	return discard(from)
}

func copyEntry(from, to string, entry fs.DirEntry) error {
	info, err := entry.Info()
	if err != nil {
		return err
	}
	if info.IsDir() {
		return os.Mkdir(to, info.Mode().Perm()|0o700)
	}
	if target, err := os.Readlink(from); err == nil {
		return os.Symlink(target, to)
	}
	data, err := readFile(from, maxSettings)
	if err != nil {
		return err
	}
	return writeFile(to, data, info.Mode().Perm())
}

// readFile reads a regular file of bounded size.
func readFile(path string, limit int64) ([]byte, error) {
	root, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return durable.ReadFile(root, filepath.Base(path), limit)
}

// missingFolders lists the folders that creating dir would make.
func missingFolders(dir string) (missing []string) {
	for ; !exists(dir) && filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		missing = append(missing, dir)
	}
	return missing
}

// removeFolder removes a folder if it is empty, and never a link or a file.
func removeFolder(dir string) {
	if info, err := os.Lstat(dir); err == nil && info.IsDir() {
		_ = os.Remove(dir)
	}
}

// sweep deletes the temporary files that a killed run left in a folder.
func sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if durable.IsTemp(entry.Name()) {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}
