// Package inherit works out what a snapshot's ancestors pass on to it.
package inherit

import (
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/parallel"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol"
)

// Inherited is what a snapshot's ancestors say and it does not, oldest first.
type Inherited struct {
	// Goal is the first goal of the chain; it is nil if that is the snapshot's own.
	Goal        *Note
	Constraints []Note
	DeadEnds    []Note
}

// Note is an item of an ancestor's body.
type Note struct {
	Text string
	// ID is the snapshot that first said it.
	ID string
}

// ancestor is what one snapshot has to pass on.
type ancestor struct {
	id, goal              string
	constraints, deadEnds []string
}

// From reads the ancestors, which come nearest first, and returns what a snapshot
// with the given body and outline inherits from them.
func From(ancestors []*store.Entry, body string, own *protocol.Outline) (inherited Inherited) {
	if len(ancestors) == 0 {
		return inherited
	}
	chain := parallel.Map(len(ancestors), func(i int) ancestor { return read(ancestors[i]) })
	slices.Reverse(chain)

	// The body says an item if one of its items or lines is that item. Finding
	// it inside a longer sentence proves nothing: that may say the opposite.
	lines := slices.Collect(strings.Lines(body))
	constraints := newItemSet(slices.Concat(lines, own.Constraints))
	deadEnds := newItemSet(slices.Concat(lines, own.DeadEnds))
	for _, a := range chain {
		inherited.Constraints = append(inherited.Constraints, constraints.addNew(a.constraints, a.id)...)
		inherited.DeadEnds = append(inherited.DeadEnds, deadEnds.addNew(a.deadEnds, a.id)...)
	}

	first := slices.IndexFunc(chain, func(a ancestor) bool { return a.goal != "" })
	if first >= 0 && !strings.Contains(normalise(own.Goal), normalise(chain[first].goal)) {
		inherited.Goal = &Note{Text: chain[first].goal, ID: chain[first].id}
	}
	return inherited
}

func read(e *store.Entry) ancestor {
	snap, _, err := e.Load()
	if err != nil {
		return ancestor{id: e.ID}
	}
	outline := protocol.ParseOutline(snap.Body)
	return ancestor{id: e.ID, goal: outline.Goal, constraints: outline.Constraints, deadEnds: outline.DeadEnds}
}

// itemSet holds items in their normal form.
type itemSet map[string]bool

func newItemSet(items []string) itemSet {
	set := itemSet{}
	for _, text := range items {
		set[normalise(text)] = true
	}
	return set
}

// addNew adds the items, and returns those that the set lacked.
func (s itemSet) addNew(items []string, id string) (added []Note) {
	for _, text := range items {
		if key := normalise(text); !s[key] {
			s[key] = true
			added = append(added, Note{Text: text, ID: id})
		}
	}
	return added
}

// normalise drops what copying an item changes: case, spacing, emphasis, the
// bullet, the closing punctuation, and the id that pickup showed beside it.
func normalise(text string) string {
	const from = " (from "
	at := strings.LastIndex(text, from)
	if at >= 0 && protocol.ValidID(strings.TrimRight(text[at+len(from):], ").\n")) {
		text = text[:at]
	}
	text = strings.NewReplacer("*", "", "`", "").Replace(strings.ToLower(text))
	text = strings.TrimPrefix(strings.Join(strings.Fields(text), " "), "- ")
	return strings.TrimRight(text, " .;!。；！")
}
