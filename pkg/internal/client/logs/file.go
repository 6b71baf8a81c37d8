package logs

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrNotFile is the answer to a path that names a folder, a pipe or a device.
var ErrNotFile = errors.New("not a regular file")

const (
	// sniffLength is how many bytes at the start of a file show its encoding and layout.
	sniffLength = 64

	// compressedExt ends the name of a log that is compressed with Zstandard.
	compressedExt = ".zst"
	// maxConvertedBytes bounds a log that must be converted, and maxWindow the memory
	// that decompressing one may ask for.
	maxConvertedBytes = 4 << 30
	maxWindow         = 32 << 20
)

// openFile returns the lines of a log's file. One that is not UTF-8 with a
// record on each line is converted first, up to limit bytes. The caller must close the source.
func openFile(path string, limit int64) (*source, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: %w", path, ErrNotFile)
	}

	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}

	if strings.HasSuffix(path, compressedExt) {
		defer file.Close()
		return decompress(file, limit)
	}

	start := make([]byte, sniffLength)
	n, _ := file.ReadAt(start, 0) // a file may be shorter, and reading its lines reports any other error
	if isUTF16(start[:n]) || isDocument(start[:n]) || isCursorText(start[:n]) {
		defer file.Close()
		return convert(file, limit)
	}
	return &source{file: file, size: info.Size(), close: func() { _ = file.Close() }}, nil
}

func decompress(file io.Reader, limit int64) (*source, error) {
	log, err := zstd.NewReader(file, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	return convert(log, limit)
}

// isUTF16 recognises UTF-16 by the zero byte that an ASCII character has in it,
// at the very start or after a byte order mark.
func isUTF16(start []byte) bool {
	const twoCharacters = 4
	return bytes.IndexByte(start[:min(len(start), twoCharacters)], 0) >= 0
}

// documentStarts begin the documents that clients write on one line.
var documentStarts = []string{`{"info":`, `{"version":`, `{"requesterUsername":`, `{"responderUsername":`, "[{"}

// isDocument recognises one JSON object or list that holds a whole conversation.
func isDocument(start []byte) bool {
	firstLine, rest, _ := strings.Cut(trim(string(start)), "\n")
	// A brace before a record is what is left of a torn one.
	opensObject := trim(firstLine) == "{" && !strings.HasPrefix(rest, "{")
	return opensObject || trim(firstLine) == "[" || hasAnyPrefix(firstLine, documentStarts)
}

// convert copies a log to a temporary file as UTF-8 with a record on each line.
// It takes no more than limit bytes. Closing the source removes that file.
func convert(log io.Reader, limit int64) (*source, error) {
	limited := &io.LimitedReader{R: log, N: limit}
	text := bufio.NewReader(transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))
	src, err := tempSource(func(w *os.File) error {
		start, _ := text.Peek(sniffLength)
		if isDocument(start) {
			return splitDocument(w, text)
		}
		if isCursorText(start) {
			return convertCursorText(w, text)
		}
		_, err := io.Copy(w, text)
		return err
	})
	if err != nil {
		return nil, err
	}
	src.lacksEnd = limited.N == 0
	return src, nil
}

// tempSource returns the lines that fill writes to a temporary file. Closing the source removes that.
func tempSource(fill func(*os.File) error) (*source, error) {
	file, remove, err := writeTemp(fill)
	if err != nil {
		return nil, err
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		remove()
		return nil, err
	}
	return &source{file: file, size: size, close: remove}, nil
}

// writeTemp returns a private temporary file that fill has written, and the
// function that closes and removes it.
func writeTemp(fill func(*os.File) error) (file *os.File, remove func(), err error) {
	file, err = os.CreateTemp("", "handoff-log-")
	if err != nil {
		return nil, nil, err
	}

	// Where an open file can be removed, not even a kill leaves a conversation behind.
	unlinked := os.Remove(file.Name()) == nil
	remove = func() {
		alreadyClosed := errors.Is(file.Close(), os.ErrClosed)
		if !unlinked && !alreadyClosed {
			_ = os.Remove(file.Name())
		}
	}

	if err := fill(file); err != nil {
		remove()
		return nil, nil, err
	}
	return file, remove, nil
}
