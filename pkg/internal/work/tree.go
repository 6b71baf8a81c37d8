package work

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/handoff/handoff/pkg/internal/durable"
	"github.com/handoff/handoff/pkg/internal/git"
)

// Tree reads a workspace's files as git sees them: it follows no link, so what
// lies behind one is absent.
type Tree struct {
	root   *os.Root
	format git.Format
	// isDir remembers the answers of reachable.
	isDir map[string]bool
}

// NewTree reads the workspace at root, whose repository has the given format.
func NewTree(root *os.Root, format git.Format) *Tree {
	return &Tree{root: root, format: format, isDir: map[string]bool{".": true}}
}

// Look says what is at a path, without reading it. Git tracks only files, so a folder
// is reported as [Absent].
func (t *Tree) Look(name string) Content {
	if !Safe(name) {
		return Content{Kind: Special}
	}
	if !t.reachable(path.Dir(name)) {
		return Content{Kind: Absent}
	}
	info, err := t.root.Lstat(filepath.FromSlash(name))
	switch {
	case missing(err), err == nil && info.IsDir():
		return Content{Kind: Absent}
	case err == nil && info.Mode().IsRegular():
		perm := info.Mode().Perm()
		// Windows says 0666, which on another system would let anyone write.
		if runtime.GOOS == "windows" {
			perm &^= 0o022
		}
		return Content{Kind: Regular, Perm: perm, Size: info.Size()}
	case err == nil && info.Mode().Type() == fs.ModeSymlink:
		return Content{Kind: Link, Size: info.Size()}
	}
	return Content{Kind: Special}
}

func missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// sameFile reports whether two paths lead to the same file or link.
func (t *Tree) sameFile(a, b string) bool {
	first, errA := t.root.Lstat(filepath.FromSlash(a))
	second, errB := t.root.Lstat(filepath.FromSlash(b))
	return errA == nil && errB == nil && !first.IsDir() && os.SameFile(first, second)
}

// IsFolder reports whether a path is a folder.
func (t *Tree) IsFolder(name string) bool { return Safe(name) && t.reachable(name) }

// reachable reports whether dir and all above it are real folders, or at least
// not known to be anything else.
func (t *Tree) reachable(dir string) bool {
	if isDir, known := t.isDir[dir]; known {
		return isDir
	}
	t.isDir[dir] = t.reachable(path.Dir(dir)) && t.mayBeFolder(dir)
	return t.isDir[dir]
}

func (t *Tree) mayBeFolder(name string) bool {
	info, err := t.root.Lstat(filepath.FromSlash(name))
	if err != nil {
		return !missing(err)
	}
	return info.IsDir()
}

// Fingerprint is Look with the content hashed, unless it is past limit bytes.
func (t *Tree) Fingerprint(name string, limit int64) Content {
	c := t.Look(name)
	if c.Size <= limit {
		t.hash(name, &c)
	}
	return c
}

// Read returns the content of a file or link of at most [MaxFileBytes].
func (t *Tree) Read(name string) ([]byte, error) { return t.read(name, t.Look(name).Kind) }

func (t *Tree) read(name string, kind Kind) ([]byte, error) {
	switch kind {
	case Link:
		target, err := t.root.Readlink(filepath.FromSlash(name))
		return []byte(filepath.ToSlash(target)), err
	case Regular:
		return durable.ReadFile(t.root, filepath.FromSlash(name), MaxFileBytes)
	}
	return nil, &fs.PathError{Op: "read", Path: name, Err: durable.ErrNotRegular}
}

// hash completes a fingerprint, and returns the very bytes that it hashed if
// they are few enough to save. What cannot be read stays unhashed. It is safe
// for concurrent use.
func (t *Tree) hash(name string, c *Content) (data []byte, ok bool) {
	if c.Size > MaxFileBytes {
		t.hashLarge(name, c)
		return nil, false
	}
	data, err := t.read(name, c.Kind)
	if err != nil {
		return nil, false
	}
	c.Size = int64(len(data))
	c.SHA256 = Sum(data)
	c.Blobs = t.format.BlobIDsOf(data)
	return data, true
}

// hashLarge hashes a file as a stream.
func (t *Tree) hashLarge(name string, c *Content) {
	f, err := t.root.Open(filepath.FromSlash(name))
	if err != nil {
		return
	}
	defer f.Close()

	sum := sha256.New()
	if ids, err := t.format.BlobIDs(f, c.Size, sum); err == nil {
		c.SHA256 = hex.EncodeToString(sum.Sum(nil))
		c.Blobs = ids
	}
}
