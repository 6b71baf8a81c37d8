package outline

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// tellingRule gives a topic to a heading that has a word of each list.
type tellingRule struct {
	topic topic
	needs [][]string
}

func (r tellingRule) fits(words []string) bool {
	for _, list := range r.needs {
		if !slices.ContainsFunc(words, func(word string) bool { return slices.Contains(list, word) }) {
			return false
		}
	}
	return true
}

// headingWords has each word that a heading may have, and says whether it is a telling one.
var headingWords = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for _, word := range headingFiller {
		words[word] = false
	}
	for _, rule := range tellingWords {
		for _, word := range slices.Concat(rule.needs...) {
			words[word] = true
		}
	}
	return words
})

// tellingTopic recognises a heading by its words, such as "What is still left to do". The topic
// ranks as that of an everyday name.
func tellingTopic(heading string) (topic, bool) {
	if end := strings.IndexAny(heading, ":：(（—"); end > 0 {
		heading = heading[:end]
	}

	var words []string
	isTelling := func(word string) bool { return headingWords()[word] }
	for word := range strings.FieldsSeq(fold(heading)) {
		if slices.Contains(remarkOpeners, word) {
			if len(words) > 1 && slices.ContainsFunc(words, isTelling) {
				break
			}
			continue
		}
		parts, known := splitKnown(word)
		if !known {
			return topic{}, false
		}
		words = append(words, parts...)
	}

	for _, rule := range tellingWords {
		if rule.fits(words) {
			rule.topic.everyday = true
			return rule.topic, true
		}
	}
	return topic{}, false
}

// splitKnown returns the [headingWords] that a run of letters consists of, longest first. Only a
// script that joins its words can have more than one.
func splitKnown(run string) (words []string, known bool) {
	const joinedScriptBytes = 3
	for end := len(run); end > 0; {
		if _, ok := headingWords()[run[:end]]; ok {
			words = append(words, run[:end])
			run = run[end:]
			end = len(run)
			continue
		}
		_, size := utf8.DecodeLastRuneInString(run[:end])
		if size < joinedScriptBytes {
			return nil, false
		}
		end -= size
	}
	return words, run == ""
}

// dropRulesOfSubject makes an unknown section of each that is called "Rules" or the like, but
// describes rules of the subject, such as a firewall's. subject is the title and the goal.
func dropRulesOfSubject(sections []Section, subject string) {
	for i, section := range sections {
		if section.needsOrders && (ruleWords.occursIn(subject) || !mostlyOrders(joinRows(section.rows))) {
			sections[i].topic = topic{}
		}
	}
}

// mostlyOrders reports whether at least half of the blocks of prose tell their reader how to work.
// A lone word counts for neither side.
func mostlyOrders(blocks []block) bool {
	orders, others := 0, 0
	underDirective := false
	for _, b := range blocks {
		first, _, hasWords := strings.Cut(fold(b.text), " ")
		switch {
		case b.kind == rowHeading || endsInColon(b.text):
			underDirective = isDirective(b.text)
		case b.kind == rowCode:
		case underDirective || slices.Contains(orderOpeners, first) || orderMarks.occursIn(b.text):
			orders++
		case hasWords || utf8.RuneCountInString(first) < len(first):
			others++
		}
	}
	return orders >= others
}
