package git

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-git/go-git/v5/plumbing/format/index"

	"github.com/handoff/handoff/pkg/internal/durable"
)

func (e *embedded) Status(ctx context.Context) (*Status, error) {
	return withStorage(e, func() (*Status, error) {
		branch, commit, err := e.head()
		if err != nil {
			return nil, err
		}
		headFiles, err := e.filesOf(commit)
		if err != nil {
			return nil, err
		}
		idx, err := e.readIndex()
		if err != nil {
			return nil, err
		}

		comparer := e.newComparer(idx)
		scan, err := e.scanTree(ctx, idx)
		if err != nil {
			return nil, err
		}
		changed, err := comparer.changedEntries(ctx, headFiles, scan)
		if err != nil {
			return nil, err
		}
		return e.newStatus(branch, commit, append(changed, scan.untracked...)), nil
	})
}

// comparer compares the index with HEAD and with the working tree, as git does.
// Its paths start at the repository's top.
type comparer struct {
	repo  *Repo
	index *index.Index
	// indexTime is when the index was written, or zero if there is none.
	indexTime time.Time
	// hasSymlinks and hasFileModes say whether the working tree can hold links and
	// the executable bit.
	hasSymlinks, hasFileModes bool
	// mayConvertLineEnds says that a setting or an attribute may make git convert line ends.
	mayConvertLineEnds bool
}

// newComparer takes an index that has only just been read, as it notes the file's time.
func (e *embedded) newComparer(idx *index.Index) *comparer {
	hasAttributes := slices.ContainsFunc(idx.Entries, func(item *index.Entry) bool {
		return path.Base(item.Name) == ".gitattributes"
	})
	c := &comparer{
		repo:               e.Repo,
		index:              idx,
		hasSymlinks:        e.config.enabled("core.symlinks", true),
		hasFileModes:       e.config.enabled("core.filemode", true),
		mayConvertLineEnds: hasAttributes || e.config.enabled("core.autocrlf", false),
	}
	if info, err := os.Stat(filepath.Join(e.GitDir, "index")); err == nil {
		c.indexTime = info.ModTime()
	}
	return c
}

// changedEntries returns an entry for each path of HEAD or the index that has a
// change. It removes the index's paths from headFiles as it goes.
func (c *comparer) changedEntries(ctx context.Context, headFiles map[string]Object, scan *treeScan) ([]Entry, error) {
	assumed, err := c.assumedUnchanged()
	if err != nil {
		return nil, err
	}

	var entries []Entry
	for i, item := range c.index.Entries {
		laterSideOfConflict := i > 0 && c.index.Entries[i-1].Name == item.Name
		if laterSideOfConflict || !c.repo.inWorkspace(item.Name) {
			continue
		}

		entry := Entry{Path: item.Name, Head: headFiles[item.Name], Index: objectOf(item.Mode, item.Hash)}
		entry.Nested = entry.Head.Mode == Submodule || entry.Index.Mode == Submodule
		delete(headFiles, item.Name)

		switch {
		case item.Stage != 0: // only the sides of a conflict have a stage
			entry.Index = Object{}
			entry.Unmerged = true
			entry.Unstaged = true
		case item.IntentToAdd:
			entry.Index = Object{}
			entry.Untracked = true
			entry.Unstaged = true
		case !item.SkipWorktree && !assumed[item.Name]:
			entry.Unstaged, err = c.modified(ctx, item, scan.find(item.Name))
			if err != nil {
				return nil, err
			}
		}
		if entry.Unstaged || entry.Head != entry.Index {
			entries = append(entries, entry)
		}
	}

	// What is left of HEAD was removed from the index, or lies outside the workspace.
	for name, object := range headFiles {
		entries = append(entries, Entry{Path: name, Head: object, Nested: object.Mode == Submodule})
	}
	return entries, nil
}

// assumedUnchanged returns the paths that have git's assume-unchanged flag.
// go-git's decoder drops that flag, so it is read from the index's own bytes,
// where each entry's flags follow its hash.
func (c *comparer) assumedUnchanged() (map[string]bool, error) {
	const (
		flagsBytes          = 2
		assumeUnchangedFlag = 0x8000
	)

	data, err := os.ReadFile(filepath.Join(c.repo.GitDir, "index"))
	if err != nil && len(c.index.Entries) > 0 {
		return nil, err
	}

	assumed := map[string]bool{}
	for _, item := range c.index.Entries {
		_, afterHash, found := bytes.Cut(data, item.Hash[:])
		if !found || len(afterHash) < flagsBytes {
			return nil, errors.New("the index changed while it was read")
		}
		if flags := binary.BigEndian.Uint16(afterHash); flags&assumeUnchangedFlag != 0 {
			assumed[item.Name] = true
		}
		data = afterHash
	}
	return assumed, nil
}

// modified reports whether file, which is nil if it is gone, differs from its entry
// in the index. It goes by the size and the times that the index remembers where
// those can be trusted, and otherwise by the content.
func (c *comparer) modified(ctx context.Context, item *index.Entry, file fs.DirEntry) (bool, error) {
	if file == nil {
		return true, nil
	}
	mode := objectOf(item.Mode, item.Hash).Mode
	if mode == Submodule {
		return c.submoduleModified(ctx, item, file)
	}

	info, err := file.Info()
	if err != nil {
		return true, nil //nolint:nilerr // a file that vanished is a change
	}
	if c.modeOf(info, mode) != mode {
		return true, nil
	}

	if remembersSize(item) {
		if item.Size != uint32(info.Size()) {
			return true, nil
		}
		if c.timesProveUnchanged(item, info) {
			return false, nil
		}
	}
	return !c.sameContent(item, info), nil
}

// submoduleModified reports whether a submodule is at another commit than the
// index's, has changes of its own, or was replaced by a file.
func (c *comparer) submoduleModified(ctx context.Context, item *index.Entry, file fs.DirEntry) (bool, error) {
	if !file.IsDir() {
		return true, nil
	}
	submodule, err := repoAt(c.repo.fullPath(item.Name))
	if err != nil {
		return false, nil //nolint:nilerr // a folder with no repository is a submodule that was not checked out
	}

	status, err := newEmbedded(submodule).Status(ctx)
	if err != nil {
		return false, err
	}
	return status.Commit != item.Hash.String() || len(status.Entries) > 0, nil
}

// remembersSize reports whether an entry's size can be trusted. Git sets it to
// zero when it has not looked at the file, or wants to look again.
func remembersSize(item *index.Entry) bool { return item.Size != 0 }

// timesProveUnchanged reports whether a file still has the times that the index
// remembers. That proves nothing for a file as new as the index, which may have
// been changed again within the same tick of the clock.
func (c *comparer) timesProveUnchanged(item *index.Entry, info fs.FileInfo) bool {
	changeTime := durable.ChangeTime(info)
	sameChangeTime := changeTime.IsZero() || changeTime.Equal(item.CreatedAt) // go-git's name for ctime
	sameModTime := info.ModTime().Equal(item.ModifiedAt)
	return sameChangeTime && sameModTime && item.ModifiedAt.Before(c.indexTime)
}

// modeOf returns the mode that git would give a file that the index has with the
// mode indexed. It is zero for what git cannot track, such as a folder or a pipe.
func (c *comparer) modeOf(info fs.FileInfo, indexed Mode) Mode {
	const ownerMayExecute = 0o100

	switch {
	case info.Mode().Type() == fs.ModeSymlink:
		return Symlink
	case !info.Mode().IsRegular():
		return 0
	case indexed == Symlink && !c.hasSymlinks: // git checks a link out as a plain file
		return indexed
	case indexed != Symlink && !c.hasFileModes:
		return indexed
	case info.Mode()&ownerMayExecute != 0:
		return Executable
	default:
		return Regular
	}
}

// sameContent reports whether a file or link holds the blob that the index has.
// If the index remembers a size, the caller must have found it equal. What cannot
// be read counts as different.
func (c *comparer) sameContent(item *index.Entry, info fs.FileInfo) bool {
	fullPath := c.repo.fullPath(item.Name)
	want := item.Hash.String()
	if info.Mode().Type() == fs.ModeSymlink {
		target, err := os.Readlink(fullPath)
		return err == nil && SHA1.BlobID([]byte(filepath.ToSlash(target))) == want
	}

	f, err := os.Open(fullPath)
	if err != nil {
		return false
	}
	defer f.Close()
	ids, err := SHA1.BlobIDs(f, info.Size(), nil)
	if err != nil {
		return false
	}

	// If the size is the remembered one and only line ends differ, git converted them itself.
	if remembersSize(item) || c.mayConvertLineEnds {
		return slices.Contains(ids, want)
	}
	unconverted := ids[0]
	return unconverted == want
}
