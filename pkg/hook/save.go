package hook

import (
	"cmp"
	"context"
	"fmt"

	"github.com/handoff/handoff/pkg/internal/client/logs"
)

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
