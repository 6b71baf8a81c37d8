// Package patch writes the change to one file as a unified diff in git's style,
// with secrets replaced.
package patch

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/secrets"
)

// Side is one version of a file. A zero Mode means that it is absent.
type Side struct {
	Mode git.Mode
	Data []byte
	// Missing says why the content of a file that exists is not to be had.
	Missing string
}

// File is the change to one file.
type File struct {
	Path, Change   string
	Added, Removed int
	Note, Patch    string
}

// Make compares two versions, and reports whether they differ.
func Make(path string, then, now Side) (f File, changed bool) {
	f = File{Path: path, Change: "modified", Note: cmp.Or(then.Missing, now.Missing)}
	if f.Note == "" && then.Mode == now.Mode && bytes.Equal(then.Data, now.Data) {
		return f, false
	}
	var b strings.Builder
	from, to := quote("a/"+path), quote("b/"+path)
	fmt.Fprintf(&b, "diff --git %s %s\n", from, to)
	switch {
	case then.Mode == git.Submodule:
	case then.Mode == 0:
		f.Change, from = "added", "/dev/null"
		fmt.Fprintf(&b, "new file mode %o\n", now.Mode)
	case now.Mode == 0:
		f.Change, to = "deleted", "/dev/null"
		fmt.Fprintf(&b, "deleted file mode %o\n", then.Mode)
	case then.Mode != now.Mode:
		fmt.Fprintf(&b, "old mode %o\nnew mode %o\n", then.Mode, now.Mode)
	}
	switch {
	case f.Note != "":
		fmt.Fprintf(&b, "Files %s and %s differ: %s\n", from, to, f.Note)
	case bytes.Equal(then.Data, now.Data):
	case bytes.IndexByte(then.Data, 0) >= 0 || bytes.IndexByte(now.Data, 0) >= 0:
		f.Note = "binary"
		fmt.Fprintf(&b, "Binary files %s and %s differ\n", from, to)
	default:
		fmt.Fprintf(&b, "--- %s\n+++ %s\n", label(from), label(to))
		f.Added, f.Removed = hunks(&b, string(then.Data), string(now.Data))
	}
	f.Patch = b.String()
	return f, true
}

// line is one line of a diff: its sign, and how many lines of each side precede it.
type line struct {
	sign     byte
	old, new int
}

// hunks compares the real lines but prints the redacted ones. So a secret that
// changed still shows as a change, and part of a private key is not shown for
// lack of its first line.
func hunks(b *strings.Builder, before, after string) (added, removed int) {
	const context = 3
	script := editScript(before, after)
	shownOld, shownNew := redactedLines(before), redactedLines(after)
	changed := func(l line) bool { return l.sign != ' ' }
	for next := 0; ; {
		first := slices.IndexFunc(script[next:], changed)
		if first < 0 {
			return added, removed
		}
		last := next + first
		for i := last; i < len(script) && i <= last+2*context+1; i++ {
			if changed(script[i]) {
				last = i
			}
		}
		hunk := script[max(next+first-context, next):min(last+context+1, len(script))]
		next = min(last+context+1, len(script))
		var text strings.Builder
		var plus, minus int
		for _, l := range hunk {
			shown := shownNew
			at := l.new
			switch l.sign {
			case '+':
				plus++
			case '-':
				shown, at, minus = shownOld, l.old, minus+1
			}
			text.WriteByte(l.sign)
			if text.WriteString(shown[at]); !strings.HasSuffix(shown[at], "\n") {
				text.WriteString("\n\\ No newline at end of file\n")
			}
		}
		fmt.Fprintf(b, "@@ -%s +%s @@\n%s", span(hunk[0].old, len(hunk)-plus), span(hunk[0].new, len(hunk)-minus), text.String())
		added, removed = added+plus, removed+minus
	}
}

// editScript lists every line of both sides, as kept, removed or added.
func editScript(before, after string) (script []line) {
	var at line
	emit := func(sign byte, text string) {
		for range strings.Lines(text) {
			script = append(script, line{sign, at.old, at.new})
			if sign != '+' {
				at.old++
			}
			if sign != '-' {
				at.new++
			}
		}
	}
	done := 0
	for _, edit := range udiff.Lines(before, after) {
		emit(' ', before[done:edit.Start])
		emit('-', before[edit.Start:edit.End])
		emit('+', edit.New)
		done = edit.End
	}
	emit(' ', before[done:])
	return script
}

func redactedLines(text string) []string { return strings.SplitAfter(secrets.RedactLines(text), "\n") }

func span(start, count int) string {
	switch count {
	case 0:
		return fmt.Sprintf("%d,0", start)
	case 1:
		return fmt.Sprint(start + 1)
	}
	return fmt.Sprintf("%d,%d", start+1, count)
}

// quote writes a name as git does when it holds a control character or a quote.
func quote(name string) string {
	special := func(r rune) bool { return r < ' ' || r == '"' || r == '\\' || r == 0x7f || r == '\ufffd' }
	if !strings.ContainsFunc(name, special) {
		return name
	}
	quoted := []byte{'"'}
	for _, c := range []byte(name) {
		if special(rune(c)) || c >= 0x80 {
			quoted = fmt.Appendf(quoted, `\%03o`, c)
		} else {
			quoted = append(quoted, c)
		}
	}
	return string(quoted) + `"`
}

// label ends a name that has a space with a tab, as patch programs expect.
func label(name string) string {
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}
