package digest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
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
		user("hello"),
		user("Round the invoices"),
		edit("undone.go"),
		command("git commit -am Round", 0, "[main 1a2b3c4] Round"),
		agent("Rounded."),
		user("Fix __init__ in <Parser> and `a*b`"),
		user("go on!"),
		user("/dbk-handoff"),
		event{Kind: transcript.Remark, Text: "Keep the API"},
		edit("a.go"),
		edit("../outside.go"),
		edit(".agent/handoff/x.md"),
		command("grep -rn 'a|b' . | head", 1, ""),
		command("gh api typo", 1, "404"),
		command("go vet ./...", 1, "a.go:3:1: unused"),
		command("go vet ./...", 0, ""),
		command("go test ./...", 1, "ok x\n--- FAIL: TestA\n    a_test.go:9: got 1\nFAIL"),
		command("sed -i s/a/b/ b.go", 0, ""),
		plan(task{ID: "1", Text: "Parse"}, task{ID: "2", Text: "Print"}, task{ID: "3", Text: "Dropped"}),
		planUpdate(
			task{ID: "1", Status: "completed"},
			task{ID: "2", Status: "in_progress"},
			task{ID: "3", Status: "deleted"},
		),
		agent("The tests pass now."),
		event{Kind: transcript.End, Stop: transcript.Limit, Text: "resets at 5"},
	)

	checkHas(t, body,
		"No agent reviewed it", "- The user added: Keep the API\n",
		"- Origin, the first request: Round the invoices\n", "- Agent: Rounded.\n",
		"- `a.go`: edited by the agent; modified in git\n", "- `gen.txt`: untracked in git\n",
		"git shows no uncommitted change: `b.go`, `undone.go`\n",
		"- Committed 1a2b3c4 on `main` “Round”\n- The agent ran no push",
		"- Edited after its last commit: `b.go`, `a.go`\n", "outside.go`",
		"- `go test ./...`: its last run failed: `a_test.go:9: got 1`; 1 file edited afterwards. The agent's",
		"- `go vet ./...`: its last run passed", "- [x] Parse\n", "- [ ] Print (in progress)\n",
		"## Completed\nThe agent had not finished the current request.\n",
		"Stopped at: a rate or usage limit. The client said: `resets at 5`",
	)
	checkLacks(t, body, "hello", "go on", "dbk-handoff", "x.md", "grep -rn", "gh api", "unused", "Dropped")

	outline := protocol.ParseOutline(body)
	if !strings.HasPrefix(outline.Goal, "Fix __init__ in <Parser> and ") || len(outline.KeyFiles) != 4 {
		t.Errorf("the goal is %q, and the key files are %v", outline.Goal, outline.KeyFiles)
	}
}

func TestTheTitleNamesTheCurrentRequest(t *testing.T) {
	title := func(text string) event { return event{Kind: transcript.Title, Text: text} }
	first := []event{user("Round the invoices"), title("Invoices")}

	for want, events := range map[string][]event{
		"Round the invoices":  {agent("Done. Shall I proceed?"), user("yes"), agent("Done."), user("thanks")},
		"Export the orders":   {agent("Done."), user("Export the orders"), title("Invoices")},
		"CSV for orders":      {agent("Done."), user("Export the orders"), title("CSV for orders")},
		"drop the old route":  {agent("Done. Want me to drop the old route?"), user("ok")},
		"Batch the queries.":  {agent("1. Cache it.\n2. **Batch** the queries.\nWhich?"), user("go with option 2")},
		"Split the parser up": {agent("Done."), user("Implement the following plan:\n\n# Split the parser up\n1. One")},

		"add a test": {agent("Shall I add a test? I can also drop the table."), user("yes")},

		"commit this, after: Round the invoices": {agent("Done."), user("commit this")},
	} {
		if got := digestOf(slices.Concat(first, events)...).Title(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnAnswerThatPicksNothingLeavesTheTitle(t *testing.T) {
	for reply, answer := range map[string]string{
		"1. Patch it\n2. Rewrite it\nThen:\n1. Test\n2. Deploy":  "2",
		"1. Added a cache\n2. Removed a flag\nHow many retries?": "2",
		"I can not reproduce it on Linux. Trying macOS next.":    "continue",
		"Why does it fail? The lock is held twice.":              "yes",
	} {
		if got := digestOf(user("Fix the lock"), agent(reply), user(answer)).Title(); got != "Fix the lock" {
			t.Errorf("%q: got %q", reply, got)
		}
	}
}

func TestTheTrailGoesByWhatGitPrinted(t *testing.T) {
	const doubt = "; the log does not show that it succeeded\n"
	committed := command("git commit -m A", 0, "[main 1a2b3c4] A")

	for want, last := range map[string]event{
		"Committed “B”" + doubt + "- Ran `git push`" + doubt: command("pytest && git commit -qm B && git push; echo", 0,
			"1 failed"),
		"Committed “C”" + doubt:              command("git commit -m C | tail -1", 0, "the hook said no"),
		"Committed “D”" + doubt:              command("git commit -qm D && git push", 1, "no route to host"),
		"Ran `git push`, which was rejected": command("git push", 1, " ! [rejected] main -> main"),
		"Ran `git push`\n":                   command("git push && gh pr create", 4, "To o\n * [new branch] a -> a"),
		"Committed 5d6e7f8 on `main` “E”":    command("git cherry-pick e", 0, "[main 5d6e7f8] E"),
	} {
		checkHas(t, bodyOf(user("Ship it"), committed, last), want)
	}
	checkLacks(t, bodyOf(user("Ship it"), edit("a.go"), command("git commit --dry-run -m F", 0, "")), "Committed")
}

func TestAMessageInMidTurnAddsToTheRequest(t *testing.T) {
	titleAfter := func(pause time.Duration) string {
		events := []event{user("Show the last login"), edit("a.go"), user("Use UTC")}
		events[1].Time = time.Unix(1, 0)
		events[2].Time = events[1].Time.Add(pause)
		return digestOf(events...).Title()
	}
	soon := titleAfter(time.Second)
	late := titleAfter(time.Hour)
	if soon != "Show the last login" || late != "Use UTC" {
		t.Errorf("got %q and %q", soon, late)
	}
}

func TestTheUsersFurtherWordsAreEvidence(t *testing.T) {
	remark := func(occasion transcript.Occasion, subject, text string) event {
		return event{Kind: transcript.Remark, Occasion: occasion, Subject: subject, Text: text}
	}
	body := bodyOf(
		user("Tidy the orders"),
		remark(transcript.Goal, "", "No old rows"),
		remark(transcript.Answer, "Which rows?", "Old ones"),
		remark(transcript.Approval, "", "1. Copy\n2. Delete"),
		event{Kind: transcript.Command, Text: "make test-wipe", Outcome: transcript.Refused},
		remark(transcript.Refusal, "make test-wipe", "Constraint: never on staging"),
	)

	checkHas(t, body,
		"The user set this goal, before 1 more request: No old rows",
		"Asked “Which rows?”, the user answered: Old ones",
		"The user approved this plan: 1. Copy 2. Delete",
		"The user refused `make test-wipe`, which was not run, and said: Constraint: never on staging",
		"No run of tests")
	checkLacks(t, body, "no result")
	if outline := protocol.ParseOutline(body); len(outline.Constraints)+len(outline.Decisions) > 0 {
		t.Errorf("it passes on %q and %q", outline.Constraints, outline.Decisions)
	}
}

func TestASummaryKeepsItsPendingWork(t *testing.T) {
	summary := "1. Intent:\n- Tidy the linter\n\n2. Files and Code:\n" +
		strings.Repeat("- step.go: holds a step of the flow\n", 2000) + "\n3. Pending Tasks:\n- Port the refunds"
	events := []event{{Kind: transcript.Summary, Text: summary}, edit("a.go")}
	checkHas(t, bodyOf(events...), "# Handoff: Port the refunds\n", "Tidy the linter", "Tasks:\n  - Port the refunds")

	events = append(events, user("Add a log line"), command("git commit -m Log", 0, ""))
	checkHas(t, bodyOf(events...), "# Handoff: Add a log line\n", "summary, before 1 more request and 1 commit:")
}

func TestAnOldTaskListIsNoNextStep(t *testing.T) {
	body := bodyOf(user("Add emails"), plan(task{Text: "Write snapshot tests"}), agent("Planned."), user("No tests"))
	checkHas(t, body, "An old task list, before 1 more request,")
	checkLacks(t, body, "[ ]")
}

func TestTheTrail(t *testing.T) {
	job := func(id string, outcome transcript.Outcome) event {
		return event{Kind: transcript.Command, Text: "./" + id, Job: id, Outcome: outcome}
	}
	body := bodyOf(
		user("Rank by recency"),
		command("git worktree add wt -b rank && git stash list", 0, ""),
		command("git commit -m Refused", 1, "the hook failed"),
		command("git commit -qm \"$(cat <<EOF\nQuiet\n\nMore\nEOF\n)\"", 0, ""),
		command("cd wt && git commit --amend && git push && gh pr create", 0,
			"[rank 9f8e7d6] Rank\nhttps://example.invalid/a/pull/7"),
		job("ended", transcript.Running),
		job("bench", transcript.Running),
		job("ended", transcript.Passed),
	)

	checkHas(t, body,
		"- Ran `git worktree add wt -b rank`\n- Committed “Quiet”\n",
		"- Amended the last commit to 9f8e7d6 on `rank` “Rank”, in `wt`\n- Ran `git push`\n",
		"- Pull request `https://example.invalid/a/pull/7`",
		"Left running, with no result in the log: `./bench`")
	checkLacks(t, body, "Refused", "stash", "./ended", "no push")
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
		"password", "=", fakeToken, "yes", "2", "?", "pytest ", "git commit -m ", "git push ", "Decision: f",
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
	outcome := rapid.IntRange(int(transcript.NoResult), int(transcript.Running)).Draw(t, "outcome")
	status := rapid.SampledFrom([]string{"completed", "cancelled", other}).Draw(t, "status")

	return event{
		Kind:    transcript.Kind(kind),
		Text:    text,
		Output:  other,
		Outcome: transcript.Outcome(outcome),
		Stop:    rapid.SampledFrom([]transcript.Stop{transcript.Errored, transcript.Replied}).Draw(t, "stop"),
		Tasks:   []task{{Text: text, Status: status}},
		Merge:   true,

		Occasion: transcript.Occasion(rapid.IntRange(0, int(transcript.Goal)).Draw(t, "occasion")),
		Subject:  other,
		Job:      rapid.SampledFrom([]string{"", "1"}).Draw(t, "job"),
	}
}

// Whatever a log holds, the body keeps its own structure and its size.
func TestTextStaysText(t *testing.T) {
	texts := hostileText()
	isControl := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }

	rapid.Check(t, func(t *rapid.T) {
		d := New(scope, root)
		for range rapid.IntRange(0, 60).Draw(t, "events") {
			d.Add(drawEvent(t, texts))
		}
		change := Change{Path: texts.Draw(t, "path"), State: "modified"}
		parent := Parent{Goal: texts.Draw(t, "goal"), OpenSteps: []string{texts.Draw(t, "step")}}
		body, _ := d.Body(Facts{Client: "pi", Changes: []Change{change}, Parent: parent})

		o := protocol.ParseOutline(body)
		switch {
		case len(body) > MaxBody:
			t.Fatalf("%d bytes:\n%s", len(body), body)
		case !utf8.ValidString(body), strings.ContainsFunc(body, isControl):
			t.Fatalf("not plain text: %q", body)
		case len(secrets.Find(body)) > 0:
			t.Fatalf("a secret in:\n%s", body)
		case len(o.Sections) != 7+strings.Count(body, "\n## Earlier in"), len(o.Missing()) > 0:
			t.Fatalf("%d sections, without %v:\n%s", len(o.Sections), o.Missing(), body)
		case o.Spec.Total > 0, len(o.Constraints) > 0, len(o.DeadEnds)+len(o.Decisions) > 0, len(o.Placeholders) > 0:
			t.Fatalf("text was read as %v %q %q %v:\n%s", o.Spec, o.Constraints, o.DeadEnds, o.Placeholders, body)
		}
	})
}

func TestALongConversationKeepsItsEnds(t *testing.T) {
	d := New(scope, root)
	for i := range 5000 {
		text := fmt.Sprint(i, " ", strings.Repeat("word ", 100))
		d.Add(user("Wish " + text))
		d.Add(edit(fmt.Sprint("f", i, ".go")))
		d.Add(command("pytest "+strings.ReplaceAll("t"+text, " ", "_"), 1, text))
	}

	body, _ := d.Body(Facts{Client: "pi"})
	checkHas(t, body, "Wish 0 ", "Wish 4999 ", "f4999.go", "pytest t4999_", "Left out for space")
	if len(body) > MaxBody || len(body) < MaxBody*3/4 {
		t.Errorf("%d bytes", len(body))
	}

	exchanges := len(d.history.exchanges)
	files := len(d.files.entries)
	if exchanges > maxExchanges || files > 2*maxFiles {
		t.Errorf("%d exchanges and %d files are remembered", exchanges, files)
	}
}
