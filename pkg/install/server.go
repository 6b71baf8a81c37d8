package install

import (
	"maps"
	"slices"

	"github.com/handoff/handoff/pkg/internal/agent"
	"github.com/handoff/handoff/pkg/internal/settings"
)

// serverName is the server's name in every client, and the binary's on PATH.
const serverName = "handoff"

// serverArgv returns the command line of the entry under our name, if that
// entry runs a handoff binary, whoever wrote it.
func (j *job) serverArgv(doc *settings.Doc, c agent.Client) []string {
	var argv []string
	for _, key := range []string{"command", "args"} {
		value, _ := doc.Get(c.MCP.Key, serverName, key)
		words, isList := value.([]any)
		if !isList {
			words = []any{value}
		}
		for _, word := range words {
			if text, ok := word.(string); ok {
				argv = append(argv, text)
			}
		}
	}
	if !slices.Contains(argv, "serve") || !j.isOurs(argv[0]) {
		return nil
	}
	return argv
}

func (j *job) serverState(doc *settings.Doc, c agent.Client) State {
	_, present := doc.Get(c.MCP.Key, serverName)
	switch argv := j.serverArgv(doc, c); {
	case !present:
		return Missing
	case argv == nil:
		return Foreign
	case argv[0] != j.program():
		return Outdated
	}
	return Current
}

func foreignServer(p *place, remedy string) error {
	return blocked("server-foreign", "%s has another server named %q, so it is left alone; %s it and keeps a backup", p.path, serverName, remedy)
}

// addServer changes only the program in an entry of ours, so what the user
// added to it stays.
func (j *job) addServer(doc *settings.Doc, c agent.Client) error {
	path := []string{c.MCP.Key, serverName}
	switch j.serverState(doc, c) {
	case Current:
		return nil
	case Outdated:
		path = append(path, "command")
		if _, isList := doc.Get(append(path, "0")...); isList {
			path = append(path, "0")
		}
		return doc.Set(path, j.program())
	}
	entry := map[string]any{"command": j.program(), "args": []any{"serve"}}
	if c.MCP.Argv {
		entry = map[string]any{"command": []any{j.program(), "serve"}}
	}
	maps.Copy(entry, c.MCP.Extra)
	return doc.Set(path, entry)
}

// removeServer deletes our entry, or puts back the one in the file backup.
func removeServer(doc *settings.Doc, c agent.Client, backup string) error {
	if exists(backup) {
		f, err := readSettings(&place{path: backup, real: backup})
		if err != nil {
			return err
		}
		if entry, ok := f.doc.Get(c.MCP.Key, serverName); ok {
			return doc.Set([]string{c.MCP.Key, serverName}, entry)
		}
	}
	return doc.Delete(c.MCP.Key, serverName)
}
