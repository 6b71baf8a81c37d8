package logs

import (
	"slices"
	"strings"
	"time"
)

// This file tells who wrote what Claude Code logs in the user's role, and follows its queue of messages.

// These speak in the user's role too, beside [ByHook] and [ByAgent].
const (
	byUser   = "the user"
	byClient = "the client"
)

// The starts of messages that no person typed. Older versions have no other mark for them.
var (
	claudeHookStarts  = []string{"Stop hook feedback:", "TeammateIdle hook feedback:", "TaskCompleted hook feedback:"}
	claudeAgentStarts = []string{
		"<teammate-message", "<cross-session-message", "Another Claude session sent a message",
		"A peer session sent a message", "The coordinator sent a message",
	}
	claudeOwnStarts = []string{
		"<task-notification>", "Your claude.ai usage limit has reset.",
		"This session is being continued from another machine.",
	}
)

// claudeSpeaker returns who wrote a message. Its record or attachment may name the kind of sender as its origin,
// and may mark it as injected by the client in the user's name.
func claudeSpeaker(text, origin string, isInjected bool) string {
	switch {
	case origin == "human" && !isInjected:
		return byUser
	case origin == "peer", origin == "coordinator", hasAnyPrefix(text, claudeAgentStarts):
		return ByAgent
	case hasAnyPrefix(text, claudeHookStarts):
		return ByHook
	case isInjected, origin != "", hasAnyPrefix(text, claudeOwnStarts):
		return byClient
	}
	return byUser
}

// readOthersWords reads a message that the user did not type.
func (c *claudeReader) readOthersWords(speaker, text string) {
	switch {
	case speaker == ByHook:
		_, reason, _ := strings.Cut(text, ":")
		c.out.emitNotice(ByHook, reason)
	case speaker == ByAgent:
		c.out.emitNotice(ByAgent, claudeAgentMessage(text))
	case strings.HasPrefix(text, skillFolderLabel):
		c.emitSlashCommand()
	}
}

// claudeAgentMessage takes another agent's messages, with the tags that name it, out of the client's words.
func claudeAgentMessage(text string) string {
	for _, tag := range []string{"teammate-message", "cross-session-message"} {
		closing := "</" + tag + ">"
		start := strings.Index(text, "<"+tag)
		if end := strings.LastIndex(text, closing); 0 <= start && start < end {
			return text[start : end+len(closing)]
		}
	}
	return text
}

// maxQueued bounds the messages that wait in the queue.
const maxQueued = 64

// queuedMessage has no words if the client queued it.
type queuedMessage struct {
	content, words string
	time           time.Time
}

// readQueueOperation follows the queue. A message that is dequeued starts the next turn
// and is logged again. One that is removed has been given to the present turn.
func (c *claudeReader) readQueueOperation(operation, content string) {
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

// typedWords returns the user's words in a queued message. A command of the client has none.
func typedWords(text string) string {
	if claudeSpeaker(text, "", false) != byUser {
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

// claudeAddedTags hold what Claude Code adds to the user's words.
var claudeAddedTags = []string{
	"system-reminder", "ide_opened_file", "ide_selection", "task-notification", "teammate-message",
	"user-prompt-submit-hook",
}

// readRequest tells the user's words from the client's commands, which are logged like them.
func (c *claudeReader) readRequest(text string) {
	text = removeTagged(text, claudeAddedTags...)
	if text == "" {
		return
	}
	c.unqueue(text)

	switch {
	case strings.HasPrefix(text, "<local-command-"), strings.HasPrefix(text, "<bash-"):
		c.slashCommand = "" // the client handled it without the model
		if strings.HasPrefix(text, "<bash-input>") {
			c.out.emitRemark(Local, "! "+tagContent(text, "bash-input"))
		}
	case strings.HasPrefix(text, "<command-"):
		c.slashCommand = slashCommand(tagContent(text, "command-name"), tagContent(text, "command-args"))
		if strings.HasPrefix(c.slashCommand, "/compact ") {
			c.out.emitRemark(Local, c.slashCommand)
			c.slashCommand = ""
		}
	default:
		c.slashCommand = ""
		c.out.emitText(Request, text)
	}
}

// emitSlashCommand emits the command that was held back, once it is known to have gone to the model.
func (c *claudeReader) emitSlashCommand() {
	c.out.emitText(Request, c.slashCommand)
	c.slashCommand = ""
}
