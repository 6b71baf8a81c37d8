// Package hooknotes keeps what the hooks learn about a workspace's conversations:
// where each log is and how it last ended, never what was said. Notes live in
// the user's state folder and may be deleted at any time.
package hooknotes

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/client/digest"
	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/fsutil"
)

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
	Stop logs.Stop `json:"stop,omitempty"`
	At   time.Time `json:"at"`
}

// Save writes the note, and forgets the workspace's oldest if there are too
// many. A note without a Stop does not replace an earlier one of its conversation.
func (n Note) Save() error {
	folder, err := openFolder(n.Workspace)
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
		files := noteFiles(folder.Name())
		for _, oldest := range files[min(len(files), maxNotes-1):] {
			for _, ending := range []string{noteExt, string(Suggestion), string(Notice)} {
				_ = folder.Remove(strings.TrimSuffix(oldest.Name(), noteExt) + ending)
			}
		}
	}
	return fsutil.Rename(folder, temp, name)
}

// Once is something that is said once in a conversation. It is the ending of the empty file that claims it.
type Once string

// What is said once.
const (
	Suggestion Once = ".suggested"
	Notice     Once = ".noticed"
)

// Claim succeeds once for each conversation, also for hooks that race. After that it fails with [fs.ErrExist].
func (n Note) Claim(what Once) error {
	folder, err := openFolder(n.Workspace)
	if err != nil {
		return err
	}
	defer folder.Close()

	file, err := folder.OpenFile(n.baseName()+string(what), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

// Latest returns up to limit of a workspace's notes, the last written first. It
// passes over those that cannot be read.
func Latest(workspace string, limit int) []Note {
	dir, err := folderPath(workspace)
	if err != nil {
		return nil
	}

	var notes []Note
	files := noteFiles(dir)
	for _, file := range files[:min(len(files), limit)] {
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
	const keptBytes = 12
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:keptBytes])
}

// folderPath returns the folder that holds a workspace's notes.
func folderPath(workspace string) (string, error) {
	state, err := client.StateDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(state, "notes", hashName(workspace)), nil
}

// openFolder opens the folder of a workspace's notes, and creates it if need be.
func openFolder(workspace string) (*os.Root, error) {
	dir, err := folderPath(workspace)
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

// Activity is a note of a conversation that went on, with how and when it ends now.
type Activity struct {
	Note
	// Worked says that it did more than read and talk, and OnlyTalked that it did not.
	// If its log does not tell, neither is set.
	Worked, OnlyTalked bool
}

// Death says how the conversation has died, as in "ended at a rate or usage limit", or returns ""
// if it has not. Other than at a limit, that takes work. A turn that has only just fallen
// silent is taken to be under way.
func (a Activity) Death(now time.Time) string {
	const silence = 2 * time.Minute

	switch {
	case a.Stop == logs.Limit:
		return "ended at a rate or usage limit"
	case a.Stop == logs.Errored && a.Worked:
		return "ended with an error in the middle of its work"
	case a.Stop == logs.Unfinished && a.Worked && now.Sub(a.At) > silence:
		return "fell silent in the middle of its work"
	}
	return ""
}

// Active returns the conversations that went on after since, the latest first. It looks
// at the end of each log that has changed, because some clients run no hook at a limit.
func Active(ctx context.Context, notes []Note, since time.Time) []Activity {
	var active []Activity
	for _, n := range notes {
		a := Activity{Note: n}
		if sequel, ok := n.readSequel(ctx, since); ok {
			// The turn that wrote a handoff may itself have ended at a limit.
			if sequel.HasEarlier && !sequel.WentOn() {
				continue
			}
			// A hook may know of a limit that the log does not show, so that stands unless the log went on after it.
			if n.Stop != logs.Limit || sequel.Time.After(n.At.Add(time.Second)) {
				a.Stop = sequel.Stop
				a.At = sequel.Time
			}
			a.Worked = sequel.Worked()
			a.OnlyTalked = sequel.Reached && !sequel.Worked()
		}

		if a.Stop != "" && a.At.After(since) {
			active = append(active, a)
		}
	}

	slices.SortStableFunc(active, func(a, b Activity) int { return b.At.Compare(a.At) })
	return active
}

// readSequel returns what the end of the note's log shows to have come after
// since. It reports false if the log has not changed, cannot be read or shows nothing.
func (n Note) readSequel(ctx context.Context, since time.Time) (digest.Sequel, bool) {
	info, err := os.Stat(n.Log)
	if err != nil || !info.ModTime().After(since) {
		return digest.Sequel{}, false
	}

	log := logs.Log{Client: n.Client, Path: n.Log}
	sequel, err := digest.Since(ctx, log, logs.Scope{Root: n.Workspace}, since, logs.ShortTail)
	if err != nil || sequel.Stop == "" {
		return digest.Sequel{}, false
	}

	if sequel.Time.IsZero() {
		sequel.Time = info.ModTime()
	}
	return sequel, true
}

// WrittenAt returns a moment by which a snapshot had been written, given its
// created field and its file's modification time. The field is rounded down to a
// second or is a model's guess, so the file's time is the better one, unless
// that is so much later that the file must have been copied.
func WrittenAt(created, modified time.Time) time.Time {
	const (
		copiedAfter = 15 * time.Minute
		// fileClockLag is how far the clock of file times may be behind.
		fileClockLag = 10 * time.Millisecond
	)

	if modified.Sub(created) < copiedAfter {
		return modified.Add(fileClockLag)
	}
	return created.Add(time.Second)
}
