package outline

import (
	"slices"
	"strings"
	"sync"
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
	// everyday is set if the section was named by an everyday word, such as
	// "Status", which also begins headings that have nothing to do with it.
	everyday bool
	// outOfScope is set if the items are constraints that name work to leave alone.
	outOfScope bool
	// needsOrders is set if the name fits the rules of a program as well as those of the user.
	needsOrders bool
}

// bindsSuccessors reports whether the section's items tell later agents what not to
// do. They read them without the section, so its headings are kept with them.
func (t topic) bindsSuccessors() bool {
	return t.itemRole == deadEndRole || t.itemRole == constraintRole
}

// isForbiddenBy reports whether name, the heading or label that gave the topic,
// makes prohibitions of the section's items. "Never" does; "Dos and Don'ts" does not.
func (t topic) isForbiddenBy(name string) bool {
	if t.Name != constraints || t.outOfScope {
		return false
	}
	name, _, _ = strings.Cut(name, ":")
	return isProhibition(name) && !strings.HasPrefix(fold(name), dosAndDontsPrefix)
}

// topicsByName is [sectionNames] and [otherLanguageNames] as a map, built on first use.
var topicsByName = sync.OnceValue(func() map[string]topic {
	topics := map[string]topic{}
	for _, entry := range slices.Concat(sectionNames, otherLanguageNames) {
		for _, name := range entry.names {
			topics[name] = entry.topic
		}
	}
	return topics
})

// lookUpTopic returns the topic that folded text is a name of.
func lookUpTopic(folded string) (topic, bool) {
	if t, ok := topicsByName()[folded]; ok {
		return t, true
	}
	if namesDeadEnds(folded) {
		isOneWord := !strings.Contains(folded, " ")
		return topic{Name: decisions, itemRole: deadEndRole, everyday: isOneWord}, true
	}
	return topic{}, false
}

// namesDeadEnds recognises the many ways to say "things we tried that failed" in
// folded text. "Failed tests" is not one of them, and neither is "Failed" alone.
func namesDeadEnds(folded string) bool {
	for _, idiom := range failureIdioms {
		folded = strings.Replace(folded, idiom, failureIdiomMeaning, 1)
	}
	return folded != ambiguousFailureWord && deadEndNames.has(folded)
}

// exactTopic recognises text that is only a section's name, perhaps followed by
// a remark or a translation in brackets.
func exactTopic(text string) (topic, bool) {
	if t, ok := lookUpTopic(fold(text)); ok {
		return t, true
	}

	bracket := strings.IndexAny(text, "(（")
	if bracket < 0 {
		return topic{}, false
	}
	name := fold(text[:bracket])
	if t, ok := lookUpTopic(name); ok {
		return t, true
	}

	// After a name in another script, the brackets may hold the English one.
	if len(name) == utf8.RuneCountInString(name) {
		return topic{}, false
	}
	t, ok := topicsByName()[fold(text[bracket:])]
	return t, ok
}

// leadingTopic recognises a heading that starts with a section's name and goes
// on, such as "Next steps for Monday".
func leadingTopic(heading string) (topic, bool) {
	// Before punctuation, any name counts, even an everyday one.
	for _, separator := range headingSeparators {
		before, _, found := strings.Cut(heading, separator)
		if !found {
			continue
		}
		if t, ok := exactTopic(before); ok {
			return t, true
		}
	}

	// Otherwise the longest name counts. It ends before a space, or after any
	// character of a script that is written without spaces.
	folded := fold(heading)
	for end := len(folded) - 1; end > 0; end-- {
		if folded[end] != ' ' && isASCII(rune(folded[end-1])) {
			continue
		}
		if t, ok := topicsByName()[folded[:end]]; ok && t.holdsBefore(folded[end:]) {
			return t, true
		}
	}
	return topic{}, false
}

// holdsBefore reports whether a name of t keeps its meaning when the folded text
// rest follows it: "Progress so far" is a section, and "Progress bar" is not.
func (t topic) holdsBefore(rest string) bool {
	if !t.everyday {
		return true
	}
	// A wrong guess here would pass false items on to later handoffs.
	if t.bindsSuccessors() {
		return false
	}

	nextWord, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
	return slices.Contains(nameContinuations.english, nextWord) || hasAnyPrefix(nextWord, nameContinuations.chinese)
}
