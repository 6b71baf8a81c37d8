package logs

import (
	"context"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/client"
)

// Find yields a workspace's conversations, the most recently active first, and errors for
// those that cannot be read. client, if not empty, names the only client to look at.
//
// Clients touch old logs, so a conversation may be older than its file, though
// never newer. Find opens the newest file first, and yields a conversation as
// soon as no unopened file can hold a newer one.
func Find(ctx context.Context, scope Scope, client string) iter.Seq2[Log, error] {
	return func(yield func(Log, error) bool) {
		var opened, unopened []Log
		for _, f := range formats() {
			if client == "" || client == f.client {
				unopened = mergeNewest(unopened, f.candidates(f.Patterns...))
			}
		}
		isNew := oncePerThread()

		for len(unopened)+len(opened) > 0 && ctx.Err() == nil {
			if len(opened) > 0 && (len(unopened) == 0 || !unopened[0].Updated.After(opened[0].Updated)) {
				if isNew(opened[0]) && !yield(opened[0], nil) {
					return
				}
				opened = opened[1:]
				continue
			}

			candidate := unopened[0]
			unopened = unopened[1:]
			inside, logs, err := lookInto(ctx, scope, candidate)
			if err != nil && !yield(candidate, err) {
				return
			}
			unopened = mergeNewest(unopened, inside)
			opened = mergeNewest(opened, logs)
		}
	}
}

func mergeNewest(sorted, more []Log) []Log {
	if len(more) > 0 {
		sorted = append(sorted, more...)
		slices.SortStableFunc(sorted, newestFirst)
	}
	return sorted
}

// oncePerThread returns a function that accepts, of a conversation that spans several
// files or is in a database too, only the first that it is given.
func oncePerThread() func(Log) bool {
	seen := map[string]bool{}
	continued := map[string]bool{}
	return func(log Log) bool {
		isNew := !continued[log.ID] && (log.database == "" || !seen[log.ID])
		seen[log.ID] = true
		if log.baseID != "" || log.database != "" {
			continued[log.ID] = true
		}
		return isNew
	}
}

func newestFirst(a, b Log) int { return b.Updated.Compare(a.Updated) }

// Recent is a quick and partial [Find]. It lists only the folders that a log
// changed after since is likeliest to be in, and opens at most maxFiles of them.
// It passes over logs that cannot be read.
func Recent(ctx context.Context, root string, since time.Time, maxFiles int) (logs []Log) {
	var candidates []Log
	for _, f := range formats() {
		if f.recentFolders != nil {
			candidates = mergeNewest(candidates, f.candidates(narrowed(f.Patterns[0], f.recentFolders(root))...))
		}
	}

	for _, candidate := range candidates[:min(len(candidates), maxFiles)] {
		if !candidate.Updated.After(since) {
			break
		}
		log, err := identify(ctx, root, candidate.Path, candidate.format)
		if err == nil && !log.subagent && inWorkspace(root, log.Dir) {
			logs = append(logs, log)
		}
	}
	return logs
}

// candidates returns the files in the client's folder that match the patterns.
// They are not opened, so each has only its client, its path and its file's time.
func (f *format) candidates(patterns ...string) (candidates []Log) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	paths := glob(f.Path(home), patterns...)
	if named := os.Getenv(f.FileVar); named != "" {
		paths = append(paths, absolutePath(named, f.Path(home), home))
	}

	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		candidate := Log{Client: f.client, format: f, Path: path, Updated: info.ModTime()}
		if f.tables != nil {
			candidate.Updated = databaseChanged(path)
		}
		candidates = append(candidates, candidate)
	}
	return candidates
}

// lookInto opens a candidate. A database gives the conversations that may be the workspace's as further
// candidates. Any other gives itself, with the time of its last event, if it is the workspace's.
func lookInto(ctx context.Context, scope Scope, candidate Log) (inside, logs []Log, err error) {
	f := candidate.format
	log := candidate
	switch {
	case f.tables == nil:
		log, err = identify(ctx, scope.Root, candidate.Path, f)
	case candidate.database == "":
		inside, err = f.listDatabase(ctx, candidate.Path, "")
		isElsewhere := func(log Log) bool { return !scope.holds(log.Dir) && !scope.isAbove(log.Dir) }
		return slices.DeleteFunc(inside, isElsewhere), nil, err
	}
	if errors.Is(err, ErrUnknownFormat) {
		return nil, nil, nil
	}
	if err != nil || log.subagent || log.hasBetterCopy {
		return nil, nil, err
	}
	if isOurs, err := scope.admits(ctx, log); !isOurs || err != nil {
		return nil, nil, err
	}

	ending, err := log.Ending(ctx)
	if !ending.Time.IsZero() && ending.Time.Before(log.Updated) {
		log.Updated = ending.Time
	}
	log.Stop = ending.Stop
	return nil, []Log{log}, err
}

// Locate returns the path of the log of a client's conversation, or "" if the
// id does not name exactly one file. It reads no log.
func Locate(client, id string) string {
	f := formatOf(client)
	home, err := os.UserHomeDir()
	if err != nil || f.ByID == "" || !isPlainID(id) {
		return ""
	}

	var paths []string
	if pattern := strings.ReplaceAll(f.ByID, "{id}", id); f.locate != nil {
		paths = f.locate(f.Path(home), pattern, id)
	} else {
		paths = glob(f.Path(home), pattern)
	}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		isToCome := f.WrittenLate && exists(filepath.Dir(path))
		return !isToCome && !isRegularFile(path)
	})
	if len(paths) != 1 {
		return ""
	}
	return paths[0]
}

// Running reports whether this process was started from the conversation, as
// far as the environment tells.
func (l Log) Running() bool {
	c, _ := client.Lookup(l.Client)
	return (l.ID != "" && l.ID == os.Getenv(c.SessionVar)) || (l.Path != "" && l.Path == os.Getenv(c.Logs.CurrentVar))
}

// Current returns the path of the log of the client's conversation that started
// this process, or "" if the environment does not identify it.
func Current(name string) string {
	if path := os.Getenv(formatOf(name).CurrentVar); isRegularFile(path) {
		return path
	}
	c, _ := client.Lookup(name)
	return Locate(name, os.Getenv(c.SessionVar))
}
