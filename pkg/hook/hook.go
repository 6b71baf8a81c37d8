// Package hook answers the events of agent clients. README.md says what each
// client is told.
//
// A hook never writes a snapshot, marks none as loaded, and creates nothing in
// a project that has no handoffs. Its cost does not depend on a log's size.
package hook

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/notes"
)

// Options describe one call of a hook.
type Options struct {
	// Input is the client's JSON, and Output takes the reply, if there is one.
	Input  io.Reader
	Output io.Writer
	// Client and Event say whose settings hold the hook, and for which event.
	// Clients run each other's hooks, so they count only where Input is silent.
	Client, Event string
}

// Start tells a new conversation that an open handoff waits, or that the last
// conversation in the workspace ended at a limit without one. The error, which
// also stands for a panic, is for a log: the client must not fail over it.
func Start(ctx context.Context, opts Options) error { return answer(ctx, opts, start) }

// Save notes where a conversation's log is and how its turn ended, and suggests
// a handoff, once, when its context or quota is nearly used up. The error is
// as for [Start].
func Save(ctx context.Context, opts Options) error { return answer(ctx, opts, save) }

// call is an event, with the workspace that it happened in.
type call struct {
	event
	workspace *handoff.Workspace
	note      notes.Note
}

// reply holds the fields that the clients read. Each is given only its own.
type reply struct {
	Nested         *nestedContext `json:"hookSpecificOutput,omitempty"`
	CursorContext  string         `json:"additional_context,omitempty"`
	CopilotContext string         `json:"additionalContext,omitempty"`
	SystemMessage  string         `json:"systemMessage,omitempty"`
	CursorMessage  string         `json:"user_message,omitempty"`
	// Copilot CLI shows the user the Message of a line of the Type "progress".
	Type    string `json:"type,omitempty"`
	Message string `json:"message,omitempty"`
}

type nestedContext struct {
	Event   string `json:"hookEventName"`
	Context string `json:"additionalContext"`
}

func answer(ctx context.Context, opts Options, hook func(context.Context, call) (reply, error)) (err error) {
	defer func() {
		if bug := recover(); bug != nil {
			err = fmt.Errorf("internal error: %v", bug)
		}
	}()
	e, err := readEvent(opts)
	if err != nil {
		return err
	}
	w, err := handoff.Open(handoff.OpenOptions{Project: e.dir})
	if err != nil {
		return err
	}
	r, err := hook(ctx, call{e, w, notes.Note{Workspace: w.Root(), Client: e.client, Session: e.session, Log: e.log, At: time.Now()}})
	if r != (reply{}) {
		if err := json.NewEncoder(opts.Output).Encode(r); err != nil {
			return err
		}
	}
	return err
}

// remember saves the note, if the input told which conversation this is.
func (c call) remember() error {
	if c.session == "" && c.log == "" {
		return nil
	}
	if err := c.note.Save(); err != nil {
		return fmt.Errorf("the note of this conversation was not saved: %w", err)
	}
	return nil
}
