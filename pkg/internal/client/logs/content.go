package logs

import (
	"strings"

	"github.com/tidwall/gjson"
)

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
// those that come once [MaxText] is reached.
func joinTexts(array gjson.Result, separator string, textOf func(gjson.Result) string) string {
	var texts []string
	size := 0
	for element := range elements(array) {
		text := textOf(element)
		if text != "" && size < MaxText {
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

// tagContent returns what stands between the first <tag> and its </tag>, and
// whether text holds the tag.
func tagContent(text, tag string) (string, bool) {
	_, rest, ok := strings.Cut(text, "<"+tag+">")
	content, _, _ := strings.Cut(rest, "</"+tag+">")
	return strings.TrimSpace(content), ok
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
