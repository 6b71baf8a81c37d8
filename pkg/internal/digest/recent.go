package digest

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// latest is a map that keeps at least the limit keys touched last, and at most
// twice as many, so that forgetting costs little for each.
type latest[T any] struct {
	limit   int
	clock   int
	entries map[string]*stamped[T]
}

type stamped[T any] struct {
	value T
	time  int
}

func (l *latest[T]) get(key string) *T {
	if e := l.entries[key]; e != nil {
		return &e.value
	}
	return nil
}

// touch returns the value for key, a zero one if it is new, as the latest.
func (l *latest[T]) touch(key string) *T {
	e := l.entries[key]
	if e == nil {
		if l.entries == nil {
			l.entries = map[string]*stamped[T]{}
		} else if len(l.entries) == 2*l.limit {
			for _, old := range l.keys()[l.limit:] {
				delete(l.entries, old)
			}
		}
		e = &stamped[T]{}
		l.entries[strings.Clone(key)] = e
	}
	l.clock++
	e.time = l.clock
	return &e.value
}

// keys returns the keys, the latest first.
func (l *latest[T]) keys() []string {
	return slices.SortedFunc(maps.Keys(l.entries), func(a, b string) int { return cmp.Compare(l.entries[b].time, l.entries[a].time) })
}
