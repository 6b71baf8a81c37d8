package protocol

import (
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
)

// Readers look each key file up on disk, so a body cannot name without end.
const (
	maxKeyFiles  = 1000
	maxPathBytes = 1024
)

// pathFinder collects what looks like a path. It errs towards too many, as
// only the disk can tell a folder from a branch name or a URL route.
type pathFinder struct {
	inline *inlineReader
	found  []PathRef
	seen   map[string]bool
	line   int
	// leading is set until the first text of an item or cell has been read.
	// That is where the path is expected, so less evidence is needed.
	leading bool
}

func (f *pathFinder) addRows(rows []row) {
	for _, r := range rows {
		if len(f.found) == maxKeyFiles {
			return
		}
		if r.kind == rowTableHead || hasPlaceholder(r.text) {
			continue
		}
		r.text = withoutGitStatus(r.text)
		f.line, f.leading = r.line, r.kind != rowHeading && (r.starts || r.depth == 0)
		switch r.kind {
		case rowCode:
			f.addProse(r.text)
		case rowTable:
			for _, cell := range cells(r.text) {
				f.addMarkdown(cell)
			}
		default:
			f.addMarkdown(strings.TrimPrefix(strings.TrimPrefix(r.text, "[ ] "), "[x] "))
		}
	}
}

// withoutGitStatus removes what git status and git diff put before a path.
func withoutGitStatus(line string) string {
	for _, word := range []string{"modified:", "new file:", "deleted:", "renamed:"} {
		if rest, ok := strings.CutPrefix(line, word); ok {
			return strings.TrimSpace(rest)
		}
	}
	end := strings.IndexAny(line, " \t")
	if end < 1 || end > 4 {
		return line
	}
	status, rest := strings.TrimRightFunc(line[:end], isDigit), strings.TrimSpace(line[end:])
	first := rest
	if i := strings.IndexAny(rest, " \t"); i >= 0 {
		first = rest[:i]
	}
	if status == "" || len(status) > 2 || strings.Trim(status, "MADRCUT?!") != "" || !hasSeparator(first) && !hasExtension(first) && !isWellKnown(first) {
		return line
	}
	return rest
}

func (f *pathFinder) addMarkdown(line string) {
	for _, tag := range []string{"<code>", "</code>", "<tt>", "</tt>", "<kbd>", "</kbd>"} {
		line = strings.ReplaceAll(line, tag, "`")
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

func (f *pathFinder) addInlines(parent ast.Node, source []byte) {
	var prose []byte
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if n.Kind() == ast.KindText {
			prose = appendText(prose, n, source, false)
			continue
		}
		f.addProse(string(prose))
		prose = prose[:0]
		switch n := n.(type) {
		case *ast.CodeSpan:
			f.addCode(string(appendText(nil, n, source, false)))
		case *ast.Link:
			if !f.addDestination(string(n.Destination)) {
				f.addInlines(n, source)
			}
		case *ast.Image:
			f.addDestination(string(n.Destination))
		}
		f.leading = false
	}
	f.addProse(string(prose))
}

// addDestination adds the target of a link, and reports whether it is a file.
func (f *pathFinder) addDestination(target string) bool {
	target, _, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(target, "file://localhost"), "file://"), "#")
	if decoded, err := url.PathUnescape(target); err == nil {
		target = decoded
	}
	if strings.HasPrefix(target, "/") && isAbsolute(target[1:]) && target[1] != '/' {
		target = target[1:] // file:///C:/app
	}
	return f.add(withoutPosition(target))
}

func (f *pathFinder) addCode(code string) {
	code = withoutGitStatus(strings.TrimSpace(code))
	if from, to, renamed := strings.Cut(code, " -> "); renamed {
		f.addProse(from + " " + to)
		return
	}
	path := withoutPosition(withoutRemark(code))
	words := strings.Fields(path)
	switch {
	case len(words) == 0:
	case len(words) > 1:
		isCommand := slices.ContainsFunc(words[1:], func(w string) bool { return len(w) > 1 && w[0] == '-' || strings.HasPrefix(w, "./") })
		if !isCommand && (hasSeparator(words[0]) || f.leading && (hasExtension(path) || strings.HasSuffix(path, "/"))) {
			f.add(path)
		}
	case hasSeparator(path) || hasExtension(path) || isWellKnown(path):
		f.add(path)
	case f.leading && !strings.ContainsAny(path, "()"):
		f.add(path)
	}
}

// withoutRemark removes what follows the path in "a.ts (lines 3-4)" and
// "a.ts L3", and leaves "Copy (2).txt" and "app/ (old)/a.ts" whole.
func withoutRemark(code string) string {
	for _, opening := range []string{" (", "（", " [", " line", " L", " - ", " — ", " # "} {
		path, remark, found := strings.Cut(code, opening)
		path = strings.TrimRight(path, ", ")
		closed := opening != " L" && (strings.HasSuffix(remark, ")") || strings.HasSuffix(remark, "]"))
		if found && (hasExtension(withoutPosition(path)) || isWellKnown(path) || closed && strings.HasSuffix(path, "/")) {
			return path
		}
	}
	return code
}

func (f *pathFinder) addProse(prose string) {
	if path, rest, ok := cutSpacedPath(prose); ok && f.leading {
		f.add(path)
		prose, f.leading = rest, false
	}
	for word := range strings.FieldsFuncSeq(prose, endsWord) {
		if !strings.ContainsFunc(word, isWordRune) {
			continue
		}
		path := withoutPosition(trimPunctuation(word))
		if hasExtension(path) || isWellKnown(path) || hasSeparator(path) && (f.leading || isClearPath(path)) {
			f.add(path)
		}
		f.leading = false
	}
}

// cutSpacedPath reads "docs/Release Notes.md: its role".
func cutSpacedPath(prose string) (path, rest string, ok bool) {
	path = prose
	for _, separator := range []string{": ", "：", " - ", " — ", " – "} {
		path, _, _ = strings.Cut(path, separator)
	}
	rest = prose[len(path):]
	if len(path) > maxPathBytes {
		return "", "", false
	}
	path = withoutPosition(trimPunctuation(strings.TrimSpace(path)))
	words := strings.Fields(path)
	ok = len(words) > 1 && len(words) <= 5 && hasSeparator(words[0]) && !strings.HasSuffix(words[0], "/") && hasExtension(path) &&
		!strings.ContainsAny(path, ",;(") && !slices.ContainsFunc(words[:len(words)-1], hasExtension)
	return path, rest, ok
}

func endsWord(r rune) bool {
	return unicode.IsSpace(r) || r == '`' || r == '|' || r >= utf8.RuneSelf && strings.ContainsRune("：，。、；（）「」“”—→", r)
}

// trimPunctuation removes the sentence and the emphasis around a bare path.
func trimPunctuation(word string) string {
	word = strings.TrimLeft(strings.TrimRight(word, `.,;:!?"'>`), `"'<`)
	if len(word) > 4 && strings.HasPrefix(word, "**") && strings.HasSuffix(word, "**") {
		word = strings.TrimRight(word[2:len(word)-2], ":")
	}
	if inner, ok := strings.CutPrefix(word, "("); ok && (strings.HasSuffix(inner, ")") || !strings.Contains(inner, ")")) {
		word = inner
	}
	if !strings.Contains(word, "(") {
		word = strings.TrimRight(word, ")")
	}
	return word
}

// withoutPosition removes :10-20, #L3 and, after a file's name, ::symbol.
func withoutPosition(path string) string {
	if i := strings.Index(path, "#L"); i > 0 && isPosition(path[i+1:]) {
		return path[:i]
	}
	drive := 0
	if isAbsolute(path) {
		drive = min(2, len(path))
	}
	if i := strings.IndexByte(path[drive:], ':') + drive; i > drive && (isPosition(path[i+1:]) || hasExtension(path[:i]) && !hasSeparator(path[i:])) {
		return path[:i]
	}
	return path
}

func isPosition(s string) bool {
	return strings.ContainsFunc(s, isDigit) && strings.Trim(s, "0123456789LC:,-–+~ ") == ""
}

func hasSeparator(path string) bool { return strings.ContainsAny(path, `/\`) }

// isClearPath tells "src/auth/" and "./run" from "and/or".
func isClearPath(path string) bool {
	return strings.ContainsAny(path[:1], "/.~") || strings.ContainsAny(path, `*\`) || strings.HasSuffix(path, "/") || strings.Count(path, "/") > 1
}

// hasExtension tells "main.go" and ".env" from "e.g", "1.10" and "http.Client".
func hasExtension(path string) bool {
	dot := strings.LastIndexByte(path, '.')
	if dot < 0 || slices.Contains([]string{"e.g", "i.e", "a.k.a"}, strings.ToLower(path)) {
		return false
	}
	ext := path[dot+1:]
	if strings.HasPrefix(ext, "{") && strings.HasSuffix(ext, "}") {
		return true
	}
	oneCase := ext == strings.ToLower(ext) || ext == strings.ToUpper(ext)
	return len(ext) <= 16 && oneCase && strings.ContainsFunc(ext, unicode.IsLetter) && !strings.HasSuffix(path[:dot], ".") &&
		!strings.ContainsFunc(ext, func(r rune) bool { return r >= utf8.RuneSelf || !isWordRune(r) })
}

func isWellKnown(name string) bool {
	switch name {
	case "Makefile", "Dockerfile", "Containerfile", "Justfile", "justfile", "Gemfile", "Rakefile", "Procfile", "Jenkinsfile", "CODEOWNERS":
		return true
	}
	return false
}

// add keeps path unless it cannot be a file's, and reports which.
func (f *pathFinder) add(path string) bool {
	if local, ok := strings.CutPrefix(path, "file://"); ok && len(path) <= maxPathBytes && !strings.Contains(local, "://") {
		return f.addDestination(path)
	}
	// @lib/a.ts mentions a file, but a folder may also be named @types.
	if mention, ok := strings.CutPrefix(path, "@"); ok && !strings.Contains(mention, "@") &&
		(hasExtension(mention) || isWellKnown(mention) || strings.HasSuffix(mention, "/") || strings.HasPrefix(mention, "./")) && !strings.HasPrefix(mention, "types/") {
		path = mention
	}
	switch {
	case len(path) > maxPathBytes, !strings.ContainsFunc(path, isWordRune), isNothing(path),
		strings.ContainsFunc(path, unicode.IsControl), strings.ContainsAny(path, `<>"|=`),
		strings.Contains(path, "://"), strings.HasPrefix(path, "www."), strings.HasPrefix(path, "mailto:"), path[0] == '-',
		path[0] == '@' && !hasExtension(path): // a package scope
		return false
	}
	if !f.seen[path] && len(f.found) < maxKeyFiles {
		f.seen[path] = true
		f.found = append(f.found, PathRef{Path: path, Line: f.line})
	}
	return true
}
