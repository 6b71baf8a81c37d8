package patch

import (
	"bytes"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/handoff/handoff/pkg/internal/lists"
)

// Merge applies to base both the edits that lead to ours and those that lead to theirs. It
// reports false if they conflict, or if they differ and one of the three is not text.
func Merge(base, ours, theirs []byte) (merged []byte, ok bool) {
	if merged, ok = merge(base, ours, theirs, func(_, _ string) string { return "" }); !ok {
		return nil, false
	}
	return merged, true
}

// MergeMarked is [Merge] that puts git's markers around each conflict, with a label on their side.
// Of files that are not text, it returns nil.
func MergeMarked(base, ours, theirs []byte, label string) (merged []byte, isClean bool) {
	lineEnd := string(AsCheckedOut([]byte("\n"), ours))
	return merge(base, ours, theirs, func(our, their string) string { return marked(our, their, label, lineEnd) })
}

// Overlay is [Merge] in which their side wins each conflict.
func Overlay(base, ours, theirs []byte) []byte {
	if merged, _ := merge(base, ours, theirs, func(_, their string) string { return their }); merged != nil {
		return merged
	}
	return theirs
}

func merge(base, ours, theirs []byte, settle func(our, their string) string) (merged []byte, isClean bool) {
	switch {
	case bytes.Equal(ours, theirs), bytes.Equal(base, theirs):
		return ours, true
	case bytes.Equal(base, ours):
		return theirs, true
	case isBinary(base), isBinary(ours), isBinary(theirs):
		return nil, false
	}

	text := string(base)
	ourEdits := udiff.Lines(text, string(ours))
	theirEdits := udiff.Lines(text, string(theirs))
	merged = []byte{}
	isClean = true
	done := 0
	for _, span := range spansOf(slices.Concat(ourEdits, theirEdits)) {
		old := text[span.Start:span.End]
		ourText := editSpan(text, span, &ourEdits)
		theirText := editSpan(text, span, &theirEdits)
		switch {
		case ourText == old:
			ourText = theirText
		case theirText != old && theirText != ourText:
			ourText = settle(ourText, theirText)
			isClean = false
		}
		merged = append(merged, text[done:span.Start]+ourText...)
		done = span.End
	}
	return append(merged, text[done:]...), isClean
}

// spansOf returns the stretches of a text that edits cover, in order. Edits that only meet are in one, as git
// takes those for a conflict too. The library's own merge would combine them.
func spansOf(edits []udiff.Edit) (spans []udiff.Edit) {
	udiff.SortEdits(edits)
	for _, edit := range edits {
		if last := len(spans) - 1; last >= 0 && edit.Start <= spans[last].End {
			spans[last].End = max(spans[last].End, edit.End)
		} else {
			spans = append(spans, edit)
		}
	}
	return spans
}

// editSpan takes the edits of a span from the front of a list, and returns what they make of it.
func editSpan(text string, span udiff.Edit, edits *[]udiff.Edit) string {
	var out strings.Builder
	done := span.Start
	for ; len(*edits) > 0 && (*edits)[0].Start <= span.End; *edits = (*edits)[1:] {
		edit := (*edits)[0]
		out.WriteString(text[done:edit.Start] + edit.New)
		done = edit.End
	}
	return out.String() + text[done:span.End]
}

// marked sets two texts against each other where they differ.
func marked(ours, theirs, label, lineEnd string) string {
	side := func(text string) string {
		if text == "" || strings.HasSuffix(text, "\n") {
			return text
		}
		return text + lineEnd
	}

	var out strings.Builder
	edits := udiff.Lines(ours, theirs)
	done := 0
	for _, span := range spansOf(edits) {
		out.WriteString(ours[done:span.Start])
		out.WriteString("<<<<<<< current" + lineEnd + side(ours[span.Start:span.End]))
		out.WriteString("=======" + lineEnd + side(editSpan(ours, span, &edits)))
		out.WriteString(closingMarker + label + lineEnd)
		done = span.End
	}
	return out.String() + ours[done:]
}

const closingMarker = ">>>>>>> "

// HasMarkers reports whether a file still has a conflict that [MergeMarked] marked with this label.
func HasMarkers(file []byte, label string) bool {
	return strings.Contains(withLF(file), "\n"+closingMarker+label+"\n")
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
	for _, edit := range slices.Compact(edits) {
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

// History holds the versions of a file around some edits. An absent file is empty.
type History struct {
	// Start is the file before the edits, and Edited after them.
	Start, Edited []byte
	// Earlier are the versions between those two.
	Earlier [][]byte
	// Beside are the versions that others have made meanwhile, and that were then merged with Edited.
	Beside [][]byte
	// Later are the versions that came of Edited, oldest first. The last is the present one.
	Later [][]byte
}

// HasUndoneEdit reports whether some edited lines have given way to what a version without the edit has in
// their place, and have not come back. Lines that were changed into anything else, or moved, are not undone.
func (h History) HasUndoneEdit() bool {
	reverse := h.hunksTo(h.Start)
	backwards := slices.Concat(reverse, slices.Concat(lists.Map(h.Earlier, h.hunksTo)...))
	beside := lists.Map(h.Beside, h.hunksTo)
	anyBeside := slices.Concat(beside...)
	later := lists.Map(h.Later, h.hunksTo)

	for i, hunks := range later {
		for _, hunk := range hunks {
			// If a version beside has the edit too, the others may have been made from it.
			isBeside := slices.Contains(anyBeside, hunk) && allMeet(beside, hunk)
			isUndoing := meets(reverse, hunk) && (isBeside || slices.Contains(backwards, hunk))
			if isUndoing && allMeet(later[i:], hunk) && !h.isRearrangement(hunk, hunks) {
				return true
			}
		}
	}
	return false
}

// hunksTo returns the hunks that lead from Edited to a version, whatever their line ends. A binary file is one hunk.
func (h History) hunksTo(version []byte) []udiff.Edit {
	if bytes.Equal(h.Edited, version) {
		return nil
	}
	if isBinary(h.Edited) || isBinary(version) {
		return []udiff.Edit{{End: len(withLF(h.Edited)), New: string(version)}}
	}
	return udiff.Lines(withLF(h.Edited), withLF(version))
}

// isRearrangement reports whether a hunk brings no text, and takes out only lines that other hunks put back.
func (h History) isRearrangement(hunk udiff.Edit, all []udiff.Edit) bool {
	if strings.TrimSpace(hunk.New) != "" {
		return false
	}
	added := map[string]bool{"": true}
	for _, other := range all {
		for line := range strings.Lines(other.New) {
			added[strings.TrimSpace(line)] = true
		}
	}
	for line := range strings.Lines(withLF(h.Edited)[hunk.Start:hunk.End]) {
		if !added[strings.TrimSpace(line)] {
			return false
		}
	}
	return true
}

// meets reports whether a hunk overlaps or borders on one of some others.
func meets(others []udiff.Edit, hunk udiff.Edit) bool {
	return slices.ContainsFunc(others, func(e udiff.Edit) bool { return e.Start <= hunk.End && hunk.Start <= e.End })
}

// allMeet reports whether each of some versions, given by its hunks, has a change at a hunk's place.
func allMeet(versions [][]udiff.Edit, hunk udiff.Edit) bool {
	return !slices.ContainsFunc(versions, func(hunks []udiff.Edit) bool { return !meets(hunks, hunk) })
}

func withLF(text []byte) string { return strings.ReplaceAll(string(text), "\r\n", "\n") }
