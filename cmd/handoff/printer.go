package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"

	"github.com/handoff/handoff/protocol"
)

// printer writes text for people. Snapshots are untrusted, so it shows control
// characters as escapes, also in a pipe, which may end at a terminal too.
type printer struct {
	w                *bufio.Writer
	file             *os.File
	terminal, colour bool
}

// A style is an SGR parameter.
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
	p := &printer{w: bufio.NewWriterSize(f, 32<<10), file: f, terminal: isTerminal(f)}
	p.colour = p.terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && enableColour(f)
	return p
}

// Flush writes what is buffered, and returns the first error of any write.
func (p *printer) Flush() error { return p.w.Flush() }

// Raw writes text as it is.
func (p *printer) Raw(text string) { _, _ = p.w.WriteString(text) }

// Exact writes text as it is to a file or a pipe, where every byte may matter,
// and as Print does to a terminal.
func (p *printer) Exact(s style, text string) {
	if p.terminal {
		p.Paint(s, strings.ReplaceAll(text, "\r\n", "\n"))
	} else {
		p.Raw(text)
	}
}

func (p *printer) Print(text string) { p.Raw(escape(strings.ToValidUTF8(text, "\ufffd"), `\x%02x`)) }

func (p *printer) Printf(format string, args ...any) { p.Print(fmt.Sprintf(format, args...)) }

func (p *printer) Paint(s style, text string) {
	if !p.colour || s == plain {
		p.Print(text)
		return
	}
	line, ended := strings.CutSuffix(text, "\n")
	p.Raw("\x1b[" + string(s) + "m")
	p.Print(line)
	if p.Raw("\x1b[0m"); ended {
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
	p.Paint(map[protocol.Severity]style{protocol.SeverityError: red, protocol.SeverityWarning: yellow}[f.Severity], string(f.Severity)+":")
	p.Printf(" %s [%s]\n", oneLine(f.Message), f.Code)
}

// width is the terminal's, or 0 if the output is not one.
func (p *printer) width() int {
	width, _, err := term.GetSize(int(p.file.Fd()))
	if err != nil {
		return 0
	}
	return width
}

func oneLine(text string) string { return strings.NewReplacer("\n", " ", "\t", " ").Replace(text) }

// escape rewrites the characters that a terminal would obey, and those that
// reorder text, with format.
func escape(text, format string) string {
	obeyed := func(r rune) bool {
		return (unicode.IsControl(r) && r != '\n' && r != '\t') || (r >= 0x202a && r <= 0x202e) || (r >= 0x2066 && r <= 0x2069)
	}
	if !strings.ContainsFunc(text, obeyed) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if obeyed(r) {
			fmt.Fprintf(&b, format, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
