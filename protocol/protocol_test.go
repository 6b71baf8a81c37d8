package protocol_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/handoff/handoff/protocol"
)

func validMeta() protocol.Meta {
	created := time.Date(2026, 3, 9, 16, 42, 10, 0, time.UTC)
	return protocol.Meta{Created: created, Snapshot: protocol.FileName(created, "a", 1), Workspace: "/w", SourceAgent: "pi", Task: "a"}
}

func marshal(t testing.TB, meta protocol.Meta, body string) []byte {
	t.Helper()
	data, err := protocol.Marshal(meta, body)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestCleanBody(t *testing.T) {
	for _, c := range []struct {
		name, input, want string
		line              int
	}{
		{"blank", " \n\t\n", "", 1},
		{"outer blank lines", "\ufeff\r\n\r\n    code\r\n\r\n", "    code\n", 3},
		{"a fence", "\n```markdown\n# A\n```sh\nx\n```\n```\n", "# A\n```sh\nx\n```\n", 3},
		{"our frontmatter", "---\nhandoff_version: 1\nsnapshot: x\nmine: 1\n---\n\nA", "A\n", 7},
		{"only our keys", "```md\n---\ntitle: T\n---\nA\n```", "A\n", 5},
		{"frontmatter alone", "---\nhandoff_version: 1\n---", "", 1},
	} {
		if got, line := protocol.CleanBody([]byte(c.input)); got != c.want || line != c.line {
			t.Errorf("%s: got %q on line %d", c.name, got, line)
		}
	}
	for _, kept := range []string{
		"---\nSome prose.\n---\nA\n",
		"---\nGoal: ship it\n---\nA\n",
		"---\n# A title\n---\nA\n",
		"---\n\n# Ship it\n\nTask: the whole goal\n\n---\nA\n",
		"---\nhandoff_version: 3\nfrom_role: planner\n---\nA\n",
		"---\nhandoff_version: 1\nA\n",
		"```sh\nmake\n```\n",
		"```markdown\nA\n```\nprose\n```sh\nx\n```\n",
	} {
		if got, _ := protocol.CleanBody([]byte(kept)); got != kept {
			t.Errorf("%q became %q", kept, got)
		}
	}
}

func TestMarshalQuotesOnlyWhatItMust(t *testing.T) {
	for value, plain := range map[string]bool{
		"4be19a2": true, `C:\Users\me`: true, "/srv/商城 2": true, "260309-1642-a.md": true, "https://host.test/a#b": true,
		"12e4567": false, "0123456": false, "1.10": false, "0b11": false, "1:30": false, "2026-03-09": false, "y": false, "Off": false, "a #b": false,
	} {
		data := string(marshal(t, protocol.Meta{Title: value}, ""))
		if strings.Contains(data, "title: "+value+"\n") != plain {
			t.Errorf("want plain %v:\n%s", plain, data)
		}
	}
}

func TestExtraNeverOverridesAField(t *testing.T) {
	meta := validMeta()
	meta.Extra = map[string]json.RawMessage{"Task": []byte(`"other"`)}
	if both := string(marshal(t, meta, "")) + string(encode(t, meta)); strings.Contains(both, "other") {
		t.Error(both)
	}
}

func TestLimits(t *testing.T) {
	head := len(marshal(t, validMeta(), ""))
	for limit, c := range map[string]struct {
		title, body, more string
	}{
		"1 MiB":        {body: strings.Repeat("a", protocol.MaxBytes-head-1) + "\n", more: "a"},
		"50,000 lines": {body: strings.Repeat("\n", protocol.MaxLines-8), more: "a"},
		"64 KiB":       {title: strings.Repeat("a", protocol.MaxFrontmatterBytes-head)},
	} {
		meta := validMeta()
		meta.Title = c.title
		full := string(marshal(t, meta, c.body))
		parse(t, []byte(full))

		over := full + c.more
		if c.more == "" {
			meta.Title += "a"
			over = strings.Replace(full, "title: ", "title: a", 1)
		}
		_, writing := protocol.Marshal(meta, c.body+c.more)
		_, reading := protocol.Parse([]byte(over))
		for _, err := range []error{writing, reading} {
			if !errors.Is(err, protocol.ErrTooLarge) || !strings.Contains(err.Error(), limit) {
				t.Errorf("past %s: %v", limit, err)
			}
		}
	}
	if s := parse(t, []byte("---\n"+strings.Repeat("Prose.\n", 20000)+"---\n")); s.Kind != protocol.KindText {
		t.Errorf("a long text between two rules is a %s", s.Kind)
	}
}

func TestTemplates(t *testing.T) {
	for _, lang := range []protocol.Lang{protocol.English, protocol.Chinese} {
		for _, spec := range []string{"", "docs/a`b.md\n## Done"} {
			body := protocol.Template(lang, spec)
			o := checkedOutline(t, body)
			if !o.Unfilled || len(o.Names()) != 8 || o.Lang != lang || o.Title != "" || o.NextStep != "" ||
				len(o.KeyFiles)+len(o.Constraints)+len(o.DeadEnds)+o.Spec.Total+o.Tasks.Total > 0 {
				t.Errorf("%s, spec %q: %+v", lang, spec, o)
			}
			if spec != "" && !strings.Contains(o.Goal, "docs/a`b.md ## Done") {
				t.Errorf("the spec became %q", o.Goal)
			}
			_, rest, _ := strings.Cut(body, "\n")
			if !protocol.ParseOutline("# My title\n" + rest).Unfilled {
				t.Error("a title alone fills the template")
			}
			for _, filled := range []string{body + "One word\n", strings.Replace(body, "}}\n\n## ", " and mine}}\n\n## ", 2)} {
				if protocol.ParseOutline(filled).Unfilled {
					t.Errorf("this would be refused as unfilled:\n%s", filled)
				}
			}
		}
	}
}

func TestTheExampleBodyIsFlawless(t *testing.T) {
	body := string(read(t, "../testdata/example-body.md"))
	if findings := protocol.Validate(parse(t, marshal(t, validMeta(), body)), validMeta().Snapshot); len(findings) > 0 {
		t.Error(findings)
	}
	o := protocol.ParseOutline(body)
	want := []protocol.PathRef{{Path: "README.md", Line: 7}, {Path: "protocol/SPEC.md", Line: 8}, {Path: "protocol/protocol.go", Line: 9}, {Path: "go.mod", Line: 10}}
	if len(o.Names()) != 8 || !slices.Equal(o.KeyFiles, want) {
		t.Errorf("sections %v, key files %v", o.Names(), o.KeyFiles)
	}
}
