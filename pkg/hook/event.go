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

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/client/logs"
)

// maxInputMiB leaves room for the agent's last message, which clients include.
const maxInputMiB = 16

// event is what a client's input says, whichever field names the client uses.
type event struct {
	// client is the caller. Of one that the table lacks, only the name is set.
	client client.Client
	// name is the event's name, in lower case.
	name string
	// session is the conversation's id, and logPath its log. Either may be empty.
	session, logPath string
	// projectDir is the absolute path of the folder that the client works in.
	projectDir string
	// source is why a conversation starts.
	source string
	// stop is set if the input says that the turn was cut short.
	stop logs.Stop
	// contextUsed is the share of the context that is in use, or 0 if the input does not tell.
	contextUsed float64
}

// readEvent reads the client's input. It fails if that names no project folder.
func readEvent(opts Options) (event, error) {
	input, err := readInput(opts.Input)
	if err != nil {
		return event{}, err
	}

	name := cmp.Or(firstString(input, "hook_event_name", "hookEventName"), opts.Event)
	e := event{
		name:        strings.ToLower(name),
		session:     firstString(input, "conversation_id", "session_id", "sessionId"),
		logPath:     firstString(input, "transcript_path", "transcriptPath"),
		source:      input.Get("source").Str,
		stop:        reportedStop(input),
		contextUsed: input.Get("context_usage_percent").Num / 100,
	}
	e.client = identifyClient(input, e, opts.Client)

	e.projectDir = projectDir(input, e.client.Hooks.Input)
	if !filepath.IsAbs(e.projectDir) {
		return event{}, errors.New("the input names no project folder")
	}
	if !filepath.IsAbs(e.logPath) {
		e.logPath = logs.Locate(e.client.Name, e.session)
	}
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
	for _, path := range paths {
		if value := input.Get(path).Str; value != "" {
			return value
		}
	}
	return ""
}

// projectDir returns the folder that the client works in, or "" if it does not say.
func projectDir(input gjson.Result, facts client.HookInput) string {
	return cmp.Or(firstString(input, "workspace_roots.0", "cwd", "working_dir"), os.Getenv(facts.ProjectVar))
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

// beforeCompaction reports whether the client is about to shorten the conversation.
func (e event) beforeCompaction() bool { return e.name == "precompact" || e.name == "precompress" }

// continuesConversation reports whether a start is that of a conversation that was already under way.
func (e event) continuesConversation() bool { return e.source == "resume" || e.source == "compact" }
