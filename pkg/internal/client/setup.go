package client

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/lists"
)

// Place is where a client looks for something, in each scope. A zero field
// means that it has no such place.
type Place struct {
	User Folder
	// Project is slash-separated, below the project's folder.
	Project string
}

// inBoth returns the place of a file or folder inside a folder that a project has too, under the same name.
func (f Folder) inBoth(name string) Place {
	return Place{User: f.In(name), Project: path.Join(f.Default, name)}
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
func ServerProjects() (named [][]string) {
	for _, c := range table() {
		if folder := os.Getenv(c.MCP.ProjectVar); folder != "" {
			named = append(named, []string{folder})
		}
		if folders := os.Getenv(c.MCP.ProjectListVar); folders != "" {
			named = append(named, strings.Split(folders, ","))
		}
	}
	return named
}

// ServerVars names the variables that decide where a server finds git's settings, the clients'
// logs and its own files.
func ServerVars() []string {
	names := []string{
		"GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM", "GIT_CONFIG_SYSTEM",
		"HANDOFF_GIT", "HANDOFF_PROJECT_ROOT", "PASSOFF_PROJECT_ROOT", "XDG_CONFIG_HOME", "XDG_STATE_HOME",
	}
	for _, c := range table() {
		names = append(names, c.Dir.Var, c.Logs.Folder.Var, c.Logs.FileVar)
		names = append(names, lists.Map(c.Logs.Others, func(folder Folder) string { return folder.Var })...)
	}

	// A project's settings are shared between systems, and Windows always passes APPDATA on.
	return lists.Filter(lists.SortedSet(names), func(name string) bool { return name != "" && name != "APPDATA" })
}

// SetupVars names the variables that move any part of a client's set-up.
func (c Client) SetupVars() []string {
	folders := append([]Folder{c.Skills.User, c.MCP.User, c.MCP.Older, c.Hooks.User}, c.MCP.Overrides...)
	for _, choice := range c.Choices {
		for _, place := range choice.Places {
			folders = append(folders, place.User)
		}
	}

	names := lists.Map(folders, func(folder Folder) string { return folder.Var })
	return slices.DeleteFunc(lists.AppendNew(nil, names...), func(name string) bool { return name == "" })
}

// HookShape is the layout of a client's hook settings.
type HookShape int

// The layouts. The flat ones need "version": 1 at the top of the file.
const (
	Nested    HookShape = iota // each event lists groups, and each group its handlers
	Flat                       // each event lists handlers with a "command"
	PerShell                   // each event lists handlers with "bash" and "powershell"
	Extension                  // the place is the folder of an extension that runs the hooks
)

// StatusLineEvent is our name for a run of the status line's command.
const StatusLineEvent = "StatusLine"

// Hooks says how a client runs commands at its events.
type Hooks struct {
	Place
	Shape HookShape
	// Start is the event at the start of a conversation. Save lists the others: at a prompt, after a tool,
	// at the end of a turn, before compaction and on a failure.
	Start string
	Save  []string
	// Matchers narrow events that would otherwise fire for nothing.
	Matchers map[string]string
	// Overlays are files that list events at their top. Each of those takes the place of the same in Place.
	Overlays []Place
	// StatusLine says that only the command of the status line is told of the quota.
	StatusLine bool
	// Unmetered says that a hook cannot learn in time how full the context is.
	Unmetered bool
	// Bash says that commands go to a POSIX shell on Windows too.
	Bash bool
	// Note is what a person must still do before hooks run.
	Note string

	// ProjectVar names the variable that holds the project's folder when a hook's input does not.
	ProjectVar string
	// Reply says what the client does with a hook's output.
	Reply HookReply
}

// HookReply says what a client does with a hook's output. The zero value is
// Claude Code's way, which most clients follow.
type HookReply struct {
	Shape ReplyShape
	// MessageOnlyBeforeCompaction says that a message shows at no other event.
	MessageOnlyBeforeCompaction bool
	// ContextOnlyAtStart says that text reaches the agent at no other event, and DeafAfterClear that it does not
	// at the start of a cleared conversation.
	ContextOnlyAtStart, DeafAfterClear bool
	// GoesOnFromContext says that such text makes the agent go on at the end of a turn. Others need a block.
	GoesOnFromContext bool
	// CompactsUnannounced says that only its log tells of a compaction that the user has not asked for, and
	// StartsAfterCompaction that it runs the start hook after each.
	CompactsUnannounced, StartsAfterCompaction bool
	// LastChance is a share of the context, and LastTokens a number of free tokens, that leave just enough
	// room for a handoff before the client compacts. Either may be 0.
	LastChance, LastTokens float64
	// Window is a size in tokens within which it may keep a larger context, unless WindowVar gives another.
	Window    float64
	WindowVar string
	// StartsTwice says that the client runs the start hook of another client's settings beside its own.
	StartsTwice bool
}

// ReplyShape is the JSON in which a client takes text for its agent to read, and text to show to its user.
type ReplyShape int

// The shapes, each with its text for the agent and for the user.
const (
	ReplyNested    ReplyShape = iota // {"hookSpecificOutput": {"additionalContext": TEXT}}, {"systemMessage": TEXT}
	ReplySnakeCase                   // {"additional_context": TEXT}, {"user_message": TEXT}
	ReplyCamelCase                   // {"additionalContext": TEXT}, {"type": "progress", "message": TEXT}
)
