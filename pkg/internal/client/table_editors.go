package client

import (
	"runtime"
	"slices"
)

// This file has the rows of clients that are editors, or started out in one.

func cursor() Client {
	dir := Folder{Default: ".cursor"}
	const logs = "*/agent-transcripts/"
	return Client{
		Name:       "cursor",
		Title:      "Cursor",
		Aliases:    []string{"cursor-vscode", "cursor-agent"},
		Markers:    []string{"CURSOR_AGENT"},
		SessionVar: "CURSOR_CONVERSATION_ID",
		Command:    "cursor-agent",
		Dir:        dir,
		Logs: Logs{
			Folder:   dir.In("projects"),
			Others:   []Folder{{Var: "CURSOR_DATA_DIR", Below: "projects"}},
			Patterns: []string{logs + "*/*.jsonl", logs + "*.jsonl", logs + "*.txt"},
			ByID:     logs + "{id}/{id}.jsonl",
		},
		EditorLogs: inEditors([]string{"Cursor"}, "globalStorage/state.vscdb"),
		Skills:     Skills{Place: sharedSkills, Invoke: "/%s"},
		MCP: MCP{
			Place:          dir.inBoth("mcp.json"),
			Key:            "mcpServers",
			Extra:          map[string]any{"type": "stdio"},
			ProjectListVar: "WORKSPACE_FOLDER_PATHS",
		},
		Hooks: Hooks{
			Place:      dir.inBoth("hooks.json"),
			Shape:      Flat,
			Start:      "sessionStart",
			Save:       []string{"stop", "preCompact"},
			Unmetered:  true,
			ProjectVar: "CURSOR_PROJECT_DIR",
			Reply:      HookReply{Shape: ReplySnakeCase, ContextOnlyAtStart: true, MessageOnlyBeforeCompaction: true},
		},
	}
}

// windsurf keeps its settings under the name Devin, as the product is now called.
func windsurf() Client {
	dir := configOrAppData("devin")
	return Client{
		Name:         "windsurf",
		Title:        "Windsurf",
		Aliases:      []string{"devin"},
		NameParts:    []string{"windsurf"},
		NamePrefixes: []string{"devin"},
		Command:      "devin",
		Launch:       Launch{Args: []string{"--"}},
		Dir:          dir,
		Skills:       Skills{Place: sharedSkills, Invoke: "/%[1]s (in Cascade, @%[1]s)"},
		MCP: MCP{
			Place: Place{User: dir.In("mcp_config.json"), Project: ".devin/mcp_config.json"},
			Older: Folder{Default: ".codeium/windsurf/mcp_config.json"},
			Key:   "mcpServers",
		},
		// It runs the hooks in Claude Code's settings.
		Hooks: Hooks{ProjectVar: "DEVIN_PROJECT_DIR"},
	}
}

func antigravity() Client {
	gemini := Folder{Default: ".gemini"}
	dir := gemini.In("antigravity-cli")
	servers := Place{User: gemini.In("config/mcp_config.json"), Project: ".agents/mcp_config.json"}
	return Client{
		Name:      "antigravity",
		Title:     "Antigravity",
		Aliases:   []string{"agy"},
		NameParts: []string{"antigravity"},
		Markers:   []string{"ANTIGRAVITY_AGENT"},
		Command:   "agy",
		Launch:    Launch{Args: []string{"--prompt-interactive"}},
		Dir:       dir,
		Skills: Skills{
			Place:  Place{User: dir.In("skills"), Project: sharedSkillsDir},
			Beside: []Folder{gemini.In("antigravity/skills"), gemini.In("config/skills")},
			Invoke: `"use the %s skill"`,
		},
		MCP: MCP{Place: servers, Key: "mcpServers"},
		Choices: []Choice{{
			Places: []Place{servers, {User: gemini.In("antigravity/mcp_config.json")}},
			Until:  gemini.In("config/.migrated"),
		}},
	}
}

func vsCode() Client {
	dir := Application("Code/User")
	const chats = "workspaceStorage/*/chatSessions/*"
	return Client{
		Name:         "vscode",
		Title:        "VS Code",
		Aliases:      []string{"vs code", "github_copilot_vscode_agent"},
		NamePrefixes: []string{"visual studio code"},
		Markers:      []string{"COPILOT_AGENT"},
		Command:      "code",
		Launch:       Launch{Args: []string{"chat"}},
		Dir:          dir,
		Logs:         inEditors(vsCodeBuilds, chats+".jsonl", chats+".json"),
		Skills:       Skills{Place: sharedSkills, Invoke: "/%s"},
		MCP: MCP{
			Place:     Place{User: dir.In("mcp.json"), Project: ".vscode/mcp.json"},
			Overrides: []Folder{portableVSCode.In("user-data/User/mcp.json"), vsCodeData.In("Code/User/mcp.json")},
			Key:       "servers",
			Extra:     map[string]any{"type": "stdio"},
		},
		ProjectNote: trustNote,
	}
}

func zed() Client {
	dir := configOrAppData("zed")
	var older Folder
	if runtime.GOOS == "darwin" {
		// It ignores XDG_CONFIG_HOME there, which earlier releases of handoff followed.
		older = dir.In("settings.json")
		dir.Var = ""
	}
	return Client{
		Name:   "zed",
		Title:  "Zed",
		Dir:    dir,
		Skills: Skills{Place: sharedSkills, Invoke: "/%s"},
		MCP: MCP{
			Place: Place{User: dir.In("settings.json"), Project: ".zed/settings.json"},
			Older: older,
			Key:   "context_servers",
		},
		ProjectNote: trustNote,
	}
}

func kiro() Client {
	dir := Folder{Default: ".kiro", Var: "KIRO_HOME"}
	return Client{
		Name:    "kiro",
		Title:   "Kiro",
		Aliases: []string{"kiro-cli"},
		Command: "kiro-cli",
		Launch:  Launch{Args: []string{"chat"}},
		Dir:     Folder{Default: dir.Default},
		Skills:  Skills{Place: dir.inBoth("skills"), Invoke: `"use the %s skill"`},
		MCP:     MCP{Place: dir.inBoth("settings/mcp.json"), Key: "mcpServers"},
		// Its CLI was Amazon Q's, and takes a project's rules, agents and servers from one folder.
		Choices: []Choice{{Places: []Place{{Project: ".kiro"}, {Project: ".amazonq"}}, Unlike: true}},
	}
}

// vsCodeBuilds are the folders of VS Code's builds among the applications' settings.
var vsCodeBuilds = []string{"Code", "Code - Insiders", "Code - OSS", "VSCodium"}

// These take the place of the applications' settings for VS Code and the editors that are made from it.
var portableVSCode, vsCodeData = Folder{Var: "VSCODE_PORTABLE"}, Folder{Var: "VSCODE_APPDATA"}

// inEditors returns the logs that match the patterns below the user folder of each editor. A portable one has a
// folder of its own.
func inEditors(editors []string, patterns ...string) Logs {
	logs := Logs{Folder: Application(""), Others: []Folder{portableVSCode, vsCodeData}}
	for _, editor := range append(slices.Clip(editors), "user-data") {
		for _, pattern := range patterns {
			logs.Patterns = append(logs.Patterns, editor+"/User/"+pattern)
		}
	}
	return logs
}

func cline() Client {
	dir := Folder{Default: ".cline", Var: "CLINE_DIR"}
	const panel, history = "tasks/*/ui_messages.json", "tasks/*/api_conversation_history.json"
	const extension = "globalStorage/saoudrizwan.claude-dev/"
	editors := append([]string{"Cursor", "Windsurf"}, vsCodeBuilds...)
	return Client{
		Name:    "cline",
		Title:   "Cline",
		Aliases: []string{"@cline/core"},
		Markers: []string{"CLINE_WRAPPER_PATH"},
		Command: "cline",
		// Given a prompt, it approves every tool unless it is told not to.
		Launch: Launch{Args: []string{"-i", "--auto-approve", "false"}},
		Dir:    dir,
		Logs: Logs{
			Folder: dir.In("data"),
			Others: []Folder{{Var: "CLINE_SESSION_DATA_DIR"}, {Var: "CLINE_DATA_DIR"}},
			// The second is for the folder that holds only sessions.
			Patterns: []string{"sessions/*/*.messages.json", "*/*.messages.json", panel, history},
		},
		EditorLogs: inEditors(editors, extension+panel, extension+history),
		Skills:     Skills{Place: sharedSkills, Invoke: "/%s"},
		MCP: MCP{
			Place: Place{User: dir.In("data/settings/cline_mcp_settings.json")},
			Overrides: []Folder{
				{Var: "CLINE_MCP_SETTINGS_PATH"},
				{Var: "CLINE_DATA_DIR", Below: "settings/cline_mcp_settings.json"},
			},
			Key:   "mcpServers",
			Under: "transport",
			Extra: map[string]any{"type": "stdio"},
		},
	}
}
