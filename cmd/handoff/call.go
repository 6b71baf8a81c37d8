package main

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/protocol"
)

// call is one run of a command: its flags, arguments and output.
type call struct {
	command *command
	// flags holds the flags' values. One that the command lacks reads as its zero value.
	flags *cli.Context
	args  []string
	// argsBeforeDashes is how many of args stood before "--", or noDashes.
	argsBeforeDashes int

	// out is for results, and err for warnings and errors.
	out, err *printer
	// json says that the result, or the error, is to be printed as JSON.
	json bool
	// printedJSON says that out already has its one JSON value.
	printedJSON bool
}

// newCall returns a call that can print. Its flags are set before its command runs.
func newCall(line commandLine) *call {
	return &call{
		command:          line.command,
		args:             line.args,
		argsBeforeDashes: line.argsBeforeDashes,
		out:              newPrinter(os.Stdout),
		err:              newPrinter(os.Stderr),
		json:             line.json,
	}
}

// firstArg returns the first argument, or "" if there is none.
func (c *call) firstArg() string { return firstOrEmpty(c.args) }

// refAndPaths splits the arguments of a command that takes "[REF] [-- PATH...]".
func (c *call) refAndPaths() (ref string, paths []string, err error) {
	refs := c.args
	if c.argsBeforeDashes != noDashes {
		refs = c.args[:c.argsBeforeDashes]
		paths = c.args[c.argsBeforeDashes:]
	}
	if len(refs) > 1 {
		return "", nil, usageError(c.command, "paths go after --")
	}
	return firstOrEmpty(refs), paths, nil
}

func firstOrEmpty(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[0]
}

// openWorkspace opens the workspace that --project, or else the current folder, leads to.
func (c *call) openWorkspace() (*handoff.Workspace, error) {
	return handoff.Open(handoff.OpenOptions{Project: c.flags.String("project")})
}

// agent returns what [agentFlag] and [modelFlag] say about the caller.
func (c *call) agent() handoff.Agent {
	return handoff.Agent{Name: c.flags.String("agent"), Model: c.flags.String("model")}
}

// commaList returns the values of a flag that may be repeated or hold commas.
func (c *call) commaList(name string) []string {
	var values []string
	for _, given := range c.flags.StringSlice(name) {
		for value := range strings.SplitSeq(given, ",") {
			value = strings.TrimSpace(value)
			if value != "" {
				values = append(values, value)
			}
		}
	}
	return values
}

// printResult prints the warnings, and then the result: as JSON if that was
// asked for, and otherwise by calling printText.
func (c *call) printResult(result any, warnings []protocol.Finding, printText func()) {
	for _, f := range warnings {
		c.err.Finding(f)
	}
	_ = c.err.Flush()

	if c.json {
		c.printJSON(result)
		return
	}
	printText()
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
	c.out.Raw(escape(buf.String(), jsonEscape))
	c.printedJSON = true
}

// note tells a person, on standard error, something that is not the result.
func (c *call) note(format string, args ...any) {
	_ = c.out.Flush()
	c.err.Printf(format+"\n", args...)
	_ = c.err.Flush()
}
