package render

import (
	"strings"
	"testing"

	"github.com/handoff/handoff/protocol"
)

func TestThePromptTellsTheGoalAndTheProgress(t *testing.T) {
	for _, c := range []struct {
		prompt     Prompt
		body, want string
	}{
		{
			body: "## Goal\nShip it\n\n## Next Steps\n- [x] Build\n- [ ] Test\n",
			want: "Goal: Ship it\nProgress: [1/2] tasks done\nNext: Test\n",
		},
		{
			prompt: Prompt{ChainGoal: "The first goal"},
			body:   "## Completed\n- The parser.\n- The writer.\n",
			want:   "Goal: The first goal\nProgress: The parser\n",
		},
		{
			prompt: Prompt{Meta: protocol.Meta{Title: "Cart", Spec: "SPEC.md"}},
			want:   "Goal: Cart; meet the requirements in SPEC.md\nProgress: see the snapshot\n",
		},
	} {
		c.prompt.Outline = protocol.ParseOutline(c.body)
		checkInOrder(t, c.prompt.Text(), c.want)
	}
}

func TestARequestIsNotCalledTheGoal(t *testing.T) {
	text := Prompt{Meta: protocol.Meta{Title: "Cart"}, Outline: &protocol.Outline{LastRequest: "Try again"}}.Text()
	checkInOrder(t, text, "Last request: Try again\n")
	checkLacks(t, text, "Goal:")
}

func TestThePromptSaysWhereTheHandoffIs(t *testing.T) {
	p := Prompt{Outline: &protocol.Outline{}, Workspace: "/w", Path: "a b.md", Meta: protocol.Meta{Transcript: "/log"}}
	checkInOrder(t, p.Text(), "Workspace: /w\nSnapshot: a b.md\nTranscript: /log\n", "`handoff pickup 'a b.md'`")

	p.Branch = "handoff/cart"
	p.LeftBehind = []string{".env"}
	checkInOrder(t, p.Text(), "Branch: handoff/cart\nSnapshot: a b.md\nWork that is not on the branch: `.env`\n")
	checkLacks(t, p.Text(), "/w", "/log")
}

func TestEachLanguagesPromptStandsInItsFrame(t *testing.T) {
	for i, lang := range []protocol.Lang{protocol.English, protocol.Chinese} {
		text := Prompt{Lang: lang, Outline: &protocol.Outline{}}.Text()
		frame := PromptFrames()[i]
		if !strings.HasPrefix(text, frame.FirstWords) || !strings.HasSuffix(text, frame.LastWords+"\n") {
			t.Errorf("%v does not frame:\n%s", frame, text)
		}
	}
}
