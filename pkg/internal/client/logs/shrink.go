package logs

import (
	"bytes"
	"cmp"
	"io"
	"strings"
)

const (
	// maxText bounds one string of a log. A longer one keeps its two ends.
	maxText = blockSize
	// maxKeptEnd bounds each of those ends, and leaves room for the cutMark between them.
	maxKeptEnd = maxText/2 - 16
	cutMark    = `\n[…]\n`

	// maxDepth bounds the nesting of a long line, which costs stack to parse.
	maxDepth = 1000

	// tornRecord stands in for what cannot be read, and is counted as a broken line.
	tornRecord = "{"

	// keyBegin and keyEnd start the first and the last line of a key in PEM form.
	keyBegin = "-----BEGIN"
	keyEnd   = "-----END"
)

// shrink reads a line of JSON without the middle of each string that is longer
// than [maxText]. A line that nests too deeply comes back as [tornRecord].
//
// It reads the line twice, first to find those strings and then to copy the
// rest, so that what it leaves out is never in memory.
func shrink(line *io.SectionReader) (string, error) {
	var scanner lineScanner
	if err := copyRange(&scanner, line, 0, line.Size()); err != nil {
		return "", err
	}
	if scanner.tooDeep {
		return tornRecord, nil
	}
	longStrings := scanner.finish()

	size := line.Size()
	for _, long := range longStrings {
		size -= long.end - long.start - maxText
	}
	var out strings.Builder
	out.Grow(int(size))

	var pos int64
	for _, long := range longStrings {
		if err := cmp.Or(copyRange(&out, line, pos, long.start), copyEnds(&out, line, long)); err != nil {
			return "", err
		}
		pos = long.end
	}
	err := copyRange(&out, line, pos, line.Size())
	return out.String(), err
}

// byteRange is the bytes from the offset start up to, but without, the offset end.
type byteRange struct{ start, end int64 }

// copyRange copies a part of a line, and fails if that is no longer all there.
func copyRange(w io.Writer, line io.ReaderAt, start, end int64) error {
	_, err := io.CopyN(w, io.NewSectionReader(line, start, end-start), end-start)
	return err
}

// copyEnds writes the two ends of a long string, with [cutMark] between them.
func copyEnds(out *strings.Builder, line io.ReaderAt, long byteRange) error {
	buffer := make([]byte, maxKeptEnd)
	if _, err := line.ReadAt(buffer, long.start); err != nil {
		return err
	}
	out.Write(safeHead(buffer))
	out.WriteString(cutMark)

	if _, err := line.ReadAt(buffer, long.end-maxKeptEnd); err != nil {
		return err
	}
	out.Write(safeTail(buffer))
	return nil
}

// lineScanner is written a line of JSON in pieces, and notes its long strings
// and whether it nests too deeply.
type lineScanner struct {
	longStrings []byteRange
	tooDeep     bool

	// scanned is the length of the earlier pieces.
	scanned int64
	depth   int
	// stringStart is the offset after the opening quote while inString is set.
	stringStart              int64
	inString, afterBackslash bool
}

// Write scans the next piece of the line. It never fails.
func (s *lineScanner) Write(piece []byte) (int, error) {
	// Of a piece that lies within a string, only the backslashes at its end matter. BenchmarkRecover needs this.
	start := 0
	if s.inString && !bytes.ContainsRune(piece, '"') {
		start = len(bytes.TrimRight(piece, `\`))
		s.afterBackslash = s.afterBackslash && start == 0
	}

	for i := start; i < len(piece); i++ {
		switch c := piece[i]; {
		case s.afterBackslash:
			s.afterBackslash = false
		case s.inString && c == '"':
			s.endString(s.scanned + int64(i))
		case s.inString:
			s.afterBackslash = c == '\\'
		case c == '"':
			s.inString = true
			s.stringStart = s.scanned + int64(i) + 1
		case c == '{', c == '[':
			s.depth++
			s.tooDeep = s.tooDeep || s.depth > maxDepth
		case c == '}', c == ']':
			s.depth--
		}
	}
	s.scanned += int64(len(piece))
	return len(piece), nil
}

func (s *lineScanner) endString(offset int64) {
	s.inString = false
	if offset-s.stringStart > maxText {
		s.longStrings = append(s.longStrings, byteRange{start: s.stringStart, end: offset})
	}
}

// finish returns the places of the long strings, without their quotes. A string
// that a torn line leaves open ends with the line.
func (s *lineScanner) finish() []byteRange {
	if s.inString {
		s.endString(s.scanned)
	}
	return s.longStrings
}

// safeHead shortens the start of a JSON string so that it ends between two
// words and outside any key block. Redaction would not recognise half a secret.
func safeHead(raw []byte) []byte {
	begin := bytes.LastIndex(raw, []byte(keyBegin))
	if begin >= 0 && !bytes.Contains(raw[begin:], []byte(keyEnd)) {
		raw = raw[:begin]
	}

	// A byte from this one up starts a character of a script that may have no spaces.
	const firstLeadByte = 0xC0
	for i := len(raw) - 1; i > 0; i-- {
		if raw[i] == ' ' || raw[i] >= firstLeadByte {
			return raw[:i]
		}
		if endsNewline(raw, i) {
			return raw[:i-1]
		}
	}
	return nil
}

// safeTail shortens the end of a JSON string so that it starts on a new line
// and outside any key block.
func safeTail(raw []byte) []byte {
	end := bytes.Index(raw, []byte(keyEnd))
	if end >= 0 && !bytes.Contains(raw[:end], []byte(keyBegin)) {
		raw = raw[end:]
	}

	// Backslashes at the very start may be the rest of an escape.
	raw = bytes.TrimLeft(raw, `\`)
	for i := range raw {
		if endsNewline(raw, i) {
			return raw[i+1:]
		}
	}
	return nil
}

// endsNewline reports whether raw[i] is the n of the escape \n, and so follows an odd number of backslashes.
func endsNewline(raw []byte, i int) bool {
	return raw[i] == 'n' && (i-len(bytes.TrimRight(raw[:i], `\`)))%2 == 1
}
