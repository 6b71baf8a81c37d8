package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/lists"
)

const (
	// statelessProtocol is the first version in which a server cannot send requests.
	statelessProtocol = "2026-07-28"
	rootsKey          = "roots"
	rootsTimeout      = 3 * time.Second
)

// errNeedRoots says to answer with askForRoots, upon which the client calls again.
var errNeedRoots = errors.New("the client's roots are needed")

//nolint:staticcheck // roots are deprecated, but they are what editors offer
func askForRoots() *mcp.CallToolResult {
	return &mcp.CallToolResult{
		InputRequests: mcp.InputRequestMap{rootsKey: &mcp.ListRootsParams{}},
		RequestState:  rootsKey,
	}
}

// roots returns the folders that the client has open, if it tells.
//
//nolint:staticcheck // roots are deprecated, but they are what editors offer
func roots(ctx context.Context, request *mcp.CallToolRequest) (folders []string, err error) {
	if capabilities := request.ClientCapabilities(); capabilities == nil || capabilities.RootsV2 == nil {
		return nil, nil
	}

	answer, _ := request.Params.InputResponses[rootsKey].(*mcp.ListRootsResult)
	if request.ProtocolVersion() < statelessProtocol {
		ctx, cancel := context.WithTimeout(ctx, rootsTimeout)
		defer cancel()
		// If the client does not answer, the other clues remain.
		answer, _ = request.Session.ListRoots(ctx, nil)
	} else if answer == nil && request.Params.RequestState == "" {
		return nil, errNeedRoots
	}
	if answer == nil {
		return nil, nil
	}

	return lists.Map(answer.Roots, func(root *mcp.Root) string { return folderOf(root.URI) }), nil
}

// folderOf returns the local path of a file URI. Some clients do not escape theirs,
// and some send a bare path.
func folderOf(uri string) string {
	path, isFile := strings.CutPrefix(uri, "file://")
	if !isFile {
		return uri
	}
	path = strings.TrimPrefix(path, "localhost")
	if plain, err := url.PathUnescape(path); err == nil {
		path = plain
	}
	return path
}

// requestMeta is what clients add to a call beyond the protocol. Codex sends all of it.
type requestMeta struct {
	// ThreadID names the conversation.
	ThreadID string `json:"threadId"`
	Turn     struct {
		Model string `json:"model"`
		// Workspaces has the folders of the conversation as its keys.
		Workspaces map[string]json.RawMessage `json:"workspaces"`
	} `json:"x-codex-turn-metadata"`
}

// metaOf leaves empty whatever is missing, or is of another type.
func metaOf(request *mcp.CallToolRequest) (meta requestMeta) {
	data, _ := json.Marshal(request.Params.Meta)
	_ = json.Unmarshal(data, &meta)
	return meta
}

// agent says who calls. The model's own word counts only for its name, and only if the
// client does not give that.
func (c call) agent(model string) handoff.Agent {
	model = cmp.Or(c.meta.Turn.Model, model)
	return handoff.Agent{Name: c.caller.Name, Version: c.caller.Version, Model: model, Handshake: true}
}
