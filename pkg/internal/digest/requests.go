package digest

import (
	"strings"
	"unicode"
)

// The skills with which a user writes a handoff and picks one up.
const (
	handoffSkill = "dbk-handoff"
	pickupSkill  = "dbk-pickup"
)

// parseRequest returns a user's message without what it says about handoffs, which may be
// all of it, and whether the message asks for a pickup.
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
