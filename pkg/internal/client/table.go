package client

import (
	"slices"
	"sync"
)

// All returns the table of clients. The caller may reorder it, but not change the lists and maps in a row.
func All() []Client { return slices.Clone(table()) }

// table is built once, as one call looks clients up many times.
//
// Claude Code must stay first. Its editor extensions set its marker in people's
// own terminals, so any other marker is better evidence, and [Detect] prefers
// the later row.
var table = sync.OnceValue(func() []Client {
	return []Client{
		claudeCode(), codex(), cursor(), windsurf(), geminiCLI(), openCode(), pi(), copilotCLI(), openHands(),
		antigravity(), vsCode(), zed(), qwenCode(), kilo(), kimi(), droid(), cline(), amp(), kiro(),
	}
})

// sharedSkillsDir is the folder of skills that most clients read. A
// second copy in a client's own folder would make it list each skill twice.
const sharedSkillsDir = ".agents/skills"

var sharedSkills = Place{User: Folder{Default: sharedSkillsDir}, Project: sharedSkillsDir}

// dataFolder holds the data of the programs that follow the XDG convention on every system.
var dataFolder = Folder{Default: ".local/share", Var: "XDG_DATA_HOME"}

const trustNote = "It reads a project's settings only once you trust the folder."

func claudeCode() Client {
	dir := Folder{Default: ".claude", Var: "CLAUDE_CONFIG_DIR"}
	servers := Folder{Default: ".claude.json", Var: dir.Var, Below: ".claude.json"}
	settings := dir.inBoth("settings.json")
	return Client{
		Name:       "claude-code",
		Title:      "Claude Code",
		Aliases:    []string{"claude", "claude code"},
		Markers:    []string{"CLAUDECODE"},
		SessionVar: "CLAUDE_CODE_SESSION_ID",
		Command:    "claude",
		Dir:        dir,
		Logs:       Logs{Folder: dir.In("projects"), Patterns: []string{"*/*.jsonl"}, ByID: "*/{id}.jsonl"},
		Skills:     Skills{Place: dir.inBoth("skills"), Invoke: "/%s"},
		MCP: MCP{
			Place:      Place{User: servers, Project: ".mcp.json"},
			Key:        "mcpServers",
			Extra:      map[string]any{"type": "stdio"},
			ProjectVar: "CLAUDE_PROJECT_DIR",
		},
		Hooks: Hooks{
			Place:      settings,
			Start:      "SessionStart",
			Save:       []string{"Stop", "PreCompact", "StopFailure", "PostToolUse", "UserPromptSubmit"},
			StatusLine: true,
			Bash:       true,
			ProjectVar: "CLAUDE_PROJECT_DIR",
			Reply: HookReply{
				GoesOnFromContext:     true,
				StartsAfterCompaction: true,
				LastTokens:            45_000,
				Window:                400_000,
				WindowVar:             "CLAUDE_CODE_AUTO_COMPACT_WINDOW",
			},
		},
		Choices:     []Choice{firstOf(Place{User: dir.In(".config.json")}, Place{User: servers})},
		Plugins:     settings,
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
		Logs: Logs{
			Folder: dir,
			Patterns: []string{
				"sessions/*/*/*/rollout-*.jsonl", "sessions/*/*/*/rollout-*.jsonl.zst",
				"archived_sessions/rollout-*.jsonl", "archived_sessions/rollout-*.jsonl.zst",
			},
			ByID: "sessions/*/*/*/rollout-*-{id}*.jsonl",
		},
		Skills: Skills{Place: sharedSkills, Invoke: "$%s"},
		MCP:    MCP{Place: dir.inBoth("config.toml"), Key: "mcp_servers", VarsKey: "env_vars"},
		Hooks: Hooks{
			Place: dir.inBoth("hooks.json"),
			Start: "SessionStart",
			Save:  []string{"Stop", "PreCompact", "PostToolUse"},
			Note:  "Codex skips new or changed hooks until you trust them: start `codex` once and accept.",
			Reply: HookReply{StartsAfterCompaction: true},
		},
		ShowsBothResults: true,
		ProjectNote:      trustNote,
	}
}

func geminiCLI() Client {
	const inSandbox = ".cache/.gemini/tmp" // that of macOS
	dir := Folder{Default: ".gemini", Var: "GEMINI_CLI_HOME", Below: ".gemini"}
	skills := Folder{Default: sharedSkillsDir, Var: dir.Var, Below: sharedSkillsDir}
	settings := dir.inBoth("settings.json")
	return Client{
		Name:    "gemini-cli",
		Title:   "Gemini CLI",
		Aliases: []string{"gemini", "gemini-cli-mcp-client"},
		Markers: []string{"GEMINI_CLI"},
		Command: "gemini",
		Launch:  Launch{Args: []string{"--prompt-interactive"}},
		Guest:   "antigravity",
		Dir:     dir,
		Logs: Logs{
			Folder:   dir.In("tmp"),
			Others:   []Folder{{Default: inSandbox, Var: dir.Var, Below: inSandbox}},
			Patterns: []string{"*/chats/session-*.jsonl", "*/chats/session-*.json"},
		},
		Skills: Skills{Place: Place{User: skills, Project: sharedSkillsDir}, Invoke: `"use the %s skill"`},
		MCP:    MCP{Place: settings, Key: "mcpServers"},
		Hooks: Hooks{
			Place: settings,
			Start: "SessionStart",
			Save:  []string{"AfterAgent", "BeforeAgent", "AfterTool", "PreCompress"},
			// PreCompress also comes before each request to the model, whether or not anything is compressed.
			Matchers: map[string]string{"PreCompress": "manual"},
			Reply:    HookReply{DeafAfterClear: true, CompactsUnannounced: true, LastChance: 0.425},
		},
		ProjectNote: trustNote,
	}
}

func openCode() Client {
	dir := configFolder("opencode")
	settings := Place{User: dir.In("opencode.json"), Project: "opencode.json"}
	return Client{
		Name:       "opencode",
		Title:      "OpenCode",
		Markers:    []string{"OPENCODE", "OPENCODE_SESSION_ID"},
		SessionVar: "OPENCODE_SESSION_ID",
		Command:    "opencode",
		Launch:     Launch{Args: []string{"--prompt"}},
		Dir:        dir,
		Logs:       Logs{Folder: dataFolder.In("opencode"), Patterns: []string{"opencode*.db"}, FileVar: "OPENCODE_DB"},
		Skills:     Skills{Place: sharedSkills, Invoke: "@%[1]s (in OpenCode 1, /%[1]s)"},
		MCP: MCP{
			Place: settings,
			Key:   "mcp",
			Argv:  true,
			Extra: map[string]any{"type": "local"},
		},
		// It merges the two, and an entry in the first wins.
		Choices: []Choice{firstOf(settings.withJSONC(), settings)},
	}
}

func pi() Client {
	dir := Folder{Default: ".pi/agent", Var: "PI_CODING_AGENT_DIR"}
	return Client{
		Name:       "pi",
		Title:      "pi",
		Markers:    []string{"PI_CODING_AGENT"},
		SessionVar: "PI_SESSION_ID",
		ModelVar:   "PI_MODEL",
		Command:    "pi",
		Dir:        dir,
		Logs: Logs{
			Folder:     dir.In("sessions"),
			Patterns:   []string{"*/*.jsonl", "*.jsonl"},
			ByID:       "*/*_{id}.jsonl",
			Others:     []Folder{{Var: "PI_CODING_AGENT_SESSION_DIR"}},
			CurrentVar: "PI_SESSION_FILE",
		},
		Skills: Skills{Place: sharedSkills, Invoke: "/skill:%s"},
		MCP: MCP{
			Place: Place{User: dir.In("mcp.json"), Project: ".pi/mcp.json"},
			Key:   "mcpServers",
			Extra: map[string]any{"exposure": "direct"},
		},
		Hooks: Hooks{
			Place: Place{User: dir.In("extensions/handoff"), Project: ".pi/extensions/handoff"},
			Shape: Extension,
			Start: "SessionStart",
			Reply: HookReply{GoesOnFromContext: true, LastTokens: 24_000},
		},
		ProjectNote: trustNote,
	}
}

func copilotCLI() Client {
	dir := Folder{Default: ".copilot", Var: "COPILOT_HOME"}
	skills := Folder{Default: sharedSkillsDir, Var: dir.Var, Below: "skills"}
	servers := Place{User: dir.In("mcp-config.json"), Project: ".mcp.json"}

	// Unless COPILOT_HOME is set, it moves from the older folder what the usual one lacks.
	usual := Folder{Default: dir.Default}
	older := Folder{Var: "XDG_CONFIG_HOME", Below: dir.Default}
	return Client{
		Name:       "copilot-cli",
		Title:      "Copilot CLI",
		Aliases:    []string{"copilot", "github-copilot"},
		Markers:    []string{"COPILOT_CLI"},
		Mimics:     "vscode",
		SessionVar: "COPILOT_AGENT_SESSION_ID",
		Command:    "copilot",
		Launch:     Launch{Args: []string{"--interactive"}},
		Dir:        dir,
		Logs: Logs{
			Folder:      dir.In("session-state"),
			Patterns:    []string{"*/events.jsonl"},
			ByID:        "{id}/events.jsonl",
			WrittenLate: true,
		},
		Skills: Skills{Place: Place{User: skills, Project: sharedSkillsDir}, Invoke: "/%s"},
		MCP: MCP{
			Place:       servers,
			Key:         "mcpServers",
			KeyOptional: true,
			Extra:       map[string]any{"type": "stdio", "tools": []any{"*"}},
		},
		Hooks: Hooks{
			Place: Place{User: dir.In("hooks/handoff.json"), Project: ".github/hooks/handoff.json"},
			Shape: PerShell,
			Start: "sessionStart",
			Save:  []string{"agentStop", "preCompact", "errorOccurred", "postToolUse", "userPromptSubmitted"},
			Reply: HookReply{Shape: ReplyCamelCase, StartsTwice: true, LastChance: 0.7},
		},
		Choices: []Choice{
			firstOf(servers, Place{User: dir.In("mcp-config"), Project: ".github/mcp.json"}),
			firstOf(Place{User: usual.In("mcp-config.json")}, Place{User: older.In("mcp-config")}),
			firstOf(Place{User: usual.In("hooks")}, Place{User: older.In("hooks")}),
		},
		ProjectNote: trustNote,
	}
}

func openHands() Client {
	dir := Folder{Default: ".openhands", Var: "OPENHANDS_PERSISTENCE_DIR"}
	return Client{
		Name:    "openhands",
		Title:   "OpenHands",
		Command: "openhands",
		Launch:  Launch{Args: []string{"--task"}},
		Dir:     dir,
		Skills:  Skills{Place: sharedSkills, Invoke: `"use the %s skill"`},
		MCP:     MCP{Place: Place{User: dir.In("mcp.json")}, Key: "mcpServers"},
	}
}

func qwenCode() Client {
	dir := Folder{Default: ".qwen", Var: "QWEN_HOME"}
	settings := dir.inBoth("settings.json")
	return Client{
		Name:    "qwen-code",
		Title:   "Qwen Code",
		Aliases: []string{"qwen"},
		// Its handshake ends with the server's name.
		NamePrefixes: []string{"qwen-cli-mcp-client"},
		Markers:      []string{"QWEN_CODE"},
		SessionVar:   "QWEN_CODE_SESSION_ID",
		VersionVar:   "QWEN_CODE_STARTUP_VERSION",
		ModelVar:     "QWEN_CODE_MODEL",
		Command:      "qwen",
		Launch:       Launch{Args: []string{"--prompt-interactive"}},
		Dir:          dir,
		Logs: Logs{
			Folder:   dir.In("projects"),
			Others:   []Folder{{Var: "QWEN_RUNTIME_DIR", Below: "projects"}},
			Patterns: []string{"*/chats/*.jsonl"},
			ByID:     "*/chats/{id}.jsonl",
		},
		Skills: Skills{Place: sharedSkills, Invoke: "/%s"},
		MCP:    MCP{Place: settings, Key: "mcpServers"},
		Hooks: Hooks{
			Place: settings,
			Start: "SessionStart",
			Save:  []string{"Stop", "PreCompact", "StopFailure", "PostToolUse"},
			Reply: HookReply{StartsAfterCompaction: true, LastTokens: 45_000},
		},
		ProjectNote: trustNote,
	}
}

func kilo() Client {
	dir := configFolder("kilo")
	servers := openCode().MCP
	servers.Place = Place{User: dir.In("kilo.json"), Project: "kilo.json"}
	return Client{
		Name:       "kilo",
		Title:      "Kilo",
		Aliases:    []string{"kilocode", "kilo code"},
		Markers:    []string{"KILO"},
		Mimics:     "opencode",
		VersionVar: "KILOCODE_VERSION",
		Command:    "kilo",
		Launch:     Launch{Args: []string{"--prompt"}},
		Dir:        dir,
		Logs:       Logs{Folder: dataFolder.In("kilo"), Patterns: []string{"kilo*.db"}, FileVar: "KILO_DB"},
		Skills:     Skills{Place: sharedSkills, Invoke: "/%s"},
		MCP:        servers,
		Choices:    []Choice{firstOf(servers.withJSONC(), servers.Place)},
		FirstStart: FirstStart{
			Marker: dir.In(".bash-permission-migrated"),
			Settings: []Folder{
				dir.In("config"), dir.In("config.json"),
				dir.In("kilo.json"), dir.In("kilo.jsonc"),
				dir.In("opencode.json"), dir.In("opencode.jsonc"),
			},
		},
	}
}

func kimi() Client {
	dir := Folder{Default: ".kimi-code", Var: "KIMI_CODE_HOME"}
	return Client{
		Name:    "kimi",
		Title:   "Kimi Code",
		Aliases: []string{"kimi-code", "kimi-cli"},
		Command: "kimi",
		// It takes a prompt only in a run in which it approves every tool itself.
		Launch: Launch{None: true},
		Dir:    dir,
		Logs:   Logs{Folder: dir.In("sessions"), Patterns: []string{"*/*/agents/main/wire.jsonl"}},
		Skills: Skills{Place: sharedSkills, Invoke: "/skill:%s"},
		MCP:    MCP{Place: dir.inBoth("mcp.json"), Key: "mcpServers"},
	}
}

func droid() Client {
	dir := Folder{Default: ".factory", Var: "FACTORY_HOME_OVERRIDE", Below: ".factory"}
	skills := Folder{Default: sharedSkillsDir, Var: dir.Var, Below: sharedSkillsDir}
	return Client{
		Name:    "droid",
		Title:   "Droid",
		Aliases: []string{"factory", "factory-cli"},
		Markers: []string{"FACTORY_DISABLE_SETTINGS_PERSISTENCE"},
		Command: "droid",
		Dir:     dir,
		Logs:    Logs{Folder: dir.In("sessions"), Patterns: []string{"*/*.jsonl", "*.jsonl"}},
		Skills:  Skills{Place: Place{User: skills, Project: sharedSkillsDir}, Invoke: "/%s"},
		MCP:     MCP{Place: dir.inBoth("mcp.json"), Key: "mcpServers", Extra: map[string]any{"type": "stdio"}},
		Hooks: Hooks{
			Place:     dir.inBoth("settings.json"),
			Overlays:  []Place{dir.inBoth("hooks.json"), dir.inBoth("hooks/hooks.json")},
			Start:     "SessionStart",
			Save:      []string{"Stop", "PreCompact", "UserPromptSubmit"},
			Unmetered: true,
		},
	}
}

func amp() Client {
	dir := configFolder("amp")
	settings := Place{User: dir.In("settings.json"), Project: ".amp/settings.json"}
	return Client{
		Name:       "amp",
		Title:      "Amp",
		Aliases:    []string{"amp-mcp-client"},
		Markers:    []string{"AMP_CURRENT_THREAD_ID"},
		Mimics:     "claude-code",
		SessionVar: "AMP_CURRENT_THREAD_ID",
		Command:    "amp",
		Launch:     Launch{OnStdin: true},
		Dir:        dir,
		Skills: Skills{
			Place:  Place{User: Folder{Default: ".config/agents/skills"}, Project: sharedSkillsDir},
			Invoke: `"use the %s skill"`,
		},
		MCP: MCP{
			Place:     settings,
			Overrides: []Folder{{Var: "AMP_SETTINGS_FILE"}},
			Key:       "amp.mcpServers",
		},
		Choices: []Choice{{Places: []Place{settings, settings.withJSONC()}, Upward: true}},
	}
}
