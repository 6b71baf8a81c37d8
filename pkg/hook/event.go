package hook

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/lists"
)

// maxInputMiB leaves room for the agent's last message or a tool's output, which clients include.
const maxInputMiB = 16

// moment is what an event is for, whichever name the client gives it.
type moment int

const (
	turnEnd moment = iota // well, or in a failure
	sessionStart
	prompt
	toolEnd
	compaction // before one
	statusLine
)

func momentOf(name string) moment {
	switch strings.ToLower(name) {
	case "sessionstart":
		return sessionStart
	case "userpromptsubmit", "userpromptsubmitted", "beforesubmitprompt", "beforeagent":
		return prompt
	case "posttooluse", "aftertool":
		return toolEnd
	case "precompact", "precompress":
		return compaction
	}
	return turnEnd
}

// event is what a client's input says, whichever field names the client uses.
type event struct {
	// client is the caller. Of one that the table lacks, only the name is set.
	client client.Client
	name   string
	moment moment
	// auto is [Options.Auto].
	auto int
	// workspace is where the client works.
	workspace *handoff.Workspace
	// note is what is to be remembered of this conversation. Its session and its log may be empty.
	note logs.Note

	// source says what has led to a start, such as "clear" or "compact".
	source string
	// isManual says that the user asked for a compaction, and wasMadeToGoOn that a hook has lengthened this turn.
	isManual, wasMadeToGoOn, inSubagent bool
	// stop is set if the input says that the turn was cut short.
	stop logs.Stop
	// contextUsed is the share of the context that is in use, and contextSize its size in tokens. Each is 0 if
	// the input does not tell.
	contextUsed, contextSize float64
	rateLimits               gjson.Result
}

// readEvent reads the client's input, and opens its workspace. It fails if that names no project folder.
func readEvent(opts Options) (event, error) {
	input, err := readInput(opts.Input)
	if err != nil {
		return event{}, err
	}

	e := event{
		name:          cmp.Or(firstString(input, "hook_event_name", "hookEventName"), opts.Event),
		auto:          opts.Auto,
		source:        input.Get("source").Str,
		isManual:      input.Get("trigger").Str == "manual",
		wasMadeToGoOn: input.Get("stop_hook_active").Bool(),
		inSubagent:    firstString(input, "agent_id", "agentId") != "",
		stop:          reportedStop(input),
		contextUsed:   cmp.Or(input.Get("context_usage_percent").Num/100, input.Get("context_usage").Num),
		contextSize:   cmp.Or(input.Get("context_window.context_window_size").Num, input.Get("context_limit").Num),
		rateLimits:    input.Get("rate_limits"),
	}
	e.moment = momentOf(e.name)
	if opts.Event == client.StatusLineEvent {
		e.moment = statusLine
	}
	e.note.Session = firstString(input, "conversation_id", "session_id", "sessionId")
	e.note.Log = firstString(input, "transcript_path", "transcriptPath")
	caller := client.Canonical(e.caller(input, opts.Client))
	e.client, _ = client.Lookup(caller)
	e.client.Name = caller
	if !filepath.IsAbs(e.note.Log) {
		e.note.Log = logs.Locate(e.client.Name, e.note.Session)
	}

	dir := cmp.Or(firstString(input, "workspace_roots.0", "cwd", "working_dir"), os.Getenv(e.client.Hooks.ProjectVar))
	if !filepath.IsAbs(dir) {
		return event{}, errors.New("the input names no project folder")
	}
	if e.workspace, err = handoff.Open(handoff.OpenOptions{Project: dir}); err != nil {
		return event{}, err
	}
	e.note.Workspace = e.workspace.Root()
	e.note.Client = e.client.Name
	e.note.At = time.Now()
	return e, nil
}

// readInput reads one JSON value, which may follow a byte order mark. It returns
// at the value's end, also if the client keeps the pipe open.
func readInput(r io.Reader) (gjson.Result, error) {
	text := transform.NewReader(io.LimitReader(r, maxInputMiB<<20), unicode.BOMOverride(transform.Nop))

	var raw json.RawMessage
	if err := json.NewDecoder(text).Decode(&raw); err != nil {
		return gjson.Result{}, fmt.Errorf("the input is not a client's JSON of at most %d MiB: %w", maxInputMiB, err)
	}
	return gjson.ParseBytes(raw), nil
}

// firstString returns the first string at one of the paths that is not empty.
func firstString(input gjson.Result, paths ...string) string {
	return cmp.Or(lists.Map(paths, func(path string) string { return input.Get(path).Str })...)
}

// reportedStop returns why the turn was cut short, or "" if the input does not say that it was.
func reportedStop(input gjson.Result) logs.Stop {
	failure := input.Get("error")
	status := input.Get("status").Str
	if failure.Type != gjson.Null || status == "error" {
		return logs.Classify(failure.Str, input.Get("error.message").Str, input.Get("error_details").Str)
	}
	if status == "aborted" {
		return logs.Interrupted
	}
	return ""
}

// caller returns the name of the client that has called the hook. The event must
// already hold the name, the session and the log's path that the input gives.
// Clients run each other's hooks, so the hint, which says whose settings hold
// the hook, counts only if the input does not tell.
func (e event) caller(input gjson.Result, hint string) string {
	if owner := logs.ClientOf(e.note.Log); owner != "" {
		return owner
	}

	has := func(field string) bool { return input.Get(field).Exists() }
	isEvent := func(name string) bool { return strings.EqualFold(e.name, name) }

	// One input may show the signs of several clients, so the order matters.
	switch logName := filepath.Base(e.note.Log); {
	case has("cursor_version"), has("workspace_roots"):
		return "cursor"
	case has("sessionId") && !has("hookEventName"), logName == "events.jsonl":
		return "copilot-cli"
	case filepath.Base(filepath.Dir(e.note.Log)) == "transcripts":
		return "vscode" // It runs the hooks in the settings of Claude Code and Copilot CLI.
	case strings.HasPrefix(logName, "rollout-"), has("turn_id"):
		return "codex"
	case strings.HasPrefix(logName, "session-"), isEvent("AfterAgent"), isEvent("PreCompress"):
		return "gemini-cli"
	case os.Getenv("DEVIN_PROJECT_DIR") != "" && !has("cwd"):
		return "windsurf"
	case e.note.Log == "" && logs.Locate("copilot-cli", e.note.Session) != "":
		return "copilot-cli" // When it runs a hook from Claude Code's settings, it uses that client's field names.
	}
	return cmp.Or(hint, "claude-code")
}
