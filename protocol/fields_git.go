package protocol

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// readGit returns the value of the field git, or nil if that is null or no mapping.
func (r *fieldReader) readGit(e entry) *Git {
	members, ok := r.gitMembers(e)
	if !ok {
		return nil
	}

	git := &Git{}
	for _, member := range members {
		name := member.name()
		if !isGitField(name) || !r.noteField("git."+name, member.line) {
			continue
		}

		if name == "dirty" {
			git.Dirty = r.readDirty(member)
		} else {
			*git.textField(name) = r.readText(member)
		}
	}
	return git
}

// gitMembers returns the entries within the field git, and whether it has any
// value. Where YAML misreads braces on one line, they are read as typed.
func (r *fieldReader) gitMembers(e entry) (members []entry, ok bool) {
	cutAtComma := isCutAtComma(e)
	opensBraces := strings.HasPrefix(e.typed, "{")
	closesBraces := strings.Contains(e.typed, "}")

	switch {
	case opensBraces && e.node == nil, opensBraces && closesBraces && cutAtComma:
		r.warnLenient(e, "git was read as typed, which is not how YAML reads it; put the branch in single quotes")
		return splitBraces(e), true
	case cutAtComma:
		r.warnLenient(e, "a comma may have cut a value of git short; put the branch in single quotes")
	case isNull(e.node):
		return nil, false
	case e.members == nil:
		r.warnLenient(e, "git is not a mapping and was ignored; "+
			"write it like { branch: main, head: 4be19a2, dirty: false }, or leave it out")
		return nil, false
	}
	return e.members, true
}

// isCutAtComma reports whether YAML seems to have ended a value of git at a comma
// that was part of it. In braces, it reads `branch: fix/a,b` as the branch
// "fix/a" and an unknown key "b" that has no value.
func isCutAtComma(git entry) bool {
	if git.node == nil || !isInBraces(git.node) {
		return false
	}
	return slices.ContainsFunc(git.members, func(member entry) bool {
		hasNoValue := isNull(member.node) && member.node.Value == ""
		return hasNoValue && !isGitField(member.name())
	})
}

// splitBraces reads `{ branch: a,b, head: #1 }`, where YAML would take the
// comma and the # for syntax. A comma ends a value only before another key.
func splitBraces(git entry) []entry {
	inner := strings.TrimPrefix(git.typed, "{")
	if end := strings.LastIndexByte(inner, '}'); end >= 0 {
		inner = inner[:end]
	}

	var members []entry
	for _, text := range splitBeforeKeys(inner) {
		key, value, ok := cutKey(strings.TrimRight(text, ", "))
		if !ok {
			continue
		}
		node := &yaml.Node{Kind: yaml.ScalarNode, Value: unquote(value)}
		members = append(members, entry{key: key, line: git.line, node: node})
	}
	return members
}

// splitBeforeKeys splits text after each comma that a key and a colon follow.
func splitBeforeKeys(text string) []string {
	var parts []string
	start := 0
	end := 0
	for piece := range strings.SplitAfterSeq(text, ",") {
		if _, _, startsWithKey := cutKey(piece); startsWithKey && end > start {
			parts = append(parts, text[start:end])
			start = end
		}
		end += len(piece)
	}
	return append(parts, text[start:])
}

// readDirty returns the value of git.dirty, or nil if it is no word for true or false.
func (r *fieldReader) readDirty(e entry) *bool {
	switch strings.ToLower(e.literal()) {
	case "true", "yes", "y", "on", "1":
		return new(true)
	case "false", "no", "n", "off", "0":
		return new(false)
	}
	r.warnLenient(e, "dirty is %.20q and was ignored; write true or false", e.literal())
	return nil
}
