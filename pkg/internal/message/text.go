package message

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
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
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, Code(name))
	}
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

// Line makes text one line of at most limit characters, with no control characters.
func Line(text string, limit int) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return Clip(strings.Join(words, " "), limit)
}

// Clip cuts text to limit characters, the last of them an ellipsis.
func Clip(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:max(limit-1, 0)]) + "…"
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

// Advise joins a cause and its remedy into one message. The remedy continues the
// cause's sentence, unless that has ended or has several lines.
func Advise(cause, remedy string) string {
	switch {
	case remedy == "":
		return cause
	case strings.Contains(cause, "\n"):
		return cause + "\n" + remedy
	case strings.HasSuffix(cause, "."):
		return cause + " " + remedy
	}
	return cause + "; " + remedy
}

// Indented lists lines for the end of an error, each on an indented line of its own.
func Indented(lines []string) string { return "\n  " + Joined(lines, "\n  ") }

// Joined joins the first fifty items, and counts the rest. A warning is one line, and lists its items so.
func Joined(items []string, separator string) string {
	const most = 50
	text := strings.Join(items[:min(len(items), most)], separator)
	if len(items) > most {
		text += fmt.Sprintf("%sand %d more", separator, len(items)-most)
	}
	return text
}
