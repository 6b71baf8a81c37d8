package protocol_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/protocol"
)

func TestCleanBody(t *testing.T) {
	cases := []struct {
		name, input, want string
		line              int
	}{
		{name: "blank", input: " \n\t\n", want: "", line: 1},
		{name: "outer blank lines", input: "\ufeff\r\n\r\n    code\r\n\r\n", want: "    code\n", line: 3},
		{name: "a fence", input: "\n```markdown\n# A\n```sh\nx\n```\n```\n", want: "# A\n```sh\nx\n```\n", line: 3},
		{name: "our fields", input: "---\nhandoff_version: 1\nsnapshot: x\nmine: 1\n---\n\nA", want: "A\n", line: 7},
		{name: "only our keys", input: "```md\n---\ntitle: T\n---\nA\n```", want: "A\n", line: 5},
		{name: "frontmatter alone", input: "---\nhandoff_version: 1\n---", want: "", line: 1},
	}
	for _, c := range cases {
		got, line := protocol.CleanBody([]byte(c.input))
		if got != c.want || line != c.line {
			t.Errorf("%s: got %q on line %d", c.name, got, line)
		}
	}
}

func TestCleanBodyKeepsWhatMayBeProse(t *testing.T) {
	bodies := []string{
		"---\nSome prose.\n---\nA\n",
		"---\nGoal: ship it\n---\nA\n",
		"---\n# A title\n---\nA\n",
		"---\n\n# Ship it\n\nTask: the whole goal\n\n---\nA\n",
		"---\nhandoff_version: 3\nfrom_role: planner\n---\nA\n",
		"---\nhandoff_version: 1\nA\n",
		"```sh\nmake\n```\n",
		"```markdown\nA\n```\nprose\n```sh\nx\n```\n",
	}
	for _, body := range bodies {
		if got, _ := protocol.CleanBody([]byte(body)); got != body {
			t.Errorf("%q became %q", body, got)
		}
	}
}

func TestMarshalQuotesOnlyWhatItMust(t *testing.T) {
	isWrittenBare := func(title string) bool {
		data := marshal(t, protocol.Meta{Title: title}, "")
		return strings.Contains(string(data), "title: "+title+"\n")
	}

	safe := []string{"4be19a2", `C:\Users\me`, "/srv/商城 2", "260309-1642-a.md", "https://host.test/a#b"}
	for _, title := range safe {
		if !isWrittenBare(title) {
			t.Errorf("%q is quoted without need", title)
		}
	}

	ambiguous := []string{"12e4567", "0123456", "1.10", "0b11", "1:30", "2026-03-09", "y", "Off", "a #b"}
	for _, title := range ambiguous {
		if isWrittenBare(title) {
			t.Errorf("%q is not quoted", title)
		}
	}
}

func TestExtraNeverOverridesAField(t *testing.T) {
	meta := validMeta()
	meta.Extra = map[string]json.RawMessage{"Task": []byte(`"other"`)}

	for _, written := range [][]byte{marshal(t, meta, ""), toJSON(t, meta)} {
		if strings.Contains(string(written), "other") {
			t.Errorf("the extra field is in %s", written)
		}
	}
}

func TestExtraFieldsAloneDoNotMakeAFileForeign(t *testing.T) {
	meta := protocol.Meta{Version: protocol.Version, Task: "a", Extra: map[string]json.RawMessage{"mine": []byte("1")}}

	s := parse(t, marshal(t, meta, "A\n"))
	if s.Kind != protocol.KindSnapshot || !sameJSON(t, s.Meta, meta) {
		t.Errorf("it was read back as a %s file with %s", s.Kind, toJSON(t, s.Meta))
	}
}

// YAML reads a key of more than 1,024 characters only if "?" marks it.
func TestLongExtraKeysRoundTrip(t *testing.T) {
	for _, length := range []int{1024, 1025} {
		key := "a " + strings.Repeat("界", length-2)
		meta := validMeta()
		meta.Version = protocol.Version
		meta.Extra = map[string]json.RawMessage{key: toJSON(t, map[string]int{key: 1})}

		data := marshal(t, meta, "")
		checkParseReads(t, data, meta, "")
		checkYAMLReads(t, data, meta)
	}
}

// checkTooLarge checks that Marshal refuses meta with body, and that Parse
// refuses file, each with an error that names the limit.
func checkTooLarge(t *testing.T, limit string, meta protocol.Meta, body, file string) {
	t.Helper()
	_, writeErr := protocol.Marshal(meta, body)
	_, readErr := protocol.Parse([]byte(file))

	for _, err := range []error{writeErr, readErr} {
		if !errors.Is(err, protocol.ErrTooLarge) || !strings.Contains(err.Error(), limit) {
			t.Errorf("past %s: %v", limit, err)
		}
	}
}

func TestLimitsOfAFile(t *testing.T) {
	head := string(marshal(t, validMeta(), ""))
	largestBodies := map[string]string{
		"1 MiB":        strings.Repeat("a", protocol.MaxBytes-len(head)-1) + "\n",
		"50,000 lines": strings.Repeat("\n", protocol.MaxLines-strings.Count(head, "\n")),
	}

	for limit, body := range largestBodies {
		largest := marshal(t, validMeta(), body)
		parse(t, largest)

		checkTooLarge(t, limit, validMeta(), body+"a", string(largest)+"a")
	}
}

func TestLimitOfFrontmatter(t *testing.T) {
	// The two --- lines, which do not count, are as long as "title: " and its line end.
	meta := validMeta()
	meta.Title = strings.Repeat("a", protocol.MaxFrontmatterBytes-len(marshal(t, meta, "")))
	largest := marshal(t, meta, "")
	parse(t, largest)

	meta.Title += "a"
	checkTooLarge(t, "64 KiB", meta, "", strings.Replace(string(largest), "title: ", "title: a", 1))
}

func TestLongProseBetweenRulesIsText(t *testing.T) {
	s := parse(t, []byte("---\n"+strings.Repeat("Prose.\n", 20000)+"---\n"))
	if s.Kind != protocol.KindText {
		t.Errorf("a long text between two rules is a %s", s.Kind)
	}
}

func TestOnlyARuleAtTheMarginClosesFrontmatter(t *testing.T) {
	const front = "---\nhandoff_version: 1\ntitle: |\n  ---\n  ---\n"

	s := parse(t, []byte(front+"--- \nA\n---\n"))
	if s.Meta.Title != "---\n---" || s.Body != "A\n---\n" || s.BodyLine != 7 {
		t.Errorf("the title is %q, and the body on line %d is %q", s.Meta.Title, s.BodyLine, s.Body)
	}
	if s := parse(t, []byte(front)); s.Kind != protocol.KindText || s.Findings[0].Code != "frontmatter-unclosed" {
		t.Errorf("without it, the file is a %s with %v", s.Kind, s.Findings)
	}
}

// knownSections counts the required and the optional sections.
const knownSections = 8

func TestTemplates(t *testing.T) {
	for _, lang := range []protocol.Lang{protocol.English, protocol.Chinese} {
		for _, spec := range []string{"", "docs/a`b.md\n## Done"} {
			body := protocol.Template(lang, spec)
			o := checkedOutline(t, body)

			if !o.Unfilled || len(o.Names()) != knownSections || o.Lang != lang || hasContent(o) {
				t.Errorf("%s, spec %q: %+v", lang, spec, o)
			}
			if o.Goal != "" || len(o.UnknownHeadings) > 0 {
				t.Errorf("%s has the goal %q, and the unknown sections %q", lang, o.Goal, o.UnknownHeadings)
			}
			if spec != "" && !strings.Contains(body, "`` docs/a`b.md ## Done ``\n") {
				t.Errorf("the spec is not quoted in %q", body)
			}
			checkWhatFills(t, body)
		}
	}
}

// hasContent reports whether anything but the goal was taken from a body.
func hasContent(o *protocol.Outline) bool {
	items := len(o.KeyFiles) + len(o.Constraints) + len(o.DeadEnds) + o.Spec.Total + o.Tasks.Total
	return items > 0 || o.Title != "" || o.NextStep != ""
}

// checkWhatFills checks that a title does not fill a template, and that any other word does.
func checkWhatFills(t *testing.T, template string) {
	t.Helper()
	_, afterTitle, _ := strings.Cut(template, "\n")
	if !protocol.ParseOutline("# My title\n" + afterTitle).Unfilled {
		t.Error("a title alone fills the template")
	}

	withNewLine := template + "One word\n"
	withinPlaceholder := strings.Replace(template, "}}\n\n## ", " and mine}}\n\n## ", 2)
	for _, filled := range []string{withNewLine, withinPlaceholder} {
		if protocol.ParseOutline(filled).Unfilled {
			t.Errorf("this would be refused as unfilled:\n%s", filled)
		}
	}
}

func TestTheExampleBodyIsFlawless(t *testing.T) {
	body := string(readFile(t, "../testdata/example-body.md"))
	meta := validMeta()

	s := parse(t, marshal(t, meta, body))
	if findings := protocol.Validate(s, meta.Snapshot); len(findings) > 0 {
		t.Error(findings)
	}

	o := protocol.ParseOutline(body)
	wantFiles := []protocol.PathRef{
		{Path: "README.md", Line: 7},
		{Path: "protocol/SPEC.md", Line: 8},
		{Path: "protocol/protocol.go", Line: 9},
		{Path: "go.mod", Line: 10},
	}
	if len(o.Names()) != knownSections || !slices.Equal(o.KeyFiles, wantFiles) {
		t.Errorf("sections %v, key files %v", o.Names(), o.KeyFiles)
	}
}

func TestValidateBoundsRepeatsAndLeavesTheSnapshotAlone(t *testing.T) {
	s := parse(t, marshal(t, validMeta(), strings.Repeat("{{fill in: a}}\n", 30)))

	placeholders := 0
	for _, f := range protocol.Validate(s, "") {
		if f.Code == "placeholder" {
			placeholders++
		}
	}
	if placeholders != 20 || len(s.Findings) != 0 {
		t.Errorf("%d placeholders were reported, and the snapshot has the findings %v", placeholders, s.Findings)
	}
}
