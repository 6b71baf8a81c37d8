package hook

import "github.com/handoff/handoff/pkg/internal/client"

// reply is a hook's output. It has the fields of every shape, of which only
// those of the caller's shape are set. The zero value is not written at all.
type reply struct {
	NestedContext    *nestedContext `json:"hookSpecificOutput,omitempty"`
	SnakeCaseContext string         `json:"additional_context,omitempty"`
	CamelCaseContext string         `json:"additionalContext,omitempty"`

	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`

	SystemMessage string `json:"systemMessage,omitempty"`
	UserMessage   string `json:"user_message,omitempty"`
	Type          string `json:"type,omitempty"`
	Message       string `json:"message,omitempty"`
}

type nestedContext struct {
	Event   string `json:"hookEventName"`
	Context string `json:"additionalContext"`
}

// toAgent returns the reply that gives the agent a text, which may be empty. At the end of a turn, that
// makes it go on.
func (e event) toAgent(text string) reply {
	switch facts := e.client.Hooks.Reply; {
	case text == "":
		return reply{}
	case e.moment == turnEnd && !facts.GoesOnFromContext:
		return reply{Decision: "block", Reason: text}
	case facts.Shape == client.ReplySnakeCase:
		return reply{SnakeCaseContext: text}
	case facts.Shape == client.ReplyCamelCase:
		return reply{CamelCaseContext: text}
	default:
		return reply{NestedContext: &nestedContext{Event: e.name, Context: text}}
	}
}

// toUser returns the reply that shows the user a text.
func (e event) toUser(text string) reply {
	switch e.client.Hooks.Reply.Shape {
	case client.ReplySnakeCase:
		return reply{UserMessage: text}
	case client.ReplyCamelCase:
		return reply{Type: "progress", Message: text}
	default:
		return reply{SystemMessage: text}
	}
}
