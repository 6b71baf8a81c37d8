package changes

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
)

// maxBatch is how many files of one folder a processor takes at a time.
const maxBatch = 256

// Tree reads a workspace's files as git sees them: it follows no link, so what
// lies behind one is absent. It is not safe for concurrent use.
type Tree struct {
	root *os.Root
	disk *fsutil.Disk
	// formatOf returns the object format of the repository that a file lies in.
	formatOf func(name string) git.Format
	// isDir remembers the answers of reachable, and looked those of [Tree.LookAll].
	isDir  map[string]bool
	looked map[string]*Content
}

// NewTree reads the workspace at root.
func NewTree(root *os.Root, formatOf func(name string) git.Format) *Tree {
	return &Tree{
		root:     root,
		disk:     fsutil.NewDisk(root.FS()),
		formatOf: formatOf,
		isDir:    map[string]bool{".": true},
		looked:   map[string]*Content{},
	}
}

// Look says what is at a path, without reading it. Git tracks only files, so a folder
// is reported as [Absent].
func (t *Tree) Look(name string) Content {
	if c, known := t.looked[name]; known {
		return *c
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
	isSafe := fsutil.Parallel(len(names), func(i int) bool { return Safe(names[i]) })
	var inReach []string
	for i, name := range names {
		if isSafe[i] && t.reachable(path.Dir(name)) {
			inReach = append(inReach, name)
		}
	}

	found := make([]Content, len(inReach))
	t.byFolder(len(inReach), func(i int) string { return inReach[i] }, func(i int, at place) { found[i] = at.look() })
	for i, name := range inReach {
		t.looked[name] = &found[i]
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
	unchanged := make([]bool, len(files))
	now := make([]Content, len(files))
	for i := range files {
		now[i] = t.Look(string(files[i].Path))
	}

	t.byFolder(len(files), func(i int) string { return string(files[i].Path) }, func(i int, at place) {
		if then := &files[i]; then.SHA256 != "" && now[i].HasBytes() && now[i].Size == then.Size {
			at.hash(&now[i], noBlobs)
		}
		unchanged[i] = files[i].Equal(now[i])
	})
	return unchanged
}

// Read returns the content of a file or link of at most [MaxFileBytes].
func (t *Tree) Read(name string) ([]byte, error) { return t.placeOf(name).read(t.Look(name)) }

// byFolder calls visit for each of n paths, side by side. It opens a folder once for all its
// files that follow one another, as BenchmarkManyUntracked needs: a root otherwise opens
// every folder on the way to each file.
func (t *Tree) byFolder(n int, nameOf func(i int) string, visit func(i int, at place)) {
	visitBatch := func(dir string, start, end int) {
		folder, err := t.root.OpenRoot(filepath.FromSlash(dir))
		if err == nil {
			defer folder.Close()
		}
		for i := start; i < end; i++ {
			at := place{root: folder, name: path.Base(nameOf(i))}
			if err != nil {
				at = t.placeOf(nameOf(i))
			}
			visit(i, at)
		}
	}

	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for next := 0; next < n; {
		start := next
		dir, _ := path.Split(nameOf(start))
		for next < n && next-start < maxBatch && isDirectlyIn(nameOf(next), dir) {
			next++
		}
		end := next
		group.Go(func() error {
			visitBatch(path.Clean(dir), start, end)
			return nil
		})
	}
	_ = group.Wait()
}

// isDirectlyIn takes a folder that is empty or ends in a slash.
func isDirectlyIn(name, dir string) bool {
	own, _ := path.Split(name)
	return own == dir
}

func missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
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

func (t *Tree) placeOf(name string) place { return place{root: t.root, name: filepath.FromSlash(name)} }
