package store

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Filter narrows a list. The zero value accepts every snapshot of this workspace.
type Filter struct {
	Status Status
	// Tags must all be present, in any letter case.
	Tags []string
	Task string
	// Worktrees adds the snapshots of the other worktrees, removed ones too.
	Worktrees bool
}

// Select returns the snapshots that the filter accepts, newest first. It warns of
// the store's damaged and stray files.
func (s *Store) Select(filter Filter) ([]*Entry, error) {
	listing, err := s.Catalog.List()
	if err != nil {
		return nil, err
	}
	for _, e := range message.FirstFew(listing.Damaged) {
		s.Warnings.Add(codes.SnapshotDamaged, "it is left out: %s", e.Problem).In(e.Path())
	}
	for _, name := range message.FirstFew(listing.Strays) {
		s.Warnings.Add(codes.StrayFile, StrayMessage).In(s.Catalog.Folder.Path(name))
	}

	entries := s.accepted(filter, s.inScope(filter))
	s.Texts.noteEditedBodies(entries)
	return entries, nil
}

func (s *Store) inScope(filter Filter) []*Entry {
	if filter.Worktrees {
		return s.Lineage.family().all
	}
	return s.Catalog.listing.Entries
}

func (s *Store) accepted(filter Filter, entries []*Entry) []*Entry {
	task := protocol.TaskName(filter.Task)
	return lists.Filter(entries, func(e *Entry) bool {
		if filter.Task != "" && e.Task != task && e.Task != filter.Task {
			return false
		}
		for _, tag := range filter.Tags {
			if !slices.ContainsFunc(e.Tags(), func(have string) bool { return strings.EqualFold(have, tag) }) {
				return false
			}
		}
		if filter.Status == StatusLive {
			return s.Lineage.IsLive(e)
		}
		return filter.Status == "" || s.Records.Status(e.ID) == filter.Status
	})
}

// WarnOfUnseen follows a [Store.Select] among whose snapshots find has found nothing. It
// says where find does find some: past the filter, in other worktrees, or in the vault.
func (s *Store) WarnOfUnseen(filter Filter, find func([]*Entry) []*Entry) {
	if narrows := filter.Status != "" || filter.Task != "" || len(filter.Tags) > 0; narrows {
		if found := find(s.inScope(filter)); len(found) > 0 {
			s.Warnings.Add(codes.FilteredOut, "the filter leaves out %s (%s): %s",
				message.Count(len(found), "handoff"), s.countByStatus(found), message.Codes(IDs(found)))
		}
	}
	if found := find(s.accepted(filter, s.Lineage.family().others)); len(found) > 0 {
		s.Warnings.Add(codes.FoundElsewhere, "other worktrees or folders of this repository have %s: %s",
			message.Count(len(found), "handoff"), message.Codes(IDs(found))).
			WithRemedy("--worktrees includes them")
	}
	if found := find(s.accepted(filter, s.Catalog.onlyInVault(s.Catalog.listing, ""))); len(found) > 0 {
		s.Warnings.Add(codes.FoundElsewhere, "the vault has %s whose file is gone: %s",
			message.Count(len(found), "handoff"), message.Codes(IDs(found))).
			WithRemedy("`handoff show ID` prints one")
	}
}

// countByStatus gives "2 open, 1 archived".
func (s *Store) countByStatus(entries []*Entry) string {
	var counts []string
	for _, status := range []Status{StatusOpen, StatusLoaded, StatusArchived} {
		if count := len(s.accepted(Filter{Status: status}, entries)); count > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", count, status))
		}
	}
	return strings.Join(counts, ", ")
}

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
// BenchmarkTenThousandSnapshots needs ASCII to be lowered in place where that will do.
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
	found := lists.Filter(entries, func(e *Entry) bool { return scores[e] > 0 })
	slices.SortStableFunc(found, func(a, b *Entry) int { return scores[b] - scores[a] })
	return found
}

// body is empty if the file went away since it was listed. Where the index knows the body's
// place in the file, nothing is parsed.
func (e *Entry) body(buffer *bytes.Buffer) []byte {
	if e.editedBody != "" {
		return []byte(e.editedBody)
	}
	data, err := fsutil.ReadRegular(buffer, e.Folder.root, e.ID+".md", e.stamp.size, MaxFileBytes)
	if err == nil && e.bodyOffset > 0 && e.bodyOffset <= e.stamp.size && int64(len(data)) == e.stamp.size {
		return data[e.bodyOffset:]
	}
	snap, _, err := e.load()
	if err != nil {
		return nil
	}
	return []byte(snap.Body)
}

// buffers keep a search within its target in BenchmarkTenThousandSnapshots.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// score is zero unless the entry has every word.
func (q *Query) score(e *Entry) (total int) {
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	body := q.fold(e.body(buffer))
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
	for line := range strings.Lines(string(e.body(new(bytes.Buffer)))) {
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
