// Package identity says who makes a call, and how that is known.
package identity

import (
	"cmp"
	"os"
	"strings"

	"github.com/handoff/handoff/pkg/internal/agent"
	"github.com/handoff/handoff/pkg/internal/problem"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/records"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/pkg/internal/transcript"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Agent is what the caller says of itself. Its fields are those of handoff.Agent.
type Agent struct {
	Name, Version, Model string
	Handshake            bool
}

// Caller is an agent under its canonical name.
type Caller struct {
	Name, Version, Model string
	Provenance           string
	// ambiguous says that the environment shows other clients too.
	ambiguous bool
}

// Identify takes the agent's own word or, if it gives no name, the environment's.
func Identify(a Agent, warnings *problem.Warnings) Caller {
	if !a.Handshake && strings.TrimSpace(a.Name) == "" {
		return fromEnvironment(a, warnings)
	}

	caller := Caller{Name: agent.Canonical(a.Name), Version: a.Version, Model: a.Model, Provenance: protocol.ProvenanceDeclared}
	if a.Handshake {
		caller.Provenance = protocol.ProvenanceHandshake
	}
	if caller.Name == agent.Unknown {
		caller.Provenance = ""
	}
	return caller
}

func fromEnvironment(a Agent, warnings *problem.Warnings) Caller {
	seen := agent.Detect()
	if seen.Name == "" {
		return Caller{Name: agent.Unknown, Version: a.Version, Model: a.Model}
	}
	if len(seen.Also) > 0 {
		warnings.Add(codes.AgentAmbiguous, "the environment shows both %s and %s; %[1]s is recorded",
			seen.Name, strings.Join(seen.Also, " and ")).
			WithRemedy("--agent overrides that")
	}
	return Caller{
		Name:       seen.Name,
		Version:    seen.Version,
		Model:      cmp.Or(a.Model, seen.Model),
		Provenance: protocol.ProvenanceEnvironment,
		ambiguous:  len(seen.Also) > 0,
	}
}

// FindLog returns the log of the caller's conversation, or "" if that would be a guess.
func (c Caller) FindLog(session string) string {
	if session != "" {
		return transcript.Locate(c.Name, session)
	}
	if !c.trustsEnvironment() {
		return ""
	}
	return transcript.Current(c.Name)
}

// Conversation returns the client's id for the caller's conversation: the one that is given, or else
// that of the environment. It is "" if that would be a guess.
func (c Caller) Conversation(session string) string {
	client, _ := agent.Lookup(c.Name)
	if session != "" || !c.trustsEnvironment() {
		return session
	}
	return os.Getenv(client.SessionVar)
}

// trustsEnvironment is false in a server, which outlives the conversation that its environment names.
func (c Caller) trustsEnvironment() bool {
	return c.Provenance != protocol.ProvenanceHandshake && !c.ambiguous
}

// AsRecord returns the caller as the records keep it: in short lines, without secrets.
func (c Caller) AsRecord() records.Pickup {
	const maxLength = 200
	field := func(text string) string {
		text, _ = secrets.Redact(text)
		return prose.Line(text, maxLength)
	}
	return records.Pickup{Agent: field(c.Name), Version: field(c.Version), Model: field(c.Model)}
}
