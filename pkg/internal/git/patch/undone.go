package patch

import (
	"bytes"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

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
	backwards := slices.Concat(reverse, slices.Concat(h.hunksToEach(h.Earlier)...))
	beside := h.hunksToEach(h.Beside)
	anyBeside := slices.Concat(beside...)
	later := h.hunksToEach(h.Later)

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

func (h History) hunksToEach(versions [][]byte) (hunks [][]udiff.Edit) {
	for _, version := range versions {
		hunks = append(hunks, h.hunksTo(version))
	}
	return hunks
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
