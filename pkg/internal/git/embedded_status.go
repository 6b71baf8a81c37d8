package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/format/index"
	"golang.org/x/text/unicode/norm"

	"github.com/handoff/handoff/pkg/internal/durable"
)

// assumeUnchanged is the index flag that go-git's decoder drops.
const assumeUnchanged = 0x8000

// scan is one pass over the working tree.
type scan struct {
	*embedded
	indexTime time.Time
	// tracked holds the index's paths and folders, and onDisk those of the
	// paths that the walk met; both are keyed by [scan.key].
	tracked, trackedDirs map[string]bool
	onDisk               map[string]fs.DirEntry
	untracked            []Entry
	convertsEOL          bool
}

func (e *embedded) index() (*index.Index, error) {
	idx, err := e.storage.Index()
	if errors.Is(err, index.ErrUnknownExtension) {
		return nil, errors.New("its index is split or sparse")
	} else if err != nil {
		return nil, fmt.Errorf("index: %w", err)
	}
	return idx, nil
}

func (e *embedded) Status(ctx context.Context) (*Status, error) {
	return with(e, func() (*Status, error) {
		branch, commit, err := e.head()
		if err != nil {
			return nil, err
		}
		head, err := e.flatten(commit)
		if err != nil {
			return nil, err
		}
		idx, err := e.index()
		if err != nil {
			return nil, err
		}
		s := e.newScan(idx)
		global := userFile("ignore")
		if file, set := e.config["core.excludesfile"]; set {
			global = expandHome(file)
		}
		rules := ignoreRules{}.with(global, "").with(filepath.Join(e.CommonDir, "info", "exclude"), "")
		if err := s.walk(ctx, "", rules, false); err != nil {
			return nil, err
		}
		entries, err := s.compare(ctx, idx, head)
		if err != nil {
			return nil, err
		}
		status := &Status{Branch: branch, Commit: commit}
		for _, entry := range append(entries, s.untracked...) {
			if path, ok := e.local(entry.Path); ok {
				entry.Path = path
				status.Entries = append(status.Entries, entry)
			}
		}
		status.settle()
		return status, nil
	})
}

func (e *embedded) newScan(idx *index.Index) *scan {
	s := &scan{
		embedded: e, tracked: map[string]bool{}, trackedDirs: map[string]bool{}, onDisk: map[string]fs.DirEntry{},
		convertsEOL: e.config.flag("core.autocrlf", false),
	}
	if info, err := os.Stat(filepath.Join(e.GitDir, "index")); err == nil {
		s.indexTime = info.ModTime()
	}
	for _, entry := range idx.Entries {
		key := s.key(entry.Name)
		s.tracked[key] = true
		for dir := path.Dir(key); dir != "." && !s.trackedDirs[dir]; dir = path.Dir(dir) {
			s.trackedDirs[dir] = true
		}
		s.convertsEOL = s.convertsEOL || path.Base(entry.Name) == ".gitattributes"
	}
	return s
}

// key is the spelling under which this file system takes two names to be one.
func (s *scan) key(name string) string {
	if s.config.flag("core.precomposeunicode", false) {
		name = norm.NFC.String(name)
	}
	if s.config.flag("core.ignorecase", false) {
		name = strings.ToLower(name)
	}
	return name
}

// walk visits dir, which is empty or ends in a slash. It follows no link.
func (s *scan) walk(ctx context.Context, dir string, rules ignoreRules, ignored bool) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	full := filepath.Join(s.Top, filepath.FromSlash(dir))
	files, err := os.ReadDir(full)
	if err != nil && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if slices.ContainsFunc(files, func(f fs.DirEntry) bool { return f.Name() == ".gitignore" && f.Type().IsRegular() }) {
		rules = rules.with(filepath.Join(full, ".gitignore"), dir)
	}
	for _, file := range files {
		name := dir + file.Name()
		if _, inside := s.local(name); file.Name() == ".git" || (!inside && !strings.HasPrefix(s.Prefix, name+"/")) {
			continue
		}
		key := s.key(name)
		if s.tracked[key] {
			if s.onDisk[key] = file; !file.IsDir() || isRepository(filepath.Join(full, file.Name())) {
				continue
			}
		}
		skip := ignored || rules.ignore(name, file.IsDir(), s.config.flag("core.ignorecase", false))
		switch {
		case file.IsDir() && s.trackedDirs[key]:
			err = s.walk(ctx, name+"/", rules, skip)
		case skip:
			continue
		case file.IsDir() && isRepository(filepath.Join(full, file.Name())):
			s.untracked = append(s.untracked, Entry{Path: name, Unstaged: true, Untracked: true, Nested: true})
			continue
		case file.IsDir():
			err = s.walk(ctx, name+"/", rules, false)
		default:
			if file.Type().IsRegular() || file.Type() == fs.ModeSymlink {
				s.untracked = append(s.untracked, Entry{Path: name, Unstaged: true, Untracked: true})
			}
			continue
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func isRepository(dir string) bool {
	_, err := repoAt(dir)
	return err == nil
}

// compare returns the paths of HEAD and the index that have changes.
func (s *scan) compare(ctx context.Context, idx *index.Index, head map[string]Object) ([]Entry, error) {
	assumed, err := s.assumedUnchanged(idx)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for i, item := range idx.Entries {
		if _, inside := s.local(item.Name); !inside || (i > 0 && idx.Entries[i-1].Name == item.Name) {
			continue
		}
		e := Entry{Path: item.Name, Head: head[item.Name], Index: objectOf(item.Mode, item.Hash)}
		e.Nested = e.Head.Mode == Submodule || e.Index.Mode == Submodule
		delete(head, item.Name)
		switch {
		case item.Stage != 0:
			e.Index, e.Unmerged, e.Unstaged = Object{}, true, true
		case item.IntentToAdd:
			e.Index, e.Untracked, e.Unstaged = Object{}, true, true
		case !item.SkipWorktree && !assumed[item.Name]:
			if e.Unstaged, err = s.modified(ctx, item); err != nil {
				return nil, err
			}
		}
		if e.Unstaged || e.Head != e.Index {
			entries = append(entries, e)
		}
	}
	for name, object := range head {
		entries = append(entries, Entry{Path: name, Head: object, Nested: object.Mode == Submodule})
	}
	return entries, nil
}

// assumedUnchanged finds the entries with that flag in the index's own bytes,
// where each entry's flags follow its hash.
func (s *scan) assumedUnchanged(idx *index.Index) (map[string]bool, error) {
	data, err := os.ReadFile(filepath.Join(s.GitDir, "index"))
	if err != nil && len(idx.Entries) > 0 {
		return nil, err
	}
	assumed := map[string]bool{}
	for _, item := range idx.Entries {
		_, rest, found := bytes.Cut(data, item.Hash[:])
		if !found || len(rest) < 2 {
			return nil, errors.New("the index changed while it was read")
		}
		if data = rest; uint16(rest[0])<<8&assumeUnchanged != 0 {
			assumed[item.Name] = true
		}
	}
	return assumed, nil
}

// modified decides as git does: by what the index remembers of the file if that
// can be trusted, else by content.
func (s *scan) modified(ctx context.Context, item *index.Entry) (bool, error) {
	file := s.onDisk[s.key(item.Name)]
	if file == nil {
		return true, nil
	}
	full, mode := filepath.Join(s.Top, filepath.FromSlash(item.Name)), objectOf(item.Mode, item.Hash).Mode
	if mode == Submodule {
		if !file.IsDir() || !isRepository(full) {
			return !file.IsDir(), nil // an empty folder is a submodule that was not checked out
		}
		sub, _ := repoAt(full)
		status, err := newEmbedded(sub).Status(ctx)
		return err == nil && (status.Commit != item.Hash.String() || len(status.Entries) > 0), err
	}
	info, err := file.Info()
	if err != nil || s.modeOf(info, mode) != mode || (item.Size != 0 && item.Size != uint32(info.Size())) {
		return true, nil //nolint:nilerr // a file that vanished is a change
	}
	changed := durable.ChangeTime(info)
	if item.Size != 0 && info.ModTime().Equal(item.ModifiedAt) && item.ModifiedAt.Before(s.indexTime) &&
		(changed.IsZero() || changed.Equal(item.CreatedAt)) {
		return false, nil
	}
	return !s.sameContent(full, info, item), nil
}

func (s *scan) modeOf(info fs.FileInfo, indexed Mode) Mode {
	switch {
	case info.Mode().Type() == fs.ModeSymlink:
		return Symlink
	case !info.Mode().IsRegular():
		return 0
	case indexed == Symlink && !s.config.flag("core.symlinks", true),
		indexed != Symlink && !s.config.flag("core.filemode", true):
		return indexed
	case info.Mode()&0o100 != 0:
		return Executable
	}
	return Regular
}

func (s *scan) sameContent(full string, info fs.FileInfo, item *index.Entry) bool {
	if info.Mode().Type() == fs.ModeSymlink {
		target, err := os.Readlink(full)
		return err == nil && SHA1.BlobID([]byte(filepath.ToSlash(target))) == item.Hash.String()
	}
	f, err := os.Open(full)
	if err != nil {
		return false
	}
	defer f.Close()
	ids, err := SHA1.BlobIDs(f, info.Size(), nil)
	if err != nil {
		return false
	}
	// The sizes agree, so if only line ends differ, git converted them itself.
	return ids[0] == item.Hash.String() || ((item.Size != 0 || s.convertsEOL) && slices.Contains(ids, item.Hash.String()))
}
