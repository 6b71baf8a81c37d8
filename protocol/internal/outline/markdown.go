package outline

import (
	"bytes"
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
