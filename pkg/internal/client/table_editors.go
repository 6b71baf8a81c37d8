package client

import "runtime"

// This file has the rows of clients that are editors first.

func cursor() Client {
	dir := Folder{Default: ".cursor"}
	return Client{
		Name:       "cursor",
		Title:      "Cursor",
		Aliases:    []string{"cursor-vscode", "cursor-agent"},
		Markers:    []string{"CURSOR_AGENT"},
		SessionVar: "CURSOR_CONVERSATION_ID",
		Command:    "cursor-agent",
		Dir:        dir,
		Skills:     Skills{Place: sharedSkills, Invoke: "/%s"},
		MCP: MCP{
			Place:          Place{User: dir.In("mcp.json"), Project: ".cursor/mcp.json"},
			Key:            "mcpServers",
			Extra:          map[string]any{"type": "stdio"},
			ProjectListVar: "WORKSPACE_FOLDER_PATHS",
		},
		Hooks: Hooks{
			Place: Place{User: dir.In("hooks.json"), Project: ".cursor/hooks.json"},
			Shape: Flat,
			Start: "sessionStart",
			Save:  []string{"stop", "preCompact"},
			Input: HookInput{
				Signs:      []HookSign{{HasField: "cursor_version"}, {HasField: "workspace_roots"}},
				Rank:       1,
				ProjectVar: "CURSOR_PROJECT_DIR",
			},
			Reply: HookReply{Context: ContextSnakeCase, Message: MessageUser, MessageOnlyBeforeCompaction: true},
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
		Hooks: Hooks{Input: HookInput{
			Signs:      []HookSign{{HasVar: "DEVIN_PROJECT_DIR", LacksField: "cwd"}},
			Rank:       5,
			ProjectVar: "DEVIN_PROJECT_DIR",
		}},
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
	return Client{
		Name:         "vscode",
		Title:        "VS Code",
		Aliases:      []string{"vs code", "github_copilot_vscode_agent"},
		NamePrefixes: []string{"visual studio code"},
		Markers:      []string{"COPILOT_AGENT"},
		Dir:          dir,
		Skills:       Skills{Place: sharedSkills, Invoke: "/%s"},
		MCP: MCP{
			Place: Place{User: dir.In("mcp.json"), Project: ".vscode/mcp.json"},
			Key:   "servers",
			Extra: map[string]any{"type": "stdio"},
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
		Launch:  Launch{None: true},
		Dir:     Folder{Default: dir.Default},
		Skills:  Skills{Place: Place{User: dir.In("skills"), Project: ".kiro/skills"}, Invoke: `"use the %s skill"`},
		MCP: MCP{
			Place: Place{User: dir.In("settings/mcp.json"), Project: ".kiro/settings/mcp.json"},
			Key:   "mcpServers",
		},
		// Its CLI was Amazon Q's, and takes a project's rules, agents and servers from one folder.
		Choices: []Choice{{Places: []Place{{Project: ".kiro"}, {Project: ".amazonq"}}, Unlike: true}},
	}
}
