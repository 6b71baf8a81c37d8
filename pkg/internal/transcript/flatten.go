package transcript

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// plainLines reports whether a log that starts like this can be read where it
// is, as UTF-8 with a record on each line. The others are exports.
func plainLines(start []byte) bool {
	return bytes.IndexByte(start[:min(len(start), 4)], 0) < 0 && !isDocument(start)
}

// isDocument recognises one JSON object that holds a whole conversation.
func isDocument(start []byte) bool {
	first, _, _ := strings.Cut(trim(string(start)), "\n")
	return trim(first) == "{" || strings.HasPrefix(first, `{"info":`)
}

// flattened copies a log to a temporary file as UTF-8 with a record on each line.
func flattened(log io.Reader) (*source, func(), error) {
	text := bufio.NewReader(transform.NewReader(log, unicode.BOMOverride(transform.Nop)))
	file, remove, err := spool(func(w *os.File) error {
		if start, _ := text.Peek(64); isDocument(start) {
			return flatten(w, json.NewDecoder(text))
		}
		_, err := io.Copy(w, text)
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		remove()
		return nil, nil, err
	}
	return &source{file: file, size: size}, remove, nil
}

// flatten writes the fields of a document that precede "messages" as one line,
// and then each message as one. A torn document ends in a torn line.
func flatten(w io.Writer, dec *json.Decoder) error {
	out := bufio.NewWriter(w)
	put := func(value any) bool { return json.NewEncoder(out).Encode(value) == nil }
	head := map[string]json.RawMessage{}
	_, err := dec.Token()
	for err == nil && dec.More() {
		var token json.Token
		var value json.RawMessage
		if token, err = dec.Token(); err != nil || token == "messages" {
			break
		}
		err = dec.Decode(&value)
		key, _ := token.(string)
		head[key] = value
	}
	if err == nil && put(head) {
		_, err = dec.Token()
	}
	for err == nil && dec.More() {
		var message json.RawMessage
		if err = dec.Decode(&message); err == nil && !put(message) {
			break
		}
	}
	if err != nil {
		_ = out.WriteByte('{') // Flush repeats a failed write
	}
	return out.Flush()
}

// spool returns a private temporary file that fill has written.
func spool(fill func(*os.File) error) (file *os.File, remove func(), err error) {
	if file, err = os.CreateTemp("", "handoff-log-"); err != nil {
		return nil, nil, err
	}
	// Where an open file can be removed, not even a kill leaves a conversation behind.
	unlinked := os.Remove(file.Name()) == nil
	remove = func() {
		if err := file.Close(); !unlinked && !errors.Is(err, os.ErrClosed) {
			_ = os.Remove(file.Name())
		}
	}
	if err := fill(file); err != nil {
		remove()
		return nil, nil, err
	}
	return file, remove, nil
}
