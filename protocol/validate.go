package protocol

import (
	"cmp"
	"fmt"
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
	checked := *s // The caller's findings stay as they are.
	checked.Findings = slices.Clone(s.Findings)
	if s.Kind == KindSnapshot {
		checked.checkFields()
		checked.checkGit()
		checked.checkName(fileName)
		checked.checkBody()
	}

	slices.SortStableFunc(checked.Findings, func(a, b Finding) int { return cmp.Compare(a.Line, b.Line) })
	return checked.Findings
}

// checkFields checks the form of the fields. [Parse] has reported the missing ones.
func (s *Snapshot) checkFields() {
	id, hasExtension := strings.CutSuffix(s.Meta.Snapshot, fileExtension)
	if s.Meta.Snapshot != "" && (!hasExtension || !ValidID(id)) {
		s.fail(codes.FieldMalformed, s.fieldLines["snapshot"],
			"snapshot is %.80q; it must be the file's name, like 261018-1230-auth-refactor.md", s.Meta.Snapshot)
	}
	if s.Meta.Workspace != "" && s.Meta.Workspace != SentWorkspace && !outline.IsAbsolutePath(s.Meta.Workspace) {
		s.fail(codes.FieldMalformed, s.fieldLines["workspace"],
			"workspace is %.80q; it must be an absolute path", s.Meta.Workspace)
	}
	if task := TaskName(s.Meta.Task); task != s.Meta.Task {
		s.warn(codes.FieldIrregular, s.fieldLines["task"],
			"task should be at most %d characters of lower-case words joined by -; write %q",
			MaxTaskLength, cmp.Or(task, defaultTask))
	}
	if length := utf8.RuneCountInString(s.Meta.Title); length > MaxTitleLength {
		s.warn(codes.FieldIrregular, s.fieldLines["title"],
			"title has %d characters; shorten it to %d", length, MaxTitleLength)
	}
	if s.Meta.Parent != "" && !ValidID(s.Meta.Parent) {
		s.warn(codes.FieldIrregular, s.fieldLines["parent"],
			"parent is %.80q; it should be a snapshot's id, like 261018-1230-auth-refactor", s.Meta.Parent)
	}
}

func (s *Snapshot) checkGit() {
	git := s.Meta.Git
	if git == nil {
		return
	}
	for _, name := range []string{"head", "commit"} {
		if value := *git.texts()[name]; value != "" && asHash(value) == "" {
			s.warn(codes.FieldIrregular, s.fieldLines["git."+name],
				"git.%s is %.70q, not a commit hash; write the hash that `git rev-parse HEAD` prints, or leave it out",
				name, value)
		}
	}

	if asHash(git.Head) != "" && git.Revision() == "" {
		s.warn(codes.FieldIrregular, s.fieldLines["git.commit"],
			"git.head and git.commit name different commits, so neither is used; correct or remove one")
	}
}

// checkName compares the file's name with the fields snapshot and created.
func (s *Snapshot) checkName(fileName string) {
	if fileName == "" || fileName == LatestName {
		return
	}
	if s.Meta.Snapshot != "" && s.Meta.Snapshot != fileName {
		s.fail(codes.NameMismatch, s.fieldLines["snapshot"],
			"snapshot is %.80q, but the file is called %.80q; rename the file or correct the field",
			s.Meta.Snapshot, fileName)
	}

	if s.Meta.Created.IsZero() || !ValidID(strings.TrimSuffix(fileName, fileExtension)) {
		return
	}
	nameStamp := fileName[:len(stampLayout)]
	createdStamp := s.Meta.Created.Format(stampLayout)
	if nameStamp != createdStamp {
		s.warn(codes.NameTime, s.fieldLines["created"],
			"the name starts with %s, but created gives %s; take both from the same clock and zone",
			nameStamp, createdStamp)
	}
}

// damageMarks are what a wrong encoding, binary data and a terminal's colour codes leave in text.
const damageMarks = "\uFFFD\x00\x1b"

func (s *Snapshot) checkBody() {
	// A Snapshot that was not made by Parse may have no BodyLine.
	body := passage{text: s.Body, line: max(s.BodyLine, 1)}

	if strings.TrimSpace(body.text) == "" {
		closingLine := body.line - 1
		s.failWithRemedy(codes.BodyEmpty, closingLine,
			"the snapshot has no body", "`handoff template` prints one to fill in")
		return
	}
	if offset := strings.IndexAny(body.text, damageMarks); offset >= 0 {
		s.warn(codes.TextDamaged, body.from(offset).line,
			"this line holds bytes that are not text; save the file as UTF-8, without colour codes")
	}

	o := ParseOutline(body.text)
	for _, section := range requiredSections {
		if !slices.Contains(o.Names(), section.name) {
			s.warn(codes.SectionMissing, body.line,
				"the body has no %s section; add one under the heading `## %[1]s`", section.heading)
		}
	}
	for _, line := range o.Placeholders {
		s.warn(codes.Placeholder, body.line+line-1, "a placeholder of the template is left; fill it in or delete it")
	}
}

// Severity says how much a [Finding] matters.
type Severity string

// The severities. The comments give their meaning for a file. In drift, they stand
// for the verdicts diverged, unknown and compatible.
const (
	SeverityError   Severity = "error"   // the file is not a valid snapshot
	SeverityWarning Severity = "warning" // it is usable, but deserves a correction
	SeverityInfo    Severity = "info"    // nothing is wrong
)

// Finding is one result of a check.
type Finding struct {
	// Code is stable and in kebab case. Package [codes] lists them all.
	Code     string   `json:"code"`
	Severity Severity `json:"severity"`
	// Message names the cause and, if there is one, the remedy.
	Message string `json:"message"`
	// Path is the file concerned. This package leaves it empty.
	Path string `json:"path,omitempty"`
	// Line counts from 1, and is 0 where no line applies.
	Line int `json:"line,omitempty"`
	// Cause and Remedy are the two parts of Message, for a front end that has a
	// remedy of its own to offer. Both are empty if Message has no such parts.
	Cause  string `json:"-"`
	Remedy string `json:"-"`
}

// Is reports whether the finding has the given code.
func (f Finding) Is(code codes.Code) bool { return f.Code == string(code) }

// fail adds a finding that makes the file invalid.
func (s *Snapshot) fail(code codes.Code, line int, format string, args ...any) {
	s.add(SeverityError, code, line, format, args...)
}

// failWithRemedy is fail for a remedy that names a command of the CLI. The remedy is
// also kept apart, so that another front end can offer its own.
func (s *Snapshot) failWithRemedy(code codes.Code, line int, cause, remedy string) {
	s.Findings = append(s.Findings, Finding{
		Code: string(code), Severity: SeverityError, Line: line,
		Message: cause + "; " + remedy, Cause: cause, Remedy: remedy,
	})
}

// warn adds a finding that leaves the file valid.
func (s *Snapshot) warn(code codes.Code, line int, format string, args ...any) {
	s.add(SeverityWarning, code, line, format, args...)
}

// add adds a finding, unless there are already maxRepeats of its code.
func (s *Snapshot) add(severity Severity, code codes.Code, line int, format string, args ...any) {
	const maxRepeats = 20

	repeats := 0
	for _, earlier := range s.Findings {
		if earlier.Is(code) {
			repeats++
		}
	}
	if repeats < maxRepeats {
		f := Finding{Code: string(code), Severity: severity, Line: line, Message: fmt.Sprintf(format, args...)}
		s.Findings = append(s.Findings, f)
	}
}
