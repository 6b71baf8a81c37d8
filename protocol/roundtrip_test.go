package protocol_test

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/handoff/handoff/protocol"
)

// awkward holds pieces of text that mean something to YAML, Markdown or Unicode.
var awkward = []string{
	"a", "n", "t", "Z", "0", "1", "12e4567", "0x1F", "1_000", "1:30", "2026-03-09", ".inf", "null", "~", "yes", "No", "true", "<<", "=",
	" ", "  ", "\t", "\n", "\r", "---", "...", ":", ": ", "#", " #", "## ", ",", "-", "- ", "?", "[", "]", "{", "}", "&", "*", "!", "|", ">", "%", "@",
	"`", "```", "'", `"`, `\`, `C:\new`, "/", "\x00", "\x1b", "\x7f", "\u0085", "\u00a0", "\u2028", "\ufeff", "\uffff", "\U000e0001", "e\u0301", "İ", "交接", "：", "🎯",
}

func awkwardText(r *rand.Rand) string {
	var text strings.Builder
	for range 1 + r.IntN(5) {
		text.WriteString(awkward[r.IntN(len(awkward))])
	}
	return text.String()
}

func randomMeta(t *testing.T, r *rand.Rand) protocol.Meta {
	text := func() string { return awkwardText(r) }
	zone := time.FixedZone("", (r.IntN(105)-48)*15*60)
	return protocol.Meta{
		Version: 1, Created: time.Unix(r.Int64N(1<<32), r.Int64N(2)*r.Int64N(1e9)).In(zone),
		Snapshot: text(), Workspace: text(), SourceAgent: text(), SourceAgentVersion: text(), SourceModel: text(),
		Provenance: text(), TargetAgent: text(), Task: text(), Title: text(), Tags: []string{text(), text()},
		Parent: text(), Spec: text(), Transcript: text(),
		Git:   &protocol.Git{Branch: text(), Head: text(), Commit: text(), Dirty: new(r.IntN(2) == 0), Operation: text()},
		Extra: map[string]json.RawMessage{text(): encode(t, []any{text(), r.IntN(99), nil, map[string]any{text(): true}})},
	}
}

// sameJSON compares two values by what they marshal to.
func sameJSON(t *testing.T, a, b any) bool {
	return reflect.DeepEqual(decode[any](t, encode(t, a)), decode[any](t, encode(t, b)))
}

func TestRoundTrip(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		meta, body := randomMeta(t, r), strings.ReplaceAll(awkwardText(r), "\r", "")+"\n"
		data, err := protocol.Marshal(meta, body)
		if err != nil {
			t.Fatal(err)
		}
		s := parse(t, data)
		if !sameJSON(t, s.Meta, meta) || s.Body != body {
			t.Fatalf("%s\nwas read as %s\nwith the body %q", data, encode(t, s.Meta), s.Body)
		}
		for _, f := range s.Findings {
			if f.Code != "field-missing" { // a required field may be drawn blank
				t.Fatalf("%s\ngives %v", data, f)
			}
		}
		if !sameJSON(t, decode[protocol.Meta](t, encode(t, meta)), meta) {
			t.Fatalf("%s changes in JSON", encode(t, meta))
		}

		// A plain YAML reader must see the same values.
		var front map[string]any
		if err := yaml.Unmarshal(data[:len(data)-len(body)], &front); err != nil {
			t.Fatalf("%v in\n%s", err, data)
		}
		front["created"] = meta.Created // which JSON writes with Z
		if !sameJSON(t, front, meta) {
			t.Fatalf("%s\nis, to YAML, %s", data, encode(t, front))
		}
	}
}

func TestAnyTextGivesASafeName(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		text := strings.Repeat(awkwardText(r), 1+r.IntN(40))
		task := protocol.TaskName(text)
		name := protocol.FileName(time.Unix(0, 0), text, r.IntN(1000))
		if protocol.TaskName(task) != task || utf8.RuneCountInString(task) > protocol.MaxTaskLength || !protocol.ValidID(strings.TrimSuffix(name, ".md")) {
			t.Fatalf("%q gives the task %q and the name %q", text, task, name)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, v := range vectors(f, "snapshots") {
		f.Add(v.input)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		text := protocol.Decode(data)
		if body, line := protocol.CleanBody(data); !strings.Contains(text, strings.TrimSuffix(body, "\n")) || line < 1 {
			t.Fatalf("CleanBody invented %q on line %d", body, line)
		}
		s, err := protocol.Parse(data)
		if err != nil {
			t.Skip(err)
		}
		protocol.Validate(s, "260309-1642-a.md")
		if s.Kind != protocol.KindSnapshot {
			if s.Body != text || len(s.Findings) == 0 {
				t.Fatalf("a %s lost text or has no finding: %+v", s.Kind, s)
			}
			return
		}
		s.Meta.Version = protocol.Version
		written, err := protocol.Marshal(s.Meta, s.Body)
		if err != nil {
			t.Skip(err)
		}
		again := parse(t, written)
		if rewritten, _ := protocol.Marshal(again.Meta, again.Body); again.Kind == protocol.KindSnapshot && string(rewritten) != string(written) {
			t.Fatalf("%s\nwas written again as\n%s", written, rewritten)
		}
	})
}

// checkedOutline parses a body and checks what holds for any.
func checkedOutline(t *testing.T, body string) *protocol.Outline {
	t.Helper()
	o := protocol.ParseOutline(body)
	whole := ""
	for _, s := range o.Sections {
		if want := 1 + strings.Count(whole, "\n"); s.Line != want || s.Text == "" {
			t.Fatalf("the section %+v should start on line %d", s, want)
		}
		whole += s.Text
	}
	if whole != body {
		t.Fatalf("the sections of %q make %q", body, whole)
	}
	seen := map[string]bool{"": true}
	for _, ref := range o.KeyFiles {
		if seen[ref.Path] || strings.ContainsAny(ref.Path, "\x00\n") || strings.Contains(ref.Path, "://") || ref.Line < 1 || ref.Line > 1+strings.Count(body, "\n") {
			t.Fatalf("bad key file %+v", ref)
		}
		seen[ref.Path] = true
	}
	if lines := o.Title + o.Goal + o.NextStep + strings.Join(o.Constraints, "") + strings.Join(o.DeadEnds, ""); strings.Contains(lines, "\n") {
		t.Fatalf("not on one line: %q", lines)
	}
	return o
}

func FuzzOutline(f *testing.F) {
	for _, v := range vectors(f, "bodies") {
		f.Add(string(v.input))
	}
	f.Fuzz(func(t *testing.T, body string) {
		checkedOutline(t, body)
		checkedOutline(t, "## Key Files\n- "+body)
	})
}

// Random runs of meaningful pieces reach states that mutated bytes seldom do.
func TestAnyMarkupHasAnOutline(t *testing.T) {
	pieces := append([]string{
		"\n", "\n", "\n", "\n- ", "\n  - ", "\n\t", "\n> ", "\n1. ", "\n## ", "\n===\n", "**", "Goal", "Key Files", "Constraints", "Dead end", "Next Steps",
		"<goal>", "</goal>", "<!--", "[ ]", "](", ")", "(", "a/b.go", ":12", "|-|", "✅", "{{fill in: x}}",
	}, awkward...)
	r := rand.New(rand.NewPCG(5, 6))
	for range 5000 {
		body := []string{"", "## Key Files\n", "## Constraints\n", "---\nhandoff_version: 1\ngit:"}[r.IntN(4)]
		for range r.IntN(30) {
			body += pieces[r.IntN(1+r.IntN(len(pieces)))]
		}
		checkedOutline(t, body)
		encode(t, parse(t, []byte(body+"\n---\n")).Meta)
	}
}
