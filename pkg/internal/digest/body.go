package digest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/pkg/internal/transcript"
)

// MaxBody bounds a body, and leaves its frontmatter room within 16 KiB.
const MaxBody = 14 << 10

// Lengths in bytes that stay the same at every scale.
const (
	titleLength       = 80
	parentTitleLength = 120
	goalLineLength    = 300 // the start of a goal that is also given whole
	pathLength        = 512
	// minLength is the least to which scaling shortens a text.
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
	// ParentGoal and ParentTitle are those of the handoff that the conversation picked up.
	ParentGoal, ParentTitle string
}

// Change is an uncommitted file, with a word for its state such as "modified".
type Change struct{ Path, State string }

// Title returns a line that names the task, in plain text.
func (d *Digest) Title() string {
	text, ok := d.openingRequest()
	if !ok {
		text = d.summary
	}

	text, _ = sanitize(text)
	return shorten(oneLine(firstStatement(text)), titleLength)
}

// Body returns the Markdown of a recovered snapshot, and the kinds of secret
// that were redacted in it. Equal digests and facts give equal bodies.
//
// A body longer than [MaxBody] is written again with every length and count a
// fifth smaller, until it fits. At a scale of 1 percent, it always does.
func (d *Digest) Body(facts Facts) (body string, redacted []string) {
	w := &bodyWriter{digest: d, facts: facts, scale: 100}
	body = w.render()
	for len(body) > MaxBody && w.scale > 1 {
		w.scale = w.scale * 4 / 5
		body = w.render()
	}

	wasCutOut := func(kind string) bool { return !strings.Contains(body, ":"+kind+"]") }
	return body, slices.DeleteFunc(w.secretKinds, wasCutOut)
}

// bodyWriter writes a digest and its facts as Markdown.
type bodyWriter struct {
	digest *Digest
	facts  Facts
	// scale is the percentage of each length and count that applies.
	scale int

	out strings.Builder
	// secretKinds are the kinds of secret redacted so far, also in text that was then cut.
	secretKinds []string
}

// render returns the whole body at the current scale.
func (w *bodyWriter) render() string {
	w.out.Reset()
	w.writeTitle()
	w.writeOrigin()

	w.printf("\n## Goal\n")
	w.writeGoal()

	w.printf("\n## Key Files\n")
	w.writeKeyFiles()

	w.printf("\n## Completed\n")
	w.writeCompleted()

	// Later handoffs inherit this section, and a log cannot tell a dead end from a typo.
	w.printf("\n## Decisions & Dead Ends\n")
	w.printf("Not extracted. Commands that failed are listed under Verification.\n")

	w.printf("\n## Next Steps\n")
	w.writeNextSteps()

	w.printf("\n## Verification\n")
	w.writeChecks()
	w.writeFailures()

	// Each text is redacted already, but joining lines can make a secret of two harmless halves.
	body, _ := secrets.Redact(w.out.String())
	return body
}

func (w *bodyWriter) writeTitle() {
	parentTitle, _ := sanitize(w.facts.ParentTitle)
	title := cmp.Or(shorten(parentTitle, parentTitleLength), w.digest.Title(), "Recovered work")
	w.printf("# Handoff: %s\n\n", inlineText(title))
}

// writeOrigin says where the body comes from, and how far it can be trusted.
func (w *bodyWriter) writeOrigin() {
	if w.facts.Client == "" {
		w.printf("> Extracted by `handoff recover` from git alone, as no conversation log was found. " +
			"No agent reviewed it.\n")
	} else {
		w.printf("> Extracted by `handoff recover` from a conversation log of %s and from git. "+
			"No agent reviewed it.\n", w.facts.Client)
		w.printf("> It quotes the log, so check a claim before you rely on it. " +
			"`handoff transcript --grep WORD` searches the log.\n")
	}

	if skipped := w.facts.Skipped; skipped.Long+skipped.Broken > 0 {
		w.printf("> Lines of the log that could not be read: %d too long, %d torn.\n", skipped.Long, skipped.Broken)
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

// scaledCount returns how many of a list's items are shown at the current scale.
func (w *bodyWriter) scaledCount(count int) int { return max(count*w.scale/100, 1) }

// scaledLength returns how many bytes of a text are shown at the current scale.
func (w *bodyWriter) scaledLength(length int) int { return max(length*w.scale/100, minLength) }

// fit returns a log's text, sanitized and then shortened to the scaled length.
func (w *bodyWriter) fit(text string, length int) string {
	return shorten(strings.TrimSpace(w.sanitize(text)), w.scaledLength(length))
}

// sanitize is the function [sanitize], and also notes the kinds of secret that were redacted.
func (w *bodyWriter) sanitize(text string) string {
	text, matches := sanitize(text)
	for _, match := range matches {
		if !slices.Contains(w.secretKinds, match.Kind) {
			w.secretKinds = append(w.secretKinds, match.Kind)
		}
	}
	return text
}
