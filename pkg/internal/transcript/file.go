package transcript

import (
	"bufio"
	"bytes"
	"encoding/json"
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

// isDocument recognises one JSON object that holds a whole conversation.
func isDocument(start []byte) bool {
	firstLine, _, _ := strings.Cut(trim(string(start)), "\n")
	return trim(firstLine) == "{" || strings.HasPrefix(firstLine, `{"info":`)
}

// convert copies a log to a temporary file as UTF-8 with a record on each line.
// It takes no more than limit bytes. Closing the source removes that file.
func convert(log io.Reader, limit int64) (*source, error) {
	limited := &io.LimitedReader{R: log, N: limit}
	text := bufio.NewReader(transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))
	file, remove, err := writeTemp(func(w *os.File) error {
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

	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		remove()
		return nil, err
	}
	return &source{file: file, size: size, close: remove, lacksEnd: limited.N == 0}, nil
}

// splitDocument writes the fields of a document that precede "messages" as one
// line, and then each message as one. A torn document is no error: what is
// written ends in a torn line instead.
func splitDocument(w io.Writer, document io.Reader) error {
	out := bufio.NewWriter(w)
	if err := copyRecords(json.NewEncoder(out), json.NewDecoder(document)); err != nil {
		_, _ = out.WriteString(tornRecord)
	}
	return out.Flush() // this also returns the error of any earlier write
}

func copyRecords(enc *json.Encoder, dec *json.Decoder) error {
	header, err := decodeHeader(dec)
	if err != nil {
		return err
	}
	if err := enc.Encode(header); err != nil {
		return err
	}

	if _, err := dec.Token(); err != nil { // the bracket that opens the messages
		return err
	}
	for dec.More() {
		var message json.RawMessage
		if err := dec.Decode(&message); err != nil {
			return err
		}
		if err := enc.Encode(message); err != nil {
			return err
		}
	}
	return nil
}

// decodeHeader reads a document up to and including the key "messages", and
// returns the fields before that.
func decodeHeader(dec *json.Decoder) (map[string]json.RawMessage, error) {
	if _, err := dec.Token(); err != nil { // the brace that opens the document
		return nil, err
	}

	header := map[string]json.RawMessage{}
	for dec.More() {
		token, err := dec.Token()
		if err != nil {
			return nil, err
		}
		key, _ := token.(string)
		if key == "messages" {
			break
		}

		var value json.RawMessage
		if err := dec.Decode(&value); err != nil {
			return nil, err
		}
		header[key] = value
	}
	return header, nil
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
