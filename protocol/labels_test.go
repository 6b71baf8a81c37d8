package protocol_test

import (
	"slices"
	"testing"

	"github.com/handoff/handoff/protocol"
)

// Constraints pass to every later handoff, so a remark after them must not become one.
func TestALabelOfRemarksEndsASectionOfGroups(t *testing.T) {
	for _, label := range []string{"Notes", "Context/Background", "Background/Context", "Links/References"} {
		body := "Constraints:\nGit:\n- sign commits\n\n" + label + ":\n- the shop opened in May\n"

		got := protocol.ParseOutline(body).Constraints
		if want := []string{"Git: sign commits"}; !slices.Equal(got, want) {
			t.Errorf("with %s, the constraints are %q, want %q", label, got, want)
		}
	}
}
