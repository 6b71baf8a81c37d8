package logs

import (
	"bufio"
	"encoding/json"
	"io"
)

// splitDocument writes each item of a document's list of messages as a line. The fields before
// that list are one line, and those after it another. A document may also be the list alone. A torn
// one is no error: what is written ends in a torn line instead.
func splitDocument(w io.Writer, document io.Reader) error {
	out := bufio.NewWriter(w)
	if err := copyRecords(json.NewEncoder(out), json.NewDecoder(document)); err != nil {
		_, _ = out.WriteString(tornRecord)
	}
	return out.Flush() // this also returns the error of any earlier write
}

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
