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

// Facts is what a body says beside the conversation.
type Facts struct {
	// Client is the title of the client whose log was read; empty if none was.
	Client  string
	Skipped transcript.Skipped
	// Changes is the uncommitted work, and GitKnown whether git could tell.
	Changes  []Change
	GitKnown bool
	// ParentGoal is the goal of the handoff that the conversation picked up.
	ParentGoal, ParentTitle string
}

// Change is an uncommitted file, with a word for its state such as "modified".
type Change struct{ Path, State string }

// Title returns a line that names the task, in plain text.
func (d *Digest) Title() string {
	text := d.summary
	if len(d.requests) > 0 && (text == "" || d.requests[0].serial == 1) {
		text = d.requests[0].text
	}
	text, _ = clean(text)
	return cut(oneLine(firstStatement(text)), 80)
}

// firstStatement returns the first line that is more than a heading or a tag.
func firstStatement(text string) string {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		bare := strings.TrimRight(line, "* ")
		if bare != "" && bare[0] != '#' && !strings.HasSuffix(bare, ":") && (bare[0] != '<' || !strings.HasSuffix(bare, ">")) {
			return strings.TrimPrefix(line, "- ")
		}
	}
	return text
}

// Body returns the Markdown of a recovered snapshot, and the kinds of secret
// that were redacted in it. Equal digests and facts give equal bodies.
func (d *Digest) Body(facts Facts) (body string, redacted []string) {
	w := &writer{Digest: d, Facts: facts, cleaned: map[string]string{}}
	// Everything gives way alike until it fits; at a scale of 1, it must.
	for w.scale = 100; ; w.scale = w.scale * 4 / 5 {
		w.out.Reset()
		w.write()
		// Joining lines can make a secret of two harmless halves.
		if body, _ = secrets.Redact(w.out.String()); len(body) <= MaxBody || w.scale <= 1 {
			return body, slices.DeleteFunc(w.kinds, func(kind string) bool { return !strings.Contains(body, ":"+kind+"]") })
		}
	}
}

type writer struct {
	*Digest
	Facts
	out strings.Builder
	// scale is the percentage of each limit that applies.
	scale   int
	cleaned map[string]string
	kinds   []string
}

func (w *writer) printf(format string, args ...any) { fmt.Fprintf(&w.out, format, args...) }

func (w *writer) limit(n int) int { return max(n*w.scale/100, 1) }

func (w *writer) clean(text string) string {
	result, ok := w.cleaned[text]
	if !ok {
		var matches []secrets.Match
		result, matches = clean(text)
		w.cleaned[text] = result
		for _, m := range matches {
			if !slices.Contains(w.kinds, m.Kind) {
				w.kinds = append(w.kinds, m.Kind)
			}
		}
	}
	return result
}

// text returns a log's text, redacted and then cut to the scaled limit.
func (w *writer) text(text string, limit int) string {
	return cut(strings.TrimSpace(w.clean(text)), max(w.limit(limit), 60))
}

// some returns as many of the first items as the scaled limit allows.
func some[T any](w *writer, items []T, limit int) []T { return items[:min(len(items), w.limit(limit))] }

// item writes a path or a command and a remark on it.
func (w *writer) item(code, remark string) {
	lead := ""
	if strings.Contains(code, "**") || !strings.ContainsFunc(code, unicode.IsLetter) {
		lead = "Item " // bold text with no letter before it is a label, even in code
	}
	w.printf("- %s%s: %s\n", lead, span(code), remark)
}

func (w *writer) more(n int, what string) {
	if n > 0 {
		w.printf("- Left out for space: %d more %s\n", n, what)
	}
}

func (w *writer) write() {
	title, _ := clean(w.ParentTitle)
	w.printf("# Handoff: %s\n\n", prose(cmp.Or(cut(title, 120), w.Title(), "Recovered work")))
	if w.Client == "" {
		w.printf("> Extracted by `handoff recover` from git alone, as no conversation log was found. No agent reviewed it.\n")
	} else {
		w.printf("> Extracted by `handoff recover` from a conversation log of %s and from git. No agent reviewed it.\n", w.Client)
		w.printf("> It quotes the log, so check a claim before you rely on it. `handoff transcript --grep WORD` searches the log.\n")
	}
	if s := w.Skipped; s.Long+s.Broken > 0 {
		w.printf("> Lines of the log that could not be read: %d too long, %d torn.\n", s.Long, s.Broken)
	}
	w.printf("\n## Goal\n")
	w.goal()
	w.printf("\n## Key Files\n")
	w.keyFiles()
	w.printf("\n## Completed\n")
	w.completed()
	// Later handoffs inherit this section, and a log cannot tell a dead end from a typo.
	w.printf("\n## Decisions & Dead Ends\nNot extracted. Commands that failed are listed under Verification.\n")
	w.printf("\n## Next Steps\n")
	w.nextSteps()
	w.printf("\n## Verification\n")
	w.verification()
}
