// Package patch writes the change to one file as a unified diff in git's style: for
// reading, with secrets replaced, or for applying. It also merges two changes to one file, and
// applies a patch that was pasted.
package patch

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/aymanbagabas/go-udiff"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/protocol"
)

// noFile is what a diff calls the side on which the file is absent.
const noFile = "/dev/null"

// Side is one version of a file. A zero Mode means that it is absent.
type Side struct {
	Mode git.Mode
	Data []byte
	// Missing says why the content of a file that exists is not to be had.
	Missing string
}

func (s Side) isAbsent() bool { return s.Mode == 0 }

// Make compares two versions, and reports whether they differ. They are taken to
// differ if the content of either is missing. With ignoreSpace, lines that differ only
// in white space count as equal.
func Make(path string, then, now Side, ignoreSpace bool) (f protocol.FileDiff, changed bool) {
	f = protocol.FileDiff{Path: path, Change: "modified", Note: cmp.Or(then.Missing, now.Missing)}
	sameData := bytes.Equal(then.Data, now.Data)
	if ignoreSpace && !isBinary(then.Data) && !isBinary(now.Data) {
		sameData = mapLines(string(then.Data), withoutSpace) == mapLines(string(now.Data), withoutSpace)
	}
	if f.Note == "" && sameData && then.Mode == now.Mode {
		return f, false
	}

	var out strings.Builder
	from, to := writeHeader(&out, path, then, now)
	switch {
	case from == noFile:
		f.Change = "added"
	case to == noFile:
		f.Change = "deleted"
	}

	switch {
	case f.Note != "":
		fmt.Fprintf(&out, "Files %s and %s differ: %s\n", from, to, f.Note)
	case !sameData && (isBinary(then.Data) || isBinary(now.Data)):
		f.Note = "binary"
		fmt.Fprintf(&out, "Binary files %s and %s differ\n", from, to)
	case !sameData:
		f.Added, f.Removed = writeRedacted(&out, from, to, string(then.Data), string(now.Data), ignoreSpace)
	}

	f.Patch = out.String()
	return f, true
}

// writeHeader writes the lines on a file's name and mode, and returns the names of its two sides.
func writeHeader(out *strings.Builder, path string, then, now Side) (from, to string) {
	from = quoteName("a/" + path)
	to = quoteName("b/" + path)
	fmt.Fprintf(out, "diff --git %s %s\n", from, to)

	// What has become of a submodule is not known, so it gets no lines on modes.
	wasSubmodule := then.Mode == git.Submodule
	switch {
	case then.isAbsent():
		from = noFile
		fmt.Fprintf(out, "new file mode %o\n", now.Mode)
	case !wasSubmodule && now.isAbsent():
		to = noFile
		fmt.Fprintf(out, "deleted file mode %o\n", then.Mode)
	case !wasSubmodule && then.Mode != now.Mode:
		fmt.Fprintf(out, "old mode %o\nnew mode %o\n", then.Mode, now.Mode)
	}
	return from, to
}

// quoteName writes a name in quotes with octal escapes, which git reads, if it
// holds a control character, a quote, a backslash or invalid UTF-8.
func quoteName(name string) string {
	if !strings.ContainsFunc(name, needsEscape) {
		return name
	}

	var escaped strings.Builder
	for _, c := range []byte(name) {
		if needsEscape(rune(c)) || c >= utf8.RuneSelf {
			fmt.Fprintf(&escaped, `\%03o`, c)
		} else {
			escaped.WriteByte(c)
		}
	}
	return `"` + escaped.String() + `"`
}

func needsEscape(r rune) bool {
	isControl := unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	return isControl || r == '"' || r == '\\' || r == utf8.RuneError
}

// terminateName ends a name that has a space with a tab, as patch programs expect.
func terminateName(name string) string {
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}

// line is one line of a diff.
type line struct {
	*udiff.Line
	// oldNumber and newNumber count from 1. Each has a meaning only if that side has the line.
	oldNumber, newNumber int
}

// compare returns the diff of two texts under the names of its sides, and the lines of all its hunks.
func compare(from, to, before, after string) (diff udiff.UnifiedDiff, lines []line) {
	edits := udiff.Lines(before, after)
	// It refuses only edits that overlap or lie outside the text, and Lines gives none of those.
	diff, _ = udiff.ToUnifiedDiff(terminateName(from), terminateName(to), before, edits, udiff.DefaultContextLines)

	for _, hunk := range diff.Hunks {
		next := line{oldNumber: hunk.FromLine, newNumber: hunk.ToLine}
		for i := range hunk.Lines {
			next.Line = &hunk.Lines[i]
			lines = append(lines, next)
			if next.Kind != udiff.Insert {
				next.oldNumber++
			}
			if next.Kind != udiff.Delete {
				next.newNumber++
			}
		}
	}
	return diff, lines
}

// writeRedacted writes the diff of two texts, and counts the changed lines.
//
// It compares the real lines but prints the redacted ones. So a secret that
// changed still shows as a change, and the middle of a private key is hidden
// even if the key's first line is outside the hunk.
func writeRedacted(out *strings.Builder, from, to, before, after string, ignoreSpace bool) (added, removed int) {
	// Redaction keeps the number of lines.
	oldLines := strings.SplitAfter(secrets.RedactLines(before), "\n")
	newLines := strings.SplitAfter(secrets.RedactLines(after), "\n")
	if ignoreSpace {
		before = mapLines(before, withoutSpace)
		after = mapLines(after, withoutSpace)
	}

	diff, lines := compare(from, to, before, after)
	for _, l := range lines {
		switch l.Kind {
		case udiff.Delete:
			l.Content = oldLines[l.oldNumber-1]
			removed++
		case udiff.Insert:
			l.Content = newLines[l.newNumber-1]
			added++
		default:
			l.Content = newLines[l.newNumber-1]
		}
	}
	out.WriteString(diff.String())
	return added, removed
}

// mapLines applies trim to each line. It keeps the number of lines, and ends each with LF.
func mapLines(text string, trim func(line string) string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(trim(line) + "\n")
	}
	return out.String()
}

// maxShownDeletion is the size of the largest file whose lines are shown when it is deleted.
const maxShownDeletion = 8 << 10

// Exact is the change to one file as `git apply` takes it. Its secrets are not replaced.
type Exact struct {
	// Text is valid UTF-8, and has no control characters but tabs and line ends.
	Text string
	// IsBinary says that Text holds all the new content in git's encoding, and nothing of the old.
	IsBinary bool
	lines    []line
}

// MakeExact compares two versions that a repository of this format would store. Text is empty if they are equal.
func MakeExact(path string, then, now Side, format git.Format) Exact {
	// Git changes the type of a file by deleting it and adding another.
	if !then.isAbsent() && !now.isAbsent() && (then.Mode == git.Symlink) != (now.Mode == git.Symlink) {
		deletion := makeExact(path, then, Side{}, format, true)
		addition := MakeExact(path, Side{}, now, format)
		addition.Text = deletion.Text + addition.Text
		return addition
	}
	isLongDeletion := now.isAbsent() && len(then.Data) > maxShownDeletion
	return makeExact(path, then, now, format, isLongDeletion || !isPlainText(then.Data) || !isPlainText(now.Data))
}

func makeExact(path string, then, now Side, format git.Format, asBinary bool) (e Exact) {
	sameData := bytes.Equal(then.Data, now.Data)
	if sameData && then.Mode == now.Mode {
		return e
	}

	var out strings.Builder
	from, to := writeHeader(&out, path, then, now)
	switch {
	case sameData:
	case asBinary:
		e.IsBinary = true
		fmt.Fprintf(&out, "index %s..%s\n%s", then.id(format), now.id(format), binaryPatch(now.Data))
	default:
		diff, lines := compare(from, to, string(then.Data), string(now.Data))
		e.lines = lines
		// By the ids, `git apply --3way` finds the version that the edits were made on.
		fmt.Fprintf(&out, "index %s..%s\n%s", then.id(format), now.id(format), diff.String())
	}
	e.Text = out.String()
	return e
}

// ShowsOld reports whether the text holds any of the old version's lines from first to last, counted from 1.
func (e Exact) ShowsOld(first, last int) bool {
	isAmong := func(l line) bool { return l.Kind != udiff.Insert && first <= l.oldNumber && l.oldNumber <= last }
	return slices.ContainsFunc(e.lines, isAmong)
}

// ShowsNew is [Exact.ShowsOld] for the new version.
func (e Exact) ShowsNew(first, last int) bool {
	isAmong := func(l line) bool { return l.Kind != udiff.Delete && first <= l.newNumber && l.newNumber <= last }
	return e.IsBinary || slices.ContainsFunc(e.lines, isAmong)
}

// isPlainText reports whether content can stand in a text that is pasted, or shown on a terminal.
func isPlainText(data []byte) bool {
	text := strings.ReplaceAll(string(data), "\r\n", "\n")
	return utf8.ValidString(text) && message.Plain(text) == text
}

func (s Side) id(format git.Format) string {
	id := format.BlobID(s.Data)
	if s.isAbsent() {
		return strings.Repeat("0", len(id))
	}
	return id
}

// binaryPatch returns content as a literal of git's binary patches. Writing to memory cannot fail.
func binaryPatch(data []byte) string {
	var compressed bytes.Buffer
	z := zlib.NewWriter(&compressed)
	_, _ = z.Write(data)
	_ = z.Close()

	literal := gitdiff.BinaryFragment{Method: gitdiff.BinaryPatchLiteral, Size: int64(len(data))}
	literal.RawData = compressed.Bytes()
	return "GIT binary patch\n" + literal.String()
}
