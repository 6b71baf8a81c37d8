package protocol

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// goldmark takes quadratic time on deep nesting and on some inline syntax, and
// memory by the node. Past these bounds, markup is read as plain text.
const (
	maxDepth      = 12        // block nodes; a list level takes two
	maxContainers = 10000     // lists and quotes in a body
	maxCells      = 64        // in a table row
	maxInline     = 2 << 10   // bytes of one piece of inline text
	maxBrackets   = 32        // the [ in one such piece
	inlineBudget  = 128 << 10 // bytes of inline text in a body
)

type rowKind int

const (
	rowProse rowKind = iota
	rowHeading
	rowCode
	rowTableHead // the header or the delimiter row
	rowTable
)

// row is a line of the body that holds text, as the block parser sees it.
type row struct {
	kind rowKind
	// text lacks indentation and the marks of headings, lists and quotes.
	text string
	// line counts from 1.
	line int
	// level is a heading's, and depth the number of lists around the row.
	level, depth int
	// starts is set on the first row of a block, bullet on that of a list item.
	starts, bullet bool
	// flush is set if nothing stands before the text on its line.
	flush  bool
	quoted bool
}

var blockParser = sync.OnceValue(func() parser.Parser {
	containers := parser.NewContextKey()
	return parser.NewParser(parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 100),
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(boundedContainer{parser.NewListParser(), containers}, 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(boundedContainer{parser.NewBlockquoteParser(), containers}, 800),
		util.Prioritized(commentsOnly{parser.NewHTMLBlockParser()}, 900),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	))
})

// boundedContainer opens no list or quote past maxDepth or maxContainers.
type boundedContainer struct {
	parser.BlockParser
	count parser.ContextKey
}

func (b boundedContainer) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	opened, _ := pc.Get(b.count).(int)
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	// Under a list, the call opens nothing, but keeps the list parser's state.
	if parent.Kind() != ast.KindList && (depth > maxDepth || opened >= maxContainers) {
		return nil, parser.NoChildren
	}
	node, state := b.BlockParser.Open(parent, reader, pc)
	if node != nil {
		pc.Set(b.count, opened+1)
	}
	return node, state
}

// commentsOnly reads no HTML but comments, so that the Markdown between
// <goal> and </goal> is still parsed.
type commentsOnly struct{ parser.BlockParser }

func (c commentsOnly) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if line, _ := reader.PeekLine(); !bytes.HasPrefix(bytes.TrimLeft(line, " "), []byte("<!--")) {
		return nil, parser.NoChildren
	}
	return c.BlockParser.Open(parent, reader, pc)
}

// flattener turns a block tree into rows.
type flattener struct {
	body string
	rows []row
	// line is that of the last row, and offset is where that line starts.
	line, offset int
}

// readRows parses the blocks of body, and none of its inline syntax.
func readRows(body string) []row {
	// Text copied from a web page has no-break spaces, also after # and -.
	body = strings.ReplaceAll(body, "\u00a0", " ")
	f := flattener{body: body, line: 1, rows: make([]row, 0, strings.Count(body, "\n")+1)}
	f.addChildren(blockParser().Parse(text.NewReader([]byte(body))), row{})
	return f.rows
}

func (f *flattener) addChildren(parent ast.Node, within row) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		r := within
		r.bullet = parent.Kind() == ast.KindListItem && n == parent.FirstChild()
		switch n := n.(type) {
		case *ast.Heading:
			// Several lines over a --- are a paragraph and a rule, to their writer.
			if n.Lines().Len() == 1 && !r.quoted {
				r.kind, r.level = rowHeading, n.Level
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

func (f *flattener) addLines(n ast.Node, r row) {
	r.starts = true
	for i := range n.Lines().Len() {
		segment := n.Lines().At(i)
		if r.text = strings.TrimSpace(f.body[segment.Start:segment.Stop]); r.text == "" || segment.Start < f.offset {
			continue
		}
		skipped := f.body[f.offset:segment.Start]
		f.line += strings.Count(skipped, "\n")
		f.offset += strings.LastIndexByte(skipped, '\n') + 1
		r.line, r.flush = f.line, f.offset == segment.Start
		f.rows = append(f.rows, r)
		r.starts, r.bullet = false, false
	}
}

// markTable finds a table among the rows of a paragraph. goldmark's own table
// parser pads every row to the header's width, which takes quadratic memory.
func markTable(rows []row) {
	for i := 1; i < len(rows); i++ {
		if !strings.Contains(rows[i].text, "|") {
			continue
		}
		switch {
		case rows[i-1].kind != rowProse:
			rows[i].kind, rows[i].starts = rowTable, true
		case strings.Trim(rows[i].text, "|:- \t") == "" && strings.Contains(rows[i].text, "-"):
			rows[i-1].kind, rows[i].kind = rowTableHead, rowTableHead
		}
	}
}

// cells returns the cells of a table row that are not empty.
func cells(line string) []string {
	return slices.DeleteFunc(allCells(line), func(cell string) bool { return cell == "" })
}

// allCells returns the cells of a table row. Past maxCells, the rest of the row
// is one cell.
func allCells(line string) []string {
	var found []string
	line = strings.TrimPrefix(line, "|")
	start := 0
	for i := 0; i <= len(line); i++ {
		if i < len(line) && (line[i] != '|' || len(found) == maxCells || i > 0 && line[i-1] == '\\') {
			continue
		}
		found = append(found, strings.TrimSpace(line[start:i]))
		start = i + 1
	}
	return found
}

// starsOnly leaves _ alone, which in a handoff is far more often part of a
// name, such as __init__.py, than emphasis.
type starsOnly struct{ parser.InlineParser }

func (starsOnly) Trigger() []byte { return []byte{'*'} }

func newInlineParser(more ...util.PrioritizedValue) parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 100)),
		parser.WithInlineParsers(slices.Concat(more, []util.PrioritizedValue{
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized(parser.NewLinkParser(), 200),
		})...),
	)
}

var (
	proseParser = sync.OnceValue(func() parser.Parser {
		return newInlineParser(util.Prioritized(starsOnly{parser.NewEmphasisParser()}, 300))
	})
	// pathParser knows no emphasis, so that globs keep their stars.
	pathParser = sync.OnceValue(func() parser.Parser { return newInlineParser() })
)

// inlineReader parses the inline syntax of one body within a budget.
type inlineReader struct{ spent int }

// parse returns the tree of one line, or nil if the budget does not allow it.
func (in *inlineReader) parse(p parser.Parser, source []byte) ast.Node {
	if len(source) > maxInline || in.spent+len(source) > inlineBudget || bytes.Count(source, []byte("[")) > maxBrackets {
		return nil
	}
	in.spent += len(source) + 16 // each call has a cost of its own
	return p.Parse(text.NewReader(source))
}

// plain returns a line's text without its inline markup.
func (in *inlineReader) plain(line string) string {
	if !strings.ContainsAny(line, "*`[\\") {
		return oneLine(line)
	}
	source := []byte(line)
	tree := in.parse(proseParser(), source)
	if tree == nil {
		return oneLine(line)
	}
	return oneLine(string(appendText(nil, tree, source, true)))
}

// appendText appends the text under n. Outside code spans, it resolves
// backslash escapes if unescape is set.
func appendText(out []byte, n ast.Node, source []byte, unescape bool) []byte {
	if t, ok := n.(*ast.Text); ok {
		if unescape {
			return append(out, util.UnescapePunctuations(t.Value(source))...)
		}
		return append(out, t.Value(source)...)
	}
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		out = appendText(out, child, source, unescape && n.Kind() != ast.KindCodeSpan)
	}
	return out
}
