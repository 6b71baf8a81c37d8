package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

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
		return newError(handoff.Environment, codes.IO,
			fmt.Errorf("cannot undo the unfinished write that %s records: %w", recordPath, err),
			"check the permissions and the free space, then try again")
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
