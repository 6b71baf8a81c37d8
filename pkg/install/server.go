package install

import (
	"bytes"
	"maps"
	"slices"

	"github.com/handoff/handoff/pkg/install/internal/settings"
	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

const (
	// serverName is the server's name in every client, and the binary's on PATH.
	serverName = "handoff"
	// serveCommand is the binary's argument that starts the server.
	serveCommand = "serve"
)

// server is the entry under our name in one client's settings, whoever wrote it. It may be missing.
type server struct {
	client.MCP
	doc   *settings.Doc
	setup *setup
}

// entry returns the server's path within the settings.
func (s server) entry() []string {
	if s.KeyOptional && !s.doc.Has(s.Key) && hasBareServers(s.doc) {
		return []string{serverName}
	}
	return []string{s.Key, serverName}
}

// field returns the path of a field that says how the server is run.
func (s server) field(name string) []string {
	if inner := subPath(s.entry(), s.Under); s.Under != "" && s.doc.Has(inner...) {
		return subPath(inner, name)
	}
	return subPath(s.entry(), name)
}

// texts returns the strings in a field that is one string or a list.
func (s server) texts(name string) []string {
	var texts []string
	for _, item := range append([]any{s.doc.Get(s.field(name)...)}, s.doc.List(s.field(name)...)...) {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// ourCommand returns the handoff binary whose server the entry runs, or "" if it runs anything else.
func (s server) ourCommand() string {
	argv := append(s.texts("command"), s.texts("args")...)
	if !slices.Contains(argv, serveCommand) || !s.setup.isProgram(argv[0]) {
		return ""
	}
	return argv[0]
}

func (s server) isInstalled() bool { return s.ourCommand() != "" }

// isAlone reports whether the table of servers has our entry and no other.
func (s server) isAlone() bool { return s.isInstalled() && len(s.doc.Table(s.Key)) == 1 }

// missingVars lists the variables that the entry should have the client pass on, and does not.
func (s server) missingVars() []any {
	isMissing := func(name string) bool { return s.VarsKey != "" && !slices.Contains(s.texts(s.VarsKey), name) }
	return lists.Map(lists.Filter(client.ServerVars(), isMissing), func(name string) any { return name })
}

// state returns [Missing], [Foreign], [Outdated] or [Current].
func (s server) state() State {
	switch {
	case !s.doc.Has(s.entry()...):
		return Missing
	case !s.isInstalled():
		return Foreign
	case s.ourCommand() != s.setup.command() || len(s.missingVars()) > 0:
		return Outdated
	default:
		return Current
	}
}

// add replaces a foreign entry. In one of ours it changes only the program, and adds variables.
func (s server) add() {
	switch s.state() {
	case Missing, Foreign:
		s.doc.Set(s.entry(), s.newEntry())
	case Outdated:
		command := s.field("command")
		if firstItem := subPath(command, "0"); s.doc.Has(firstItem...) {
			command = firstItem
		}
		s.doc.Set(command, s.setup.command())
	}

	if missing := s.missingVars(); len(missing) > 0 {
		vars := s.field(s.VarsKey)
		s.doc.Set(vars, slices.Concat(s.doc.List(vars...), missing))
	}
}

func (s server) newEntry() map[string]any {
	entry := map[string]any{"command": s.setup.command(), "args": []any{serveCommand}}
	if s.Argv {
		entry = map[string]any{"command": []any{s.setup.command(), serveCommand}}
	}
	maps.Copy(entry, s.Extra)
	if s.Under != "" {
		return map[string]any{s.Under: entry}
	}
	return entry
}

func (s server) remove(original *settings.Doc) {
	s.doc.Delete(s.entry()...)
	deleteIfEmptyAndOurs(s.doc, original, s.Key)
}

// deleteIfEmptyAndOurs deletes the table or list at path if it is empty and the
// original document did not have it.
func deleteIfEmptyAndOurs(doc, original *settings.Doc, path ...string) {
	if !original.Has(path...) && doc.IsEmpty(path...) {
		doc.Delete(path...)
	}
}

// subPath returns a copy of path with one more key.
func subPath(path []string, key string) []string { return append(slices.Clone(path), key) }

// A bare server is one at the top of a file, outside any table of servers. A client with
// [client.MCP.KeyOptional] reads those only while the file has no such table, so a table hides them.

func hasBareServers(doc *settings.Doc) bool {
	for key := range doc.Table() {
		if doc.Has(key, "command") || doc.Has(key, "url") {
			return true
		}
	}
	return false
}

// bareReader returns the use of a client, in the run or not, that would read the file's bare
// servers if it were not for a table that we added and that holds only our entry.
func (f settingsFile) bareReader() (use, bool) {
	for _, c := range client.All() {
		if !c.MCP.KeyOptional || f.setup.Scope != Project || !hasBareServers(f.doc) {
			continue
		}
		own := findPlace(f.setup.places(c), f.realPath)
		hadTable := bytes.Contains(f.receipt().Original, []byte(c.MCP.Key))
		tableIsOurs := f.server(c).isAlone() && !hadTable
		if own != nil && (!f.doc.Has(c.MCP.Key) || tableIsOurs) {
			return own.uses[0], true
		}
	}
	return use{}, false
}

// keepBareServers takes out a table of ours that hides a file's bare servers. It narrows the
// place's uses to one that needs no table, and reports the others.
func (s *step) keepBareServers(file settingsFile) {
	reader, ok := file.bareReader()
	if !ok {
		return
	}

	key := reader.client.MCP.Key
	isReader := func(u use) bool { return u.client.Name == reader.client.Name }
	refused := &place{path: s.path, uses: slices.DeleteFunc(slices.Clone(s.uses), isReader)}
	if len(refused.uses) > 0 {
		s.problems = append(s.problems, refused.problem(severityError, message.Refused(codes.SettingsHidden,
			"the server for %s is not set up in %s, where the table %q would hide the other servers from %s; "+
				"move them into that table and try again, or use --scope user",
			refused.uses[0].client.Title, s.path, key, reader.client.Title)))
	}

	if !file.doc.Has(key) {
		s.uses = slices.DeleteFunc(s.uses, func(u use) bool { return !isReader(u) })
		return
	}

	// Our entry moves to the top, where only the reader finds it.
	s.uses = []use{reader}
	s.receipt().Clients = nil
	entry := file.doc.Get(key, serverName)
	file.doc.Delete(key)
	if !file.doc.Has(serverName) {
		file.doc.Set([]string{serverName}, entry)
	}
}
