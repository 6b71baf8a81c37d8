package digest

import (
	"flag"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/protocol"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // -rapid.seed=0 draws a new one
	testenv.Main(m)
}

type (
	event = logs.Event
	task  = logs.Task
)

var (
	root, _   = filepath.Abs("/src/app")
	scope     = logs.Scope{Root: root}
	fakeToken = "ghp_" + strings.Repeat("a1B2c3", 6)
)

func user(text string) event  { return event{Kind: logs.Request, Text: text} }
func agent(text string) event { return event{Kind: logs.Reply, Text: text} }
func edit(path string) event  { return event{Kind: logs.Edit, Text: path} }

func call(text, output string) event {
	return event{Kind: logs.Call, Text: text, Output: output, Outcome: logs.Passed}
}

func plan(tasks ...task) event       { return event{Kind: logs.Plan, Tasks: tasks} }
func planUpdate(tasks ...task) event { return event{Kind: logs.Plan, Tasks: tasks, Merge: true} }

func command(text string, exit int, output string) event {
	e := event{Kind: logs.Command, Text: text, Outcome: logs.Passed, Exit: exit, Output: output}
	if exit != 0 {
		e.Outcome = logs.Failed
	}
	return e
}

func digestOf(events ...event) *Digest {
	d := New(scope, root)
	for _, e := range events {
		d.Add(e)
	}
	return d
}

func TestHeld(t *testing.T) {
	const id, other = "260102-0304-parser", "250101-0000-old"
	readFile := call("Read .agent/handoff/latest.md", "parent: "+other+"\nsnapshot: "+id+".md")
	delivery := "warning: " + other + " is newer\nHandoff " + id

	for name, c := range map[string]struct {
		events []event
		want   string
	}{
		"the prompt":   {events: []event{user("Use dbk-pickup on .agent/handoff/" + id + ".md")}, want: id},
		"the command":  {events: []event{edit("a.go"), command("cd x && handoff pickup", 0, delivery)}, want: id},
		"its argument": {events: []event{command("handoff pickup "+id+" | tail", 0, "")}, want: id},
		"the tool":     {events: []event{call("mcp__handoff__handoff_load", `{"id":"`+id+`"}`)}, want: id},
		"the file":     {events: []event{user("$dbk-pickup"), readFile}, want: id},
		"a later write": {
			events: []event{command("handoff pickup "+other, 0, ""), command("handoff write", 0, "Saved "+id+".")},
			want:   id,
		},
		"the other tool": {events: []event{call("handoff_create", `{"id": "`+id+`"}`)}, want: id},
		"a mere look":    {events: []event{user("what is this file?"), readFile}},
		"a later look":   {events: []event{user("$dbk-pickup"), edit("a.go"), readFile}},
		"a peek":         {events: []event{command("handoff pickup --peek", 0, delivery)}},
		"a failure":      {events: []event{command("handoff pickup "+id, 3, "")}},
	} {
		if got := append(digestOf(c.events...).Held, "")[0]; got != c.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestHappened(t *testing.T) {
	busy := [][]event{
		{edit("a.go")},
		{user("Plan the cache"), agent("Like so.")},
		{user("continue"), command("make", 0, "")},
	}
	for _, events := range busy {
		if !digestOf(events...).Happened() {
			t.Errorf("%+v: want true", events)
		}
	}

	idle := [][]event{
		{user("Fix it")},
		{user("/dbk-pickup"), command("handoff pickup", 0, ""), command("git status", 0, ""), agent("Ready.")},
	}
	for _, events := range idle {
		if digestOf(events...).Happened() {
			t.Errorf("%+v: want false", events)
		}
	}
}

func TestSequel(t *testing.T) {
	events := []event{
		user("Before"),
		edit(".agent/handoff/latest.md"),
		agent("Written."),
		user("/dbk-pickup"),
		user("One more thing"),
		edit("a.go"),
		command("cat notes.md | handoff write", 0, ""),
		command("git status", 0, ""),
		command("make bench", 1, ""),
	}
	for i := range events {
		events[i].Time = time.Unix(int64(i+1), 0)
	}

	s := sequelOf(events, events[0].Time, logs.NewPlace(scope, root))
	if s.Requests != 1 || len(s.Edited) != 1 || s.Commands != 1 || s.Looks != 1 || !s.Reached {
		t.Errorf("got %+v", s)
	}
}

func TestASwitchVoidsTheLoggedBranch(t *testing.T) {
	branch := event{Kind: logs.Branch, Text: "main"}
	for line, want := range map[string]string{"git switch -c fix": "", "git checkout -- a.go": "main"} {
		if got := digestOf(branch, command(line, 0, "")).Branch; got != want {
			t.Errorf("%s: got %q", line, got)
		}
	}
}

func TestOnlyAnEditInTheWorkspaceEndsAStash(t *testing.T) {
	for file, want := range map[string]string{"a.go": protocol.CheckPassed, "../notes.md": protocol.CheckUnknown} {
		d := digestOf(command("git stash", 0, ""), edit(file), command("make", 0, ""))
		if got := d.Checks.Checks(untouched{})[0].Result; got != want {
			t.Errorf("%s: got %s", file, got)
		}
		if isOutside := d.LastEditOutside() != ""; isOutside != (want == protocol.CheckUnknown) {
			t.Errorf("%s: the last edit outside is %q", file, d.LastEditOutside())
		}
	}
}

func TestRecovering(t *testing.T) {
	open := event{Kind: logs.Command, Text: "handoff recover"}
	limit := event{Kind: logs.End, Stop: logs.Limit}
	if !digestOf(open).Recovering() || digestOf(open, limit).Recovering() || digestOf(user("Go")).Recovering() {
		t.Error("only a conversation that waits for recover is recovering")
	}
}
