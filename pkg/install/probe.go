package install

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"time"
)

const probePatience = 10 * time.Second

// onPath returns where a command is on PATH, or "".
func onPath(command string) string {
	path, err := exec.LookPath(command)
	if err != nil {
		return ""
	}
	return path
}

// probe starts the server as a client would, and waits for its handshake.
func probe(ctx context.Context, program string) error {
	ctx, cancel := context.WithTimeout(ctx, probePatience)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "serve")
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	// A wrapper's child may outlive it and hold the pipe open.
	context.AfterFunc(ctx, func() { _ = out.Close() })
	defer func() { cancel(); _ = cmd.Wait() }()
	fmt.Fprintln(in, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":`+
		`{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"handoff-doctor","version":"1"}}}`)
	var reply struct {
		Result struct{ ServerInfo struct{ Name string } }
	}
	err := json.NewDecoder(io.LimitReader(out, 1<<20)).Decode(&reply)
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("it did not answer in %s", probePatience)
	case err != nil || reply.Result.ServerInfo.Name != serverName:
		return errors.New("it did not answer as handoff's MCP server")
	}
	return nil
}
