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

// findKeyFiles returns what looks like a path in the Key Files sections or, if there is
// none, in any code span. It errs towards too many, as only the disk can tell a folder
// from the name of a branch or a URL's route.
func findKeyFiles(sections []Section, inline *inlineReader) []PathRef {
	f := pathFinder{inline: inline, seen: map[string]bool{}}
	f.onlyCode = !slices.ContainsFunc(sections, func(s Section) bool { return s.Name == keyFiles })
	for _, section := range sections {
		if section.Name != keyFiles && !f.onlyCode {
			continue
		}

		for _, r := range section.rows {
			if len(f.found) == maxKeyFiles {
				return f.found
			}
			f.addRow(r)
		}
	}
	return f.found
}

// pathFinder collects the paths in rows.
type pathFinder struct {
	inline *inlineReader
	found  []PathRef
	seen   map[string]bool
	// onlyCode is set if the rows are ordinary notes, of which only the code spans count.
	onlyCode bool
	// line is that of the row being read.
	line int
	// expectsPath is set until the first text of an item or a line has been
	// read. That is where a path is expected, so less evidence is needed.
	expectsPath bool
}

func (f *pathFinder) addRow(r row) {
	if r.kind == rowTableHead || hasPlaceholder(r.text) {
		return
	}
	f.line = r.line
	if f.onlyCode {
		f.addMentions(r)
		return
	}
	f.expectsPath = r.kind != rowHeading && (r.startsBlock || r.depth == 0)

	text := withoutGitStatus(r.text)
	switch r.kind {
	case rowCode:
		f.addProse(text)
	case rowTable:
		for _, cell := range filledCells(text) {
			f.addMarkdown(cell)
		}
	default:
		text = strings.TrimPrefix(text, "[ ] ")
		text = strings.TrimPrefix(text, "[x] ")
		f.addMarkdown(text)
	}
}

// addMentions adds the paths in the code spans of a row.
func (f *pathFinder) addMentions(r row) {
	if r.kind == rowCode {
		return
	}
	for _, rest, opened := strings.Cut(r.text, "`"); opened; _, rest, opened = strings.Cut(rest, "`") {
		code, after, closed := strings.Cut(rest, "`")
		if closed {
			f.addCodeSpan(code)
		}
		rest = after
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
		tree := f.inline.parse(pathParser(), source)
		if tree != nil && tree.HasChildren() {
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
		if child.Kind() == ast.KindText {
			prose = appendVerbatim(prose, child, source)
			continue
		}
		f.addProse(string(prose))
		prose = prose[:0]

		switch child := child.(type) {
		case *ast.CodeSpan:
			f.addCodeSpan(string(appendVerbatim(nil, child, source)))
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
		return
	}

	path := withoutPosition(withoutRemark(code))
	if f.isPathInCode(path) {
		f.add(path)
	}
}

// isPathInCode tells a path in a code span from a command or a function call.
func (f *pathFinder) isPathInCode(code string) bool {
	words := strings.Fields(code)
	if len(words) == 0 {
		return false
	}
	if len(words) == 1 {
		return hasSeparator(code) || isFileName(code) || f.expectsPath && !strings.ContainsAny(code, "()")
	}

	if slices.ContainsFunc(words[1:], isCommandArgument) {
		return false
	}
	endsLikePath := hasExtension(code) || strings.HasSuffix(code, "/")
	return hasSeparator(words[0]) || f.expectsPath && endsLikePath
}

// addProse adds the paths in text that has no markup.
func (f *pathFinder) addProse(prose string) {
	if f.expectsPath {
		if path, rest, ok := cutSpacedPath(prose); ok {
			f.add(path)
			f.expectsPath = false
			prose = rest
		}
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
	if isFileURL(path) {
		return f.addURL(path)
	}
	path = withoutMentionSign(path)
	if f.seen[path] {
		return true
	}
	if !canBePath(path) {
		return false
	}

	if len(f.found) < maxKeyFiles {
		f.seen[path] = true
		f.found = append(f.found, PathRef{Path: path, Line: f.line})
	}
	return true
}
