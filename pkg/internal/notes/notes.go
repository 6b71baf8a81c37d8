// Package notes keeps what the hooks learn about a workspace's conversations:
// where each log is and how it last ended, never what was said. Notes live in
// the user's state folder and may be deleted at any time.
package notes

import (
	"cmp"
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

	"github.com/handoff/handoff/pkg/internal/agent"
	"github.com/handoff/handoff/pkg/internal/durable"
	"github.com/handoff/handoff/pkg/internal/transcript"
)

// maxNotes is how many conversations of one workspace are remembered.
const maxNotes = 16

// Note is what is known of one conversation.
type Note struct {
	Workspace string `json:"workspace"`
	Client    string `json:"client"`
	Session   string `json:"session"`
	Log       string `json:"log,omitempty"`
	// Stop is how its last turn ended, at the time At. It is empty before that.
	Stop transcript.Stop `json:"stop,omitempty"`
	At   time.Time       `json:"at"`
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

func folder(workspace string) (string, error) {
	state, err := agent.StateDir()
	return filepath.Join(state, "notes", hash(workspace)), err
}

// name is the same for two clients' hooks that fire for one conversation.
func (n Note) name() string { return hash(cmp.Or(n.Session, n.Log)) }

func (n Note) open() (*os.Root, error) {
	dir, err := folder(n.Workspace)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return nil, err
	}
	return os.OpenRoot(dir)
}

// Save writes the note. One without a Stop leaves an earlier note as it is.
func (n Note) Save() error {
	root, err := n.open()
	if err != nil {
		return err
	}
	defer root.Close()
	name := n.name() + ".json"
	_, err = root.Lstat(name)
	isNew := err != nil
	if !isNew && n.Stop == "" {
		return nil
	}
	data, err := json.Marshal(n)
	if err != nil {
		return err
	}
	// A note is not worth waiting for the disk, but readers must see it whole.
	temp := durable.TempName(name)
	if err := root.WriteFile(temp, data, 0o600); err != nil {
		return errors.Join(err, root.Remove(temp))
	}
	if isNew {
		prune(root)
	}
	return durable.Rename(root, temp, name)
}

// Claim reports true once for each conversation, also to hooks that race.
func (n Note) Claim() bool {
	root, err := n.open()
	if err != nil {
		return false
	}
	defer root.Close()
	f, err := root.OpenFile(n.name()+".suggested", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	return err == nil && f.Close() == nil
}

func prune(root *os.Root) {
	files := newestFirst(root.Name())
	for _, info := range files[min(len(files), maxNotes-1):] {
		_ = root.Remove(info.Name())
		_ = root.Remove(strings.TrimSuffix(info.Name(), ".json") + ".suggested")
	}
}

func newestFirst(dir string) (files []fs.FileInfo) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".json" && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				files = append(files, info)
			}
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	return files
}

// Latest returns up to most of a workspace's notes, the last written first.
func Latest(workspace string, most int) (found []Note) {
	dir, err := folder(workspace)
	if err != nil {
		return nil
	}
	files := newestFirst(dir)
	for _, info := range files[:min(len(files), most)] {
		var n Note
		if data, err := os.ReadFile(filepath.Join(dir, info.Name())); err == nil && json.Unmarshal(data, &n) == nil {
			found = append(found, n)
		}
	}
	return found
}
