package digest

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// recentMap is a map that keeps at least the limit keys that were touched last.
// It grows to twice as many and then forgets half, so that it seldom has to sort.
type recentMap[T any] struct {
	limit int
	// touches counts the calls of touch, and so orders the entries.
	touches int
	entries map[string]*recentEntry[T]
}

type recentEntry[T any] struct {
	value     T
	lastTouch int
}

func newRecentMap[T any](limit int) recentMap[T] {
	return recentMap[T]{limit: limit, entries: map[string]*recentEntry[T]{}}
}

// get returns the value for key, or nil if there is none. It does not count as a touch.
func (m *recentMap[T]) get(key string) *T {
	if entry, ok := m.entries[key]; ok {
		return &entry.value
	}
	return nil
}

// touch makes key the latest and returns its value, which is zero if the key is new.
func (m *recentMap[T]) touch(key string) *T {
	entry, ok := m.entries[key]
	if !ok {
		m.makeRoom()
		entry = &recentEntry[T]{}
		m.entries[strings.Clone(key)] = entry
	}

	m.touches++
	entry.lastTouch = m.touches
	return &entry.value
}

func (m *recentMap[T]) makeRoom() {
	if len(m.entries) < 2*m.limit {
		return
	}
	for _, key := range m.keys()[m.limit:] {
		delete(m.entries, key)
	}
}

// keys returns the keys, the latest first.
func (m *recentMap[T]) keys() []string {
	latestFirst := func(a, b string) int { return cmp.Compare(m.entries[b].lastTouch, m.entries[a].lastTouch) }
	return slices.SortedFunc(maps.Keys(m.entries), latestFirst)
}
