package store

import (
	"strings"

	"github.com/handoff/handoff/protocol"
)

// Relabel returns a snapshot's text with one id in place of another, where the frontmatter
// gives it as the snapshot's own or as its parent's. All else stays as it is.
func Relabel(data []byte, from, to string) []byte {
	const delimiters = 2

	var out strings.Builder
	passed := 0
	for line := range strings.Lines(protocol.Decode(data)) {
		key, value, _ := strings.Cut(line, ":")
		isLabel := strings.EqualFold(key, "snapshot") || strings.EqualFold(key, "parent")
		if passed < delimiters && isLabel && IDOf(strings.Trim(value, " \"'\n")) == from {
			line = strings.Replace(line, from, to, 1)
		}
		if strings.TrimSpace(line) == "---" {
			passed++
		}
		out.WriteString(line)
	}
	return []byte(out.String())
}
