package hook

import (
	"cmp"
	"context"
	"fmt"

	"github.com/handoff/handoff/pkg/internal/transcript"
)

// nearlyFull is the share of the context or the quota past which a handoff is suggested.
const nearlyFull = 0.85

func save(ctx context.Context, c call) (reply, error) {
	// A log that is missing or of an unknown client still leaves the input to go by.
	ending, _ := transcript.Log{Client: c.client, Path: c.log}.Ending(ctx)
	switch {
	case c.compacting(): // no turn has ended
	case ending.Stop == transcript.Limit && c.stop != transcript.Interrupted:
		c.note.Stop = transcript.Limit
	default:
		c.note.Stop = cmp.Or(c.stop, transcript.Replied)
	}
	err := c.remember()

	// Cursor shows a message only before compaction. After a failure it is too late.
	canTell := (c.client != "cursor" || c.compacting()) && c.stop == "" && c.note.Stop != transcript.Limit
	what, used := "context", max(ending.Context, c.context)
	if ending.Quota > used {
		what, used = "usage quota", ending.Quota
	}
	if !canTell || used <= nearlyFull || !c.note.Claim() {
		return reply{}, err
	}
	skill := "/dbk-handoff"
	if c.client == "codex" {
		skill = "$dbk-handoff"
	}
	text := fmt.Sprintf("About %.0f%% of the %s is used. Run %s now to hand this task on while the agent can still write its notes.", min(used, 1)*100, what, skill)
	switch c.client {
	case "cursor":
		return reply{CursorMessage: text}, err
	case "copilot-cli":
		return reply{Type: "progress", Message: text}, err
	}
	return reply{SystemMessage: text}, err
}
