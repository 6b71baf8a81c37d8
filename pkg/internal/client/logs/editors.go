package logs

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/client"
)

// This file knows what VS Code and the editors that are built on it have in common.

// vscodeBuilds are the folders of VS Code's builds among the applications' settings.
var vscodeBuilds = []string{"Code", "Code - Insiders", "Code - OSS", "VSCodium"}

func applicationsFolder(home string) string { return client.Application("").Path(home) }

// inUserFolders returns each pattern below the user folder of each editor.
func inUserFolders(editors []string, patterns ...string) (all []string) {
	for _, editor := range editors {
		for _, pattern := range patterns {
			all = append(all, editor+"/User/"+pattern)
		}
	}
	return all
}

// openedFolder returns the folder that one of an editor's folders in workspaceStorage is about. Of a
// workspace with several, it is the one that holds the workspace's file.
func openedFolder(storage string) string {
	workspace := readJSON(filepath.Join(storage, "workspace.json"))
	if file := pathOfURI(workspace.Get("workspace").Str); file != "" {
		return filepath.Dir(file)
	}
	return pathOfURI(workspace.Get("folder").Str)
}

// pathOfURI returns the path of a file URI, or "" for any other.
func pathOfURI(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" {
		return ""
	}
	return pathOfURIPath(parsed.Path)
}

// pathOfURIPath drops the slash that a URI has before a drive.
func pathOfURIPath(path string) string {
	if rest := strings.TrimPrefix(path, "/"); filepath.VolumeName(rest) != "" {
		path = rest
	}
	return filepath.FromSlash(path)
}

// readJSON returns the value in a file that accompanies a log, or none if that cannot be read.
func readJSON(path string) gjson.Result {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > MaxLine {
		return gjson.Result{}
	}
	data, _ := os.ReadFile(path)
	return gjson.Parse(trim(string(data)))
}
