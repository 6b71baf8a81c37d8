package digest

import (
	"slices"
	"strings"
	"unicode"
)

// The skills with which a user writes a handoff and picks one up.
const (
	handoffSkill = "dbk-handoff"
	pickupSkill  = "dbk-pickup"
)

// parseRequest returns the part of a user's message that says something about the
// task, which may be nothing, and whether the message asks for a pickup.
func parseRequest(message string) (text string, asksForPickup bool) {
	skill, args := cutSkill(message)
	switch {
	case skill == handoffSkill:
		return "", false
	case skill == pickupSkill:
		atMostSnapshotName := !strings.ContainsFunc(args, unicode.IsSpace)
		if atMostSnapshotName || isFiller(args) {
			return "", true
		}
		return args, true
	case strings.Contains(message, pickupSkill) && snapshotID().MatchString(message):
		return withoutPrompt(message), true
	case isFiller(message):
		return "", false
	}
	return message, false
}

// cutSkill returns the name and the arguments of the skill that a message calls,
// as in "/name args", "$name args" or "/plugin:name args". Both are empty if it calls none.
func cutSkill(message string) (name, args string) {
	if !strings.HasPrefix(message, "/") && !strings.HasPrefix(message, "$") {
		return "", ""
	}

	call := message
	if i := strings.IndexFunc(message, unicode.IsSpace); i >= 0 {
		call = message[:i]
		args = strings.TrimSpace(message[i:])
	}
	return call[strings.LastIndexAny(call, "/$:")+1:], args
}

// fillerWords are those that greet the agent, thank it or tell it to go on.
var fillerWords = []string{
	"continue", "go", "on", "ahead", "ok", "okay", "k", "yes", "y", "yep", "yeah", "sure", "please", "pls",
	"proceed", "keep", "going", "carry", "do", "it", "that", "try", "again", "retry", "resume", "next",
	"thanks", "thank", "you", "hi", "hello", "hey",
	"from", "where", "we", "left", "off", "the", "task", "work", "working", "with", "and", "now", "good", "great",
	"继续", "请继续", "继续吧", "好", "好的", "是", "是的", "可以", "行", "嗯", "谢谢", "你好",
}

// isFiller recognises messages such as "ok, continue", which mean nothing
// without the message before them.
func isFiller(text string) bool {
	const maxLength = 100
	if len(text) > maxLength {
		return false
	}

	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), isSeparator) {
		if !slices.Contains(fillerWords, word) {
			return false
		}
	}
	return true
}
