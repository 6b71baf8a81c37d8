// Package hook answers the events of agent clients. cmd/handoff/docs/agents.md says what
// each client is told.
//
// A hook writes nothing in a project, and nothing at all for one with nothing to
// remember. Its cost does not depend on a log's size.
package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/protocol"
)

// Options describe one call of a hook.
type Options struct {
	// Input is the client's JSON, and Output takes the reply, if there is one.
	Input  io.Reader
	Output io.Writer
	// Client and Event say whose settings hold the hook, and for which event.
	// Clients run each other's hooks, so they count only where Input is silent.
	Client, Event string
	// Auto is the percentage of the context or the quota at which the agent is asked for a handoff. 0 is never.
	Auto int
}

// Start tells a new conversation of this branch's task, and that the last conversation in the workspace died
// without a handoff. It gives a compacted one its task back. A panic is returned as an error. An error is only
// to be logged: the client must not fail because of it.
func Start(ctx context.Context, opts Options) error {
	opts.Event = "SessionStart"
	return answer(ctx, opts, start)
}

// Save answers every other event. It notes how a turn ended and that a compaction is coming, says what
// could not be said at a start, and suggests a handoff or asks for one, once, when the context or the
// quota is nearly used up. The error is as for [Start].
func Save(ctx context.Context, opts Options) error { return answer(ctx, opts, save) }

// timeout keeps a slow disk or git from holding a turn up.
const timeout = 10 * time.Second

// answer reads the event, runs the handler and writes its reply, if it has one. The handler may
// return both a reply and an error, as when only the note could not be saved.
func answer(ctx context.Context, opts Options, handle func(context.Context, event) (reply, error)) (err error) {
	defer func() {
		if bug := recover(); bug != nil {
			err = fmt.Errorf("internal error: %v", bug)
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	e, err := readEvent(opts)
	if err != nil || e.inSubagent {
		return err
	}
	r, err := handle(ctx, e)
	if r == (reply{}) {
		return err
	}
	return cmp.Or(json.NewEncoder(opts.Output).Encode(r), err)
}

// What the hooks remember of a conversation.
const (
	greeted      logs.Mark = ".noticed"
	owesGreeting logs.Mark = ".cleared"
	owesReminder logs.Mark = ".compacted"
	// trimmedAt is followed by the time of a compaction that the log has shown.
	trimmedAt logs.Mark = ".trimmed-"
	suggested logs.Mark = ".suggested"
	asked     logs.Mark = ".asked"
	searched  logs.Mark = ".searched"
	// quotaUsed holds the status line's last reading, if that was high.
	quotaUsed logs.Mark = ".quota"
)

func start(ctx context.Context, e event) (reply, error) {
	owed := e.note.Take(owesReminder)
	switch {
	case owed, e.source == "compact":
		text, err := e.workspace.Reminder(ctx, e.hooked())
		return e.toAgent(text), err
	case e.source == "resume", e.source == "fork":
		return reply{}, e.saveNote(ctx)
	}

	text, err := e.workspace.Greeting(ctx, e.hooked())
	err = errors.Join(err, e.saveNote(ctx))
	switch facts := e.client.Hooks.Reply; {
	case text == "":
	case e.source == "clear" && facts.DeafAfterClear:
		return reply{}, errors.Join(err, e.mark(owesGreeting))
	case facts.StartsTwice && e.isKnown() && errors.Is(e.note.Claim(greeted, nil), fs.ErrExist):
		return reply{}, err
	}
	return e.toAgent(text), err
}

func save(ctx context.Context, e event) (reply, error) {
	if e.moment == statusLine {
		return reply{}, e.saveQuota()
	}

	// A log that is missing or of an unknown client still leaves the input to go by.
	facts := e.client.Hooks.Reply
	ending, _ := logs.Log{Client: e.client.Name, Path: e.note.Log}.Gauge(ctx, facts.CompactsUnannounced)
	var err error
	if e.isCompacted(ctx, ending) {
		err = e.mark(owesReminder)
	}

	switch e.moment {
	case turnEnd:
		e.note.Stop = e.turnStop(ending.Stop)
		err = errors.Join(err, e.saveNote(ctx))
	case prompt, toolEnd:
		if text, owedErr := e.owed(ctx); text != "" || owedErr != nil {
			return e.toAgent(text), errors.Join(err, owedErr)
		}
	}
	r, adviceErr := e.advise(ctx, ending)
	return r, errors.Join(err, adviceErr)
}

// isCompacted reports, once for each, a compaction that is coming or that the log shows. It passes over one that
// the start hook will hear of, and any where there are no tasks.
func (e event) isCompacted(ctx context.Context, ending logs.Ending) bool {
	switch facts := e.client.Hooks.Reply; {
	case facts.StartsAfterCompaction:
		return false
	case e.moment == compaction:
		return (e.isManual || !facts.CompactsUnannounced) && e.hasTasks(ctx)
	case ending.Trimmed.IsZero():
		return false
	}
	return e.hasTasks(ctx) && e.claim(trimmedAt+logs.Mark(fmt.Sprint(ending.Trimmed.UnixMilli())))
}

// owed returns, once, what the agent could not be told when the conversation was cleared or compacted.
func (e event) owed(ctx context.Context) (string, error) {
	switch {
	case e.client.Hooks.Reply.ContextOnlyAtStart:
	case e.note.Take(owesReminder):
		return e.workspace.Reminder(ctx, e.hooked())
	case e.note.Take(owesGreeting):
		return e.workspace.Greeting(ctx, e.hooked())
	}
	return "", nil
}

// turnStop returns how the turn ended, given what the log says about that.
func (e event) turnStop(logged logs.Stop) logs.Stop {
	if logged == logs.Limit && e.stop != logs.Interrupted {
		return logs.Limit
	}
	return cmp.Or(e.stop, logs.Replied)
}

func (e event) hooked() handoff.Hooked {
	return handoff.Hooked{Client: e.client.Name, Session: e.note.Session, Log: e.note.Log}
}

// isKnown reports whether the input told which conversation this is.
func (e event) isKnown() bool { return e.note.Session != "" || e.note.Log != "" }

// hasTasks reports whether the workspace has a store, or else a task in the vault or around it.
func (e event) hasTasks(ctx context.Context) bool {
	if hasStore, _ := fsutil.Exists(filepath.Join(e.workspace.Root(), protocol.StoreDir)); hasStore {
		return true
	}
	waiting, _ := e.workspace.Waiting(ctx)
	return waiting != nil
}

// saveNote saves the note if it may come to matter: the turn was cut short, no search would find the log, or the
// workspace has notes or tasks.
func (e event) saveNote(ctx context.Context) error {
	matters := e.note.Stop.CutShort() || logs.IsAstray(e.note.Log) || len(logs.LatestNotes(e.note.Workspace, 1)) > 0
	if !e.isKnown() || (!matters && !e.hasTasks(ctx)) {
		return nil
	}
	if err := e.note.Save(); err != nil {
		return fmt.Errorf("the note of this conversation was not saved: %w", err)
	}
	return nil
}

// claim sets a mark, and reports whether this call is the one that did. What cannot be remembered is not said,
// as it would be said again and again.
func (e event) claim(mark logs.Mark) bool { return e.note.Claim(mark, nil) == nil }

// mark sets a mark that may be set already.
func (e event) mark(mark logs.Mark) error {
	if err := e.note.Claim(mark, nil); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
