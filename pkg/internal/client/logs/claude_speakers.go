package logs

import (
	"strings"

	"github.com/tidwall/gjson"
)

// This file tells who wrote a message that Claude Code logs in the user's role.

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

// claudeMarks are the fields of a record or an attachment that say where its message came from.
type claudeMarks struct {
	// injected is set on a message that the client wrote in the user's name.
	injected bool
	// origin is the kind of sender, and promptSource the way in which the message came in.
	origin, promptSource string
}

func claudeMarksOf(attachment gjson.Result) claudeMarks {
	mode := attachment.Get("commandMode").Str
	return claudeMarks{
		injected: attachment.Get("isMeta").Bool() || (mode != "" && mode != "prompt"),
		origin:   attachment.Get("origin.kind").Str,
	}
}

// speaker returns who wrote a message that has these marks.
func (m claudeMarks) speaker(text string) string {
	switch {
	case m.origin == "human" && !m.injected:
		return byUser
	case m.origin == "peer", m.origin == "coordinator", hasAnyPrefix(text, claudeAgentStarts):
		return ByAgent
	case hasAnyPrefix(text, claudeHookStarts):
		return ByHook
	case m.injected, m.origin != "", m.promptSource == "system", hasAnyPrefix(text, claudeOwnStarts):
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
