package inherit

import "slices"

// item is one thing that a snapshot has said.
type item struct {
	kind Kind
	// text is what stands of it, which is less than was written once a part is lifted.
	text string
	// identity is the text as [identity] gives it.
	identity string
	// from is the snapshot that first said it, and lastStatedBy the last that did.
	from, lastStatedBy string
	// order counts the items that were stated before it.
	order int
	ended bool
	// keys are those of each text that it has had, and quotes those of its text's quotations.
	keys, quotes []itemKey

	// cachedWords is nil until a lift needs it.
	cachedWords *words
}

func (i *item) setText(text string) {
	i.text = text
	i.identity = identity(text)
	i.cachedWords = nil
}

func (i *item) words() *words {
	if i.cachedWords == nil {
		i.cachedWords = wordsOf(i.text)
	}
	return i.cachedWords
}

// itemKey tells an item from all others.
type itemKey struct {
	kind     Kind
	identity string
}

func (i *item) key() itemKey { return itemKey{kind: i.kind, identity: i.identity} }

// ledger holds all that a chain has said so far.
type ledger struct {
	// items are oldest first, and include those that have ended, but no goal.
	items []*item
	// byKey finds an item by each text that it has had.
	byKey map[itemKey]*item
	// quoting holds, by a quotation's key, the items that have had it in their text.
	quoting map[itemKey][]*item
	// goal is the first goal since the last one was lifted, or nil.
	goal *item
	// endedBy holds, for the words of each quotation so far, the items that it ended.
	endedBy map[string][]itemKey
}

func newLedger() *ledger {
	return &ledger{byKey: map[itemKey]*item{}, quoting: map[itemKey][]*item{}, endedBy: map[string][]itemKey{}}
}

// state adds a snapshot's own items. One that stands already stays as it is. One that
// was lifted, in whole or in part, is in force again.
func (l *ledger) state(step Step) {
	if l.goal == nil && step.goal != "" {
		l.goal = &item{kind: Goal, from: step.ID}
		l.goal.setText(step.goal)
	}

	for kind, texts := range step.items {
		for _, text := range texts {
			stated := &item{kind: Kind(kind), from: step.ID, lastStatedBy: step.ID, order: len(l.items)}
			stated.setText(text)
			l.add(stated)
		}
	}
}

func (l *ledger) add(stated *item) {
	known := l.byKey[stated.key()]
	if known != nil && !known.ended && known.identity == stated.identity {
		known.lastStatedBy = stated.from
		return
	}

	// The whole takes the place of what was left of it.
	if known != nil {
		known.ended = true
	}
	l.items = append(l.items, stated)
	l.index(stated)
}

// index lets an item be found by its present text, and by what that quotes.
func (l *ledger) index(i *item) {
	l.byKey[i.key()] = i
	i.keys = append(i.keys, i.key())

	i.quotes = nil
	for quotation := range quotations(i.text) {
		key := itemKey{kind: i.kind, identity: identity(quotation)}
		i.quotes = append(i.quotes, key)
		l.quoting[key] = append(l.quoting[key], i)
	}
}

// standing returns the items that have not ended, oldest first.
func (l *ledger) standing() []*item {
	return slices.DeleteFunc(slices.Clone(l.items), func(i *item) bool { return i.ended })
}

// listed is [ledger.standing] without the items that a later one quotes whole.
func (l *ledger) listed() []*item {
	return slices.DeleteFunc(l.standing(), func(i *item) bool { return len(l.carriersOf(i)) > 0 })
}

// carriedBy returns the earlier items of its kind that an item quotes whole, and that stand.
func (l *ledger) carriedBy(carrier *item) (carried []*item) {
	for _, key := range carrier.quotes {
		if quoted := l.byKey[key]; quoted != nil && !quoted.ended && quoted.order < carrier.order {
			carried = append(carried, quoted)
		}
	}
	return carried
}

// carriersOf returns the later items that quote an item whole, and that stand.
func (l *ledger) carriersOf(i *item) (carriers []*item) {
	for _, key := range i.keys {
		for _, carrier := range l.quoting[key] {
			if !carrier.ended && slices.Contains(l.carriedBy(carrier), i) {
				carriers = append(carriers, carrier)
			}
		}
	}
	return carriers
}
