package patch

import (
	"bytes"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Merge applies to base both the edits that lead to ours and those that lead to theirs. It
// reports false if they conflict, or if they differ and one of the three is not text.
func Merge(base, ours, theirs []byte) (merged []byte, ok bool) {
	switch {
	case bytes.Equal(ours, theirs), bytes.Equal(base, theirs):
		return ours, true
	case bytes.Equal(base, ours):
		return theirs, true
	case isBinary(base), isBinary(ours), isBinary(theirs):
		return nil, false
	}

	ourEdits := udiff.Lines(string(base), string(ours))
	theirEdits := udiff.Lines(string(base), string(theirs))
	if touch(ourEdits, theirEdits) {
		return nil, false
	}
	edits, ok := udiff.Merge(ourEdits, theirEdits)
	if !ok {
		return nil, false
	}
	merged, err := udiff.ApplyBytes(base, edits)
	return merged, err == nil
}

// Union merges two edits of a text, and loses no line that either has added. Where they meet, it gives
// the new lines of one, and then those of the other that differ.
func Union(base, ours, theirs string) string {
	base = withLineEnd(base)
	edits := slices.Concat(udiff.Lines(base, withLineEnd(ours)), udiff.Lines(base, withLineEnd(theirs)))
	slices.SortStableFunc(edits, func(a, b udiff.Edit) int { return a.Start - b.Start })

	var out strings.Builder
	var added []string
	end := 0
	for _, edit := range edits {
		if edit.Start > end {
			out.WriteString(base[end:edit.Start])
			added = nil
		}
		end = max(end, edit.End)
		lines := slices.Collect(strings.Lines(edit.New))
		for _, line := range lines {
			if !slices.Contains(added, line) {
				out.WriteString(line)
			}
		}
		added = append(added, lines...)
	}
	return out.String() + base[end:]
}

func withLineEnd(text string) string { return strings.TrimSuffix(text, "\n") + "\n" }

// touch reports whether two different edits of sorted lists overlap or meet. The library
// would combine those, and git takes them for a conflict.
func touch(ours, theirs []udiff.Edit) bool {
	for len(ours) > 0 && len(theirs) > 0 {
		a := ours[0]
		b := theirs[0]
		switch {
		case a == b:
			ours = ours[1:]
			theirs = theirs[1:]
		case a.End < b.Start:
			ours = ours[1:]
		case b.End < a.Start:
			theirs = theirs[1:]
		default:
			return true
		}
	}
	return false
}

func isBinary(data []byte) bool { return bytes.IndexByte(data, 0) >= 0 }

// WithCRLF turns each LF into CRLF.
func WithCRLF(data []byte) []byte { return bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")) }

// AsCheckedOut gives a blob the CRLF line ends that a version of its file has throughout,
// as git does at a checkout.
func AsCheckedOut(blob, file []byte) []byte {
	crlf := []byte("\r\n")
	ends := bytes.Count(file, crlf)
	allCRLF := ends > 0 && ends == bytes.Count(file, []byte("\n"))
	if !allCRLF || bytes.Contains(blob, crlf) {
		return blob
	}
	return WithCRLF(blob)
}

// SameButForSpace reports whether two texts differ at most in their white space, blank lines included.
func SameButForSpace(a, b []byte) bool {
	return !isBinary(a) && !isBinary(b) && withoutSpace(string(a)) == withoutSpace(string(b))
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }
