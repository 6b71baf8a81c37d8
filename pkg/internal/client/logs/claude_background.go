package logs

import (
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// This file reads what reaches Claude Code while a turn is under way: messages that the
// user queues, and the news of jobs in the background.

// maxQueued bounds the messages that wait in the queue.
const maxQueued = 64

// queuedMessage has no words if the client queued it.
type queuedMessage struct {
	content, words string
	time           time.Time
}

// readQueueOperation follows the queue. A message that is dequeued starts the next turn
// and is logged again. One that is removed has been given to the present turn.
func (c *claudeReader) readQueueOperation(rec gjson.Result) {
	content := contentText(rec.Get("content"))
	operation := rec.Get("operation").Str
	switch {
	case operation == "enqueue" && len(c.queue) < maxQueued:
		c.readNotification(content)
		content = strings.Clone(content)
		c.queue = append(c.queue, queuedMessage{content: content, words: typedWords(content), time: c.out.now})
	case operation == "popAll":
		c.queue = nil
	case operation == "remove" && content != "":
		c.emitQueued(typedWords(content))
	case operation == "remove" && len(c.queue) > 0:
		c.emitQueued(c.queue[0].words)
	case operation == "dequeue" && len(c.queue) > 0:
		c.queue = c.queue[1:]
	}
}

// readQueuedCommand reads a message that was given to the turn under way.
func (c *claudeReader) readQueuedCommand(attachment gjson.Result) {
	text := contentText(attachment.Get("prompt"))
	c.readNotification(text)
	if speaker := claudeMarksOf(attachment).speaker(text); speaker != byUser {
		c.readOthersWords(speaker, text)
		return
	}
	c.emitQueued(typedWords(text))
}

// typedWords returns the user's words in a queued message. A command of the client has none.
func typedWords(text string) string {
	if (claudeMarks{}).speaker(text) != byUser {
		return ""
	}
	text = removeTagged(text, claudeAddedTags...)
	isCommand := strings.HasPrefix(text, "/") && !strings.Contains(text, " ")
	if isCommand || strings.HasPrefix(text, "<") {
		return ""
	}
	return text
}

func (c *claudeReader) emitQueued(words string) {
	c.unqueue(words)
	if words != "" && words != c.lastQueued {
		c.lastQueued = strings.Clone(words)
		c.out.emitRemark(Queued, words)
	}
}

// unqueue takes a message from the queue, given the user's words in it or all of it.
func (c *claudeReader) unqueue(text string) {
	matches := func(m queuedMessage) bool { return m.words == text || m.content == text }
	if at := slices.IndexFunc(c.queue, matches); at >= 0 {
		c.queue = slices.Delete(c.queue, at, at+1)
	}
}

// finish emits the messages that the agent was never given.
func (c *claudeReader) finish() {
	for _, message := range c.queue {
		if message.words != "" {
			c.out.emit(Event{Kind: Remark, Occasion: Queued, Text: message.words, Time: message.time})
		}
	}
}

// readNotification finishes the job that a message tells of, if it does.
func (c *claudeReader) readNotification(text string) {
	if !strings.HasPrefix(text, "<task-notification>") || !strings.Contains(text, "<status>") {
		return
	}
	job, _ := tagContent(text, "task-id")
	summary, _ := tagContent(text, "summary")
	_, end := cutLast(summary, `"`) // which closes the job's description

	r, hasCode := exitedAfter(end, "exit code ", "")
	if !hasCode {
		r = result{}
	}
	c.out.finishJob(job, r)
}

// claudeJob returns the id of a call that was left running, or "".
func claudeJob(call *Event, output string, details gjson.Result) string {
	switch {
	case call.Kind == Command && strings.HasPrefix(output, "Command running in background"):
		return wordAfter(output, "with ID: ")
	case call.Kind == Command:
		return details.Get("backgroundTaskId").Str
	case call.Kind == Call && details.Get("status").Str == "async_launched":
		return firstField(details, "agentId", "taskId").Str
	}
	return ""
}

// claudeJobResult reads the output of a call that asks after a job, or stops it.
func claudeJobResult(job, output string) result {
	printed, _ := tagContent(output, "output")
	if status, _ := tagContent(output, "status"); status == "running" {
		return running(job, printed)
	}
	if r, ok := exitedAfter(output, "<exit_code>", printed); ok {
		return r
	}
	return result{output: printed}
}
