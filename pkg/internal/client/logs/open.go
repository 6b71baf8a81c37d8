package logs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

var (
	// ErrUnknownFormat is the answer to a file that no reader recognises.
	ErrUnknownFormat = errors.New("not a conversation log of a supported client")
	// ErrForeign is the answer to a path that is no log of the workspace.
	ErrForeign = errors.New("neither a client's log of this workspace nor a file inside it")
)

// Open returns the log at a path that the user chose, wherever it is.
func Open(ctx context.Context, scope Scope, path string) (Log, error) {
	if f, id, ok := splitDatabasePath(path); ok {
		return f.openInDatabase(ctx, scope, id)
	}
	if isDatabase(path) {
		return newestInDatabase(ctx, scope, path)
	}
	return identify(ctx, scope.Root, path, formats()...)
}

// OpenUntrusted returns the log at a path that a snapshot names, if that is a
// client's log of the workspace or a file inside it. A path that is in
// neither the workspace nor a client's folder is not even looked at.
func OpenUntrusted(ctx context.Context, scope Scope, name string) (Log, error) {
	if f, id, ok := splitDatabasePath(name); ok {
		return f.openInDatabase(ctx, scope, id)
	}

	root := scope.Root
	home, homeErr := os.UserHomeDir()
	name = absolutePath(name, root, home)
	if _, err := resolveInside(root, name); !errors.Is(err, ErrForeign) {
		return identify(ctx, root, name, formats()...)
	}

	if homeErr != nil {
		return Log{}, foreign(name)
	}
	log, err := openClientLog(ctx, scope, home, name)
	if errors.Is(err, fs.ErrNotExist) {
		return openClientLog(ctx, scope, home, name+compressedExt)
	}
	return log, err
}

// openClientLog returns the log at an absolute path, if a client keeps its logs
// there and the conversation is one of the workspace.
func openClientLog(ctx context.Context, scope Scope, home, name string) (Log, error) {
	for _, f := range formats() {
		rel, err := resolveInside(f.folder(home), name)
		if errors.Is(err, ErrForeign) {
			continue
		}
		if err != nil {
			return Log{}, err
		}
		if f.tables != nil || !matchesAny(f.patterns, rel) {
			continue
		}

		log, err := identify(ctx, scope.Root, name, f)
		if err != nil {
			return Log{}, err
		}
		if isOurs, err := scope.admits(ctx, log); isOurs || err != nil {
			return log, err
		}
	}
	return Log{}, foreign(name)
}

func foreign(name string) error { return fmt.Errorf("%s: %w", name, ErrForeign) }

// absolutePath expands a leading "~/", and takes any other relative name to start at root.
func absolutePath(name, root, home string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(home, rest)
	}
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(root, name)
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

// These say how far into a log the record that identifies it may be. The bytes count
// only for a log that must be converted.
const (
	maxHeaderLines = 500
	maxHeaderBytes = 1 << 20
)

// identify reads the start of a file and returns what that tells about the log.
// It fails with [ErrUnknownFormat] if the file is in none of the accepted formats.
func identify(ctx context.Context, root, path string, accepted ...format) (Log, error) {
	src, err := openFile(path, maxHeaderBytes)
	if err != nil {
		return Log{}, err
	}
	defer src.close()

	log := Log{Path: path}
	if info, err := os.Stat(path); err == nil {
		log.Updated = info.ModTime()
	}

	for l := range src.head(ctx) {
		rec, isWhole := l.record()
		if !isWhole && l.start == 0 {
			rec = tornHeader(l, accepted)
		}
		if rec.Exists() && log.fillFromHeader(rec, root, accepted) {
			return log, nil
		}
	}

	if src.err != nil {
		return Log{}, src.err
	}
	return Log{}, fmt.Errorf("%s: %w", path, ErrUnknownFormat)
}

// tornHeader returns a torn line as a record if it is a header that still names the
// conversation's folder. The fields before a tear can be looked up as ever.
func tornHeader(l line, accepted []format) gjson.Result {
	rec := gjson.Parse(l.text)
	for _, f := range accepted {
		var log Log
		if rec.IsObject() && f.readHeader != nil && f.readHeader(rec, &log) && log.Dir != "" {
			return rec
		}
	}
	return gjson.Result{}
}

// fillFromHeader reports whether a record is the header of one of the accepted
// formats, and if so fills in the log's client, id, version and folder.
func (l *Log) fillFromHeader(rec gjson.Result, root string, accepted []format) bool {
	for _, f := range accepted {
		if f.readHeader == nil || !f.readHeader(rec, l) {
			continue
		}

		l.Client = f.client
		l.format = f.name()
		if l.Dir == "" && f.findDir != nil {
			l.Dir = f.findDir(rec, l.Path, root)
		}

		// Without copies, these would keep the whole line in memory.
		l.ID = strings.Clone(l.ID)
		l.Dir = strings.Clone(l.Dir)
		l.Version = strings.Clone(l.Version)
		return true
	}
	return false
}
