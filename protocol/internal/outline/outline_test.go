package outline_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/protocol/internal/outline"
)

// check compares what find makes of each body with what is wanted of it.
func check[T comparable](t *testing.T, find func(*outline.Body) T, cases map[string]T) {
	t.Helper()
	for body, want := range cases {
		if got := find(outline.Read(body)); got != want {
			t.Errorf("%q\n got %#v\nwant %#v", body, got, want)
		}
	}
}

// joined puts a list on one line, so that a case can state it as one text.
func joined[T any](list []T, describe func(T) string) string {
	var texts []string
	for _, element := range list {
		texts = append(texts, describe(element))
	}
	return strings.Join(texts, " | ")
}

func TestSections(t *testing.T) {
	sections := func(b *outline.Body) string {
		return joined(b.Sections, func(s outline.Section) string { return fmt.Sprint(s.Line, ":", s.Name) })
	}
	check(t, sections, map[string]string{
		"# Ship it\n## Goal\na\n## Next Steps: Monday\n":  "1: | 2:goal | 4:next_steps",
		"## 🎯 Цель (Goal)\n## Naechste Schritte\n":        "1:goal | 2:next_steps",
		"## Goal\na\n## Constraints added later\nb\n":     "1:goal | 3:",
		"## Constraints\n### Verification\na\n## Tests\n": "1:constraints | 4:verification",
		"## Key Files\n### Tests\na\n### Next Steps\n":    "1:key_files | 4:next_steps",
		"## Key Files\n### Verification\na\n":             "1:key_files | 2:verification",
		"## Dead Ends\n### Vérification\na\n":             "1:decisions | 2:verification",
		"# Goal\na\n## Odds\nb\n":                         "1:goal | 3:",
		"<goal id=1>\na\n</goal>\nb\n<todo>c</todo>\n":    "1:goal | 4: | 5:next_steps",
		"Goal: a\nWhy: b\nOdds: c\n**Files**\n":           "1:goal | 3: | 4:key_files",
		"1. Pending Tasks:\n   - a\n2. Odds: b\n":         "1:next_steps | 3:",
		"## Goal\nNext Steps: a\n":                        "1:goal",
		"```\n## Goal\n```\n> ## Goal\n<!--\n## Goal\n":   "1:",
		"\x1b[1m##\u00a0Goal\x1b[0m\n":                    "1:goal",
	})
}

func TestOnlyASectionWithTextIsUnknown(t *testing.T) {
	var unknown []string
	for _, s := range outline.Read("# Ship it\na\n## Goal\nb\n## Odds\nc\n## Ends\n").Sections {
		if s.IsUnknown() {
			unknown = append(unknown, s.Heading)
		}
	}
	if !slices.Equal(unknown, []string{"Odds"}) {
		t.Errorf("the unknown sections are %q", unknown)
	}
}

func TestTitle(t *testing.T) {
	check(t, func(b *outline.Body) string { return b.Title }, map[string]string{
		"# Handoff: Fix **the** `a\\*b` \\*\n": "Fix the a\\*b *",
		"# Verification emails\n":              "Verification emails",
		"# Handoff #1234\n":                    "Handoff #1234",
		"# Handoff #2\n":                       "",
		"# Session Summary, 9 March\n":         "",
		"## Goal\na\n":                         "",
	})
}

func TestGoal(t *testing.T) {
	check(t, (*outline.Body).Goal, map[string]string{
		"## Goal\nShip\n[it](a.md).\n\n**Spec**: b\n\nc|d\n-|-\ne|f\n": "Ship it.",
		"## Goal\nShip it.\n- Constraint: never push\n  - to main\n":   "Ship it.",
		"## Goal\nShip it.\n\nLast requests, in order:\n1. Test it.\n": "Ship it.",
		"## Task\nOne.\n## Goal\nTwo.\n":                               "Two.",
		"# Goal: Ship it\n":                                            "Ship it",
		"## Goal\n{{fill in: a}}\n":                                    "",
	})
}

func TestLastRequest(t *testing.T) {
	check(t, (*outline.Body).LastRequest, map[string]string{
		"## Goal\nLast requests, in order:\n1. One.\n2. Two\n   lines.\n": "Two lines.",
		"## Goal\nLast requests, in order:\n11. One.\n12. *Two*.\n":       "Two.",
		"## Odds\nLast requests, in order:\n1. One.\n":                    "",
	})
}

func TestAConstraintKeepsWhatGivesItItsMeaning(t *testing.T) {
	constraints := func(b *outline.Body) string { return joined(b.Items().Constraints, outline.Item.String) }
	check(t, constraints, map[string]string{
		"## Constraints\n### Git\n#### Never\n- push\n### Docs\n- short\n": "Git: Never: push | Docs: short",
		"## Constraints (do not touch)\n- vendor/\n":                       "do not touch: vendor/",
		"## Constraints\nDo not:\n- push\n- deploy\n":                      "Do not: push; deploy",
		"## Constraints\n- Git\n  - Never\n    - amend\n  - sign\n":        "Git: Never (amend); sign",
		"## Constraints\n- Run\n  ```\n  make\n  ```\n":                    "Run: `make`",
		"## Constraints\nDo | Avoid\n-|-\nmerge | rebase\n":                "Do: merge — Avoid: rebase",
		"## Constraints\n### Security\n### No new dependencies\n":          "No new dependencies",
		"## Out of Scope\n- an app\n":                                      "Out of scope: an app",
		"## Odds\n**Constraints**:\n- a\n- b\n":                            "a | b",
		"## Constraints\n- None\n- {{fill in: a}}\n":                       "",
	})
}

func TestALabelOutranksItsSection(t *testing.T) {
	items := outline.Read("## Decisions\n- a\n- **Dead end 2**: b\n  - its reason\n" +
		"## Open Questions\n- [ ] c\n- [x] d\n- None: all is clear\n").Items()

	lists := [][]outline.Item{items.Decisions, items.DeadEnds, items.OpenQuestions}
	for i, want := range []string{"a", "b: its reason", "c"} {
		if got := joined(lists[i], outline.Item.String); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWhatIsLiftedIsNoConstraint(t *testing.T) {
	standingAndLifted := func(b *outline.Body) string {
		items := b.Items()
		return fmt.Sprint(items.Constraints, items.Lifts)
	}
	check(t, standingAndLifted, map[string]string{
		"## Constraints\n- **Lifted** \"a\": done\n": `[] [{"a": done false}]`,
		"## Constraints\n- Answered: \"a\"\n":        `[] [{"a" true}]`,
		"## Constraints\n- ~~a~~: done\n":            "[] [{“a”: done false}]",
		"## Constraints\n- ~~a~~ but b\n":            "[but b] [{“a”: but b false}]",
		"## Constraints\n- a, ~~b~~\n":               "[a] [{“b” false}]",
		"## Constraints\n- Never:\n  - ~~push~~\n":   "[] [{“push” false}]",
		"## Constraints\n- Lifted weights stay\n":    "[Lifted weights stay] []",
		"## Constraints\n- keep `~~a~~`\n":           "[keep `~~a~~`] []",
	})
}

func TestKeyFiles(t *testing.T) {
	paths := func(b *outline.Body) string {
		return joined(b.KeyFiles(), func(ref outline.PathRef) string { return ref.Path })
	}
	check(t, paths, map[string]string{
		"## Key Files\n- `a.go:10-20`, `b.ts (lines 3-4)`, `a.go`\n":     "a.go | b.ts",
		"## Key Files\n- [a](file:///C:/a%20b.go#L3) and @lib/c.ts.\n":   "C:/a b.go | lib/c.ts",
		"## Key Files\n- docs/Release Notes.md: and/or (src/auth/)\n":    "docs/Release Notes.md | src/auth/",
		"## Key Files\n```\nR100\ta.go\n?? Makefile\n```\n":              "a.go | Makefile",
		"## Key Files\nFile | Role\n-|-\n<code>src/*.go</code> | all\n":  "src/*.go",
		"## Key Files\n- `go test ./...`, https://a.test/b, e.g. 1.10\n": "",
		"Edit `a.go`, not b.go or `http.Client`.\n":                      "a.go",
	})
}

func TestKeyFilesAreBounded(t *testing.T) {
	var body strings.Builder
	for i := range 1001 {
		fmt.Fprintf(&body, "- `%d.go`\n", i)
	}
	refs := outline.Read(body.String()).KeyFiles()
	if last := refs[len(refs)-1]; last != (outline.PathRef{Path: "999.go", Line: 1000}) {
		t.Errorf("the last key file is %v", last)
	}
}

func TestProgress(t *testing.T) {
	check(t, (*outline.Body).Tasks, map[string]outline.Progress{
		"## Done\n- [X] a\n## Next Steps\n- [ ] b\n- [x](c)\n## Odds\n- [ ] d\n": {Done: 1, Total: 2},
	})
	check(t, (*outline.Body).Requirements, map[string]outline.Progress{
		"## Goal\na|b\n-|-\nc|is ✅\nwas ✅|🚧\nd|e\n{{fill in: f}}|✅\n": {Done: 1, Total: 3},
		"## Goal\na|b\n-|-\nc|d\n": {},
	})
}

func TestNextStep(t *testing.T) {
	check(t, (*outline.Body).NextStep, map[string]string{
		"## Next Steps\nOne.\n- two\n- [x] three\n- [ ] four\n- [ ] five\n": "four",
		"## Next Steps\nOne.\n- two\n":                                      "two",
		"## Next Steps\nStopped at: one\n\nTwo.\n":                          "Two.",
		"## Next Steps\n- [x] one\n":                                        "",
	})
}

func TestOnlyProseGivesTheLanguage(t *testing.T) {
	check(t, (*outline.Body).IsChinese, map[string]bool{
		"## Goal\n修改 src/price_cache.go `a b c d`\n": true,
		"## 任务目标\n**采用方案**：Ship it.\n":               false,
		"価格の期限を直す\n":                                 false,
	})
}

func TestAPlaceholderInCodeDoesNotCount(t *testing.T) {
	lines := outline.Read("{{fill in: a}}\n```\n{{fill in: b}}\n```\n{{填写：c}}\n{{fill in: d\n").Placeholders()
	if !slices.Equal(lines, []int{1, 5}) {
		t.Errorf("the placeholders are on the lines %v", lines)
	}
}
