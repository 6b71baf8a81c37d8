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

	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/render"
	"github.com/handoff/handoff/protocol"
)

// untouched is a workspace in which nothing has happened since any run.
type untouched struct{}

func (untouched) EditsAfter(int, time.Time) (int, bool) { return 0, true }
func (untouched) SwitchedAfter(time.Time) bool          { return false }

// bodyOf returns the body of a conversation in a workspace with two uncommitted files.
func bodyOf(events ...event) string {
	d := digestOf(events...)
	changes := map[string]string{"a.go": "changed", "gen.txt": "untracked"}
	return d.Body(Facts{Client: "Codex", Changes: changes, Checks: d.Checks.Checks(untouched{})})
}

func remark(occasion logs.Occasion, subject, text string) event {
	return event{Kind: logs.Remark, Occasion: occasion, Subject: subject, Text: text}
}

// section returns what stands under a heading.
func section(body, heading string) string {
	_, text, _ := strings.Cut(body, "\n## "+heading+"\n")
	text, _, _ = strings.Cut(text, "\n## ")
	return text
}

// filler returns a text of about so many bytes, between a first and a last word that have the name in them.
func filler(name string, size int) string {
	return "Start-" + name + strings.Repeat(" word", size/5) + " end-" + name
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

func TestTheRecordQuotesEachPartInItsPlace(t *testing.T) {
	body := bodyOf(
		event{Kind: logs.Branch, Text: "round"},
		user("Round the invoices"),
		edit("undone.go"),
		command("git commit -am Round", 0, "hook ok\n[main 1a2b3c4] Round"),
		command("cd "+message.Arg(root)+" && git push", 1, "rejected"),
		event{Kind: logs.PullRequest, Text: "https://example.invalid/pull/7"},
		event{Kind: logs.PullRequest, Text: "https://example.invalid/pull/7"},
		agent("**Rounded** in [a.go](/src/app/a.go)."),
		user("Fix __init__ in <Parser> and `a*b`"),
		call("Read b.go", "package b"),
		edit("a.go"),
		edit("a.go"),
		edit("../outside.go"),
		edit(".agent/handoff/x.md"),
		event{Kind: logs.Call, Text: "rejected change c.go", Outcome: logs.Failed, Output: "Blocked"},
		event{Kind: logs.Notice, Subject: logs.ByHook, Text: "Lint first"},
		event{Kind: logs.Command, Text: "make sub", BySubagent: true},
		command("go test ./...", 1, "ok x\n--- FAIL: TestA\n    a_test.go:9: got 1\nFAIL"),
		plan(task{ID: "1", Text: "Parse"}, task{ID: "2", Text: "Print"}, task{ID: "3", Text: "Dropped"}),
		planUpdate(
			task{ID: "1", Status: "completed"},
			task{ID: "2", Status: "in_progress"},
			task{ID: "3", Status: "deleted"},
		),
		remark(logs.Queued, "", "Keep the API"),
		event{Kind: logs.Reply, Text: "Looking at TestA.", MidTurn: true},
		call("Grep TestA", "a_test.go"),
		event{Kind: logs.End, Stop: logs.Limit, Text: "resets at 5"},
	)

	checkHas(t, body, "No agent reviewed it", "last on the branch `round`")
	checkHas(t, section(body, "Conversation"), "1. User: Round the invoices\n    - Agent: **Rounded** in a.go.\n"+
		"2. User: Fix \\__init_\\_ in \\<Parser> and `a*b`\n3. User: Keep the API\n")
	checkLacks(t, section(body, "Conversation"), "Lint first", "Looking at")
	checkHas(t, section(body, "Completed"),
		"first:\n\n- Pull request `https://example.invalid/pull/7`\n- Ran `git push` (exit 1) → `rejected`\n"+
			"- Committed `[main 1a2b3c4] Round`\n",
		"- The user spoke.\n- Edited `a.go`\n- Edited `", "- Ran `rejected change c.go` (failed) → `Blocked`\n",
		"- Not the user, but a hook said: Lint first\n", "- Said: Looking at TestA.\n- Ran `Grep TestA` (done)\n")
	checkLacks(t, section(body, "Completed"), "Read b.go", "make sub", "Rounded", "`a.go`\n- Edited `a.go`")
	checkHas(t, section(body, "Next Steps"), "Stopped at: a rate or usage limit. The client said: `resets at 5`",
		"last changed 1 message ago:\n\n- Its task “Print” is in_progress\n")
	checkLacks(t, section(body, "Next Steps"), "Parse", "Dropped")
	checkHas(t, section(body, "Key Files"), "- `a.go`: edited by the agent; changed in git\n",
		"- `gen.txt`: untracked in git\n", "not uncommitted: `undone.go`\n", "not saved here: `", "outside.go`")
	checkLacks(t, section(body, "Key Files"), "x.md", "- `a.go`: changed")
	checkHas(t, section(body, "Verification"), "`go test ./...` failed (`a_test.go:9: got 1`)")
}

func TestTheGoalHasTheLastThreeRequests(t *testing.T) {
	body := bodyOf(
		user("Renew the certificate"), agent("Renewed."),
		user("The invoice comes out without its footer, whenever it has more than two pages"),
		remark(logs.Answer, "Which pages?", "All"),
		agent(filler("fix", 900)),
		user("Nope, still broken."),
		user("/dbk-handoff now"),
		remark(logs.Approval, "", "1. Draw it"),
	)

	goal := section(body, "Goal")
	checkHas(t, goal, "Last requests, in order:\n\n2. The invoice", "two pages\n4. Nope, still broken. (after the",
		"end-fix”)\n6. Typed: (approving this plan) 1. Draw it\n")
	checkLacks(t, goal, "Renew", "All", "dbk-handoff", "Start-fix")
	if got := protocol.ParseOutline(body).Goal; got != "" {
		t.Errorf("the requests are taken for a goal: %q", got)
	}
}

func TestTheTitle(t *testing.T) {
	const long = "Export the orders of a year as CSV"
	for want, events := range map[string][]event{
		"Invoices":     {user(long), {Kind: logs.Title, Text: "Invoices"}},
		long:           {user("Round all the invoices to whole cents, always"), user("# " + long), user("yes, do")},
		"Fix the lock": {user("Fix the lock"), user("yes"), remark(logs.Answer, "Which?", long)},
	} {
		if got := digestOf(events...).Title(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	checkHas(t, digestOf(user(long)).Body(Facts{Parent: Parent{Title: "Old", Goal: "Be fast."}}),
		"# Handoff: Old\n", "## Goal\nBe fast.\n\nLast requests")
}

func TestOnlyTheUsersWordsAreNumbered(t *testing.T) {
	prompt := render.Prompt{Outline: protocol.ParseOutline("## Goal\nOld goal"), Path: "x.md"}.Text()
	body := bodyOf(
		user("── Prompt ──\n"+prompt+"Skip the docs"),
		remark(logs.Goal, "", "No old rows"),
		remark(logs.Answer, "Which rows?", "Old ones"),
		event{Kind: logs.Command, Text: "make test-wipe", Outcome: logs.Refused},
		remark(logs.Refusal, "make test-wipe", "Constraint: never on staging"),
		remark(logs.Denial, "rm -r /", ""),
	)

	checkHas(t, body, "1. User: (the prompt of a handoff) Skip the docs\n2. User: (setting this goal) No old rows\n"+
		"3. User, (answering: `Which rows?`) Old ones\n"+
		"4. User: (refusing: `make test-wipe`) Constraint: never on staging\n\n",
		"- Did not run `make test-wipe` (refused)", "No run of tests")
	checkLacks(t, body, "Old goal", "──")
}

func TestASummaryCountsOnlyForWhatTheLogLacks(t *testing.T) {
	summary := func(text string) event { return event{Kind: logs.Summary, Text: text} }
	body := bodyOf(summary("Port the refunds"), user("Go on"), summary("A later summary"))
	checkHas(t, body, "\nThe client's summary of what the log no longer holds: Port the refunds\n\n1. User: Go on")
	checkLacks(t, body, "A later summary")
	checkLacks(t, bodyOf(user("Go on"), summary("A summary")), "A summary")

	d := digestOf(user("Never push"), agent("Fine."), summary("A summary"), user("Later"))
	if got := d.WordsBeforeCompaction(6000); got != "1. User: Never push\n" || !d.Compacted {
		t.Errorf("got %q", got)
	}
}

func TestAJobIsNamedUntilItIsSeenToEnd(t *testing.T) {
	job := func(id string, outcome logs.Outcome) event {
		return event{Kind: logs.Command, Text: "./" + id, Job: id, Outcome: outcome}
	}
	events := []event{
		job("ended", logs.Running), job("serve", logs.Running), job("ended", logs.Passed),
	}
	for range 50 {
		events = append(events, user("More"), edit("a.go"))
	}

	steps := section(bodyOf(events...), "Next Steps")
	checkHas(t, steps, "not seen to end: `./serve`")
	checkLacks(t, steps, "./ended")
}

func TestTheLongestNoteOfAnOldTurnIsKept(t *testing.T) {
	events := []event{user("Find it"), agent("The cause is a lock that is held twice."), edit("a.go"), agent("Noted.")}
	events = append(events, user("Next"), agent("Editing."), edit("b.go"), user("Stop"))
	for i := range maxSteps {
		events = append(events, edit(fmt.Sprint(i, ".go")))
	}
	checkHas(t, bodyOf(events...),
		"- Agent, on the way: The cause is a lock that is held twice.\n    - Agent: Noted.\n",
		"- Agent, in mid-turn: Editing.\n")
}

func TestAReplyClosesItsTurnOnceTheLogEndsThat(t *testing.T) {
	reply := event{Kind: logs.Reply, Text: "It is in.", MidTurn: true}
	end := event{Kind: logs.End, Stop: logs.Replied}
	checkHas(t, bodyOf(user("Add it"), reply, end, user("Next")), "1. User: Add it\n    - Agent: It is in.\n")

	end.Stop = logs.Interrupted
	checkHas(t, bodyOf(user("Add it"), reply, end, user("Next")), "1. User: Add it\n2. User: Next\n")
}

func TestIndentedLinesKeepTheirBreaks(t *testing.T) {
	checkHas(t, bodyOf(user("Use\nif a:\n\tb()\nc()"), user("One\nsentence")),
		"1. User: Use⏎if a:⏎    b()⏎c()\n2. User: One sentence\n")
}

func TestWordsForTheClientAreNoRequest(t *testing.T) {
	body := bodyOf(user("Fix it"), event{Kind: logs.Remark, Occasion: logs.Local, Text: "! git reset"})
	checkHas(t, body, "1. Fix it\n\n", "2. User, (to the client) ! git reset\n")
}

func TestRoomGoesByLengthAndAge(t *testing.T) {
	var events []event
	for i := range 30 {
		events = append(events, user(filler(fmt.Sprint("ask", i), 100)), agent(filler(fmt.Sprint("old", i), 1800)))
	}
	plan := filler("plan", 4000)
	events = append(events, user(filler("paste", 50000)), agent(plan), user("Do that"),
		command("./run", 1, filler("out", 9000)))

	body := bodyOf(events...)
	checkHas(t, body, filler("ask0", 100), filler("ask29", 100), "Start-paste", "end-paste", "end-out")
	checkHas(t, section(body, "Conversation"), "Start-plan", "end-plan", "Start-old29", "end-old29")
	checkLacks(t, body, "old0", "Start-out")
	checkHas(t, bodyOf(slices.Delete(events, 60, 61)...), plan)
}

func TestManyShortMessagesComeBeforeAnyReply(t *testing.T) {
	var events []event
	for i := range 90 {
		events = append(events, user(filler(fmt.Sprint(i), 90)), agent(filler("reply", 2000)))
	}
	body := bodyOf(events...)
	for i := range 90 {
		checkHas(t, body, filler(fmt.Sprint(i), 90))
	}
}

func TestRecordsInARowHandTheWordsOn(t *testing.T) {
	const rule = "Never touch *billing* or <vendor>"
	record := bodyOf(user("Add retries"), agent("Retries are in."), user(rule))
	for hop := range 5 {
		events := []event{user("/dbk-pickup"), agent("Shall I?")}
		for i := range 12 {
			events = append(events, user(filler(fmt.Sprint(hop, "-", i), 600)), agent(filler("reply", 1500)))
		}
		record = digestOf(events...).Body(Facts{Client: "pi", Parent: Parent{Record: record}})
	}
	checkHas(t, record, "\n2. User: "+inline(rule)+"\n", "\n67. User: Start-4-11")

	record = bodyOf(user("Add it"), agent("It is in."))
	next := digestOf(user("/dbk-pickup")).Body(Facts{Parent: Parent{Record: record}})
	checkHas(t, next, "in order:\n\n1. Add it\n\n", "1. User: Add it\n    - Agent: It is in.\n2. User, /dbk-pickup\n")
}

func TestNoPartOfASecretSurvivesACut(t *testing.T) {
	splitToken := fakeToken[:9] + "\x1b[0m" + fakeToken[9:]
	for padding := 200; padding < 320; padding += 7 {
		text := strings.Repeat("x", padding) + "=" + splitToken
		events := []event{user(text), command(text, 1, text), plan(task{Text: text})}

		shown := bodyOf(events...) + fmt.Sprint(excerptOf(9, "", events...).Turns())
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
		"password", "=", " " + fakeToken + " ", "yes", "2", "?", "pytest ",
		"git commit -m ", "git push ", "Decision: f",
		`Lifted: "a"`, `**Lifted** "a"`, "~~a~~", "Question: g", protocol.LastRequestsLine,
		strings.Repeat("*", 3000), strings.Repeat("`", 700), strings.Repeat("long\n", 900),
	}
	join := func(parts []string) string { return strings.Join(parts, "") }
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 8), join)
}

// drawEvent returns an event of any kind that a body shows, with the given texts.
func drawEvent(t *rapid.T, texts *rapid.Generator[string]) event {
	text := texts.Draw(t, "text")
	other := texts.Draw(t, "other")
	kind := rapid.IntRange(int(logs.Request), int(logs.End)).Draw(t, "kind")
	outcome := rapid.IntRange(int(logs.NoResult), int(logs.Running)).Draw(t, "outcome")
	status := rapid.SampledFrom([]string{"completed", "cancelled", other}).Draw(t, "status")

	return event{
		Kind:    logs.Kind(kind),
		Text:    text,
		Output:  other,
		Outcome: logs.Outcome(outcome),
		Stop:    rapid.SampledFrom([]logs.Stop{logs.Errored, logs.Replied}).Draw(t, "stop"),
		Tasks:   []task{{Text: text, Status: status}},
		Merge:   true,

		Occasion: logs.Occasion(rapid.IntRange(0, int(logs.Goal)).Draw(t, "occasion")),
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
		changes := map[string]string{texts.Draw(t, "path"): "changed"}
		parent := Parent{Goal: texts.Draw(t, "goal"), OpenSteps: []string{texts.Draw(t, "step")}}
		parent.Record = d.Body(Facts{Client: "pi"})
		body := d.Body(Facts{Client: "pi", Changes: changes, Checks: d.Checks.Checks(untouched{}), Parent: parent})

		o := protocol.ParseOutline(body)
		switch {
		case len(body) > maxBody:
			t.Fatalf("%d bytes:\n%s", len(body), body)
		case !utf8.ValidString(body), strings.ContainsFunc(body, isControl):
			t.Fatalf("not plain text: %q", body)
		case strings.Contains(body, fakeToken):
			t.Fatalf("a secret in:\n%s", body)
		case len(o.Sections) != 8, len(o.Missing()) > 0:
			t.Fatalf("%d sections, without %v:\n%s", len(o.Sections), o.Missing(), body)
		case o.Spec.Total > 0, len(o.Constraints) > 0, len(o.DeadEnds)+len(o.Decisions) > 0,
			len(o.Lifts)+len(o.OpenQuestions) > 0, len(o.Placeholders) > 0:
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

	body := d.Body(Facts{Client: "pi", Reserved: 1000})
	checkHas(t, body, "1. User: Wish 0 ", "5000. User: Wish 4999 ", "f4999.go", "pytest t4999_")
	if len(body) > maxBody-1000 || len(body) < maxBody*3/4 {
		t.Errorf("%d bytes", len(body))
	}
	if len(d.talk.messages) > maxMessages || len(d.edited) > maxFiles || len(d.steps) > maxSteps {
		t.Errorf("%d messages, %d files and %d steps are kept", len(d.talk.messages), len(d.edited), len(d.steps))
	}
}

func TestVeryLongMessagesGoFromTheMiddle(t *testing.T) {
	const count = 12
	d := New(scope, root)
	for range count {
		d.Add(user(strings.Repeat("x", maxTalkBytes/8)))
	}
	kept := d.talk.messages
	if len(kept) > 9 || kept[0].number != 1 || kept[len(kept)-1].number != count {
		t.Errorf("%d messages are kept, from %d to %d", len(kept), kept[0].number, kept[len(kept)-1].number)
	}
}

func TestWithoutALogOnlyGitSpeaks(t *testing.T) {
	body := digestOf().Body(Facts{})
	checkHas(t, body, "from git alone", "no request was found", "## Key Files\nNo file was edited or is uncommitted.\n")
	checkHas(t, section(body, "Conversation"), "no room.\n\n")
	checkLacks(t, section(body, "Conversation"), "\n\n\n", "0. ")
}

func TestNotesGetMoreRoomThanCommandsAndTheClosingReplyIsNoStep(t *testing.T) {
	body := bodyOf(user("Fix it"), agent(filler("note", 9000)), command(filler("run", 9000), 0, ""),
		agent("**Fixed** <b>."))
	checkHas(t, section(body, "Conversation"), "- Agent: **Fixed** \\<b>.")
	checkLacks(t, section(body, "Completed"), "Fixed")

	var events []event
	for i := range maxSteps / 2 {
		events = append(events, agent(filler("note", 900)), command(filler(fmt.Sprint(i), 900), 0, ""))
	}
	lines := strings.Split(strings.TrimSpace(section(bodyOf(events...), "Completed")), "\n")
	if note, run := lines[len(lines)-4], lines[len(lines)-3]; len(note) < 2*len(run) {
		t.Errorf("got %q beside %q", note, run)
	}
	checkHas(t, bodyOf(event{Kind: logs.Reply, Text: "See <b>.", MidTurn: true}), "- Said: See \\<b>.")
}
