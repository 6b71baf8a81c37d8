package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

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

// Printf formats its arguments, and writes the result as Print does.
func (p *printer) Printf(format string, args ...any) { p.Print(fmt.Sprintf(format, args...)) }

// Paint writes text as Print does, in a style if colour is on. The style ends
// before a final newline.
func (p *printer) Paint(s style, text string) {
	if !p.colour || s == plain {
		p.Print(text)
		return
	}

	line, hasNewline := strings.CutSuffix(text, "\n")
	p.Raw("\x1b[" + string(s) + "m")
	p.Print(line)
	p.Raw("\x1b[0m")
	if hasNewline {
		p.Raw("\n")
	}
}

// Finding prints a finding the way that compilers do.
func (p *printer) Finding(f protocol.Finding) {
	switch {
	case f.Path != "" && f.Line > 0:
		p.Printf("%s:%d: ", oneLine(f.Path), f.Line)
	case f.Path != "":
		p.Printf("%s: ", oneLine(f.Path))
	case f.Line > 0:
		p.Printf("line %d: ", f.Line)
	}
	styles := map[protocol.Severity]style{protocol.SeverityError: red, protocol.SeverityWarning: yellow}
	p.Paint(styles[f.Severity], string(f.Severity)+":")
	p.Printf(" %s [%s]\n", oneLine(f.Message), f.Code)
}

// width returns the terminal's number of columns, or 0 if the output is not a terminal.
func (p *printer) width() int {
	width, _, err := term.GetSize(int(p.file.Fd()))
	if err != nil {
		return 0
	}
	return width
}
