package outline

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// goldmark takes quadratic time on deep nesting, and memory for every node.
// Past these bounds, the marks of a list or a quote are read as plain text.
const (
	maxDepth      = 12    // nested block nodes; a level of a list takes two
	maxContainers = 10000 // lists and quotes in a body
)

// blockParser parses the blocks of CommonMark, and none of its inline syntax.
// The priorities are goldmark's defaults.
var blockParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 100),
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(boundedContainer{parser.NewListParser()}, 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(boundedContainer{parser.NewBlockquoteParser()}, 800),
		util.Prioritized(commentsOnly{parser.NewHTMLBlockParser()}, 900),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	))
})

// boundedContainer is a parser of lists or of quotes that opens none past
// maxDepth or maxContainers.
type boundedContainer struct{ parser.BlockParser }

// countKey is where the parser's context keeps how many lists and quotes have been opened.
var countKey = parser.NewContextKey()

func (b boundedContainer) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	opened, _ := pc.Get(countKey).(int)
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}

	// Directly under a list, goldmark's parser opens nothing, but it must still
	// be called to keep its own state right.
	if (depth > maxDepth || opened >= maxContainers) && parent.Kind() != ast.KindList {
		return nil, parser.NoChildren
	}

	node, state := b.BlockParser.Open(parent, reader, pc)
	if node != nil {
		pc.Set(countKey, opened+1)
	}
	return node, state
}

// commentsOnly is a parser of HTML blocks that reads only comments, so that the
// Markdown between <goal> and </goal> is still parsed.
type commentsOnly struct{ parser.BlockParser }

func (c commentsOnly) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	if !bytes.HasPrefix(bytes.TrimLeft(line, " "), []byte("<!--")) {
		return nil, parser.NoChildren
	}
	return c.BlockParser.Open(parent, reader, pc)
}

// goldmark takes quadratic time on some inline syntax. Past these bounds, that
// syntax is read as plain text.
const (
	maxInlineBytes = 2 << 10   // in one piece of inline text
	maxBrackets    = 32        // the [ in one such piece
	inlineBudget   = 128 << 10 // bytes of inline text in a body
	costPerPiece   = 16        // bytes charged to the budget for starting the parser
)

var (
	// proseParser reads code spans, links and emphasis.
	proseParser = sync.OnceValue(func() parser.Parser {
		return newInlineParser(util.Prioritized(starsOnly{parser.NewEmphasisParser()}, 300))
	})
	// pathParser reads no emphasis, so that globs keep their stars.
	pathParser = sync.OnceValue(func() parser.Parser { return newInlineParser() })
)

// newInlineParser returns a parser of one paragraph, with its code spans, its
// links and whatever the further inline parsers read.
func newInlineParser(further ...util.PrioritizedValue) parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 100)),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized(parser.NewLinkParser(), 200),
		),
		parser.WithInlineParsers(further...),
	)
}

// starsOnly is a parser of emphasis that leaves _ alone. In a handoff, that is
// far more often part of a name, such as __init__.py.
type starsOnly struct{ parser.InlineParser }

func (starsOnly) Trigger() []byte { return []byte{'*'} }

// inlineReader parses the inline syntax of one body, until inlineBudget is spent.
type inlineReader struct{ spent int }

// parse returns the tree of one line, or nil if the bounds do not allow it.
func (in *inlineReader) parse(p parser.Parser, source []byte) ast.Node {
	isTooLong := len(source) > maxInlineBytes || in.spent+len(source) > inlineBudget
	if isTooLong || bytes.Count(source, []byte("[")) > maxBrackets {
		return nil
	}
	in.spent += len(source) + costPerPiece
	return p.Parse(text.NewReader(source))
}

// plain returns a line's text without its inline markup. Past the bounds, the
// markup stays in.
func (in *inlineReader) plain(line string) string {
	// A line without markup is not charged to the budget.
	if strings.ContainsAny(line, "*`[\\") {
		source := []byte(line)
		if tree := in.parse(proseParser(), source); tree != nil {
			line = string(appendText(nil, tree, source))
		}
	}
	return OneLine(line)
}

// appendText appends the text under n, and resolves the backslash escapes outside code spans.
func appendText(out []byte, n ast.Node, source []byte) []byte {
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		switch t, isText := child.(*ast.Text); {
		case !isText:
			out = appendText(out, child, source)
		case n.Kind() == ast.KindCodeSpan:
			out = append(out, t.Value(source)...)
		default:
			out = append(out, util.UnescapePunctuations(t.Value(source))...)
		}
	}
	return out
}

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
