package transcript

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"runtime/debug"
	"unsafe"

	"github.com/tidwall/gjson"
)

const (
	// MaxLine is the length of the longest line that is read.
	MaxLine = 64 << 20
	// block is how much is read at once. A line that fits is used as it is.
	block = 128 << 10
)

// line is one line of a log, without its end.
type line struct {
	start, end int64
	// text is empty if the line is too long to read.
	text string
}

// record returns the JSON object on the line, if it holds a whole one.
func (l line) record() (gjson.Result, bool) {
	if l.text == "" || l.text[0] != '{' || !gjson.Valid(l.text) {
		return gjson.Result{}, false
	}
	return gjson.Result{Type: gjson.JSON, Raw: l.text}, true
}

// source yields the lines of a log that are not blank, in either direction,
// holding one at a time. It stops at the size that the log had when opened.
type source struct {
	ctx  context.Context
	file io.ReaderAt
	size int64
	// passed, if set, hears of every byte that an iteration has moved over.
	passed func(n int64)
	err    error
}

// forward yields the lines that start at or after the offset from.
func (s *source) forward(from int64) iter.Seq[line] {
	return func(yield func(line) bool) {
		// Reading from the byte before shows whether a line starts at from.
		pos := max(from-1, 0)
		r := bufio.NewReaderSize(io.NewSectionReader(s.file, pos, s.size-pos), int(min(block, s.size-pos+1)))
		for pos < s.size {
			start := pos
			data, err := r.ReadSlice('\n')
			for pos += int64(len(data)); errors.Is(err, bufio.ErrBufferFull); {
				var more []byte
				more, err = r.ReadSlice('\n')
				data, pos = nil, pos+int64(len(more))
			}
			if err != nil && !errors.Is(err, io.EOF) {
				s.err = err
				return
			}
			if start >= from && !s.deliver(start, pos, data, yield) || err != nil {
				return
			}
		}
	}
}

// backward yields every line, the last one first.
func (s *source) backward() iter.Seq[line] {
	return func(yield func(line) bool) {
		buf := make([]byte, min(block, s.size))
		end := s.size
		// The last byte starts no line, even if it is a line's end.
		for high := s.size - 1; high > 0; {
			low := max(high-block+1, 0)
			data := buf[:high-low+1]
			if _, s.err = s.file.ReadAt(data, low); s.err != nil {
				return
			}
			for i := len(data) - 1; ; {
				if i = bytes.LastIndexByte(data[:i], '\n'); i < 0 {
					break
				}
				var text []byte
				if end <= high+1 {
					text = data[i+1 : end-low]
				}
				start := low + int64(i) + 1
				if !s.deliver(start, end, text, yield) {
					return
				}
				end = start
			}
			high = low
		}
		s.deliver(0, end, nil, yield)
	}
}

// deliver yields one line. data is its content, or nil if that is not at hand.
func (s *source) deliver(start, end int64, data []byte, yield func(line) bool) bool {
	if s.err = s.ctx.Err(); s.err != nil {
		return false
	}
	if s.passed != nil {
		s.passed(end - start)
	}
	l := line{start: start, end: end}
	switch {
	case data != nil:
		l.text = string(trim(data))
	case end-start > MaxLine+int64(len("\r\n")):
		return yield(l)
	default:
		if end-start > MaxLine/16 {
			// Otherwise the heap may grow to twice such a line before it is collected.
			debug.FreeOSMemory()
			defer debug.FreeOSMemory()
		}
		if l.text, s.err = s.load(start, end); s.err != nil {
			return false
		}
	}
	return l.text == "" || yield(l)
}

func (s *source) load(start, end int64) (string, error) {
	data := make([]byte, end-start)
	if n, err := s.file.ReadAt(data, start); n < len(data) {
		return "", err
	}
	if data = shrink(trim(data)); len(data) <= 8*block {
		return string(data), nil
	}
	return unsafe.String(unsafe.SliceData(data), len(data)), nil // a copy would double the memory in use
}

func trim(data []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\uFEFF")))
}
