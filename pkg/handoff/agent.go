package handoff

import (
	"cmp"
	"strings"

	"github.com/handoff/handoff/pkg/internal/agent"
)

// Agent says who writes or picks up a handoff. With no Name, the client is told
// from the environment.
type Agent struct {
	// Name is made canonical: "claude" becomes "claude-code".
	Name, Version, Model string
	// Handshake says that Name comes from the client's MCP handshake, and not
	// from the word of a model or a person.
	Handshake bool
}

// identify completes an agent, and says how it is known.
func (v *view) identify(a Agent) (_ Agent, provenance string) {
	if a.Handshake || strings.TrimSpace(a.Name) != "" {
		if provenance = "declared"; a.Handshake {
			provenance = "mcp"
		}
		if a.Name = agent.Canonical(a.Name); a.Name == agent.Unknown {
			provenance = ""
		}
		return a, provenance
	}
	seen := agent.Detect()
	if seen.Name == "" {
		a.Name = agent.Unknown
		return a, ""
	}
	if len(seen.Also) > 0 {
		v.warn("agent-ambiguous", "", "the environment shows both %s and %s; %[1]s is recorded, and --agent overrides that", seen.Name, strings.Join(seen.Also, " and "))
	}
	return Agent{Name: seen.Name, Version: seen.Version, Model: cmp.Or(a.Model, seen.Model)}, "env"
}
