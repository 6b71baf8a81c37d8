package codes

// The format. These findings need only a file and its name. SPEC.md gives their severities.
const (
	// FrontmatterMissing means that the file does not start with frontmatter.
	FrontmatterMissing Code = "frontmatter-missing"
	// FrontmatterUnclosed means that the frontmatter has no closing line.
	FrontmatterUnclosed Code = "frontmatter-unclosed"
	// FrontmatterUnreadable means that no field can be read from the frontmatter.
	FrontmatterUnreadable Code = "frontmatter-unreadable"
	// FormatForeign means that the frontmatter is that of another format.
	FormatForeign Code = "format-foreign"
	// VersionUnsupported means that handoff_version is higher than this release reads.
	VersionUnsupported Code = "version-unsupported"
	// FieldMissing means that a required field is absent or empty.
	FieldMissing Code = "field-missing"
	// FieldMalformed means that a required field has a value that cannot be used.
	FieldMalformed Code = "field-malformed"
	// FieldLenient means that a value is not valid YAML, or YAML reads it otherwise than it was meant.
	FieldLenient Code = "field-lenient"
	// FieldDuplicate means that a key is given twice; the first counts.
	FieldDuplicate Code = "field-duplicate"
	// FieldIrregular means that a field is usable, but not in the form that the format asks for.
	FieldIrregular Code = "field-irregular"
	// NameMismatch means that the snapshot field is not the file's name.
	NameMismatch Code = "name-mismatch"
	// NameTime means that the time in the file's name is not that of the created field.
	NameTime Code = "name-time"
	// BodyEmpty means that the body is blank.
	BodyEmpty Code = "body-empty"
	// SectionMissing means that the body lacks a required section.
	SectionMissing Code = "section-missing"
	// Placeholder means that a placeholder of the template is left in the body.
	Placeholder Code = "placeholder"
	// TextDamaged means that the body holds characters that are not text.
	TextDamaged Code = "text-damaged"
)
