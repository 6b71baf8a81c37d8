package secrets

import (
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"

	"github.com/handoff/handoff/pkg/internal/message"
)

// rule is a rule of gitleaks, as its configuration has it.
type rule struct {
	ID string
	// Keywords are in lower case. The rule can match only near one of them.
	Keywords []string
	// Regex is nil in a rule that goes by the path alone, and Path in one that applies to any text.
	Regex, Path pattern
	// SecretGroup is the group of Regex that holds the secret, if that is not the first.
	SecretGroup int
	// Allowlists recognise what Regex finds, and is no secret.
	Allowlists []struct {
		// RegexTarget is "match" if the regexes apply to all that Regex matches, and not to the secret alone.
		RegexTarget string
		Regexes     []pattern
	}
}

// replacedRules are done by this package's own matchers, which tell code and placeholders from secrets.
var replacedRules = []string{
	"generic-api-key", "curl-auth-header", "curl-auth-user", "private-key", "jwt", "hashicorp-tf-password",
}

// rules returns the other rules. Their configuration is built into the program, and a test compiles each.
var rules = sync.OnceValue(func() []*rule {
	var file struct{ Rules []*rule }
	if err := toml.Unmarshal([]byte(config.DefaultConfig), &file); err != nil {
		panic(err)
	}
	return slices.DeleteFunc(file.Rules, func(r *rule) bool { return slices.Contains(replacedRules, r.ID) })
})

// pattern gives a regular expression, which is compiled only once it is needed. To compile all
// rules would nearly double the time of a write, which BenchmarkAgainstGitStatus cannot afford.
type pattern message.Regexp

// Parts that many rules share. The first changes only how much is reported, and makes them slow.
// The second misses a secret before a comma, a bracket or an @.
const (
	startOfName = `[\w.-]{0,50}?`
	endOfSecret = `(?:[\x60'"\s;]|\\[nr]|$)`
)

// UnmarshalText takes a pattern of gitleaks, and fits it to prose.
func (p *pattern) UnmarshalText(text []byte) error {
	source := strings.ReplaceAll(string(text), startOfName, "")
	*p = pattern(message.Pattern(strings.ReplaceAll(source, endOfSecret, `(?:[^\w-]|$)`)))
	return nil
}

// kind is the rule's id, except that all the tokens of a well-known vendor are of one kind.
func (r *rule) kind() string {
	switch r.ID {
	case "aws-access-token":
		return "aws-access-key"
	case "gcp-api-key":
		return "google-api-key"
	case "slack-webhook-url":
		return "slack-webhook"
	}
	switch vendor, _, _ := strings.Cut(r.ID, "-"); vendor {
	case "age", "anthropic", "openai", "sendgrid", "stripe":
		return vendor + "-key"
	case "digitalocean", "github", "gitlab", "huggingface", "npm", "pypi", "slack":
		return vendor + "-token"
	}
	return r.ID
}

// isForFile reports whether the rule is one for files of certain names, and this is among them.
func (r *rule) isForFile(name string) bool { return r.Path != nil && r.Path().MatchString(name) }

// hit is what a rule finds: a secret, and the words before it that the pattern asks for.
type hit struct {
	Match
	name string
}

// find returns the hits in text that the rule's allowlists do not excuse.
func (r *rule) find(text string) (hits []hit) {
	for _, groups := range r.Regex().FindAllStringSubmatchIndex(text, -1) {
		start, end := r.secretIn(groups)
		if !r.allows(text[groups[0]:groups[1]], text[start:end]) {
			hits = append(hits, hit{Match: Match{Kind: r.kind(), Start: start, End: end}, name: text[groups[0]:start]})
		}
	}
	return hits
}

// secretIn returns where the secret is in a match: in the first group from SecretGroup on, or else in
// all of it. A group that is short or has a name only tells forms of the token apart.
func (r *rule) secretIn(groups []int) (start, end int) {
	for i := max(r.SecretGroup, 1); i <= r.Regex().NumSubexp(); i++ {
		start, end = groups[2*i], groups[2*i+1]
		if end-start >= minKeyLength && r.Regex().SubexpNames()[i] == "" {
			return start, end
		}
	}
	return groups[0], groups[1]
}

func (r *rule) allows(match, secret string) bool {
	for _, list := range r.Allowlists {
		target := secret
		if list.RegexTarget == "match" {
			target = match
		}
		if slices.ContainsFunc(list.Regexes, func(p pattern) bool { return p().MatchString(target) }) {
			return true
		}
	}
	return false
}

const (
	// minVendorSecret is the length of the shortest secret that a rule of gitleaks knows.
	minVendorSecret = 14
	// pieceLength is past the longest. A longer stretch is searched in pieces that overlap by this much, so
	// that a rule runs only near its keyword.
	pieceLength = 2048
	// maxNameLength is how far before its secret a rule looks for the vendor's name.
	maxNameLength = 64
)

// findVendorSecrets applies the rules of gitleaks. It runs one only on a stretch of text that
// may hold a secret, and only if the rule's keyword is in that stretch or shortly before it.
func findVendorSecrets(text string) (matches []Match) {
	for start := 0; start < len(text); start++ {
		end := runEnd(text, start, isStretchByte)
		stretch := strings.TrimRight(text[start:end], ".:|")
		for offset := 0; offset < len(stretch); offset += pieceLength {
			piece := stretch[offset:min(len(stretch), offset+2*pieceLength)]
			if mayHoldSecret(piece) {
				matches = append(matches, matchStretch(text, start+offset, start+offset+len(piece))...)
			}
		}
		start = end
	}
	return matches
}

// isStretchByte reports whether c is part of some vendor's secret, or of the address that it is in.
func isStretchByte(c byte) bool { return isCredentialByte(c) || isOneOf(c, "%|:@") }

// mayHoldSecret passes over most words, names and paths, and over long data in base64.
func mayHoldSecret(stretch string) bool {
	if len(stretch) < minVendorSecret {
		return false
	}
	if len(stretch) > lookahead {
		isData := len(stretch) > pieceLength && consistsOf(stretch, isBase64) && isEncoded(stretch)
		return !isData
	}
	for i := 0; i < len(stretch); i++ {
		end := runEnd(stretch, i, isAlnum)
		if end-i >= minVendorSecret {
			return true
		}
		i = end
	}
	return isRandom(stretch)
}

// matchStretch returns the secrets in text[start:end]. They may overlap.
func matchStretch(text string, start, end int) (matches []Match) {
	from := max(0, start-maxNameLength)
	near := blankEscapes(text[from:end])
	for _, c := range cuesIn(near) {
		for _, h := range c.find(near) {
			// A pattern may stop short of a token that has grown since it was written.
			h.End = runEnd(near, h.End, isAlnum)
			h.Start += from
			h.End += from
			if h.End > start && h.isBelievable(text, c.keyword) {
				matches = append(matches, h.Match)
			}
		}
	}
	return matches
}

// cue is a rule that applies to any text, with one of its keywords.
type cue struct {
	*rule
	keyword string
}

// cues holds them by the [pairAt] that their keywords start with, for the case "hashes" of BenchmarkFind.
var cues = sync.OnceValue(func() [][]cue {
	index := make([][]cue, pairCount)
	for _, r := range rules() {
		for _, keyword := range r.Keywords {
			if pair := pairAt(keyword, 0); r.Path == nil {
				index[pair] = append(index[pair], cue{rule: r, keyword: keyword})
			}
		}
	}
	return index
})

// cuesIn returns the cues whose keywords a text has, in its order.
func cuesIn(text string) (found []cue) {
	index := cues()
	lower := strings.ToLower(text)
	for i := range len(lower) - 1 {
		for _, c := range index[pairAt(lower, i)] {
			if strings.HasPrefix(lower[i:], c.keyword) && !slices.Contains(found, c) {
				found = append(found, c)
			}
		}
	}
	return found
}

// isBelievable judges a hit in text. It stands in for the rules' limits on entropy, which
// pass hashes and ids, and miss a real token now and then.
func (h hit) isBelievable(text, keyword string) bool {
	const minPrefixLength = 3
	secret := text[h.Start:h.End]
	if isMasked(secret) || isPhrase(secret) || isPartOfData(text, h.Match) {
		return false
	}
	if len(keyword) >= minPrefixLength && strings.Contains(strings.ToLower(secret), keyword) && !isHashOrID(secret) {
		return true
	}

	// A vendor's name is not enough for these, as in "the Zendesk fix is in commit: …".
	if isHashOrID(secret) {
		return containsAny(strings.ToLower(h.name), "key", "token", "secret", "pass", "auth", "cred")
	}
	isMixed := isRandom(secret) || (has(secret, isDigit) && !has(secret, isUpper))
	return isMixed && !isPlaceholder(secret)
}

// isPartOfData reports whether a match starts in the middle of a word, or of a run of base64.
func isPartOfData(text string, m Match) bool {
	const minDataLength = 24
	before := blankEscapes(textBefore(text, m.Start))
	after := textAfter(text, m.End)
	if followsData(before) || (before != "" && isAlnum(before[len(before)-1])) {
		return true
	}
	if !consistsOf(text[m.Start:m.End], isBase64) {
		return false
	}

	around := afterLast(lastRun(before, isBase64), "=") + after[:runEnd(after, 0, isBase64)]
	return (len(around) >= minDataLength && isEncoded(around)) || strings.Contains(around, "AAAA")
}

// followsData reports whether the [textBefore] a token is base64 for URLs, in which any short prefix turns up.
func followsData(before string) bool {
	return len(lastRun(before, isURLSafe)) == lookahead && isEncoded(before)
}
