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

	isURL := strings.Contains(text, "://") || hasAnyPrefix(text, addressPrefixes)
	isFlag := strings.HasPrefix(text, "-")
	isPackageScope := strings.HasPrefix(text, "@") && !hasExtension(text)
	return !isURL && !isFlag && !isPackageScope
}

// isFileURL reports whether text is one file:// URL, of a length that a path may have.
func isFileURL(text string) bool {
	rest, ok := strings.CutPrefix(text, "file://")
	return ok && len(text) <= maxPathBytes && !strings.Contains(rest, "://")
}

// isCommandArgument reports whether a word is a flag, or an argument such as "./...".
func isCommandArgument(word string) bool {
	isFlag := len(word) > 1 && word[0] == '-'
	return isFlag || strings.HasPrefix(word, "./")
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
func hasExtension(path string) bool {
	dot := strings.LastIndexByte(path, '.')
	if dot < 0 || slices.Contains(abbreviations, strings.ToLower(path)) {
		return false
	}

	extension := path[dot+1:]
	if strings.HasPrefix(extension, "{") && strings.HasSuffix(extension, "}") {
		return true
	}
	followsEllipsis := strings.HasSuffix(path[:dot], ".")
	return !followsEllipsis && isExtension(extension)
}

// isExtension reports whether text is a few ASCII letters and digits, with at
// least one letter, and all in one case.
func isExtension(text string) bool {
	const maxExtensionBytes = 16

	if len(text) > maxExtensionBytes || !strings.ContainsFunc(text, unicode.IsLetter) {
		return false
	}
	if strings.ContainsFunc(text, func(r rune) bool { return !isASCII(r) || !IsWordRune(r) }) {
		return false
	}
	return text == strings.ToLower(text) || text == strings.ToUpper(text)
}

// cutSpacedPath reads a bare path with spaces in it from the start of prose, as
// in "docs/Release Notes.md: its role".
func cutSpacedPath(prose string) (path, rest string, ok bool) {
	path = prose
	for _, separator := range pathRoleSeparators {
		path, _, _ = strings.Cut(path, separator)
	}
	if len(path) > maxPathBytes {
		return "", "", false
	}

	rest = prose[len(path):]
	path = withoutPosition(trimPunctuation(strings.TrimSpace(path)))
	return path, rest, isSpacedPath(path)
}

// isSpacedPath reports whether several words are one path. The first must lead
// into a folder, and only the last may have an extension.
func isSpacedPath(text string) bool {
	const maxWords = 5

	words := strings.Fields(text)
	if len(words) < 2 || len(words) > maxWords || strings.ContainsAny(text, ",;(") {
		return false
	}
	leadsIntoFolder := hasSeparator(words[0]) && !strings.HasSuffix(words[0], "/")
	return leadsIntoFolder && hasExtension(text) && !slices.ContainsFunc(words[:len(words)-1], hasExtension)
}

// endsWord reports whether r stands between the words of prose, and so is never
// part of a bare path.
func endsWord(r rune) bool {
	if unicode.IsSpace(r) {
		return true
	}
	if isASCII(r) {
		return r == '`' || r == '|'
	}
	return strings.ContainsRune(widePunctuation, r)
}
