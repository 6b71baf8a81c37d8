// Command handoff moves a coding task from one AI agent to the next. README.md,
// beside this file, is its reference.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/handoff/handoff/pkg/handoff"
)

func main() {
	// A closed pipe becomes a write error that can be explained, not a silent death.
	// Catching the signal instead would start two threads, which costs a millisecond.
	signal.Ignore(syscall.SIGPIPE)

	// With this setting, a run that allocates less than 12 MB never collects garbage.
	// It saves about a tenth of the CPU time of write and pickup in a large store,
	// and so keeps them within their target in BenchmarkTenThousandSnapshots.
	debug.SetGCPercent(300)

	os.Exit(run(context.Background(), os.Args[1:]))
}

// run is the whole program. It returns the exit status.
func run(ctx context.Context, words []string) int {
	line, err := parse(words)
	c := newCall(line)
	if err == nil {
		err = dispatch(ctx, c, line)
	}
	status := c.reportError(err)

	if err := c.out.Flush(); err != nil {
		c.err.Printf("handoff: the output could not be written (%v); what the command did is done\n", err)
		status = max(status, int(handoff.Environment))
	}
	_ = c.err.Flush()

	if line.command != nil && line.command.neverFails {
		return 0
	}
	return status
}

// dispatch does what a command line that was parsed without error asks for.
func dispatch(ctx context.Context, c *call, line commandLine) error {
	if line.help {
		c.out.Print(help(line.command))
		return nil
	}
	if line.version {
		printVersion(c)
		return nil
	}

	cmd := line.command
	if cmd.maxArgs != unlimited && len(line.args) > cmd.maxArgs {
		return usageError(cmd, "%q is one argument too many", line.args[cmd.maxArgs])
	}
	if len(line.args) < cmd.minArgs {
		return usageError(cmd, "an argument is missing")
	}

	flags, err := readFlagValues(ctx, cmd, line.flags)
	if err != nil {
		return err
	}
	c.flags = flags
	return cmd.run(ctx, c)
}

func printVersion(c *call) {
	result := struct {
		Version string `json:"version"`
	}{Version: handoff.Version}
	c.printResult(result, nil, func() { c.out.Printf("handoff %s\n", handoff.Version) })
}
