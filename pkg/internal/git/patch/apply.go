package patch

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
)

// Pasted is the change to one file, from a patch that a model may have written and a person has copied.
type Pasted struct {
	// From and To are the file's paths before and after. One is empty if the file is new, or deleted.
	From, To string
	file     *gitdiff.File
}

// IsFileStart reports whether the lines start with the header of a file's patch.
func IsFileStart(lines []string) bool {
	has := func(i int, prefix string) bool { return i < len(lines) && strings.HasPrefix(lines[i], prefix) }
	return has(0, "diff --git ") || (has(0, "--- ") && has(1, "+++ ") && has(2, "@@"))
}

// ParsePasted reads a patch, given by its lines. It trusts no count in a hunk's header, and takes a line of a hunk
// that has no sign for one that has lost its space.
func ParsePasted(lines []string) (patches []Pasted, err error) {
	var header, hunk []string
	var hunks strings.Builder
	endHunk := func() {
		hunks.WriteString(recounted(hunk))
		hunk = nil
	}
	endFile := func() {
		endHunk()
		if len(header) > 0 && err == nil {
			var pasted Pasted
			pasted, err = parseFile(header, hunks.String())
			patches = append(patches, pasted)
		}
		header = nil
		hunks.Reset()
	}

	for i, line := range lines {
		if IsFileStart(lines[i:]) && (hunk != nil || strings.HasPrefix(line, "diff")) {
			endFile()
		}
		switch {
		case strings.HasPrefix(line, "@@"):
			endHunk()
			hunk = []string{line}
		case hunk != nil:
			hunk = append(hunk, line)
		default:
			header = append(header, strings.TrimSuffix(line, "\r"))
		}
	}
	endFile()
	return patches, err
}

var (
	hunkStart   = message.Pattern(`^@@ -(\d{1,9})`)
	plainRename = message.Pattern(`--- a/([^\t\n]+).*\n\+\+\+ b/([^\t\n]+)`)
	newCount    = message.Pattern(`^@@ -\S+ \+\d+,(\d{1,9})`)
)

// EndsEarly reports whether a patch ends in a changed line, and its last hunk announces more lines than it has.
func EndsEarly(lines []string) bool {
	var count int
	last := ""
	for _, line := range slices.Backward(lines) {
		if match := newCount().FindStringSubmatch(line); match != nil {
			announced, _ := strconv.Atoi(match[1])
			return count < announced && !strings.HasPrefix(last, " ")
		}
		last = cmp.Or(last, line)
		if last != "" && !strings.HasPrefix(line, "-") {
			count++
		}
	}
	return false
}

// recounted returns a hunk as git would write it, or "" if it changes nothing.
func recounted(hunk []string) string {
	for len(hunk) > 0 && strings.TrimSpace(hunk[len(hunk)-1]) == "" && hunk[len(hunk)-1] != " " {
		hunk = hunk[:len(hunk)-1]
	}
	if len(hunk) == 0 {
		return ""
	}
	var body strings.Builder
	counts := map[byte]int{}
	for _, line := range hunk[1:] {
		if line == "" || !strings.ContainsAny(line[:1], " +-\\") {
			line = " " + line
		}
		counts[line[0]]++
		body.WriteString(line + "\n")
	}
	if counts['-']+counts['+'] == 0 {
		return ""
	}

	start := "0"
	if match := hunkStart().FindStringSubmatch(hunk[0]); match != nil {
		start = match[1]
	}
	return fmt.Sprintf("@@ -%s,%d +0,%d @@\n%s", start, counts[' ']+counts['-'], counts[' ']+counts['+'], body.String())
}

func parseFile(header []string, hunks string) (Pasted, error) {
	// The library refuses git's header without the line on the mode, which a model may leave out.
	text := strings.Join(header, "\n") + "\n"
	isGits := strings.HasPrefix(text, "diff")
	if at := strings.Index(text, "\n--- "); isGits && at >= 0 && strings.Contains(text, noFile) &&
		!strings.Contains(text, " file mode ") {
		text = text[at+1:]
		isGits = false
	}
	files, _, err := gitdiff.Parse(strings.NewReader(text + hunks + "\n"))
	if err != nil || len(files) != 1 {
		return Pasted{}, fmt.Errorf("the part that starts with %s cannot be read (%w)",
			message.Code(message.Line(header[0], 200)), cmp.Or(err, errors.New("it changes no file")))
	}

	p := Pasted{From: files[0].OldName, To: files[0].NewName, file: files[0]}
	if match := plainRename().FindStringSubmatch(text); !isGits && match != nil && match[1] != match[2] {
		return p, fmt.Errorf("%s becomes %s with no line `rename from`", message.Code(match[1]), message.Code(match[2]))
	}
	if !isGits {
		// The library gives both sides one name, and leaves git's prefix on it.
		name := cmp.Or(p.To, p.From)
		if strings.Contains(text, "--- a/") || strings.Contains(text, "+++ b/") {
			_, name, _ = strings.Cut(name, "/")
		}
		p.From, p.To = name, name
	}
	if p.file.IsNew {
		p.From = ""
	}
	if p.file.IsDelete {
		p.To = ""
	}
	return p, nil
}

// IsRename reports whether the file is gone from its old path.
func (p Pasted) IsRename() bool { return p.file.IsRename }

// Check reports whether the patch gives a whole id for its result, and whether that is the id of this version.
func (p Pasted) Check(result Side, format git.Format) (hasID, isExact bool) {
	return format.IsID(p.file.NewOIDPrefix), p.file.NewOIDPrefix == result.id(format)
}

// Apply returns what the patch makes of a version. White space at the ends of lines is not compared. A hunk must
// fit at the line that it names, or else in one place only. If isAnchored is set, one with no lines of context on
// a side must touch that end of the file, as git demands.
func (p Pasted) Apply(old Side, isAnchored bool) (Side, error) {
	result := Side{Mode: cmp.Or(git.Mode(p.file.NewMode), old.Mode, git.Regular), Data: []byte{}}
	switch {
	case p.file.IsNew && !old.isAbsent():
		return Side{}, errors.New("it adds the file, which exists")
	case !p.file.IsNew && old.isAbsent():
		return Side{}, errors.New("there is no such file")
	case old.Missing != "":
		return Side{}, errors.New(old.Missing)
	case !slices.Contains([]git.Mode{git.Regular, git.Executable, git.Symlink}, result.Mode):
		return Side{}, errors.New("its mode is that of no file")
	case p.file.IsDelete:
		return Side{}, nil
	case p.file.IsBinary:
		var err error
		result.Data, err = literalOf(p.file.BinaryFragment)
		return result, err
	}

	lines := slices.Collect(strings.Lines(string(old.Data)))
	done := 0
	for i, hunk := range p.file.TextFragments {
		at, err := locate(hunk, lines, done, isAnchored)
		if err != nil {
			return Side{}, fmt.Errorf("hunk %d %w", i+1, err)
		}
		result.Data = append(result.Data, strings.Join(lines[done:at], "")...)
		done = at + int(hunk.OldLines)
		result.Data = appendHunk(result.Data, hunk, lines[at:done])
	}
	result.Data = append(result.Data, strings.Join(lines[done:], "")...)
	return result, nil
}

// literalOf returns the content in a binary patch, which may be nil.
func literalOf(fragment *gitdiff.BinaryFragment) ([]byte, error) {
	const maxBytes = 10 << 20
	if fragment == nil || fragment.Method != gitdiff.BinaryPatchLiteral || fragment.Size > maxBytes {
		return nil, fmt.Errorf("it lacks the file's binary content, or that is past the limit of %d MiB", maxBytes>>20)
	}
	data, err := io.ReadAll(io.LimitReader(fragment.Data(), fragment.Size+1))
	if err == nil && int64(len(data)) != fragment.Size {
		err = errors.New("its binary content is not of the stated size")
	}
	return data, err
}

// locate returns the index of the line at which a hunk fits, which is from or later.
func locate(hunk *gitdiff.TextFragment, lines []string, from int, isAnchored bool) (int, error) {
	const maxCompared = 50_000_000
	old := slices.DeleteFunc(slices.Clone(hunk.Lines), func(l gitdiff.Line) bool { return !l.Old() })
	compared := 0
	fits := func(at int) bool {
		end := at + len(old)
		isAtEnds := (hunk.LeadingContext > 0 || at == 0) && (hunk.TrailingContext > 0 || end == len(lines))
		return at >= from && end <= len(lines) && (isAtEnds || !isAnchored) &&
			slices.EqualFunc(old, lines[at:end], func(l gitdiff.Line, line string) bool {
				compared++
				return trimEnd(l.Line) == trimEnd(line)
			})
	}
	if named := int(hunk.OldPosition) - 1; len(old) > 0 && fits(named) {
		return named, nil
	}

	var places []int
	for at := from; at <= len(lines) && len(places) < 2 && compared < maxCompared; at++ {
		if fits(at) {
			places = append(places, at)
		}
	}
	switch {
	case len(places) == 0:
		return 0, errors.New("has lines that the file lacks")
	case len(places) > 1 || compared >= maxCompared:
		return 0, errors.New("does not fit at the line that it names, and may fit in several other places")
	}
	return places[0], nil
}

// appendHunk adds a hunk's result, given the lines that it replaces. Those that stay are taken from the file.
func appendHunk(data []byte, hunk *gitdiff.TextFragment, old []string) []byte {
	isCRLF := func(line string) bool { return strings.HasSuffix(line, "\r\n") }
	lostCRs := slices.ContainsFunc(old, isCRLF) &&
		!slices.ContainsFunc(hunk.Lines, func(l gitdiff.Line) bool { return isCRLF(l.Line) })
	lineEnd := "\n"
	if lostCRs {
		lineEnd = "\r\n"
	}

	for _, l := range hunk.Lines {
		line := strings.Replace(l.Line, "\n", lineEnd, 1)
		if l.Old() {
			line, old = old[0], old[1:]
		}
		if l.New() && len(data) > 0 && !bytes.HasSuffix(data, []byte("\n")) {
			data = append(data, lineEnd...)
		}
		if l.New() {
			data = append(data, line...)
		}
	}
	return data
}

func trimEnd(line string) string { return strings.TrimRight(line, " \t\r\n") }

// WithEndsOf gives the lines of a text the white space at their ends that the same lines have in a model.
func WithEndsOf(model, text []byte) []byte {
	if isBinary(model) || isBinary(text) {
		return text
	}
	modelLines := slices.Collect(strings.Lines(string(model)))
	lines := slices.Collect(strings.Lines(string(text)))
	from := mapLines(string(model), trimEnd)
	edits := udiff.Lines(from, mapLines(string(text), trimEnd))
	inModel, inText, done := 0, 0, 0
	for _, edit := range append(edits, udiff.Edit{Start: len(from), End: len(from)}) {
		for range strings.Count(from[done:edit.Start], "\n") {
			if strings.HasSuffix(modelLines[inModel], "\n") == strings.HasSuffix(lines[inText], "\n") {
				lines[inText] = modelLines[inModel]
			}
			inModel++
			inText++
		}
		inModel += strings.Count(from[edit.Start:edit.End], "\n")
		inText += strings.Count(edit.New, "\n")
		done = edit.End
	}
	return []byte(strings.Join(lines, ""))
}
