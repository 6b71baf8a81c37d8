package outline

import (
	"slices"
	"strings"
	"unicode"
)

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
