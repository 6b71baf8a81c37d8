package digest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// This file cuts a long text down to the sentences that a successor most needs.

// The words that make a sentence, or all under a heading, more or less worth keeping.
var (
	openWords = []string{
		"not", "never", "no", "t", "cannot", "still", "remain", "remains", "remaining", "pending", "next", "todo",
		"left", "fail", "fails", "failed", "failing", "failures", "blocked", "unverified", "untested", "uncommitted",
		"skipped", "deferred", "known", "caveat", "risk", "however", "yet", "waiting", "unrelated", "existing",
		"later",
	}
	ruleWords = []string{
		"always", "never", "must", "should", "only", "want", "wants", "prefer", "instead", "dont", "don", "no", "not",
		"stop", "keep", "avoid", "without", "use", "remove", "rather", "decided", "decision", "chose", "because",
		"need",
	}
	trailWords = []string{
		"commit", "committed", "pushed", "merged", "branch", "pr", "pass", "passed", "passes", "fixed",
	}
	// findingWords mark a short note that says more than which step is next.
	findingWords = []string{
		"actually", "because", "cause", "issue", "problem", "found", "instead", "simpler", "t", "cannot", "not",
		"turns",
	}
	// wideCues are the like in scripts without spaces.
	wideCues = []string{"未", "不", "没", "待", "必须", "失败", "失敗", "ない", "残", "次"}

	urgentHeadings = []string{
		"pending", "next", "remaining", "current", "todo", "progress", "blocked", "blockers", "open", "outstanding",
	}
	usefulHeadings = []string{
		"intent", "goal", "overview", "summary", "constraints", "preferences", "decisions", "requirements", "notes",
	}
	bulkyHeadings = []string{"files", "file", "code", "concepts", "messages", "analysis", "references"}
)

// localLink matches a Markdown link to a file, whose label says as much.
var localLink = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\[([^\[\]\n]{1,200})\]\((?:[^():\s]|:\d)+\)`)
})

// passage is a sanitized text, in pieces that can be left out.
type passage struct {
	text   string
	pieces []piece
	// ranking lists the pieces that are no headings, the most worth keeping first.
	ranking []int
}

// piece is a heading, a short line, or a sentence of a long line.
type piece struct {
	text string
	// line is the number of its line, and heading the index of the piece that it is under, or -1.
	line, heading int
	isHeading     bool
	worth         float64
}

// newPassage takes a text that is outdated if what it calls pending has likely been done.
func newPassage(text string, isOutdated bool) *passage {
	p := &passage{text: text}
	heading := -1
	isCode := false
	for number, line := range strings.Split(text, "\n") {
		isTitle := number == 0 && strings.HasPrefix(line, "# ")
		switch trimmed := strings.TrimSpace(line); {
		case isFence(line):
			isCode = !isCode
		case strings.Trim(trimmed, "-=|: ") == "":
		case !isCode && isHeading(trimmed) && !isTitle:
			p.pieces = append(p.pieces, piece{text: line, line: number, heading: -1, isHeading: true})
			heading = len(p.pieces) - 1
		default:
			for _, sentence := range sentencesOf(line) {
				next := piece{text: sentence, line: number, heading: heading, worth: worthOf(sentence, isCode)}
				p.ranking = append(p.ranking, len(p.pieces))
				p.pieces = append(p.pieces, next)
			}
		}
	}
	p.rank(isOutdated)
	return p
}

// isFence recognises a line that only opens or closes a block of code.
func isFence(line string) bool {
	info, ok := strings.CutPrefix(strings.TrimSpace(line), "```")
	return ok && !strings.Contains(info, " ")
}

func isHeading(line string) bool {
	const maxLength = 80

	isTag := strings.HasPrefix(line, "<") && strings.HasSuffix(line, ">") && !strings.Contains(line, " ")
	return len(line) <= maxLength && (strings.HasPrefix(line, "#") || strings.HasSuffix(line, ":") || isTag)
}

// sentencesOf splits a line after each full stop that a space follows, unless that ends a list's number.
func sentencesOf(line string) (sentences []string) {
	const (
		minLength = 12
		minRest   = 3
	)

	start := 0
	for i, r := range line {
		end := i + utf8.RuneLen(r)
		ends := strings.ContainsRune("。！？", r) || (strings.ContainsRune(".!?", r) && strings.HasPrefix(line[end:], " "))
		if ends && end-start >= minLength && !strings.HasSuffix(line[:end], "e.g.") && len(line)-end > minRest {
			sentences = append(sentences, line[start:end])
			start = end
		}
	}
	return append(sentences, line[start:])
}

func worthOf(sentence string, isCode bool) (worth float64) {
	words := wordsOf(sentence)
	if hasAny(words, openWords) || containsAny(sentence, wideCues) {
		worth += 2
	}
	if hasAny(words, ruleWords) {
		worth++
	}
	if hasAny(words, trailWords) {
		worth++
	}
	if isCode {
		worth -= 4
	}
	return worth
}

// rank adds the worth that comes from where a piece stands, and sorts the ranking. A reply
// says first what came of a request, and last what is to come.
func (p *passage) rank(isOutdated bool) {
	if len(p.ranking) == 0 {
		return
	}
	for place, i := range p.ranking {
		piece := &p.pieces[i]
		piece.worth += 4 / float64(place+1)
		if piece.heading >= 0 {
			piece.worth += worthUnder(p.pieces[piece.heading].text, isOutdated)
		}
		if i > 0 && p.pieces[i-1].line != piece.line {
			piece.worth += 0.5
		}
	}

	last := &p.pieces[p.ranking[len(p.ranking)-1]]
	last.worth++
	slices.SortStableFunc(p.ranking, func(a, b int) int { return cmp.Compare(p.pieces[b].worth, p.pieces[a].worth) })
}

func worthUnder(heading string, isOutdated bool) float64 {
	switch words := wordsOf(heading); {
	case hasAny(words, urgentHeadings) && isOutdated:
		return -2.5
	case hasAny(words, urgentHeadings):
		return 4
	case hasAny(words, usefulHeadings):
		return 2
	case hasAny(words, bulkyHeadings):
		return -2.5
	}
	return 0
}

// cutTo returns the text if it fits about limit bytes, and else the pieces that are most
// worth keeping, in their order and under their headings. It marks each gap.
func (p *passage) cutTo(limit int) string {
	const gapCost = len(" … ")

	if len(p.text) <= limit {
		return p.text
	}
	if len(p.ranking) == 0 || len(p.pieces[p.ranking[0]].text) > limit {
		return p.startOfBest(limit)
	}

	kept := make([]bool, len(p.pieces))
	for _, i := range p.ranking {
		piece := p.pieces[i]
		cost := len(piece.text) + gapCost
		if piece.heading >= 0 && !kept[piece.heading] {
			cost += len(p.pieces[piece.heading].text) + 1
		}
		if cost > limit && i != p.ranking[0] {
			continue
		}
		limit -= cost
		kept[i] = true
		if piece.heading >= 0 {
			kept[piece.heading] = true
		}
	}
	return p.join(kept)
}

func (p *passage) startOfBest(limit int) string {
	if len(p.ranking) == 0 || p.ranking[0] == 0 {
		return shorten(p.text, limit)
	}
	return "… " + shorten(strings.TrimSpace(p.pieces[p.ranking[0]].text), limit)
}

func (p *passage) join(kept []bool) string {
	var out strings.Builder
	line := -1
	for i, piece := range p.pieces {
		switch {
		case !kept[i] && (i == 0 || kept[i-1]):
			out.WriteString(" …")
		case kept[i] && piece.line != line:
			out.WriteString("\n" + piece.text)
			line = piece.line
		case kept[i]:
			out.WriteString(piece.text)
		}
	}
	return strings.TrimSpace(out.String())
}

// withoutDecoration drops from Markdown what costs room and says nothing.
func withoutDecoration(text string) string {
	if strings.Contains(text, "](") {
		text = localLink().ReplaceAllString(text, "$1")
	}
	return boldText().ReplaceAllString(text, "$1$2")
}

// boldText matches words in bold, but not the stars of a glob or a pointer.
var boldText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(^|[ (])\*\*([^*\s/][^*\n]{0,200})\*\*`)
})
