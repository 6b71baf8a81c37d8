package agent

import "runtime"

// All returns the table of clients.
func All() []Client {
	var (
		claude    = Folder{Default: ".claude", Var: "CLAUDE_CONFIG_DIR"}
		codex     = Folder{Default: ".codex", Var: "CODEX_HOME"}
		cursor    = Folder{Default: ".cursor"}
		devin     = Folder{Default: ".config/devin", Var: "XDG_CONFIG_HOME", Below: "devin"}
		gemini    = Folder{Default: ".gemini", Var: "GEMINI_CLI_HOME", Below: ".gemini"}
		opencode  = Folder{Default: ".config/opencode", Var: "XDG_CONFIG_HOME", Below: "opencode"}
		pi        = Folder{Default: ".pi/agent", Var: "PI_CODING_AGENT_DIR"}
		copilot   = Folder{Default: ".copilot", Var: "COPILOT_HOME"}
		openhands = Folder{Default: ".openhands", Var: "OPENHANDS_PERSISTENCE_DIR"}
	)
	if runtime.GOOS == "windows" {
		devin = Folder{Default: "AppData/Roaming/devin", Var: "APPDATA", Below: "devin"}
	}
	// All but Claude Code read one folder of skills, and list a second copy twice.
	const agents = ".agents/skills"
	shared := Place{Folder{Default: agents}, agents}
	const trust = "It reads a project's settings only once you trust the folder."
	return []Client{
		{
			Name: "claude-code", Title: "Claude Code", Aliases: []string{"claude", "claude code"},
			Markers: []string{"CLAUDECODE"}, AIAgent: "claude-code", SessionVar: "CLAUDE_CODE_SESSION_ID",
			Command: "claude",
			Dir:     claude,
			Skills:  Skills{Place{claude.In("skills"), ".claude/skills"}, "/%s"},
			MCP: MCP{
				Place: Place{Folder{".claude.json", claude.Var, ".claude.json"}, ".mcp.json"},
				Key:   "mcpServers", Extra: map[string]any{"type": "stdio"},
			},
			Hooks: Hooks{
				Place: Place{claude.In("settings.json"), ".claude/settings.json"},
				Start: "SessionStart", Save: []string{"Stop", "PreCompact", "StopFailure"}, Bash: true,
			},
			StrictJSON: true, ProjectNote: "It asks once before it starts a project's MCP server.",
		},
		{
			Name: "codex", Title: "Codex", Aliases: []string{"codex-mcp-client", "codex-cli"},
			Markers:    []string{"CODEX_THREAD_ID", "CODEX_VERSION", "CODEX_CI", "CODEX_SANDBOX_NETWORK_DISABLED"},
			SessionVar: "CODEX_THREAD_ID", VersionVar: "CODEX_VERSION",
			Command: "codex",
			Dir:     codex,
			Skills:  Skills{shared, "$%s"},
			MCP:     MCP{Place: Place{codex.In("config.toml"), ".codex/config.toml"}, Key: "mcp_servers"},
			Hooks: Hooks{
				Place: Place{codex.In("hooks.json"), ".codex/hooks.json"},
				Start: "SessionStart", Save: []string{"Stop", "PreCompact"},
				Note: "Codex skips new or changed hooks until you trust them: start `codex` once and accept.",
			},
			ProjectNote: trust,
		},
		{
			Name: "cursor", Title: "Cursor", Aliases: []string{"cursor-vscode", "cursor-agent"},
			Markers: []string{"CURSOR_AGENT"}, SessionVar: "CURSOR_CONVERSATION_ID",
			Command: "cursor-agent",
			Dir:     cursor,
			Skills:  Skills{shared, "/%s"},
			MCP:     MCP{Place: Place{cursor.In("mcp.json"), ".cursor/mcp.json"}, Key: "mcpServers", Extra: map[string]any{"type": "stdio"}},
			Hooks: Hooks{
				Place: Place{cursor.In("hooks.json"), ".cursor/hooks.json"}, Shape: Flat,
				Start: "sessionStart", Save: []string{"stop", "preCompact"},
			},
		},
		{
			Name: "windsurf", Title: "Windsurf", Aliases: []string{"devin"},
			AIAgent: "devin",
			Dir:     devin,
			Skills:  Skills{shared, "/%[1]s (in Cascade, @%[1]s)"},
			MCP: MCP{
				Place: Place{devin.In("mcp_config.json"), ".devin/mcp_config.json"},
				Older: Folder{Default: ".codeium/windsurf/mcp_config.json"}, Key: "mcpServers",
			},
		},
		{
			Name: "gemini-cli", Title: "Gemini CLI", Aliases: []string{"gemini", "gemini-cli-mcp-client"},
			Markers: []string{"GEMINI_CLI"},
			Command: "gemini", PromptFlag: "--prompt-interactive",
			Dir:    gemini,
			Skills: Skills{Place{Folder{agents, gemini.Var, agents}, agents}, "\"use the %s skill\""},
			MCP:    MCP{Place: Place{gemini.In("settings.json"), ".gemini/settings.json"}, Key: "mcpServers"},
			Hooks: Hooks{
				Place: Place{gemini.In("settings.json"), ".gemini/settings.json"},
				Start: "SessionStart", Save: []string{"AfterAgent", "PreCompress"},
			},
			ProjectNote: trust,
		},
		{
			Name: "opencode", Title: "OpenCode",
			Markers: []string{"OPENCODE"},
			Command: "opencode", PromptFlag: "--prompt",
			Dir:    opencode,
			Skills: Skills{shared, "/%s"},
			MCP: MCP{
				Place: Place{opencode.In("opencode.json"), "opencode.json"}, JSONC: true,
				Key: "mcp", Argv: true, Extra: map[string]any{"type": "local"},
			},
		},
		{
			Name: "pi", Title: "pi",
			Markers: []string{"PI_CODING_AGENT"}, AIAgent: "pi", SessionVar: "PI_SESSION_ID", ModelVar: "PI_MODEL",
			Command:     "pi",
			Dir:         pi,
			Skills:      Skills{shared, "/skill:%s"},
			MCP:         MCP{Place: Place{pi.In("mcp.json"), ".pi/mcp.json"}, Key: "mcpServers", Extra: map[string]any{"exposure": "direct"}},
			ProjectNote: trust,
		},
		{
			Name: "copilot-cli", Title: "Copilot CLI", Aliases: []string{"copilot", "github-copilot"},
			Markers: []string{"COPILOT_CLI"}, SessionVar: "COPILOT_AGENT_SESSION_ID",
			Command: "copilot", PromptFlag: "--interactive",
			Dir:    copilot,
			Skills: Skills{Place{Folder{agents, copilot.Var, "skills"}, agents}, "/%s"},
			MCP: MCP{
				Place: Place{copilot.In("mcp-config.json"), ".mcp.json"},
				Key:   "mcpServers", Extra: map[string]any{"type": "stdio", "tools": []any{"*"}},
			},
			Hooks: Hooks{
				Place: Place{copilot.In("hooks/handoff.json"), ".github/hooks/handoff.json"}, Shape: PerShell,
				Start: "sessionStart", Save: []string{"agentStop", "preCompact", "errorOccurred"},
			},
			ProjectNote: trust,
		},
		{
			Name: "openhands", Title: "OpenHands",
			Command: "openhands", PromptFlag: "--task",
			Dir:    openhands,
			Skills: Skills{shared, "\"use the %s skill\""},
			MCP:    MCP{Place: Place{User: openhands.In("mcp.json")}, Key: "mcpServers"},
		},
	}
}
