package e2e

import (
	"cmp"
	"slices"
	"strings"
)

// client is how one real client is set up and run.
type client struct {
	name string
	// knownAs is handoff's name for the client, if that is another.
	knownAs string
	// configFile, if the client needs one, is a path below the home folder. config is
	// its content, in which ADDRESS stands for the model's address.
	configFile, config string
	// command runs one headless turn; PROMPT stands for the user's words.
	command []string
	// continueArgs make the command go on with the last conversation.
	continueArgs []string
	// mcp returns the model's replies that call the MCP tool handoff_<tool>.
	mcp func(tool string, input obj) []reply
	// retriesForMinutes says that it does not soon give up at a rate limit.
	retriesForMinutes bool
	// fullContext is a number of tokens that nearly fills the context of the client's model.
	fullContext int
	// shell, write and edit are the model's calls of the client's own tools.
	shell func(command string) reply
	write func(path, content string) reply
	edit  func(path, old, replacement string) reply
}

// agent returns handoff's name for the client.
func (c client) agent() string { return cmp.Or(c.knownAs, c.name) }

// withArgs returns the client with more arguments before the prompt and its flag.
func (c client) withArgs(args ...string) client {
	at := slices.Index(c.command, "PROMPT")
	if c.command[at-1] == "-p" {
		at--
	}
	c.command = slices.Concat(c.command[:at], args, c.command[at:])
	return c
}

// continuing returns the client set to go on with its last conversation.
func (c client) continuing() client { return c.withArgs(c.continueArgs...) }

// clientEnv returns the variables that point the clients at the model, give them
// dummy keys, and stop their updates and telemetry.
func clientEnv(modelURL string) []string {
	return []string{
		"SHELL=/bin/bash", "LANG=C.UTF-8", "npm_config_offline=true",

		"ANTHROPIC_BASE_URL=" + modelURL, "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_AUTOUPDATER=1", "DISABLE_TELEMETRY=1", "CLAUDE_CODE_MAX_RETRIES=0",

		"MOCK_KEY=dummy", // which Codex's configuration names

		"PI_OFFLINE=1", "PI_TELEMETRY=0",

		"GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL=" + modelURL, "GEMINI_CLI_TRUST_WORKSPACE=true",

		"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1",
		"OPENCODE_DISABLE_LSP_DOWNLOAD=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",

		"KILO_DISABLE_AUTOUPDATE=1", "KILO_DISABLE_MODELS_FETCH=1", "KILO_DISABLE_DEFAULT_PLUGINS=1",

		"FACTORY_API_KEY=dummy",

		"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_PROVIDER_TYPE=anthropic",
		"COPILOT_PROVIDER_BASE_URL=" + modelURL, "COPILOT_PROVIDER_API_KEY=dummy", "COPILOT_MODEL=claude-sonnet-4.5",
	}
}

func shellTool(name string) func(command string) reply {
	return func(command string) reply {
		return call(name, obj{"command": command, "description": "Run a command"})
	}
}

func writeTool(name, pathKey, contentKey string) func(path, content string) reply {
	return func(path, content string) reply {
		return call(name, obj{pathKey: path, contentKey: content})
	}
}

func editTool(name, pathKey, oldKey, newKey string) func(path, old, replacement string) reply {
	return func(path, old, replacement string) reply {
		return call(name, obj{pathKey: path, oldKey: old, newKey: replacement})
	}
}

// mcpTools is for a client that offers the server's tools under a prefix.
func mcpTools(prefix string) func(tool string, input obj) []reply {
	return func(tool string, input obj) []reply { return []reply{call(prefix+"handoff_"+tool, input)} }
}

// codexTool is a call of one of Codex's tools, which its model makes from JavaScript.
func codexTool(name, argument string) reply {
	return reply{javaScript: "text(await tools." + name + "(" + argument + "))"}
}

func codexPatch(patch string) reply {
	return codexTool("apply_patch", toJSON("*** Begin Patch\n"+patch+"\n*** End Patch\n"))
}

// codexHandoff is Codex's call of the MCP tool handoff_<tool>.
func codexHandoff(tool string, input obj) reply {
	return codexTool("mcp__handoff__handoff_"+tool, toJSON(input))
}

var claude = client{
	name: "claude-code",
	command: []string{
		"claude", "-p", "PROMPT", "--permission-mode", "acceptEdits",
		"--allowedTools", "Bash", "Write", "Edit", "mcp__handoff",
	},
	continueArgs: []string{"-c"},
	fullContext:  900_000,
	shell:        shellTool("Bash"),
	mcp:          mcpTools("mcp__handoff__"),
	write:        writeTool("Write", "file_path", "content"),
	edit:         editTool("Edit", "file_path", "old_string", "new_string"),
}

var codex = client{
	name:       "codex",
	configFile: ".codex/config.toml",
	config: `check_for_update_on_startup = false
model_provider = "mock"
[analytics]
enabled = false
[model_providers.mock]
name = "mock"
base_url = "ADDRESS/v1"
wire_api = "responses"
env_key = "MOCK_KEY"
request_max_retries = 0
stream_max_retries = 0
`,
	command:      []string{"codex", "exec", "-s", "workspace-write", "--dangerously-bypass-hook-trust", "PROMPT"},
	continueArgs: []string{"resume", "--last"},
	fullContext:  230_000,
	mcp:          func(tool string, input obj) []reply { return []reply{codexHandoff(tool, input)} },
	shell: func(command string) reply {
		return codexTool("exec_command", "{cmd:"+toJSON(command)+"}")
	},
	write: func(path, content string) reply {
		addedLines := "+" + strings.ReplaceAll(strings.TrimSuffix(content, "\n"), "\n", "\n+")
		return codexPatch("*** Add File: " + path + "\n" + addedLines)
	},
	edit: func(path, old, replacement string) reply {
		return codexPatch("*** Update File: " + path + "\n@@\n-" + old + "\n+" + replacement)
	},
}

var pi = client{
	name:       "pi",
	configFile: ".pi/agent/models.json",
	config: `{"providers":{"mock":` +
		`{"baseUrl":"ADDRESS","api":"anthropic-messages","apiKey":"dummy","models":[{"id":"m1"}]}}}`,
	command:      []string{"pi", "--provider", "mock", "--model", "m1", "-p", "PROMPT"},
	continueArgs: []string{"-c"},
	shell:        func(command string) reply { return call("bash", obj{"command": command}) },
	write:        writeTool("write", "path", "content"),
	mcp:          mcpTools("mcp__handoff__"),
	edit: func(path, old, replacement string) reply {
		return call("edit", obj{"path": path, "edits": []obj{{"oldText": old, "newText": replacement}}})
	},
}

var gemini = client{
	name:        "gemini-cli",
	configFile:  ".gemini/settings.json",
	config:      `{"security":{"auth":{"selectedType":"gemini-api-key"}},"privacy":{"usageStatisticsEnabled":false}}`,
	command:     []string{"gemini", "-m", "gemini-2.5-pro", "--approval-mode", "yolo", "-p", "PROMPT"},
	fullContext: 950_000,
	shell:       shellTool("run_shell_command"),
	mcp:         mcpTools("mcp_handoff_"),
	write:       writeTool("write_file", "file_path", "content"),
	edit: func(path, old, replacement string) reply {
		input := obj{"file_path": path, "instruction": "Edit", "old_string": old, "new_string": replacement}
		return call("replace", input)
	},
}

var opencode = client{
	name:              "opencode",
	retriesForMinutes: true,
	configFile:        ".config/opencode/opencode.json",
	config: `{"model":"anthropic/claude-sonnet-4-5",` +
		`"provider":{"anthropic":{"options":{"baseURL":"ADDRESS/v1","apiKey":"dummy"}}}}`,
	command: []string{"opencode", "run", "PROMPT"},
	shell:   shellTool("bash"),
	write:   writeTool("write", "filePath", "content"),
	edit:    editTool("edit", "filePath", "oldString", "newString"),
	mcp:     mcpTools("handoff_"),
}

// opencode2 runs with a server of its own, as its background service would outlive a test.
var opencode2 = client{
	name:         "opencode2",
	knownAs:      opencode.name,
	configFile:   opencode.configFile,
	config:       opencode.config,
	command:      []string{"opencode2", "run", "--standalone", "PROMPT"},
	continueArgs: []string{"-c"},
	shell:        func(command string) reply { return call("shell", obj{"command": command}) },
	write:        writeTool("write", "path", "content"),
	edit:         editTool("edit", "path", "oldString", "newString"),
	mcp: func(tool string, input obj) []reply {
		return []reply{
			call("shell", obj{"command": "sleep 3"}), // its first step does not wait for the MCP servers
			call("execute", obj{"code": "return tools.handoff.handoff_" + tool + "(" + toJSON(input) + ")"}),
		}
	},
}

var copilot = client{
	name:         "copilot-cli",
	command:      []string{"copilot", "--allow-all-tools", "-p", "PROMPT"},
	continueArgs: []string{"--continue"},
	fullContext:  150_000,
	shell:        shellTool("bash"),
	write:        writeTool("create", "path", "file_text"),
	edit:         editTool("edit", "path", "old_str", "new_str"),
	mcp:          mcpTools("handoff-"),
}

var qwen = client{
	name:              "qwen-code",
	retriesForMinutes: true,
	configFile:        ".qwen/settings.json",
	config: `{"security":{"auth":{"selectedType":"anthropic"}},"privacy":{"usageStatisticsEnabled":false},` +
		`"ui":{"enableFollowupSuggestions":false},"memory":{"enableManagedAutoMemory":false}}`,
	command: []string{"env", "ANTHROPIC_MODEL=m1", "qwen", "--approval-mode", "yolo", "PROMPT"},
	shell:   gemini.shell,
	write:   gemini.write,
	edit:    editTool("edit", "file_path", "old_string", "new_string"),
	mcp: func(tool string, input obj) []reply {
		name := "mcp__handoff__handoff_" + tool
		return []reply{
			call("tool_search", obj{"query": "select:" + name}),
			call("tool_call", obj{"name": name, "arguments": input}),
		}
	},
}

var kilo = client{
	name:              "kilo",
	retriesForMinutes: true,
	configFile:        ".config/kilo/kilo.json",
	config:            opencode.config,
	command:           []string{"kilo", "run", "--auto", "PROMPT"},
	shell:             opencode.shell,
	write:             opencode.write,
	edit:              opencode.edit,
	mcp:               opencode.mcp,
}

var kimi = client{
	name:              "kimi",
	retriesForMinutes: true,
	configFile:        ".kimi-code/config.toml",
	config: `default_model = "m"
[providers.mock]
type = "anthropic"
base_url = "ADDRESS"
api_key = "dummy"
[models.m]
provider = "mock"
model = "claude-sonnet-4-5"
max_context_size = 200000
`,
	command: []string{"kimi", "-p", "PROMPT"},
	shell:   func(command string) reply { return call("Bash", obj{"command": command}) },
	write:   writeTool("Write", "path", "content"),
	edit:    editTool("Edit", "path", "old_string", "new_string"),
	mcp:     claude.mcp,
}

var cline = client{
	name:       "cline",
	configFile: ".cline/data/settings/providers.json",
	config: `{"version":1,"lastUsedProvider":"anthropic","providers":{"anthropic":{` +
		`"settings":{"provider":"anthropic","apiKey":"dummy","model":"claude-sonnet-4-5","baseUrl":"ADDRESS/v1"},` +
		`"updatedAt":"2026-01-01T00:00:00.000Z","tokenSource":"manual"}}}`,
	command: []string{"cline", "--act", "--auto-approve", "true", "PROMPT"},
	shell:   func(command string) reply { return call("run_commands", obj{"commands": []string{command}}) },
	write:   writeTool("editor", "path", "new_text"),
	edit:    editTool("editor", "path", "old_text", "new_text"),
	mcp:     mcpTools("handoff__"),
}

var droid = client{
	name:              "droid",
	retriesForMinutes: true,
	configFile:        ".factory/settings.json",
	config: `{"customModels":[` +
		`{"model":"m1","displayName":"M","baseUrl":"ADDRESS","apiKey":"dummy","provider":"anthropic"}]}`,
	command: []string{"droid", "exec", "--skip-permissions-unsafe", "-m", "custom:m1", "PROMPT"},
	shell: func(command string) reply {
		input := obj{"command": command, "summary": "Run", "riskLevel": "low", "riskLevelReason": "A test"}
		return call("Execute", input)
	},
	write: writeTool("Create", "file_path", "content"),
	edit:  editTool("Edit", "file_path", "old_str", "new_str"),
	mcp: func(tool string, input obj) []reply {
		name := "handoff___handoff_" + tool
		return []reply{call("ToolSearch", obj{"query": "select:" + name}), call(name, input)}
	},
}

// allClients are those that can be pointed at the scripted model. Amp cannot: it needs a login.
var allClients = []client{claude, codex, pi, gemini, opencode, opencode2, copilot, qwen, kilo, kimi, cline, droid}
