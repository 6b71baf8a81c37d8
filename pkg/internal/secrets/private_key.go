package secrets

import (
	"encoding/base64"
	"strings"

	"github.com/handoff/handoff/pkg/internal/message"
)

const (
	beginKey = "-----BEGIN "
	endKey   = "-----END "
	// encodedBeginKey is how beginKey starts in base64.
	encodedBeginKey = "LS0tLS1CRUdJTi"

	// minKeyLine is the shortest run of base64 that is taken for a line of a key,
	// and fullKeyLine is the length of a line in PEM.
	minKeyLine  = 20
	fullKeyLine = 64
	// minKeyData is longer than a usual word. Of a key in DER, which starts with "MI", minDERStart is enough.
	minKeyData  = 12
	minDERStart = 6
	// maxShortRuns is how many shorter runs may stand between two lines: line
	// numbers, or a key's last line and checksum.
	maxShortRuns = 4

	// keyWrapping is what may stand around a key's lines in a diff, a quote, a
	// comment, a table or a string literal.
	keyWrapping = " \t\r\n\"'`,>#*-|"
)

// keyHeaders start the lines that may come before a key's data.
var keyHeaders = []string{"Proc-Type:", "DEK-Info:", "Version:", "Comment:"}

// privateLabel matches a BEGIN or END line that is a private key's.
var privateLabel = message.Pattern(`^-----(?:BEGIN|END) [A-Z\d ]*PRIVATE KEY[A-Z\d ]*-----`)

// matchPrivateKey matches a PEM or PGP private key whose BEGIN line is at start,
// also inside a diff, a quote or a string literal. Without an END line, the
// match ends where the base64 does.
func matchPrivateKey(text string, start int) Match {
	if label := privateLabel().FindString(textAfter(text, start)); label != "" {
		if end := privateKeyEnd(text, start+len(label)); end > 0 {
			return Match{Kind: "private-key", Start: start, End: end}
		}
	}
	return Match{}
}

// matchEncodedKey matches a whole PEM file in base64 that starts at i, as a kubeconfig holds its key.
func matchEncodedKey(text string, i int) Match {
	const encodedLabelLength = 64
	if nearRunEnd(text, i, isBase64)-i < 2*encodedLabelLength {
		return Match{}
	}
	label, _ := base64.StdEncoding.DecodeString(text[i : i+encodedLabelLength])
	if !strings.Contains(string(label), "PRIVATE KEY") {
		return Match{}
	}
	return Match{Kind: "private-key", Start: i, End: runEnd(text, i, isBase64)}
}

// privateKeyEnd returns the end of the key whose BEGIN line ends at i, or 0 if no key follows that
// line. It follows the runs of base64 characters, and words of prose are such runs too.
func privateKeyEnd(text string, i int) (end int) {
	// hasData says that some run was more than a word about keys would be. Once the key's last line
	// or a word of prose has been passed, endIsFinal, and the search goes on only for an END line.
	var hasData, endIsFinal bool
	for shortRuns := 0; shortRuns <= maxShortRuns; {
		i = skipKeyWrapping(text, i)
		run := text[i:runEnd(text, i, isBase64)]
		if run == "" {
			label := privateLabel().FindString(textAfter(text, i))
			if hasData && strings.HasPrefix(label, endKey) {
				return i + len(label)
			}
			break
		}
		i += len(run)
		hasData = hasData || len(run) >= minKeyData || (len(run) >= minDERStart && strings.HasPrefix(run, "MI"))

		// A path or a hash in the prose after a key has no capital, and is shorter than a line.
		isKeyLine := len(run) >= minKeyLine && (end == 0 || has(run, isUpper) || len(run) >= fullKeyLine)
		isPadded := len(run) > len("==") && strings.HasSuffix(run, "=")
		isMargin := strings.Trim(run, digits+"+/") == "" // a line number, a diff's + or a comment's //
		switch {
		case isKeyLine:
			shortRuns = 0
			if !endIsFinal {
				end = i
			}
		case isPadded && end > 0 && !endIsFinal:
			end = i
			endIsFinal = true
		default:
			shortRuns++
			endIsFinal = endIsFinal || !isMargin
		}
	}
	return end
}

// skipKeyWrapping returns the first position from i that is not a line end, what
// wraps the lines of a key, or one of its headers. It stops at a BEGIN or END line.
func skipKeyWrapping(text string, i int) int {
	for i < len(text) {
		rest := text[i:]
		switch {
		case hasAnyPrefix(rest, beginKey, endKey):
			return i
		case isBackslash(rest[0]):
			i += max(escapeLength(rest), 1)
		case isOneOf(rest[0], keyWrapping):
			i++
		case hasAnyPrefix(strings.TrimPrefix(rest, "+"), keyHeaders...):
			i = nearRunEnd(text, i, func(c byte) bool { return c != '\n' && !isBackslash(c) })
		default:
			return i
		}
	}
	return i
}
