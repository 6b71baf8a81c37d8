package outline

import (
	"net/url"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
)

// Readers look each key file up on disk, so their number and size are bounded.
const (
	maxKeyFiles  = 1000
	maxPathBytes = 1024
)

// PathRef is a path that a body names, with the line that first names it.
type PathRef struct {
	Path string
	Line int
}

// KeyFiles returns what looks like a path in the Key Files sections or, if there is
// none, in any code span. It errs towards too many, as only the disk can tell a folder
// from the name of a branch or a URL's route.
func (b *Body) KeyFiles() []PathRef {
	f := pathFinder{inline: &b.inline, seen: map[string]bool{}}
	sections := b.named(keyFiles)
	add := f.addRow
	if len(sections) == 0 {
		sections = b.Sections
		add = f.addMentions
	}

	for _, section := range sections {
		for _, r := range section.rows {
			if r.kind != rowTableHead && !hasPlaceholder(r.text) {
				f.line = r.line
				add(r)
			}
		}
	}
	return f.found
}

// pathFinder collects the paths in rows.
type pathFinder struct {
	inline *inlineReader
	found  []PathRef
	seen   map[string]bool
	// line is that of the row being read.
	line int
	// expectsPath is set until the first text of an item or a line has been
	// read. That is where a path is expected, so less evidence is needed.
	expectsPath bool
}

// addRow adds the paths in a row under Key Files.
func (f *pathFinder) addRow(r row) {
	f.expectsPath = r.kind != rowHeading && (r.startsBlock || r.depth == 0)

	text := withoutGitStatus(r.text)
	switch r.kind {
	case rowCode:
		f.addProse(text)
	case rowTable:
		for _, cell := range splitCells(text) {
			f.addMarkdown(cell)
		}
	default:
		text = strings.TrimPrefix(text, "[ ] ")
		text = strings.TrimPrefix(text, "[x] ")
		f.addMarkdown(text)
	}
}

// addMentions adds the paths in the code spans of a row of ordinary notes.
func (f *pathFinder) addMentions(r row) {
	pieces := strings.Split(r.text, "`")
	for i := 1; i < len(pieces)-1 && r.kind != rowCode; i += 2 {
		f.addCodeSpan(pieces[i])
	}
}

// addMarkdown adds the paths in a line that may have code spans and links.
func (f *pathFinder) addMarkdown(line string) {
	for _, codeTag := range htmlCodeTags {
		line = strings.ReplaceAll(line, codeTag, "`")
	}
	line = strings.ReplaceAll(line, "<br>", " ")

	if strings.Contains(line, "`") || strings.Contains(line, "](") {
		source := []byte(line)
		if tree := f.inline.parse(pathParser(), source); tree != nil && tree.HasChildren() {
			f.addInlines(tree.FirstChild(), source)
			return
		}
	}
	f.addProse(line)
}

// addInlines adds the paths in the children of a paragraph or a link.
func (f *pathFinder) addInlines(node ast.Node, source []byte) {
	// The parser may cut one stretch of prose into several nodes.
	var prose []byte
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		if text, ok := child.(*ast.Text); ok {
			prose = append(prose, text.Value(source)...)
			continue
		}
		f.addProse(string(prose))
		prose = prose[:0]

		switch child := child.(type) {
		case *ast.CodeSpan:
			f.addCodeSpan(string(appendText(nil, child, source)))
		case *ast.Link:
			if !f.addURL(string(child.Destination)) {
				f.addInlines(child, source)
			}
		case *ast.Image:
			f.addURL(string(child.Destination))
		}
		f.expectsPath = false
	}
	f.addProse(string(prose))
}

// addURL adds the file that a link or a file:// URL leads to, and reports
// whether it leads to one.
func (f *pathFinder) addURL(target string) bool {
	target = strings.TrimPrefix(target, "file://localhost")
	target = strings.TrimPrefix(target, "file://")
	target, _, _ = strings.Cut(target, "#")
	if decoded, err := url.PathUnescape(target); err == nil {
		target = decoded
	}

	// In file:///C:/app, the slash before the drive is not part of the path.
	rest, hasSlash := strings.CutPrefix(target, "/")
	if hasSlash && IsAbsolutePath(rest) && !strings.HasPrefix(rest, "/") {
		target = rest
	}
	return f.add(withoutPosition(target))
}

// addCodeSpan adds the path that the text of a code span is, or both paths of a rename.
func (f *pathFinder) addCodeSpan(code string) {
	code = withoutGitStatus(strings.TrimSpace(code))
	if from, to, renamed := strings.Cut(code, " -> "); renamed {
		f.addProse(from + " " + to)
	} else if path := withoutPosition(withoutRemark(code)); f.isPathInCode(path) {
		f.add(path)
	}
}

// isPathInCode tells a path in a code span from a command or a function call.
func (f *pathFinder) isPathInCode(code string) bool {
	words := strings.Fields(code)
	if len(words) <= 1 {
		return hasSeparator(code) || isFileName(code) || f.expectsPath && !strings.ContainsAny(code, "()")
	}

	// A flag, or an argument such as "./...", shows a command.
	isArgument := func(word string) bool { return word != "-" && HasAnyPrefix(word, "-", "./") }
	if slices.ContainsFunc(words[1:], isArgument) {
		return false
	}
	endsLikePath := hasExtension(code) || strings.HasSuffix(code, "/")
	return hasSeparator(words[0]) || f.expectsPath && endsLikePath
}

// addProse adds the paths in text that has no markup.
func (f *pathFinder) addProse(prose string) {
	if path, rest, ok := cutSpacedPath(prose); ok && f.expectsPath {
		f.add(path)
		f.expectsPath = false
		prose = rest
	}

	for word := range strings.FieldsFuncSeq(prose, endsWord) {
		if !strings.ContainsFunc(word, IsWordRune) {
			continue
		}
		path := withoutPosition(trimPunctuation(word))
		if isFileName(path) || hasSeparator(path) && (f.expectsPath || isClearPath(path)) {
			f.add(path)
		}
		f.expectsPath = false
	}
}

// add keeps path, unless it is already kept or there are too many. It returns
// false if path cannot be that of a file.
func (f *pathFinder) add(path string) bool {
	rest, isURL := strings.CutPrefix(path, "file://")
	if isURL && len(path) <= maxPathBytes && !strings.Contains(rest, "://") {
		return f.addURL(path)
	}
	path = withoutMentionSign(path)
	if !canBePath(path) {
		return false
	}

	if !f.seen[path] && len(f.found) < maxKeyFiles {
		f.seen[path] = true
		f.found = append(f.found, PathRef{Path: path, Line: f.line})
	}
	return true
}
