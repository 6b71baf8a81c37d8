package protocol

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/protocol/internal/outline"
)

// Git is the state of the repository at the handoff. Head and Commit hold
// exactly the file's text, which may be anything; use [Git.Revision].
type Git struct {
	Branch string `json:"branch,omitempty"`
	// Head is the short hash.
	Head string `json:"head,omitempty"`
	// Commit is the full hash.
	Commit string `json:"commit,omitempty"`
	// Dirty is nil if the snapshot does not say.
	Dirty *bool `json:"dirty,omitempty"`
	// Operation is a merge, rebase or the like that was under way.
	Operation string `json:"operation,omitempty"`
}

// Revision returns the recorded commit as 4 to 64 lower-case hex digits. It
// returns "" if g is nil, records no hash, or records two that disagree.
func (g *Git) Revision() string {
	if g == nil {
		return ""
	}
	head := hashOrEmpty(g.Head)
	commit := hashOrEmpty(g.Commit)

	if commit == "" {
		return head
	}
	if !strings.HasPrefix(commit, head) {
		return ""
	}
	return commit
}

// hashOrEmpty returns text in lower case if it is a hash, and "" otherwise.
func hashOrEmpty(text string) string {
	if !isHash(text) {
		return ""
	}
	return strings.ToLower(text)
}

// isHash reports whether text is the hash of a commit, whole or abbreviated.
func isHash(text string) bool {
	const (
		minDigits = 4  // the shortest abbreviation that git accepts
		maxDigits = 64 // a whole SHA-256
	)
	return len(text) >= minDigits && len(text) <= maxDigits && outline.OnlyOf(text, "0123456789abcdefABCDEF")
}

// Meta is a snapshot's frontmatter; SPEC.md describes each field. Its JSON
// form uses the frontmatter's own names and omits what is empty.
type Meta struct {
	Version            int       `json:"handoff_version,omitempty"`
	Created            time.Time `json:"created,omitzero"`
	Snapshot           string    `json:"snapshot,omitempty"`
	Workspace          string    `json:"workspace,omitempty"`
	SourceAgent        string    `json:"source_agent,omitempty"`
	SourceAgentVersion string    `json:"source_agent_version,omitempty"`
	SourceModel        string    `json:"source_model,omitempty"`
	Provenance         string    `json:"provenance,omitempty"`
	TargetAgent        string    `json:"target_agent,omitempty"`
	Task               string    `json:"task,omitempty"`
	Title              string    `json:"title,omitempty"`
	Tags               []string  `json:"tags,omitempty"`
	Parent             string    `json:"parent,omitempty"`
	Spec               string    `json:"spec,omitempty"`
	Only               []string  `json:"only,omitempty"`
	SortsAt            time.Time `json:"sorts_at,omitzero"`
	Transcript         string    `json:"transcript,omitempty"`
	Git                *Git      `json:"git,omitempty"`
	Repos              []Repo    `json:"repos,omitempty"`
	// Extra holds the unknown fields. In JSON and in the frontmatter they
	// stand beside the known ones, which they never override.
	Extra map[string]json.RawMessage `json:"-"`
}

// fieldOrder lists the known fields in the order in which they are written.
var fieldOrder = []string{
	"handoff_version", "created", "snapshot", "workspace", "source_agent", "source_agent_version", "source_model",
	"provenance", "target_agent", "task", "title", "tags", "parent", "spec", "only", "git", "repos",
	"transcript", "sorts_at",
}

// gitFieldOrder lists the known members of git in the order in which they are written.
var gitFieldOrder = []string{"branch", "head", "dirty", "commit", "operation"}

var requiredFields = []string{"handoff_version", "created", "snapshot", "workspace", "source_agent", "task"}

// isKnownField reports whether key names a known field, in any letter case.
func isKnownField(key string) bool { return slices.Contains(fieldOrder, strings.ToLower(key)) }

// isGitField reports whether a name in lower case is that of a known member of git.
func isGitField(name string) bool { return slices.Contains(gitFieldOrder, name) }

// textField returns the field with the given name, or nil if it is not text.
func (m *Meta) textField(name string) *string {
	switch name {
	case "snapshot":
		return &m.Snapshot
	case "workspace":
		return &m.Workspace
	case "source_agent":
		return &m.SourceAgent
	case "source_agent_version":
		return &m.SourceAgentVersion
	case "source_model":
		return &m.SourceModel
	case "provenance":
		return &m.Provenance
	case "target_agent":
		return &m.TargetAgent
	case "task":
		return &m.Task
	case "title":
		return &m.Title
	case "parent":
		return &m.Parent
	case "spec":
		return &m.Spec
	case "transcript":
		return &m.Transcript
	}
	return nil
}

// textField returns the field with the given name, or nil if it is not text.
func (g *Git) textField(name string) *string {
	switch name {
	case "branch":
		return &g.Branch
	case "head":
		return &g.Head
	case "commit":
		return &g.Commit
	case "operation":
		return &g.Operation
	}
	return nil
}

// extraKeys returns, sorted, the keys of Extra that name no known field.
func (m *Meta) extraKeys() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.Extra)), shadowsField)
}

// shadowsField reports whether a reader would take key for a known field. That
// includes encoding/json, whose folding of case matches more than lower-casing does.
func shadowsField(key string) bool {
	foldsToKey := func(name string) bool { return strings.EqualFold(name, key) }
	return isKnownField(key) || slices.ContainsFunc(fieldOrder, foldsToKey)
}

// knownMeta is Meta without its JSON methods.
type knownMeta Meta

// MarshalJSON writes one object with the known fields and then Extra.
func (m Meta) MarshalJSON() ([]byte, error) {
	known, err := json.Marshal(knownMeta(m))
	if err != nil {
		return nil, err
	}

	extra := maps.Clone(m.Extra)
	deleteKnownFields(extra)
	if len(extra) == 0 {
		return known, nil
	}
	unknown, err := json.Marshal(extra)
	if err != nil {
		return nil, err
	}

	if string(known) == "{}" {
		return unknown, nil
	}
	// The last brace of one object and the first of the other give way to a comma.
	return slices.Concat(known[:len(known)-1], []byte(","), unknown[1:]), nil
}

// UnmarshalJSON reads what [Meta.MarshalJSON] writes.
func (m *Meta) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, (*knownMeta)(m)); err != nil {
		return err
	}

	var extra map[string]json.RawMessage
	if err := json.Unmarshal(data, &extra); err != nil {
		return err
	}
	deleteKnownFields(extra)
	if len(extra) > 0 {
		m.Extra = extra
	}
	return nil
}

func deleteKnownFields(members map[string]json.RawMessage) {
	maps.DeleteFunc(members, func(key string, _ json.RawMessage) bool { return shadowsField(key) })
}

// The values of a snapshot's provenance field. It is empty if the agent is not known.
const (
	ProvenanceDeclared    = "declared"
	ProvenanceHandshake   = "mcp"
	ProvenanceEnvironment = "env"
	ProvenanceTranscript  = "transcript"
)
