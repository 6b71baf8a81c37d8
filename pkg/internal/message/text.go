package message

import (
	"fmt"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/handoff/handoff/pkg/internal/lists"
)

// Code shows a name in a code span, escaped if it would not print as one line.
func Code(name string) string {
	breaksSpan := func(r rune) bool { return unicode.IsControl(r) || r == '`' }
	if !utf8.ValidString(name) || strings.ContainsFunc(name, breaksSpan) {
		return strconv.Quote(name)
	}
	return "`" + name + "`"
}

// Codes shows the first few names and counts the rest.
func Codes(names []string) string {
	const most = 5
	shown := lists.Map(lists.First(names, most), Code)
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(names)-most)
	}
	return strings.Join(shown, ", ")
}

// Arg quotes a word, if it needs it, for a POSIX shell line that a person will paste. On
// Windows it takes a form that PowerShell reads in the same way, if there is one.
func Arg(word string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:@+,", r)
	}
	if word != "" && !strings.ContainsFunc(word, special) {
		return word
	}
	isPlainInQuotes := !strings.ContainsAny(word, "$`!\"“”„") && !strings.Contains(word+`\`, `\\`)
	if runtime.GOOS == "windows" && strings.Contains(word, "'") && isPlainInQuotes {
		return `"` + word + `"`
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// PowerShellArg quotes a word for PowerShell, which takes curly quotes for quotes too.
func PowerShellArg(word string) string {
	return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(word) + "'"
}

// Count gives "1 file" or "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Age says how long ago something was, in its largest whole unit.
func Age(d time.Duration) string {
	switch {
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		return Count(int(d/time.Minute), "minute") + " ago"
	case d < 48*time.Hour:
		return Count(int(d/time.Hour), "hour") + " ago"
	}
	return Count(int(d/(24*time.Hour)), "day") + " ago"
}

// Indented lists lines for the end of an error, each on an indented line of its own.
func Indented(lines []string) string { return "\n  " + Joined(lines, "\n  ") }

// Joined joins the first fifty items, and counts the rest. A warning is one line, and lists its items so.
func Joined(items []string, separator string) string {
	const most = 50
	text := strings.Join(lists.First(items, most), separator)
	if len(items) > most {
		text += fmt.Sprintf("%sand %d more", separator, len(items)-most)
	}
	return text
}

// terminalCodes matches the escape sequences that set a terminal's colours, cursor or title.
var terminalCodes = Pattern(`\x1b(\[[0-9;?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\))`)

// Plain returns what a program printed without terminal codes, with \n for every kind of
// line break, and with no other control character than the tab.
func Plain(text string) string {
	if strings.Contains(text, "\x1b") {
		text = terminalCodes().ReplaceAllString(text, "")
	}
	plainRune := func(r rune) rune {
		switch {
		case r == '\n', r == '\r', r == '\u2028', r == '\u2029':
			return '\n'
		case r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)):
			return -1
		}
		return r
	}
	return strings.Map(plainRune, strings.ReplaceAll(text, "\r\n", "\n"))
}

// Regexp is a regular expression that is compiled at its first use, and so costs nothing at start-up.
type Regexp func() *regexp.Regexp

// Pattern returns the Regexp with the given source.
func Pattern(source string) Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

// Matches reports whether the text holds a match.
func (r Regexp) Matches(text string) bool { return r().MatchString(text) }

var (
	// markup matches a code span, or else what Markdown could give a meaning to within a line.
	markup = Pattern("`[^`]+`|[`*<]|\\b_|_\\b|~~|\\\\\\B|\\]\\(|&\\w+;|#+$")
	// localLink matches a link to a file, whose label says as much.
	localLink = Pattern(`\[([^\[\]]+)\]\(/[^()\s]*\)`)
)

// Escape writes a line of text as Markdown that reads as it was typed. Its code spans stay.
func Escape(line string) string { return escape(line, "") }

// Tame is [Escape] for a line that is Markdown itself, and so keeps its emphasis and its links to the web.
func Tame(line string) string { return escape(localLink().ReplaceAllString(line, "$1"), "*_]`") }

func escape(line, except string) string {
	return markup().ReplaceAllStringFunc(line, func(mark string) string {
		if (len(mark) > 1 && mark[0] == '`') || strings.Contains(except, mark[:1]) {
			return mark
		}
		return `\` + strings.Replace(mark, "~~", `~\~`, 1)
	})
}

// Span writes a line as one code span of Markdown, whatever backticks it holds.
func Span(line string) string {
	mark := "`"
	for strings.Contains(line, mark) {
		mark += "`"
	}
	if len(mark) > 1 || line == "" {
		line = " " + line + " "
	}
	return mark + line + mark
}

// OneLine joins a text's words with single spaces. Where a line is indented, as in code, the breaks carry
// meaning, so each is shown as ⏎ with the indentation after it.
func OneLine(text string) string {
	if !strings.Contains(text, "\n ") && !strings.Contains(text, "\n\t") && !strings.Contains(text, "```") {
		return strings.Join(strings.Fields(text), " ")
	}
	return strings.NewReplacer("\n", "⏎", "\t", "    ").Replace(text)
}

// A text is cut in one of two ways, and an ellipsis shows each cut. [Clip] keeps its start and counts
// characters, for a limit on what is shown. [Slice] keeps any part and counts bytes, for a budget.

// Clip cuts text to limit characters, the last of them an ellipsis.
func Clip(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:max(limit-1, 0)]) + "…"
}

// Line makes text one line of at most limit characters, with no control characters.
func Line(text string, limit int) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return Clip(strings.Join(words, " "), limit)
}

// A seam is a place at which a text may end. A greater one is better.
type seam int

const (
	seamNone seam = iota
	seamWord
	seamClause
	seamSentence
)

// Clauses is [Line] for prose. A text that is too long ends at a sentence or a clause, if
// that keeps a third of the room and is outside brackets and code spans. Otherwise it ends at a word.
func Clauses(text string, limit int) string {
	const ellipsis = " …"
	runes := []rune(Line(text, limit+1))
	if len(runes) <= limit {
		return string(runes)
	}

	room := limit - len([]rune(ellipsis))
	end := room
	best := seamNone
	depth := 0
	inCode := false
	for at := 1; at <= room; at++ {
		switch before := runes[at-1]; {
		case before == '`':
			inCode = !inCode
		case strings.ContainsRune("([（", before):
			depth++
		case strings.ContainsRune(")]）", before):
			depth = max(depth-1, 0)
		}

		found := seamBetween(runes[:at], runes[at:room+1])
		if depth > 0 || inCode || at < room/3 {
			found = min(found, seamWord)
		}
		if found != seamNone && found >= best {
			end = at
			best = found
		}
	}
	return strings.TrimRight(string(runes[:end]), " ,;:，、；：") + ellipsis
}

func seamBetween(left, right []rune) seam {
	before := left[len(left)-1]
	switch {
	case strings.ContainsRune("。！？", before):
		return seamSentence
	case strings.ContainsRune("，；：", before), right[0] == '（':
		return seamClause
	case right[0] != ' ':
		return seamNone
	}

	next := ' '
	if len(right) > 1 {
		next = right[1]
	}
	isAbbreviation := len(left) >= 3 && left[len(left)-3] == '.' // such as "e.g."
	switch {
	case strings.ContainsRune(".!?", before) && unicode.IsUpper(next) && !isAbbreviation:
		return seamSentence
	case strings.ContainsRune(",;:", before), strings.ContainsRune("(—–", next):
		return seamClause
	}
	return seamWord
}

// Slice returns the whole characters between two offsets, which may lie outside the text, and marks each cut.
func Slice(text string, from, to int) string {
	part := strings.ToValidUTF8(text[max(from, 0):min(to, len(text))], "")
	if from > 0 {
		part = "… " + part
	}
	if to < len(text) {
		part += " …"
	}
	return part
}

// End returns the last bytes of a text.
func End(text string, length int) string { return Slice(text, len(text)-length, len(text)) }

// Ends cuts the middle out of a text that is longer than length bytes.
func Ends(text string, length int) string {
	if len(text) <= length+len(" … ") {
		return text
	}
	return strings.TrimSuffix(Slice(text, 0, length*3/5), "…") + End(text, length*2/5)
}
