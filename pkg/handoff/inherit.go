package handoff

import (
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol"
)

// Inherited is what a snapshot's ancestors say and it does not, oldest first.
type Inherited struct {
	// Goal is the first goal of the chain; it is nil if that is the snapshot's own.
	Goal        *Note  `json:"goal"`
	Constraints []Note `json:"constraints"`
	DeadEnds    []Note `json:"dead_ends"`
}

// Note is an item of an ancestor's body.
type Note struct {
	Text string `json:"text"`
	// ID is the snapshot that first said it.
	ID string `json:"id"`
}

// ancestors follows the parents, nearest first. One that is missing, damaged or
// met before ends the chain with a warning.
func (v *view) ancestors(t *target) (chain []*store.Entry) {
	seen, child := map[string]bool{t.id: true}, t.id
	var listed map[string]*store.Entry
	for parent := t.Meta.Parent; parent != ""; {
		id := strings.TrimSuffix(parent, ".md")
		if len(chain) == 8 && v.listing != nil { // a long chain is worth a table
			listed = byID(v.listing.Entries)
		}
		e := listed[id]
		if e == nil {
			e = v.find(id)
		}
		switch {
		case seen[id]:
			v.warn("parent-circular", "", "the parent of %s is %s, which comes after it; the chain ends there", child, id)
			return chain
		case e == nil || e.Problem != "":
			v.warn("parent-missing", "", "the parent of %s, %s, is missing or damaged; nothing is inherited from it or before it", child, prose.Code(prose.Line(id, 100)))
			return chain
		}
		chain, seen[id], child, parent = append(chain, e), true, id, e.Parent
	}
	return chain
}

func (v *view) inherit(t *target, own *protocol.Outline) Inherited {
	inherited := Inherited{Constraints: []Note{}, DeadEnds: []Note{}}
	chain := v.ancestors(t)
	if len(chain) == 0 {
		return inherited
	}
	slices.Reverse(chain)
	type gist struct {
		goal                  string
		constraints, deadEnds []string
	}
	gists := make([]gist, len(chain))
	store.Each(len(chain), func(i int) {
		if snap, _, err := chain[i].Load(); err == nil {
			o := protocol.ParseOutline(snap.Body)
			gists[i] = gist{o.Goal, o.Constraints, o.DeadEnds}
		}
	})
	// The body says an item if one of its items or lines is that item. Finding
	// it inside a longer sentence proves nothing: that may say the opposite.
	said := slices.Collect(strings.Lines(t.Body))
	constraints, deadEnds := newSayings(said, own.Constraints), newSayings(said, own.DeadEnds)
	goalSeen := false
	for i, g := range gists {
		if id := chain[i].ID; !goalSeen && g.goal != "" {
			if goalSeen = true; !strings.Contains(essence(own.Goal), essence(g.goal)) {
				inherited.Goal = &Note{g.goal, id}
			}
		}
		inherited.Constraints = constraints.addNew(inherited.Constraints, g.constraints, chain[i].ID)
		inherited.DeadEnds = deadEnds.addNew(inherited.DeadEnds, g.deadEnds, chain[i].ID)
	}
	return inherited
}

// sayings is a set of items by their essence.
type sayings map[string]bool

func newSayings(lines, items []string) sayings {
	s := sayings{}
	for _, text := range slices.Concat(lines, items) {
		s[essence(text)] = true
	}
	return s
}

func (s sayings) addNew(notes []Note, items []string, id string) []Note {
	for _, text := range items {
		if key := essence(text); !s[key] {
			notes, s[key] = append(notes, Note{text, id}), true
		}
	}
	return notes
}

// essence drops what copying an item changes: case, spacing, emphasis, the
// bullet, the closing punctuation, and the id that pickup showed beside it.
func essence(text string) string {
	if at := strings.LastIndex(text, " (from "); at >= 0 && protocol.ValidID(strings.TrimRight(text[at+len(" (from "):], ").\n")) {
		text = text[:at]
	}
	text = strings.Map(func(r rune) rune {
		if r == '*' || r == '`' {
			return -1
		}
		return r
	}, strings.ToLower(text))
	text = strings.TrimPrefix(strings.Join(strings.Fields(text), " "), "- ")
	return strings.TrimRight(text, " .;!。；！")
}
