package transcript

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/agent"
)

const (
	// opencodePrefix starts the Path of a conversation in OpenCode's database.
	opencodePrefix = "opencode:"
	// opencodeQuery lists the conversations that are not a subagent's.
	opencodeQuery = "select id, directory, time_updated as updated from session where parent_id is null"
	// opencodeTimeout bounds one run of OpenCode.
	opencodeTimeout = 2 * time.Minute
)

// opencodeOfflineEnv keeps OpenCode from loading plugins and from using the network.
var opencodeOfflineEnv = []string{
	"OPENCODE_PURE=1",
	"OPENCODE_DISABLE_PROJECT_CONFIG=1",
	"OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
	"OPENCODE_DISABLE_AUTOUPDATE=1",
	"OPENCODE_DISABLE_MODELS_FETCH=1",
	"npm_config_offline=true",
}

// opencode is the format of OpenCode's exports. It keeps its conversations in a
// database, which is read only by running OpenCode itself.
func opencode() format {
	return format{
		client:     "opencode",
		folder:     agent.Folder{Default: ".local/share/opencode", Var: "XDG_DATA_HOME", Below: "opencode"}.Path,
		readHeader: opencodeHeader,
		newReader:  func(out *stream) reader { return &opencodeReader{out: out} },
	}
}

func opencodeHeader(rec gjson.Result, log *Log) bool {
	info := rec.Get("info")
	if !info.IsObject() || info.Get("role").Exists() {
		return false
	}

	log.ID = info.Get("id").Str
	log.Dir = info.Get("directory").Str
	log.Version = info.Get("version").Str
	return true
}

// InDatabase reports whether the conversation has no file, so that reading it
// starts OpenCode and takes seconds.
func (l Log) InDatabase() bool { return inDatabase(l.Path) }

func inDatabase(path string) bool { return strings.HasPrefix(path, opencodePrefix) }

// DatabaseChanged returns when any conversation that is [Log.InDatabase] last changed.
func DatabaseChanged() time.Time {
	home, err := os.UserHomeDir()
	if err != nil {
		return time.Time{}
	}
	return opencodeChanged(opencode().folder(home))
}

// opencodeChanged returns when OpenCode last wrote its data, or zero if it never has.
func opencodeChanged(folder string) time.Time {
	paths := append(glob(folder, "opencode*.db*"), filepath.Join(folder, "storage"), os.Getenv("OPENCODE_DB"))

	var changed time.Time
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.ModTime().After(changed) {
			changed = info.ModTime()
		}
	}
	return changed
}

// opencodeSession returns the conversation with the path "opencode:ID", or
// [ErrForeign] if the workspace has no such conversation.
func opencodeSession(ctx context.Context, scope Scope, path string) (Log, error) {
	logs, err := opencodeSessions(ctx, scope)
	if err != nil {
		return Log{}, err
	}

	for _, log := range logs {
		if log.Path == path {
			return log, nil
		}
	}
	return Log{}, foreign(path)
}

// opencodeSessions returns a workspace's conversations.
func opencodeSessions(ctx context.Context, scope Scope) ([]Log, error) {
	sessions, err := listOpencodeSessions(ctx, scope.Root)
	if err != nil {
		return nil, err
	}

	var logs []Log
	for session := range elements(sessions) {
		id := session.Get("id").Str
		dir := session.Get("directory").Str
		if !isPlainID(id) || !scope.Holds(dir) {
			continue
		}
		updated := time.UnixMilli(session.Get("updated").Int())
		logs = append(logs, Log{Client: "opencode", Path: opencodePrefix + id, ID: id, Dir: dir, Updated: updated})
	}
	return logs, nil
}

// listOpencodeSessions returns an array that holds at least the conversations of
// the workspace root. It prefers a query, which can be run outside the workspace.
// "session list" cannot, and leaves a file in its .git, so that is only for
// versions that have no db command.
func listOpencodeSessions(ctx context.Context, root string) (gjson.Result, error) {
	sessions, err := opencodeJSON(ctx, "", "db", "--format", "json", opencodeQuery)
	if err == nil && sessions.IsArray() {
		return sessions, nil
	}
	return opencodeJSON(ctx, root, "session", "list", "--format", "json")
}

// openExport has OpenCode export a conversation, and returns the export's lines.
// The caller must close the source.
func openExport(ctx context.Context, id string) (*source, error) {
	export, remove, err := writeTemp(func(w *os.File) error { return runOpencode(ctx, "", w, "export", id) })
	if err != nil {
		return nil, err
	}
	defer remove()

	return convert(io.NewSectionReader(export, 0, math.MaxInt64), maxConvertedBytes)
}

// opencodeJSON is [runOpencode] for a command that prints one JSON value.
func opencodeJSON(ctx context.Context, dir string, args ...string) (gjson.Result, error) {
	output, remove, err := writeTemp(func(w *os.File) error { return runOpencode(ctx, dir, w, args...) })
	if err != nil {
		return gjson.Result{}, err
	}
	defer remove()

	data, err := io.ReadAll(io.NewSectionReader(output, 0, MaxLine))
	return gjson.ParseBytes(data), err
}

// runOpencode runs OpenCode offline and without plugins, in dir or else in an
// empty folder. Its output goes to a file, as it may exit before a pipe drains.
func runOpencode(ctx context.Context, dir string, stdout *os.File, args ...string) error {
	if dir == "" {
		empty, err := os.MkdirTemp("", "handoff-opencode-")
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(empty) }()
		dir = empty
	}

	ctx, cancel := context.WithTimeout(ctx, opencodeTimeout)
	defer cancel()

	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "opencode", args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), opencodeOfflineEnv...)
	cmd.Stdout = stdout
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("opencode %s: %w %.300s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return nil
}
