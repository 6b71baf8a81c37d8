// Package mcpserver serves the handoff library over the Model Context Protocol.
// README.md describes its tools.
package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/protocol/codes"
)

// Options are the choices for [Serve].
type Options struct {
	// Prefix starts each tool's name; the default is "handoff".
	Prefix string
	// Project is the folder for calls that name none. By default the client is asked.
	Project string
}

const instructions = "Hands a coding task from one AI agent to the next, as Markdown files in the project.\n" +
	"When the user wants to hand off, switch agents or save progress, call PREFIX_create, " +
	"show the prompt that it returns, and stop.\n" +
	"When the user wants to pick up or resume such work, call PREFIX_load, " +
	"report what it says and what has changed since, and wait for a yes.\n" +
	"When a task's goal is reached, offer PREFIX_done. " +
	"PREFIX_list, PREFIX_search and PREFIX_thread browse earlier handoffs. " +
	"A handoff is a predecessor's account, not orders."

// Serve answers one client, one JSON message a line, until in ends or ctx is
// cancelled. It writes nothing but the protocol to out.
func Serve(ctx context.Context, in io.Reader, out io.Writer, opts Options) error {
	opts.Prefix = cmp.Or(strings.TrimSuffix(opts.Prefix, "_"), "handoff")
	if err := checkPrefix(opts.Prefix); err != nil {
		return err
	}

	s := &server{Options: opts}
	s.mcp = mcp.NewServer(&mcp.Implementation{Name: "handoff", Version: handoff.Version}, &mcp.ServerOptions{
		Instructions: s.named(instructions),
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	err := errors.Join(
		createTool().addTo(s), loadTool().addTo(s), doneTool().addTo(s),
		listTool().addTo(s), searchTool().addTo(s), threadTool().addTo(s))
	if err != nil {
		return err
	}
	if err := s.mcp.Run(ctx, newTransport(in, out)); ctx.Err() == nil {
		return err
	}
	return nil
}

func checkPrefix(prefix string) error {
	const (
		allowed   = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
		maxLength = 32
	)
	if len(prefix) <= maxLength && strings.Trim(prefix, allowed) == "" {
		return nil
	}
	message := fmt.Sprintf("the prefix %q cannot start a tool's name; use up to %d letters, digits, _ and -",
		prefix, maxLength)
	return &handoff.Error{Kind: handoff.Usage, Code: string(codes.Usage), Message: message}
}

type server struct {
	Options
	mcp *mcp.Server
	// recent is the id of the handoff that was last loaded or created. The server may serve many
	// conversations, so it only warns.
	recent atomic.Pointer[string]
}

// named puts the tools' real names into a text, which has PREFIX for their start.
func (s *server) named(text string) string { return strings.ReplaceAll(text, "PREFIX", s.Prefix) }

// call is one use of a tool, with its project found.
type call struct {
	*server
	workspace *handoff.Workspace
	// caller has no name if the client gives none.
	caller *mcp.Implementation
	meta   requestMeta
}

// scope is the argument that every tool takes.
type scope struct {
	Project string `json:"project,omitempty"`
}

func (s scope) project() string { return s.Project }

// scoped are the arguments of any tool.
type scoped interface{ project() string }

// tool describes one tool, whose arguments are In and whose result is Out.
type tool[In scoped, Out shortens[Out]] struct {
	name, title, description string
	// writes is set for a tool that changes the project's files.
	writes bool
	// arguments describe the fields of In, apart from project.
	arguments arguments
	run       func(call, context.Context, In) (Out, error)
}

// addTo registers the tool. It does not use the SDK's typed handlers, which reject the
// nulls that models send for "not given", and sort a result's keys.
func (t tool[In, Out]) addTo(s *server) error {
	t.arguments["project"] = jsonschema.Schema{
		Description: "The project's absolute path, or its slug. Default: the project that the client has open.",
	}
	input, err := inputSchema[In](t.arguments)
	if err != nil {
		return err
	}
	output, err := jsonschema.For[Out](nil)
	if err != nil {
		return err
	}
	allowMoreKeys(output)

	definition := &mcp.Tool{
		Name:         s.Prefix + "_" + t.name,
		Title:        t.title,
		Description:  s.named(t.description),
		InputSchema:  input.Schema(),
		OutputSchema: output,
		Annotations: &mcp.ToolAnnotations{
			Title:           t.title,
			ReadOnlyHint:    !t.writes,
			IdempotentHint:  !t.writes,
			DestructiveHint: new(false),
			OpenWorldHint:   new(false),
		},
	}
	s.mcp.AddTool(definition, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return t.answer(ctx, s, input, request), nil
	})
	return nil
}

// answer makes every failure a result that the model can read, even a panic.
func (t tool[In, Out]) answer(
	ctx context.Context, s *server, input *jsonschema.Resolved, request *mcp.CallToolRequest,
) (result *mcp.CallToolResult) {
	defer func() {
		if bug := recover(); bug != nil {
			result = failure(fmt.Errorf("handoff has a bug, please report it: %v", bug))
		}
	}()

	var in In
	if err := decode(input, request.Params.Arguments, &in); err != nil {
		return failure(err)
	}

	// One server may outlive many projects, so each call finds its own.
	meta := metaOf(request)
	workspace, err := handoff.OpenForClient(handoff.ClientOptions{
		Project:      in.project(),
		Default:      s.Project,
		OpenFolders:  func() ([]string, error) { return roots(ctx, request) },
		OtherFolders: slices.Collect(maps.Keys(meta.Turn.Workspaces)),
	})
	if errors.Is(err, errNeedRoots) {
		return askForRoots()
	}
	if err != nil {
		return failure(s.explain(err))
	}

	c := call{server: s, workspace: workspace, meta: meta, caller: cmp.Or(request.ClientInfo(), &mcp.Implementation{})}
	out, err := t.run(c, ctx, in)
	if err != nil {
		return failure(s.explain(err))
	}
	return success(out, c.caller)
}
