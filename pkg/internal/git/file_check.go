package git

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
)

// linksByDefault is core.symlinks where that is not set.
const linksByDefault = runtime.GOOS != "windows"

// fileCheck compares files with their entries in the index, as git does. It runs no filter.
type fileCheck struct {
	scope
	config       Settings
	attributesOf attributeSource
	// indexTime is when the index was written, in nanoseconds, or zero if there is none.
	indexTime int64
	// hasSymlinks and hasFileModes say whether the working tree can hold links and
	// the executable bit.
	hasSymlinks, hasFileModes bool
	oneWayFilters             []Conversion
}

// trackedFile is an entry of the index, with what is on the disk at its path.
type trackedFile struct {
	indexEntry
	// info is nil if the file is gone, or is already known to differ.
	info fs.FileInfo
}

// difference says how a file stands to its entry in the index.
type difference int

const (
	unchanged difference = iota
	changed
	// undecided is for a file whose times have changed, and whose content only its conversion could compare.
	undecided
)

// newFileCheck notes the index's time, so that must be read after it.
func newFileCheck(s scope, config Settings, attributesOf attributeSource) (*fileCheck, error) {
	c := &fileCheck{
		scope:         s,
		config:        config,
		attributesOf:  attributesOf,
		hasSymlinks:   config.Enabled("core.symlinks", linksByDefault),
		hasFileModes:  config.Enabled("core.filemode", true),
		oneWayFilters: config.oneWayFilters(),
	}
	info, err := os.Stat(filepath.Join(s.GitDir, "index"))
	if err == nil {
		c.indexTime = info.ModTime().UnixNano()
	} else if !fsutil.IsMissing(err) {
		return nil, err
	}
	return c, nil
}

// compare returns, by path, how files differ from their entries. It goes by the size and the
// times that the index remembers where those can be trusted, and otherwise by the content.
func (c *fileCheck) compare(ctx context.Context, files []trackedFile) (map[string]difference, error) {
	differences := map[string]difference{}
	var toRead []trackedFile
	var paths []string
	for _, f := range files {
		switch {
		case f.info == nil, c.modeOf(f) != f.mode, f.size != 0 && f.size != uint32(f.info.Size()):
			differences[f.path] = changed
		// A file that is as new as the index may have been changed again within one tick of the clock.
		case !f.hasSameTimes(), f.modified >= c.indexTime:
			toRead = append(toRead, f)
			paths = append(paths, f.path)
		}
	}

	all, err := c.attributesOf(ctx, paths)
	if err != nil {
		return nil, err
	}
	for _, f := range toRead {
		switch a := all[f.path]; {
		case c.sameContent(f, a):
		case !c.isOpaque(a.conversion()):
			differences[f.path] = changed
		case !f.hasSameTimes():
			differences[f.path] = undecided
		}
	}
	return differences, nil
}

// isOpaque reports whether git stores a file in a form that cannot be worked out here.
func (c *fileCheck) isOpaque(conversion Conversion) bool {
	return conversion == Encoding || conversion == Ident || (conversion.MayEncrypt() && c.config.HasFilter(conversion))
}

// hasSameTimes is false also if git has not looked at the file, or wants to look again.
func (f trackedFile) hasSameTimes() bool {
	changeTime := fsutil.ChangeTime(f.info)
	sameChangeTime := changeTime.IsZero() || changeTime.UnixNano() == f.changed
	return f.size != 0 && sameChangeTime && f.info.ModTime().UnixNano() == f.modified
}

// modeOf returns the mode that git would give a file. It is zero for what git cannot
// track, such as a folder or a pipe.
func (c *fileCheck) modeOf(f trackedFile) Mode {
	const ownerMayExecute = 0o100
	switch {
	case f.info.Mode().Type() == fs.ModeSymlink:
		return Symlink
	case !f.info.Mode().IsRegular():
		return 0
	case f.mode == Symlink && !c.hasSymlinks, f.mode != Symlink && !c.hasFileModes: // the disk cannot tell
		return f.mode
	case f.info.Mode()&ownerMayExecute != 0:
		return Executable
	default:
		return Regular
	}
}

// sameContent reports whether a file or link holds the blob that the index has. What
// cannot be read counts as different, and then shows as a blind spot.
func (c *fileCheck) sameContent(f trackedFile, a attributes) bool {
	fullPath := c.fullPath(f.path)
	format := c.config.Format()
	want := f.object().ID

	if f.info.Mode().Type() == fs.ModeSymlink {
		target, err := os.Readlink(fullPath)
		return err == nil && format.BlobID([]byte(filepath.ToSlash(target))) == want
	}
	if !f.info.Mode().IsRegular() {
		return false
	}

	content, err := os.Open(fullPath)
	if err != nil {
		return false
	}
	defer content.Close()
	sum, ids, err := format.Hash(content, f.info.Size())
	if err != nil {
		return false
	}

	// Git has itself given a file its line ends if that still has the size that the index remembers.
	mayBeConverted := f.size == uint32(f.info.Size()) || a.convertsLineEnds(c.config.Enabled("core.autocrlf", false))
	if ids[0] == want || (mayBeConverted && slices.Contains(ids, want)) {
		return true
	}
	return a.conversion() == LFS && format.LFSPointerID(sum, f.info.Size()) == want
}

// addOverlooked adds, for both engines, what `git status` is silent on: the settings, clean submodules and
// links, files that a sparse checkout leaves out, and the edits that index flags or a one-way filter hide.
func (c *fileCheck) addOverlooked(ctx context.Context, status *Status, items []indexEntry) error {
	status.Settings = c.config
	status.IgnoresModes = !c.hasFileModes
	status.LacksLinks = !c.hasSymlinks
	isSparse := c.config.Enabled("core.sparsecheckout", false)

	var mayBeFiltered []string
	if len(c.oneWayFilters) > 0 {
		mayBeFiltered = lists.Map(items, func(item indexEntry) string { return item.path })
	}
	all, err := c.attributesOf(ctx, mayBeFiltered)
	if err != nil {
		return err
	}

	var flagged []trackedFile
	for _, item := range items {
		switch item.mode {
		case Submodule:
			status.Submodules = append(status.Submodules, item.path)
			continue
		case Symlink:
			status.Links = append(status.Links, item.path)
		}
		a := all[item.path]
		isFiltered := slices.Contains(c.oneWayFilters, a.conversion())
		if !c.covers(item.path) || (!item.overlooked() && !isFiltered) {
			continue
		}

		info, err := os.Lstat(c.fullPath(item.path))
		file := trackedFile{indexEntry: item, info: info}
		switch {
		case fsutil.IsMissing(err) && item.skipWorktree && isSparse:
			status.NotCheckedOut = append(status.NotCheckedOut, item.path)
		case err != nil && !fsutil.IsMissing(err):
			status.Unseen = append(status.Unseen, Unseen{Path: item.path, Why: whyUnreadable})
		case err != nil, !isFiltered:
			flagged = append(flagged, file)
		// `git add` gives the index the file's size and times, but not what the filter took out.
		case !c.sameContent(file, a):
			flagged = append(flagged, trackedFile{indexEntry: item})
		}
	}

	differences, err := c.compare(ctx, flagged)
	for _, file := range flagged {
		if d := differences[file.path]; d != unchanged {
			status.Entries = append(status.Entries, Entry{
				Path:      file.path,
				Head:      file.object(),
				Index:     file.object(),
				Unstaged:  true,
				Hidden:    true,
				Undecided: d == undecided,
			})
		}
	}
	return err
}

// Format is a repository's object format, given by the length of its ids.
type Format int

// The object formats.
const (
	SHA1   Format = 40
	SHA256 Format = 64
)

// IsID reports whether text is an object id of this format.
func (f Format) IsID(text string) bool {
	return len(text) == int(f) && strings.Trim(text, "0123456789abcdef") == ""
}

// IsID reports whether text is an object id of either format.
func IsID(text string) bool { return SHA1.IsID(text) || SHA256.IsID(text) }

// BlobID returns the id that git gives to this content.
func (f Format) BlobID(data []byte) string { return f.ObjectID("blob", data) }

// LFSPointerID returns the id of the pointer that Git LFS stores for content with this hash and size.
func (f Format) LFSPointerID(sum string, size int64) string {
	return f.BlobID(LFSPointer(sum, size))
}

// MaxLFSPointer is the size that every pointer file of Git LFS stays below.
const MaxLFSPointer = 1024

// LFSPointer returns the text of that pointer.
func LFSPointer(sum string, size int64) []byte {
	return fmt.Appendf(nil, "version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", sum, size)
}

// ObjectID is [Format.BlobID] for any kind of object.
func (f Format) ObjectID(kind string, data []byte) string {
	h := f.newObjectHash(kind, int64(len(data)))
	h.Write(data)
	return hex.EncodeToString(h.Sum(nil))
}

// emptyTree returns the id of the tree with no entries, which git knows even
// where it is not stored.
func (f Format) emptyTree() string { return f.ObjectID("tree", nil) }

// newObjectHash returns a hash that gives an object's id once its size bytes of
// content are written to it.
func (f Format) newObjectHash(kind string, size int64) hash.Hash {
	h := sha1.New()
	if f == SHA256 {
		h = sha256.New()
	}
	fmt.Fprintf(h, "%s %d\x00", kind, size)
	return h
}

// maxConvertedBytes bounds the content whose line ends [Format.Hash] converts in memory.
const maxConvertedBytes = 16 << 20

// Hash reads size bytes, and returns their SHA-256 hash and their [Format.BlobIDsOf].
func (f Format) Hash(r io.Reader, size int64) (sum string, ids []string, err error) {
	if size <= maxConvertedBytes {
		data := make([]byte, size)
		_, err = io.ReadFull(r, data)
		return fsutil.Sum(data), f.BlobIDsOf(data), err
	}
	content := sha256.New()
	blob := f.newObjectHash("blob", size)
	_, err = io.CopyN(io.MultiWriter(content, blob), r, size)
	return hex.EncodeToString(content.Sum(nil)), []string{hex.EncodeToString(blob.Sum(nil))}, err
}

// BlobIDsOf returns the ids that git may give to some content. The first is that of the bytes as
// they are. Text with CRLF has a second, which git gives it when it converts line ends.
func (f Format) BlobIDsOf(data []byte) []string {
	ids := []string{f.BlobID(data)}
	if bytes.Contains(data, []byte("\r\n")) && bytes.IndexByte(data, 0) < 0 {
		converted := bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
		ids = append(ids, f.BlobID(converted))
	}
	return ids
}
