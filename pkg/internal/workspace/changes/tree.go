package changes

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
)

// Tree reads a workspace's files as git sees them: it follows no link, so what
// lies behind one is absent. It is not safe for concurrent use.
type Tree struct {
	root *os.Root
	disk *fsutil.Disk
	// formatOf returns the object format of the repository that a file lies in.
	formatOf func(name string) git.Format
	// isDir remembers the answers of reachable, and looked those of [Tree.LookAll].
	isDir  map[string]bool
	looked map[string]Content
}

// NewTree reads the workspace at root.
func NewTree(root *os.Root, formatOf func(name string) git.Format) *Tree {
	return &Tree{
		root:     root,
		disk:     fsutil.NewDisk(root.FS()),
		formatOf: formatOf,
		isDir:    map[string]bool{".": true},
		looked:   map[string]Content{},
	}
}

// Look says what is at a path, without reading it. Git tracks only files, so a folder
// is reported as [Absent].
func (t *Tree) Look(name string) Content {
	if c, known := t.looked[name]; known {
		return c
	}
	if !Confined(name) {
		return Content{Kind: Special}
	}
	if !isAllowedName(name) || !t.reachable(path.Dir(name)) {
		return Content{Kind: Absent}
	}
	return t.placeOf(name).look()
}

// LookAll looks at many paths side by side. [Tree.Look] then gives the same answers at no cost.
func (t *Tree) LookAll(names []string) {
	isOutOfReach := func(name string) bool { return !Safe(name) || !t.reachable(path.Dir(name)) }
	names = slices.DeleteFunc(slices.Clone(names), isOutOfReach)
	found := make([]Content, len(names))
	t.byFolder(names, func(i int, at place) { found[i] = at.look() })
	for i, name := range names {
		t.looked[name] = found[i]
	}
}

// Fingerprint is Look with the content hashed, unless it is past limit bytes.
func (t *Tree) Fingerprint(name string, limit int64) Content {
	c := t.Look(name)
	if c.HasBytes() && c.Size <= limit {
		t.placeOf(name).hash(&c, t.formatOf(name))
	}
	return c
}

// Unchanged reports, for each file, whether it is known to be as its fingerprint says. It
// reads them side by side, and only those that still have their size.
func (t *Tree) Unchanged(files []File) []bool {
	now := lists.Map(files, func(f File) Content { return t.Look(f.Name()) })

	unchanged := make([]bool, len(files))
	t.byFolder(Names(files), func(i int, at place) {
		if files[i].SHA256 != "" && now[i].HasBytes() && now[i].Size == files[i].Size {
			at.hash(&now[i], git.SHA1)
		}
		unchanged[i] = files[i].Equal(now[i])
	})
	return unchanged
}

// Read returns the content of a file or link of at most [MaxFileBytes].
func (t *Tree) Read(name string) ([]byte, error) { return t.placeOf(name).read(t.Look(name)) }

// byFolder calls visit for each path, side by side. It opens a folder once for many of its files, as
// BenchmarkManyUntracked needs: a root otherwise opens every folder on the way to each file.
func (t *Tree) byFolder(names []string, visit func(i int, at place)) {
	const batchSize = 256

	inFolder := map[string][]int{}
	for i, name := range names {
		dir := path.Dir(name)
		inFolder[dir] = append(inFolder[dir], i)
	}
	var batches [][]int
	for _, all := range inFolder {
		batches = slices.AppendSeq(batches, slices.Chunk(all, batchSize))
	}

	_ = SideBySide(batches, func(batch []int) error {
		folder, err := t.root.OpenRoot(filepath.FromSlash(path.Dir(names[batch[0]])))
		if err != nil {
			for _, i := range batch {
				visit(i, t.placeOf(names[i]))
			}
			return nil
		}
		for _, i := range batch {
			visit(i, place{root: folder, name: path.Base(names[i])})
		}
		return folder.Close()
	})
}

// SideBySide calls do for each item, a few at a time, and returns the first error.
func SideBySide[T any](items []T, do func(T) error) error {
	return forEach(items, 2*runtime.GOMAXPROCS(0), do) // as they wait for the disk, too
}

func forEach[T any](items []T, atOnce int, do func(T) error) error {
	var group errgroup.Group
	group.SetLimit(atOnce)
	for _, item := range items {
		group.Go(func() error { return do(item) })
	}
	return group.Wait()
}

// IsFolder reports whether a path is a folder.
func (t *Tree) IsFolder(name string) bool { return Safe(name) && t.reachable(name) }

// reachable reports whether dir and all above it are real folders, or at least
// not known to be anything else.
func (t *Tree) reachable(dir string) bool {
	if isDir, known := t.isDir[dir]; known {
		return isDir
	}
	if t.reachable(path.Dir(dir)) {
		info, err := t.root.Lstat(filepath.FromSlash(dir))
		t.isDir[dir] = !fsutil.IsMissing(err) && (err != nil || info.IsDir())
	}
	return t.isDir[dir]
}

func (t *Tree) placeOf(name string) place { return place{root: t.root, name: filepath.FromSlash(name)} }

// place is one file, as a name below a root. It is safe for concurrent use.
type place struct {
	root *os.Root
	name string
}

func (p place) look() Content {
	info, err := p.root.Lstat(p.name)
	switch {
	case fsutil.IsMissing(err), err == nil && info.IsDir():
		return Content{Kind: Absent}
	case err != nil:
		return Content{Kind: Special}
	case info.Mode().IsRegular():
		perm := info.Mode().Perm()
		// Windows says 0666, which on another system would let anyone write.
		if runtime.GOOS == "windows" {
			perm &^= 0o022
		}
		return Content{Kind: Regular, Perm: perm, Size: info.Size()}
	case info.Mode().Type() == fs.ModeSymlink:
		return Content{Kind: Link, Size: info.Size()}
	}
	return Content{Kind: Special, IsDevice: info.Mode()&fs.ModeDevice != 0}
}

func (p place) read(seen Content) ([]byte, error) {
	switch seen.Kind {
	case Link:
		target, err := p.root.Readlink(p.name)
		return []byte(filepath.ToSlash(target)), err
	case Regular:
		return fsutil.ReadRegular(new(bytes.Buffer), p.root, p.name, seen.Size, MaxFileBytes)
	}
	return nil, &fs.PathError{Op: "read", Path: p.name, Err: fsutil.ErrNotRegular}
}

// hash completes the fingerprint of a file or a link, and returns the very bytes that it
// hashed if they are few enough to save. What cannot be read becomes [Special].
func (p place) hash(c *Content, format git.Format) (data []byte) {
	var err error
	if c.Size > MaxFileBytes {
		err = p.hashStream(c, format)
	} else {
		data, err = p.read(*c)
		c.Size = int64(len(data))
		c.SHA256 = fsutil.Sum(data)
		c.Blobs = format.BlobIDsOf(data)
	}
	if err != nil {
		*c = Content{Kind: Special}
		return nil
	}
	return data
}

func (p place) hashStream(c *Content, format git.Format) error {
	f, err := p.root.Open(p.name)
	if err != nil {
		return err
	}
	defer f.Close()

	c.SHA256, c.Blobs, err = format.Hash(f, c.Size)
	return err
}
