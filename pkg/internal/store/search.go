package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/handoff/handoff/pkg/internal/prose"
)

// Query is a set of words to find as literal text, in any letter case.
type Query struct {
	words [][]byte
	// cased says that a word has a letter outside ASCII that has another case,
	// so that folding ASCII alone will not do.
	cased bool
}

// NewQuery splits text into words. It returns nil if there are none.
func NewQuery(text string) *Query {
	q := &Query{cased: strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf && unicode.SimpleFold(r) != r })}
	for word := range strings.FieldsSeq(text) {
		q.words = append(q.words, q.fold([]byte(word)))
	}
	if len(q.words) == 0 {
		return nil
	}
	return q
}

// fold lowers the case of text, which it may overwrite. The number of
// characters stays the same.
func (q *Query) fold(text []byte) []byte {
	if q.cased {
		return bytes.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, text)
	}
	// Eight bytes at a time: the top bit of each byte of upper is set for A to Z.
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	rest := text
	for ; len(rest) >= 8; rest = rest[8:] {
		x := binary.LittleEndian.Uint64(rest)
		low := x &^ tops
		upper := (low + ones*(0x80-'A')) &^ (low + ones*(0x80-'Z'-1)) &^ x & tops
		binary.LittleEndian.PutUint64(rest, x|upper>>2)
	}
	for i, b := range rest {
		if 'A' <= b && b <= 'Z' {
			rest[i] = b | 0x20
		}
	}
	return text
}

// Search returns the entries that hold every word, the best first. A word
// counts most in the title, then in a tag; equals stay in their order.
func (q *Query) Search(entries []*Entry) ([]*Entry, error) {
	dirs := map[*Store]*quickDir{}
	for _, e := range entries {
		if dirs[e.Store] == nil {
			dir, err := e.Store.openQuick()
			if err != nil {
				return nil, err
			}
			defer dir.close()
			dirs[e.Store] = dir
		}
	}
	buffers := sync.Pool{New: func() any { return new([]byte) }}
	scores := make([]int, len(entries))
	Each(len(entries), func(i int) {
		e, buf := entries[i], buffers.Get().(*[]byte)
		defer buffers.Put(buf)
		size := int(e.stamp.size - e.bodyAt)
		if size >= 0 && size <= MaxFileBytes {
			*buf = slices.Grow((*buf)[:0], size)[:size]
		}
		if e.bodyAt == 0 || len(*buf) != size || !dirs[e.Store].readAt(e.ID+".md", *buf, e.bodyAt) {
			*buf = append((*buf)[:0], e.body()...)
		}
		scores[i] = q.score(e, q.fold(*buf))
	})
	var hits []int
	for i, score := range scores {
		if score > 0 {
			hits = append(hits, i)
		}
	}
	slices.SortFunc(hits, func(a, b int) int { return cmp.Or(scores[b]-scores[a], a-b) })
	found := make([]*Entry, len(hits))
	for i, hit := range hits {
		found[i] = entries[hit]
	}
	return found, nil
}

// body is empty if the file went away since it was listed.
func (e *Entry) body() string {
	if snap, _, err := e.Load(); err == nil {
		return snap.Body
	}
	return ""
}

func (q *Query) score(e *Entry, body []byte) (total int) {
	const inTitle, inTag, mostInBody = 20, 10, 5
	title, tags := q.fold([]byte(e.Title)), q.fold([]byte(e.tags))
	for _, word := range q.words {
		score := 0
		for rest := body; score < mostInBody; score++ {
			at := bytes.Index(rest, word)
			if at < 0 {
				break
			}
			rest = rest[at+len(word):]
		}
		if bytes.Contains(title, word) {
			score += inTitle
		}
		if bytes.Contains(tags, word) {
			score += inTag
		}
		if score == 0 {
			return 0
		}
		total += score
	}
	return total
}

// Snippet returns the part of the line that holds the most words, preferring
// prose to a heading. If the body has none of them it returns the title.
func (q *Query) Snippet(e *Entry) string {
	const before, length = 40, 160
	best, bestScore, bestAt := e.Title, 0, 0
	for line := range strings.Lines(e.body()) {
		folded, score, at := q.fold([]byte(line)), 0, len(line)
		for _, word := range q.words {
			if i := bytes.Index(folded, word); i >= 0 {
				score, at = score+2, min(at, utf8.RuneCount(folded[:i]))
			}
		}
		if strings.HasPrefix(line, "#") {
			score--
		}
		if score > bestScore {
			best, bestScore, bestAt = line, score, at
		}
	}
	if bestAt > before {
		best = "…" + string([]rune(best)[bestAt-before:])
	}
	return prose.Line(best, length)
}
