package protocol_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/handoff/handoff/protocol"
)

// awkwardPieces are pieces of text that mean something to YAML, Markdown or Unicode.
var awkwardPieces = []string{
	"a", "n", "t", "Z", "0", "1", "12e4567", "0x1F", "1_000", "1:30", "2026-03-09", ".inf",
	"null", "~", "yes", "No", "true", "<<", "=",
	" ", "  ", "\t", "\n", "\r", "---", "...", ":", ": ", "#", " #", "## ", ",", "-", "- ", "?",
	"[", "]", "{", "}", "&", "*", "!", "|", ">", "%", "@", "`", "```", "'", `"`, `\`, `C:\new`, "/",
	"\x00", "\x1b", "\x7f", "\u0085", "\u00a0", "\u2028", "\ufeff", "\uffff", "\U000e0001",
	"e\u0301", "İ", "交接", "：", "🎯",
}

func pick(r *rand.Rand, choices []string) string { return choices[r.IntN(len(choices))] }

// awkwardText joins one to five awkward pieces.
func awkwardText(r *rand.Rand) string {
	var text strings.Builder
	for range 1 + r.IntN(5) {
		text.WriteString(pick(r, awkwardPieces))
	}
	return text.String()
}

// randomTime returns a time in a zone from -12:00 to +14:00. Every other one has a fraction.
func randomTime(r *rand.Rand) time.Time {
	quarterHours := r.IntN(105) - 48
	zone := time.FixedZone("", quarterHours*15*60)

	seconds := r.Int64N(1 << 32)
	nanoseconds := r.Int64N(2) * r.Int64N(1e9)
	return time.Unix(seconds, nanoseconds).In(zone)
}

// randomMeta returns frontmatter in which every field is set, and every text is awkward.
func randomMeta(t *testing.T, r *rand.Rand) protocol.Meta {
	text := func() string { return awkwardText(r) }
	return protocol.Meta{
		Version:            protocol.Version,
		Created:            randomTime(r),
		Snapshot:           text(),
		Workspace:          text(),
		SourceAgent:        text(),
		SourceAgentVersion: text(),
		SourceModel:        text(),
		Provenance:         text(),
		TargetAgent:        text(),
		Task:               text(),
		Title:              text(),
		Tags:               []string{text(), text()},
		Parent:             text(),
		Spec:               text(),
		Transcript:         text(),
		Git: &protocol.Git{
			Branch:    text(),
			Head:      text(),
			Commit:    text(),
			Dirty:     new(r.IntN(2) == 0),
			Operation: text(),
		},
		Extra: map[string]json.RawMessage{
			text(): toJSON(t, []any{text(), r.IntN(99), nil, map[string]any{text(): true}}),
		},
	}
}

func TestRoundTrip(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		meta := randomMeta(t, r)
		body := strings.ReplaceAll(awkwardText(r), "\r", "") + "\n"
		data := marshal(t, meta, body)

		checkParseReads(t, data, meta, body)
		checkYAMLReads(t, data[:len(data)-len(body)], meta)
		if !sameJSON(t, viaJSON[protocol.Meta](t, meta), meta) {
			t.Fatalf("%s changes in JSON", toJSON(t, meta))
		}
	}
}

// checkParseReads checks that Parse finds meta and body in data, and has nothing to correct.
func checkParseReads(t *testing.T, data []byte, meta protocol.Meta, body string) {
	t.Helper()
	s := parse(t, data)
	if !sameJSON(t, s.Meta, meta) || s.Body != body {
		t.Fatalf("%s\nwas read as %s\nwith the body %q", data, toJSON(t, s.Meta), s.Body)
	}

	for _, f := range s.Findings {
		// A required field may have been drawn blank.
		if f.Code != "field-missing" {
			t.Fatalf("%s\ngives %v", data, f)
		}
	}
}

// checkYAMLReads checks that a plain YAML reader finds meta in the frontmatter.
func checkYAMLReads(t *testing.T, frontmatter []byte, meta protocol.Meta) {
	t.Helper()
	var fields map[string]any
	if err := yaml.Unmarshal(frontmatter, &fields); err != nil {
		t.Fatalf("%v in\n%s", err, frontmatter)
	}

	// The time is not compared, because JSON writes Z where the file has +00:00.
	fields["created"] = meta.Created
	if !sameJSON(t, fields, meta) {
		t.Fatalf("%s\nis, to YAML, %s", frontmatter, toJSON(t, fields))
	}
}

func TestAnyTextGivesASafeName(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		text := strings.Repeat(awkwardText(r), 1+r.IntN(40))

		task := protocol.TaskName(text)
		if protocol.TaskName(task) != task || utf8.RuneCountInString(task) > protocol.MaxTaskLength {
			t.Fatalf("%q gives the task %q", text, task)
		}

		name := protocol.FileName(time.Unix(0, 0), text, r.IntN(1000))
		if !protocol.ValidID(strings.TrimSuffix(name, ".md")) {
			t.Fatalf("%q gives the name %q", text, name)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, v := range readVectors(f, "snapshots") {
		f.Add(v.input)
	}
	f.Fuzz(checkAnyFile)
}

// checkAnyFile checks what holds for reading any bytes, and for writing what was read.
func checkAnyFile(t *testing.T, data []byte) {
	text := protocol.Decode(data)
	body, line := protocol.CleanBody(data)
	if !strings.Contains(text, strings.TrimSuffix(body, "\n")) || line < 1 {
		t.Fatalf("CleanBody invented %q on line %d", body, line)
	}

	s, err := protocol.Parse(data)
	if err != nil {
		checkRefusal(t, err, data)
		return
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
		checkRefusal(t, err, data)
		return
	}

	again := parse(t, written)
	if again.Kind != protocol.KindSnapshot {
		t.Fatalf("%s\nwas read back as a %s file: %v", written, again.Kind, again.Findings)
	}
	if rewritten := marshal(t, again.Meta, again.Body); !bytes.Equal(rewritten, written) {
		t.Fatalf("%s\nwas written again as\n%s", written, rewritten)
	}
}

// checkRefusal allows the one error that reading data, or writing it again, may
// end in: that the result is past a limit.
func checkRefusal(t *testing.T, err error, data []byte) {
	t.Helper()

	// Escapes and quotes make a file grow when it is written again, but by less than this.
	const maxGrowth = 16
	canReachLimit := len(data)*maxGrowth > protocol.MaxFrontmatterBytes

	if !errors.Is(err, protocol.ErrTooLarge) || !canReachLimit {
		t.Fatalf("%q was refused: %v", data, err)
	}
}
