package outline

import (
	"bytes"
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
	countKey := parser.NewContextKey()
	lists := boundedContainer{BlockParser: parser.NewListParser(), countKey: countKey}
	quotes := boundedContainer{BlockParser: parser.NewBlockquoteParser(), countKey: countKey}

	return parser.NewParser(parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 100),
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(lists, 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(quotes, 800),
		util.Prioritized(commentsOnly{parser.NewHTMLBlockParser()}, 900),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	))
})

// boundedContainer is a parser of lists or of quotes that opens none past
// maxDepth or maxContainers.
type boundedContainer struct {
	parser.BlockParser
	// countKey is where the parser's context keeps how many have been opened.
	countKey parser.ContextKey
}

func (b boundedContainer) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	opened, _ := pc.Get(b.countKey).(int)
	pastBounds := nodeDepth(parent) > maxDepth || opened >= maxContainers

	// Directly under a list, goldmark's parser opens nothing, but it must still
	// be called to keep its own state right.
	if pastBounds && parent.Kind() != ast.KindList {
		return nil, parser.NoChildren
	}

	node, state := b.BlockParser.Open(parent, reader, pc)
	if node != nil {
		pc.Set(b.countKey, opened+1)
	}
	return node, state
}

// nodeDepth counts n and its ancestors.
func nodeDepth(n ast.Node) int {
	depth := 0
	for ; n != nil; n = n.Parent() {
		depth++
	}
	return depth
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
