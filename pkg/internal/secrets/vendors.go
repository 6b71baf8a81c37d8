package secrets

import (
	"slices"
	"strings"
	"sync"
)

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
	for _, candidate := range rulesFor(strings.ToLower(near)) {
		for _, h := range ruleOf(candidate.rule).find(near) {
			// A pattern may stop short of a token that has grown since it was written.
			h.End = runEnd(near, h.End, isAlnum)
			h.Start += from
			h.End += from
			if h.End > start && h.isBelievable(text, candidate.keyword) {
				matches = append(matches, h.Match)
			}
		}
	}
	return matches
}

// blankEscapes replaces the likes of \n and %3D with as many blanks, as a new word begins after them.
func blankEscapes(s string) string {
	if !strings.ContainsAny(s, `\%`) {
		return s
	}
	blanked := []byte(s)
	for i := range len(s) {
		for n := range escapeLength(s[i:]) {
			blanked[i+n] = ' '
		}
	}
	return string(blanked)
}

// keywordRule is a row of the generated table: a word in lower case, and a rule that can match only near it.
type keywordRule struct{ keyword, rule string }

// rulesByStart groups keywordRules by their first two bytes, for the case "hashes" of BenchmarkFind.
var rulesByStart = sync.OnceValue(func() map[string][]keywordRule {
	groups := map[string][]keywordRule{}
	for _, row := range keywordRules {
		groups[row.keyword[:2]] = append(groups[row.keyword[:2]], row)
	}
	return groups
})

// rulesFor returns the rows whose keyword is in a text in lower case.
func rulesFor(lower string) (rules []keywordRule) {
	groups := rulesByStart()
	for i := range len(lower) - 1 {
		for _, row := range groups[lower[i:i+2]] {
			if strings.HasPrefix(lower[i:], row.keyword) && !slices.Contains(rules, row) {
				rules = append(rules, row)
			}
		}
	}
	return rules
}

// credentialWords are parts of a name that calls for a secret.
var credentialWords = []string{"key", "token", "secret", "pass", "auth", "cred"}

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
		return containsAny(strings.ToLower(h.name), credentialWords...)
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

// isEncoded tells base64 from a row of numbers, words or hashes.
func isEncoded(s string) bool { return has(s, isUpper) && has(s, isLower) && isRandom(s) }

// isHashOrID reports whether s has only hexadecimal digits and dashes.
func isHashOrID(s string) bool { return strings.Trim(s, hexDigits+"-") == "" }
