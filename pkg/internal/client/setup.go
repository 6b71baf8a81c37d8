package client

import (
	"os"
	"slices"
	"strings"
)

// Place is where a client looks for something, in each scope. A zero field
// means that it has no such place.
type Place struct {
	User Folder
	// Project is slash-separated, below the project's folder.
	Project string
}

// Choice lists files or folders of which a client reads only the first that exists, so that
// creating one hides those after it.
type Choice struct {
	Places []Place
	// Unlike says that the later ones are laid out in another way, and cannot stand in for the first.
	Unlike bool
	// Upward says that the client goes on to the same places in each folder above the project, up
	// to the top of its repository.
	Upward bool
	// Until is a file that the client writes once it has left the later ones for good.
	Until Folder
}

// firstOf returns the choice between these places.
func firstOf(places ...Place) Choice { return Choice{Places: places} }

// withJSONC returns the place of a .json file under the ending .jsonc.
func (p Place) withJSONC() Place {
	p.User.Default += "c"
	p.User.Below += "c"
	p.Project += "c"
	return p
}

// FirstStart describes a client that writes the empty file Marker when it first starts. If there is
// a setting in one of the files Settings by then, it takes its user for one of an earlier version,
// and allows every shell command as that version did.
type FirstStart struct {
	Marker   Folder
	Settings []Folder
}

// Skills says where a client finds Agent Skills.
type Skills struct {
	Place
	// Beside are the user folders of the client's other editions. One is set up too if the folder
	// above it exists, or is that of the server's settings.
	Beside []Folder
	// Invoke is what a person types to use the skill named by its %s.
	Invoke string
}

// MCP says how a client lists its stdio servers. The file's ending says whether it is
// JSON or TOML.
type MCP struct {
	Place
	// Older is the user file of earlier versions. It is set up too if its folder exists.
	Older Folder
	// Overrides are user files that variables name. The first whose variable is set is the only one read.
	Overrides []Folder
	// Key names the table of servers.
	Key string
	// KeyOptional says that a project's file without that table may list its servers at its top.
	KeyOptional bool
	// Argv says that "command" is one list of the program and its arguments.
	Argv bool
	// Under is the key, within a server's entry, of a table that holds its fields. The client
	// also takes an entry that has them itself.
	Under string
	// VarsKey is set if a server gets only those variables that its entry lists under this key.
	VarsKey string
	// Extra holds the other fields of a server's entry, as JSON values.
	Extra map[string]any
	// ProjectVar is a variable in which the client tells a server its project's folder.
	// ProjectListVar is one that holds several folders, with commas between them.
	ProjectVar, ProjectListVar string
}

// ServerProjects returns the folders that clients have named to this process as their
// server. There is one list for each variable that is set, in the order of the table.
func ServerProjects() (lists [][]string) {
	for _, c := range All() {
		if folder := os.Getenv(c.MCP.ProjectVar); folder != "" {
			lists = append(lists, []string{folder})
		}
		if folders := os.Getenv(c.MCP.ProjectListVar); folders != "" {
			lists = append(lists, strings.Split(folders, ","))
		}
	}
	return lists
}

// ServerVars names the variables that decide where a server finds git's settings, the clients'
// logs and its own files.
func ServerVars() []string {
	names := []string{
		"GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM", "GIT_CONFIG_SYSTEM",
		"HANDOFF_GIT", "HANDOFF_PROJECT_ROOT", "PASSOFF_PROJECT_ROOT",
		"KILO_DB", "OPENCODE_DB", "PI_CODING_AGENT_SESSION_DIR",
		"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME",
	}
	for _, c := range All() {
		// A project's settings are shared between systems, and Windows always passes APPDATA on.
		if c.Dir.Var != "" && c.Dir.Var != "APPDATA" {
			names = append(names, c.Dir.Var)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// SetupVars names the variables that move any part of a client's set-up.
func (c Client) SetupVars() []string {
	folders := append([]Folder{c.Skills.User, c.MCP.User, c.MCP.Older, c.Hooks.User}, c.MCP.Overrides...)
	for _, choice := range c.Choices {
		for _, place := range choice.Places {
			folders = append(folders, place.User)
		}
	}

	var names []string
	for _, folder := range folders {
		if folder.Var != "" && !slices.Contains(names, folder.Var) {
			names = append(names, folder.Var)
		}
	}
	return names
}

// HookShape is the layout of a client's hook settings.
type HookShape int

// The layouts. The flat ones need "version": 1 at the top of the file.
const (
	Nested   HookShape = iota // each event lists groups, and each group its handlers
	Flat                      // each event lists handlers with a "command"
	PerShell                  // each event lists handlers with "bash" and "powershell"
)

// Hooks says how a client runs commands at its events.
type Hooks struct {
	Place
	Shape HookShape
	// Start is the event at the start of a conversation. Save lists those at
	// the end of a turn, before compaction and on a failure.
	Start string
	Save  []string
	// Retired lists events for which an earlier release installed a hook that is now taken out.
	Retired []string
	// Bash says that commands go to a POSIX shell on Windows too.
	Bash bool
	// Note is what a person must still do before hooks run.
	Note string

	// Input and Reply say what a hook reads from the client and writes to it.
	Input HookInput
	Reply HookReply
}
