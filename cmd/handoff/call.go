package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/protocol"
)

// call is one run of a command: its flags, arguments and output.
type call struct {
	*cli.Context
	ctx  context.Context
	args []string
	// dashes is how many arguments stood before "--", or -1 without one.
	dashes int
	// out is for results, err for warnings and errors.
	out, err          *printer
	json, printedJSON bool
}

// arg returns the first argument, or "".
func (c *call) arg() string {
	if len(c.args) == 0 {
		return ""
	}
	return c.args[0]
}

func (c *call) workspace() (*handoff.Workspace, error) {
	return handoff.Open(handoff.OpenOptions{Project: c.String("project")})
}

// inWorkspace adapts an action that needs the workspace.
func inWorkspace(action func(*call, *handoff.Workspace) error) func(*call) error {
	return func(c *call) error {
		w, err := c.workspace()
		if err != nil {
			return err
		}
		return action(c, w)
	}
}

func (c *call) agent() handoff.Agent {
	return handoff.Agent{Name: c.String("agent"), Model: c.String("model")}
}

// list returns the values of a flag that may be repeated or hold commas.
func (c *call) list(name string) (values []string) {
	for value := range strings.SplitSeq(strings.Join(c.StringSlice(name), ","), ",") {
		if value = strings.TrimSpace(value); value != "" {
			values = append(values, value)
		}
	}
	return values
}

// result prints the warnings, then the value as JSON or, through text, for people.
func (c *call) result(value any, warnings []protocol.Finding, text func()) error {
	for _, f := range warnings {
		c.err.Finding(f)
	}
	_ = c.err.Flush()
	if c.json {
		c.printJSON(value)
	} else {
		text()
	}
	return nil
}

func (c *call) printJSON(value any) {
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		panic(err) // every result is a type of ours that encodes
	}
	// The encoder leaves the control characters above ASCII as they are.
	c.out.Raw(escape(buf.String(), `\u%04x`))
	c.printedJSON = true
}

// note tells a person something that is not the result.
func (c *call) note(format string, args ...any) {
	_ = c.out.Flush()
	c.err.Printf(format+"\n", args...)
	_ = c.err.Flush()
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// confirm gets a yes: from --yes, or by asking on a terminal. The action reads
// as in "delete 2 handoffs".
func (c *call) confirm(action string) error {
	if c.Bool("yes") {
		return nil
	}
	if !isTerminal(os.Stdin) || !c.err.terminal {
		return &handoff.Error{Kind: handoff.Refused, Code: "needs-yes", Message: "this would " + action + ", and there is no terminal to ask on; add --yes to go ahead"}
	}
	_ = c.out.Flush()
	c.err.Printf("%s? [y/N] ", strings.ToUpper(action[:1])+action[1:])
	_ = c.err.Flush()
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return &handoff.Error{Kind: handoff.Refused, Code: "declined", Message: "nothing was changed"}
	}
	return nil
}

// confirmEntries shows the handoffs that verb is about to apply to, and asks.
func (c *call) confirmEntries(verb string) handoff.Confirm {
	return func(entries []handoff.Entry) error {
		if !c.Bool("yes") && c.err.terminal {
			printTable(c.err, entries[:min(len(entries), defaultRows)])
		}
		return c.confirm(verb + " " + count(len(entries), "handoff"))
	}
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
