package digest

import (
	"flag"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/testenv"
	"github.com/handoff/handoff/pkg/internal/transcript"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // -rapid.seed=0 draws a new one
	testenv.Main(m)
}

type (
	event = transcript.Event
	task  = transcript.Task
)

var (
	root, _   = filepath.Abs("/src/app")
	scope     = transcript.Scope{Root: root}
	fakeToken = "ghp_" + strings.Repeat("a1B2c3", 6)
)

func user(text string) event  { return event{Kind: transcript.Request, Text: text} }
func agent(text string) event { return event{Kind: transcript.Reply, Text: text} }
func edit(path string) event  { return event{Kind: transcript.Edit, Text: path} }

func call(text, output string) event { return event{Kind: transcript.Call, Text: text, Output: output} }

func plan(tasks ...task) event       { return event{Kind: transcript.Plan, Tasks: tasks} }
func planUpdate(tasks ...task) event { return event{Kind: transcript.Plan, Tasks: tasks, Merge: true} }

func command(text string, exit int, output string) event {
	e := event{Kind: transcript.Command, Text: text, Outcome: transcript.Passed, Exit: exit, Output: output}
	if exit != 0 {
		e.Outcome = transcript.Failed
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

func TestPickups(t *testing.T) {
	const id = "260102-0304-parser"
	readFile := call("Read .agent/handoff/latest.md", "snapshot: "+id+".md\nparent: 250101-0000-old")

	for name, c := range map[string]struct {
		events []event
		want   []string
	}{
		"the prompt": {
			events: []event{user("Use dbk-pickup on /src/app/.agent/handoff/" + id + ".md")},
			want:   []string{id},
		},
		"the command": {
			events: []event{user("what is open?"), command("cd x && handoff pickup", 0, "Handoff "+id)},
			want:   []string{id},
		},
		"the tool": {
			events: []event{call("mcp__handoff__handoff_load", `{"id":"`+id+`"}`)},
			want:   []string{id},
		},
		"the file": {
			events: []event{user("$dbk-pickup"), readFile},
			want:   []string{id},
		},
		"a mere look":    {events: []event{user("what is this file?"), readFile}},
		"after own work": {events: []event{edit("a.go"), command("handoff pickup", 0, id)}},
	} {
		if got := digestOf(c.events...).Pickups; !slices.Equal(got, c.want) {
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
		{user("hi"), agent("Hello.")},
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
		user("thanks"),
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

	s := sequelOf(events, events[0].Time, newPlace(scope, root))
	if s.Requests != 1 || s.Edits != 1 || s.Commands != 1 || s.Looks != 1 || !s.Reached {
		t.Errorf("got %+v", s)
	}
}
