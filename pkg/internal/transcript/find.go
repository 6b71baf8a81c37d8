package transcript

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/agent"
)

var (
	// ErrUnknownFormat is the answer to a file that no reader recognises.
	ErrUnknownFormat = errors.New("not a conversation log of a supported client")
	// ErrForeign is the answer to a path that is no log of the workspace.
	ErrForeign = errors.New("neither a client's log of this workspace nor a file inside it")
)

// Find yields the conversations that were started in the workspace root or a
// subfolder, the most recently active first, and errors for those that cannot
// be read. client, if not empty, names the only client to look at.
//
// A file's time only bounds its conversation's, since clients touch old logs.
// So logs are opened in the order of that bound, and no further than is asked.
func Find(ctx context.Context, root, client string) iter.Seq2[Log, error] {
	return func(yield func(Log, error) bool) {
		unopened := candidates(client)
		slices.SortStableFunc(unopened, newestFirst)
		var ready []Log
		for len(unopened)+len(ready) > 0 && ctx.Err() == nil {
			if len(ready) > 0 && (len(unopened) == 0 || newestFirst(ready[0], unopened[0]) <= 0) {
				if !yield(ready[0], nil) {
					return
				}
				ready = ready[1:]
				continue
			}
			logs, err := examine(ctx, root, unopened[0])
			if err != nil && !yield(unopened[0], err) {
				return
			}
			unopened, ready = unopened[1:], append(ready, logs...)
			if len(logs) > 0 {
				slices.SortStableFunc(ready, newestFirst)
			}
		}
	}
}

// candidates lists every client's logs, and OpenCode's database as one.
func candidates(client string) (logs []Log) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	for _, f := range formats() {
		if client != "" && client != f.client {
			continue
		}
		if f.patterns == nil {
			if changed := opencodeChanged(f.folder(home)); !changed.IsZero() {
				logs = append(logs, Log{Client: f.client, Path: opencodePrefix, Updated: changed})
			}
		}
		logs = append(logs, f.matching(home, f.patterns)...)
	}
	return logs
}

func (f format) matching(home string, patterns []string) (logs []Log) {
	for _, pattern := range patterns {
		for _, path := range glob(f.folder(home), pattern) {
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				logs = append(logs, Log{Client: f.client, Path: path, Updated: info.ModTime()})
			}
		}
	}
	return logs
}

func newestFirst(a, b Log) int { return b.Updated.Compare(a.Updated) }

// examine returns the workspace's conversations in a candidate.
func examine(ctx context.Context, root string, candidate Log) ([]Log, error) {
	if candidate.InDatabase() {
		return opencodeSessions(ctx, root)
	}
	f, _ := formatOf(candidate.Client)
	log, err := identify(ctx, root, candidate.Path, f)
	if errors.Is(err, ErrUnknownFormat) || err == nil && (log.subagent || !belongs(root, log.Dir)) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	ending, err := log.Ending(ctx)
	if !ending.Time.IsZero() && ending.Time.Before(log.Updated) {
		log.Updated = ending.Time
	}
	return []Log{log}, err
}

// headerLines is how far into a log the record that identifies it may be.
const headerLines = 500

// identify reads the start of a file that is in one of the given formats.
func identify(ctx context.Context, root, path string, among ...format) (Log, error) {
	src, closeLog, err := openFile(path)
	if err != nil {
		return Log{}, err
	}
	defer closeLog()
	log, seen := Log{Path: path}, 0
	if info, err := os.Stat(path); err == nil {
		log.Updated = info.ModTime()
	}
	for l := range src.forward(ctx, 0) {
		rec, ok := l.record()
		for _, f := range among {
			if ok && f.header(rec, &log) {
				if log.Dir == "" && f.place != nil {
					log.Dir = f.place(rec, path, root)
				}
				log.Client = f.client
				log.ID, log.Dir, log.Version = strings.Clone(log.ID), strings.Clone(log.Dir), strings.Clone(log.Version)
				return log, nil
			}
		}
		if seen++; seen == headerLines {
			break
		}
	}
	if src.err != nil {
		return Log{}, src.err
	}
	return Log{}, fmt.Errorf("%s: %w", path, ErrUnknownFormat)
}

// Open returns the log at a path that the user chose, wherever it is.
func Open(ctx context.Context, root, path string) (Log, error) {
	if (Log{Path: path}).InDatabase() {
		return OpenUntrusted(ctx, root, path)
	}
	return identify(ctx, root, path, formats()...)
}

// OpenUntrusted returns the log at a path that a snapshot names, if that is a
// client's log of the workspace root or a file inside it. A path that is in
// neither the workspace nor a client's folder is not even looked at.
func OpenUntrusted(ctx context.Context, root, name string) (Log, error) {
	if (Log{Path: name}).InDatabase() {
		logs, err := opencodeSessions(ctx, root)
		if i := slices.IndexFunc(logs, func(l Log) bool { return l.Path == name }); i >= 0 {
			return logs[i], nil
		} else if err != nil {
			return Log{}, err
		}
		return Log{}, fmt.Errorf("%s: %w", name, ErrForeign)
	}
	home, homeErr := os.UserHomeDir()
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		name = filepath.Join(home, rest)
	} else if !filepath.IsAbs(name) {
		name = filepath.Join(root, name)
	}
	if _, err := resolve(root, name); !errors.Is(err, ErrForeign) {
		return identify(ctx, root, name, formats()...)
	}
	for _, f := range formats() {
		rel, err := resolve(f.folder(home), name)
		if homeErr != nil || errors.Is(err, ErrForeign) {
			continue
		} else if err != nil {
			return Log{}, err
		}
		if slices.ContainsFunc(f.patterns, func(pattern string) bool { ok, _ := path.Match(pattern, rel); return ok }) {
			if log, err := identify(ctx, root, name, f); err != nil || belongs(root, log.Dir) {
				return log, err
			}
		}
	}
	return Log{}, fmt.Errorf("%s: %w", name, ErrForeign)
}

// below returns the place of a folder inside a client's own.
func below(client, name string) func(home string) string {
	return func(home string) string {
		c, _ := agent.Lookup(client)
		return filepath.Join(c.Dir.Path(home), name)
	}
}

// glob takes the folder's own path literally, whatever characters it holds.
func glob(folder, pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(folder), pattern)
	for i, name := range paths {
		paths[i] = filepath.Join(folder, filepath.FromSlash(name))
	}
	return paths
}

// inEach returns the path of name inside each subfolder of folder.
func inEach(folder, name string) (paths []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		paths = append(paths, filepath.Join(folder, entry.Name(), name))
	}
	return paths
}
