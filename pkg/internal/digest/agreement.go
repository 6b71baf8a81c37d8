package digest

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// This file tells the messages that mean nothing by themselves, and finds what they agree to.

// maxFillerLength is the length of the longest message that may be one.
const maxFillerLength = 100

var (
	// politeWords greet the agent or thank it, and agree to nothing.
	politeWords = []string{"thanks", "thank", "thx", "hi", "hello", "hey", "morning", "谢谢", "你好"}
	// yesWords agree even to a reply that asks nothing.
	yesWords = []string{
		"yes", "y", "yep", "yeah", "yea", "ya", "yup", "sure", "ahead", "proceed", "approved", "approve", "lgtm", "do",
		"implement", "execute", "both", "是", "是的", "可以", "行", "同意", "はい", "お願いします",
	}
	// smallWords may stand beside those, or tell the agent to go on.
	smallWords = []string{
		"continue", "go", "on", "ok", "okay", "k", "please", "pls", "keep", "going", "carry", "it", "that", "this",
		"try", "again", "retry", "resume", "next", "you", "from", "where", "we", "left", "off", "the", "task", "work",
		"working", "with", "and", "now", "good", "great", "sounds", "looks", "fine", "perfect", "cool", "nice", "let",
		"lets", "s", "so", "for", "all", "plan", "them", "继续", "请继续", "继续吧", "好", "好的", "嗯",
	}
	// choreWords ask for what only rounds the last request off, as in "can you commit this".
	choreWords = []string{"commit", "push", "pr", "merge"}
	// offerWords mark the sentence in which the agent proposes something.
	offerWords = []string{
		"if you want", "if you'd like", "if you’d like", "if you like", "want me to", "i can ", "let me know",
		"say the word", "i recommend",
	}
	// noOfferWords take such a sentence back, or make it a finding.
	noOfferWords = []string{"i can not", "i can see", "i can confirm", "i can reproduce", "not recommend"}
	// questionWords start a question that a yes does not answer.
	questionWords = []string{"why", "how", "what", "which", "where", "who"}
	// askingWords make up a question that proposes nothing by itself, as "Shall I proceed?".
	askingWords = []string{
		"shall", "should", "i", "want", "me", "to", "would", "like", "ready", "does", "look", "right", "sound",
		"apply", "make", "main", "master", "directly", "u", "open", "create", "a", "up", "could", "change", "changes",
		"these", "those", "fix", "start", "if", "can", "know", "is", "or", "anything",
	}
)

func wordsOf(text string) []string {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.FieldsFunc(strings.ToLower(text), isSeparator)
}

// hasAny reports whether any of the words is in the list.
func hasAny(words, list []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(list, word) })
}

// hasOnly reports whether each of the words is in one of the lists.
func hasOnly(words []string, lists ...[]string) bool {
	return !slices.ContainsFunc(words, func(word string) bool {
		return !slices.ContainsFunc(lists, func(list []string) bool { return slices.Contains(list, word) })
	})
}

// isFiller recognises messages such as "ok, continue", which mean nothing
// without the message before them.
func isFiller(text string) bool {
	return len(text) <= maxFillerLength && hasOnly(wordsOf(text), politeWords, yesWords, smallWords)
}

// isChore recognises a request that says nothing of what the work is.
func isChore(text string) bool {
	if len(text) > maxFillerLength {
		return false
	}
	words := wordsOf(text)
	return hasAny(words, choreWords) && hasOnly(words, choreWords, askingWords, politeWords, yesWords, smallWords)
}

// choiceIn returns the number or letter in a message such as "2" or "go with option B", or "".
func choiceIn(text string) string {
	if len(text) > maxFillerLength {
		return ""
	}
	words := slices.DeleteFunc(wordsOf(text), func(word string) bool {
		return word == "option" || word == "approach" || hasOnly([]string{word}, yesWords, smallWords)
	})
	if len(words) != 1 || len(words[0]) != 1 {
		return ""
	}
	return words[0]
}

// agreesTo reports whether a message only takes up what a reply has proposed.
func agreesTo(message, reply string) bool {
	if choiceIn(message) != "" {
		return true
	}
	if !isFiller(message) {
		return false
	}
	words := wordsOf(message)
	return hasAny(words, yesWords) || (!hasAny(words, politeWords) && offerIn(reply) != "")
}

// proposalOf returns the part of a reply that a message takes up, or "" if there is none
// that says much by itself. The reply must be sanitized.
func proposalOf(message, reply string) string {
	if choice := choiceIn(message); choice != "" {
		return listItem(reply, choice)
	}
	if words := wordsOf(message); slices.Contains(words, "plan") && strings.HasPrefix(reply, "#") {
		return firstStatement(reply)
	}

	offer := offerIn(reply)
	if hasOnly(wordsOf(withoutAsking(offer)), askingWords, yesWords, smallWords) {
		return ""
	}
	return offer
}

// asking matches the words with which an agent leads up to a proposal.
var asking = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(want me to|like me to|shall i|should i|i can) `)
})

// withoutAsking turns a proposal such as "Shall I add a test?" into "add a test".
func withoutAsking(proposal string) string {
	if match := asking().FindStringIndex(proposal); match != nil {
		return strings.TrimRight(proposal[match[1]:], "?.")
	}
	return proposal
}

// offerIn returns the sentence near the end of a reply that proposes something, or "": the
// last question that a yes can answer, or else the last offer.
func offerIn(reply string) string {
	var offer string
	for _, sentence := range slices.Backward(lastSentences(reply)) {
		lower := strings.ToLower(sentence)
		switch {
		case isOpenQuestion(sentence):
		case strings.ContainsAny(sentence, "?？"):
			return sentence
		case offer == "" && containsAny(lower, offerWords) && !containsAny(lower, noOfferWords):
			offer = sentence
		}
	}
	return offer
}

func lastSentences(reply string) (sentences []string) {
	const reach = 600

	for line := range strings.Lines(strings.ToValidUTF8(reply[max(len(reply)-reach, 0):], "")) {
		for _, sentence := range sentencesOf(strings.TrimSpace(line)) {
			sentences = append(sentences, strings.TrimSpace(sentence))
		}
	}
	return sentences
}

func isOpenQuestion(sentence string) bool {
	words := wordsOf(sentence)
	return strings.Contains(sentence, "?") && len(words) > 0 && slices.Contains(questionWords, words[0])
}

// listItem returns the line of a reply that starts with a number or a letter, without that. It
// returns "" if several do, or if the reply asks for a number.
func listItem(reply, label string) string {
	var items []string
	for line := range strings.Lines(reply) {
		line = strings.TrimLeft(line, "-#*(| ")
		line = strings.TrimPrefix(strings.TrimPrefix(line, "Option "), "Approach ")
		if len(line) > 2 && strings.EqualFold(line[:1], label) && strings.ContainsAny(line[1:2], ".):") {
			items = append(items, strings.TrimSpace(line[2:]))
		}
	}
	asksForNumber := slices.ContainsFunc(lastSentences(reply), func(sentence string) bool {
		return isOpenQuestion(sentence) && containsAny(strings.ToLower(sentence), []string{"how many", "how long"})
	})
	if len(items) != 1 || asksForNumber {
		return ""
	}
	return items[0]
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
