package hook

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/handoff/handoff/pkg/internal/agent"
	"github.com/handoff/handoff/pkg/internal/transcript"
)

// maxInput leaves room for the agent's last message, which clients include.
const maxInput = 16 << 20

// event is a client's input, whichever names it uses.
type event struct {
	client string
	// name is the event's, in lower case.
	name              string
	session, log, dir string
	// source is why a conversation starts.
	source string
	// stop is set if the input says that the turn was cut short.
	stop transcript.Stop
	// context is the share in use, where the input tells it.
	context float64
}

func readEvent(opts Options) (event, error) {
	// A decoder returns at the object's end, also if the client keeps the pipe open.
	var raw json.RawMessage
	text := transform.NewReader(io.LimitReader(opts.Input, maxInput), unicode.BOMOverride(transform.Nop))
	if err := json.NewDecoder(text).Decode(&raw); err != nil {
		return event{}, fmt.Errorf("the input is not a client's JSON of at most %d MiB: %w", maxInput>>20, err)
	}
	in := gjson.ParseBytes(raw)
	field := func(paths ...string) (value string) {
		for _, path := range paths {
			value = cmp.Or(value, in.Get(path).Str)
		}
		return value
	}
	e := event{
		name:    strings.ToLower(cmp.Or(field("hook_event_name", "hookEventName"), opts.Event)),
		session: field("conversation_id", "session_id", "sessionId"),
		log:     field("transcript_path", "transcriptPath"),
		dir:     field("workspace_roots.0", "cwd", "working_dir"),
		source:  field("source"),
		context: in.Get("context_usage_percent").Num / 100,
	}
	if e.client = caller(in, e, opts.Client); e.client == "cursor" {
		e.dir = cmp.Or(e.dir, os.Getenv("CURSOR_PROJECT_DIR"))
		if runtime.GOOS == "windows" && strings.Index(e.dir, ":") == 2 {
			e.dir = e.dir[1:] // /c:/src/app
		}
	}
	if !filepath.IsAbs(e.dir) {
		return e, errors.New("the input names no project folder")
	}
	if !filepath.IsAbs(e.log) {
		e.log = transcript.Locate(e.client, e.session)
	}
	switch failure := in.Get("error"); {
	case failure.Type != gjson.Null || field("status") == "error":
		e.stop = transcript.Classify(failure.Str, field("error.message"), field("error_details"))
	case field("status") == "aborted":
		e.stop = transcript.Interrupted
	}
	return e, nil
}

// caller tells the client by its input, and only then by the hint.
func caller(in gjson.Result, e event, hint string) string {
	file := filepath.Base(e.log)
	switch {
	case in.Get("cursor_version").Exists(), in.Get("workspace_roots").Exists():
		return "cursor"
	case in.Get("sessionId").Exists() && !in.Get("hookEventName").Exists(), file == "events.jsonl":
		return "copilot-cli"
	case strings.HasPrefix(file, "rollout-"), in.Get("turn_id").Exists():
		return "codex"
	case strings.HasPrefix(file, "session-"), e.name == "afteragent", e.name == "precompress":
		return "gemini-cli"
	case e.log == "" && transcript.Locate("copilot-cli", e.session) != "":
		return "copilot-cli" // running a hook from Claude Code's settings, it uses that client's names
	}
	return agent.Canonical(cmp.Or(hint, "claude-code"))
}

func (e event) compacting() bool { return e.name == "precompact" || e.name == "precompress" }
