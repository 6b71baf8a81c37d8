// Command handoff moves a coding task from one AI agent to the next. Its manual is in docs.
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

func main() {
	// A closed pipe becomes a write error that can be explained, not a silent death.
	// Catching the signal instead would start two threads, which costs a millisecond.
	signal.Ignore(syscall.SIGPIPE)

	// A run that allocates less than 16 MB then never collects garbage, as BenchmarkTenThousandSnapshots needs.
	debug.SetGCPercent(400)

	os.Exit(run(context.Background(), os.Args[1:]))
}

// run is the whole program. It returns the exit status.
func run(ctx context.Context, words []string) int {
	c := &call{out: newPrinter(os.Stdout), err: newPrinter(os.Stderr)}
	c.err.follows = c.out
	app := newApp(c)
	c.line = sortWords(app, words)
	c.json = c.line.wantsJSON()

	status := c.reportError(app.RunContext(ctx, c.line.reordered()))
	if err := c.out.Flush(); err != nil {
		c.err.Printf("handoff: the output could not be written (%v); what the command did is done\n", err)
		status = max(status, int(handoff.Environment))
	}

	// Neither a client nor a shell must fail because of these, even for wrong usage.
	if cmd := c.line.command; cmd != nil && (cmd.Name == "hook" || cmd.Name == "__complete") {
		return 0
	}
	return status
}

// reportError prints the error that a command ended with, which may be nil, and
// returns the exit status. It is the one place where an error becomes a status.
func (c *call) reportError(err error) int {
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}

	failure, ok := errors.AsType[*handoff.Error](err)
	if !ok {
		failure = newError(handoff.Environment, codes.IO, err.Error())
	}

	if c.json && !c.printedJSON {
		c.printJSON(struct {
			Error *handoff.Error `json:"error"`
		}{Error: failure})
	}
	first, rest, _ := strings.Cut("handoff: "+failure.Message+"\n", "\n")
	c.err.Wrap(first+"\n", "handoff:", red)
	c.err.Wrap(rest, "", plain)
	return int(failure.Kind)
}

// exitStatus is the error of a command that has already said all there is to say.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// refusedUnless returns the error of a command that has printed the outcome of its check.
func refusedUnless(ok bool) error {
	if ok {
		return nil
	}
	return exitStatus(handoff.Refused)
}

// newError returns an error that the CLI itself has found.
func newError(kind handoff.ErrorKind, code codes.Code, message string) *handoff.Error {
	return &handoff.Error{Kind: kind, Code: string(code), Message: message}
}

// usageError returns the error for a wrong command line. It points to the
// command's help or, if there is no command, to the list of them.
func (c *call) usageError(format string, args ...any) error {
	pointer := handoff.Advicef("; `handoff --help` lists the commands")
	if cmd := c.line.command; cmd != nil {
		pointer = handoff.Advicef(". Usage: %s; `handoff %s --help` says more", synopsis(cmd), cmd.Name)
	}
	return newError(handoff.Usage, codes.Usage, handoff.Advicef(format, args...)+pointer)
}

// call is one run of a command: its flags, arguments and output.
type call struct {
	line commandLine
	// flags and args are what the parser made of the line. A flag that the command lacks reads as its zero value.
	flags *cli.Context
	args  []string

	// out is for results, and err for warnings and errors.
	out, err *printer
	// json says that the result, or the error, is to be printed as JSON.
	json bool
	// printedJSON says that out already has its one JSON value.
	printedJSON bool
}

// firstArg returns the first argument, or "" if there is none.
func (c *call) firstArg() string { return c.flags.Args().First() }

// refAndPaths splits the arguments of a command that takes "[REF] [-- PATH...]".
func (c *call) refAndPaths() (ref string, paths []string, err error) {
	switch refs := len(c.args) - c.line.afterDashes; {
	case refs > 1:
		return "", nil, c.usageError("paths go after --")
	case refs == 1:
		return c.args[0], c.args[1:], nil
	}
	return "", c.args, nil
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
func (c *call) commaList(name string) (values []string) {
	for value := range strings.SplitSeq(strings.Join(c.flags.StringSlice(name), ","), ",") {
		if value = strings.TrimSpace(value); value != "" {
			values = append(values, value)
		}
	}
	return values
}

// printResult prints the warnings, and then the result: as JSON if that was
// asked for, and otherwise by calling printText.
func (c *call) printResult(result any, warnings []protocol.Finding, printText func()) {
	c.err.Findings(warnings...)
	if c.json {
		c.printJSON(result)
		return
	}
	printText()
}

// printList is [call.printResult] for a list. If that is empty, it notes ifEmpty in place of any text.
func printList[T any](c *call, list []T, warnings []protocol.Finding, ifEmpty string, printText func()) {
	if len(list) == 0 {
		printText = func() { c.note("%s", ifEmpty) }
	}
	c.printResult(list, warnings, printText)
}

func (c *call) printJSON(value any) {
	var buf strings.Builder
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
func (c *call) note(format string, args ...any) { c.err.Printf(format+"\n", args...) }

// confirm returns nil if the person agrees, by --yes or when asked on a terminal.
// The deed is a phrase such as "delete 2 handoffs".
func (c *call) confirm(deed string) error {
	if c.flags.Bool("yes") {
		return nil
	}
	if !isTerminal(os.Stdin) || !c.err.terminal {
		message := "this would " + deed + ", and there is no terminal to ask on; add --yes to go ahead"
		return newError(handoff.Refused, codes.NeedsYes, message)
	}

	c.err.Printf("%s? [y/N] ", strings.ToUpper(deed[:1])+deed[1:])
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	answer = strings.ToLower(strings.TrimSpace(answer))
	if answer != "y" && answer != "yes" {
		return newError(handoff.Refused, codes.Declined, "nothing was changed")
	}
	return nil
}

// showAndConfirm prints warnings and what a deed is about, and then asks. Ctrl-C ends it.
func (c *call) showAndConfirm(
	ctx context.Context, deed string, warnings []protocol.Finding, show func(*printer),
) error {
	c.err.Findings(warnings...)

	// Whoever is asked must see it, also if standard output cannot show it.
	outputIsForProgram := c.json || !c.out.terminal
	switch {
	case c.showsQuestion() && outputIsForProgram:
		show(c.err)
	case !c.json:
		show(c.out)
	}
	if err := errors.Join(c.err.Flush(), c.out.Flush()); err != nil {
		return err
	}

	// A read from the terminal cannot be cancelled, so Ctrl-C leaves it behind.
	answer := make(chan error, 1)
	go func() { answer <- c.confirm(deed) }()
	select {
	case err := <-answer:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// showsQuestion reports whether a person would see the question of [call.confirm],
// and so should first be shown what it is about.
func (c *call) showsQuestion() bool { return !c.flags.Bool("yes") && c.err.terminal }

// gitProgress returns where git may draw its meters, or nil if there is no terminal.
func (c *call) gitProgress() io.Writer {
	if !c.err.terminal {
		return nil
	}
	return c.err.file
}
