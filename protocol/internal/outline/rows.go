package outline

import (
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// rowKind says what kind of Markdown block a row is part of.
type rowKind uint8

const (
	rowProse     rowKind = iota
	rowHeading           // a heading outside quotes
	rowCode              // a line of a code block
	rowTableHead         // a table's header, or the delimiter row under it
	rowTable             // any other row of a table
)

// row is a line of the body that holds text, as the block parser sees it.
type row struct {
	// text lacks indentation and the marks of headings, lists and quotes.
	text string
	// line counts from 1.
	line int
	// level is that of a heading, from 1 to 6.
	level int
	// depth is the number of lists around the row.
	depth int
	kind  rowKind
	// startsBlock is set on the first row of a Markdown block.
	startsBlock bool
	// startsItem is set on the first row of a list item.
	startsItem bool
	// atMargin is set if nothing stands before the text on its line.
	atMargin bool
	// quoted is set inside a block quote.
	quoted bool
}

// readRows returns the rows of a body, in order.
func readRows(body string) []row {
	// Text copied from a terminal has colour codes. From a web page, it has no-break spaces, also after # and -.
	body = strings.ReplaceAll(colourCode().ReplaceAllString(body, ""), "\u00a0", " ")

	f := flattener{body: body, line: 1, rows: make([]row, 0, strings.Count(body, "\n")+1)}
	f.addChildren(blockParser().Parse(text.NewReader([]byte(body))), row{})
	return f.rows
}

var colourCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;]*m") })

// flattener turns goldmark's tree of blocks into rows.
type flattener struct {
	body string
	rows []row
	// line is the number of the last row's line, and lineStart is its offset in body.
	line      int
	lineStart int
}

// addChildren adds the rows under parent. Each takes its depth, and whether it
// is quoted, from outer.
func (f *flattener) addChildren(parent ast.Node, outer row) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		r := outer
		r.startsItem = parent.Kind() == ast.KindListItem && n == parent.FirstChild()

		switch n := n.(type) {
		case *ast.Heading:
			// Whoever writes several lines over a --- means a paragraph and a rule.
			if n.Lines().Len() == 1 && !r.quoted {
				r.kind = rowHeading
				r.level = n.Level
			}
			f.addLines(n, r)
		case *ast.Paragraph, *ast.TextBlock:
			start := len(f.rows)
			f.addLines(n, r)
			markTable(f.rows[start:])
		case *ast.FencedCodeBlock, *ast.CodeBlock:
			r.kind = rowCode
			f.addLines(n, r)
		case *ast.List:
			r.depth++
			f.addChildren(n, r)
		case *ast.ListItem:
			f.addChildren(n, r)
		case *ast.Blockquote:
			r.quoted = true
			f.addChildren(n, r)
		}
	}
}

// addLines adds a copy of r for each line of the block n that is not blank.
func (f *flattener) addLines(n ast.Node, r row) {
	r.startsBlock = true
	for i := range n.Lines().Len() {
		segment := n.Lines().At(i)
		r.text = strings.TrimSpace(f.body[segment.Start:segment.Stop])
		if r.text == "" || segment.Start < f.lineStart {
			continue
		}

		skipped := f.body[f.lineStart:segment.Start]
		f.line += strings.Count(skipped, "\n")
		f.lineStart += strings.LastIndexByte(skipped, '\n') + 1

		r.line = f.line
		r.atMargin = segment.Start == f.lineStart
		f.rows = append(f.rows, r)

		r.startsBlock = false
		r.startsItem = false
	}
}

// headingStack holds what the headings above a row say. The element n is that of the
// innermost heading of the level n or higher, so the last is that of the row itself.
type headingStack[T any] [7]T

// begin notes a heading of the given level, from 1 to 6, and ends the deeper ones.
func (s *headingStack[T]) begin(level int, says T) {
	for ; level < len(s); level++ {
		s[level] = says
	}
}

// end ends the headings of the given level and the deeper ones.
func (s *headingStack[T]) end(level int) { s.begin(level, s[level-1]) }

func (s *headingStack[T]) innermost() T { return s[len(s)-1] }
