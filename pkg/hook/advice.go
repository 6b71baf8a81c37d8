package hook

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/client/logs"
)

// This file suggests a handoff to the user, or asks the agent for one, when the context or the quota is nearly used.

// nearlyFull is the share of the context or the quota past which a handoff is suggested.
const nearlyFull = 0.85

const (
	suggestion = "%s Run %s now to hand this task on while the agent can still write its notes."
	request    = client.HookPreface + "%s The user has set up handoff to save the task at this point. " +
		"Write a handoff now with the dbk-handoff skill, as a checkpoint: show no prompt, and do not stop for it. " +
		"Say in one line that it is saved, and then carry on exactly where you were, as if this had not come."
)

// usage has the shares of the context and the quota that are in use.
type usage struct {
	context, quota float64
	// lastChance is the share of the context past which the client may compact before a handoff is written.
	lastChance float64
}

// pressure is the context or the quota, where that is nearly used.
type pressure struct {
	// sentence says so, and suffix sets its marks apart from the other's.
	sentence string
	suffix   logs.Mark
}

// past returns those of the two that are past a share.
func (u usage) past(share float64) (found []pressure) {
	const used = "About %.0f%% of the %s is used."
	if u.quota > share {
		sentence := fmt.Sprintf(used, min(u.quota, 1)*100, "usage quota")
		found = append(found, pressure{sentence: sentence, suffix: "-quota"})
	}
	switch sentence := fmt.Sprintf(used, min(u.context, 1)*100, "context"); {
	case u.context > share:
		found = append(found, pressure{sentence: sentence})
	case u.context > u.lastChance:
		found = append(found, pressure{sentence: sentence + " The client may soon compact it."})
	}
	return found
}

// usage takes the client's word before the log's.
func (e event) usage(ending logs.Ending) usage {
	facts := e.client.Hooks.Reply
	u := usage{context: ending.Context, quota: ending.Quota, lastChance: cmp.Or(facts.LastChance, 1)}

	var size float64
	if ending.Context > 0 {
		size = ending.Tokens / ending.Context
	}
	if size = cmp.Or(e.contextSize, size); size > 0 && ending.Tokens > 0 {
		u.context = ending.Tokens / size
	}
	u.context = cmp.Or(e.contextUsed, u.context)
	if size > 0 && facts.LastTokens > 0 {
		// A conversation that has outgrown the window is not kept within it.
		window, _ := strconv.ParseFloat(os.Getenv(facts.WindowVar), 64)
		if window = cmp.Or(window, facts.Window, size); window > size || window < u.context*size {
			window = size
		}
		u.lastChance = min(u.lastChance, max(window-facts.LastTokens, window/2)/size)
	}
	if saved, ok := e.note.Marked(quotaUsed); ok {
		u.quota = quotaIn(gjson.ParseBytes(saved))
	}
	return u
}

// quotaIn returns the highest share in use among the rate limits of a status line's input that have not been reset.
func quotaIn(limits gjson.Result) (used float64) {
	for _, limit := range limits.Map() {
		if reset := limit.Get("resets_at").Int(); reset == 0 || time.Now().Unix() < reset {
			used = max(used, limit.Get("used_percentage").Num/100)
		}
	}
	return used
}

// saveQuota keeps the status line's reading for the hooks, which Claude Code does not tell, while that is high.
func (e event) saveQuota() error {
	saved, isSaved := e.note.Marked(quotaUsed)
	if !e.rateLimits.Exists() || (isSaved && string(saved) == e.rateLimits.Raw) {
		return nil
	}
	e.note.Take(quotaUsed)
	if quotaIn(e.rateLimits) <= min(e.autoShare(), nearlyFull) {
		return nil
	}
	return e.note.Claim(quotaUsed, []byte(e.rateLimits.Raw))
}

// autoShare is just under the percentage, as that itself counts.
func (e event) autoShare() float64 { return math.Nextafter(float64(e.auto)/100, 0) }

// advise speaks only where the words can be followed.
func (e event) advise(ctx context.Context, ending logs.Ending) (reply, error) {
	if e.stop != "" || e.note.Stop == logs.Limit || !e.isKnown() {
		return reply{}, nil
	}
	used := e.usage(ending)
	wasAsked := func(p pressure) bool {
		_, isSet := e.note.Marked(asked + p.suffix)
		return isSet
	}
	if r, err := e.ask(ctx, slices.DeleteFunc(used.past(e.autoShare()), wasAsked)); r != (reply{}) || err != nil {
		return r, err
	}

	if e.client.Hooks.Reply.MessageOnlyBeforeCompaction && e.moment != compaction {
		return reply{}, nil
	}
	sentence := e.claimAll(suggested, slices.DeleteFunc(used.past(nearlyFull), wasAsked))
	if sentence == "" {
		return reply{}, nil
	}
	skill := fmt.Sprintf(cmp.Or(e.client.Skills.Invoke, "/%s"), "dbk-handoff")
	return e.toUser(fmt.Sprintf(suggestion, sentence, skill)), nil
}

// claimAll sets the mark of each pressure, and returns the sentence of the first that had none, or "".
func (e event) claimAll(mark logs.Mark, pressures []pressure) (sentence string) {
	for _, p := range pressures {
		if e.claim(mark + p.suffix) {
			sentence = cmp.Or(sentence, p.sentence)
		}
	}
	return sentence
}

func (e event) ask(ctx context.Context, pressures []pressure) (reply, error) {
	canAsk := e.moment != compaction && !e.wasMadeToGoOn && !e.client.Hooks.Reply.ContextOnlyAtStart
	if e.auto <= 0 || len(pressures) == 0 || !canAsk {
		return reply{}, nil
	}

	// It searches far back only once. After that, each edit is near the log's end when its hook runs.
	reach := int64(logs.ShortTail)
	if e.claimAll(searched, pressures) != "" {
		reach = logs.LongTail
	}
	if hasEdited, err := e.workspace.HasEdited(ctx, e.hooked(), reach); !hasEdited {
		return reply{}, err
	}
	if sentence := e.claimAll(asked, pressures); sentence != "" {
		return e.toAgent(fmt.Sprintf(request, sentence)), nil
	}
	return reply{}, nil
}
