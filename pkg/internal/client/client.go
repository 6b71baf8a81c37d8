// Package client is the one table of facts about agent clients: their names,
// how they show in the environment, where they keep their files, how they are
// started and how they talk to a hook.
package client

import (
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/handoff/handoff/pkg/internal/lists"
)

// Unknown is the agent's name when nothing tells which one it is.
const Unknown = "unknown"

// MaxResultBytes is the size of the longest result of a tool that each client of the table passes on whole.
const MaxResultBytes = 18_000

// HookPreface starts what our hooks ask of an agent. In a log, it tells that from the user's words.
const HookPreface = "[From the handoff hook, and not from the user] "

// Client is one row of the table. Name, Title, Dir, Skills and MCP are required.
type Client struct {
	// Name is the canonical name, as written in snapshots.
	Name string
	// Title is the name that people know it by.
	Title string
	// Aliases are other names in use, among them that of its MCP handshake.
	Aliases []string
	// NameParts and NamePrefixes are for a client whose builds name themselves
	// in too many ways to list. [Canonical] takes a name that contains one of
	// the parts, or starts with one of the prefixes, for this client's.
	NameParts, NamePrefixes []string

	// Markers are variables that the client sets for the commands it runs.
	Markers []string
	// Mimics names another client whose markers this one sets too.
	Mimics string
	// SessionVar, VersionVar and ModelVar name the variables that hold the
	// conversation's id, the client's version and the model.
	SessionVar, VersionVar, ModelVar string

	// Command is the client's CLI; it is empty for an editor that has none.
	Command string
	// Launch says how the CLI takes a prompt.
	Launch Launch

	// Dir is the client's own folder.
	Dir Folder
	// Guest names another client that keeps its files in Dir.
	Guest string

	// Logs says where it keeps its conversations, and EditorLogs where its editor does, if that differs.
	Logs, EditorLogs Logs

	// Skills, MCP and Hooks say how the client is set up.
	Skills Skills
	MCP    MCP
	Hooks  Hooks
	// Choices list the settings of which the client reads only one.
	Choices []Choice
	// FirstStart is set for a client whose first start depends on whether it has settings.
	FirstStart FirstStart
	// ShowsBothResults says that it may show a tool's text beside the structured content, and counts them together.
	ShowsBothResults bool
	// StrictJSON says that the client ignores a settings file with comments.
	StrictJSON bool
	// Plugins is the settings file that lists the plugins that are enabled.
	Plugins Place
	// ProjectNote is what a person must do before a project's settings count.
	ProjectNote string
}

// Logs says where a client keeps the logs of its conversations, or the databases that hold them.
type Logs struct {
	Folder Folder
	// Patterns match every such file, from Folder on and with slashes. The first is where new logs usually are.
	Patterns []string
	// ByID matches the log of one conversation, whose id takes the place of {id}. It may be empty.
	ByID string
	// Others are further folders that may hold them. One that only a variable gives is likelier than Folder.
	Others []Folder
	// FileVar names a variable that gives one more file. In CurrentVar, the client tells the commands that it
	// runs the path of their log.
	FileVar, CurrentVar string
	// WrittenLate is set if a log is not written until its first tool call has ended.
	WrittenLate bool
}

// Paths returns the folders that may hold logs of the user whose home folder is home, the likeliest first.
func (l Logs) Paths(home string) (paths []string) {
	for _, folder := range l.Others {
		if folder.Default != "" || os.Getenv(folder.Var) != "" {
			paths = append(paths, folder.Path(home))
		}
	}
	return lists.AppendNew(paths, l.Folder.Path(home))
}

// Folder is a folder or a file below the home folder that a variable can move.
type Folder struct {
	// Default is the slash-separated path below the home folder. It is empty for a
	// place that only the variable gives.
	Default string
	// Var, when set in the environment, replaces Default with its value
	// followed by Below.
	Var, Below string
}

// Application returns an application's folder among the settings of the system's user.
func Application(name string) Folder {
	switch runtime.GOOS {
	case "darwin":
		return Folder{Default: "Library/Application Support"}.In(name)
	case "windows":
		return Folder{Default: "AppData/Roaming", Var: "APPDATA"}.In(name)
	default:
		return configFolder(name)
	}
}

// configFolder returns the folder of a program that follows the XDG convention on every system.
func configFolder(name string) Folder {
	return Folder{Default: ".config", Var: "XDG_CONFIG_HOME"}.In(name)
}

// configOrAppData returns the folder of a program that follows the XDG convention, except on Windows.
func configOrAppData(name string) Folder {
	if runtime.GOOS == "windows" {
		return Application(name)
	}
	return configFolder(name)
}

// Path returns where the folder is for the user whose home folder is home.
func (f Folder) Path(home string) string { return f.PathWith(home, os.Getenv) }

// PathWith is [Folder.Path] in the environment that getenv reads.
func (f Folder) PathWith(home string, getenv func(string) string) string {
	if dir := getenv(f.Var); dir != "" {
		return filepath.Join(dir, filepath.FromSlash(f.Below))
	}
	return filepath.Join(home, filepath.FromSlash(f.Default))
}

// In returns the place of a file or folder inside f.
func (f Folder) In(name string) Folder {
	if f.Default != "" {
		f.Default = path.Join(f.Default, name)
	}
	f.Below = path.Join(f.Below, name)
	return f
}

// Lookup finds a client by its name or an alias, in any letter case.
func Lookup(name string) (Client, bool) {
	name = strings.ToLower(strings.TrimSpace(name))
	c := lists.Find(table(), func(c Client) bool { return c.Name == name || slices.Contains(c.Aliases, name) })
	return c, c.Name != ""
}

// Names lists the canonical names in the order of the table.
func Names() []string {
	return lists.Map(table(), func(c Client) string { return c.Name })
}

// Canonical returns the table's name for a client. A name that the table does
// not know is kept, and an empty one is [Unknown].
func Canonical(name string) string {
	name = strings.TrimSpace(name)
	if name == "" {
		return Unknown
	}
	if c, ok := Lookup(name); ok {
		return c.Name
	}

	lower := strings.ToLower(name)
	contains := func(part string) bool { return strings.Contains(lower, part) }
	startsWith := func(prefix string) bool { return strings.HasPrefix(lower, prefix) }
	for _, c := range table() {
		if slices.ContainsFunc(c.NameParts, contains) || slices.ContainsFunc(c.NamePrefixes, startsWith) {
			return c.Name
		}
	}
	return name
}

// NotesName is the folder of the hooks' notes in the state folder.
const NotesName = "notes"

// Identity is what the environment says about the client that runs this process.
type Identity struct {
	Name, Version, Model string
	// Also names other clients whose markers are present. Variables are
	// inherited, so an agent started inside another shows both.
	Also []string
}

// Detect reads the environment. Name is empty when no client shows in it. Of
// several clients that show, it takes the one that is last in the table.
func Detect() Identity {
	name, version := readAIAgent(os.Getenv("AI_AGENT"))
	found := clientsInEnvironment(name)
	if len(found) == 0 {
		return Identity{}
	}

	last := len(found) - 1
	c := found[last]
	id := Identity{Name: c.Name, Version: os.Getenv(c.VersionVar), Model: os.Getenv(c.ModelVar)}
	if id.Version == "" && c.Name == name {
		id.Version = version
	}
	for _, other := range found[:last] {
		id.Also = append(id.Also, other.Name)
	}
	return id
}

// clientsInEnvironment returns the clients that have the name or whose markers are set, the
// likeliest last. A name that the table lacks comes right after the first row.
func clientsInEnvironment(name string) []Client {
	clients := All()
	if _, known := Lookup(name); !known && name != "" {
		clients = slices.Insert(clients, 1, Client{Name: name})
	}

	isSet := func(variable string) bool { return os.Getenv(variable) != "" }
	var found []Client
	var mimicked []string
	for _, c := range clients {
		if c.Name == name || slices.ContainsFunc(c.Markers, isSet) {
			found = append(found, c)
			mimicked = append(mimicked, c.Mimics)
		}
	}
	return slices.DeleteFunc(found, func(c Client) bool { return slices.Contains(mimicked, c.Name) })
}

// readAIAgent returns the canonical name and the version in a value of AI_AGENT, such as "pi",
// "devin@1.2" or "claude-code_2-1-358_agent". A value such as "true" names no client.
func readAIAgent(value string) (name, version string) {
	name = strings.TrimSpace(value)
	if _, err := strconv.ParseBool(name); err == nil || name == "" {
		return "", ""
	}
	if c, ok := Lookup(name); ok {
		return c.Name, ""
	}

	if parts := strings.Split(name, "_"); len(parts) == 3 && strings.ContainsAny(parts[1], "0123456789") {
		name = parts[0]
		version = strings.ReplaceAll(parts[1], "-", ".")
	} else if at := strings.LastIndexAny(name, "@/"); at > 0 {
		name, version = name[:at], name[at+1:]
	}

	// A build may add a word to the client's name, as in "cursor-cli".
	for _, c := range table() {
		if strings.HasPrefix(name, c.Name+"-") || strings.HasPrefix(name, c.Name+"_") {
			return c.Name, version
		}
	}
	return Canonical(name), version
}
