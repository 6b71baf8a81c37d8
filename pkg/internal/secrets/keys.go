package secrets

import "strings"

const (
	beginKey = "-----BEGIN "
	endKey   = "-----END "
	// keyLine is the shortest run of base64 that is taken for a line of a key.
	keyLine = 20
	// maxNoise is how many shorter runs may stand between two such lines: line
	// numbers, or a key's last line and checksum.
	maxNoise = 4
)

// privateKey matches a PEM or PGP private key, also inside a diff, a quote or
// a string literal. Without an END line, the match ends where the base64 does.
func privateKey(text string, start int) Match {
	i, ok := afterKeyLabel(text, start+len(beginKey))
	if !ok {
		return Match{}
	}
	m := Match{Kind: "private-key", Start: start}
	hasData, unbroken := false, true
	for noise := 0; noise <= maxNoise; {
		i = skipKeyFiller(text, i)
		if strings.HasPrefix(text[i:], endKey) {
			if end, ok := afterKeyLabel(text, i+len(endKey)); ok && hasData {
				m.End = end
			}
			break
		}
		end := span(text, i, isBase64)
		run := text[i:end]
		if run == "" {
			break
		}
		hasData = hasData || len(run) >= 12 || strings.HasPrefix(run, "MI") && len(run) >= 6
		switch {
		case len(run) >= keyLine && (m.End == 0 || isKeyData(run)):
			noise = 0
			if unbroken {
				m.End = end
			}
		case m.End != 0 && unbroken && len(run) > 2 && strings.HasSuffix(run, "="):
			m.End, unbroken = end, false
		case !every(run, func(c byte) bool { return isDigit(c) || c == '+' || c == '/' }):
			unbroken = false
			fallthrough
		default:
			noise++
		}
		i = end
	}
	if m.End == 0 {
		return Match{}
	}
	return m
}

// isKeyData tells a line of a key from a path or a hash in the prose after it.
func isKeyData(run string) bool { return some(run, isUpper) || len(run) >= 64 }

// afterKeyLabel reads "RSA PRIVATE KEY-----" at i and returns its end.
func afterKeyLabel(text string, i int) (int, bool) {
	end := span(window(text, i), i, func(c byte) bool { return isUpperAlnum(c) || c == ' ' })
	return end + len("-----"), strings.Contains(text[i:end], "PRIVATE KEY") && strings.HasPrefix(text[end:], "-----")
}

// skipKeyFiller skips line ends, what wraps the lines of a key, and its headers.
func skipKeyFiller(text string, i int) int {
	for i < len(text) && !strings.HasPrefix(text[i:], endKey) && !strings.HasPrefix(text[i:], beginKey) {
		switch {
		case text[i] == '\\':
			if i++; i < len(text) && (text[i] == 'n' || text[i] == 'r' || text[i] == 't') {
				i++
			}
		case strings.IndexByte(" \t\r\n\"'`,>#*-|", text[i]) >= 0:
			i++
		case isKeyHeader(strings.TrimPrefix(text[i:], "+")):
			i = span(window(text, i), i, func(c byte) bool { return c != '\n' && c != '\\' })
		default:
			return i
		}
	}
	return i
}

func isKeyHeader(line string) bool {
	for _, name := range []string{"Proc-Type:", "DEK-Info:", "Version:", "Comment:"} {
		if strings.HasPrefix(line, name) {
			return true
		}
	}
	return false
}
