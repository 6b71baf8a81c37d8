package agent

import (
	"os"
	"slices"
	"strings"
)

// Identity is what the environment says about the client that runs us.
type Identity struct {
	Name, Version, Model, Session string
	// Also names other clients whose markers are present. Variables are
	// inherited, so an agent started inside another shows both.
	Also []string
}

// Detect reads the environment. Name is empty when no client shows in it.
func Detect() Identity {
	aiAgent := os.Getenv("AI_AGENT")
	var found []Client
	for _, c := range All() {
		marked := slices.ContainsFunc(c.Markers, func(v string) bool { return os.Getenv(v) != "" })
		if marked || c.claims(aiAgent) {
			found = append(found, c)
		}
	}
	if len(found) == 0 {
		if aiAgent == "github_copilot_vscode_agent" || os.Getenv("COPILOT_AGENT") != "" {
			return Identity{Name: "vscode"}
		}
		return Identity{}
	}
	// Claude's editor extensions set its marker in people's own terminals, and
	// it is first in the table, so any other marker is the better evidence.
	c := found[len(found)-1]
	id := Identity{
		Name:    c.Name,
		Version: os.Getenv(c.VersionVar),
		Model:   os.Getenv(c.ModelVar),
		Session: os.Getenv(c.SessionVar),
	}
	if parts := strings.Split(aiAgent, "_"); id.Version == "" && len(parts) == 3 && c.claims(aiAgent) {
		id.Version = strings.ReplaceAll(parts[1], "-", ".") // claude-code_2-1-358_agent
	}
	for _, other := range found[:len(found)-1] {
		id.Also = append(id.Also, other.Name)
	}
	return id
}

func (c Client) claims(aiAgent string) bool {
	rest, ok := strings.CutPrefix(aiAgent, c.AIAgent)
	return ok && c.AIAgent != "" && (rest == "" || strings.ContainsAny(rest[:1], "_-@/ "))
}
