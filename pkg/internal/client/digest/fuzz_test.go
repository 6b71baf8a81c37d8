package digest

import (
	"testing"
	"unicode/utf8"

	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
)

// FuzzDigest gives any text to all that reads the words of a log: requests, replies, summaries,
// command lines and their output. The result must be a body that fits, and checks that can be stored.
func FuzzDigest(f *testing.F) {
	f.Add("Fix it. Don't push.", "Shall I:\n1. retry\n2. wait?\n`go test` passes", "go test ./... | tail", "FAIL\n")
	f.Add("2", "## Pending\n- [ ] a\n```\n# x", "cd web && git commit -m 'a' && sed -i s/a/b/ C:/a", "[main 1234567] a")

	f.Fuzz(func(t *testing.T, request, reply, line, output string) {
		if request == "" || reply == "" || !utf8.ValidString(request+" "+reply+" "+line+" "+output) {
			t.Skip("no reader yields that")
		}
		d := digestOf(
			event{Kind: logs.Summary, Text: reply}, user(request), command(line, 1, output), edit(line),
			agent(reply), user(request), command(request, 0, output), agent(reply))

		body := d.Body(Facts{Parent: Parent{Record: reply}})
		if len(body) > protocol.AdvisedBytes || !utf8.ValidString(body) {
			t.Errorf("the body has %d bytes: %q", len(body), body)
		}
		if err := changes.ValidateChecks(d.Checks.Checks(untouched{})); err != nil {
			t.Error(err)
		}
	})
}
