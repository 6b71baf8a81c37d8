package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/mattn/go-runewidth"

	"golang.org/x/term"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/protocol"
)

// printer writes text for people. Snapshots are untrusted, so it shows control
// characters as escapes, also in a pipe, which may end at a terminal too.
type printer struct {
	buffer *bufio.Writer
	file   *os.File
	// terminal says that the file is one, and colour that styles are shown on it.
	terminal, colour bool
	// follows is set for standard error. What it is given is written at once, after all that the other holds.
	follows *printer
}

// A style is the parameter of the escape sequence (SGR) that sets a colour or a weight.
type style string

const (
	plain  style = ""
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

func newPrinter(f *os.File) *printer {
	const bufferSize = 32 << 10

	terminal := isTerminal(f)
	wantsColour := os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return &printer{
		buffer:   bufio.NewWriterSize(f, bufferSize),
		file:     f,
		terminal: terminal,
		colour:   terminal && wantsColour && enableColour(f),
	}
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// Flush writes what is buffered, and returns the first error of any write.
func (p *printer) Flush() error { return p.buffer.Flush() }

// Raw writes text as it is.
func (p *printer) Raw(text string) {
	if p.follows != nil {
		_ = p.follows.Flush()
		defer p.Flush() //nolint:errcheck // the next Flush returns the error again
	}
	_, _ = p.buffer.WriteString(text)
}

// Exact writes text as it is to a file or a pipe, where every byte may matter,
// and as Paint does to a terminal.
func (p *printer) Exact(s style, text string) {
	if !p.terminal {
		p.Raw(text)
		return
	}
	p.Paint(s, strings.ReplaceAll(text, "\r\n", "\n"))
}

// Print writes text with its control characters escaped, and its invalid UTF-8 replaced.
func (p *printer) Print(text string) { p.Raw(escape(strings.ToValidUTF8(text, "\ufffd"), textEscape)) }

// Printf formats its arguments as [handoff.Advicef] does, and writes the result as Print does.
func (p *printer) Printf(format string, args ...any) { p.Print(handoff.Advicef(format, args...)) }

// Paint writes text as Print does, in a style if colour is on. The style ends
// before a final newline.
func (p *printer) Paint(s style, text string) {
	if !p.colour || s == plain {
		p.Print(text)
		return
	}

	line := strings.TrimSuffix(text, "\n")
	p.Raw("\x1b[" + string(s) + "m")
	p.Print(line)
	p.Raw("\x1b[0m" + text[len(line):])
}

// Findings prints findings the way that compilers do.
func (p *printer) Findings(findings ...protocol.Finding) {
	styles := map[protocol.Severity]style{protocol.SeverityError: red, protocol.SeverityWarning: yellow}
	for _, f := range findings {
		place := ""
		switch {
		case f.Path != "" && f.Line > 0:
			place = fmt.Sprintf("%s:%d: ", f.Path, f.Line)
		case f.Path != "":
			place = f.Path + ": "
		case f.Line > 0:
			place = fmt.Sprintf("line %d: ", f.Line)
		}
		line := fmt.Sprintf("%s%s: %s [%s]", place, f.Severity, f.Message, f.Code)
		p.Wrap(oneLine(line)+"\n", string(f.Severity)+":", styles[f.Severity])
	}
}

// Wrap writes lines as Print does, with their first marked words in a style. On a terminal it breaks them between
// words. It never breaks a code span, which may be a command to copy.
func (p *printer) Wrap(text, marked string, s style) {
	width := widthOf(p.file)
	for line := range strings.Lines(text) {
		if width > 0 {
			line = wrapLine(escape(line, textEscape), width)
		}
		if before, after, isMarked := strings.Cut(line, marked); isMarked {
			p.Print(before)
			p.Paint(s, marked)
			line = after
		}
		p.Print(line)
	}
}

// wrapLine indents what follows a break as far as the line's text, after any bullet or #. A word that is wider than
// the terminal stays whole.
func wrapLine(line string, width int) string {
	text := strings.TrimLeft(line, "-# ")
	indent := pad("", len(line)-len(text))
	rows := []string{line[:len(indent)]}
	for text != "" {
		word := firstWord(text)
		text = text[len(word):]
		last := &rows[len(rows)-1]
		if len(*last) > len(indent) && displayWidth(*last+strings.TrimSpace(word)) > width {
			*last = strings.TrimRight(*last, " ")
			rows = append(rows, indent+word)
		} else {
			*last += word
		}
	}
	return strings.Join(rows, "\n")
}

// firstWord returns the start of a text, through its first space outside a code span.
func firstWord(text string) string {
	inCode := false
	for i, r := range text {
		if r == '`' {
			inCode = !inCode && strings.Contains(text[i+1:], "`")
		} else if r == ' ' && !inCode {
			return text[:i+1]
		}
	}
	return text
}

// widthOf returns a terminal's number of columns, or 0 for another file.
func widthOf(f *os.File) int {
	width, _, err := term.GetSize(int(f.Fd()))
	if err != nil {
		return 0
	}
	return width
}

// The formats in which [escape] writes a character's number.
const (
	textEscape = `\x%02x`
	jsonEscape = `\u%04x`
)

// escape rewrites, with format, each character that is not safe to show.
func escape(text, format string) string {
	if !strings.ContainsFunc(text, needsEscape) {
		return text
	}

	var b strings.Builder
	for _, r := range text {
		if needsEscape(r) {
			fmt.Fprintf(&b, format, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// needsEscape reports whether a terminal would obey the character, or reorder text after it.
func needsEscape(r rune) bool {
	if r == '\n' || r == '\t' {
		return false
	}
	isBidiOverride := r >= '\u202a' && r <= '\u202e'
	isBidiIsolate := r >= '\u2066' && r <= '\u2069'
	return unicode.IsControl(r) || isBidiOverride || isBidiIsolate
}

// oneLine replaces newlines and tabs with spaces.
func oneLine(text string) string { return strings.NewReplacer("\n", " ", "\t", " ").Replace(text) }

// cellText returns text on one line and already escaped, so that its width can be measured.
func cellText(text string) string { return escape(oneLine(text), textEscape) }

// displayWidth returns how many of a terminal's columns the text takes.
func displayWidth(text string) int { return runewidth.StringWidth(text) }

// pad adds spaces to text until it takes width columns.
func pad(text string, width int) string { return runewidth.FillRight(text, width) }

// clip cuts text to width columns. A width of 0 means no limit.
func clip(text string, width int) string {
	if width == 0 {
		return text
	}
	return runewidth.Truncate(text, width, "…")
}

// count returns a number with its noun, as in "1 file" or "2 files".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// kibibytes returns a size in whole KiB, rounded up.
func kibibytes(size int64) string { return fmt.Sprintf("%d KiB", (size+1023)/1024) }

// age returns how long ago a time was, in a few characters, as in "5m" or "3d".
func age(t time.Time) string {
	const day = 24 * time.Hour

	if t.IsZero() {
		return "?"
	}
	elapsed := time.Since(t)
	switch {
	case elapsed < time.Minute:
		return "now"
	case elapsed < time.Hour:
		return fmt.Sprintf("%dm", elapsed/time.Minute)
	case elapsed < 2*day:
		return fmt.Sprintf("%dh", elapsed/time.Hour)
	default:
		return fmt.Sprintf("%dd", elapsed/day)
	}
}
