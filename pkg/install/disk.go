package install

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// The permissions of what we create.
const (
	privateFileMode   = 0o600
	privateFolderMode = 0o700
	publicFileMode    = 0o644
	publicFolderMode  = 0o755
	programMode       = 0o755
)

const (
	maxFileMiB = 64
	// maxLinks bounds how many links in a row are followed, as Linux does.
	maxLinks = 40
)

// isAbsent reports whether there is surely nothing at path, not even a link that leads nowhere.
// A path that cannot be looked at is not absent, and using it will say what is wrong.
func isAbsent(path string) bool {
	_, err := os.Lstat(path)
	return fsutil.IsMissing(err)
}

// absolute makes a path absolute. If the working folder is unknown the path stays as it is, and
// using it will say what is wrong.
func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

// resolve makes a path absolute and follows every link in it, also one whose
// target is yet to be made. A path that cannot be followed is only made
// absolute, and reading it will say what is wrong.
func resolve(path string) string {
	path = absolute(path)
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		return resolved
	}
	if !errors.Is(err, fs.ErrNotExist) || fsutil.IsTop(path) {
		return path
	}

	for range maxLinks {
		path = resolveParent(path)
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		path = target
	}
	return path
}

// resolveParent is [resolve] for all of a path but its last element.
func resolveParent(path string) string {
	return filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
}

// missingFolders lists the folders that creating dir would make.
func missingFolders(dir string) []string { return lists.Filter(fsutil.Upward(dir), isAbsent) }

// readFile reads a regular file of at most maxFileMiB. It follows no link at path.
func readFile(path string) ([]byte, error) {
	root, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer root.Close()

	return fsutil.ReadFile(root, filepath.Base(path), maxFileMiB<<20)
}

// changeFolder creates a folder if need be, lets change add or replace names in
// it, and then syncs it so that those names survive a crash.
func changeFolder(dir string, change func(*os.Root) error) error {
	if err := os.MkdirAll(dir, publicFolderMode); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()

	if err := change(root); err != nil {
		return err
	}
	return fsutil.SyncDir(root, ".")
}

// writeFile creates or replaces a file in one step. A replaced file keeps its
// owner, also under sudo.
func writeFile(path string, data []byte, perm fs.FileMode) error {
	return changeFolder(filepath.Dir(path), func(root *os.Root) error {
		old, err := os.Lstat(path)
		if err != nil && !fsutil.IsMissing(err) {
			return err
		}

		if err := fsutil.Put(root, filepath.Base(path), data, perm); err != nil {
			return err
		}
		if old != nil {
			user, group := fsutil.OwnerOf(old)
			_ = os.Lchown(path, user, group) // where the system lets us
		}
		return nil
	})
}

// digestOfFile returns the [fsutil.Sum] of a file, and that of an empty one if there is none.
// It does not hold the file in memory, as settings may be very large.
func digestOfFile(path string) (string, error) {
	file, err := os.Open(path)
	if fsutil.IsMissing(err) {
		return fsutil.Sum(nil), nil
	}
	if err != nil {
		return "", err
	}
	defer file.Close()

	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return hex.EncodeToString(sum.Sum(nil)), err
}

// move renames a file, a folder or a link. Across file systems it copies first,
// so that one whole copy exists at every moment.
func move(from, to string) error {
	if err := rename(from, to); err == nil {
		return nil
	}

	temp := fsutil.TempName(to)
	defer os.RemoveAll(temp) //nolint:errcheck // the next run removes a leftover
	if err := copyTree(from, temp); err != nil {
		return err
	}
	if err := rename(temp, to); err != nil {
		return err
	}
	return removeAtOnce(from)
}

// rename is [os.Rename] into a folder that is created if need be, and synced.
func rename(from, to string) error {
	return changeFolder(filepath.Dir(to), func(*os.Root) error { return os.Rename(from, to) })
}

// copyTree copies a file, a link, or a folder with all that it holds. We can write in the folders of the copy.
func copyTree(from, to string) error {
	return filepath.Walk(from, func(path string, info fs.FileInfo, err error) error {
		copied := to + strings.TrimPrefix(path, from)
		switch {
		case err != nil:
			return err
		case info.IsDir():
			return os.Mkdir(copied, info.Mode().Perm()|privateFolderMode)
		case info.Mode().IsRegular():
			data, err := readFile(path)
			if err != nil {
				return err
			}
			return writeFile(copied, data, info.Mode().Perm())
		default:
			target, err := os.Readlink(path)
			if err != nil {
				return err
			}
			return os.Symlink(target, copied)
		}
	})
}

// removeAtOnce deletes whatever is at path. It renames it first, so that nobody
// sees a folder that is half deleted.
func removeAtOnce(path string) error {
	if isAbsent(path) {
		return nil
	}

	temp := fsutil.TempName(path)
	if err := os.Rename(path, temp); err != nil {
		return err
	}
	return os.RemoveAll(temp)
}

// removeIfEmpty removes a folder if it is empty, and never a link or a file.
func removeIfEmpty(dir string) {
	if info, err := os.Lstat(dir); err == nil && info.IsDir() {
		_ = os.Remove(dir)
	}
}

// padding may follow a settings file's content in either format.
const padding = ' '

// rewrite is a change to a file with a hard link, which a rename would part from its other names.
// It is on record in the state folder while it lasts, so that one that stops midway can be undone.
// The JSON keys are a stored format.
type rewrite struct {
	Path string `json:"path"`
	Old  []byte `json:"old"`
	New  []byte `json:"new"`
}

// carryOut makes the change, with its record at recordPath. If that fails, the file has its old
// content, or the error says that it has not.
func (w rewrite) carryOut(recordPath string) error {
	// The record may be the only whole copy of another file.
	if err := undoRewrite(recordPath); err != nil {
		return err
	}
	record, _ := json.Marshal(w) // Texts and bytes always encode.
	if err := writeFile(recordPath, record, privateFileMode); err != nil {
		return err
	}

	writeErr := overwriteFile(w.Path, w.New)
	if writeErr != nil {
		if err := w.undo(); err != nil {
			return message.Refused(codes.FileError, "%s could be neither written nor put back: %v; "+
				"free some space and try again, which puts it back from %s", w.Path, err, recordPath)
		}
	}

	// A record that stays does no harm, and the next run removes it.
	_ = os.Remove(recordPath)
	return writeErr
}

// undoRewrite puts back the file, if there is one, that an earlier rewrite left half written.
func undoRewrite(recordPath string) error {
	if isAbsent(recordPath) {
		return nil
	}
	if err := undoRecorded(recordPath); err != nil {
		return publicError(message.Environment(codes.IO,
			"cannot undo the unfinished write that %s records: %w", recordPath, err).
			WithRemedy("check the permissions and the free space, then try again"))
	}
	return nil
}

// undoRecorded undoes the rewrite whose record is at path, unless it was finished, and removes the record.
func undoRecorded(path string) error {
	record, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var w rewrite
	if err := json.Unmarshal(record, &w); err != nil {
		return err
	}

	now, err := digestOfFile(w.Path)
	if err != nil {
		return err
	}
	if now != fsutil.Sum(w.New) {
		if err := w.undo(); err != nil {
			return err
		}
	}
	return os.Remove(path)
}

// undo gives the file its old content, unless another program has written or removed it.
func (w rewrite) undo() error {
	content, err := os.ReadFile(w.Path)
	if fsutil.IsMissing(err) {
		return nil
	}
	if err != nil || bytes.Equal(content, w.Old) || !w.couldLeave(content) {
		return err
	}
	return overwriteFile(w.Path, w.Old)
}

// couldLeave reports whether the rewrite leaves a file with this content if it stops at some point.
// A power cut may leave zeros.
func (w rewrite) couldLeave(content []byte) bool {
	if len(content) < min(len(w.Old), len(w.New)) || len(content) > max(len(w.Old), len(w.New)) {
		return false
	}
	for i, b := range content {
		isOld := i < len(w.Old) && b == w.Old[i]
		isNew := i < len(w.New) && b == w.New[i]
		if !isOld && !isNew && b != padding && b != 0 {
			return false
		}
	}
	return true
}

// overwriteFile gives a settings file new content under all of its names. It takes three steps,
// after each of which the file holds whole settings. The first takes the space that is needed, so a
// full disk shows before any of the old content is lost.
func overwriteFile(path string, data []byte) (err error) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()

	info, err := file.Stat()
	if err != nil {
		return err
	}
	oldSize := info.Size()
	padded := bytes.Repeat([]byte{padding}, max(int(oldSize), len(data)))

	if _, err := file.WriteAt(padded[oldSize:], oldSize); err != nil {
		return errors.Join(err, file.Truncate(oldSize))
	}
	copy(padded, data)
	if _, err := file.WriteAt(padded, 0); err != nil {
		return err
	}
	return errors.Join(file.Truncate(int64(len(data))), fsutil.Sync(file))
}
