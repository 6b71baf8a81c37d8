package transcript

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/handoff/handoff/pkg/internal/agent"
)

// Locate returns the path of the log of a client's conversation, or nothing
// if the id does not name exactly one file. It reads no log.
func Locate(client, id string) string {
	f, _ := formatOf(client)
	home, err := os.UserHomeDir()
	if err != nil || f.locate == nil || !plainID(id) {
		return ""
	}
	paths := slices.DeleteFunc(f.locate(f.folder(home), id), func(path string) bool {
		if f.late {
			return !exists(filepath.Dir(path), ".")
		}
		info, err := os.Stat(path)
		return err != nil || !info.Mode().IsRegular()
	})
	if len(paths) != 1 {
		return ""
	}
	return paths[0]
}

// Running reports whether this process was started from the conversation, as
// far as the environment tells.
func (l Log) Running() bool {
	client, _ := agent.Lookup(l.Client)
	f, _ := formatOf(l.Client)
	return l.ID != "" && l.ID == os.Getenv(client.SessionVar) || l.Path != "" && l.Path == os.Getenv(f.pathVar)
}

// Current returns the path of the log of the client's conversation that started
// this process, or nothing if the environment does not identify it.
func Current(client string) string {
	f, _ := formatOf(client)
	if info, err := os.Stat(os.Getenv(f.pathVar)); err == nil && info.Mode().IsRegular() {
		return os.Getenv(f.pathVar)
	}
	c, _ := agent.Lookup(client)
	return Locate(client, os.Getenv(c.SessionVar))
}

// Recent is a quick and partial [Find]. It lists only the folders that a log
// changed after since is likeliest to be in, and opens at most most files.
func Recent(ctx context.Context, root string, since time.Time, most int) (logs []Log) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	var near []Log
	for _, f := range formats() {
		if f.near != nil {
			near = append(near, f.matching(home, f.near(root))...)
		}
	}
	slices.SortStableFunc(near, newestFirst)
	for _, candidate := range near[:min(len(near), most)] {
		if f, _ := formatOf(candidate.Client); candidate.Updated.After(since) {
			if log, err := identify(ctx, root, candidate.Path, f); err == nil && !log.subagent && belongs(root, log.Dir) {
				logs = append(logs, log)
			}
		}
	}
	return logs
}
