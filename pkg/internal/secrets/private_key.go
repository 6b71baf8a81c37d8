package secrets

import (
	"encoding/base64"
	"strings"
)

const (
	beginKey = "-----BEGIN "
	endKey   = "-----END "
	labelEnd = "-----"
	// encodedBeginKey is how beginKey starts in base64.
	encodedBeginKey = "LS0tLS1CRUdJTi"

	// minKeyLine is the shortest run of base64 that is taken for a line of a key,
	// and fullKeyLine is the length of a line in PEM.
	minKeyLine  = 20
	fullKeyLine = 64
	// maxShortRuns is how many shorter runs may stand between two such lines: line
	// numbers, or a key's last line and checksum.
	maxShortRuns = 4

	// keyWrapping is what may stand around a key's lines in a diff, a quote, a
	// comment, a table or a string literal.
	keyWrapping = " \t\r\n\"'`,>#*-|"
)

// keyHeaders start the lines that may come before a key's data.
var keyHeaders = []string{"Proc-Type:", "DEK-Info:", "Version:", "Comment:"}

// matchPrivateKey matches a PEM or PGP private key whose BEGIN line is at start,
// also inside a diff, a quote or a string literal. Without an END line, the
// match ends where the base64 does.
func matchPrivateKey(text string, start int) Match {
	bodyStart, ok := privateLabelEnd(text, start+len(beginKey))
	if !ok {
		return Match{}
	}
	end := privateKeyEnd(text, bodyStart)
	if end == 0 {
		return Match{}
	}
	return Match{Kind: "private-key", Start: start, End: end}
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

// privateLabelEnd returns the end of a label such as "RSA PRIVATE KEY-----" at
// i, and false if there is none or it is not a private key's.
func privateLabelEnd(text string, i int) (int, bool) {
	end := nearRunEnd(text, i, func(c byte) bool { return isUpperAlnum(c) || c == ' ' })
	if !strings.Contains(text[i:end], "PRIVATE KEY") || !strings.HasPrefix(text[end:], labelEnd) {
		return 0, false
	}
	return end + len(labelEnd), true
}

// privateKeyEnd returns the end of the key whose BEGIN line ends at i, or 0 if
// no key follows that line.
func privateKeyEnd(text string, i int) int {
	var body keyBody
	for body.shortRuns <= maxShortRuns {
		i = skipKeyWrapping(text, i)
		if strings.HasPrefix(text[i:], endKey) {
			if end, ok := privateLabelEnd(text, i+len(endKey)); ok && body.hasData {
				return end
			}
			break
		}

		end := runEnd(text, i, isBase64)
		if end == i {
			break
		}
		body.addRun(text[i:end], end)
		i = end
	}
	return body.end
}

// keyBody follows the runs of base64 characters after a BEGIN line. Words of
// prose are such runs too.
type keyBody struct {
	// end is where the key ends if no END line follows. It is 0 before the first line.
	end int
	// endIsFinal says that the last line or a word of prose has been passed. The
	// search goes on from there only for an END line.
	endIsFinal bool
	// hasData says that some run was more than a word about keys would be.
	hasData bool
	// shortRuns counts the runs since the last line of the key.
	shortRuns int
}

// addRun takes the next run, which ends at the position end.
func (b *keyBody) addRun(run string, end int) {
	if couldBeKeyData(run) {
		b.hasData = true
	}

	started := b.end != 0
	isKeyLine := len(run) >= minKeyLine && (!started || continuesKey(run))
	isPadded := len(run) > len("==") && strings.HasSuffix(run, "=")
	switch {
	case isKeyLine:
		b.shortRuns = 0
		if !b.endIsFinal {
			b.end = end
		}
	case isPadded && started && !b.endIsFinal:
		b.end = end
		b.endIsFinal = true
	case isMargin(run):
		b.shortRuns++
	default:
		b.shortRuns++
		b.endIsFinal = true
	}
}

// couldBeKeyData reports whether a run is longer than a usual word, or is the
// start of a key in DER, which is "MI" in base64.
func couldBeKeyData(run string) bool {
	const (
		minData     = 12
		minDERStart = 6
	)
	return len(run) >= minData || (len(run) >= minDERStart && strings.HasPrefix(run, "MI"))
}

// continuesKey tells a line of a key from a path or a hash in the prose after it.
func continuesKey(run string) bool { return has(run, isUpper) || len(run) >= fullKeyLine }

// isMargin reports whether a run is a line number, a diff's + or a comment's //.
func isMargin(run string) bool { return strings.Trim(run, digits+"+/") == "" }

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
