package install

import (
	"maps"
	"slices"

	"github.com/handoff/handoff/pkg/install/internal/settings"
	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/protocol/codes"
)

const (
	// serverName is the server's name in every client, and the binary's on PATH.
	serverName = "handoff"
	// serveCommand is the binary's argument that starts the server.
	serveCommand = "serve"
)

// serverEntry returns the path, within a client's settings, of the entry under our name.
func serverEntry(doc *settings.Doc, c client.Client) []string {
	if c.MCP.KeyOptional && !doc.Has(c.MCP.Key) && hasBareServers(doc) {
		return []string{serverName}
	}
	return []string{c.MCP.Key, serverName}
}

// serverField returns the path of a field that says how the server under our name is run.
func serverField(doc *settings.Doc, c client.Client, name string) []string {
	entry := serverEntry(doc, c)
	if inner := subPath(entry, c.MCP.Under); c.MCP.Under != "" && doc.Has(inner...) {
		entry = inner
	}
	return subPath(entry, name)
}

// passedVars returns the variables that the entry under our name has the client pass on, followed
// by those that it lacks. complete says that it lacks none.
func passedVars(doc *settings.Doc, c client.Client) (vars []any, complete bool) {
	if c.MCP.VarsKey == "" {
		return nil, true
	}
	value, _ := doc.Get(serverField(doc, c, c.MCP.VarsKey)...)
	vars, _ = value.([]any)
	listed := stringsIn(value)
	complete = true
	for _, name := range client.ServerVars() {
		if !slices.Contains(listed, name) {
			vars = append(vars, name)
			complete = false
		}
	}
	return vars, complete
}

// serverProgram returns the program that the entry under our name runs. ours is
// false unless that entry runs a handoff binary's server, whoever wrote it.
func (j *job) serverProgram(doc *settings.Doc, c client.Client) (program string, ours bool) {
	command, _ := doc.Get(serverField(doc, c, "command")...)
	args, _ := doc.Get(serverField(doc, c, "args")...)
	argv := append(stringsIn(command), stringsIn(args)...)

	if !slices.Contains(argv, serveCommand) || !j.isOurProgram(argv[0]) {
		return "", false
	}
	return argv[0], true
}

// stringsIn returns the strings in a value that is one string or a list.
func stringsIn(value any) []string {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}

	var texts []string
	for _, item := range items {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// serverState returns [Missing], [Foreign], [Outdated] or [Current].
func (j *job) serverState(doc *settings.Doc, c client.Client) State {
	if !doc.Has(serverEntry(doc, c)...) {
		return Missing
	}

	program, ours := j.serverProgram(doc, c)
	_, hasVars := passedVars(doc, c)
	switch {
	case !ours:
		return Foreign
	case program != j.program() || !hasVars:
		return Outdated
	default:
		return Current
	}
}

// foreignServer returns the error for another server under our name. remedy
// names the flag or command and what it does, as in "--force replaces".
func foreignServer(p *place, remedy string) error {
	return placeErrorf(codes.ServerForeign,
		"%s has another server named %q, so it is left alone; %s it and keeps a backup", p.path, serverName, remedy)
}

// addServer writes our entry, in place of a foreign one if there is one. In an
// entry of ours it changes only the program and adds variables, so what the user added to it stays.
func (j *job) addServer(doc *settings.Doc, c client.Client) error {
	var err error
	switch j.serverState(doc, c) {
	case Current:
		return nil
	case Outdated:
		err = doc.Set(programField(doc, c), j.program())
	default:
		err = doc.Set(serverEntry(doc, c), j.newServerEntry(c))
	}

	vars, complete := passedVars(doc, c)
	if err != nil || complete {
		return err
	}
	return doc.Set(serverField(doc, c, c.MCP.VarsKey), vars)
}

// programField returns the path of the program within the entry under our name:
// its "command", or the first item of that if it is a list.
func programField(doc *settings.Doc, c client.Client) []string {
	command := serverField(doc, c, "command")
	firstItem := subPath(command, "0")
	if doc.Has(firstItem...) {
		return firstItem
	}
	return command
}

func (j *job) newServerEntry(c client.Client) map[string]any {
	entry := map[string]any{"command": j.program(), "args": []any{serveCommand}}
	if c.MCP.Argv {
		entry = map[string]any{"command": []any{j.program(), serveCommand}}
	}
	maps.Copy(entry, c.MCP.Extra)
	if c.MCP.Under != "" {
		return map[string]any{c.MCP.Under: entry}
	}
	return entry
}

// removeServer deletes our entry. If there is a file at backup, the entry that
// ours replaced is taken from there and put back.
func removeServer(doc, original *settings.Doc, c client.Client, backup string) error {
	if !isAbsent(backup) {
		// A backup may be named after a link's target, so its name does not tell its format.
		saved, err := readSettingsAs(doc.Format(), &place{path: backup, realPath: backup})
		if err != nil {
			return err
		}
		if entry, ok := saved.doc.Get(serverEntry(saved.doc, c)...); ok {
			return doc.Set(serverEntry(doc, c), entry)
		}
	}

	if err := doc.Delete(serverEntry(doc, c)...); err != nil {
		return err
	}
	return deleteIfEmptyAndOurs(doc, original, c.MCP.Key)
}
