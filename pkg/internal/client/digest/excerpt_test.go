package digest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/client/logs"
)

func excerptOf(maxTurns int, grep string, events ...event) *Excerpt {
	x := NewExcerpt(maxTurns, grep)
	for _, e := range events {
		x.Add(e)
	}
	return x
}

func TestExcerpt(t *testing.T) {
	padding := strings.Repeat("pad ", 2000)
	events := []event{
		user("one"),
		agent(padding + "a Needle(here " + padding),
		command("make", 2, padding+"boom"),
		user("key " + fakeToken),
	}

	for _, c := range []struct {
		maxTurns       int
		grep, wantText string
		wantTurns      int
	}{
		{maxTurns: 2, wantText: "boom", wantTurns: 2},
		{maxTurns: 9, grep: "needle(", wantText: "Needle(here", wantTurns: 1},
		{maxTurns: 9, grep: "^one$|BOOM", wantText: "(exit 2) $ make", wantTurns: 2},
		{maxTurns: 9, grep: fakeToken[:10], wantTurns: 0},
	} {
		x := excerptOf(c.maxTurns, c.grep, events...)
		if len(x.Turns()) != c.wantTurns || !strings.Contains(fmt.Sprint(x.Turns()), c.wantText) {
			t.Errorf("%+v: got %v", c, x.Turns())
		}
	}
}

func TestAnExcerptIsBounded(t *testing.T) {
	x := NewExcerpt(1000, "")
	for range 100 {
		x.Add(agent(strings.Repeat("pad ", 2000)))
	}

	if x.Total != 100 || len(x.Turns())*maxMessage > maxExcerpt+maxMessage {
		t.Errorf("%d of %d turns", len(x.Turns()), x.Total)
	}
}

func TestAnExcerptSaysWhoSpoke(t *testing.T) {
	events := []event{
		{Kind: logs.Title, Text: "A name"},
		remark(logs.Refusal, "make wipe", "No"),
		{Kind: logs.Notice, Subject: logs.ByHook, Text: "Lint"},
		call("Read a.go", "the needle"),
		{Kind: logs.End, Stop: logs.Limit},
	}
	describe := func(x *Excerpt) (text string) {
		for _, turn := range x.Turns() {
			text += turn.Role + ": " + turn.Text + "; "
		}
		return text
	}

	const want = "user: (refusing: make wipe)\nNo; notice: (from a hook) Lint; tool: Read a.go; " +
		"stop: a rate or usage limit; "
	if got := describe(excerptOf(9, "", events...)); got != want {
		t.Errorf("got %q", got)
	}
	if got := describe(excerptOf(9, "needle", events...)); got != "tool: Read a.go\nthe needle; " {
		t.Errorf("got %q", got)
	}
}
