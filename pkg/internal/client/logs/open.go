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

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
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
	name = fsutil.Abs(name, root, home)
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
		for _, folder := range f.where().Paths(home) {
			rel, err := resolveInside(folder, name)
			if err != nil && !errors.Is(err, ErrForeign) {
				return Log{}, err
			}
			if err != nil || f.tables != nil || !f.matches(rel) {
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
	}
	return Log{}, foreign(name)
}

func foreign(name string) error { return fmt.Errorf("%s: %w", name, ErrForeign) }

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

// format says how to read one client's logs. Only client, newReader and one of readHeader and tables must be set.
type format struct {
	// client is the client's canonical name, and inEditor says that these are the logs of its editor.
	client   string
	inEditor bool
	// tables is set if a file holds many conversations.
	tables *tables
	// locate is set if not every file that matches the pattern of an id is the conversation's log.
	locate func(folder, pattern, id string) []string

	// readHeader reports whether a record near the start of a log shows it to be
	// in this format. If so, it fills in what the record tells about the log.
	readHeader func(rec gjson.Result, log *Log) bool
	// findDir returns the folder that a conversation started in, for a log whose
	// header does not name it. It returns "" if that cannot be worked out.
	findDir func(header gjson.Result, path, root string) string

	// needsStart says that the end of a log cannot be read without the rest.
	needsStart bool
	// findRewinds is set if the log keeps what the user took back.
	findRewinds rewindFinder
	// earlierPart returns what a log goes on from, and whether it names any such thing. The
	// part is zero if that is gone, or may not be read.
	earlierPart func(ctx context.Context, log Log) (earlier part, isNamed bool)
	// subagentLogs returns the paths of the logs that a conversation's subagents have of their own.
	subagentLogs func(ctx context.Context, log Log) []string
	// newReader returns a reader for one pass over a log.
	newReader func(out *stream) reader
}

// reader is given a log's records in order, and writes their events to a [stream].
type reader interface {
	read(rec gjson.Result)
}

// finisher is a [reader] that has something to say once the log has ended.
type finisher interface {
	finish()
}

// formats has every format, in the order in which they are tried on a file.
var formats = []*format{
	claude, codex, cursor, cursorDatabase, gemini, opencode, droid, pi, copilot,
	qwen, kilo, kimi, cline, clineInEditors, vscode,
}

// where returns what the table of clients says of where the format's logs are.
func (f *format) where() client.Logs {
	c, _ := client.Lookup(f.client)
	if f.inEditor {
		return c.EditorLogs
	}
	return c.Logs
}

// matches reports whether the format keeps a log at a slash-separated path below its folder.
func (f *format) matches(rel string) bool {
	return slices.ContainsFunc(f.where().Patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, rel)
		return matched
	})
}

// Clients names the clients whose logs can be read.
func Clients() []string {
	return slices.Compact(lists.Map(formats, func(f *format) string { return f.client }))
}

// formatOf returns a client's first format, or an empty one if its logs cannot be read.
func formatOf(client string) *format {
	return cmp.Or(lists.Find(formats, func(f *format) bool { return f.client == client }), &format{})
}
