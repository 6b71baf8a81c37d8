package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/handoff/handoff/pkg/handoff"
)

const (
	// statelessProtocol is the first in which a server cannot send requests.
	statelessProtocol = "2026-07-28"
	rootsKey          = "roots"
	rootsPatience     = 3 * time.Second
)

// errNeedRoots says to answer with askForRoots, upon which the client calls again.
var errNeedRoots = errors.New("the client's roots are needed")

func askForRoots() *mcp.CallToolResult {
	return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{rootsKey: &mcp.ListRootsParams{}}, RequestState: rootsKey} //nolint:staticcheck // deprecated, but what editors offer
}

// open finds a call's workspace. One server may outlive many projects, so
// nothing is remembered.
func (s *server) open(ctx context.Context, request *mcp.CallToolRequest, project string) (*handoff.Workspace, error) {
	opts := handoff.OpenOptions{Dir: s.Project, Project: project, Confined: true}
	if s.Project != "" && project == "" {
		opts.Dir, opts.Project = "", s.Project
	}
	if s.Project != "" || filepath.IsAbs(project) || os.Getenv("HANDOFF_PROJECT_ROOT")+os.Getenv("PASSOFF_PROJECT_ROOT") != "" {
		return handoff.Open(opts)
	}
	folders, err := roots(ctx, request)
	if err != nil {
		return nil, err
	}
	here, hereErr := handoff.Open(handoff.OpenOptions{Confined: true})
	for _, clue := range [][]string{folders, {os.Getenv("CLAUDE_PROJECT_DIR")}, strings.Split(os.Getenv("WORKSPACE_FOLDER_PATHS"), ",")} {
		if found := workspaces(clue); len(found) > 0 {
			return choose(found, here, project)
		}
	}
	if found := workspaces(codexTurn(request).folders()); hereErr != nil && len(found) > 0 {
		return choose(found, nil, project)
	}
	return openFrom("", project)
}

// openFrom refuses the home folder also where a model calls it ".".
func openFrom(dir, project string) (*handoff.Workspace, error) {
	if filepath.Clean(project) == "." {
		project = ""
	}
	return handoff.Open(handoff.OpenOptions{Dir: dir, Project: project, Confined: true})
}

// workspaces returns the projects that folders belong to, each with one of them.
func workspaces(folders []string) map[string]string {
	found := map[string]string{}
	for _, folder := range folders {
		if w, err := openFrom(folder, ""); err == nil && filepath.IsAbs(folder) {
			found[w.Root()] = folder
		}
	}
	return found
}

// choose picks among the client's open projects: the only one, the one that the
// server was started in, or the one that a slug names. It never guesses.
func choose(found map[string]string, here *handoff.Workspace, project string) (*handoff.Workspace, error) {
	names := slices.Sorted(maps.Keys(found))
	for _, root := range names {
		if w, err := openFrom(found[root], project); len(names) == 1 || err == nil && project == w.Slug() {
			return w, err
		}
	}
	if here != nil && found[here.Root()] != "" {
		return openFrom(found[here.Root()], project)
	}
	return nil, fmt.Errorf("several projects are open (%s); give the absolute path of the right one as `project`", strings.Join(names, ", "))
}

// roots returns the folders that the client has open, if it tells.
//
//nolint:staticcheck // deprecated, but what editors offer
func roots(ctx context.Context, request *mcp.CallToolRequest) ([]string, error) {
	if able := request.ClientCapabilities(); able == nil || able.RootsV2 == nil {
		return nil, nil
	}
	list, _ := request.Params.InputResponses[rootsKey].(*mcp.ListRootsResult)
	if request.ProtocolVersion() < statelessProtocol {
		ctx, cancel := context.WithTimeout(ctx, rootsPatience)
		defer cancel()
		list, _ = request.Session.ListRoots(ctx, nil) // the other clues remain
	} else if list == nil && request.Params.RequestState == "" {
		return nil, errNeedRoots
	}
	if list == nil {
		return nil, nil
	}
	var folders []string
	for _, root := range list.Roots {
		folders = append(folders, folderOf(root.URI))
	}
	return folders, nil
}

// folderOf returns the local path of a file URI, or "". Some clients do not
// escape theirs, and some send a bare path.
func folderOf(uri string) string {
	path, isFile := strings.CutPrefix(uri, "file://")
	if !isFile {
		return uri
	}
	path = strings.TrimPrefix(path, "localhost")
	if plain, err := url.PathUnescape(path); err == nil {
		path = plain
	}
	if runtime.GOOS == "windows" {
		path = strings.TrimPrefix(path, "/")
	}
	return filepath.FromSlash(path)
}

// turn is what Codex says with each call: "model", and "workspaces" by path.
type turn map[string]any

func codexTurn(request *mcp.CallToolRequest) turn {
	t, _ := request.Params.Meta["x-codex-turn-metadata"].(map[string]any)
	return t
}

func (t turn) folders() []string {
	byPath, _ := t["workspaces"].(map[string]any)
	return slices.Collect(maps.Keys(byPath))
}

// agent says who calls. The model's own word counts only for its name, and only
// if the client does not give that.
func (c call) agent(model string) handoff.Agent {
	a := handoff.Agent{Model: model, Handshake: true}
	if known, _ := codexTurn(c.request)["model"].(string); known != "" {
		a.Model = known
	}
	if client := c.request.ClientInfo(); client != nil {
		a.Name, a.Version = client.Name, client.Version
	}
	return a
}
