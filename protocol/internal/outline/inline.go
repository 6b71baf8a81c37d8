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
	if len(source) > maxInlineBytes || in.spent+len(source) > inlineBudget {
		return nil
	}
	if bytes.Count(source, []byte("[")) > maxBrackets {
		return nil
	}

	in.spent += len(source) + costPerPiece
	return p.Parse(text.NewReader(source))
}

// plain returns a line's text without its inline markup. Past the bounds, the
// markup stays in.
func (in *inlineReader) plain(line string) string {
	if !strings.ContainsAny(line, "*`[\\") {
		return OneLine(line)
	}

	source := []byte(line)
	tree := in.parse(proseParser(), source)
	if tree == nil {
		return OneLine(line)
	}
	return OneLine(string(appendUnescaped(nil, tree, source)))
}

// appendVerbatim appends the text under n as it was typed.
func appendVerbatim(out []byte, n ast.Node, source []byte) []byte {
	if t, ok := n.(*ast.Text); ok {
		return append(out, t.Value(source)...)
	}
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		out = appendVerbatim(out, child, source)
	}
	return out
}

// appendUnescaped appends the text under n, and resolves the backslash escapes
// outside code spans.
func appendUnescaped(out []byte, n ast.Node, source []byte) []byte {
	switch n := n.(type) {
	case *ast.Text:
		return append(out, util.UnescapePunctuations(n.Value(source))...)
	case *ast.CodeSpan:
		return appendVerbatim(out, n, source)
	}
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		out = appendUnescaped(out, child, source)
	}
	return out
}
