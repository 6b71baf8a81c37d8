package handoff

import (
	"context"
	"time"

	"github.com/handoff/handoff/protocol"
)

// Progress hears how many bytes of a log are read. Its last call for each log
// has done equal to total.
type Progress func(done, total int64)

// Conversation is a client's conversation in a workspace.
type Conversation struct {
	Client string `json:"client"`
	// Path is its log, or "opencode:ID" for one in OpenCode's database.
	Path    string    `json:"path"`
	Updated time.Time `json:"updated"`
	// Title is the client's name for it, or the start of a recent request. It is redacted.
	Title string `json:"title"`
	// Stop is how it ends: limit, error, interrupted, unfinished (in the middle
	// of a turn) or replied. It is empty if the log holds no message.
	Stop string `json:"stop"`
	// Edited counts the workspace's files that the agent edited, up to about 2,000.
	Edited int `json:"edited"`
	// Idle says that the agent did nothing worth handing off, and Running that
	// the conversation is the caller's own. Recover passes over both.
	Idle    bool `json:"idle"`
	Running bool `json:"running"`
}

// Conversations is the result of [Workspace.Conversations].
type Conversations struct {
	Entries  []Conversation     `json:"entries"`
	Warnings []protocol.Finding `json:"warnings"`
}

// Conversations lists the 20 newest of those that Recover would choose from
// with these options. It writes nothing.
func (w *Workspace) Conversations(ctx context.Context, opts RecoverOptions) (_ *Conversations, err error) {
	defer toPublicError(ctx, &err)
	s, err := openSession(ctx, w.config().WithReadOnly(true))
	if err != nil {
		return nil, err
	}
	defer s.Close()

	found, err := opts.finder(s).List(ctx)
	if err != nil {
		return nil, err
	}
	return &Conversations{Entries: convert(found, newConversation), Warnings: s.AllWarnings()}, nil
}

func newConversation(c *conversation) Conversation {
	return Conversation{
		Client:  c.Log.Client,
		Path:    c.Log.Path,
		Updated: c.Log.Updated,
		Title:   c.Digest.Title(),
		Stop:    string(c.Digest.Stop),
		Edited:  len(c.Digest.EditedAfter(0)),
		Idle:    !c.Digest.Happened(),
		Running: c.Running(),
	}
}
