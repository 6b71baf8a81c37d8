package protocol_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/protocol"
)

// The title becomes the task, and handoffs of one task are chained.
func TestOnlyAHeadingThatNamesWorkIsATitle(t *testing.T) {
	check := func(heading, want string) {
		if got := protocol.ParseOutline(heading + "\n").Title; got != want {
			t.Errorf("%q has the title %q, want %q", heading, got, want)
		}
	}

	generic := []string{
		"# Handoff", "# HANDOFF.md", "# Hand-off Document", "# 📋 Handoff Notes", "# Session Summary",
		"## Context", "## Background", "# Notes", "# Handoff for the next agent", "# Handoff: Session Notes",
		"# Handoff: 2026-03-09T16:42Z", "# Session 3 Handoff (March 9th, 2026)",
		"# 交接文档", "# 会话总结 2026年3月9日", "## 背景", "# 工作交接：笔记",
	}
	for _, heading := range generic {
		check(heading, "")
	}

	check("# Session expiry", "Session expiry")
	check("# Background jobs", "Background jobs")
	check("# Handoff: Release notes", "Release notes")
	check("# Handoff: #1234", "#1234")
	check("# Handoff: PAY-12", "PAY-12")
	check("# 交接：会话过期", "会话过期")
	check("# Handoff - Fix login", "Handoff - Fix login")
}

// Constraints pass to every later handoff, so a remark after them must not become one.
func TestALabelOfRemarksEndsASectionOfGroups(t *testing.T) {
	for _, label := range []string{"Notes", "Context/Background", "Background/Context", "Links/References"} {
		body := "Constraints:\nGit:\n- sign commits\n\n" + label + ":\n- the shop opened in May\n"

		got := protocol.ParseOutline(body).Constraints
		if want := []string{"Git: sign commits"}; !slices.Equal(got, want) {
			t.Errorf("with %s, the constraints are %q, want %q", label, got, want)
		}
	}
}

// checkedOutline parses a body and checks what holds for any.
func checkedOutline(t *testing.T, body string) *protocol.Outline {
	t.Helper()
	o := protocol.ParseOutline(body)
	checkSectionsMakeBody(t, o.Sections, body)
	checkKeyFiles(t, o.KeyFiles, body)

	for _, text := range slices.Concat([]string{o.Title, o.Goal, o.NextStep}, o.Constraints, o.DeadEnds) {
		if strings.Contains(text, "\n") {
			t.Fatalf("not on one line: %q", text)
		}
	}
	return o
}

func checkSectionsMakeBody(t *testing.T, sections []protocol.Section, body string) {
	t.Helper()
	joined := ""
	for _, s := range sections {
		wantLine := 1 + strings.Count(joined, "\n")
		if s.Line != wantLine || s.Text == "" {
			t.Fatalf("the section %+v should start on line %d", s, wantLine)
		}
		joined += s.Text
	}

	if joined != body {
		t.Fatalf("the sections of %q make %q", body, joined)
	}
}

func checkKeyFiles(t *testing.T, refs []protocol.PathRef, body string) {
	t.Helper()
	lastLine := 1 + strings.Count(body, "\n")
	seen := map[string]bool{}

	for _, ref := range refs {
		isPath := ref.Path != "" && !strings.ContainsAny(ref.Path, "\x00\n") && !strings.Contains(ref.Path, "://")
		isInBody := ref.Line >= 1 && ref.Line <= lastLine
		if !isPath || !isInBody || seen[ref.Path] {
			t.Fatalf("bad key file %+v", ref)
		}
		seen[ref.Path] = true
	}
}

func FuzzOutline(f *testing.F) {
	for _, v := range readVectors(f, "bodies") {
		f.Add(string(v.input))
	}
	f.Fuzz(func(t *testing.T, body string) {
		checkedOutline(t, body)
		checkedOutline(t, "## Key Files\n- "+body)
	})
}

// Random runs of meaningful pieces reach states that mutated bytes seldom do.
func TestAnyMarkupHasAnOutline(t *testing.T) {
	starts := []string{"", "## Key Files\n", "## Constraints\n", "---\nhandoff_version: 1\ngit:"}
	markup := []string{
		"\n", "\n", "\n", "\n- ", "\n  - ", "\n\t", "\n> ", "\n1. ", "\n## ", "\n===\n", "**",
		"Goal", "Key Files", "Constraints", "Dead end", "Next Steps",
		"<goal>", "</goal>", "<!--", "[ ]", "](", ")", "(", "a/b.go", ":12", "|-|", "✅", "{{fill in: x}}",
	}
	pieces := slices.Concat(markup, awkwardPieces)

	r := rand.New(rand.NewPCG(5, 6))
	for range 5000 {
		body := pick(r, starts)
		for range r.IntN(30) {
			// Drawing from a random prefix makes the earlier pieces more likely.
			body += pick(r, pieces[:1+r.IntN(len(pieces))])
		}
		checkedOutline(t, body)

		// Whatever is read from the text as frontmatter must be writable as JSON.
		toJSON(t, parse(t, []byte(body+"\n---\n")).Meta)
	}
}
