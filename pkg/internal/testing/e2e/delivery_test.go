package e2e

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// A handoff of 60 KB reaches each client's model with what matters most, by the server that install
// has registered and by the CLI.
func TestALongHandoffArrives(t *testing.T) {
	filler := strings.Repeat("- 很长的一行 of filler that nobody needs to read\n", 600)
	notes := "## Completed\n" + filler + "## Goal\nParse zebras.\n## Appendix\n" + filler +
		"## Constraints\n- Never feed the lions.\n"

	for _, c := range allClients {
		t.Run(c.name, func(t *testing.T) {
			s := newSandbox(t, "a.go", "package a\n")
			s.configure(c)
			s.handoff("install", "--client", c.agent())
			testenv.Write(t, s.home, "notes.md", notes)
			testenv.Write(t, s.repo, "lost.txt", "work")
			s.handoff("write", "zebras", "--file", s.home+"/notes.md")
			testenv.Git(t, s.repo, "clean", "-qf")

			arrives := func(how string, replies ...reply) {
				s.runTurn(c, "Pick it up", append(replies, say("Done."))...)
				s.expect("the request after "+how, s.model.requests()[len(replies)],
					"work-lost", "lost.txt", "Parse zebras.", "Never feed the lions.", "wait for a yes")
			}
			arrives("the tool", c.mcp("load", obj{})...)
			s.expect("the first request", s.model.requests()[0], "dbk-handoff", "dbk-pickup")
			s.expect("the pickups", gjson.Get(s.handoff("list", "--json"), "0.picked_up_by.#.agent").Raw,
				`["`+c.agent()+`"]`)
			arrives("the command", c.shell("handoff pickup"))
		})
	}
}
