package transcript

import "bytes"

const (
	// MaxText bounds one string of a log. A longer one keeps its two ends.
	MaxText = block
	// maxDepth bounds the nesting of a long line, which costs stack to parse.
	maxDepth = 1000
)

// shrink cuts the middle out of every overlong string in a line of JSON, in
// place, so that decoding never copies much. A line that nests too deeply
// comes back as one that is not JSON.
func shrink(data []byte) []byte {
	out, depth := data[:0], 0
	for len(data) > 0 {
		c := data[0]
		out, data = append(out, c), data[1:]
		switch c {
		case '{', '[':
			if depth++; depth > maxDepth {
				return []byte("{")
			}
		case '}', ']':
			depth--
		case '"':
			n := closingQuote(data)
			if n > MaxText {
				head, tail := safeHead(data[:MaxText/2-16]), safeTail(data[n-MaxText/2+16:n])
				out = append(append(append(out, head...), `\n[…]\n`...), tail...)
			} else {
				out = append(out, data[:n]...)
			}
			if data = data[n:]; len(data) > 0 {
				out, data = append(out, '"'), data[1:]
			}
		}
	}
	return out
}

// closingQuote returns where the string that data starts inside of ends.
func closingQuote(data []byte) int {
	for from := 0; ; {
		i := bytes.IndexByte(data[from:], '"')
		if i < 0 {
			return len(data)
		}
		if from += i; !escaped(data, from) {
			return from
		}
		from++
	}
}

func escaped(data []byte, at int) bool {
	return (at-len(bytes.TrimRight(data[:at], `\`)))%2 == 1
}

// safeHead ends the start of a JSON string between two words and outside any
// key block. Redaction would not recognise half a secret.
func safeHead(raw []byte) []byte {
	if i := bytes.LastIndex(raw, []byte("-----BEGIN")); i >= 0 && !bytes.Contains(raw[i:], []byte("-----END")) {
		raw = raw[:i]
	}
	for i := len(raw) - 1; i > 0; i-- {
		// A byte from 0xC0 up starts a character of a script that may have no spaces.
		if raw[i] == ' ' || raw[i] >= 0xC0 {
			return raw[:i]
		} else if raw[i] == 'n' && escaped(raw, i) {
			return raw[:i-1]
		}
	}
	return nil
}

// safeTail starts the end of a JSON string on a new line outside any key block.
func safeTail(raw []byte) []byte {
	if i := bytes.Index(raw, []byte("-----END")); i >= 0 && !bytes.Contains(raw[:i], []byte("-----BEGIN")) {
		raw = raw[i:]
	}
	// Backslashes at the very start may be the rest of an escape.
	raw = bytes.TrimLeft(raw, `\`)
	for i, c := range raw {
		if c == 'n' && escaped(raw, i) {
			return raw[i+1:]
		}
	}
	return nil
}
