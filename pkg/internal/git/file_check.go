package git

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/handoff/handoff/pkg/internal/durable"
)

// linksByDefault is core.symlinks where that is not set.
const linksByDefault = runtime.GOOS != "windows"

// fileCheck compares files with their entries in the index, as git does. It runs no filter.
type fileCheck struct {
	repo       *Repo
	format     Format
	attributes *attributes
	// indexTime is when the index was written, in nanoseconds, or zero if there is none.
	indexTime int64
	// hasSymlinks and hasFileModes say whether the working tree can hold links and
	// the executable bit.
	hasSymlinks, hasFileModes bool
	// autoCRLF says that a setting makes git convert line ends.
	autoCRLF bool
}

// newFileCheck notes the index's time, so that must be read after it.
func (r *Repo) newFileCheck(config settings) *fileCheck {
	c := &fileCheck{
		repo:         r,
		format:       r.Format(""),
		attributes:   r.newAttributes(config),
		hasSymlinks:  config.enabled("core.symlinks", linksByDefault),
		hasFileModes: config.enabled("core.filemode", true),
		autoCRLF:     config.enabled("core.autocrlf", false),
	}
	if info, err := os.Stat(filepath.Join(r.GitDir, "index")); err == nil {
		c.indexTime = info.ModTime().UnixNano()
	}
	return c
}

// modified reports whether a file differs from its entry. It goes by the size and the
// times that the index remembers where those can be trusted, and otherwise by the content.
func (c *fileCheck) modified(item indexEntry, info fs.FileInfo) bool {
	if c.modeOf(info, item.mode) != item.mode {
		return true
	}
	if item.size != 0 && item.size != uint32(info.Size()) {
		return true
	}
	if item.size == 0 || !hasSameTimes(item, info) {
		return !c.sameContent(item, info)
	}

	// A file that is as new as the index may have been changed again within one tick of the
	// clock. Its content tells, unless git has stored that in a form that only a filter can give.
	if item.modified < c.indexTime {
		return false
	}
	conversion := c.attributes.conversionOf(item.path)
	return (conversion == "" || conversion == LFS) && !c.sameContent(item, info)
}

func hasSameTimes(item indexEntry, info fs.FileInfo) bool {
	changeTime := durable.ChangeTime(info)
	sameChangeTime := changeTime.IsZero() || changeTime.UnixNano() == item.changed
	return sameChangeTime && info.ModTime().UnixNano() == item.modified
}

// modeOf returns the mode that git would give a file that the index has with the
// mode indexed. It is zero for what git cannot track, such as a folder or a pipe.
func (c *fileCheck) modeOf(info fs.FileInfo, indexed Mode) Mode {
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

// sameContent reports whether a file or link holds the blob that the index has. What
// cannot be read counts as different.
func (c *fileCheck) sameContent(item indexEntry, info fs.FileInfo) bool {
	fullPath := c.repo.fullPath(item.path)
	want := item.object().ID
	if info.Mode().Type() == fs.ModeSymlink {
		target, err := os.Readlink(fullPath)
		return err == nil && c.format.BlobID([]byte(filepath.ToSlash(target))) == want
	}
	if !info.Mode().IsRegular() {
		return false
	}

	f, err := os.Open(fullPath)
	if err != nil {
		return false
	}
	defer f.Close()
	sum := sha256.New()
	ids, err := c.format.BlobIDs(f, info.Size(), sum)
	if err != nil {
		return false
	}

	unconverted := ids[0]
	if unconverted == want || (slices.Contains(ids, want) && c.mayHaveConvertedLineEnds(item, info)) {
		return true
	}
	isLFS := c.attributes.conversionOf(item.path) == LFS
	return isLFS && c.format.LFSPointerID(hex.EncodeToString(sum.Sum(nil)), info.Size()) == want
}

// mayHaveConvertedLineEnds reports whether git may itself have given a file its line
// ends. It has if the file still has the size that the index remembers.
func (c *fileCheck) mayHaveConvertedLineEnds(item indexEntry, info fs.FileInfo) bool {
	return item.size == uint32(info.Size()) || c.autoCRLF || c.attributes.mayApplyTo(item.path)
}
