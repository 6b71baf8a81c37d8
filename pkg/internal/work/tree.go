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
	isDir  map[string]bool
}

// NewTree reads the workspace at root, whose repository has the given format.
func NewTree(root *os.Root, format git.Format) *Tree {
	return &Tree{root: root, format: format, isDir: map[string]bool{".": true}}
}

// Look says what is at a path, without reading it. A folder is absent.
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
		if runtime.GOOS == "windows" { // it says 0666, which elsewhere lets anyone write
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

// oneFile reports whether two paths lead to the same file or link.
func (t *Tree) oneFile(a, b string) bool {
	first, errA := t.root.Lstat(filepath.FromSlash(a))
	second, errB := t.root.Lstat(filepath.FromSlash(b))
	return errA == nil && errB == nil && !first.IsDir() && os.SameFile(first, second)
}

// IsFolder reports whether a path is a folder.
func (t *Tree) IsFolder(name string) bool { return Safe(name) && t.reachable(name) }

// reachable reports whether dir and all above it are real folders, or at least
// not known to be anything else.
func (t *Tree) reachable(dir string) bool {
	is, known := t.isDir[dir]
	if !known {
		if is = t.reachable(path.Dir(dir)); is {
			info, err := t.root.Lstat(filepath.FromSlash(dir))
			is = (err == nil && info.IsDir()) || (err != nil && !missing(err))
		}
		t.isDir[dir] = is
	}
	return is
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
	if c.Size <= MaxFileBytes {
		data, err := t.read(name, c.Kind)
		if err == nil {
			c.describe(data, t.format)
		}
		return data, err == nil
	}
	f, err := t.root.Open(filepath.FromSlash(name))
	if err != nil {
		return nil, false
	}
	defer f.Close()
	sum := sha256.New()
	if ids, err := t.format.BlobIDs(f, c.Size, sum); err == nil {
		c.SHA256, c.Blobs = hex.EncodeToString(sum.Sum(nil)), ids
	}
	return nil, false
}

func (c *Content) describe(data []byte, format git.Format) {
	c.Size, c.SHA256, c.Blobs = int64(len(data)), Sum(data), format.BlobIDsOf(data)
}
