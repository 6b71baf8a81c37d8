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

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/message"
)

// What a word adds to a snapshot's score. In the body it counts once each time
// that it occurs, up to maxBodyScore.
const (
	titleScore   = 20
	tagScore     = 10
	maxBodyScore = 5
)

// A snippet has snippetLength characters, of which at most snippetLead come
// before the first word that was found.
const (
	snippetLength = 160
	snippetLead   = 40
)

// Query is a set of words to find as literal text, in any letter case.
type Query struct {
	words [][]byte
	// needsUnicode says that a word has a letter outside ASCII that has another
	// case, so that lowering ASCII alone will not do.
	needsUnicode bool
}

// NewQuery splits text into words. It returns nil if there are none.
func NewQuery(text string) *Query {
	hasOtherCase := func(r rune) bool { return r >= utf8.RuneSelf && unicode.SimpleFold(r) != r }
	q := &Query{needsUnicode: strings.ContainsFunc(text, hasOtherCase)}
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
	if q.needsUnicode {
		return bytes.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, text)
	}
	lowerASCII(text)
	return text
}

// lowerASCII lowers A to Z in place, eight bytes at a time. A loop over single bytes
// makes search a fifth slower in BenchmarkTenThousandSnapshots.
func lowerASCII(text []byte) {
	const (
		eachByte = 0x0101010101010101
		topBits  = 0x80 * eachByte
	)
	for ; len(text) >= 8; text = text[8:] {
		// Each sum carries into a byte's top bit if the byte has reached a bound.
		eight := binary.LittleEndian.Uint64(text)
		fromA := eight&^topBits + (0x80-'A')*eachByte
		pastZ := eight&^topBits + (0x80-'Z'-1)*eachByte
		isUpper := fromA &^ pastZ &^ eight & topBits
		// Shifted, the top bit is 0x20, which makes a letter lower case.
		binary.LittleEndian.PutUint64(text, eight|isUpper>>2)
	}
	for i, b := range text {
		if 'A' <= b && b <= 'Z' {
			text[i] = b + 'a' - 'A'
		}
	}
}

// Search returns the entries that hold every word, the best first. A word
// counts most in the title, then in a tag; equals stay in their order.
func (q *Query) Search(entries []*Entry) ([]*Entry, error) {
	readers := map[*Folder]*bulkReader{}
	for _, e := range entries {
		if readers[e.Folder] != nil {
			continue
		}
		reader, err := e.Folder.openBulk()
		if err != nil {
			return nil, err
		}
		defer reader.close()
		readers[e.Folder] = reader
	}

	buffers := sync.Pool{New: func() any { return new([]byte) }}
	scores := fsutil.Parallel(len(entries), func(i int) int {
		e := entries[i]
		buffer := buffers.Get().(*[]byte)
		defer buffers.Put(buffer)
		*buffer = e.readBody(readers[e.Folder], *buffer)
		return q.score(e, q.fold(*buffer))
	})
	return bestFirst(entries, scores), nil
}

// bestFirst returns the entries whose score is above zero.
func bestFirst(entries []*Entry, scores []int) []*Entry {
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
	return found
}

// readBody returns the body in buffer's memory. Where the index knows the body's
// place in the file, it reads just that, and parses nothing.
func (e *Entry) readBody(reader *bulkReader, buffer []byte) []byte {
	size := int(e.stamp.size - e.bodyOffset)
	if e.editedBody == "" && e.bodyOffset > 0 && size >= 0 && size <= MaxFileBytes {
		buffer = slices.Grow(buffer[:0], size)[:size]
		if reader.readAt(e.ID+".md", buffer, e.bodyOffset) {
			return buffer
		}
	}
	return append(buffer[:0], e.body()...)
}

// WithBody returns a copy of the entry for which a search reads this body.
func (e *Entry) WithBody(body string) *Entry {
	edited := *e
	edited.editedBody = body
	return &edited
}

// body is empty if the file went away since it was listed.
func (e *Entry) body() string {
	if e.editedBody != "" {
		return e.editedBody
	}
	snap, _, err := e.Load()
	if err != nil {
		return ""
	}
	return snap.Body
}

// score is zero unless the entry has every word. The body must be folded.
func (q *Query) score(e *Entry, body []byte) (total int) {
	title := q.fold([]byte(e.Title))
	tags := q.fold([]byte(e.tags))
	for _, word := range q.words {
		score := countUpTo(maxBodyScore, body, word)
		if bytes.Contains(title, word) {
			score += titleScore
		}
		if bytes.Contains(tags, word) {
			score += tagScore
		}
		if score == 0 {
			return 0
		}
		total += score
	}
	return total
}

func countUpTo(most int, text, word []byte) (count int) {
	for ; count < most; count++ {
		_, rest, found := bytes.Cut(text, word)
		if !found {
			break
		}
		text = rest
	}
	return count
}

// Snippet returns the part of the line that holds the most words, preferring
// prose to a heading. If the body has none of them it returns the title.
func (q *Query) Snippet(e *Entry) string {
	best := lineMatch{text: e.Title}
	for line := range strings.Lines(e.body()) {
		if match := q.matchLine(line); match.score > best.score {
			best = match
		}
	}

	text := best.text
	if best.firstWord > snippetLead {
		text = "…" + string([]rune(text)[best.firstWord-snippetLead:])
	}
	return message.Line(text, snippetLength)
}

// lineMatch says how well one line of a body shows a query's words.
type lineMatch struct {
	text  string
	score int
	// firstWord is how many characters come before the first of the words.
	firstWord int
}

// matchLine gives two points for each word, and takes one off for a heading.
func (q *Query) matchLine(line string) lineMatch {
	match := lineMatch{text: line, firstWord: len(line)}
	folded := q.fold([]byte(line))
	for _, word := range q.words {
		if at := bytes.Index(folded, word); at >= 0 {
			match.score += 2
			match.firstWord = min(match.firstWord, utf8.RuneCount(folded[:at]))
		}
	}
	if strings.HasPrefix(line, "#") {
		match.score--
	}
	return match
}
