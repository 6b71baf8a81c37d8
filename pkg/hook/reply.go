package hook

import "github.com/handoff/handoff/pkg/internal/client"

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
