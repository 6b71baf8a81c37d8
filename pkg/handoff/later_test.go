package handoff_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/protocol"
)

const retryNotes = "# Retry\n\n## Goal\nRetry uploads.\n\n## Key Files\n- `a`: the loop\n\n" +
	"## Constraints\n- Never push.\n"

// relay is a workspace with one handoff, which a conversation of Claude Code has just written.
type relay struct {
	*handoff.Workspace
	t      *testing.T
	home   string
	id     string
	writer *testenv.Conversation
}

// newRelay records the writer's log in the handoff only if isNamed is set.
func newRelay(t *testing.T, isNamed bool) *relay {
	testenv.Need(t, testenv.FineTimes)
	r := &relay{t: t, home: testenv.Home(t), Workspace: workspaceAt(testenv.Repo(t, "a", "a", "b", "b"))}
	r.writer = r.conversation("writer").User("Add retries").Edit("a").User("Hand off")
	options := handoff.WriteOptions{Body: strings.NewReader(retryNotes), Agent: handoff.Agent{Name: "claude"}}
	if isNamed {
		options.Transcript = r.writer.Path
	}
	r.id = got(r.Write(t.Context(), options)).ID
	r.writer.Reply(1)
	return r
}

func (r *relay) conversation(id string) *testenv.Conversation {
	return testenv.NewConversation(r.t, r.home, r.Root(), id)
}

func (r *relay) successor(id string) *testenv.Conversation {
	return r.conversation(id).User("Take this over").Run("handoff pickup", "Handoff "+r.id+": Retry")
}

func conversationCodes(warnings []protocol.Finding) string {
	isOfConversation := func(code string) bool { return strings.HasPrefix(code, "conversation-") }
	return strings.Join(lists.Filter(findingCodes(warnings), isOfConversation), " ")
}

func TestWhatCameAfterAHandoffIsFoundWithNoHook(t *testing.T) {
	const continued, unsaved = "conversation-continued", "conversation-unsaved"
	const asItIs, onTop, newTask = "the handoff", "a recovery on top of it", "a new task"
	cases := map[string]struct {
		after        func(*relay)
		warns, takes string
	}{
		"only the closing reply": {func(*relay) {}, "", asItIs},
		"a limit at the closing": {func(r *relay) { r.writer.Limit() }, "", asItIs},
		"the writer went on":     {func(r *relay) { r.writer.User("Use jitter").Reply(1) }, continued, onTop},
		"the writer died":        {func(r *relay) { r.writer.User("Use jitter").Limit() }, unsaved, onTop},
		"a report of a pickup": {
			func(r *relay) { r.successor("s").Read("a").Read("b").Read("c").Reply(1) }, "", asItIs,
		},
		"a word after a pickup": {
			func(r *relay) { r.successor("s").Reply(1).User("Use jitter").Reply(1) }, continued, onTop,
		},
		"a successor died":    {func(r *relay) { r.successor("s").Edit("b").Limit() }, unsaved, onTop},
		"a successor at work": {func(r *relay) { r.successor("s").Edit("b") }, "", onTop},
		"an edit of a key file": {
			func(r *relay) { r.conversation("s").User("Go").Edit("a").Reply(1) }, continued, onTop,
		},
		"a question":      {func(r *relay) { r.conversation("s").User("Why?").Read("a").Reply(1) }, "", asItIs},
		"other work":      {func(r *relay) { r.conversation("s").User("Logo").Edit("b").Reply(1) }, "", newTask},
		"a stranger died": {func(r *relay) { r.conversation("s").User("Go").Edit("b").Limit() }, unsaved, newTask},
		"its own log, on another branch": {func(r *relay) {
			r.writer.Branch = "side"
			r.writer.User("Now the logo").Edit("b").Reply(1)
		}, continued, asItIs},
		"a limit before any work": {
			func(r *relay) { r.conversation("s").User("continue").Limit() }, unsaved, onTop,
		},
		"a switch of branch by the agent": {func(r *relay) {
			c := r.conversation("s")
			c.Branch = "side"
			c.User("Go")
			c.Branch = "" // as Codex names it only at the start
			c.Run("git switch main", "").Edit("a").Reply(1)
		}, continued, onTop},
		"another branch": {func(r *relay) {
			c := r.conversation("s")
			c.Branch = "side"
			c.User("Logo").Edit("a").Reply(1)
		}, "", asItIs},
		"an older death in a touched log": {func(r *relay) {
			c := r.conversation("s")
			c.Ago = time.Hour
			c.User("Logo").Edit("a").Limit()
		}, "", asItIs},
		"a death before another task's handoff": {func(r *relay) {
			r.successor("s").Edit("b").Limit()
			testenv.Git(r.t, r.Root(), "switch", "-qc", "side")
			writeNotes(r.t, r.Workspace, "logo", "# Logo\nDraw it.")
			testenv.Git(r.t, r.Root(), "switch", "-q", "main")
		}, unsaved, onTop},
		"a death before an amendment": {func(r *relay) {
			r.successor("s").Edit("b").Limit()
			got(r.Amend(r.t.Context(), "", handoff.AmendOptions{Constraints: []string{"Be brief."}}))
		}, unsaved, onTop},
	}
	for name, c := range cases {
		for _, isNamed := range []bool{true, false} {
			if !isNamed && !strings.Contains(name, "writer") && !strings.Contains(name, "closing") {
				continue
			}
			t.Run(name, func(t *testing.T) {
				r := newRelay(t, isNamed)
				c.after(r)

				delivery := got(r.Pickup(t.Context(), "", handoff.PickupOptions{Peek: true}))
				overview := got(r.Overview(t.Context()))
				warned := []string{conversationCodes(delivery.Warnings), conversationCodes(overview.Warnings)}
				if !slices.Equal(warned, []string{c.warns, c.warns}) || overview.Unsaved != (c.warns != "") {
					t.Errorf("pickup and status warn %q, want %q", warned, c.warns)
				}

				newest := got(r.Newest(t.Context(), handoff.NewestOptions{}))
				took := map[bool]string{true: onTop, false: newTask}[newest.Parent == r.id]
				if newest.ID == r.id {
					took = asItIs
				}
				if took != c.takes || newest.Existing != (took == asItIs) {
					t.Errorf("it took %s, want %s: %+v", took, c.takes, newest)
				}

				// Now nothing is left to save.
				again := got(r.Newest(t.Context(), handoff.NewestOptions{}))
				left := conversationCodes(pickUp(t, r.Workspace, "").Warnings)
				if again.ID != newest.ID || (left != "" && took != asItIs) {
					t.Errorf("then it took %s, and warned %q", again.ID, left)
				}
			})
		}
	}
}

func TestAPickupPassesOverItsCallersConversation(t *testing.T) {
	r := newRelay(t, true)
	r.successor("own").Edit("a").Limit()
	delivery := got(r.Pickup(t.Context(), "", handoff.PickupOptions{Session: "own", Peek: true}))
	t.Setenv("CLAUDE_CODE_SESSION_ID", "own")
	if warned := conversationCodes(append(delivery.Warnings, pickUp(t, r.Workspace, "").Warnings...)); warned != "" {
		t.Error(warned)
	}

	// The environment of a server may name the conversation before /clear.
	server := handoff.PickupOptions{Agent: handoff.Agent{Name: "claude-code", Handshake: true}, Peek: true}
	if warned := conversationCodes(got(r.Pickup(t.Context(), "", server)).Warnings); warned != "conversation-unsaved" {
		t.Errorf("a server warns %q", warned)
	}

	// Whoever leaves it from inside wants it handed on.
	if newest := got(r.Newest(t.Context(), handoff.NewestOptions{})); newest.Parent != r.id {
		t.Errorf("got %+v", newest)
	}
}

func TestEachConversationThatWentOnIsHandedOn(t *testing.T) {
	r := newRelay(t, true)
	r.writer.User("Use jitter").Reply(1)
	r.successor("s").Edit("b").User("Cap it at five").Limit()
	r.conversation("retry").User("hello?").Limit()
	if warned := conversationCodes(got(r.Overview(t.Context())).Warnings); strings.Count(warned, "unsaved") != 1 {
		t.Errorf("status warns %q", warned)
	}

	dryRun := got(r.Newest(t.Context(), handoff.NewestOptions{DryRun: true}))
	if dryRun.ID != "" || dryRun.Parent != r.id || len(got(r.List(t.Context(), handoff.ListOptions{})).Entries) != 1 {
		t.Errorf("a dry run: %+v", dryRun)
	}

	text := pickUp(t, r.Workspace, got(r.Newest(t.Context(), handoff.NewestOptions{})).ID).Text(false)
	for _, want := range []string{"Use jitter", "Cap it at five", "hello?", "Never push.", "Retry uploads."} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
}

func TestWithNoTaskTheLastConversationIsHandedOn(t *testing.T) {
	testenv.Need(t, testenv.FineTimes)
	home := testenv.Home(t)
	w := workspaceAt(testenv.Repo(t))
	if _, err := w.Newest(t.Context(), handoff.NewestOptions{}); errorCode(err) != "nothing-to-recover" {
		t.Error(err)
	}

	testenv.NewConversation(t, home, w.Root(), "a").User("Draw the logo").Edit("a").Limit()
	if !got(w.Overview(t.Context())).Unsaved {
		t.Error("status does not tell of the limit")
	}
	testenv.NewConversation(t, home, w.Root(), "b").User("Paint the logo").Edit("a").Reply(1)
	if newest := got(w.Newest(t.Context(), handoff.NewestOptions{})); !strings.Contains(newest.Text, "Paint the logo") {
		t.Errorf("got %+v", newest)
	}
}

func TestAFinishedTaskIsNotRecoveredAgain(t *testing.T) {
	r := newRelay(t, true)
	r.successor("s").Edit("b").Limit()
	got(r.Done(t.Context(), got(r.Newest(t.Context(), handoff.NewestOptions{})).ID))
	_, err := r.Newest(t.Context(), handoff.NewestOptions{})
	if err == nil || !strings.Contains(err.Error(), "--undo") {
		t.Error(err)
	}
}

func TestADeathOnAnotherBranchIsNamedAsSuch(t *testing.T) {
	r := newRelay(t, true)
	c := r.conversation("s")
	c.Branch = "side"
	c.User("Logo").Edit("b").Limit()
	overview := got(r.Overview(t.Context()))
	if overview.Unsaved || !strings.Contains(overview.Warnings[0].Message, "on the branch `side`") {
		t.Errorf("got %+v", overview)
	}
}

func TestGitTellsThatALoggedBranchWasLeft(t *testing.T) {
	home := testenv.Home(t)
	w := workspaceAt(testenv.Repo(t, "a", "a"))
	c := testenv.NewConversation(t, home, w.Root(), "s")
	c.Branch = "main"
	c.User("Go")
	testenv.Git(t, w.Root(), "switch", "-qc", "feat")
	c.Branch = ""
	c.Ago = -2 * time.Second
	c.Edit("a").Limit()

	recovered := got(w.Recover(t.Context(), handoff.RecoverOptions{DryRun: true}))
	if len(recovered.Warnings) > 0 || strings.Contains(recovered.Body, "`main`") {
		t.Errorf("got %+v", recovered)
	}
}

func TestAnAmendmentOverrulesTheConversationBeforeIt(t *testing.T) {
	r := newRelay(t, true)
	r.writer.User("You may edit the migrations").Limit()
	time.Sleep(20 * time.Millisecond) // for systems with a coarse clock
	addLine(t, r.Workspace, "- Leave the migrations after all.")
	newest := got(r.Newest(t.Context(), handoff.NewestOptions{}))
	if !strings.Contains(newest.Body, "amended "+r.id+" after this conversation") {
		t.Error(newest.Body)
	}

	addLine(t, r.Workspace, "Be brief.")
	if text := pickUp(t, r.Workspace, "").Text(false); !strings.Contains(text, "so they overrule that") {
		t.Error(text)
	}
	next := r.conversation("next").Run("handoff pickup", "Handoff "+newest.ID+": Retry").User("Go on")
	reminder := got(r.Reminder(t.Context(), handoff.Hooked{Client: "claude-code", Log: next.Path}))
	if !strings.Contains(reminder, "added “Be brief.” to the notes after message 3,") {
		t.Error(reminder)
	}
}
