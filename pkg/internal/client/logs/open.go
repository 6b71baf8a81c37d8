package logs

import (
	"cmp"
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

	"github.com/handoff/handoff/pkg/internal/fsutil"
)

var (
	// ErrUnknownFormat is the answer to a file that no reader recognises.
	ErrUnknownFormat = errors.New("not a conversation log of a supported client")
	// ErrForeign is the answer to a path that is no log of the workspace.
	ErrForeign = errors.New("neither a client's log of this workspace nor a file inside it")
)

// Open returns the log at a path that the user chose, wherever it is.
func Open(ctx context.Context, scope Scope, path string) (Log, error) {
	if f, id := splitDatabasePath(path); f != nil {
		return f.openInDatabase(ctx, scope, id)
	}
	if start, _ := databaseHeader(path); strings.HasPrefix(start, magic) {
		return newestInDatabase(ctx, scope, path)
	}
	return identify(ctx, scope.Root, path, formats...)
}

// OpenUntrusted returns the log at a path that a snapshot names, if that is a
// client's log of the workspace or a file inside it. A path that is in
// neither the workspace nor a client's folder is not even looked at.
func OpenUntrusted(ctx context.Context, scope Scope, name string) (Log, error) {
	if f, id := splitDatabasePath(name); f != nil {
		return f.openInDatabase(ctx, scope, id)
	}

	root := scope.Root
	home, homeErr := os.UserHomeDir()
	name = absolutePath(name, root, home)
	if _, err := resolveInside(root, name); !errors.Is(err, ErrForeign) {
		return identify(ctx, root, name, formats...)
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
	for _, f := range formats {
		rel, err := resolveInside(f.where().Path(home), name)
		if errors.Is(err, ErrForeign) {
			continue
		}
		if err != nil {
			return Log{}, err
		}
		matches := func(pattern string) bool {
			matched, _ := path.Match(pattern, rel)
			return matched
		}
		if f.tables != nil || !slices.ContainsFunc(f.where().Patterns, matches) {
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

// resolveInside returns the slash-separated path of name inside folder, or
// [ErrForeign] if it is outside, be that as written or through a link.
func resolveInside(folder, name string) (string, error) {
	realFolder, err := filepath.EvalSymlinks(folder)
	if err != nil || (!isInside(folder, name) && !isInside(realFolder, name)) {
		return "", ErrForeign
	}
	realName, err := filepath.EvalSymlinks(name)
	if err != nil {
		return "", err
	}
	if rel, ok := fsutil.Inside(realFolder, realName); ok {
		return rel, nil
	}
	return "", ErrForeign
}

// isPlainID reports whether an id is safe as part of a path and as an argument.
func isPlainID(id string) bool { return id != "" && id[0] != '-' && wordAfter(id, "") == id }

// These say how far into a log the record that identifies it may be. The bytes count
// only for a log that must be converted.
const (
	maxHeaderLines = 500
	maxHeaderBytes = 1 << 20
)

// identify reads the start of a file and returns what that tells about the log.
// It fails with [ErrUnknownFormat] if the file is in none of the accepted formats.
func identify(ctx context.Context, root, path string, accepted ...*format) (Log, error) {
	src := openFile(path, maxHeaderBytes)
	defer src.close()

	for l := range src.head(ctx) {
		rec, isWhole := l.record()
		if !isWhole && l.start == 0 {
			// A torn header counts if it still names the conversation's folder. The fields
			// before a tear can be looked up as ever.
			torn := gjson.Parse(l.text)
			if log, _ := logOfHeader(torn, "", accepted); log.Dir != "" {
				rec = torn
			}
		}
		log, ok := logOfHeader(rec, path, accepted)
		if !ok {
			continue
		}

		if log.Dir == "" && log.format.findDir != nil {
			log.Dir = log.format.findDir(rec, path, root)
		}
		if info, err := os.Stat(path); err == nil {
			log.Updated = info.ModTime()
		}
		detach(&log.ID, &log.Dir, &log.Version, &log.baseID, &log.parent, &log.branch)
		return log, nil
	}
	return Log{}, cmp.Or(src.err, fmt.Errorf("%s: %w", path, ErrUnknownFormat))
}

// logOfHeader returns what a record tells about the log at a path, if it is the header of an accepted format.
func logOfHeader(rec gjson.Result, path string, accepted []*format) (Log, bool) {
	for _, f := range accepted {
		log := Log{Client: f.client, format: f, Path: path}
		if rec.IsObject() && f.readHeader != nil && f.readHeader(rec, &log) {
			return log, true
		}
	}
	return Log{}, false
}
