package vault

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

// formatVersion is the format that this package reads and writes.
const formatVersion = 1

// The names in a place.
const (
	versionFile   = "VERSION"
	copiesDir     = "copies"
	savedDir      = "saved"
	statesDir     = "states"
	objectsDir    = "objects"
	pickupsDir    = "pickups"
	heldDir       = "held"
	archivedDir   = "archived"
	unarchivedDir = "unarchived"
	onBranchDir   = "on-branch"
	commitsDir    = "commits"
	lackingDir    = "lacking"
	stayedDir     = "stayed"
	sentDir       = "sent"
	earlierDir    = "earlier"
	amendedDir    = "amended"
	rootsDir      = "roots"
	undoDir       = "undo"
	tempDir       = "tmp"
	backupsDir    = "overwritten"
)

// maxRecordBytes bounds what is read of any one file.
const maxRecordBytes = 256 << 20

// errNewer means that a later release wrote the records.
var errNewer = errors.New("a newer handoff wrote them")

// isFailure reports whether there is an error, and it does not just say that something is missing.
func isFailure(err error) bool { return err != nil && !errors.Is(err, fs.ErrNotExist) }

// place is one folder of records: the vault or the local one. Its methods that return no error
// report each failure to onProblem, as only what is missing counts as absent.
type place struct {
	root      *os.Root
	onProblem func(error)
	// lookups counts the calls of [place.has] for each folder since the place last changed. Once they
	// are many, listed has that folder's names.
	lookups map[string]int
	listed  map[string]map[string]bool
}

// newPlace takes the result of opening a folder. It refuses one whose version cannot be read.
func (c Config) newPlace(root *os.Root, err error) (*place, error) {
	if err != nil {
		return nil, err
	}
	p := &place{root: root, onProblem: c.OnProblem, lookups: map[string]int{}, listed: map[string]map[string]bool{}}
	if _, err := p.checkVersion(); err != nil {
		root.Close()
		return nil, err
	}
	return p, nil
}

// checkVersion accepts a place of this version, and one that is not marked with a version yet.
func (p *place) checkVersion() (marked bool, err error) {
	data, err := fsutil.ReadFile(p.root, versionFile, 64)
	version, _ := strconv.Atoi(strings.TrimSpace(string(data)))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil:
		return false, fmt.Errorf("the records in %s cannot be read: %w", p.root.Name(), err)
	case version > formatVersion:
		return false, fmt.Errorf(
			"the records in %s are left alone: %w (format %d, and this one reads %d); upgrade handoff",
			p.root.Name(), errNewer, version, formatVersion)
	case version != formatVersion:
		return false, fmt.Errorf("the records in %s are left alone: %s is damaged; remove that file to use them",
			p.root.Name(), versionFile)
	}
	return true, nil
}

func (p *place) note(err error) {
	if isFailure(err) {
		p.onProblem(fmt.Errorf("some records in %s cannot be read: %w", p.root.Name(), err))
	}
}

// list returns the names in a folder. One that is missing has none.
func (p *place) list(dir string) ([]string, error) {
	names, err := fsutil.Names(p.root, dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return names, err
}

func (p *place) names(dir string) []string {
	names, err := p.list(dir)
	p.note(err)
	return names
}

func (p *place) readFile(name string) ([]byte, error) {
	return fsutil.ReadFile(p.root, name, maxRecordBytes)
}

// read returns nil if there is no such file.
func (p *place) read(name string) []byte {
	data, err := p.readFile(name)
	p.note(err)
	return data
}

// readEach returns the content of each file in a folder, in no order.
func (p *place) readEach(dir string) (contents [][]byte) {
	return lists.Map(p.names(dir), func(name string) []byte { return p.read(filepath.Join(dir, name)) })
}

// stat returns nil if there is no such file.
func (p *place) stat(name string) fs.FileInfo {
	info, err := p.root.Lstat(name)
	p.note(err)
	return info
}

// has reports whether the place, which may be nil, has a file of this name in dir. It looks the first names up
// singly and then lists the folder once, which BenchmarkTenThousandSnapshots needs.
func (p *place) has(dir, name string) bool {
	const singleLookups = 64
	if p == nil {
		return false
	}
	p.lookups[dir]++
	if p.lookups[dir] <= singleLookups {
		return p.stat(filepath.Join(dir, name)) != nil
	}

	if p.lookups[dir] == singleLookups+1 {
		p.listed[dir] = lists.Set(p.names(dir))
	}
	return p.listed[dir][name]
}

// forget must go with each change to the place.
func (p *place) forget() { clear(p.lookups) }

// remove removes files from a folder, as far as they are there.
func (p *place) remove(dir string, names ...string) error {
	p.forget()
	for _, name := range names {
		if err := p.root.Remove(filepath.Join(dir, name)); isFailure(err) {
			return err
		}
	}
	return nil
}

// file is one file to put in a place. A zero modTime leaves the system's time.
type file struct {
	name    string
	data    []byte
	modTime time.Time
}

// maxOpenFiles bounds how many files a commit writes at a time.
const maxOpenFiles = 16

// commit makes the files durable, and makes them appear in their order. It writes
// and syncs them side by side, because a journal then flushes them together.
func (p *place) commit(files ...file) error {
	p.forget()
	dirs := lists.SortedSet(lists.Map(files, func(f file) string { return filepath.Dir(f.name) }))
	for _, dir := range append([]string{tempDir}, dirs...) {
		if err := fsutil.MakeFolders(p.root, dir, 0o700); err != nil {
			return err
		}
	}

	if err := p.writeThenRename(files); err != nil {
		// On a full disk, this gives the room back.
		for i := range files {
			_ = p.root.Remove(tempName(i))
		}
		return err
	}
	return changes.SideBySide(dirs, func(dir string) error { return fsutil.SyncDir(p.root, dir) })
}

// tempName is where the i-th file of a commit is written. The lock makes it unique.
func tempName(i int) string { return filepath.Join(tempDir, strconv.Itoa(i)) }

func (p *place) writeThenRename(files []file) error {
	var writes errgroup.Group
	writes.SetLimit(maxOpenFiles)
	for i, f := range files {
		// The marks of a long task are alike. As links to the first they need no sync each, as BenchmarkGrowth needs.
		isLikeFirst := i > 0 && bytes.Equal(f.data, files[0].data) && f.modTime.Equal(files[0].modTime)
		if isLikeFirst && writes.Wait() == nil && p.root.Link(tempName(0), tempName(i)) == nil {
			continue
		}
		writes.Go(func() error { return fsutil.WriteNew(p.root, tempName(i), f.data, 0o600) })
	}
	if err := writes.Wait(); err != nil {
		return err
	}

	for i, f := range files {
		if !f.modTime.IsZero() {
			_ = p.root.Chtimes(tempName(i), time.Time{}, f.modTime)
		}
		if err := fsutil.Rename(p.root, tempName(i), f.name); err != nil {
			return err
		}
	}
	return nil
}
