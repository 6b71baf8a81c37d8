package git

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/handoff/handoff/pkg/internal/fsutil"
)

// linksByDefault is core.symlinks where that is not set.
const linksByDefault = runtime.GOOS != "windows"

// fileCheck compares files with their entries in the index, as git does. It runs no filter.
type fileCheck struct {
	repo         *Repo
	config       Settings
	attributesOf attributeSource
	// indexTime is when the index was written, in nanoseconds, or zero if there is none.
	indexTime int64
	// hasSymlinks and hasFileModes say whether the working tree can hold links and
	// the executable bit.
	hasSymlinks, hasFileModes bool
}

// trackedFile is an entry of the index, with what is on the disk at its path.
type trackedFile struct {
	indexEntry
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
func (r *Repo) newFileCheck(config Settings, attributesOf attributeSource) (*fileCheck, error) {
	c := &fileCheck{
		repo:         r,
		config:       config,
		attributesOf: attributesOf,
		hasSymlinks:  config.Enabled("core.symlinks", linksByDefault),
		hasFileModes: config.Enabled("core.filemode", true),
	}
	info, err := os.Stat(filepath.Join(r.GitDir, "index"))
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
	for _, f := range files {
		switch {
		case c.modeOf(f) != f.mode, f.size != 0 && f.size != uint32(f.info.Size()):
			differences[f.path] = changed
		// A file that is as new as the index may have been changed again within one tick of the clock.
		case !f.hasSameTimes(), f.modified >= c.indexTime:
			toRead = append(toRead, f)
		}
	}

	all, err := c.attributesOf(ctx, pathsOf(toRead))
	for i, a := range all {
		switch f := toRead[i]; {
		case c.sameContent(f, a):
		case !c.isOpaque(a.conversion()):
			differences[f.path] = changed
		case !f.hasSameTimes():
			differences[f.path] = undecided
		}
	}
	return differences, err
}

func pathsOf(files []trackedFile) []string {
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.path
	}
	return paths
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
	case f.mode == Symlink && !c.hasSymlinks: // git checks a link out as a plain file
		return f.mode
	case f.mode != Symlink && !c.hasFileModes:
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
	fullPath := c.repo.fullPath(f.path)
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
	sum := sha256.New()
	ids, err := format.BlobIDs(content, f.info.Size(), sum)
	if err != nil {
		return false
	}

	// Git has itself given a file its line ends if that still has the size that the index remembers.
	mayBeConverted := f.size == uint32(f.info.Size()) || a.convertsLineEnds(c.config.Enabled("core.autocrlf", false))
	if ids[0] == want || (mayBeConverted && slices.Contains(ids, want)) {
		return true
	}
	return a.conversion() == LFS && format.LFSPointerID(hex.EncodeToString(sum.Sum(nil)), f.info.Size()) == want
}
