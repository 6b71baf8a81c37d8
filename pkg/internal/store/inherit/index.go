package inherit

import (
	"iter"
	"slices"
)

// maxOpeningWords bounds the words of a quotation that each place of an item is compared with.
const maxOpeningWords = 32

// index finds the items that a lift may mean. It is told all quotations of a chain first, and files
// each item under those that fit, so that no lift passes through all items. BenchmarkLongChain needs it.
type index struct {
	// quoted has the words of each quotation, and starts has each start of their openings.
	quoted, starts map[words]bool
	// whole has the items of which a quotation is one of the [pieces], containing those that have its
	// opening, and quoting those that have it in quotation marks. Each list is oldest first.
	whole, containing, quoting map[words][]*item
}

func newIndex(chain []Step) index {
	x := index{
		quoted:     map[words]bool{},
		starts:     map[words]bool{},
		whole:      map[words][]*item{},
		containing: map[words][]*item{},
		quoting:    map[words][]*item{},
	}
	for _, step := range chain {
		for _, lift := range step.lifts[:min(len(step.lifts), maxLifts)] {
			for quotation := range quotations(lift.Text) {
				w := wordsOf(quotation)
				x.quoted[w] = true
				for start := range w.starts() {
					x.starts[start] = true
				}
			}
		}
	}
	return x
}

// starts yields the first word, then the first two, and so on up to the opening.
func (w words) starts() iter.Seq[words] {
	return func(yield func(words) bool) {
		for count, end := 0, 0; count < maxOpeningWords && end < len(w); count++ {
			end += w[end:].firstWordBytes()
			if !yield(w[:end]) {
				return
			}
		}
	}
}

// opening returns the first maxOpeningWords words.
func (w words) opening() (opening words) {
	for start := range w.starts() {
		opening = start
	}
	return opening
}

// add files an item under its present text.
func (x index) add(i *item) {
	if len(x.quoted) == 0 {
		return
	}
	i.words = wordsOf(i.text)
	i.pieces = pieces(i.Item)

	for _, p := range i.pieces {
		if x.quoted[p.words] {
			file(x.whole, p.words, i)
		}
	}
	for quotation := range quotations(i.text) {
		if w := wordsOf(quotation); x.quoted[w] {
			file(x.quoting, w, i)
		}
	}
	for rest := i.words; rest != ""; rest = rest[rest.firstWordBytes():] {
		for start := range rest.starts() {
			if !x.starts[start] {
				break
			}
			file(x.containing, start, i)
		}
	}
}

func file(lists map[words][]*item, key words, i *item) {
	if list := lists[key]; len(list) == 0 || list[len(list)-1] != i {
		lists[key] = append(list, i)
	}
}

// standing returns the items of one list that have not ended, and forgets the others.
func standing(lists map[words][]*item, key words) []*item {
	lists[key] = slices.DeleteFunc(lists[key], func(i *item) bool { return i.ended })
	return lists[key]
}
