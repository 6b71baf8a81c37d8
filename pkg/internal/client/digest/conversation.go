package digest

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/message"
)

// This file keeps the user's messages and the agent's replies, and words them.

// How much of the talk is remembered. Beyond these, messages go from the middle.
const (
	maxMessages  = 600
	maxTalkBytes = 8 << 20
)

// exchange is the user's words, with the agent's that followed.
type exchange struct {
	number        int
	time          time.Time
	occasion      logs.Occasion
	subject, text string
	// isRequest says that the text asks for something other than a handoff or a pickup.
	isRequest bool
	// reply is the agent's last, and isClosed says that it ended the turn. longest is the longest of all.
	reply, longest string
	isClosed       bool
}

// talk is the messages of a conversation, oldest first.
type talk struct {
	messages []*exchange
	// count includes the messages that were forgotten, and compactedAfter was the count at the last compaction.
	count, compactedAfter int
	// summary is the client's of what came before the log's start.
	summary string
}

// addMessage takes a Request or a Remark. followsReply says that the agent had ended its turn.
func (t *talk) addMessage(e logs.Event, followsReply bool) *exchange {
	if len(t.messages) > 0 {
		t.messages[len(t.messages)-1].isClosed = followsReply
	}
	size := 0
	for _, m := range t.messages {
		size += len(m.subject) + len(m.text) + len(m.reply) + len(m.longest)
	}
	if len(t.messages) == maxMessages || size > maxTalkBytes {
		t.messages = slices.Delete(t.messages, len(t.messages)/4, len(t.messages)/2+1)
	}

	t.count++
	text, isRequest := ownWords(e.Text)
	m := &exchange{number: t.count, time: e.Time, occasion: e.Occasion}
	m.subject = strings.Clone(e.Subject)
	m.text = strings.Clone(text)
	m.isRequest = isRequest && e.Occasion != logs.Answer && e.Occasion != logs.Local
	t.messages = append(t.messages, m)
	return m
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

// These lengths are in bytes. Below the least, a message is cut no further and a reply is left out.
const (
	leastMessage = 120
	leastReply   = 140
	// shortMessage is the length below which a request says little by itself.
	shortMessage = 60
)

// turn is a message and the replies to it, as lines of Markdown that start with their speakers.
type turn struct {
	number    int
	said      string
	isRequest bool
	replies   []string
}

// spoken matches a line of a recovered body that holds a turn's message or a reply.
var spoken = message.Pattern(`(?m)^ *(?:(\d{1,9})\.|-) ((User|Agent)[:,] .*)`)

// turnsIn reads the turns back from a recovered body.
func turnsIn(body string) []turn {
	turns := []turn{{}}
	for _, match := range spoken().FindAllStringSubmatch(body, -1) {
		last := &turns[len(turns)-1]
		text := sanitize(match[2])
		if match[3] == "Agent" {
			last.replies = append(last.replies, text)
			continue
		}
		number, _ := strconv.Atoi(match[1])
		turns = append(turns, turn{number: max(number, last.number+1), said: text, isRequest: text[len("User")] == ':'})
	}
	return turns
}

// turns returns the earlier turns, of which there is at least one, and then the conversation's own.
func (d *Digest) turns(turns []turn) []turn {
	before := turns[len(turns)-1].number
	if d.talk.summary != "" {
		const label = "The client's summary of what the log no longer holds: "
		turns = append(turns, turn{said: label + markdown(d.talk.summary)})
	}
	for i, m := range d.talk.messages {
		t := turn{isRequest: m.isRequest}
		if m.number > 0 {
			t.number = before + m.number
			t.said = m.speaker() + inline(m.text)
		}

		isLast := i == len(d.talk.messages)-1
		if m.longest != m.reply && !d.hasStep(m.longest) {
			t.replies = append(t.replies, "Agent, on the way: "+markdown(m.longest))
		}
		if m.isClosed || (isLast && d.endsInReply()) {
			t.replies = append(t.replies, "Agent: "+markdown(m.reply))
		} else if m.reply != "" && !d.hasStep(m.reply) {
			t.replies = append(t.replies, "Agent, in mid-turn: "+markdown(m.reply))
		}
		turns = append(turns, t)
	}
	return turns
}

func (d *Digest) hasStep(reply string) bool {
	return slices.ContainsFunc(d.steps, func(e logs.Event) bool { return e.Text == reply })
}

// speaker says what led to a message. Only that of a request has a colon after "User".
func (m *exchange) speaker() string {
	var occasion string
	if words := m.occasion.Describe(code(m.subject, 2*leastMessage)); words != "" {
		occasion = "(" + words + ") "
	}
	if m.isRequest {
		return "User: " + occasion
	}
	return "User, " + occasion
}

// lastRequests numbers the last three, and gives a short one the end of the reply before it.
func lastRequests(turns []turn) (items []string) {
	const shown, length = 3, 330
	var before string
	for _, t := range turns {
		if words := strings.TrimPrefix(t.said, "User: "); t.isRequest {
			item := leading("Typed", message.Ends(words, length))
			if len(words) < shortMessage && before != "" {
				item += " (after the reply “" + message.End(before, length-2*shortMessage) + "”)"
			}
			items = append(items[max(len(items)+1-shown, 0):], fmt.Sprintf("%d. %s\n", t.number, item))
		}
		if before = ""; len(t.replies) > 0 {
			_, before, _ = strings.Cut(t.replies[len(t.replies)-1], ": ")
		}
	}
	return items
}

// fitMessages gives each message room by its length and age. If the least is too much, messages
// go from the middle. It returns the turns that stay, with a line for each.
func fitMessages(turns []turn, room int) (_ []turn, texts []string, size int) {
	for {
		var lines []line
		for i, t := range turns {
			lines = append(lines, line{weight: math.Pow(float64(len(turns)-i), -0.3), cutTo: t.messageLine})
		}
		if texts, size = fit(lines, room); size <= room || len(turns) < 4 {
			return turns, texts, size
		}
		from := len(turns) / 3
		turns = slices.Delete(slices.Clone(turns), from, from+1+len(turns)/20)
	}
}

func (t turn) messageLine(length int) string {
	switch text := message.Ends(t.said, max(length, leastMessage)); {
	case text == "":
		return ""
	case t.number == 0:
		return "\n" + text + "\n\n"
	default:
		return fmt.Sprintf("%d. %s\n", t.number, text)
	}
}

// withReplies puts after each message its replies, which get room from the newest back. Those before
// a short message get more, as it may mean nothing without them.
func withReplies(turns []turn, messages []string, room int) string {
	var lines []line
	age := 0.0
	for i, t := range slices.Backward(turns) {
		for _, reply := range slices.Backward(t.replies) {
			age++
			weight := math.Pow(age, -1.2)
			if i+1 < len(turns) && len(turns[i+1].said) < shortMessage {
				weight *= 2
			}
			lines = append(lines, line{weight: weight, cutTo: func(length int) string {
				if length < min(leastReply, len(reply)) {
					return ""
				}
				return "    - " + message.Ends(reply, length) + "\n"
			}})
		}
		room += len(messages[i])
		lines = append(lines, line{cutTo: func(int) string { return messages[i] }})
	}

	texts, _ := fit(lines, room)
	slices.Reverse(texts)
	return strings.Join(texts, "")
}

// WordsBeforeCompaction lists, in about room bytes, the user's messages from before the last compaction.
func (d *Digest) WordsBeforeCompaction(room int) string {
	isOther := func(t turn) bool { return t.number == 0 || t.number > d.talk.compactedAfter }
	_, texts, _ := fitMessages(slices.DeleteFunc(d.turns([]turn{{}}), isOther), room)
	return strings.Join(texts, "")
}

// WordsSince lists, in about room bytes, the user's messages in a recovered body, which may be empty, and then
// those of the conversation after a moment. It reports whether all of them are there, uncut, and the number
// of the last that came before another moment.
func (d *Digest) WordsSince(since, other time.Time, record string, room int) (text string, whole bool, before int) {
	turns := turnsIn(record)
	before = turns[len(turns)-1].number
	for _, m := range d.talk.messages {
		if number := turns[len(turns)-1].number + 1; m.number > 0 && (m.time.IsZero() || m.time.After(since)) {
			turns = append(turns, turn{number: number, said: m.speaker() + inline(m.text)})
			if !m.time.IsZero() && m.time.Before(other) {
				before = number
			}
		}
	}
	_, texts, _ := fitMessages(turns[1:], room)
	text = strings.Join(texts, "")
	isCut := func(t turn) bool { return !strings.Contains(text, t.said) }
	return text, len(d.talk.messages) >= d.talk.count && !slices.ContainsFunc(turns, isCut), before
}

// Title returns the client's name for the conversation, or else a recent request that is long
// enough to say something. Failing that, it takes the longest.
func (d *Digest) Title() string {
	const recent, enough, length = 8, 30, 80
	title := flat(d.name)
	for _, m := range slices.Backward(d.talk.messages[max(len(d.talk.messages)-recent, 0):]) {
		if d.name == "" && len(title) < enough && m.isRequest && len(m.text) > len(title) {
			title = strings.TrimLeft(flat(m.text), "# ")
		}
	}
	return message.Clip(title, length)
}
