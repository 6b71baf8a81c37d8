package digest

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/transcript"
)

// The lengths at the normal scale of what came just before the current request. Older
// words get less, and the agent's shrink faster than the user's.
const (
	instructionLength  = 700
	earlierLength      = 300
	earlierReplyLength = 1300
	summaryLength      = 3000
	recapLength        = 400
	oldTasksLength     = 500

	// Below these scaled lengths, a text is left out.
	minRequestLength = 50
	minReplyLength   = 130
)

// maxRecapAge is for how many later requests a recap is shown. A summary's length is halved
// after summaryHalfLife of them.
const (
	maxRecapAge     = 10
	summaryHalfLife = 8
)

// writeEarlier writes what came before the current request, if anything did.
func (w *bodyWriter) writeEarlier() {
	older := w.olderMaterial()
	exchanges := w.earlierExchanges()
	if older == "" && exchanges == nil {
		return
	}

	w.printf("\n## Earlier in the conversation\n%s", older)
	if exchanges != nil {
		w.printf("\nOldest first. Later words overrule earlier ones, and most requests are done.\n")
		w.writeItems(exchanges)
	}
}

// olderMaterial returns what the client or the agent has summed up, each part dated.
func (w *bodyWriter) olderMaterial() string {
	d := w.digest
	var out strings.Builder
	if summary := d.summary; summary.text != "" {
		length := summaryLength * summaryHalfLife / (summaryHalfLife + d.history.requests - summary.at.requests)
		if summary.at.requests == 0 {
			length = summaryLength // as it is all that is known of what came before
		}
		fmt.Fprintf(&out, "\nThe client's summary%s:\n\n%s",
			w.dating(summary.at), codeBlock(w.condense(summary.text, length)))
	}
	if recap := d.recap; recap.text != "" && d.history.requests-recap.at.requests < maxRecapAge {
		fmt.Fprintf(&out, "\nThe client's recap%s: %s\n",
			w.dating(recap.at), inlineText(w.fit(recap.text, recapLength)))
	}

	if open := d.tasks.filter(isOpen); len(open) > 0 && !w.tasksAreCurrent() {
		var texts []string
		for _, task := range open {
			texts = append(texts, task.Text)
		}
		fmt.Fprintf(&out, "\nAn old task list%s, which may no longer hold, had these open: %s\n",
			w.dating(d.tasksAt), inlineText(w.fit(strings.Join(texts, "; "), oldTasksLength)))
	}
	return out.String()
}

// earlierExchanges returns the items of all but the current exchange.
func (w *bodyWriter) earlierExchanges() (items []string) {
	h := &w.digest.history
	leftOut := h.dropped
	for i, x := range h.exchanges[:len(h.exchanges)-1] {
		age := len(h.exchanges) - 1 - i
		if x.isChore && len(x.remarks) == 0 && age > 1 {
			continue // the trail tells what came of it
		}
		said := w.userItems(x, age)
		if said == nil && x.request != "" {
			leftOut++
			continue
		}
		items = slices.Concat(items, said, w.agentItems(x, age, h.exchanges[i+1]))
	}

	if leftOut > 0 {
		items = slices.Insert(items, 0, "Left out for space: "+prose.Count(leftOut, "request"))
	}
	return items
}

// userItems returns the user's words in the exchange that lies age before the current one.
func (w *bodyWriter) userItems(x *exchange, age int) (items []string) {
	const halfLife = 30

	share := normalScale * halfLife / (halfLife + age - 1)
	length := earlierLength * share / normalScale
	if hasAny(wordsOf(firstBytes(x.request, instructionLength)), ruleWords) || containsAny(x.request, wideCues) {
		length = instructionLength * share / normalScale
	}

	switch {
	case x.request == "":
	case w.scaled(length) < minRequestLength:
		return nil
	case x == w.origin():
		items = append(items, "User: the first request, as above")
	case x == w.digest.history.lastOwnRequest():
		items = append(items, "User: the request before the current one, as above")
	case x.agrees:
		items = append(items, w.earlierAgreement(x, length))
	default:
		items = append(items, "User: "+w.quote(x.request, length))
	}
	if w.scaled(remarkLength*share/normalScale) < minRequestLength {
		return items
	}
	return append(items, w.remarkItems(x, share/3)...)
}

// earlierAgreement words a request that took up a proposal.
func (w *bodyWriter) earlierAgreement(x *exchange, length int) string {
	said := "User: " + inlineText(w.fit(x.request, minLength))
	if proposal := w.proposal(x); proposal != "" {
		return said + " (to: " + inlineText(w.fit(withoutAsking(proposal), length)) + ")"
	}
	return said
}

// agentItems returns what came of an exchange: its last reply, and in less room its notes, of
// which those that tell of a finding last longest.
// A reply that the next request agrees to as a whole counts double.
func (w *bodyWriter) agentItems(x *exchange, age int, next *exchange) (items []string) {
	const (
		decay     = 0.7
		longReply = 400
	)

	length := int(earlierReplyLength / math.Pow(float64(age), decay))
	if next.agrees && w.proposal(next) == "" {
		length *= 2
	}
	for i, reply := range x.replies {
		label := "Agent: "
		own := length
		switch isLast := i == len(x.replies)-1; {
		case !isLast && len(reply) >= longReply:
			own = length / min(len(x.replies)-i+1, 4)
		case !isLast && hasAny(wordsOf(reply), findingWords):
			own = length / 4
		case !isLast:
			continue
		case x.stop != transcript.Replied:
			label = "Agent, cut short: "
			own = length / 2
		}
		if w.scaled(own) >= minReplyLength {
			items = append(items, label+w.quote(reply, own))
		}
	}
	return items
}
