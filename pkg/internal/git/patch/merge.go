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

	// Git takes edits for a conflict also where they only meet. The library's own merge would combine those.
	edits := editsOfBoth(string(base), string(ours), string(theirs))
	for i := 1; i < len(edits); i++ {
		if edits[i].Start <= edits[i-1].End {
			return nil, false
		}
	}
	merged, err := udiff.ApplyBytes(base, edits)
	return merged, err == nil
}

// Union merges two edits of a text, and loses no line that either has added. Where they meet, it gives
// the new lines of one, and then those of the other that differ.
func Union(base, ours, theirs string) string {
	base = withLineEnd(base)

	var out strings.Builder
	var added []string
	end := 0
	for _, edit := range editsOfBoth(base, withLineEnd(ours), withLineEnd(theirs)) {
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

// editsOfBoth returns the edits that lead from base to either text, in their order and each once.
func editsOfBoth(base, ours, theirs string) []udiff.Edit {
	edits := slices.Concat(udiff.Lines(base, ours), udiff.Lines(base, theirs))
	slices.SortStableFunc(edits, func(a, b udiff.Edit) int { return a.Start - b.Start })
	return slices.Compact(edits)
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
