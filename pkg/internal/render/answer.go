package render

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/git/patch"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
)

// Answer is a text that has come back: an [Export], an edited one, or the answer that an export asks for.
// Nothing in it is trusted, and any field may be empty.
type Answer struct {
	// ID is the one that it gives itself, and Parent that of the handoff which it continues.
	ID, Parent string
	Task       string
	Created    time.Time
	// Body is the notes. Inherited has the rules that an export lists beside them, as a section of notes.
	Body, Inherited string
	// IsExport says that it describes the code. Its patch is then all the work on Commit, but for LeftBehind.
	IsExport       bool
	Branch, Commit string
	LeftBehind     []string
	// Patch holds the lines of its patch, and Problem says why those cannot be all of it.
	Patch   []string
	Problem string
	// Doubts say what else may be missing from it.
	Doubts []string
}

// idPattern matches an id in a code span, or else up to the end of its word.
const idPattern = "\\s+(?:`(\\d{6}-[^`]+)`|['\"*]*(\\d{6}-\\d{4}-[^\\s'\"*]*[^\\s'\"*.,]))"

var (
	answerID      = message.Pattern(`id\s+is` + idPattern)
	answerParent  = message.Pattern(`(?:continues|parent:)` + idPattern)
	answerTask    = message.Pattern("task\\s+is\\s+`([^`]+)`")
	answerTime    = message.Pattern(`stood\s+at\s+(\d\S*[\dZ])`)
	answerRepo    = message.Pattern("was on (?:the branch `([^`]+)`|no branch), (?:at commit `([0-9a-f]+)`)?")
	listedPath    = message.Pattern("^- `(.+?)`: ")
	fenceLine     = message.Pattern("^([ \t]*)(```+|~~~+)([^`]*)$")
	fileHeader    = message.Pattern(`^(diff --git a/|\+\+\+ b/|index [0-9a-f]+\.\.)`)
	editsStart    = message.Pattern("^(\\+\\+\\+ |\\*\\*\\* Begin Patch|```+(diff|patch))")
	quotedOpening = message.Pattern(`(?m)^([> \t]*)` + ExportOpening)
	closingLine   = message.Pattern(`^[*_]*` + answerClosing + `[*_\s]*$`)
	headingLine   = message.Pattern(`^#{1,6} `)
)

// ParseAnswer finds the handoff in a text, whatever talk and fences are around it.
func ParseAnswer(data []byte) (a Answer) {
	// In an export that is as it was written, a carriage return is part of a file's content.
	text := string(data)
	first, _, _ := strings.Cut(text, "\n")
	if !strings.HasPrefix(first, ExportOpening) || strings.HasSuffix(first, "\r") {
		text = protocol.Decode(data)
	}
	opening, lines := splitOpening(withoutPadding(withoutQuoting(strings.Split(text, "\n"))))
	a.ID = submatch(answerID, opening)
	a.Parent = strings.TrimSuffix(submatch(answerParent, opening), ".md")
	a.Task = submatch(answerTask, opening)
	a.Created, _ = time.Parse(time.RFC3339, submatch(answerTime, opening))

	var talk []string
	if end := slices.IndexFunc(lines, closingLine.Matches); end >= 0 {
		lines, talk = lines[:end], lines[end:]
	}
	sections := map[string][]string{}
	current := ""
	for _, line := range a.takePatch(lines) {
		if own := ownHeading(line); own != "" || headingLine.Matches(line) {
			current = own
		}
		sections[current] = append(sections[current], line)
	}
	a.checkPatch(sections, talk)

	a.Body, _ = protocol.CleanBody([]byte(strings.Join(sections[""], "\n")))
	a.Inherited = asRules(sections[inheritedHeading])
	a.readCode(sections[codeHeading])
	return a
}

// checkPatch looks for signs that the patch is not all of the answer's edits. talk is what follows the answer's
// closing line, with that line.
func (a *Answer) checkPatch(sections map[string][]string, talk []string) {
	work := sections[workHeading]
	hasOtherBlock := slices.ContainsFunc(work, fenceLine.Matches)
	mayBeCut := talk == nil && a.ID == "" && a.Parent != ""
	switch {
	case hasOtherBlock && (a.Patch == nil || talk != nil):
		a.Problem = "its work is not one unified diff"
		a.Patch = append(a.Patch, work...)
	case hasOtherBlock:
		a.Doubts = append(a.Doubts, "a code block after its patch was not applied")
	case mayBeCut && patch.EndsEarly(a.Patch):
		a.Problem = "its last hunk is shorter than it says and its closing line is missing, so it may have been cut off"
	case mayBeCut:
		a.Doubts = append(a.Doubts, "it lacks the line \""+answerClosing+"\", so it may have been cut off")
	}
	if a.Patch == nil && slices.ContainsFunc(slices.Concat(sections[""], talk), editsStart.Matches) {
		a.Doubts = append(a.Doubts, "it has edits outside the section `"+workHeading+"`, which were not applied")
	}
}

// withoutQuoting takes off each line the indentation or the marks of a quotation that the opening line has.
func withoutQuoting(lines []string) []string {
	prefix := submatch(quotedOpening, strings.Join(lines, "\n"))
	if prefix == "" {
		return lines
	}
	return lists.Map(lines, func(line string) string {
		if line == strings.TrimRight(prefix, " \t") {
			return ""
		}
		return strings.TrimPrefix(line, prefix)
	})
}

// withoutPadding takes the spaces off the ends of all lines, if a patch's header shows that copying has added some.
func withoutPadding(lines []string) []string {
	isPadded := func(line string) bool { return strings.HasSuffix(line, " ") && fileHeader.Matches(line) }
	if !slices.ContainsFunc(lines, isPadded) {
		return lines
	}
	return lists.Map(lines, func(line string) string { return strings.TrimRight(line, " \t") })
}

// ownHeading returns the heading of an export that a line is, at any level, or "".
func ownHeading(line string) string {
	return lists.Find([]string{inheritedHeading, codeHeading, workHeading, handBackHeading}, func(heading string) bool {
		return strings.EqualFold(strings.Trim(line, "#* \r"), strings.TrimLeft(heading, "# "))
	})
}

func submatch(pattern message.Regexp, text string) string {
	if match := pattern().FindStringSubmatch(text); match != nil {
		return cmp.Or(match[1:]...)
	}
	return ""
}

// splitOpening returns the paragraph that opens the last handoff or, if there is none, all before the first heading.
// The rest ends where a fence around the whole does.
func splitOpening(lines []string) (opening string, rest []string) {
	start := max(slices.IndexFunc(lines, headingLine.Matches), 0)
	end := start
	opening = strings.Join(lines[:start], "\n")
	for i, line := range slices.Backward(lines) {
		if strings.HasPrefix(strings.TrimLeft(line, "*_"), ExportOpening) {
			start = i
			end = i + openingLength(lines[i:])
			opening = strings.Join(lines[start:end], "\n")
			break
		}
	}

	rest = lines[end:]
	// A fence is open before the start, and an odd number of fences is left if it was closed.
	hasOddFences := func(lines []string) bool { return len(lists.Filter(lines, fenceLine.Matches))%2 == 1 }
	if hasOddFences(lines[:start]) && hasOddFences(rest) {
		for i, line := range slices.Backward(rest) {
			if fenceLine.Matches(line) {
				return opening, rest[:i]
			}
		}
	}
	return opening, rest
}

// openingLength counts the lines of the opening, which may be wrapped. It ends with its paragraph, or with a sentence
// once it has named a handoff, as the notes may follow at once.
func openingLength(lines []string) int {
	const maxLines = 10
	for n := 1; n < min(len(lines), maxLines); n++ {
		text := strings.TrimRight(strings.Join(lines[:n], "\n"), " *_")
		isWhole := strings.HasSuffix(text, ".") && (answerID.Matches(text) || answerParent.Matches(text))
		if isWhole || strings.TrimSpace(lines[n]) == "" || headingLine.Matches(lines[n]) {
			return n
		}
	}
	return 1
}

// takePatch moves the lines of the patch to the answer, and returns the others, with a heading in place of the patch.
// A diff above that heading is part of the notes, and so is one among the rules and dead ends.
func (a *Answer) takePatch(lines []string) (others []string) {
	from := max(slices.IndexFunc(lines, func(line string) bool { return ownHeading(line) == workHeading }), 0)
	others = slices.Clone(lines[:from])
	heading := ""
	for rest := lines[from:]; len(rest) > 0; {
		block, length := patchAt(rest)
		taken := min(max(length, 1), len(rest))
		switch {
		case block == nil && strings.HasPrefix(rest[0], "@@ "):
			a.Problem = "a hunk stands outside its file's patch"
			others = append(others, rest[0])
		case block == nil || isOfRules(heading):
			others = append(others, rest[:taken]...)
		default:
			a.addPatch(block, length <= len(rest))
			others = append(others, workHeading)
		}
		if headingLine.Matches(rest[0]) {
			heading = rest[0]
		}
		rest = rest[taken:]
	}
	return others
}

func (a *Answer) addPatch(block []string, isClosed bool) {
	if !isClosed {
		a.Problem = "its code block is never closed, so the text may have been cut off"
	}
	if a.Patch != nil {
		const doubt = "it has several diffs, and each was applied, whatever the words between them say"
		a.Doubts = lists.AppendNew(a.Doubts, doubt)
	}
	a.Patch = append(a.Patch, block...)
}

// isOfRules reports whether a heading starts a section whose items later handoffs inherit.
func isOfRules(heading string) bool {
	return slices.ContainsFunc(protocol.ParseOutline(heading+"\n").Sections, func(s protocol.Section) bool {
		return s.Name == protocol.SectionDecisions || s.Name == protocol.SectionConstraints ||
			s.Name == protocol.SectionOpenQuestions
	})
}

// patchAt returns the patch that the lines start with, or nil, and how many lines it takes with any fences.
// That is one more than there are if its code block is not closed.
func patchAt(lines []string) (block []string, length int) {
	const headerLines = 3
	if patch.IsFileStart(lines) {
		length = unfencedLength(lines)
		return lines[:length], length
	}
	fence := fenceLine().FindStringSubmatch(lines[0])
	if fence == nil {
		return nil, 0
	}
	first := 1 + max(slices.IndexFunc(lines[1:], func(line string) bool { return strings.TrimSpace(line) != "" }), 0)
	unindent := func(line string) string { return strings.TrimPrefix(line, fence[1]) }
	if !patch.IsFileStart(lists.Map(lists.First(lines[first:], headerLines), unindent)) {
		return nil, 0
	}
	for i := first; i < len(lines); i++ {
		line := unindent(lines[i])
		if strings.HasPrefix(line, fence[2]) && strings.Trim(line, fence[2][:1]+" \r") == "" {
			return block, i + 1
		}
		block = append(block, line)
	}
	return block, len(lines) + 1
}

// unfencedLength counts the lines of a patch that has no fence. It ends before a paragraph that has no sign.
func unfencedLength(lines []string) int {
	for i := 1; i < len(lines); i++ {
		line := lines[i]
		hasSign := line == "" || strings.ContainsAny(line[:1], " +-@\\") || patch.IsFileStart(lines[i:])
		if !hasSign && lines[i-1] == "" {
			return i
		}
	}
	return len(lines)
}

func (a *Answer) readCode(lines []string) {
	if repo := answerRepo().FindStringSubmatch(strings.Join(lines, "\n")); repo != nil {
		a.IsExport = true
		a.Branch = repo[1]
		a.Commit = repo[2]
	}
	if at := slices.Index(lines, leftBehindPreface); at >= 0 {
		paths := lists.Map(lines[at:], func(line string) string { return submatch(listedPath, line) })
		a.LeftBehind = lists.Filter(paths, func(path string) bool { return path != "" })
	}
}

// asRules turns the lists of what an export inherits into items that a snapshot passes on.
func asRules(lines []string) string {
	labels := map[string]string{
		"Constraints": "Constraint", "Dead ends": "Dead end", "Decisions": "Decision", "Open questions": "Question",
	}
	var b strings.Builder
	label := ""
	for _, line := range lines {
		item, isItem := strings.CutPrefix(line, "- ")
		if isItem && label != "" {
			line = "- **" + label + "**: " + item
		} else if strings.HasSuffix(line, ":") && !isItem {
			label = labels[strings.TrimSuffix(line, " from earlier handoffs:")]
		}
		b.WriteString(line + "\n")
	}
	return b.String()
}

// UnappliedPatch returns a section that keeps the patch of an answer in its notes.
func (a Answer) UnappliedPatch() string {
	return "\n## A patch that could not be applied\n\n    " + strings.Join(a.Patch, "\n    ") + "\n"
}

// HasNotes reports whether the answer's notes are these, as an export shows them.
func (a Answer) HasNotes(body string) bool {
	body, _, _ = strings.Cut(body, inheritedHeading)
	return patch.SameButForSpace([]byte(withoutPatches(a.Body)), []byte(message.Plain(withoutPatches(body))))
}
