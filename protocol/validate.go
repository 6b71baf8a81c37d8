package protocol

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/handoff/handoff/protocol/codes"
	"github.com/handoff/handoff/protocol/internal/outline"
)

// Validate returns s.Findings and the results of every check that needs only
// this file, in the order of their lines. It does not look for secrets.
// FileName is the file's base name; if it is "" or [LatestName], it is not
// compared with the frontmatter.
func Validate(s *Snapshot, fileName string) []Finding {
	v := validator{snapshot: s}
	v.findings = slices.Clone(s.Findings)

	if s.Kind == KindSnapshot {
		v.checkFields()
		v.checkGit()
		v.checkName(fileName)
		v.checkBody()
	}

	slices.SortStableFunc(v.findings, func(a, b Finding) int { return cmp.Compare(a.Line, b.Line) })
	return v.findings
}

// validator checks a file of the kind [KindSnapshot].
type validator struct {
	report
	snapshot *Snapshot
}

// lineOf returns the line of a known field, or 0 if the file lacks it.
func (v *validator) lineOf(field string) int { return v.snapshot.fieldLines[field] }

// checkFields checks the form of the fields. [Parse] has reported the missing ones.
func (v *validator) checkFields() {
	meta := &v.snapshot.Meta

	id, hasExtension := strings.CutSuffix(meta.Snapshot, fileExtension)
	if meta.Snapshot != "" && (!hasExtension || !ValidID(id)) {
		v.fail(codes.FieldMalformed, v.lineOf("snapshot"),
			"snapshot is %.80q; it must be the file's name, like 261018-1230-auth-refactor.md", meta.Snapshot)
	}
	if meta.Workspace != "" && meta.Workspace != SentWorkspace && !outline.IsAbsolutePath(meta.Workspace) {
		v.fail(codes.FieldMalformed, v.lineOf("workspace"),
			"workspace is %.80q; it must be an absolute path", meta.Workspace)
	}
	if task := TaskName(meta.Task); task != meta.Task {
		v.warn(codes.FieldIrregular, v.lineOf("task"),
			"task should be at most %d characters of lower-case words joined by -; write %q",
			MaxTaskLength, cmp.Or(task, defaultTask))
	}
	if length := utf8.RuneCountInString(meta.Title); length > MaxTitleLength {
		v.warn(codes.FieldIrregular, v.lineOf("title"),
			"title has %d characters; shorten it to %d", length, MaxTitleLength)
	}
	if meta.Parent != "" && !ValidID(meta.Parent) {
		v.warn(codes.FieldIrregular, v.lineOf("parent"),
			"parent is %.80q; it should be a snapshot's id, like 261018-1230-auth-refactor", meta.Parent)
	}
}

func (v *validator) checkGit() {
	git := v.snapshot.Meta.Git
	if git == nil {
		return
	}
	v.checkHash("git.head", git.Head)
	v.checkHash("git.commit", git.Commit)

	if asHash(git.Head) != "" && git.Revision() == "" {
		v.warn(codes.FieldIrregular, v.lineOf("git.commit"),
			"git.head and git.commit name different commits, so neither is used; correct or remove one")
	}
}

func (v *validator) checkHash(field, value string) {
	if value != "" && asHash(value) == "" {
		v.warn(codes.FieldIrregular, v.lineOf(field),
			"%s is %.70q, not a commit hash; write the hash that `git rev-parse HEAD` prints, or leave it out",
			field, value)
	}
}

// checkName compares the file's name with the fields snapshot and created.
func (v *validator) checkName(fileName string) {
	if fileName == "" || fileName == LatestName {
		return
	}
	meta := &v.snapshot.Meta

	if meta.Snapshot != "" && meta.Snapshot != fileName {
		v.fail(codes.NameMismatch, v.lineOf("snapshot"),
			"snapshot is %.80q, but the file is called %.80q; rename the file or correct the field",
			meta.Snapshot, fileName)
	}

	if meta.Created.IsZero() || !ValidID(strings.TrimSuffix(fileName, fileExtension)) {
		return
	}
	nameStamp := fileName[:len(stampLayout)]
	createdStamp := meta.Created.Format(stampLayout)
	if nameStamp != createdStamp {
		v.warn(codes.NameTime, v.lineOf("created"),
			"the name starts with %s, but created gives %s; take both from the same clock and zone",
			nameStamp, createdStamp)
	}
}

// damageMarks are what a wrong encoding, binary data and a terminal's colour codes leave in text.
const damageMarks = "\uFFFD\x00\x1b"

func (v *validator) checkBody() {
	// A Snapshot that was not made by Parse may have no BodyLine.
	body := passage{text: v.snapshot.Body, line: max(v.snapshot.BodyLine, 1)}

	if strings.TrimSpace(body.text) == "" {
		closingLine := body.line - 1
		v.findings = append(v.findings, errorFindingWithRemedy(codes.BodyEmpty, closingLine,
			"the snapshot has no body", "`handoff template` prints one to fill in"))
		return
	}
	if offset := strings.IndexAny(body.text, damageMarks); offset >= 0 {
		v.warn(codes.TextDamaged, body.from(offset).line,
			"this line holds bytes that are not text; save the file as UTF-8, without colour codes")
	}

	o := ParseOutline(body.text)
	for _, section := range requiredSections {
		if !slices.Contains(o.Names(), section.name) {
			v.warn(codes.SectionMissing, body.line,
				"the body has no %s section; add one under the heading `## %[1]s`", section.heading)
		}
	}
	for _, line := range o.Placeholders {
		v.warn(codes.Placeholder, body.line+line-1, "a placeholder of the template is left; fill it in or delete it")
	}
}
