package render

import (
	"fmt"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
)

// The most characters that the header shows of a field, which anyone may have written.
const (
	maxNameLength  = 100
	maxIDLength    = 200
	maxValueLength = 500
)

// Header says which snapshot is delivered.
type Header struct {
	ID, Title, Path, Workspace string
	// Meta is zero for a file that is delivered as text.
	Meta protocol.Meta
	// Age is the time since Meta.Created. Stale says that this is more than a week.
	Age   time.Duration
	Stale bool
	// Archived and SupersededBy say that the task no longer stands where the snapshot has it.
	Archived     bool
	SupersededBy string
	// CalledFrom is the reader's worktree, if Workspace is another one.
	CalledFrom string
}

func (h Header) text() string {
	var b strings.Builder
	b.WriteString("Handoff " + message.Line(h.ID, maxIDLength))
	if h.Title != "" {
		b.WriteString(": " + message.Line(h.Title, protocol.MaxTitleLength))
	}
	b.WriteString("\n")
	if h.Meta.Version != 0 {
		b.WriteString("From " + route(h.Meta))
		if !h.Meta.Created.IsZero() {
			fmt.Fprintf(&b, ", %s (%s)", message.Age(h.Age), h.Meta.Created.Format(time.RFC3339))
		}
		if !h.Meta.Created.IsZero() && h.Stale {
			b.WriteString(". That is more than 7 days old, so the notes may be stale")
		}
		b.WriteString("\n")
	}

	field := func(label, value string) {
		if value != "" {
			fmt.Fprintf(&b, "%s: %s\n", label, message.Line(value, maxValueLength))
		}
	}
	field("File", h.Path)
	field("Workspace", h.Workspace)
	field("Git then", gitState(h.Meta.Git))
	field("Other repositories then", membersState(h.Meta.Repos))
	field("Spec", h.Meta.Spec)
	field("Share of the checkout", strings.Join(h.Meta.Only, ", "))
	field("Continues", h.Meta.Parent)
	field("Out of date, and superseded by", h.SupersededBy)
	if h.Meta.Provenance == protocol.ProvenanceTranscript && message.Program() != "handoff" {
		field("The command that the notes call `handoff`", message.Program())
	}
	if h.Archived {
		b.WriteString("This handoff is archived, so its work may be finished or given up.\n")
	}
	if h.CalledFrom != "" {
		fmt.Fprintf(&b,
			"That workspace is another worktree, and it is what was compared. The work is not here, in %s.\n",
			message.Line(h.CalledFrom, maxValueLength))
	}
	return b.String()
}

// route says who wrote the snapshot, and for whom.
func route(meta protocol.Meta) string {
	text := message.Line(meta.SourceAgent, maxNameLength)
	if text == "" || text == client.Unknown {
		text = "an unknown agent"
	}
	if meta.SourceModel != "" {
		text += " (" + message.Line(meta.SourceModel, maxNameLength) + ")"
	}
	if meta.TargetAgent != "" {
		text += " for " + message.Line(meta.TargetAgent, maxNameLength)
	}
	return text
}

// membersState puts those with uncommitted work first, as the line may be cut.
func membersState(repos []protocol.Repo) string {
	var dirty, clean []string
	for _, repo := range repos {
		text := fmt.Sprintf("%s (%s)", repo.Path, gitState(repo.Git()))
		if repo.Dirty != nil && *repo.Dirty {
			dirty = append(dirty, text)
		} else {
			clean = append(clean, text)
		}
	}
	return strings.Join(append(dirty, clean...), "; ")
}

func gitState(state *protocol.Git) string {
	if state == nil {
		return ""
	}
	text := strings.TrimSpace(state.Branch + " " + git.Short(state.Revision()))
	if state.Dirty != nil && *state.Dirty {
		text += ", with uncommitted work"
	}
	if state.Operation != "" {
		text += ", in the middle of a " + state.Operation
	}
	return text
}
