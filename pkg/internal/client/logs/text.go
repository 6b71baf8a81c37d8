package logs

import (
	"iter"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// This file holds what the readers share to take a client's texts apart.

// tagContent returns what stands between the first <tag> and its </tag>, or "".
func tagContent(text, tag string) string {
	_, rest, _ := strings.Cut(text, "<"+tag+">")
	return strings.TrimSpace(cutAtAny(rest, "</"+tag+">"))
}

// removeTagged removes the tags that a client adds to the user's words, with
// what they hold. Those start a line; a tag in the middle of a sentence is the user's own.
func removeTagged(text string, tags ...string) string {
	for _, tag := range tags {
		if !strings.Contains(text, "<"+tag) {
			continue
		}

		var kept strings.Builder
		for text != "" {
			if rest, ok := cutOpeningTag(text, tag); ok {
				_, text, _ = strings.Cut(rest, "</"+tag+">")
				continue
			}
			firstLine, rest, _ := strings.Cut(text, "\n")
			kept.WriteString(firstLine + "\n")
			text = rest
		}
		text = kept.String()
	}
	return strings.TrimSpace(text)
}

// cutOpeningTag reports whether text starts with the tag, which may be indented
// and have attributes, and returns what follows the tag's name.
func cutOpeningTag(text, tag string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(strings.TrimLeft(text, " \t"), "<"+tag)
	nameEnds := strings.HasPrefix(rest, ">") || strings.HasPrefix(rest, " ")
	return rest, ok && nameEnds
}

// skillFolderLabel precedes a skill's folder where a client has put the skill in place of its command.
const skillFolderLabel = "Base directory for this skill: "

// slashCommand returns a command as it is typed.
func slashCommand(name, arguments string) string {
	return strings.TrimSpace("/" + strings.TrimPrefix(name, "/") + " " + strings.TrimSpace(arguments))
}

// lastElement returns the last name in a path of any system.
func lastElement(path string) string {
	path = strings.TrimRight(strings.TrimSpace(path), `/\`)
	return path[strings.LastIndexAny(path, `/\`)+1:]
}

func hasAnyPrefix(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// cutAtAny returns what comes before all the markers that a text holds.
func cutAtAny(text string, markers ...string) string {
	for _, marker := range markers {
		text, _, _ = strings.Cut(text, marker)
	}
	return text
}

// detach replaces texts with copies, as each would otherwise keep a whole line of the log in memory.
func detach(texts ...*string) {
	for _, text := range texts {
		*text = strings.Clone(*text)
	}
}

// cutLast splits text at the last separator. Without one, all of it comes after.
func cutLast(text, separator string) (before, after string) {
	at := strings.LastIndex(text, separator)
	if at < 0 {
		return "", text
	}
	return text[:at], text[at+len(separator):]
}

// wordAfter returns the id or the number that follows the first marker in text, or "".
func wordAfter(text, marker string) string {
	_, rest, _ := strings.Cut(text, marker)
	end := strings.IndexFunc(rest, func(r rune) bool { return !isAlnum(r) && r != '-' && r != '_' })
	if end < 0 {
		return rest
	}
	return rest[:end]
}

// isAlnum reports whether r is a letter or a digit of ASCII.
func isAlnum(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

// trim removes a byte order mark and the white space around a text.
func trim(text string) string {
	return strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF"))
}

// parseExitCode reads the exit code that is the first line of text, and returns
// the lines after it.
func parseExitCode(text string) (code int, rest string, ok bool) {
	digits, rest, _ := strings.Cut(text, "\n")
	code, err := strconv.Atoi(strings.TrimSpace(digits))
	return code, rest, err == nil
}

// cutExitCode splits an output at its last marker, into what precedes that and the exit
// code that follows. Without one, it returns the output and 0.
func cutExitCode(output, marker string) (before string, code int, ok bool) {
	before, after := cutLast(output, marker)
	code, _, ok = parseExitCode(after)
	if !ok || after == output {
		return output, 0, false
	}
	return before, code, true
}

// firstField returns the value of the first of the keys that an object has.
func firstField(object gjson.Result, keys ...string) gjson.Result {
	for _, key := range keys {
		if value := object.Get(key); value.Exists() {
			return value
		}
	}
	return gjson.Result{}
}

// joinTexts joins the texts of an array's elements, leaving out empty ones and
// those that come once [maxText] is reached.
func joinTexts(array gjson.Result, separator string, textOf func(gjson.Result) string) string {
	var texts []string
	size := 0
	for element := range elements(array) {
		text := textOf(element)
		if text != "" && size < maxText {
			texts = append(texts, text)
			size += len(text)
		}
	}
	return strings.Join(texts, separator)
}

// contentText returns the text of a message's content, which is a string or a
// list of parts. It leaves out the model's thoughts.
func contentText(content gjson.Result) string {
	if content.Type == gjson.String {
		return content.Str
	}
	return joinTexts(content, "\n", func(element gjson.Result) string {
		part := fieldsOf(element)
		if part.get("thought").Bool() {
			return ""
		}
		return part.get("text").Str
	})
}

// blocksOfType yields the parts of one type, of a content that is a list of them as in Anthropic's API.
func blocksOfType(content gjson.Result, kind string) iter.Seq[gjson.Result] {
	return func(yield func(gjson.Result) bool) {
		for block := range elements(content) {
			if block.Get("type").Str == kind && !yield(block) {
				return
			}
		}
	}
}

// readJSON returns the value in a file that accompanies a log, or none if that cannot be read.
func readJSON(path string) gjson.Result {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > MaxLine {
		return gjson.Result{}
	}
	data, _ := os.ReadFile(path)
	return gjson.Parse(trim(string(data)))
}
