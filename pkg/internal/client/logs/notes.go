package logs

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
)

// This file keeps what the hooks learn about a workspace's conversations: where each log is and how it last
// ended, never what was said. Notes live in the user's state folder, and may be deleted at any time.

// maxNotes is how many conversations of one workspace are remembered.
const maxNotes = 16

// noteExt ends the name of a note's file. A conversation's other files differ from that only in their endings.
const noteExt = ".json"

// Note is what is known of one conversation. Its JSON is a stored format.
type Note struct {
	// Workspace is the path of the workspace's root.
	Workspace string `json:"workspace"`
	Client    string `json:"client"`
	// Session is the client's id for the conversation, and Log the path of its log.
	Session string `json:"session"`
	Log     string `json:"log,omitempty"`
	// Stop is how its last turn ended, at the time At. It is empty until a turn has ended.
	Stop Stop      `json:"stop,omitempty"`
	At   time.Time `json:"at"`
}

// Save writes the note, and forgets the workspace's oldest if there are too
// many. A note without a Stop does not replace an earlier one of its conversation.
func (n Note) Save() error {
	folder, err := openNotes(n.Workspace)
	if err != nil {
		return err
	}
	defer folder.Close()

	name := n.baseName() + noteExt
	_, err = folder.Lstat(name)
	exists := err == nil
	if exists && n.Stop == "" {
		return nil
	}

	data, err := json.Marshal(n)
	if err != nil {
		return err
	}

	// A note is not worth waiting for the disk, but readers must see it whole.
	temp := fsutil.TempName(name)
	if err := folder.WriteFile(temp, data, 0o600); err != nil {
		return errors.Join(err, folder.Remove(temp))
	}
	if !exists {
		forgetOldest(folder)
	}
	return fsutil.Rename(folder, temp, name)
}

// forgetOldest makes room for one more conversation. It removes the files of the oldest.
func forgetOldest(folder *os.Root) {
	files := noteFiles(folder.Name())
	for _, oldest := range files[min(len(files), maxNotes-1):] {
		names, _ := fs.Glob(folder.FS(), strings.TrimSuffix(oldest.Name(), noteExt)+".*")
		for _, name := range names {
			_ = folder.Remove(name)
		}
	}
}

// Mark is something that a hook remembers of a conversation. It is the ending of the file that stands for it.
type Mark string

// Claim sets a mark, and saves the note so that the mark is forgotten with it. It succeeds once, also for hooks
// that race. While the mark is set, it fails with [fs.ErrExist].
func (n Note) Claim(mark Mark, content []byte) error {
	folder, err := openNotes(n.Workspace)
	if err != nil {
		return err
	}
	defer folder.Close()

	file, err := folder.OpenFile(n.baseName()+string(mark), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	n.Stop = ""
	return errors.Join(err, file.Close(), n.Save())
}

// Marked returns a mark's content, and whether it is set.
func (n Note) Marked(mark Mark) ([]byte, bool) {
	content, err := os.ReadFile(n.pathOf(mark))
	return content, err == nil
}

// Take removes a mark, and reports whether it was set. Of hooks that race, one takes it.
func (n Note) Take(mark Mark) bool { return os.Remove(n.pathOf(mark)) == nil }

func (n Note) pathOf(mark Mark) string {
	dir, err := notesPath(n.Workspace)
	if err != nil {
		return ""
	}
	return filepath.Join(dir, n.baseName()+string(mark))
}

// LatestNotes returns up to limit of a workspace's notes, the last written first. It
// passes over those that cannot be read.
func LatestNotes(workspace string, limit int) []Note {
	dir, err := notesPath(workspace)
	if err != nil {
		return nil
	}

	var notes []Note
	files := noteFiles(dir)
	for _, file := range lists.First(files, limit) {
		var n Note
		if data, err := os.ReadFile(filepath.Join(dir, file.Name())); err == nil && json.Unmarshal(data, &n) == nil {
			notes = append(notes, n)
		}
	}
	return notes
}

// baseName names the conversation's files. It leaves the client out, so that it
// is the same for two clients' hooks that fire for one conversation.
func (n Note) baseName() string { return hashName(cmp.Or(n.Session, n.Log)) }

// hashName returns a file name that stands for any text.
func hashName(text string) string {
	const keptDigits = 24
	return fsutil.Sum([]byte(text))[:keptDigits]
}

// notesPath returns the folder that holds a workspace's notes.
func notesPath(workspace string) (string, error) {
	state, err := fsutil.StateDir()
	return filepath.Join(state, client.NotesName, hashName(workspace)), err
}

// openNotes opens the folder of a workspace's notes, and creates it if need be.
func openNotes(workspace string) (*os.Root, error) {
	dir, err := notesPath(workspace)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return os.OpenRoot(dir)
}

// noteFiles lists the notes in a folder, the last written first.
func noteFiles(dir string) (files []fs.FileInfo) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && filepath.Ext(info.Name()) == noteExt {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	return files
}
