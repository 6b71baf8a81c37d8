package patch

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/handoff/handoff/pkg/internal/secrets"
)

// contextLines is how many unchanged lines are shown on each side of a change.
const contextLines = 3

// The signs that start the lines of a diff.
const (
	signKept    = ' '
	signAdded   = '+'
	signRemoved = '-'
)

// line is one line of a diff, without its text.
type line struct {
	sign byte
	// oldIndex and newIndex count the lines of each side that come before it.
	oldIndex, newIndex int
}

// writeHunks writes the hunks for two texts, and counts the changed lines.
//
// It compares the real lines but prints the redacted ones. So a secret that
// changed still shows as a change, and the middle of a private key is hidden
// even if the key's first line is outside the hunk.
func writeHunks(out *strings.Builder, before, after string, ignoreSpace bool) (added, removed int) {
	oldLines := redactedLines(before)
	newLines := redactedLines(after)
	if ignoreSpace {
		before = linesWithoutSpace(before)
		after = linesWithoutSpace(after)
	}
	script := editScript(before, after)
	printHunks(out, splitIntoHunks(script), oldLines, newLines)
	return countSign(script, signAdded), countSign(script, signRemoved)
}

func printHunks(out *strings.Builder, hunks [][]line, oldLines, newLines []string) {
	for _, hunk := range hunks {
		oldRange := formatRange(hunk[0].oldIndex, len(hunk)-countSign(hunk, signAdded))
		newRange := formatRange(hunk[0].newIndex, len(hunk)-countSign(hunk, signRemoved))
		fmt.Fprintf(out, "@@ -%s +%s @@\n", oldRange, newRange)

		for _, l := range hunk {
			if l.sign == signRemoved {
				writeLine(out, l.sign, oldLines[l.oldIndex])
			} else {
				writeLine(out, l.sign, newLines[l.newIndex])
			}
		}
	}
}

// linesWithoutSpace keeps the number of lines, and ends each with LF.
func linesWithoutSpace(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(withoutSpace(line) + "\n")
	}
	return out.String()
}

// editScript lists every line of both sides, as kept, removed or added.
func editScript(before, after string) []line {
	var script []line
	var oldIndex, newIndex int
	addLines := func(sign byte, text string) {
		for range strings.Lines(text) {
			script = append(script, line{sign: sign, oldIndex: oldIndex, newIndex: newIndex})
			if sign != signAdded {
				oldIndex++
			}
			if sign != signRemoved {
				newIndex++
			}
		}
	}

	done := 0
	for _, edit := range udiff.Lines(before, after) {
		addLines(signKept, before[done:edit.Start])
		addLines(signRemoved, before[edit.Start:edit.End])
		addLines(signAdded, edit.New)
		done = edit.End
	}
	addLines(signKept, before[done:])
	return script
}

// splitIntoHunks returns the changed lines of a script with their context.
// Changes whose contexts touch or overlap are one hunk.
func splitIntoHunks(script []line) [][]line {
	var hunks [][]line
	var start, end int // The last hunk is script[start:end].
	for i, l := range script {
		if l.sign == signKept {
			continue
		}

		contextStart := max(i-contextLines, 0)
		if len(hunks) == 0 || contextStart > end {
			start = contextStart
			hunks = append(hunks, nil)
		}
		end = min(i+1+contextLines, len(script))
		hunks[len(hunks)-1] = script[start:end]
	}
	return hunks
}

func countSign(lines []line, sign byte) int {
	count := 0
	for _, l := range lines {
		if l.sign == sign {
			count++
		}
	}
	return count
}

// redactedLines returns a text's lines with their line ends. Redaction keeps their number.
func redactedLines(text string) []string { return splitLines(secrets.RedactLines(text)) }

func splitLines(text string) []string { return strings.SplitAfter(text, "\n") }

func writeLine(out *strings.Builder, sign byte, text string) {
	out.WriteByte(sign)
	out.WriteString(text)
	if !strings.HasSuffix(text, "\n") {
		out.WriteString("\n\\ No newline at end of file\n")
	}
}

// formatRange writes one side of a hunk's header, for count lines after the
// first skipped ones. An empty range is named by the line before it.
func formatRange(skipped, count int) string {
	switch count {
	case 0:
		return fmt.Sprintf("%d,0", skipped)
	case 1:
		return strconv.Itoa(skipped + 1)
	default:
		return fmt.Sprintf("%d,%d", skipped+1, count)
	}
}
