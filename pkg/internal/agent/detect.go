package agent

import (
	"os"
	"slices"
	"strings"
)

// Identity is what the environment says about the client that runs this process.
type Identity struct {
	Name, Version, Model, Session string
	// Also names other clients whose markers are present. Variables are
	// inherited, so an agent started inside another shows both.
	Also []string
}

// Detect reads the environment. Name is empty when no client shows in it. Of
// several clients that show, it takes the one that is last in the table.
func Detect() Identity {
	aiAgent := os.Getenv("AI_AGENT")
	var found []Client
	for _, c := range All() {
		if slices.ContainsFunc(c.Markers, isSet) || c.isNamedBy(aiAgent) {
			found = append(found, c)
		}
	}
	if len(found) == 0 {
		return detectUnsupported(aiAgent)
	}

	last := len(found) - 1
	c := found[last]
	id := Identity{
		Name:    c.Name,
		Version: os.Getenv(c.VersionVar),
		Model:   os.Getenv(c.ModelVar),
		Session: os.Getenv(c.SessionVar),
	}
	if id.Version == "" && c.isNamedBy(aiAgent) {
		id.Version = versionIn(aiAgent)
	}
	for _, other := range found[:last] {
		id.Also = append(id.Also, other.Name)
	}
	return id
}

func detectUnsupported(aiAgent string) Identity {
	for _, c := range unsupportedClients {
		if isSet(c.marker) || aiAgent == c.aiAgent {
			return Identity{Name: c.name}
		}
	}
	return Identity{}
}

func isSet(variable string) bool { return os.Getenv(variable) != "" }

// isNamedBy reports whether a value of AI_AGENT starts with the client's name
// as a whole word: "pi" and "pi@1.0" name pi, and "pixel" does not.
func (c Client) isNamedBy(aiAgent string) bool {
	const separators = "_-@/ "

	rest, ok := strings.CutPrefix(aiAgent, c.AIAgent)
	if !ok || c.AIAgent == "" {
		return false
	}
	return rest == "" || strings.ContainsAny(rest[:1], separators)
}

// versionIn returns "2.1.358" for a value of AI_AGENT such as
// "claude-code_2-1-358_agent", and "" for a value of any other form.
func versionIn(aiAgent string) string {
	parts := strings.Split(aiAgent, "_")
	if len(parts) != 3 {
		return ""
	}
	return strings.ReplaceAll(parts[1], "-", ".")
}
