package digest

import (
	"strings"

	"github.com/handoff/handoff/pkg/internal/render"
	"github.com/handoff/handoff/protocol"
)

// ruleMark is part of the lines that the CLI draws around the prompt, which a
// user may paste along with it.
const ruleMark = "──"

// withoutPrompt returns the user's own words in a message that names the pickup
// skill and a snapshot: those around handoff's prompt, or all if it holds none.
func withoutPrompt(message string) string {
	for _, prompt := range render.PromptFrames() {
		before, rest, _ := strings.Cut(message, prompt.FirstWords)
		if _, after, ok := strings.Cut(rest, prompt.LastWords); ok {
			return withoutFillerAndRules(before + "\n" + after)
		}
	}

	// So few words name the skill and the snapshot, and say nothing else.
	const maxBareWords = 4
	if isAgentsPrompt(message) || len(strings.Fields(message)) <= maxBareWords {
		return ""
	}
	return message
}

func withoutFillerAndRules(text string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if !isFiller(line) && !strings.Contains(line, ruleMark) {
			kept.WriteString(line)
		}
	}
	return strings.TrimSpace(kept.String())
}

// isAgentsPrompt recognises a prompt that an agent worded itself. It has no known
// bounds, but several lines and the path of the store.
func isAgentsPrompt(message string) bool {
	const minLineBreaks = 3
	namesStore := strings.Contains(strings.ReplaceAll(message, `\`, "/"), protocol.StoreDir)
	return namesStore && strings.Count(message, "\n") >= minLineBreaks
}
