package git

import (
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-billy/v5/helper/mount"
	"github.com/go-git/go-billy/v5/helper/polyfill"
	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"github.com/handoff/handoff/pkg/internal/lists"
)

// objectStore is a repository's own folder of objects, and then those that it borrows from. go-git would follow
// no relative path to one, expand no prefix in it, and open it anew for each object (see BenchmarkAlternates).
type objectStore []*filesystem.ObjectStorage

func openObjects(own string) objectStore {
	recent := cache.NewObjectLRUDefault()
	return lists.Map(appendAlternates(nil, own), func(dir string) *filesystem.ObjectStorage {
		files := osfs.New(dir)
		repo := dotgit.New(withoutAlternates{polyfill.New(mount.New(files, "objects", files))})
		return filesystem.NewObjectStorageWithOptions(repo, recent, filesystem.Options{KeepDescriptors: true})
	})
}

// appendAlternates appends a folder of objects and all that it borrows from, each once. Like git, it goes on
// without a folder or a list that it cannot read.
func appendAlternates(dirs []string, dir string) []string {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil || slices.Contains(dirs, dir) {
		return dirs
	}
	dirs = append(dirs, dir)
	list, _ := readIfPresent(filepath.Join(dir, "info", "alternates"))
	for line := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if unquoted, err := strconv.Unquote(line); err == nil {
			line = unquoted
		}
		if !strings.HasPrefix(line, "#") {
			dirs = appendAlternates(dirs, absolute(line, dir))
		}
	}
	return dirs
}

// withoutAlternates hides from go-git that a folder of objects borrows from others.
type withoutAlternates struct{ billy.Filesystem }

func (f withoutAlternates) Open(name string) (billy.File, error) {
	if filepath.Base(name) == "alternates" {
		return nil, fs.ErrNotExist
	}
	return f.Filesystem.Open(name)
}

// find fails with [plumbing.ErrObjectNotFound] if no folder has an object of this kind and id.
func (o objectStore) find(kind plumbing.ObjectType, id string) (plumbing.EncodedObject, error) {
	for _, folder := range o {
		if found, err := folder.EncodedObject(kind, plumbing.NewHash(id)); !isNotFound(err) {
			return found, err
		}
	}
	return nil, plumbing.ErrObjectNotFound
}

func isNotFound(err error) bool { return errors.Is(err, plumbing.ErrObjectNotFound) }

// read returns an object's content, which is nil if that is larger than limit bytes.
func (o objectStore) read(kind plumbing.ObjectType, id string, limit int64) ([]byte, error) {
	found, err := o.find(kind, id)
	if err != nil || found.Size() > limit {
		return nil, err
	}
	content, err := found.Reader()
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(content)
	return data, errors.Join(err, content.Close())
}

// expand returns, each once, the ids that a hexadecimal prefix stands for. A whole id is not looked for.
func (o objectStore) expand(hash string) (ids []string, err error) {
	if SHA1.IsID(hash) {
		return []string{hash}, nil
	}
	wholeBytes, err := hex.DecodeString(hash[:len(hash)-len(hash)%2])
	if err != nil || len(hash) > int(SHA1) {
		return nil, ErrUnknownCommit
	}
	for _, folder := range o {
		found, folderErr := folder.HashesWithPrefix(wholeBytes)
		ids = append(ids, lists.Map(found, plumbing.Hash.String)...)
		err = errors.Join(err, folderErr)
	}
	return lists.Filter(lists.SortedSet(ids), func(id string) bool { return strings.HasPrefix(id, hash) }), err
}

// decode fills in a commit or a tree.
func (o objectStore) decode(id string, into object.Object) error {
	found, err := o.find(into.Type(), id)
	if err != nil {
		return err
	}
	return into.Decode(found)
}
