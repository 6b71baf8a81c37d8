package digest

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/handoff/handoff/pkg/internal/checks"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/pkg/internal/transcript"
)

// MaxBody bounds a body, and leaves an ordinary frontmatter room within 16 KiB.
const MaxBody = 15 << 10

const (
	// normalScale and maxScale are percentages. A body is written at the largest scale at which
	// it fits. Each text has a length at the normal scale, which is the longer the newer it is.
	normalScale = 100
	maxScale    = 1000
	// minLength is the least to which scaling shortens a text that cannot be left out.
	minLength = 60
)

// Facts is what a body says beside the conversation.
type Facts struct {
	// Client is the title of the client whose log was read; empty if none was.
	Client  string
	Skipped transcript.Skipped
	// Changes is the uncommitted work, and GitKnown whether git could tell.
	Changes  []Change
	GitKnown bool
	// Parent is the handoff that this one continues, if any.
	Parent Parent
	// Reserved is how many bytes the frontmatter needs beyond the ordinary.
	Reserved int
}

// Parent is what a body takes over from the handoff before it.
type Parent struct {
	Title, Goal string
	OpenSteps   []string
}

// Change is an uncommitted file, with a word for its state such as "modified".
type Change struct{ Path, State string }

// Body returns the Markdown of a recovered snapshot, and the kinds of secret
// that were redacted in it. Equal digests and facts give equal bodies.
func (d *Digest) Body(facts Facts) (body string, redacted []string) {
	w := newBodyWriter(d, facts)
	w.checks = d.Checks()
	room := MaxBody - min(facts.Reserved, MaxBody/2)

	// A body may shrink a little as the scale grows, so the scale that is found is tried again.
	scale := sort.Search(maxScale, func(scale int) bool { return len(w.render(scale+1)) > room })
	for body = w.render(scale); len(body) > room && scale > 0; body = w.render(scale) {
		scale /= 2
	}

	wasCutOut := func(kind string) bool { return !strings.Contains(body, ":"+kind+"]") }
	return body, slices.DeleteFunc(w.secretKinds, wasCutOut)
}

// bodyWriter writes a digest and its facts as Markdown.
type bodyWriter struct {
	digest *Digest
	facts  Facts
	checks []checks.Check
	// scale is the percentage of each length and count that applies.
	scale int

	out strings.Builder
	// sanitized and passages remember the work on each text from one scale to the next.
	sanitized map[string]string
	passages  map[string]*passage
	// secretKinds are the kinds of secret redacted so far, also in text that was then cut.
	secretKinds []string
}

func newBodyWriter(d *Digest, facts Facts) *bodyWriter {
	return &bodyWriter{digest: d, facts: facts, sanitized: map[string]string{}, passages: map[string]*passage{}}
}

// render returns the whole body at a scale.
func (w *bodyWriter) render(scale int) string {
	w.scale = scale
	w.out.Reset()
	w.printf("# Handoff: %s\n\n", inlineText(cmp.Or(w.title(), "Recovered work")))
	w.writeSource()

	w.printf("\n## Goal\n")
	w.writeGoal()

	w.printf("\n## Key Files\n")
	w.writeKeyFiles()

	w.printf("\n## Completed\n")
	w.writeCompleted()

	// Later handoffs inherit this section, and a log cannot tell a dead end from a typo.
	w.printf("\n## Decisions & Dead Ends\nNone recorded.\n")

	w.printf("\n## Next Steps\n")
	w.writeNextSteps()

	w.printf("\n## Verification\n")
	w.writeChecks()

	w.writeEarlier()

	// Each text is redacted already, but joining lines can make a secret of two harmless halves.
	body, _ := secrets.Redact(w.out.String())
	return body
}

// writeSource says where the body comes from, and how far it can be trusted.
func (w *bodyWriter) writeSource() {
	if w.facts.Client == "" {
		w.printf("> Extracted by `handoff recover` from git alone, as no conversation log was found. " +
			"No agent reviewed it.\n")
	} else {
		w.printf("> Extracted by `handoff recover` from a log of %s and from git. No agent reviewed it. "+
			"It quotes the log, with … for gaps, so check a claim before you rely on it; "+
			"`handoff transcript --grep WORD` shows more.\n", w.facts.Client)
	}

	skipped := w.facts.Skipped
	if skipped.Long+skipped.Broken > 0 {
		w.printf("> Lines of the log that could not be read: %d too long, %d torn.\n", skipped.Long, skipped.Broken)
	}
	if skipped.Files > 0 {
		w.printf("> Earlier files or subagents' logs that could not be read: %d.\n", skipped.Files)
	}
}

func (w *bodyWriter) printf(format string, args ...any) { fmt.Fprintf(&w.out, format, args...) }

// writeCodeItem writes a list item of a path or a command, and a remark on it.
func (w *bodyWriter) writeCodeItem(code, remark string) {
	// Bold text with no letter before it is read as a label, even in code.
	if strings.Contains(code, "**") || !strings.ContainsFunc(code, unicode.IsLetter) {
		w.printf("- Item %s: %s\n", codeSpan(code), remark)
		return
	}
	w.printf("- %s: %s\n", codeSpan(code), remark)
}

// writeLeftOut says how many items a list lacks, if it lacks any.
func (w *bodyWriter) writeLeftOut(count int, what string) {
	if count > 0 {
		w.printf("- Left out for space: %d more %s\n", count, what)
	}
}

// scaled returns a length at the current scale.
func (w *bodyWriter) scaled(length int) int { return length * w.scale / normalScale }

// scaledCount returns how many of a list's items are shown. It grows up to twice the normal.
func (w *bodyWriter) scaledCount(count int) int { return min(max(w.scaled(count), 1), 2*count) }

// fit returns a log's text, sanitized and then shortened to the scaled length.
func (w *bodyWriter) fit(text string, length int) string {
	return shorten(w.sanitize(text), max(w.scaled(length), minLength))
}

// condense is [bodyWriter.fit] for prose, of which it keeps the most telling sentences.
func (w *bodyWriter) condense(text string, length int) string {
	return w.passageOf(text).cutTo(max(w.scaled(length), minLength))
}

// quote is [bodyWriter.condense] for the middle of a line.
func (w *bodyWriter) quote(text string, length int) string {
	var kept strings.Builder
	for line := range strings.Lines(w.condense(text, length)) {
		if !isFence(line) {
			kept.WriteString(line)
		}
	}
	return inlineText(kept.String())
}

func (w *bodyWriter) passageOf(text string) *passage {
	if w.passages[text] == nil {
		isOutdated := text == w.digest.summary.text && w.digest.hasMovedOn(w.digest.summary.at)
		w.passages[text] = newPassage(withoutDecoration(w.sanitize(text)), isOutdated)
	}
	return w.passages[text]
}

// sanitize is the function [sanitize], and also notes the kinds of secret that were redacted.
// It takes the workspace's folder out of paths.
func (w *bodyWriter) sanitize(text string) string {
	if clean, known := w.sanitized[text]; known {
		return clean
	}

	clean, matches := sanitize(text)
	for _, match := range matches {
		if !slices.Contains(w.secretKinds, match.Kind) {
			w.secretKinds = append(w.secretKinds, match.Kind)
		}
	}
	w.sanitized[text] = strings.TrimSpace(w.digest.place.shorten(clean))
	return w.sanitized[text]
}

// dating returns words such as ", before 2 more requests", or "" if nothing has come since.
func (w *bodyWriter) dating(then moment) string {
	if since := w.digest.since(then); since != "" {
		return ", " + since
	}
	return ""
}
