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

const (
	probeTimeout = 10 * time.Second
	maxReplySize = 1 << 20

	// initializeRequest opens the MCP handshake.
	initializeRequest = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":` +
		`{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"handoff-doctor","version":"1"}}}`
)

// probeServer starts a program's MCP server as a client would, and ends it
// again. It returns nil if the server answered the handshake as handoff's.
func probeServer(ctx context.Context, program string) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()

	cmd := exec.CommandContext(ctx, program, serveCommand)
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	defer func() {
		cancel()
		_ = cmd.Wait()
	}()

	// If the program is a wrapper, its child may outlive it and hold the pipe open.
	context.AfterFunc(ctx, func() { _ = stdout.Close() })

	fmt.Fprintln(stdin, initializeRequest)
	var reply struct {
		Result struct{ ServerInfo struct{ Name string } }
	}
	err = json.NewDecoder(io.LimitReader(stdout, maxReplySize)).Decode(&reply)
	if ctx.Err() != nil {
		return fmt.Errorf("it did not answer in %s", probeTimeout)
	}
	if err != nil || reply.Result.ServerInfo.Name != serverName {
		return errors.New("it did not answer as handoff's MCP server")
	}
	return nil
}
