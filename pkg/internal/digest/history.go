package digest

import (
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/transcript"
)

// How much of a conversation's history is remembered. Beyond these, the oldest goes,
// though never the first exchange.
const (
	maxExchanges    = 200
	maxHistoryBytes = 4 << 20
	maxRemarks      = 40
	maxReplies      = 16
	// lastReplies is how many of an exchange's replies are kept however short they are.
	lastReplies = 4
)

// maxSteeringPause is for how long a turn may have been silent, and still count as under
// way when the user's next message comes.
const maxSteeringPause = 5 * time.Minute

// exchange is a request, the user's further words, and what came of it.
type exchange struct {
	// request is empty if the log starts without one, or with a pickup.
	request string
	// agrees says that the request only takes up what the agent had proposed.
	agrees bool
	// isChore says that it only asks for a commit or the like.
	isChore bool
	// answers is the agent's reply that the request followed, if that closed its turn.
	answers string
	remarks []remark
	// replies are the agent's last and longest, oldest first.
	replies []string
	// stop is how it ended. It is not set for the last one.
	stop transcript.Stop
	// number counts the user's requests and further words up to this request.
	number int
	size   int
}

// remark is a [transcript.Remark].
type remark struct {
	occasion      transcript.Occasion
	subject, text string
}

// standsAlone reports whether the request says by itself what is wanted.
func (x *exchange) standsAlone() bool { return x.request != "" && !x.agrees && !x.isChore }

func (x *exchange) lastReply() string {
	if len(x.replies) == 0 {
		return ""
	}
	return x.replies[len(x.replies)-1]
}

// history is a conversation's exchanges, oldest first.
type history struct {
	exchanges []*exchange
	// dropped counts those that were forgotten after the first.
	dropped int
	// requests counts the user's real requests and further words.
	requests int
	size     int
}

// current returns the last exchange, which it starts if there is none.
func (h *history) current() *exchange {
	if len(h.exchanges) == 0 {
		h.exchanges = append(h.exchanges, &exchange{})
	}
	return h.exchanges[len(h.exchanges)-1]
}

// addMessage takes what the user has sent, given how the conversation stood before.
func (h *history) addMessage(text string, sent time.Time, before transcript.Ending) {
	current := h.current()
	var answered string
	if before.Stop == transcript.Replied {
		answered = current.lastReply()
	}

	agrees := answered != "" && agreesTo(text, answered)
	isSteering := before.Stop == transcript.Unfinished && !before.Time.IsZero() && current.request != "" &&
		sent.Sub(before.Time) < maxSteeringPause
	switch {
	case !agrees && isFiller(text):
	case !agrees && text == current.request:
	case isSteering:
		h.addRemark(remark{occasion: transcript.Queued, text: text})
	default:
		h.requests++
		next := &exchange{request: strings.Clone(text), agrees: agrees, isChore: isChore(text), answers: answered}
		h.start(next, before.Stop)
	}
}

// addPickup takes a request to pick a handoff up, with any words of the user's own.
func (h *history) addPickup(words string, stop transcript.Stop) {
	h.start(&exchange{}, stop)
	if words != "" {
		h.addRemark(remark{occasion: transcript.Queued, text: words})
	}
}

// start ends the current exchange, and forgets it if it holds nothing of the user's.
func (h *history) start(next *exchange, stop transcript.Stop) {
	current := h.current()
	current.stop = stop
	if current.request == "" && len(current.remarks)+len(current.replies) == 0 {
		h.exchanges = h.exchanges[:len(h.exchanges)-1]
	}

	next.number = h.requests
	h.exchanges = append(h.exchanges, next)
	h.grow(len(next.request))
}

func (h *history) addRemark(r remark) {
	current := h.current()
	if slices.Contains(current.remarks, r) {
		return
	}
	// An answer or an approval belongs to the request that it came up in.
	if r.text != "" && r.occasion != transcript.Answer && r.occasion != transcript.Approval {
		h.requests++
	}
	if len(current.remarks) == maxRemarks {
		oldest := current.remarks[0]
		current.remarks = slices.Delete(current.remarks, 0, 1)
		h.grow(-len(oldest.subject) - len(oldest.text))
	}
	r.subject = strings.Clone(r.subject)
	r.text = strings.Clone(r.text)
	current.remarks = append(current.remarks, r)
	h.grow(len(r.subject) + len(r.text))
}

// addReply forgets the shortest of the older replies if there are too many, as the
// long ones hold findings and the short ones announce a step.
func (h *history) addReply(text string) {
	current := h.current()
	if text == current.lastReply() {
		return
	}
	if len(current.replies) == maxReplies {
		older := current.replies[:maxReplies-lastReplies]
		shortest := slices.MinFunc(older, func(a, b string) int { return len(a) - len(b) })
		at := slices.Index(older, shortest)
		current.replies = slices.Delete(current.replies, at, at+1)
		h.grow(-len(shortest))
	}
	current.replies = append(current.replies, strings.Clone(text))
	h.grow(len(text))
}

// grow counts more bytes in the current exchange, and makes room for them.
func (h *history) grow(bytes int) {
	h.current().size += bytes
	h.size += bytes
	for len(h.exchanges) > 2 && (len(h.exchanges) > maxExchanges || h.size > maxHistoryBytes) {
		h.size -= h.exchanges[1].size
		h.exchanges = slices.Delete(h.exchanges, 1, 2)
		h.dropped++
	}
}

// lastOwnRequest returns the last exchange whose request stands alone, or nil.
func (h *history) lastOwnRequest() *exchange {
	for _, x := range slices.Backward(h.exchanges) {
		if x.standsAlone() {
			return x
		}
	}
	return nil
}
