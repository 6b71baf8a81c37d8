package install

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// program is the handoff binary, as settings name it.
type program struct {
	// command is what the settings of the scope should run.
	command string
	// paths are those under which we register it or have registered it.
	paths []string
}

func (s *setup) program() program {
	paths := append([]string{s.Binary}, s.receipts.Programs...)
	if s.Scope == Project {
		return program{command: serverName, paths: paths}
	}
	return program{command: s.Binary, paths: paths}
}

// isNamed reports whether a command in some settings is a handoff binary: it has
// that name on any system, or it is one of our paths.
func (p program) isNamed(command string) bool {
	base := command[strings.LastIndexAny(command, `/\`)+1:]
	name := strings.TrimSuffix(strings.ToLower(base), ".exe")
	return name == serverName || slices.Contains(p.paths, command)
}

// binaryPath returns the absolute path to register: the given one, or else this
// program's. Package managers keep a link on PATH to a folder that each upgrade
// replaces, so such a link is preferred to its target.
func binaryPath(given string) (string, error) {
	if given != "" {
		return filepath.Abs(given)
	}

	self, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("find this program's own path: %w", err)
	}
	link := lookPath(serverName)
	leadsToSelf := link != "" && resolve(link) == resolve(self)
	if leadsToSelf && !builtByGoRun(self) {
		return link, nil
	}
	return self, nil
}

// builtByGoRun reports whether a binary is in one of the two places where
// `go run` leaves one: go-build*/…/exe in its work folder, or HASH-d in its cache.
func builtByGoRun(binary string) bool {
	const hashLength = 2 * sha256.Size
	dir := filepath.Dir(binary)
	inWorkFolder := filepath.Base(dir) == "exe" && strings.Contains(dir, "go-build")

	hash, hasSuffix := strings.CutSuffix(filepath.Base(dir), "-d")
	inCache := hasSuffix && len(hash) == hashLength
	return inWorkFolder || inCache
}

const (
	probeTimeout = 10 * time.Second
	maxReplySize = 1 << 20

	// initializeRequest opens the MCP handshake.
	initializeRequest = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":` +
		`{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"handoff-doctor","version":"1"}}}`
)

// lookPath returns where a command is on PATH, or "" if it is not there.
func lookPath(command string) string {
	path, err := exec.LookPath(command)
	if err != nil {
		return ""
	}
	return path
}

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
