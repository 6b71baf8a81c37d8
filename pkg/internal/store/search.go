package store

import (
	"bytes"
	"slices"
	"strings"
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

// fold lowers the case of text, which it may overwrite. The number of characters stays the same.
// BenchmarkSearch needs ASCII to be lowered in place where that will do.
func (q *Query) fold(text []byte) []byte {
	if q.needsUnicode {
		return bytes.ToLower(bytes.ToUpper(text))
	}
	for i, c := range text {
		if 'A' <= c && c <= 'Z' {
			text[i] += 'a' - 'A'
		}
	}
	return text
}

// Search returns the entries that hold every word, the best first. A word
// counts most in the title, then in a tag; equals stay in their order.
func (q *Query) Search(entries []*Entry) []*Entry {
	scores := map[*Entry]int{}
	for i, score := range fsutil.Parallel(len(entries), func(i int) int { return q.score(entries[i]) }) {
		if score > 0 {
			scores[entries[i]] = score
		}
	}
	found := keep(entries, func(e *Entry) bool { return scores[e] > 0 })
	slices.SortStableFunc(found, func(a, b *Entry) int { return scores[b] - scores[a] })
	return found
}

// body is empty if the file went away since it was listed. Where the index knows the body's
// place in the file, nothing is parsed.
func (e *Entry) body() []byte {
	if e.editedBody != "" {
		return []byte(e.editedBody)
	}
	data, err := fsutil.ReadRegular(e.Folder.root, e.ID+".md", e.stamp.size, MaxFileBytes)
	if err == nil && e.bodyOffset > 0 && e.bodyOffset <= e.stamp.size && int64(len(data)) == e.stamp.size {
		return data[e.bodyOffset:]
	}
	snap, _, err := e.load()
	if err != nil {
		return nil
	}
	return []byte(snap.Body)
}

// score is zero unless the entry has every word.
func (q *Query) score(e *Entry) (total int) {
	body := q.fold(e.body())
	title := q.fold([]byte(e.Title))
	tags := q.fold([]byte(e.tags))
	for _, word := range q.words {
		score := min(bytes.Count(body, word), maxBodyScore)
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

// Snippet returns the part of the line that holds the most words, preferring
// prose to a heading. If the body has none of them it returns the title.
func (q *Query) Snippet(e *Entry) string {
	text := e.Title
	// lead is how many characters of the text come before the first of the words.
	var best, lead int
	for line := range strings.Lines(string(e.body())) {
		score, before := 0, len(line)
		folded := q.fold([]byte(line))
		for _, word := range q.words {
			if at := bytes.Index(folded, word); at >= 0 {
				score += 2
				before = min(before, utf8.RuneCount(folded[:at]))
			}
		}
		if strings.HasPrefix(line, "#") {
			score--
		}
		if score > best {
			text, best, lead = line, score, before
		}
	}

	if lead > snippetLead {
		text = "…" + string([]rune(text)[lead-snippetLead:])
	}
	return message.Line(text, snippetLength)
}
