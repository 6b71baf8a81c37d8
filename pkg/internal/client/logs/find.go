package logs

import (
	"context"
	"errors"
	"iter"
	"os"
	"slices"
	"time"
)

// Find yields a workspace's conversations, the most recently active first, and errors for
// those that cannot be read. client, if not empty, names the only client to look at.
//
// Clients touch old logs, so a conversation may be older than its file, though
// never newer. Find opens the newest file first, and yields a conversation as
// soon as no unopened file can hold a newer one.
func Find(ctx context.Context, scope Scope, client string) iter.Seq2[Log, error] {
	return func(yield func(Log, error) bool) {
		unopened := allCandidates(client)
		slices.SortStableFunc(unopened, newestFirst)
		var opened []Log
		isNew := oncePerThread()

		for len(unopened)+len(opened) > 0 && ctx.Err() == nil {
			if holdsNewest(opened, unopened) {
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
		if log.base.id != "" || log.database != "" {
			continued[log.ID] = true
		}
		return isNew
	}
}

// holdsNewest reports whether logs starts with one that is at least as new as
// all the others. Both lists must be sorted with [newestFirst].
func holdsNewest(logs, others []Log) bool {
	if len(logs) == 0 {
		return false
	}
	return len(others) == 0 || !others[0].Updated.After(logs[0].Updated)
}

func newestFirst(a, b Log) int { return b.Updated.Compare(a.Updated) }

// Recent is a quick and partial [Find]. It lists only the folders that a log
// changed after since is likeliest to be in, and opens at most maxFiles of them.
// It passes over logs that cannot be read.
func Recent(ctx context.Context, root string, since time.Time, maxFiles int) []Log {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}

	var candidates []Log
	for _, f := range formats() {
		if f.recentPatterns != nil {
			candidates = append(candidates, f.candidates(home, f.recentPatterns(root))...)
		}
	}
	slices.SortStableFunc(candidates, newestFirst)

	var logs []Log
	for _, candidate := range candidates[:min(len(candidates), maxFiles)] {
		if !candidate.Updated.After(since) {
			continue
		}
		f, _ := candidate.findFormat()
		log, err := identify(ctx, root, candidate.Path, f)
		if err == nil && !log.subagent && inWorkspace(root, log.Dir) {
			logs = append(logs, log)
		}
	}
	return logs
}

// allCandidates returns the candidates of one client, or of all if client is empty.
func allCandidates(client string) []Log {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}

	var candidates []Log
	for _, f := range formats() {
		if client == "" || client == f.client {
			candidates = append(candidates, f.candidates(home, f.patterns)...)
		}
	}
	return candidates
}

// candidates returns the files in the client's folder that match the patterns.
// They are not opened, so each has only its client, its path and its file's time.
func (f format) candidates(home string, patterns []string) []Log {
	var paths []string
	for _, pattern := range patterns {
		paths = append(paths, glob(f.folder(home), pattern)...)
	}
	if named := os.Getenv(f.fileVar); named != "" {
		paths = append(paths, absolutePath(named, f.folder(home), home))
	}

	var candidates []Log
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		candidate := Log{Client: f.client, format: f.name(), Path: path, Updated: info.ModTime()}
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
	f, _ := candidate.findFormat()
	log := candidate
	switch {
	case f.tables == nil:
		log, err = identify(ctx, scope.Root, candidate.Path, f)
	case candidate.database == "":
		inside, err = f.listDatabase(ctx, candidate.Path, "")
		isElsewhere := func(log Log) bool { return !scope.Holds(log.Dir) && !scope.isAbove(log.Dir) }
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
