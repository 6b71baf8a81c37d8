package client

// HookInput says how a hook tells which client has called it, and where that
// client's project is. Clients run the hooks in each other's settings, so only
// the input can tell.
type HookInput struct {
	// Signs are traits of the client's input. Any one of them identifies it.
	Signs []HookSign
	// Rank decides between clients whose signs one input shows: the lowest wins.
	Rank int
	// KnownBySession says that the client's input may show no sign and name no
	// log. It is then known by having a log of the input's session.
	KnownBySession bool
	// Default says that this client is assumed when nothing tells which one calls.
	Default bool

	// ProjectVar names the variable that holds the project's folder when the
	// input does not.
	ProjectVar string
}

// HookSign is a trait of a hook's input. An input shows the sign if it meets
// each condition that is set.
type HookSign struct {
	// HasField is a JSON field that is present, and LacksField one that is absent.
	HasField, LacksField string
	// HasVar is a variable that is set for the hook.
	HasVar string
	// LogName is the file name of the conversation's log, and LogPrefix its start.
	LogName, LogPrefix string
	// Event is the event's name, in any letter case.
	Event string
}

// HookReply says what a client does with a hook's output. The zero value is
// Claude Code's way, which most clients follow.
type HookReply struct {
	Context ContextShape
	Message MessageShape
	// MessageOnlyBeforeCompaction says that a message shows at no other event.
	MessageOnlyBeforeCompaction bool
	// UsableContext is the share of the context at which the client compacts. It is 0 for nearly all.
	UsableContext float64
	// StartsTwice says that the client runs the start hook of another client's settings beside its own.
	StartsTwice bool
}

// ContextShape is the JSON in which a client takes text for its agent to read.
type ContextShape int

// The shapes of text for the agent.
const (
	ContextNested    ContextShape = iota // {"hookSpecificOutput": {"additionalContext": TEXT}}
	ContextSnakeCase                     // {"additional_context": TEXT}
	ContextCamelCase                     // {"additionalContext": TEXT}
)

// MessageShape is the JSON in which a client takes text to show to its user.
type MessageShape int

// The shapes of text for the user.
const (
	MessageSystem   MessageShape = iota // {"systemMessage": TEXT}
	MessageUser                         // {"user_message": TEXT}
	MessageProgress                     // {"type": "progress", "message": TEXT}
)
