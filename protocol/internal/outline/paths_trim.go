package outline

import (
	"slices"
	"strings"
)

// withoutGitStatus removes what git status and git diff put before a path, such
// as "modified:" or "M".
func withoutGitStatus(line string) string {
	for _, word := range gitStatusWords {
		if rest, ok := strings.CutPrefix(line, word); ok {
			return strings.TrimSpace(rest)
		}
	}

	code, rest := cutWord(line)
	if !isGitStatusCode(code) {
		return line
	}
	// "A" may also begin a sentence, so a path must follow.
	rest = strings.TrimSpace(rest)
	path, _ := cutWord(rest)
	if !hasSeparator(path) && !isFileName(path) {
		return line
	}
	return rest
}

// cutWord splits text before its first space or tab.
func cutWord(text string) (word, rest string) {
	end := strings.IndexAny(text, " \t")
	if end < 0 {
		return text, ""
	}
	return text[:end], text[end:]
}

// isGitStatusCode recognises one or two of git's status letters, which a score
// may follow, as in "R100".
func isGitStatusCode(word string) bool {
	if len(word) > len("R100") {
		return false
	}
	letters := strings.TrimRightFunc(word, IsDigit)
	return letters != "" && len(letters) <= len("??") && OnlyOf(letters, gitStatusLetters)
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

	if rest, ok := strings.CutPrefix(word, "("); ok {
		closesWithinPath := strings.Contains(rest, ")") && !strings.HasSuffix(rest, ")")
		if !closesWithinPath {
			word = rest
		}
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
	return strings.ContainsFunc(text, IsDigit) && OnlyOf(text, "0123456789LC:,-–+~ ")
}

// withoutMentionSign removes the @ by which a chat client mentions a file, as in
// "@lib/a.ts". It leaves the @ of a package or of the folder @types.
func withoutMentionSign(text string) string {
	path, ok := strings.CutPrefix(text, "@")
	if !ok || strings.Contains(path, "@") || strings.HasPrefix(path, "types/") {
		return text
	}
	if isFileName(path) || strings.HasSuffix(path, "/") || strings.HasPrefix(path, "./") {
		return path
	}
	return text
}
