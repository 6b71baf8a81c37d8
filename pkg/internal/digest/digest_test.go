package digest

import (
	"flag"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/pkg/internal/testenv"
	"github.com/handoff/handoff/pkg/internal/transcript"
	"github.com/handoff/handoff/protocol"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // -rapid.seed=0 draws a new one
	testenv.Main(m)
}

type event = transcript.Event

var (
	root, _ = filepath.Abs("/src/app")
	token   = "ghp_" + strings.Repeat("a1B2c3", 6)
)

func user(text string) event  { return event{Kind: transcript.Request, Text: text} }
func agent(text string) event { return event{Kind: transcript.Reply, Text: text} }
func edit(path string) event  { return event{Kind: transcript.Edit, Text: path} }

func command(text string, exit int, output string) event {
	e := event{Kind: transcript.Command, Text: text, Outcome: transcript.Passed, Exit: exit, Output: output}
	if exit != 0 {
		e.Outcome = transcript.Failed
	}
	return e
}

func digestOf(events ...event) *Digest {
	d := New(root, root)
	for _, e := range events {
		d.Add(e)
	}
	return d
}

func bodyOf(events ...event) string {
	body, _ := digestOf(events...).Body(Facts{Client: "Codex", GitKnown: true, Changes: []Change{{"a.go", "modified"}, {"gen.txt", "untracked"}}})
	return body
}

func check(t *testing.T, text string, has, lacks []string) {
	t.Helper()
	for _, want := range has {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
	for _, unwanted := range lacks {
		if strings.Contains(text, unwanted) {
			t.Errorf("%q in:\n%s", unwanted, text)
		}
	}
}

func TestBody(t *testing.T) {
	body := bodyOf(user("ok, continue"), user("Fix __init__ in <Parser> and `a*b`"), user("go on!"), user("/dbk-handoff"), user("Keep the API"),
		edit("a.go"), edit("undone.go"), edit("../outside.go"), edit(".agent/handoff/x.md"),
		command("grep -rn 'a|b' . | head", 1, ""), command("handoff pickup", 3, "none"),
		command("go vet ./...", 1, "a.go:3:1: unused"), command("go vet ./...", 0, ""),
		command("go test ./...", 1, "old"), command("go test ./...", 1, "ok x\n--- FAIL: TestA\n    a_test.go:9: got 1\nFAIL"),
		event{Kind: transcript.Plan, Tasks: []transcript.Task{{ID: "1", Text: "Parse"}, {ID: "2", Text: "Print"}, {ID: "3", Text: "Dropped"}}},
		event{Kind: transcript.Plan, Merge: true, Tasks: []transcript.Task{{ID: "1", Status: "completed"}, {ID: "2", Status: "in_progress"}, {ID: "3", Status: "deleted"}}},
		agent("Earlier."), agent("Nearly there."), event{Kind: transcript.End, Stop: transcript.Limit, Text: "resets at 5"})
	check(t, body, []string{
		"No agent reviewed it", "- Then: Keep the API\n",
		"- `a.go`: edited by the agent; modified in git\n", "- `undone.go`: edited by the agent; git shows no", "- `gen.txt`: untracked in git\n",
		"- `go test ./...`: failed 2 times, last with exit 1 and `a_test.go:9: got 1`; did not pass afterwards\n" +
			"- `go vet ./...`: failed with exit 1 and `a.go:3:1: unused`; passed later\n",
		"- `go vet ./...`: its last run passed", "- [x] Parse\n", "- [ ] Print (in progress)\n", "Nearly there.",
		"Stopped at: a rate or usage limit. The client said: `resets at 5`",
	}, []string{"continue", "go on", "dbk-handoff", "outside", "x.md", "grep -rn", "handoff pickup", "Dropped", "Earlier."})
	if got := protocol.ParseOutline(body).Goal; !strings.HasPrefix(got, "Fix __init__ in <Parser> and ") {
		t.Errorf("goal: %q", got)
	}
}

func TestCompaction(t *testing.T) {
	after := func(kept int) string {
		return bodyOf(user("Oldest wish"), user("Second wish"), event{Kind: transcript.Summary, Text: "Intent:\nThe gist.", Kept: kept}, user("Newest wish"))
	}
	check(t, after(0), []string{"## Goal\nThe gist.\n", "Newest wish"}, []string{"Oldest", "Second"})
	check(t, after(1), []string{"The gist.", "Second wish"}, []string{"Oldest"})
	check(t, after(math.MaxInt), []string{"## Goal\nOldest wish\n", "The gist.", "Second wish"}, nil)
}

func TestPickups(t *testing.T) {
	const id = "260102-0304-parser"
	read := event{Kind: transcript.Call, Text: "Read .agent/handoff/latest.md", Output: "snapshot: " + id + ".md\nparent: 250101-0000-old"}
	for name, c := range map[string]struct {
		events []event
		want   []string
	}{
		"the prompt":     {[]event{user("Use dbk-pickup on /src/app/.agent/handoff/" + id + ".md")}, []string{id}},
		"the command":    {[]event{user("what is open?"), command("cd x && handoff pickup", 0, "Handoff "+id)}, []string{id}},
		"the tool":       {[]event{{Kind: transcript.Call, Text: "mcp__handoff__handoff_load", Output: `{"id":"` + id + `"}`}}, []string{id}},
		"the file":       {[]event{user("$dbk-pickup"), read}, []string{id}},
		"a mere look":    {[]event{user("what is this file?"), read}, nil},
		"after own work": {[]event{edit("a.go"), command("handoff pickup", 0, id)}, nil},
	} {
		if got := digestOf(c.events...).Pickups; !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestHappened(t *testing.T) {
	for want, conversations := range map[bool][][]event{
		true:  {{edit("a.go")}, {user("Plan the cache"), agent("Like so.")}, {user("continue"), command("make", 0, "")}},
		false: {{user("Fix it")}, {user("hi"), agent("Hello.")}, {user("/dbk-pickup"), command("handoff pickup", 0, ""), command("git status", 0, ""), agent("Ready.")}},
	} {
		for _, events := range conversations {
			if digestOf(events...).Happened() != want {
				t.Errorf("%+v: want %v", events, want)
			}
		}
	}
}

func TestTellingLine(t *testing.T) {
	for output, want := range map[string]string{
		"warning: no error here\nerror[E0308]: mismatched types\nerror: could not compile": "error[E0308]: mismatched types",
		"Traceback:\n  File \"a.py\"\n    raise error\nValueError: bad":                    "ValueError: bad",
		"running\nFAIL: sum is wrong\nmake: *** Error 2":                                   "FAIL: sum is wrong",
		"one\ntwo\n\n": "two",
	} {
		if got := tellingLine(output); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNoPartOfASecretSurvivesACut(t *testing.T) {
	for pad := 200; pad < 320; pad += 7 {
		text := strings.Repeat("x", pad) + "=" + token[:9] + "\x1b[0m" + token[9:]
		events := []event{user(text), command(text, 1, text), {Kind: transcript.Plan, Tasks: []transcript.Task{{Text: text}}}}
		x := NewExcerpt(9, "")
		for _, e := range events {
			x.Add(e)
		}
		check(t, bodyOf(events...)+fmt.Sprint(x.Turns), []string{"[REDACTED:github-token]"}, []string{"ghp", "a1B2"})
	}
}

// Whatever a log holds, the body keeps its own structure and its size.
func TestTextStaysText(t *testing.T) {
	pieces := []string{
		"\n", "\r", " ", "    ", "```", "~~~", "`", "---", "===", "## Constraints", "# ", "Constraints:", "Constraint: a", "**Dead end**: b", "Rejected: c",
		"<constraints>", "<!--", "- [ ] d", "1. ", "> ", "| a | b |\n|-|-|\n| ✅ | x |", "{{fill in: e}}", "word", "字", "\\", "\x1b[31m", "\x00", "\xff", "\u202e", ":",
		"password", "=", token, strings.Repeat("*", 3000), strings.Repeat("`", 700), strings.Repeat("long\n", 900),
	}
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 8), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		d := New(root, root)
		for range rapid.IntRange(0, 60).Draw(t, "events") {
			s, other := text.Draw(t, "text"), text.Draw(t, "other")
			d.Add(event{
				Kind: transcript.Kind(rapid.IntRange(1, 8).Draw(t, "kind")), Text: s, Output: other, Stop: transcript.Errored,
				Outcome: transcript.Outcome(rapid.IntRange(0, 2).Draw(t, "outcome")), Merge: true,
				Tasks: []transcript.Task{{Text: s, Status: rapid.SampledFrom([]string{"completed", "cancelled", other}).Draw(t, "status")}},
			})
		}
		body, _ := d.Body(Facts{Client: "pi", Changes: []Change{{text.Draw(t, "path"), "modified"}}})
		o := protocol.ParseOutline(body)
		control := strings.ContainsFunc(body, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' })
		if len(body) > MaxBody || !utf8.ValidString(body) || control || len(o.Sections) != 7 || len(o.Missing()) > 0 || o.Spec.Total > 0 ||
			len(o.Constraints)+len(o.DeadEnds)+len(o.Placeholders)+len(secrets.Find(body)) > 0 {
			t.Fatalf("%d bytes, %d sections, %q %q %v:\n%s", len(body), len(o.Sections), o.Constraints, o.DeadEnds, o.Placeholders, body)
		}
	})
}

func TestALongConversationKeepsItsEnds(t *testing.T) {
	d := New(root, root)
	for i := range 5000 {
		n := fmt.Sprint(i, " ", strings.Repeat("word ", 100))
		for _, e := range []event{user("Wish " + n), edit(fmt.Sprint("f", i, ".go")), command("make test"+n, 1, n)} {
			d.Add(e)
		}
	}
	body, _ := d.Body(Facts{Client: "pi"})
	check(t, body, []string{"Wish 0 ", "Wish 4999 ", "f4999.go", "make test4999 ", "Left out for space"}, nil)
	if len(body) > MaxBody || len(d.requests) > maxRequests+1 || len(d.files.entries) > 2*maxFiles || len(d.failures.entries) > 2*maxCommands {
		t.Errorf("%d bytes, %d requests, %d files", len(body), len(d.requests), len(d.files.entries))
	}
}

func TestExcerpt(t *testing.T) {
	pad := strings.Repeat("pad ", 2000)
	events := []event{user("one"), agent(pad + "a Needle(here " + pad), command("make", 2, pad+"boom"), user("key " + token)}
	for _, c := range []struct {
		last       int
		grep, want string
		turns      int
	}{{2, "", "boom", 2}, {9, "needle(", "Needle(here", 1}, {9, "^one$|BOOM", "(exit 2) $ make", 2}, {9, token[:10], "", 0}} {
		x := NewExcerpt(c.last, c.grep)
		for _, e := range events {
			x.Add(e)
		}
		if len(x.Turns) != c.turns || !strings.Contains(fmt.Sprint(x.Turns), c.want) {
			t.Errorf("%+v: got %v", c, x.Turns)
		}
	}
	x := NewExcerpt(1000, "")
	for range 100 {
		x.Add(agent(pad))
	}
	if x.Total != 100 || len(x.Turns)*maxMessage > MaxExcerpt+maxMessage {
		t.Errorf("%d of %d turns", len(x.Turns), x.Total)
	}
}

func TestSequel(t *testing.T) {
	events := []event{user("Before"), edit(".agent/handoff/latest.md"), agent("Written."), user("thanks"), user("/dbk-pickup"), user("One more thing"), edit("a.go")}
	for i := range events {
		events[i].Time = time.Unix(int64(i+1), 0)
	}
	if s := sequel(events, events[0].Time, root, root); s.Requests != 1 || s.Edits != 1 || !s.Reached {
		t.Errorf("got %+v", s)
	}
}

func TestAHiddenStatusIsNoPass(t *testing.T) {
	const output = "--- FAIL: TestA\n    a_test.go:9: got 1\nFAIL"
	for _, line := range []string{"go test ./... 2>&1 | tail -20", "cd a && pytest || true", "npm test; echo $?", "make check &", "go test\ngo vet"} {
		check(t, bodyOf(command(line, 1, ""), command(line, 0, output)), []string{"result not known", "printed `a_test.go:9: got 1`"}, []string{"passed"})
	}
	for _, line := range []string{
		"go test ./... 2>&1", "cd a; go test -run 'A|B';", "go vet &&\n go test \\\n ./... && echo ok", "yes | npm test &> log",
		"set -o pipefail; go test | tail", "set -e\ngo vet\ngo test",
	} {
		check(t, bodyOf(command(line, 0, "ok")), []string{"its last run passed"}, nil)
	}
}

func TestCompletedStartsWithAWholeSentence(t *testing.T) {
	check(t, bodyOf(user("Fix it"), agent("Nearly.")), []string{"## Completed\nNo task is marked as done.\n\nThe agent's last words:"}, nil)
}
