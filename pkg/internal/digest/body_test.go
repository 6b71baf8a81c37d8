package digest

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/pkg/internal/transcript"
	"github.com/handoff/handoff/protocol"
)

// bodyOf returns the body of a conversation in a workspace with two uncommitted files.
func bodyOf(events ...event) string {
	body, _ := digestOf(events...).Body(Facts{
		Client:   "Codex",
		GitKnown: true,
		Changes:  []Change{{Path: "a.go", State: "modified"}, {Path: "gen.txt", State: "untracked"}},
	})
	return body
}

func checkHas(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func checkLacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q in:\n%s", part, text)
		}
	}
}

func TestBody(t *testing.T) {
	body := bodyOf(
		user("ok, continue"),
		user("Fix __init__ in <Parser> and `a*b`"),
		user("go on!"),
		user("/dbk-handoff"),
		user("Keep the API"),
		edit("a.go"),
		edit("undone.go"),
		edit("../outside.go"),
		edit(".agent/handoff/x.md"),
		command("grep -rn 'a|b' . | head", 1, ""),
		command("handoff pickup", 3, "none"),
		command("go vet ./...", 1, "a.go:3:1: unused"),
		command("go vet ./...", 0, ""),
		command("go test ./...", 1, "old"),
		command("go test ./...", 1, "ok x\n--- FAIL: TestA\n    a_test.go:9: got 1\nFAIL"),
		plan(task{ID: "1", Text: "Parse"}, task{ID: "2", Text: "Print"}, task{ID: "3", Text: "Dropped"}),
		planUpdate(
			task{ID: "1", Status: "completed"},
			task{ID: "2", Status: "in_progress"},
			task{ID: "3", Status: "deleted"},
		),
		agent("Earlier."),
		agent("Nearly there."),
		event{Kind: transcript.End, Stop: transcript.Limit, Text: "resets at 5"},
	)

	checkHas(t, body,
		"No agent reviewed it",
		"- Then: Keep the API\n",
		"- `a.go`: edited by the agent; modified in git\n",
		"- `undone.go`: edited by the agent; git shows no",
		"- `gen.txt`: untracked in git\n",
		"- `go test ./...`: failed 2 times, last with exit 1 and `a_test.go:9: got 1`; did not pass afterwards\n"+
			"- `go vet ./...`: failed with exit 1 and `a.go:3:1: unused`; passed later\n",
		"- `go vet ./...`: its last run passed",
		"- [x] Parse\n",
		"- [ ] Print (in progress)\n",
		"Nearly there.",
		"Stopped at: a rate or usage limit. The client said: `resets at 5`",
	)
	checkLacks(t, body,
		"continue", "go on", "dbk-handoff", "outside", "x.md", "grep -rn", "handoff pickup", "Dropped", "Earlier.")
	if got := protocol.ParseOutline(body).Goal; !strings.HasPrefix(got, "Fix __init__ in <Parser> and ") {
		t.Errorf("goal: %q", got)
	}
}

func TestCompaction(t *testing.T) {
	bodyKeeping := func(kept int) string {
		summary := event{Kind: transcript.Summary, Text: "Intent:\nThe gist.", Kept: kept}
		return bodyOf(user("Oldest wish"), user("Second wish"), summary, user("Newest wish"))
	}

	keepsNone := bodyKeeping(0)
	checkHas(t, keepsNone, "## Goal\nThe gist.\n", "Newest wish")
	checkLacks(t, keepsNone, "Oldest", "Second")

	keepsOne := bodyKeeping(1)
	checkHas(t, keepsOne, "The gist.", "Second wish")
	checkLacks(t, keepsOne, "Oldest")

	keepsAll := bodyKeeping(math.MaxInt)
	checkHas(t, keepsAll, "## Goal\nOldest wish\n", "The gist.", "Second wish")
}

func TestNoPartOfASecretSurvivesACut(t *testing.T) {
	splitToken := fakeToken[:9] + "\x1b[0m" + fakeToken[9:]
	for padding := 200; padding < 320; padding += 7 {
		text := strings.Repeat("x", padding) + "=" + splitToken
		events := []event{user(text), command(text, 1, text), plan(task{Text: text})}

		shown := bodyOf(events...) + fmt.Sprint(excerptOf(9, "", events...).Turns)
		checkHas(t, shown, "[REDACTED:github-token]")
		checkLacks(t, shown, "ghp", "a1B2")
	}
}

// hostileText generates text from pieces that could be taken for markup, for a
// part of a snapshot or for a secret, and from long ones.
func hostileText() *rapid.Generator[string] {
	pieces := []string{
		"\n", "\r", " ", "    ", "```", "~~~", "`", "---", "===",
		"## Constraints", "# ", "Constraints:", "Constraint: a", "**Dead end**: b", "Rejected: c",
		"<constraints>", "<!--", "- [ ] d", "1. ", "> ", "| a | b |\n|-|-|\n| ✅ | x |", "{{fill in: e}}",
		"word", "字", "\\", "\x1b[31m", "\x00", "\xff", "\u202e", ":",
		"password", "=", fakeToken,
		strings.Repeat("*", 3000), strings.Repeat("`", 700), strings.Repeat("long\n", 900),
	}
	join := func(parts []string) string { return strings.Join(parts, "") }
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 8), join)
}

// drawEvent returns an event of any kind that a body shows, with the given texts.
func drawEvent(t *rapid.T, texts *rapid.Generator[string]) event {
	text := texts.Draw(t, "text")
	other := texts.Draw(t, "other")
	kind := rapid.IntRange(int(transcript.Request), int(transcript.End)).Draw(t, "kind")
	outcome := rapid.IntRange(int(transcript.NoResult), int(transcript.Failed)).Draw(t, "outcome")
	status := rapid.SampledFrom([]string{"completed", "cancelled", other}).Draw(t, "status")

	return event{
		Kind:    transcript.Kind(kind),
		Text:    text,
		Output:  other,
		Outcome: transcript.Outcome(outcome),
		Stop:    transcript.Errored,
		Tasks:   []task{{Text: text, Status: status}},
		Merge:   true,
	}
}

// Whatever a log holds, the body keeps its own structure and its size.
func TestTextStaysText(t *testing.T) {
	texts := hostileText()
	isControl := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }

	rapid.Check(t, func(t *rapid.T) {
		d := New(root, root)
		for range rapid.IntRange(0, 60).Draw(t, "events") {
			d.Add(drawEvent(t, texts))
		}
		change := Change{Path: texts.Draw(t, "path"), State: "modified"}
		body, _ := d.Body(Facts{Client: "pi", Changes: []Change{change}})

		o := protocol.ParseOutline(body)
		switch {
		case len(body) > MaxBody:
			t.Fatalf("%d bytes:\n%s", len(body), body)
		case !utf8.ValidString(body), strings.ContainsFunc(body, isControl):
			t.Fatalf("not plain text: %q", body)
		case len(secrets.Find(body)) > 0:
			t.Fatalf("a secret in:\n%s", body)
		case len(o.Sections) != 7, len(o.Missing()) > 0:
			t.Fatalf("%d sections, without %v:\n%s", len(o.Sections), o.Missing(), body)
		case o.Spec.Total > 0, len(o.Constraints) > 0, len(o.DeadEnds) > 0, len(o.Placeholders) > 0:
			t.Fatalf("text was read as %v %q %q %v:\n%s", o.Spec, o.Constraints, o.DeadEnds, o.Placeholders, body)
		}
	})
}

func TestALongConversationKeepsItsEnds(t *testing.T) {
	d := New(root, root)
	for i := range 5000 {
		text := fmt.Sprint(i, " ", strings.Repeat("word ", 100))
		d.Add(user("Wish " + text))
		d.Add(edit(fmt.Sprint("f", i, ".go")))
		d.Add(command("make test"+text, 1, text))
	}

	body, _ := d.Body(Facts{Client: "pi"})
	checkHas(t, body, "Wish 0 ", "Wish 4999 ", "f4999.go", "make test4999 ", "Left out for space")
	if len(body) > MaxBody {
		t.Errorf("%d bytes", len(body))
	}

	files := len(d.files.entries)
	failures := len(d.failures.entries)
	if len(d.requests) > maxRequests+1 || files > 2*maxFiles || failures > 2*maxCommands {
		t.Errorf("%d requests, %d files, %d failures", len(d.requests), files, failures)
	}
}

func TestAHiddenStatusIsNoPass(t *testing.T) {
	const output = "--- FAIL: TestA\n    a_test.go:9: got 1\nFAIL"
	hidingLines := []string{
		"go test ./... 2>&1 | tail -20",
		"cd a && pytest || true",
		"npm test; echo $?",
		"make check &",
		"go test\ngo vet",
	}
	for _, line := range hidingLines {
		body := bodyOf(command(line, 1, ""), command(line, 0, output))
		checkHas(t, body, "result not known", "printed `a_test.go:9: got 1`")
		checkLacks(t, body, "passed")
	}

	otherLines := []string{
		"go test ./... 2>&1",
		"cd a; go test -run 'A|B';",
		"go vet &&\n go test \\\n ./... && echo ok",
		"yes | npm test &> log",
		"set -o pipefail; go test | tail",
		"set -e\ngo vet\ngo test",
	}
	for _, line := range otherLines {
		checkHas(t, bodyOf(command(line, 0, "ok")), "its last run passed")
	}
}

func TestCompletedStartsWithAWholeSentence(t *testing.T) {
	body := bodyOf(user("Fix it"), agent("Nearly."))
	checkHas(t, body, "## Completed\nNo task is marked as done.\n\nThe agent's last words:")
}
