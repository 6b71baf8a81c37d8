// Package hook answers the events of agent clients. README.md says what each
// client is told.
//
// A hook never writes a snapshot, marks none as loaded, and creates nothing in
// a project that has no handoffs. Its cost does not depend on a log's size.
package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/client/logs"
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
// conversation in the workspace ended at a limit without one. A panic is
// returned as an error. An error is only to be logged: the client must not fail
// because of it.
func Start(ctx context.Context, opts Options) error { return answer(ctx, opts, start) }

// Save notes where a conversation's log is and how its turn ended, and suggests
// a handoff, once, when its context or quota is nearly used up. The error is
// as for [Start].
func Save(ctx context.Context, opts Options) error { return answer(ctx, opts, save) }

// answer reads the event, runs the handler and writes its reply, if it has one. The handler may
// return both a reply and an error, as when only the note could not be saved.
func answer(ctx context.Context, opts Options, handle func(context.Context, event) (reply, error)) (err error) {
	defer func() {
		if bug := recover(); bug != nil {
			err = fmt.Errorf("internal error: %v", bug)
		}
	}()

	e, err := readEvent(opts)
	if err != nil {
		return err
	}
	r, err := handle(ctx, e)
	if r == (reply{}) {
		return err
	}
	return cmp.Or(json.NewEncoder(opts.Output).Encode(r), err)
}

// saveNote saves the note, if the input told which conversation this is.
func (e event) saveNote() error {
	if e.note.Session == "" && e.note.Log == "" {
		return nil
	}
	if err := e.note.Save(); err != nil {
		return fmt.Errorf("the note of this conversation was not saved: %w", err)
	}
	return nil
}

// reply is a hook's output. It has the fields of every shape, of which only
// those of the caller's shape are set. The zero value is not written at all.
type reply struct {
	NestedContext    *nestedContext `json:"hookSpecificOutput,omitempty"`
	SnakeCaseContext string         `json:"additional_context,omitempty"`
	CamelCaseContext string         `json:"additionalContext,omitempty"`

	SystemMessage string `json:"systemMessage,omitempty"`
	UserMessage   string `json:"user_message,omitempty"`
	Type          string `json:"type,omitempty"`
	Message       string `json:"message,omitempty"`
}

type nestedContext struct {
	Event   string `json:"hookEventName"`
	Context string `json:"additionalContext"`
}

// contextReply returns the reply that gives text to the agent of a new conversation.
func contextReply(shape client.ContextShape, text string) reply {
	switch shape {
	case client.ContextSnakeCase:
		return reply{SnakeCaseContext: text}
	case client.ContextCamelCase:
		return reply{CamelCaseContext: text}
	default:
		return reply{NestedContext: &nestedContext{Event: "SessionStart", Context: text}}
	}
}

// messageReply returns the reply that shows text to the user.
func messageReply(shape client.MessageShape, text string) reply {
	switch shape {
	case client.MessageUser:
		return reply{UserMessage: text}
	case client.MessageProgress:
		return reply{Type: "progress", Message: text}
	default:
		return reply{SystemMessage: text}
	}
}

// nearlyFull is the share of the usable context or the quota past which a handoff is suggested.
const nearlyFull = 0.85

func save(ctx context.Context, e event) (reply, error) {
	// A log that is missing or of an unknown client still leaves the input to go by.
	ending, _ := logs.Log{Client: e.client.Name, Path: e.note.Log}.Ending(ctx)
	e.note.Stop = e.turnStop(ending.Stop)
	noteErr := e.saveNote()

	resource := "context"
	used := max(ending.Context, e.contextUsed)
	facts := e.client.Hooks.Reply
	isNearlyFull := used > nearlyFull*cmp.Or(facts.UsableContext, 1)
	if ending.Quota > max(used, nearlyFull) {
		resource = "usage quota"
		used = ending.Quota
		isNearlyFull = true
	}

	// The user must see the suggestion, and be able to follow it. Only one call of a conversation gets the claim.
	isSeen := !facts.MessageOnlyBeforeCompaction || e.beforeCompaction()
	isCutShort := e.stop != "" || e.note.Stop == logs.Limit
	if !isNearlyFull || !isSeen || isCutShort || e.note.Claim(logs.Suggestion) != nil {
		return reply{}, noteErr
	}

	skill := fmt.Sprintf(cmp.Or(e.client.Skills.Invoke, "/%s"), "dbk-handoff")
	text := fmt.Sprintf(
		"About %.0f%% of the %s is used. Run %s now to hand this task on while the agent can still write its notes.",
		min(used, 1)*100, resource, skill)
	return messageReply(facts.Message, text), noteErr
}

// turnStop returns how the turn ended, given what the log says about that. It
// returns "" before compaction, where no turn has ended.
func (e event) turnStop(logged logs.Stop) logs.Stop {
	if e.beforeCompaction() {
		return ""
	}
	if logged == logs.Limit && e.stop != logs.Interrupted {
		return logs.Limit
	}
	return cmp.Or(e.stop, logs.Replied)
}
