package digest

import (
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/client/logs"
)

// How much of the talk is remembered. Beyond these, messages go from the middle.
const (
	maxMessages  = 600
	maxTalkBytes = 8 << 20
)

// exchange is the user's words, with the agent's that followed.
type exchange struct {
	number        int
	occasion      logs.Occasion
	subject, text string
	// isRequest says that the text asks for something other than a handoff or a pickup.
	isRequest bool
	// reply is the agent's last, and isClosed says that it ended the turn. longest is the longest of all.
	reply, longest string
	isClosed       bool
}

func (m *exchange) size() int { return len(m.subject) + len(m.text) + len(m.reply) + len(m.longest) }

// talk is the messages of a conversation, oldest first.
type talk struct {
	messages []*exchange
	// count includes the messages that were forgotten, and compactedAfter was the count at the last compaction.
	count, compactedAfter int
	size                  int
	// summary is the client's of what came before the log's start.
	summary string
}

// addMessage takes a Request or a Remark. followsReply says that the agent had ended its turn.
func (t *talk) addMessage(e logs.Event, followsReply bool) *exchange {
	if len(t.messages) > 0 {
		last := t.messages[len(t.messages)-1]
		last.isClosed = followsReply
		t.size += last.size()
	}
	if len(t.messages) == maxMessages || t.size > maxTalkBytes {
		t.forgetMiddle()
	}

	t.count++
	text, isRequest := ownWords(e.Text)
	m := &exchange{number: t.count, occasion: e.Occasion, subject: strings.Clone(e.Subject), text: strings.Clone(text)}
	m.isRequest = isRequest && e.Occasion != logs.Answer && e.Occasion != logs.Local
	t.messages = append(t.messages, m)
	return m
}

func (t *talk) forgetMiddle() {
	from := len(t.messages) / 4
	to := len(t.messages)/2 + 1
	for _, m := range t.messages[from:to] {
		t.size -= m.size()
	}
	t.messages = slices.Delete(t.messages, from, to)
}

func (t *talk) addReply(text string) {
	if len(t.messages) == 0 {
		t.messages = append(t.messages, &exchange{})
	}
	last := t.messages[len(t.messages)-1]
	last.reply = strings.Clone(text)
	if len(text) >= len(last.longest) {
		last.longest = last.reply
	}
}

// addSummary keeps a summary only if the log no longer holds the messages that it stands for.
func (t *talk) addSummary(text string) {
	t.compactedAfter = t.count
	if t.count == 0 && t.summary == "" {
		t.summary = strings.Clone(text)
	}
}
