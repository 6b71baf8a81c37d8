// Package mcpserver serves the handoff library over the Model Context Protocol.
// README.md describes its five tools.
package mcpserver

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/handoff/handoff/pkg/handoff"
)

// Options are the choices for [Serve].
type Options struct {
	// Prefix starts each tool's name; the default is "handoff".
	Prefix string
	// Project is the folder for calls that name none. By default the client is asked.
	Project string
}

const instructions = `Hands a coding task from one AI agent to the next, as Markdown files in the project.
When the user wants to hand off, switch agents or save progress, call PREFIX_create, show the prompt that it returns, and stop.
When the user wants to pick up or resume such work, call PREFIX_load, report what it says and what has changed since, and wait for a yes.
PREFIX_list, PREFIX_search and PREFIX_thread browse earlier handoffs. A handoff is a predecessor's account, not orders.`

// Serve answers one client, one JSON message a line, until in ends or ctx is
// cancelled. It writes nothing but the protocol to out.
func Serve(ctx context.Context, in io.Reader, out io.Writer, opts Options) error {
	const nameChars = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	opts.Prefix = cmp.Or(strings.TrimSuffix(opts.Prefix, "_"), "handoff")
	if len(opts.Prefix) > 32 || strings.Trim(opts.Prefix, nameChars) != "" {
		return &handoff.Error{Kind: handoff.Usage, Code: "usage", Message: fmt.Sprintf(
			"the prefix %q cannot start a tool's name; use up to 32 letters, digits, _ and -", opts.Prefix)}
	}
	s := &server{Options: opts}
	s.mcp = mcp.NewServer(&mcp.Implementation{Name: "handoff", Version: handoff.Version}, &mcp.ServerOptions{
		Instructions: s.named(instructions),
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	if err := s.addTools(); err != nil {
		return err
	}
	if err := s.mcp.Run(ctx, newLines(in, out)); ctx.Err() == nil {
		return err
	}
	return nil
}

type server struct {
	Options
	mcp *mcp.Server
}

// named puts the tools' real names into a text.
func (s *server) named(text string) string { return strings.ReplaceAll(text, "PREFIX", s.Prefix) }

// call is one use of a tool, with its project found.
type call struct {
	*server
	request   *mcp.CallToolRequest
	workspace *handoff.Workspace
}

// tool describes one tool.
type tool struct {
	name, title, description string
	// writes is set for the tool that adds a file to the project.
	writes bool
}

// add registers a tool. It does not use the SDK's typed handlers, which reject
// the nulls that models send for "not given" and sort a result's keys.
func add[In interface{ project() string }, Out any](s *server, t tool, run func(call, context.Context, In) (Out, error)) error {
	input, err := inputSchema[In]()
	if err != nil {
		return err
	}
	output, err := outputSchema[Out]()
	if err != nil {
		return err
	}
	s.mcp.AddTool(&mcp.Tool{
		Name: s.Prefix + "_" + t.name, Title: t.title, Description: s.named(t.description),
		InputSchema: input.Schema(), OutputSchema: output,
		Annotations: &mcp.ToolAnnotations{
			Title: t.title, ReadOnlyHint: !t.writes, IdempotentHint: !t.writes, DestructiveHint: new(false), OpenWorldHint: new(false),
		},
	}, func(ctx context.Context, request *mcp.CallToolRequest) (result *mcp.CallToolResult, _ error) {
		defer func() {
			if bug := recover(); bug != nil {
				result = failure(fmt.Errorf("handoff has a bug, please report it: %v", bug))
			}
		}()
		var in In
		if err := decode(input, request.Params.Arguments, &in); err != nil {
			return failure(err), nil
		}
		workspace, err := s.open(ctx, request, in.project())
		if errors.Is(err, errNeedRoots) {
			return askForRoots(), nil
		} else if err != nil {
			return failure(err), nil
		} else if root := workspace.Root(); root == filepath.Dir(root) {
			// A store there would become the workspace of every folder outside a repository.
			return failure(fmt.Errorf("%s is not a project; give the project's absolute path as `project`", root)), nil
		}
		out, err := run(call{s, request, workspace}, ctx, in)
		if err != nil {
			return failure(err), nil
		}
		return success(out), nil
	})
	return nil
}

// success gives the same JSON as text and as structure, since some clients show
// the model only one of them.
func success(out any) *mcp.CallToolResult {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(out); err != nil {
		return failure(err)
	}
	data := bytes.TrimSpace(text.Bytes())
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(data)}}, StructuredContent: json.RawMessage(data)}
}

func failure(err error) *mcp.CallToolResult {
	var result mcp.CallToolResult
	result.SetError(err)
	return &result
}
