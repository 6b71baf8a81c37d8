package handoff

import (
	"github.com/handoff/handoff/pkg/internal/render"
	"github.com/handoff/handoff/pkg/internal/store/inherit"
)

// Inherited is what a snapshot's ancestors say, that still stands, and that it does not
// say itself. Each list is oldest first.
type Inherited struct {
	// Goal is the first goal of the chain; it is nil if that is the snapshot's own.
	Goal          *Note  `json:"goal"`
	Constraints   []Note `json:"constraints"`
	DeadEnds      []Note `json:"dead_ends"`
	Decisions     []Note `json:"decisions"`
	OpenQuestions []Note `json:"open_questions"`
	// Lifted are the items that the snapshot itself has ended. They are in no other list.
	Lifted []Lifted `json:"lifted"`
	// Unread tells of notes that were not understood, and what to do about them: the snapshot's
	// own, or its parent's. Only a pickup sets it.
	Unread []Note `json:"unread,omitempty"`
}

// Note is an item of an ancestor's body.
type Note struct {
	Text string `json:"text"`
	// ID is the snapshot that first said it.
	ID string `json:"id"`
	// LiftedInPart has the words of the lifts that quote a part of it, and so have not ended it.
	LiftedInPart string `json:"lifted_in_part,omitempty"`
}

// Lifted is an item or a sub-item that no longer holds.
type Lifted struct {
	Text string `json:"text"`
	// ID is the snapshot that first said it.
	ID string `json:"id"`
	// Why is the reason that the lift gives. It may be empty.
	Why string `json:"why"`
}

// Report is the text that tells a snapshot's writer what the next agent will inherit.
// It is empty if that is nothing. Past 6,000 characters, the oldest items are left out.
func (i Inherited) Report() string { return render.InheritedReport(i.forRender()) }

func newInherited(from inherit.Inherited) Inherited {
	notes := func(list []inherit.Note) []Note { return convert(list, func(n inherit.Note) Note { return Note(n) }) }
	return Inherited{
		Goal:          (*Note)(from.Goal),
		Constraints:   notes(from.Constraints),
		DeadEnds:      notes(from.DeadEnds),
		Decisions:     notes(from.Decisions),
		OpenQuestions: notes(from.OpenQuestions),
		Lifted:        convert(from.Lifted, func(l inherit.Lifted) Lifted { return Lifted(l) }),
		Unread:        notes(from.Unread),
	}
}

func (i Inherited) forRender() inherit.Inherited {
	notes := func(list []Note) []inherit.Note {
		return convert(list, func(n Note) inherit.Note { return inherit.Note(n) })
	}
	return inherit.Inherited{
		Goal:          (*inherit.Note)(i.Goal),
		Constraints:   notes(i.Constraints),
		DeadEnds:      notes(i.DeadEnds),
		Decisions:     notes(i.Decisions),
		OpenQuestions: notes(i.OpenQuestions),
		Lifted:        convert(i.Lifted, func(l Lifted) inherit.Lifted { return inherit.Lifted(l) }),
		Unread:        notes(i.Unread),
	}
}

// ShortenNotes cuts a body and what it inherits to about limit bytes together, as [Delivery.Text] does.
// If it cuts anything, the body ends by saying what, and that the file at path has the rest.
func ShortenNotes(body string, inherited Inherited, path string, limit int) (string, Inherited) {
	notes := render.Notes{Body: body, Inherited: inherited.forRender(), Path: path}.CutTo(limit)
	return notes.Body, newInherited(notes.Inherited)
}
