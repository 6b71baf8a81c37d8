package outline

import (
	"net/url"
	"slices"
	"strings"
	"unicode"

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

// canBePath rules out URLs, flags, package scopes, words for "none", and text
// with characters that no path is likely to have.
func canBePath(text string) bool {
	if len(text) > maxPathBytes || !strings.ContainsFunc(text, IsWordRune) || saysNothing(text) {
		return false
	}
	if strings.ContainsFunc(text, unicode.IsControl) || strings.ContainsAny(text, `<>"|=`) {
		return false
	}

	isURL := strings.Contains(text, "://") || HasAnyPrefix(text, addressPrefixes...)
	isFlag := strings.HasPrefix(text, "-")
	isPackageScope := strings.HasPrefix(text, "@") && !hasExtension(text)
	return !isURL && !isFlag && !isPackageScope
}

func hasSeparator(path string) bool { return strings.ContainsAny(path, `/\`) }

// isClearPath tells "src/auth/" and "./run" from "and/or". The text must have a separator.
func isClearPath(text string) bool {
	startsLikePath := strings.ContainsAny(text[:1], "/.~")
	isGlobOrWindows := strings.ContainsAny(text, `*\`)
	return startsLikePath || isGlobOrWindows || strings.HasSuffix(text, "/") || strings.Count(text, "/") > 1
}

// isFileName reports whether text has an extension, or is a well-known name that needs none.
func isFileName(text string) bool {
	return hasExtension(text) || slices.Contains(wellKnownFiles, text)
}

// hasExtension tells "main.go", ".env" and "a.{c,h}" from "e.g", "1.10" and "http.Client".
// An extension is a few ASCII letters and digits, with at least one letter, and all in one case.
func hasExtension(path string) bool {
	const maxExtensionBytes = 16

	dot := strings.LastIndexByte(path, '.')
	if dot < 0 || slices.Contains(abbreviations, strings.ToLower(path)) {
		return false
	}

	extension := path[dot+1:]
	if strings.HasPrefix(extension, "{") && strings.HasSuffix(extension, "}") {
		return true
	}
	followsEllipsis := strings.HasSuffix(path[:dot], ".")
	isPlain := !strings.ContainsFunc(extension, func(r rune) bool { return !isASCII(r) || !IsWordRune(r) })
	hasOneCase := strings.ContainsFunc(extension, unicode.IsLower) != strings.ContainsFunc(extension, unicode.IsUpper)
	return !followsEllipsis && len(extension) <= maxExtensionBytes && isPlain && hasOneCase
}

// cutSpacedPath reads a bare path with spaces in it from the start of prose, as in "docs/Release
// Notes.md: its role". The first word must lead into a folder, and only the last may have an extension.
func cutSpacedPath(prose string) (path, rest string, ok bool) {
	const maxWords = 5

	head := prose
	for _, separator := range pathRoleSeparators {
		head, _, _ = strings.Cut(head, separator)
	}
	path = withoutPosition(trimPunctuation(strings.TrimSpace(head)))
	words := strings.Fields(path)
	if len(head) > maxPathBytes || len(words) < 2 || len(words) > maxWords || strings.ContainsAny(path, ",;(") {
		return "", "", false
	}

	leadsIntoFolder := hasSeparator(words[0]) && !strings.HasSuffix(words[0], "/")
	ok = leadsIntoFolder && hasExtension(path) && !slices.ContainsFunc(words[:len(words)-1], hasExtension)
	return path, prose[len(head):], ok
}

// endsWord reports whether r stands between the words of prose, and so is never
// part of a bare path.
func endsWord(r rune) bool {
	return unicode.IsSpace(r) || r == '`' || r == '|' || !isASCII(r) && strings.ContainsRune(widePunctuation, r)
}

// withoutGitStatus removes what git status and git diff put before a path, such
// as "modified:" or "M".
func withoutGitStatus(line string) string {
	for _, word := range gitStatusWords {
		if rest, ok := strings.CutPrefix(line, word); ok {
			return strings.TrimSpace(rest)
		}
	}

	// A score may follow the one or two letters, as in "R100".
	code, rest := cutWord(line)
	letters := strings.TrimRight(code, Digits)
	isCode := len(code) <= len("R100") && letters != "" && len(letters) <= 2 && OnlyOf(letters, gitStatusLetters)

	// "A" may also begin a sentence, so a path must follow.
	if path, _ := cutWord(rest); isCode && (hasSeparator(path) || isFileName(path)) {
		return rest
	}
	return line
}

// cutWord splits text at its first space or tab, and trims the rest.
func cutWord(text string) (word, rest string) {
	end := strings.IndexAny(text, " \t")
	if end < 0 {
		return text, ""
	}
	return text[:end], strings.TrimSpace(text[end:])
}

// withoutRemark removes what follows the path in "a.ts (lines 3-4)" and
// "a.ts L3", and leaves "Copy (2).txt" and "app/ (old)/a.ts" whole.
func withoutRemark(code string) string {
	for _, opening := range remarkOpenings {
		path, remark, found := strings.Cut(code, opening)
		if !found {
			continue
		}
		path = strings.TrimRight(path, ", ")

		followsFile := hasExtension(withoutPosition(path)) || slices.Contains(wellKnownFiles, path)
		endsInBracket := strings.HasSuffix(remark, ")") || strings.HasSuffix(remark, "]")
		followsFolder := strings.HasSuffix(path, "/") && endsInBracket && opening != lineNumberOpening
		if followsFile || followsFolder {
			return path
		}
	}
	return code
}

// trimPunctuation removes the sentence, the emphasis and the brackets around a
// bare path. Brackets within the path stay, as in "(auth)/page.tsx".
func trimPunctuation(word string) string {
	word = strings.TrimRight(word, `.,;:!?"'>`)
	word = strings.TrimLeft(word, `"'<`)

	inner, opensBold := strings.CutPrefix(word, boldMark)
	inner, closesBold := strings.CutSuffix(inner, boldMark)
	if opensBold && closesBold && inner != "" {
		word = strings.TrimRight(inner, ":")
	}

	closesWithinPath := strings.Contains(word, ")") && !strings.HasSuffix(word, ")")
	if !closesWithinPath {
		word = strings.TrimPrefix(word, "(")
	}
	if !strings.Contains(word, "(") {
		word = strings.TrimRight(word, ")")
	}
	return word
}

// withoutPosition removes ":10-20", "#L3" and, after a file's name, "::symbol".
func withoutPosition(path string) string {
	anchor := strings.Index(path, "#L")
	if anchor > 0 && isPosition(path[anchor+1:]) {
		return path[:anchor]
	}

	// The colon after a drive letter begins no position.
	start := 0
	if IsAbsolutePath(path) {
		start = min(len("C:"), len(path))
	}
	name, suffix, found := strings.Cut(path[start:], ":")
	if !found || name == "" {
		return path
	}

	file := path[:start+len(name)]
	if isPosition(suffix) || hasExtension(file) && !hasSeparator(suffix) {
		return file
	}
	return path
}

// isPosition recognises lines and columns, such as "6-7,20-31" or "L3C5".
func isPosition(text string) bool {
	return strings.ContainsAny(text, Digits) && OnlyOf(text, Digits+"LC:,-–+~ ")
}

// withoutMentionSign removes the @ by which a chat client mentions a file, as in
// "@lib/a.ts". It leaves the @ of a package or of the folder @types.
func withoutMentionSign(text string) string {
	path, ok := strings.CutPrefix(text, "@")
	isPackage := strings.Contains(path, "@") || strings.HasPrefix(path, "types/")
	if ok && !isPackage && (isFileName(path) || strings.HasSuffix(path, "/") || strings.HasPrefix(path, "./")) {
		return path
	}
	return text
}
