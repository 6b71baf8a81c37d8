package logs

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/handoff/handoff/pkg/internal/fsutil"
)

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
// record on each line is converted first, up to limit bytes.
func openFile(path string, limit int64) *source {
	info, err := os.Stat(path)
	if err != nil {
		return failedSource(err)
	}
	if !info.Mode().IsRegular() {
		return failedSource(fmt.Errorf("%s: %w", path, fsutil.ErrNotRegular))
	}

	file, err := os.Open(path)
	if err != nil {
		return failedSource(err)
	}

	if strings.HasSuffix(path, compressedExt) {
		defer file.Close()
		log, err := zstd.NewReader(file, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return failedSource(err)
		}
		defer log.Close()
		return convert(log, limit)
	}

	start := make([]byte, sniffLength)
	n, _ := file.ReadAt(start, 0) // a file may be shorter, and reading its lines reports any other error
	// UTF-16 shows by the zero byte of an ASCII character, at the very start or after a byte order mark.
	isUTF16 := slices.Contains(start[:min(n, 4)], 0)
	if isUTF16 || isDocument(start[:n]) || isCursorText(start[:n]) {
		defer file.Close()
		return convert(file, limit)
	}
	return &source{file: file, size: info.Size(), close: func() { _ = file.Close() }}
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
func convert(log io.Reader, limit int64) *source {
	limited := &io.LimitedReader{R: log, N: limit}
	text := bufio.NewReader(transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))
	src := tempSource(func(out io.Writer) (err error) {
		switch start, _ := text.Peek(sniffLength); {
		case isDocument(start):
			// A torn document is no error: what is written ends in a torn line instead.
			if copyRecords(json.NewEncoder(out), json.NewDecoder(text)) != nil {
				fmt.Fprint(out, tornRecord)
			}
		case isCursorText(start):
			err = convertCursorText(out, text)
		default:
			_, err = io.Copy(out, text)
		}
		return err
	})
	src.lacksEnd = limited.N == 0
	return src
}

// tempSource returns the lines that fill writes to a private temporary file. Closing the source removes
// that. It fails if any write has, so fill need not check them all.
func tempSource(fill func(io.Writer) error) *source {
	file, err := os.CreateTemp("", "handoff-log-")
	if err != nil {
		return failedSource(err)
	}

	// Where an open file can be removed, not even a kill leaves a conversation behind.
	unlinked := os.Remove(file.Name()) == nil
	remove := func() {
		_ = file.Close()
		if !unlinked {
			_ = os.Remove(file.Name())
		}
	}

	out := bufio.NewWriter(file)
	err = cmp.Or(fill(out), out.Flush())
	size, seekErr := file.Seek(0, io.SeekEnd)
	return &source{file: file, size: size, close: remove, err: cmp.Or(err, seekErr)}
}

// copyRecords writes each item of a document's list of messages as a line. The fields before
// that list are one line, and those after it another. A document may also be the list alone.
func copyRecords(enc *json.Encoder, dec *json.Decoder) error {
	opening, err := dec.Token()
	if err != nil {
		return err
	}
	if opening == json.Delim('[') {
		return copyItems(enc, dec)
	}

	hasList, err := copyFields(enc, dec)
	if err != nil || !hasList {
		return err
	}
	if _, err := dec.Token(); err != nil { // the bracket that opens the list
		return err
	}
	if err := copyItems(enc, dec); err != nil || !dec.More() {
		return err
	}
	_, err = copyFields(enc, dec)
	return err
}

// copyFields writes an object's fields as one record, up to its end or the key of the list of messages.
func copyFields(enc *json.Encoder, dec *json.Decoder) (atList bool, err error) {
	fields := map[string]json.RawMessage{}
	for dec.More() {
		token, err := dec.Token()
		if err != nil {
			return false, err
		}
		key, _ := token.(string)
		if atList = key == "messages" || key == "requests"; atList {
			break
		}

		var value json.RawMessage
		if err := dec.Decode(&value); err != nil {
			return false, err
		}
		fields[key] = value
	}
	return atList, enc.Encode(fields)
}

// copyItems writes the rest of a list, and reads its closing bracket.
func copyItems(enc *json.Encoder, dec *json.Decoder) error {
	for dec.More() {
		var item json.RawMessage
		if err := dec.Decode(&item); err != nil {
			return err
		}
		if err := enc.Encode(item); err != nil {
			return err
		}
	}
	_, err := dec.Token()
	return err
}
