package outline

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Name is the name of a known section. Its values are those of protocol.SectionName.
type Name string

const (
	goal          Name = "goal"
	keyFiles      Name = "key_files"
	completed     Name = "completed"
	decisions     Name = "decisions"
	nextSteps     Name = "next_steps"
	verification  Name = "verification"
	constraints   Name = "constraints"
	openQuestions Name = "open_questions"
)

// topic is what a heading, a label or a tag says about the section under it.
// The zero value is the topic of an unknown section.
type topic struct {
	Name Name
	// itemRole is the role of the section's items that have no label of their own.
	itemRole role
	// everyday is set if the name is an everyday word, such as "Status", which also
	// heads groups within other sections.
	everyday bool
	// forbids is set if the name is part of each item under it, as "Never" is.
	forbids bool
	// outOfScope is set if the items are constraints that name work to leave alone.
	outOfScope bool
}

// bindsSuccessors reports whether the section's items tell later agents what not to
// do. They read them without the section, so its headings are kept with them.
func (t topic) bindsSuccessors() bool {
	return t.itemRole == deadEndRole || t.itemRole == constraintRole
}

// topicsByName is [sectionNames] and [otherLanguageNames] as a map, built on first use.
var topicsByName = sync.OnceValue(func() map[string]topic {
	topics := map[string]topic{}
	for _, entry := range slices.Concat(sectionNames, otherLanguageNames) {
		addNames(topics, entry.names, entry.topic)
	}
	return topics
})

// exactTopic recognises text that is a section's name, alone or before a remark in
// brackets, and returns that remark. A translation of the name is no remark.
func exactTopic(text string) (t topic, remark string, ok bool) {
	if t, ok := topicsByName()[fold(text)]; ok {
		return t, "", true
	}

	bracket := strings.IndexAny(text, "(（[")
	end := strings.LastIndexAny(text, ")）]")
	if bracket < 0 || end < bracket || strings.ContainsFunc(text[end:], unicode.IsLetter) {
		return topic{}, "", false
	}
	_, bracketBytes := utf8.DecodeRuneInString(text[bracket:])
	name := text[:bracket]
	remark = text[bracket+bracketBytes : end]

	inBrackets, isTranslation := topicsByName()[fold(remark)]
	if t, ok := topicsByName()[fold(name)]; ok {
		if isTranslation && inBrackets.Name == t.Name && !inBrackets.forbids && !inBrackets.outOfScope {
			return t, "", true
		}
		return t, remark, true
	}

	// After a name in another script, the brackets may hold the English one.
	isOtherScript := strings.ContainsFunc(name, func(r rune) bool { return !isASCII(r) && unicode.IsLetter(r) })
	if isOtherScript && isTranslation {
		return inBrackets, "", true
	}
	return topic{}, "", false
}

// topicBeforePunctuation recognises a heading such as "Next steps: Monday", and
// returns what follows the punctuation.
func topicBeforePunctuation(heading string) (t topic, remark string) {
	for _, separator := range headingSeparators {
		before, after, found := strings.Cut(heading, separator)
		if !found {
			continue
		}
		if t, _, ok := exactTopic(before); ok {
			return t, strings.TrimSpace(after)
		}
	}
	return topic{}, ""
}
