package protocol

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/handoff/handoff/protocol/internal/lexical"
)

// Validate returns s.Findings and the results of every check that needs only
// this file, in the order of their lines. It does not look for secrets.
// FileName is the file's base name; if it is "" or [LatestName], it is not
// compared with the frontmatter.
func Validate(s *Snapshot, fileName string) []Finding {
	v := validator{Snapshot: s, report: report{findings: slices.Clone(s.Findings)}}
	if s.Kind == KindSnapshot {
		v.checkFields()
		v.checkGit()
		if fileName != "" && fileName != LatestName {
			v.checkName(fileName)
		}
		v.checkBody()
	}
	slices.SortStableFunc(v.findings, func(a, b Finding) int { return cmp.Compare(a.Line, b.Line) })
	return v.findings
}

type validator struct {
	*Snapshot
	report
}

func (v *validator) checkFields() {
	m := &v.Meta
	if id, ok := strings.CutSuffix(m.Snapshot, ".md"); m.Snapshot != "" && (!ok || !ValidID(id)) {
		v.fail("field-malformed", v.lines["snapshot"], "snapshot is %.80q; it must be the file's name, like 261018-1230-auth-refactor.md", m.Snapshot)
	}
	if m.Workspace != "" && !lexical.IsAbsolutePath(m.Workspace) {
		v.fail("field-malformed", v.lines["workspace"], "workspace is %.80q; it must be an absolute path", m.Workspace)
	}
	if name := TaskName(m.Task); m.Task != "" && name != m.Task {
		v.warn("field-irregular", v.lines["task"], "task should be at most %d characters of lower-case words joined by -; write %q", MaxTaskLength, cmp.Or(name, "handoff"))
	}
	if n := utf8.RuneCountInString(m.Title); n > MaxTitleLength {
		v.warn("field-irregular", v.lines["title"], "title has %d characters; shorten it to %d", n, MaxTitleLength)
	}
	if m.Parent != "" && !ValidID(m.Parent) {
		v.warn("field-irregular", v.lines["parent"], "parent is %.80q; it should be a snapshot's id, like 261018-1230-auth-refactor", m.Parent)
	}
}

func (v *validator) checkGit() {
	g := v.Meta.Git
	if g == nil {
		return
	}
	for _, name := range []string{"head", "commit"} {
		if text := *g.textField(name); text != "" && !isHash(text) {
			v.warn("field-irregular", v.lines["git."+name], "git.%s is %.70q, not a commit hash; write the hash that `git rev-parse HEAD` prints, or leave it out", name, text)
		}
	}
	if isHash(g.Head) && isHash(g.Commit) && g.Revision() == "" {
		v.warn("field-irregular", v.lines["git.commit"], "git.head and git.commit name different commits, so neither is used; correct or remove one")
	}
}

func (v *validator) checkName(fileName string) {
	m := &v.Meta
	if m.Snapshot != "" && m.Snapshot != fileName {
		v.fail("name-mismatch", v.lines["snapshot"], "snapshot is %.80q, but the file is called %.80q; rename the file or correct the field", m.Snapshot, fileName)
	}
	stamp := m.Created.Format(stampLayout)
	if !m.Created.IsZero() && ValidID(strings.TrimSuffix(fileName, ".md")) && !strings.HasPrefix(fileName, stamp) {
		v.warn("name-time", v.lines["created"], "the name starts with %s, but created gives %s; take both from the same clock and zone", fileName[:len(stampLayout)], stamp)
	}
}

func (v *validator) checkBody() {
	if strings.TrimSpace(v.Body) == "" {
		v.fail("body-empty", max(v.BodyLine-1, 0), "the snapshot has no body; `handoff template` prints one to fill in")
		return
	}
	body := passage{v.Body, max(v.BodyLine, 1)}
	if i := strings.IndexAny(v.Body, "\uFFFD\x00\x1b"); i >= 0 {
		v.warn("text-damaged", body.from(i).line, "this line holds bytes that are not text; save the file as UTF-8, without colour codes")
	}
	outline := ParseOutline(v.Body)
	for _, name := range outline.Missing() {
		v.warn("section-missing", body.line, "the body has no %s section; add one under the heading `## %[1]s`", name.heading())
	}
	for _, line := range outline.Placeholders {
		v.warn("placeholder", body.line+line-1, "a placeholder of the template is left; fill it in or delete it")
	}
}
