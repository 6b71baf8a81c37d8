package handoff

import (
	"github.com/handoff/handoff/pkg/internal/render"
	"github.com/handoff/handoff/protocol"
)

// Inherited is what a snapshot's ancestors say, that still stands, and that it does not say itself.
type Inherited protocol.Inherited

// Note is an item of an ancestor's body.
type Note = protocol.Note

// Lifted is an item or a sub-item that no longer holds.
type Lifted = protocol.Lifted

// Report is the text that tells a snapshot's writer what the next agent will inherit.
// It is empty if that is nothing. Past 6,000 characters, the oldest items are left out.
func (i Inherited) Report() string { return render.InheritedReport(protocol.Inherited(i)) }
