package transcript

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/agent"
)

// opencodePrefix starts the Path of a conversation in OpenCode's database.
const opencodePrefix = "opencode:"

func opencode() format {
	return format{
		client: "opencode",
		folder: agent.Folder{Default: ".local/share/opencode", Var: "XDG_DATA_HOME", Below: "opencode"}.Path,
		header: func(rec gjson.Result, log *Log) bool {
			info := rec.Get("info")
			if !info.IsObject() || info.Get("role").Exists() {
				return false
			}
			log.ID, log.Dir, log.Version = info.Get("id").Str, info.Get("directory").Str, info.Get("version").Str
			return true
		},
		reader: func(out *stream) func(gjson.Result) { return (&opencodeReader{stream: out}).read },
	}
}

// InDatabase reports whether the conversation has no file, so that reading it
// starts OpenCode and takes seconds.
func (l Log) InDatabase() bool { return strings.HasPrefix(l.Path, opencodePrefix) }

// opencodeChanged returns when OpenCode last wrote its data; zero if never.
func opencodeChanged(folder string) (changed time.Time) {
	paths := append(glob(folder, "opencode*.db*"), filepath.Join(folder, "storage"), os.Getenv("OPENCODE_DB"))
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.ModTime().After(changed) {
			changed = info.ModTime()
		}
	}
	return changed
}

// opencodeSessions lists the conversations of a workspace. The query can be run
// outside it; "session list" cannot, and leaves a file in its .git, so that is
// only for versions that have no db command.
func opencodeSessions(ctx context.Context, root string) ([]Log, error) {
	list, err := opencodeJSON(ctx, "", "db", "--format", "json", "select id, directory, time_updated as updated from session where parent_id is null")
	if err != nil || !list.IsArray() {
		if list, err = opencodeJSON(ctx, root, "session", "list", "--format", "json"); err != nil {
			return nil, err
		}
	}
	var logs []Log
	for s := range each(list) {
		if id, dir := s.Get("id").Str, s.Get("directory").Str; plainID(id) && belongs(root, dir) {
			logs = append(logs, Log{Client: "opencode", Path: opencodePrefix + id, ID: id, Dir: dir, Updated: time.UnixMilli(s.Get("updated").Int())})
		}
	}
	return logs, nil
}

func opencodeJSON(ctx context.Context, dir string, args ...string) (gjson.Result, error) {
	file, remove, err := spool(func(w *os.File) error { return runOpencode(ctx, dir, w, args...) })
	if err != nil {
		return gjson.Result{}, err
	}
	defer remove()
	data, err := io.ReadAll(io.NewSectionReader(file, 0, MaxLine))
	return gjson.ParseBytes(data), err
}

func exportSession(ctx context.Context, id string, to *os.File) error {
	return runOpencode(ctx, "", to, "export", id)
}

// runOpencode runs OpenCode offline and without plugins, in dir or else in an
// empty folder. Its output goes to a file, as it may exit before a pipe drains.
func runOpencode(ctx context.Context, dir string, stdout *os.File, args ...string) (err error) {
	if dir == "" {
		if dir, err = os.MkdirTemp("", "handoff-opencode-"); err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(dir) }()
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "opencode", args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, stdout, &stderr, time.Second
	cmd.Env = append(cmd.Environ(), "OPENCODE_PURE=1", "OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
		"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "npm_config_offline=true")
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("opencode %s: %w %.300s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return nil
}

type opencodeReader struct {
	*stream
	// revert is the first message that the user undid.
	revert string
}

// read takes the head of an export, or one of its messages.
func (o *opencodeReader) read(rec gjson.Result) {
	info, parts := rec.Get("info"), rec.Get("parts")
	role := info.Get("role").Str
	if role == "" {
		o.revert = strings.Clone(info.Get("revert.messageID").Str)
		return
	} else if o.revert != "" && info.Get("id").Str >= o.revert { // ids ascend
		return
	}
	o.at(info.Get("time.created"))
	text := join(parts, "\n", func(part gjson.Result) string {
		if part.Get("type").Str != "text" || part.Get("synthetic").Bool() || part.Get("ignored").Bool() {
			return ""
		}
		return part.Get("text").Str
	})
	switch {
	case role == "user":
		if strings.HasPrefix(text, `"`) && gjson.Valid(text) {
			text = gjson.Parse(text).Str // "opencode run" quotes its argument
		}
		o.say(Request, text)
	case info.Get("summary").Type == gjson.True:
		o.say(Summary, text)
	default:
		o.useModel(info.Get("modelID").Str)
		o.say(Reply, text)
	}
	for part := range each(parts) {
		o.part(part)
	}
	failure := info.Get("error")
	if message := failure.Get("data.message").Str; failure.Get("name").Str == "MessageAbortedError" {
		o.end(Interrupted, "")
	} else if failure.IsObject() {
		o.end(Classify(failure.Get("data.statusCode").String(), message), message)
	}
}

func (o *opencodeReader) part(part gjson.Result) {
	switch state := part.Get("state"); part.Get("type").Str {
	case "tool":
		r := result{output: first(state, "output", "error").Str}
		if code := state.Get("metadata.exit"); code.Type == gjson.Number {
			r = exited(int(code.Int()), r.output)
		} else if state.Get("status").Str == "error" {
			r.outcome = Failed
		}
		o.complete(toolEvents(part.Get("tool").Str, state.Get("input")), r)
	case "patch": // also names the files that commands changed
		for file := range each(part.Get("files")) {
			o.emit(Event{Kind: Edit, Text: file.Str})
		}
	}
}
