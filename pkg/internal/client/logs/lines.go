package logs

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	// MaxLine is the length of the longest line that is read.
	MaxLine = 64 << 20
	// blockSize is how much is read at once. A line that lies within one block
	// is used as it is, and any other goes through [shrink].
	blockSize = 128 << 10
)

// line is one line of a log.
type line struct {
	// start and end are its offsets in the log, and take in its line break.
	start, end int64
	// text has no white space around it. It is empty if the line is too long to read.
	text string
}

// record returns the JSON object on the line, if it holds a whole one.
func (l line) record() (gjson.Result, bool) {
	if !strings.HasPrefix(l.text, "{") || !gjson.Valid(l.text) {
		return gjson.Result{}, false
	}
	return gjson.Result{Type: gjson.JSON, Raw: l.text}, true
}

// source yields the lines of a log that are not blank, in either direction,
// holding one at a time. Its user must close it, and check err after the last iteration.
type source struct {
	file io.ReaderAt
	// size is that of the log when it was opened. What a client adds later is not read.
	size int64
	// lacksEnd is set if a limit has cut the conversion of the log short.
	lacksEnd bool
	// close releases the file.
	close func()
	// onLine, if set, is told the length of each line that an iteration comes to.
	onLine func(length int64)
	// err is why it could not be opened or read, or the end of a context. Once it is set, no line is yielded.
	err error
}

// failedSource returns the source of a log that cannot be opened.
func failedSource(err error) *source { return &source{close: func() {}, err: err} }

// forward yields the lines that start at or after the offset from.
func (s *source) forward(ctx context.Context, from int64) iter.Seq[line] {
	return func(yield func(line) bool) {
		// Reading from the byte before shows whether a line starts at from.
		pos := max(from-1, 0)
		rest := io.NewSectionReader(s.file, pos, s.size-pos)
		r := bufio.NewReaderSize(rest, int(min(blockSize, rest.Size()+1)))

		for atEnd := false; !atEnd && pos < s.size && s.err == nil; {
			data, length, err := nextLine(r)
			if atEnd = errors.Is(err, io.EOF); err != nil && !atEnd {
				s.err = err
				return
			}

			l := line{start: pos, end: pos + length}
			if l.start >= from && !s.yieldLine(ctx, l, data, yield) {
				return
			}
			pos = l.end
		}
	}
}

// head yields the first [maxHeaderLines] lines.
func (s *source) head(ctx context.Context) iter.Seq[line] {
	return func(yield func(line) bool) {
		left := maxHeaderLines
		for l := range s.forward(ctx, 0) {
			if left--; !yield(l) || left == 0 {
				return
			}
		}
	}
}

// nextLine moves past one line and returns its length. It also returns the
// line's content if that fits in the reader's buffer, and nil if not.
func nextLine(r *bufio.Reader) (data []byte, length int64, err error) {
	data, err = r.ReadSlice('\n')
	length = int64(len(data))
	for errors.Is(err, bufio.ErrBufferFull) {
		var more []byte
		more, err = r.ReadSlice('\n')
		length += int64(len(more))
		data = nil
	}
	return data, length, err
}

// backward is [source.forward] with the last line first.
func (s *source) backward(ctx context.Context, from int64) iter.Seq[line] {
	return func(yield func(line) bool) {
		buffer := make([]byte, min(blockSize, s.size))
		lineEnd := s.size

		// A break in a block's last byte starts no line in that block. So the
		// blocks overlap by one byte, and each is searched without its last.
		for blockEnd := s.size; blockEnd > 1; {
			blockStart := max(blockEnd-blockSize, 0)
			block := buffer[:blockEnd-blockStart]
			if _, err := s.file.ReadAt(block, blockStart); err != nil {
				s.err = err
				return
			}

			for i := lastBreak(block[:len(block)-1]); i >= 0; i = lastBreak(block[:i]) {
				l := line{start: blockStart + int64(i) + 1, end: lineEnd}
				var data []byte
				if l.end <= blockEnd {
					data = block[l.start-blockStart : l.end-blockStart]
				}
				if l.start < from || !s.yieldLine(ctx, l, data, yield) {
					return
				}
				lineEnd = l.start
			}
			blockEnd = blockStart + 1
		}

		if from == 0 {
			s.yieldLine(ctx, line{start: 0, end: lineEnd}, nil, yield)
		}
	}
}

func lastBreak(data []byte) int { return bytes.LastIndexByte(data, '\n') }

// yieldLine fills in the text of a line and yields it, unless it is blank. data
// is the line's content, or nil if that must be read from the file. It reports
// whether the iteration should go on.
func (s *source) yieldLine(ctx context.Context, l line, data []byte, yield func(line) bool) bool {
	if s.err = cmp.Or(s.err, ctx.Err()); s.err != nil {
		return false
	}

	length := l.end - l.start
	if s.onLine != nil {
		s.onLine(length)
	}
	if length > MaxLine+int64(len("\r\n")) {
		return yield(l)
	}

	text := string(data)
	if data == nil {
		text, s.err = shrink(io.NewSectionReader(s.file, l.start, length))
		if s.err != nil {
			return false
		}
	}

	l.text = trim(text)
	return l.text == "" || yield(l)
}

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

// shrink reads a line of JSON without the middle of each string that is longer than [maxText].
// What it leaves out is never in memory at once. A line that nests too deeply comes back as [tornRecord].
func shrink(line *io.SectionReader) (string, error) {
	s := shrinker{size: int(line.Size())}
	if _, err := io.CopyN(&s, line, line.Size()); err != nil {
		return "", err
	}
	if s.tooDeep {
		return tornRecord, nil
	}
	s.endString() // which a torn line may leave open
	return s.kept.String(), nil
}

// shrinker is written a line of JSON in pieces, and keeps all but the middle of its long strings.
type shrinker struct {
	kept strings.Builder
	// size is that of the whole line.
	size int
	// text is the string so far while inString is set, or the two ends of a long one.
	text                     []byte
	inString, afterBackslash bool
	depth                    int
	tooDeep                  bool
}

// Write takes the next piece of the line. It never fails.
func (s *shrinker) Write(piece []byte) (int, error) {
	// Growing step by step would take several times the memory of a line that has little to leave out.
	if s.kept.Len() > MaxLine/16 {
		s.kept.Grow(s.size - s.kept.Len())
	}
	if len(s.text) > 4*maxText {
		s.text = slices.Delete(s.text, maxText, len(s.text)-maxKeptEnd)
	}

	// Of a piece that lies within a string, only the backslashes at its end matter. BenchmarkRecover needs this.
	start := 0
	if s.inString && !bytes.ContainsRune(piece, '"') {
		start = len(bytes.TrimRight(piece, `\`))
		s.afterBackslash = s.afterBackslash && start == 0
		s.text = append(s.text, piece[:start]...)
	}

	for _, c := range piece[start:] {
		switch {
		case s.inString && (c != '"' || s.afterBackslash):
			s.afterBackslash = c == '\\' && !s.afterBackslash
			s.text = append(s.text, c)
			continue
		case c == '"':
			s.inString = !s.inString
			s.endString()
		case c == '{', c == '[':
			s.depth++
			s.tooDeep = s.tooDeep || s.depth > maxDepth
		case c == '}', c == ']':
			s.depth--
		}
		s.kept.WriteByte(c)
	}
	return len(piece), nil
}

// endString keeps the string so far or, if that is long, its two ends with [cutMark] between them.
func (s *shrinker) endString() {
	if len(s.text) > maxText {
		tail := s.text[len(s.text)-maxKeptEnd:]
		s.text = slices.Concat(safeHead(s.text[:maxKeptEnd]), []byte(cutMark), safeTail(tail))
	}
	s.kept.Write(s.text)
	s.text = s.text[:0]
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
