package logs

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
)

// Find yields a workspace's conversations, the most recently active first, and errors for
// those that cannot be read. client, if not empty, names the only client to look at.
func Find(ctx context.Context, scope Scope, client string) iter.Seq2[Log, error] {
	var candidates []Log
	for _, f := range formats {
		if client == "" || client == f.client {
			candidates = mergeNewest(candidates, f.candidates(glob))
		}
	}
	return findAmong(ctx, scope, candidates, time.Time{})
}

// findAmong is [Find] for some files, newest first, and for the conversations that were active after since.
//
// Clients touch old logs, so a conversation may be older than its file, though
// never newer. It opens the newest file first, and yields a conversation as
// soon as no unopened file can hold a newer one.
func findAmong(ctx context.Context, scope Scope, unopened []Log, since time.Time) iter.Seq2[Log, error] {
	isOlder := func(log Log) bool { return log.Updated.Before(since) }
	var want selection
	if !since.IsZero() {
		want.last = maxElsewhere
	}
	return func(yield func(Log, error) bool) {
		var opened []Log
		// Of a conversation that spans several files or is in a database too, only the first is yielded.
		seen := map[string]bool{}
		continued := map[string]bool{}

		for len(unopened)+len(opened) > 0 && ctx.Err() == nil {
			if len(opened) > 0 && (len(unopened) == 0 || !unopened[0].Updated.After(opened[0].Updated)) {
				log := opened[0]
				opened = opened[1:]
				isNew := !continued[log.ID] && (log.database == "" || !seen[log.ID])
				if isNew && !yield(log, nil) {
					return
				}
				seen[log.ID] = true
				continued[log.ID] = continued[log.ID] || log.baseID != "" || log.database != ""
				continue
			}

			candidate := unopened[0]
			unopened = unopened[1:]
			inside, logs, err := lookInto(ctx, scope, candidate, want)
			if err != nil && !yield(candidate, err) {
				return
			}
			unopened = mergeNewest(unopened, slices.DeleteFunc(inside, isOlder))
			opened = mergeNewest(opened, slices.DeleteFunc(logs, isOlder))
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

func newestFirst(a, b Log) int { return b.Updated.Compare(a.Updated) }

// candidates returns those of the format's files that match finds, as [glob] does. They are not opened, so
// each has only its client, its path and its file's time.
func (f *format) candidates(match func(folder string, patterns ...string) []string) (candidates []Log) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	where := f.where()
	var paths []string
	for _, folder := range where.Paths(home) {
		paths = append(paths, match(folder, where.Patterns...)...)
	}
	if named := os.Getenv(where.FileVar); named != "" {
		paths = append(paths, fsutil.Abs(named, where.Paths(home)[0], home))
	}

	seen := map[string]bool{}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() || seen[path] {
			continue
		}
		seen[path] = true
		// What is written to a database goes to its write-ahead log first.
		if f.tables != nil {
			if wal, err := os.Stat(path + "-wal"); err == nil && wal.ModTime().After(info.ModTime()) {
				info = wal
			}
		}
		candidates = append(candidates, Log{Client: f.client, format: f, Path: path, Updated: info.ModTime()})
	}
	return candidates
}

// lookInto opens a candidate. A database gives the conversations that may be the workspace's as further
// candidates. Any other gives itself, with the time of its last event, if it is the workspace's.
func lookInto(ctx context.Context, scope Scope, candidate Log, want selection) (inside, logs []Log, err error) {
	f := candidate.format
	log := candidate
	switch {
	case f.tables == nil:
		log, err = identify(ctx, scope.Root, candidate.Path, f)
	case candidate.database == "":
		inside, err = f.listDatabase(ctx, candidate.Path, want)
		isElsewhere := func(log Log) bool { return !scope.holds(log.Dir) && !scope.isAbove(log.Dir) }
		return slices.DeleteFunc(inside, isElsewhere), nil, err
	}
	if errors.Is(err, ErrUnknownFormat) {
		return nil, nil, nil
	}
	if err != nil || log.isSecondary {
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
// id does not name exactly one file. It reads no log, and so takes an id in a database on trust.
func Locate(client, id string) string {
	f := formatOf(client)
	if f.tables != nil && isPlainID(id) {
		return client + ":" + id
	}
	where := f.where()
	home, err := os.UserHomeDir()
	if err != nil || where.ByID == "" || !isPlainID(id) {
		return ""
	}

	var paths []string
	if pattern := strings.ReplaceAll(where.ByID, "{id}", id); f.locate != nil {
		paths = f.locate(where.Paths(home)[0], pattern, id)
	} else {
		paths = glob(where.Paths(home)[0], pattern)
	}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		if where.WrittenLate {
			hasFolder, _ := fsutil.Exists(filepath.Dir(path))
			return !hasFolder
		}
		return !isRegularFile(path)
	})
	if len(paths) != 1 {
		return ""
	}
	return paths[0]
}

// ClientOf returns the client that keeps a log at this path, or "". The log need not exist yet.
func ClientOf(name string) string {
	home, _ := os.UserHomeDir()
	for _, f := range formats {
		for _, folder := range f.where().Paths(home) {
			if rel, ok := fsutil.Inside(folder, name); ok && f.matches(rel) {
				return f.client
			}
		}
	}
	return ""
}

// IsAstray reports whether a log is a file that [Find] would not come upon.
func IsAstray(name string) bool { return filepath.IsAbs(name) && ClientOf(name) == "" }

// Running reports whether this process was started from the conversation, as
// far as the environment tells.
func (l Log) Running() bool {
	c, _ := client.Lookup(l.Client)
	return (l.ID != "" && l.ID == os.Getenv(c.SessionVar)) || (l.Path != "" && l.Path == os.Getenv(c.Logs.CurrentVar))
}

// Current returns the path of the log of the client's conversation that started
// this process, or "" if the environment does not identify it.
func Current(name string) string {
	if path := os.Getenv(formatOf(name).where().CurrentVar); isRegularFile(path) {
		return path
	}
	c, _ := client.Lookup(name)
	return Locate(name, os.Getenv(c.SessionVar))
}

// glob returns the paths in folder that match each slash-separated pattern in turn. It takes the folder's
// own path literally, and lists a folder only for a wildcard, so that a path may name nothing.
func glob(folder string, patterns ...string) (paths []string) {
	for _, pattern := range patterns {
		first, rest, hasRest := strings.Cut(pattern, "/")
		names := []string{first}
		if strings.ContainsAny(first, "*?") {
			names, _ = fs.Glob(os.DirFS(folder), first)
		}
		for _, name := range names {
			if path := filepath.Join(folder, name); hasRest {
				paths = append(paths, glob(path, rest)...)
			} else {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// narrowed returns a pattern with each of some folders in the place of its folders that are wildcards.
func narrowed(pattern string, folders []string) (patterns []string) {
	before, _, _ := strings.Cut(pattern, "*/")
	_, after := cutLast(pattern, "*/")
	return lists.Map(folders, func(folder string) string { return before + folder + "/" + after })
}

func isRegularFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
