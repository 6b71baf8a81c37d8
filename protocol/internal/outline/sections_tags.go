package outline

import "strings"

// tag is the <name> or </name> at the start of a line.
type tag struct {
	name string
	// rest is the text after the tag on its line.
	rest    string
	closing bool
}

// cutTag reads the tag that line starts with, without its attributes. A URL or
// an address in angle brackets is no tag.
func cutTag(line string) (tag, bool) {
	afterBracket, ok := strings.CutPrefix(line, "<")
	if !ok {
		return tag{}, false
	}
	inner, rest, ok := strings.Cut(afterBracket, ">")
	if !ok {
		return tag{}, false
	}

	name, closing := strings.CutPrefix(inner, "/")
	if strings.Contains(name, "=") {
		name, _, _ = strings.Cut(name, " ")
	}
	if name == "" || strings.ContainsAny(name, ":/.@<") {
		return tag{}, false
	}
	return tag{name: name, rest: strings.TrimSpace(rest), closing: closing}, true
}

// takeTag handles a row that starts with an XML-style tag, such as <goal>. It
// reports whether it has dealt with the row.
func (s *splitter) takeTag(r row) bool {
	found, ok := cutTag(r.text)
	if !ok || r.startsItem {
		return false
	}

	// A tag alone on its line is not prose, even if it means nothing here.
	isAlone := found.rest == ""
	if found.closing {
		if found.name != s.openTag {
			return isAlone
		}
		s.openTag = ""
		return true
	}

	t, _, known := exactTopic(found.name)
	if !known && !s.isAfterTag() {
		return isAlone
	}
	s.openTag = found.name
	s.tagTopic = t
	s.open(r, t, byTag, found.name)
	s.keepRest(r, found.rest)
	return true
}

// isAfterTag reports whether the current section began at a tag that has been closed.
func (s *splitter) isAfterTag() bool { return s.openTag == "" && s.current().opener == byTag }
