package logs

import (
	"slices"
	"strings"
)

// This file holds what the readers share to tell the user's words from those that are logged like them.

// skillFolderLabel precedes a skill's folder where a client has put the skill in place of its command.
const skillFolderLabel = "Base directory for this skill: "

// emitNotice emits words that no person typed, unless they are blank.
func (s *stream) emitNotice(speaker, text string) {
	if text = strings.TrimSpace(text); text != "" {
		s.emit(Event{Kind: Notice, Subject: speaker, Text: text})
	}
}

// expectFromHook notes the reason of a hook, for a client that goes on to log it as a message of the user's.
func (s *stream) expectFromHook(reason string) {
	s.hookReason = strings.Clone(strings.TrimSpace(reason))
}

// emitIfFromHook emits a message as a notice if it is the expected reason, and reports whether it was.
func (s *stream) emitIfFromHook(message string) bool {
	if s.hookReason == "" || strings.TrimSpace(message) != s.hookReason {
		return false
	}
	s.hookReason = ""
	s.emitNotice(ByHook, message)
	return true
}

// slashCommand returns a command as it is typed.
func slashCommand(name, arguments string) string {
	return strings.TrimSpace("/" + strings.TrimPrefix(name, "/") + " " + strings.TrimSpace(arguments))
}

// lastElement returns the last name in a path of any system.
func lastElement(path string) string {
	path = strings.TrimRight(strings.TrimSpace(path), `/\`)
	return path[strings.LastIndexAny(path, `/\`)+1:]
}

func hasAnyPrefix(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
