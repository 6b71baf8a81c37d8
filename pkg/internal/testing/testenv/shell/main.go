// Command shell is a [testenv.Shell] as a program: "shell -c SCRIPT [NAME ARG...]" or "shell FILE [ARG...]".
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"mvdan.cc/sh/v3/interp"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func main() {
	shell := testenv.Shell{Env: os.Environ(), Args: os.Args[2:], Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	script := ". '" + os.Args[1] + "'"
	if os.Args[1] == "-c" {
		script = os.Args[2]
		shell.Args = os.Args[min(4, len(os.Args)):]
	}

	err := shell.Run(context.Background(), script)
	if status, ok := errors.AsType[interp.ExitStatus](err); ok {
		os.Exit(int(status))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
