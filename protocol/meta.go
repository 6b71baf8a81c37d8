package protocol

import (
	"cmp"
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
	head := asHash(g.Head)
	commit := cmp.Or(asHash(g.Commit), head)
	if !strings.HasPrefix(commit, head) {
		return ""
	}
	return commit
}

// asHash returns text in lower case if it is the hash of a commit, whole or abbreviated, and "" otherwise.
func asHash(text string) string {
	const (
		minDigits = 4  // the shortest abbreviation that git accepts
		maxDigits = 64 // a whole SHA-256
	)
	if len(text) < minDigits || len(text) > maxDigits || !outline.OnlyOf(text, "0123456789abcdefABCDEF") {
		return ""
	}
	return strings.ToLower(text)
}

// Repo is the state at the handoff of a repository in the workspace other than its own.
// Its texts are exactly the file's, and may be anything.
type Repo struct {
	// Path is the repository's folder, from the workspace's top.
	Path   string `json:"path"`
	Branch string `json:"branch,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Dirty is nil if the snapshot does not say.
	Dirty *bool `json:"dirty,omitempty"`
}

// Git returns the same state in the form that the workspace's own repository has.
func (r Repo) Git() *Git { return &Git{Branch: r.Branch, Commit: r.Commit, Dirty: r.Dirty} }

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

// texts returns the fields that hold text, by their names.
func (m *Meta) texts() map[string]*string {
	return map[string]*string{
		"snapshot":             &m.Snapshot,
		"workspace":            &m.Workspace,
		"source_agent":         &m.SourceAgent,
		"source_agent_version": &m.SourceAgentVersion,
		"source_model":         &m.SourceModel,
		"provenance":           &m.Provenance,
		"target_agent":         &m.TargetAgent,
		"task":                 &m.Task,
		"title":                &m.Title,
		"parent":               &m.Parent,
		"spec":                 &m.Spec,
		"transcript":           &m.Transcript,
	}
}

// texts returns the members that hold text, by their names.
func (g *Git) texts() map[string]*string {
	return map[string]*string{"branch": &g.Branch, "head": &g.Head, "commit": &g.Commit, "operation": &g.Operation}
}

// unknownFields returns the members that no reader would take for a known field. That
// includes encoding/json, whose folding of case matches more than lower-casing does.
func unknownFields(members map[string]json.RawMessage) map[string]json.RawMessage {
	members = maps.Clone(members)
	maps.DeleteFunc(members, func(key string, _ json.RawMessage) bool {
		foldsToKey := func(name string) bool { return strings.EqualFold(name, key) }
		return isKnownField(key) || slices.ContainsFunc(fieldOrder, foldsToKey)
	})
	return members
}

// knownMeta is Meta without its JSON methods.
type knownMeta Meta

// MarshalJSON writes one object with the known fields and then Extra.
func (m Meta) MarshalJSON() ([]byte, error) {
	extra := unknownFields(m.Extra)
	known, err := json.Marshal(knownMeta(m))
	if err != nil || len(extra) == 0 {
		return known, err
	}
	unknown, err := json.Marshal(extra)
	if err != nil || string(known) == "{}" {
		return unknown, err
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
	if extra = unknownFields(extra); len(extra) > 0 {
		m.Extra = extra
	}
	return nil
}

// The values of a snapshot's provenance field. It is empty if the agent is not known.
const (
	ProvenanceDeclared    = "declared"
	ProvenanceHandshake   = "mcp"
	ProvenanceEnvironment = "env"
	ProvenanceTranscript  = "transcript"
)
