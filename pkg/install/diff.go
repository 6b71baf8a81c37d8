package install

import (
	"bytes"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/handoff/handoff/pkg/internal/lists"
)

const (
	diffContextLines = 1
	// A line of maxDiffLine bytes or more is cut to excerptSize bytes.
	maxDiffLine = 400
	excerptSize = 200

	// wordPattern matches what stands between the blanks and the punctuation of either format.
	wordPattern = `[^\s"'{}\[\],:=]+`
	// keyPattern matches the name of a setting, with what follows it.
	keyPattern = `"[A-Za-z_$.-]{1,40}"\s*:|^\s*[a-z_]{1,40} = `
)

// fileDiff returns the change to a file as a unified diff. Files hold secrets that no scanner
// knows, so it has "…" in place of each word that is neither the name of a setting nor in the text ours.
func fileDiff(path string, old, content []byte, ours string) string {
	shown := regexp.MustCompile(wordPattern).FindAllString(ours, -1)
	keyOrWord := regexp.MustCompile(keyPattern + "|" + wordPattern)
	hide := func(match string) string {
		if isKey := strings.ContainsAny(match, ":="); isKey || slices.Contains(shown, match) {
			return match
		}
		return "…"
	}

	// This fails only for edits that do not fit the text, and these were made from it.
	before, after, skipped := changedPart(old, content)
	diff, _ := udiff.ToUnifiedDiff(path, path, before, udiff.Lines(before, after), diffContextLines)
	for _, hunk := range diff.Hunks {
		hunk.FromLine += skipped
		hunk.ToLine += skipped
		for i, line := range hunk.Lines {
			text := strings.TrimSuffix(line.Content, "\n")
			lineEnd := line.Content[len(text):]
			hunk.Lines[i].Content = shortenDiffLine(keyOrWord.ReplaceAllStringFunc(text, hide)) + lineEnd
		}
	}
	return diff.String()
}

// changedPart returns two texts without most of the lines that they start and end with alike, which
// a diff would take much memory for. skipped counts those that are left out at the start.
func changedPart(old, content []byte) (before, after string, skipped int) {
	const keptBytes = 4 << 10
	start, tail := commonEnds(old, content)

	start = bytes.LastIndexByte(old[:max(start-keptBytes, 0)], '\n') + 1
	_, end, _ := bytes.Cut(old[len(old)-max(tail-keptBytes, 0):], []byte("\n"))
	before = string(old[start : len(old)-len(end)])
	after = string(content[start : len(content)-len(end)])
	return before, after, bytes.Count(old[:start], []byte("\n"))
}

// commonEnds counts the bytes that two texts start with alike, and of the rest those that they end with alike.
func commonEnds(a, b []byte) (head, tail int) {
	shorter := min(len(a), len(b))
	for head < shorter && a[head] == b[head] {
		head++
	}
	for tail < shorter-head && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head, tail
}

// shortenDiffLine cuts a long line, such as a minified file's only one, down to
// an excerpt. That shows our entry, or else the line's end.
func shortenDiffLine(line string) string {
	if len(line) < maxDiffLine {
		return line
	}

	start := len(line) - excerptSize
	if entry := strings.LastIndex(line, `"`+serverName+`"`); entry >= 0 {
		start = min(start, entry)
	}
	return "…" + strings.ToValidUTF8(line[start:start+excerptSize], "") + "…"
}

// diff joins the [fileDiff] of every file of the skill in the folder dir.
func (s skillComparison) diff(dir string) string {
	var diff strings.Builder
	for _, name := range lists.AppendNew(slices.Sorted(maps.Keys(s.want)), slices.Sorted(maps.Keys(s.have))...) {
		ours := s.want[name]
		if s.state == Outdated {
			ours += " " + s.have[name]
		}
		diff.WriteString(fileDiff(filepath.Join(dir, name), []byte(s.have[name]), []byte(s.want[name]), ours))
	}
	return diff.String()
}
