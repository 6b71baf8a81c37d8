package handoff

import (
	"cmp"
	"os"
	"strings"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// caller is an agent under its canonical name.
type caller struct {
	Name, Version, Model string
	Provenance           string
	// ambiguous says that the environment shows other clients too.
	ambiguous bool
}

// identify takes the agent's own word or, if it gives no name, the environment's.
func identify(a Agent, warnings *message.Warnings) caller {
	given := caller{Name: client.Canonical(a.Name), Version: a.Version, Model: a.Model}
	if given.Name != client.Unknown {
		given.Provenance = protocol.ProvenanceDeclared
		if a.Handshake {
			given.Provenance = protocol.ProvenanceHandshake
		}
	}
	if a.Handshake || strings.TrimSpace(a.Name) != "" {
		return given
	}

	seen := client.Detect()
	if seen.Name == "" {
		return given
	}
	if len(seen.Also) > 0 {
		warnings.Add(codes.AgentAmbiguous, "the environment shows both %s and %s; %[1]s is recorded",
			seen.Name, strings.Join(seen.Also, " and ")).
			WithRemedy("--agent overrides that")
	}
	return caller{
		Name:       seen.Name,
		Version:    seen.Version,
		Model:      cmp.Or(a.Model, seen.Model),
		Provenance: protocol.ProvenanceEnvironment,
		ambiguous:  len(seen.Also) > 0,
	}
}

// FindLog returns the log of the caller's conversation, or "" if that would be a guess.
func (c caller) FindLog(session string) string {
	if session != "" {
		return logs.Locate(c.Name, session)
	}
	if !c.trustsEnvironment() {
		return ""
	}
	return logs.Current(c.Name)
}

// Conversation returns the client's id for the caller's conversation: the one that is given, or else
// that of the environment. It is "" if that would be a guess.
func (c caller) Conversation(session string) string {
	client, _ := client.Lookup(c.Name)
	if session != "" || !c.trustsEnvironment() {
		return session
	}
	return os.Getenv(client.SessionVar)
}

// trustsEnvironment is false in a server, which outlives the conversation that its environment names.
func (c caller) trustsEnvironment() bool {
	return c.Provenance != protocol.ProvenanceHandshake && !c.ambiguous
}

// AsRecord returns the caller as the records keep it: in short lines, without secrets.
func (c caller) AsRecord() vault.Pickup {
	const maxLength = 200
	field := func(text string) string {
		text, _ = secrets.Redact(text)
		return message.Line(text, maxLength)
	}
	return vault.Pickup{Agent: field(c.Name), Version: field(c.Version), Model: field(c.Model)}
}
