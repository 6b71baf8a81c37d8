package digest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/transcript"
)

// Lengths in bytes that stay the same at every scale.
const (
	titleLength       = 80
	parentTitleLength = 120
	subjectLength     = 180
	goalLineLength    = 300 // the start of a request that is also given whole
)

// The lengths of the goal's texts at the normal scale.
const (
	requestLength    = 2500
	proposalLength   = 400
	parentGoalLength = 1000
	originLength     = 600
	remarkLength     = 700
	planLength       = 3000
)

// Title returns a line that names the task as it stands, in plain text.
func (d *Digest) Title() string { return newBodyWriter(d, Facts{}).title() }

// title takes the client's title only if that was given for the current request.
func (w *bodyWriter) title() string {
	d := w.digest
	own := d.history.lastOwnRequest()
	current := d.history.current()
	text := w.proposal(current)

	switch {
	case own == nil && w.facts.Parent.Title != "":
		return shorten(oneLine(w.sanitize(w.facts.Parent.Title)), parentTitleLength)
	case current.agrees && text != "":
		text = withoutAsking(text)
	case own == nil:
		text = cmp.Or(d.goal.text, w.summaryStatement(), d.title.text, current.request)
	case current.isChore:
		text = oneLine(current.request) + ", after: " + firstStatement(own.request)
	case d.title.text != "" && d.title.at.requests >= own.number && own.number > 1:
		text = d.title.text
	default:
		text = own.request
	}
	return shorten(oneLine(firstStatement(withoutDecoration(w.sanitize(text)))), titleLength)
}

// summaryStatement returns the summary's first line on pending work, or else its first of all.
func (w *bodyWriter) summaryStatement() string {
	summary := w.passageOf(w.digest.summary.text)
	for _, piece := range summary.pieces {
		isPending := piece.heading >= 0 && hasAny(wordsOf(summary.pieces[piece.heading].text), urgentHeadings)
		if isPending && !isFiller(strings.ReplaceAll(strings.ToLower(piece.text), "none", "")) {
			return firstStatement(piece.text)
		}
	}
	return firstStatement(summary.text)
}

// proposal returns what a request has agreed to, or "" if it is none that agrees.
func (w *bodyWriter) proposal(x *exchange) string {
	if !x.agrees {
		return ""
	}
	return proposalOf(x.request, w.passageOf(x.answers).text)
}

// writeGoal gives the current request with the user's further words, and then where it comes from.
func (w *bodyWriter) writeGoal() {
	d := w.digest
	current := d.history.current()
	own := d.history.lastOwnRequest()
	parentGoal := w.condense(w.facts.Parent.Goal, parentGoalLength)

	switch {
	case own == nil && parentGoal != "":
		w.printf("%s\n", leadingText("Picked up", parentGoal))
		parentGoal = ""
	case current.agrees:
		w.printf("%s\n", w.leaningRequest(current))
	case current.request != "":
		w.writeRequest(current.request)
	case d.goal.text != "":
		w.writeRequest(d.goal.text)
	case d.summary.text != "":
		w.printf("%s\n", leadingText("Summarised", shorten(w.summaryStatement(), goalLineLength)))
	default:
		w.printf("Not known, as no request was found. Ask the user what the work is for.\n")
	}

	var items []string
	if own == nil && current.request != "" && w.facts.Parent.Goal != "" {
		items = append(items, w.leaningRequest(current))
	}
	items = append(items, w.remarkItems(current, normalScale)...)
	if own != nil && own != current {
		items = append(items, "The request before that: "+w.quote(own.request, originLength))
	}
	w.writeItems(append(items, w.originItems(parentGoal)...))
}

// writeRequest writes one of several lines twice: its start as prose, which is what a goal
// is quoted by, and the whole as it was typed.
func (w *bodyWriter) writeRequest(request string) {
	text := w.condense(request, requestLength)
	if !strings.Contains(text, "\n") || len(text) <= goalLineLength {
		w.printf("%s\n", leadingText("Request", text))
		return
	}
	w.printf("%s\n\n", leadingText("Request", shorten(oneLine(w.passageOf(request).text), goalLineLength/2)))
	w.printf("%s", codeBlock(text))
}

func (w *bodyWriter) writeItems(items []string) {
	if len(items) > 0 {
		w.printf("\n- %s\n", strings.Join(items, "\n- "))
	}
}

// originItems say where the task comes from.
func (w *bodyWriter) originItems(parentGoal string) (items []string) {
	d := w.digest
	if d.goal.text != "" && d.history.current().request != "" {
		goal := w.quote(d.goal.text, originLength)
		items = append(items, "The user set this goal"+w.dating(d.goal.at)+": "+goal)
	}
	if parentGoal != "" {
		items = append(items, "The handoff before this one aimed at: "+inlineText(parentGoal))
	}
	if first := w.origin(); first != nil {
		items = append(items, "Origin, the first request: "+w.quote(first.request, originLength))
	}
	return items
}

// origin returns the first exchange that has a request, unless the goal gives that anyway.
func (w *bodyWriter) origin() *exchange {
	h := &w.digest.history
	at := slices.IndexFunc(h.exchanges, (*exchange).standsAlone)
	if at < 0 || h.exchanges[at] == h.lastOwnRequest() {
		return nil
	}
	return h.exchanges[at]
}

// leaningRequest words a current request that does not stand alone, with what it takes up.
func (w *bodyWriter) leaningRequest(x *exchange) string {
	said := "The user said " + codeSpan(w.fit(x.request, maxFillerLength))
	if !x.agrees {
		return said
	}
	if proposal := w.proposal(x); proposal != "" {
		return said + " to: " + inlineText(w.fit(proposal, proposalLength))
	}
	return said + " to: " + w.quote(x.answers, proposalLength)
}

// remarkItems word the last of the user's further words. Each of the others takes half the share.
func (w *bodyWriter) remarkItems(x *exchange, share int) (items []string) {
	const (
		shown = 16
		whole = 3
	)

	remarks := lastItems(x.remarks, w.scaledCount(shown))
	if more := len(x.remarks) - len(remarks); more > 0 {
		items = append(items, "Left out for space: "+prose.Count(more, "remark")+" of the user")
	}
	for i, r := range remarks {
		if i < len(remarks)-whole {
			items = append(items, w.remarkItem(r, share/2))
		} else {
			items = append(items, w.remarkItem(r, share))
		}
	}
	return items
}

func (w *bodyWriter) remarkItem(r remark, share int) string {
	words := w.quote(r.text, remarkLength*share/normalScale)
	subject := shorten(w.sanitize(r.subject), subjectLength)

	switch r.occasion {
	case transcript.Refusal:
		if words == "" {
			return "The user refused " + codeSpan(subject) + ", which was not run"
		}
		return "The user refused " + codeSpan(subject) + ", which was not run, and said: " + words
	case transcript.Denial:
		return "A rule of the client refused " + codeSpan(subject) + ", which was not run"
	case transcript.Answer:
		return "Asked “" + inlineText(subject) + "”, the user answered: " + words
	case transcript.Approval:
		return "The user approved this plan: " + w.quote(r.text, planLength*share/normalScale)
	}
	return "The user added: " + words
}
