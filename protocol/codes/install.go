package codes

// Set-up. These come from install, uninstall and doctor.
const (
	// NoClient means that no client was found on this machine, or the one to launch was not.
	NoClient Code = "no-client"
	// UnknownClient means that the client's name is not known.
	UnknownClient Code = "unknown-client"
	// BadScope means that the scope is neither user nor project.
	BadScope Code = "bad-scope"
	// TemporaryBinary means that the binary was built by `go run`, and is about to vanish.
	TemporaryBinary Code = "temporary-binary"
	// NotInstalled means that a client was found, but is not set up.
	NotInstalled Code = "not-installed"
	// ImportWaiting means that Passoff has handoffs of this project that are not imported.
	ImportWaiting Code = "import-waiting"
	// ImportUnreadable means that the file to import is not a database of Passoff that can be read.
	ImportUnreadable Code = "import-unreadable"
	// PluginDuplicate means that a client has handoff both as a plugin and from `install`.
	PluginDuplicate Code = "plugin-duplicate"
	// Outdated means that a client's set-up is from another version or copy of handoff.
	Outdated Code = "outdated"
	// OutsideProject means that a link leads from a project's settings out of the project.
	OutsideProject Code = "outside-project"
	// FileError means that a settings file or a skill cannot be read or written.
	FileError Code = "file-error"
	// SettingsUnreadable means that a settings file cannot be parsed.
	SettingsUnreadable Code = "settings-unreadable"
	// SettingsNotStrict means that a settings file has comments or trailing commas, so its client ignores it.
	SettingsNotStrict Code = "settings-not-strict"
	// SettingsHidden means that a file of handoff's keeps a client from reading other settings, or would do so.
	SettingsHidden Code = "settings-hidden"
	// SettingsReadOnly means that a settings file is read-only.
	SettingsReadOnly Code = "settings-read-only"
	// SettingsBusy means that another program changed a settings file just now.
	SettingsBusy Code = "settings-busy"
	// ServerForeign means that another MCP server has handoff's name.
	ServerForeign Code = "server-foreign"
	// ServerDoesNotStart means that the MCP server that a client is set up with does not start.
	ServerDoesNotStart Code = "server-does-not-start"
	// SkillForeign means that another skill has the name of one of handoff's.
	SkillForeign Code = "skill-foreign"
	// SkillEdited means that one of handoff's skills has been edited.
	SkillEdited Code = "skill-edited"
	// ReceiptsTooNew means that a newer release wrote the installer's receipts.
	ReceiptsTooNew Code = "receipts-too-new"
	// ReceiptsUnreadable means that the installer's receipts cannot be read.
	ReceiptsUnreadable Code = "receipts-unreadable"
)
