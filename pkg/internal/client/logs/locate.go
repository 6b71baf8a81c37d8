package logs

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/handoff/handoff/pkg/internal/client"
)

// Locate returns the path of the log of a client's conversation, or "" if the
// id does not name exactly one file. It reads no log.
func Locate(client, id string) string {
	f, _ := formatOf(client)
	if f.pathsByID == nil || !isPlainID(id) {
		return ""
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}

	paths := f.pathsByID(f.folder(home), id)
	paths = slices.DeleteFunc(paths, func(path string) bool { return !f.hasLogAt(path) })
	if len(paths) != 1 {
		return ""
	}
	return paths[0]
}

// hasLogAt reports whether there is a log at path, or the folder for one that
// the client has yet to write.
func (f format) hasLogAt(path string) bool {
	if f.writtenLate {
		return exists(filepath.Dir(path))
	}
	return isRegularFile(path)
}

// Running reports whether this process was started from the conversation, as
// far as the environment tells.
func (l Log) Running() bool {
	client, _ := client.Lookup(l.Client)
	if l.ID != "" && l.ID == os.Getenv(client.SessionVar) {
		return true
	}

	f, _ := l.findFormat()
	return l.Path != "" && l.Path == os.Getenv(f.pathVar)
}

// Current returns the path of the log of the client's conversation that started
// this process, or "" if the environment does not identify it.
func Current(name string) string {
	f, _ := formatOf(name)
	if path := os.Getenv(f.pathVar); isRegularFile(path) {
		return path
	}

	c, _ := client.Lookup(name)
	return Locate(name, os.Getenv(c.SessionVar))
}
