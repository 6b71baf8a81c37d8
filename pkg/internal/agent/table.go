package agent

// All returns the table of clients.
func All() []Client {
	return []Client{
		{
			Name: "claude-code", Title: "Claude Code", Aliases: []string{"claude", "claude code"},
			Markers: []string{"CLAUDECODE"}, AIAgent: "claude-code", SessionVar: "CLAUDE_CODE_SESSION_ID",
			Command: "claude",
			Dir:     Folder{Default: ".claude", Var: "CLAUDE_CONFIG_DIR"},
		},
		{
			Name: "codex", Title: "Codex", Aliases: []string{"codex-mcp-client", "codex-cli"},
			Markers:    []string{"CODEX_THREAD_ID", "CODEX_VERSION", "CODEX_CI", "CODEX_SANDBOX_NETWORK_DISABLED"},
			SessionVar: "CODEX_THREAD_ID", VersionVar: "CODEX_VERSION",
			Command: "codex",
			Dir:     Folder{Default: ".codex", Var: "CODEX_HOME"},
		},
		{
			Name: "cursor", Title: "Cursor", Aliases: []string{"cursor-vscode", "cursor-agent"},
			Markers: []string{"CURSOR_AGENT"}, SessionVar: "CURSOR_CONVERSATION_ID",
			Command: "cursor-agent",
			Dir:     Folder{Default: ".cursor"},
		},
		{
			Name: "windsurf", Title: "Windsurf", Aliases: []string{"devin"},
			AIAgent: "devin",
			Dir:     Folder{Default: ".config/devin", Var: "XDG_CONFIG_HOME", Below: "devin"},
		},
		{
			Name: "gemini-cli", Title: "Gemini CLI", Aliases: []string{"gemini", "gemini-cli-mcp-client"},
			Markers: []string{"GEMINI_CLI"},
			Command: "gemini", PromptFlag: "--prompt-interactive",
			Dir: Folder{Default: ".gemini", Var: "GEMINI_CLI_HOME", Below: ".gemini"},
		},
		{
			Name: "opencode", Title: "OpenCode",
			Markers: []string{"OPENCODE"},
			Command: "opencode", PromptFlag: "--prompt",
			Dir: Folder{Default: ".config/opencode", Var: "XDG_CONFIG_HOME", Below: "opencode"},
		},
		{
			Name: "pi", Title: "pi",
			Markers: []string{"PI_CODING_AGENT"}, AIAgent: "pi", SessionVar: "PI_SESSION_ID", ModelVar: "PI_MODEL",
			Command: "pi",
			Dir:     Folder{Default: ".pi/agent", Var: "PI_CODING_AGENT_DIR"},
		},
		{
			Name: "copilot-cli", Title: "Copilot CLI", Aliases: []string{"copilot", "github-copilot"},
			Markers: []string{"COPILOT_CLI"}, SessionVar: "COPILOT_AGENT_SESSION_ID",
			Command: "copilot", PromptFlag: "--interactive",
			Dir: Folder{Default: ".copilot", Var: "COPILOT_HOME"},
		},
		{
			Name: "openhands", Title: "OpenHands",
			Command: "openhands", PromptFlag: "--task",
			Dir: Folder{Default: ".openhands"},
		},
	}
}
