package codes

// Writing. These concern a new snapshot and its prompt. All but the first and the last are warnings.
const (
	// TemplateUnfilled means that the body is the template with nothing filled in.
	TemplateUnfilled Code = "template-unfilled"
	// BodyLong means that the body is longer than is advised.
	BodyLong Code = "body-long"
	// SectionUnknown means that the body has sections that are not known, and so pass nothing on.
	SectionUnknown Code = "section-unknown"
	// Encoding means that some bytes of the body are not text in UTF-8, or question marks stand for letters.
	Encoding Code = "encoding"
	// SecretRedacted means that a secret was replaced by a marker.
	SecretRedacted Code = "secret-redacted"
	// FieldShortened means that a field, or the list of tags, was cut to its limit.
	FieldShortened Code = "field-shortened"
	// AgentAmbiguous means that the environment shows several clients.
	AgentAmbiguous Code = "agent-ambiguous"
	// ParentUnknown means that the parent that was given names no single handoff, so none is recorded.
	ParentUnknown Code = "parent-unknown"
	// KeyFileAmbiguous means that several files match a key file's path.
	KeyFileAmbiguous Code = "key-file-ambiguous"
	// KeyFileOutside means that a key file lies outside the workspace.
	KeyFileOutside Code = "key-file-outside"
	// KeyFileIgnored means that git ignores a key file, so another clone will lack it.
	KeyFileIgnored Code = "key-file-ignored"
	// SpecAmbiguous means that several files match the spec's path.
	SpecAmbiguous Code = "spec-ambiguous"
	// SpecOutside means that the spec lies outside the workspace.
	SpecOutside Code = "spec-outside"
	// SpecIgnored means that git ignores the spec, so another clone will lack it.
	SpecIgnored Code = "spec-ignored"
	// WorkUnsaved means that the content of some work was not saved, so restore cannot bring it back.
	WorkUnsaved Code = "work-unsaved"
	// Clipboard means that the prompt could not be put on the clipboard.
	Clipboard Code = "clipboard"
	// Launch means that the client could not be started.
	Launch Code = "launch"
)
