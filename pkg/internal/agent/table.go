package agent

import "runtime"

// All returns the table of clients.
//
// Claude Code must stay first. Its editor extensions set its marker in people's
// own terminals, so any other marker is better evidence, and [Detect] prefers
// the later row.
func All() []Client {
	return []Client{
		claudeCode(),
		codex(),
		cursor(),
		windsurf(),
		geminiCLI(),
		openCode(),
		pi(),
		copilotCLI(),
		openHands(),
	}
}

// unsupportedClients count only where no row of [All] fits.
var unsupportedClients = []unsupportedClient{
	{name: "vscode", alias: "visual studio code", marker: "COPILOT_AGENT", aiAgent: "github_copilot_vscode_agent"},
}

// sharedSkillsDir is the folder of skills that all but Claude Code read. A
// second copy in a client's own folder would make it list each skill twice.
const sharedSkillsDir = ".agents/skills"

var sharedSkills = Place{User: Folder{Default: sharedSkillsDir}, Project: sharedSkillsDir}

const trustNote = "It reads a project's settings only once you trust the folder."

func claudeCode() Client {
	dir := Folder{Default: ".claude", Var: "CLAUDE_CONFIG_DIR"}
	servers := Folder{Default: ".claude.json", Var: dir.Var, Below: ".claude.json"}
	return Client{
		Name:       "claude-code",
		Title:      "Claude Code",
		Aliases:    []string{"claude", "claude code"},
		Markers:    []string{"CLAUDECODE"},
		AIAgent:    "claude-code",
		SessionVar: "CLAUDE_CODE_SESSION_ID",
		Command:    "claude",
		Dir:        dir,
		Skills:     Skills{Place: Place{User: dir.In("skills"), Project: ".claude/skills"}, Invoke: "/%s"},
		MCP: MCP{
			Place:      Place{User: servers, Project: ".mcp.json"},
			Key:        "mcpServers",
			Extra:      map[string]any{"type": "stdio"},
			ProjectVar: "CLAUDE_PROJECT_DIR",
		},
		Hooks: Hooks{
			Place: Place{User: dir.In("settings.json"), Project: ".claude/settings.json"},
			Start: "SessionStart",
			Save:  []string{"Stop", "PreCompact", "StopFailure"},
			Bash:  true,
			Input: HookInput{Default: true},
		},
		StrictJSON:  true,
		ProjectNote: "It asks once before it starts a project's MCP server.",
	}
}

func codex() Client {
	dir := Folder{Default: ".codex", Var: "CODEX_HOME"}
	return Client{
		Name:       "codex",
		Title:      "Codex",
		Aliases:    []string{"codex-mcp-client", "codex-cli"},
		Markers:    []string{"CODEX_THREAD_ID", "CODEX_VERSION", "CODEX_CI", "CODEX_SANDBOX_NETWORK_DISABLED"},
		SessionVar: "CODEX_THREAD_ID",
		VersionVar: "CODEX_VERSION",
		Command:    "codex",
		Dir:        dir,
		Skills:     Skills{Place: sharedSkills, Invoke: "$%s"},
		MCP: MCP{
			Place: Place{User: dir.In("config.toml"), Project: ".codex/config.toml"},
			Key:   "mcp_servers",
		},
		Hooks: Hooks{
			Place: Place{User: dir.In("hooks.json"), Project: ".codex/hooks.json"},
			Start: "SessionStart",
			Save:  []string{"Stop", "PreCompact"},
			Note:  "Codex skips new or changed hooks until you trust them: start `codex` once and accept.",
			Input: HookInput{
				Signs: []HookSign{{LogPrefix: "rollout-"}, {HasField: "turn_id"}},
				Rank:  3,
			},
			Reply: HookReply{SkillPrefix: "$"},
		},
		Results:     Results{ShowsBoth: true},
		ProjectNote: trustNote,
	}
}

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
				Signs:            []HookSign{{HasField: "cursor_version"}, {HasField: "workspace_roots"}},
				Rank:             1,
				ProjectVar:       "CURSOR_PROJECT_DIR",
				SlashBeforeDrive: true,
			},
			Reply: HookReply{Context: ContextSnakeCase, Message: MessageUser, MessageOnlyBeforeCompaction: true},
		},
	}
}

// windsurf keeps its settings under the name Devin, as the product is now called.
func windsurf() Client {
	dir := Folder{Default: ".config/devin", Var: "XDG_CONFIG_HOME", Below: "devin"}
	if runtime.GOOS == "windows" {
		dir = Folder{Default: "AppData/Roaming/devin", Var: "APPDATA", Below: "devin"}
	}
	return Client{
		Name:         "windsurf",
		Title:        "Windsurf",
		Aliases:      []string{"devin"},
		NameParts:    []string{"windsurf"},
		NamePrefixes: []string{"devin"},
		AIAgent:      "devin",
		Dir:          dir,
		Skills:       Skills{Place: sharedSkills, Invoke: "/%[1]s (in Cascade, @%[1]s)"},
		MCP: MCP{
			Place: Place{User: dir.In("mcp_config.json"), Project: ".devin/mcp_config.json"},
			Older: Folder{Default: ".codeium/windsurf/mcp_config.json"},
			Key:   "mcpServers",
		},
	}
}

func geminiCLI() Client {
	dir := Folder{Default: ".gemini", Var: "GEMINI_CLI_HOME", Below: ".gemini"}
	skills := Folder{Default: sharedSkillsDir, Var: dir.Var, Below: sharedSkillsDir}
	settings := Place{User: dir.In("settings.json"), Project: ".gemini/settings.json"}
	return Client{
		Name:       "gemini-cli",
		Title:      "Gemini CLI",
		Aliases:    []string{"gemini", "gemini-cli-mcp-client"},
		Markers:    []string{"GEMINI_CLI"},
		Command:    "gemini",
		PromptFlag: "--prompt-interactive",
		Dir:        dir,
		Skills:     Skills{Place: Place{User: skills, Project: sharedSkillsDir}, Invoke: `"use the %s skill"`},
		MCP:        MCP{Place: settings, Key: "mcpServers"},
		Hooks: Hooks{
			Place: settings,
			Start: "SessionStart",
			Save:  []string{"AfterAgent", "PreCompress"},
			Input: HookInput{
				Signs: []HookSign{{LogPrefix: "session-"}, {Event: "AfterAgent"}, {Event: "PreCompress"}},
				Rank:  4,
			},
		},
		ProjectNote: trustNote,
	}
}

func openCode() Client {
	dir := Folder{Default: ".config/opencode", Var: "XDG_CONFIG_HOME", Below: "opencode"}
	return Client{
		Name:       "opencode",
		Title:      "OpenCode",
		Markers:    []string{"OPENCODE"},
		Command:    "opencode",
		PromptFlag: "--prompt",
		Dir:        dir,
		Skills:     Skills{Place: sharedSkills, Invoke: "/%s"},
		MCP: MCP{
			Place: Place{User: dir.In("opencode.json"), Project: "opencode.json"},
			JSONC: true,
			Key:   "mcp",
			Argv:  true,
			Extra: map[string]any{"type": "local"},
		},
	}
}

func pi() Client {
	dir := Folder{Default: ".pi/agent", Var: "PI_CODING_AGENT_DIR"}
	return Client{
		Name:       "pi",
		Title:      "pi",
		Markers:    []string{"PI_CODING_AGENT"},
		AIAgent:    "pi",
		SessionVar: "PI_SESSION_ID",
		ModelVar:   "PI_MODEL",
		Command:    "pi",
		Dir:        dir,
		Skills:     Skills{Place: sharedSkills, Invoke: "/skill:%s"},
		MCP: MCP{
			Place: Place{User: dir.In("mcp.json"), Project: ".pi/mcp.json"},
			Key:   "mcpServers",
			Extra: map[string]any{"exposure": "direct"},
		},
		ProjectNote: trustNote,
	}
}

func copilotCLI() Client {
	dir := Folder{Default: ".copilot", Var: "COPILOT_HOME"}
	skills := Folder{Default: sharedSkillsDir, Var: dir.Var, Below: "skills"}
	return Client{
		Name:       "copilot-cli",
		Title:      "Copilot CLI",
		Aliases:    []string{"copilot", "github-copilot"},
		Markers:    []string{"COPILOT_CLI"},
		SessionVar: "COPILOT_AGENT_SESSION_ID",
		Command:    "copilot",
		PromptFlag: "--interactive",
		Dir:        dir,
		Skills:     Skills{Place: Place{User: skills, Project: sharedSkillsDir}, Invoke: "/%s"},
		MCP: MCP{
			Place: Place{User: dir.In("mcp-config.json"), Project: ".mcp.json"},
			Key:   "mcpServers",
			Extra: map[string]any{"type": "stdio", "tools": []any{"*"}},
		},
		Hooks: Hooks{
			Place: Place{User: dir.In("hooks/handoff.json"), Project: ".github/hooks/handoff.json"},
			Shape: PerShell,
			Start: "sessionStart",
			Save:  []string{"agentStop", "preCompact", "errorOccurred"},
			Input: HookInput{
				Signs: []HookSign{{HasField: "sessionId", LacksField: "hookEventName"}, {LogName: "events.jsonl"}},
				Rank:  2,
				// When it runs a hook from Claude Code's settings, it uses that client's field names.
				KnownBySession: true,
			},
			Reply: HookReply{Context: ContextCamelCase, Message: MessageProgress},
		},
		ProjectNote: trustNote,
	}
}

func openHands() Client {
	dir := Folder{Default: ".openhands", Var: "OPENHANDS_PERSISTENCE_DIR"}
	return Client{
		Name:       "openhands",
		Title:      "OpenHands",
		Command:    "openhands",
		PromptFlag: "--task",
		Dir:        dir,
		Skills:     Skills{Place: sharedSkills, Invoke: `"use the %s skill"`},
		MCP:        MCP{Place: Place{User: dir.In("mcp.json")}, Key: "mcpServers"},
	}
}
