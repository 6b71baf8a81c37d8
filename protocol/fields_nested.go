package protocol

import (
	"encoding/json"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/handoff/handoff/protocol/codes"
	"github.com/handoff/handoff/protocol/internal/outline"
)

// readGit returns the value of the field git, or nil if that is null or no mapping.
// Where YAML misreads braces on one line, they are read as typed.
func (s *Snapshot) readGit(e entry) *Git {
	cutAtComma := isCutAtComma(e)
	switch {
	case strings.HasPrefix(e.typed, "{") && (e.node == nil || cutAtComma && strings.Contains(e.typed, "}")):
		s.warnLenient(e, "git was read as typed, which is not how YAML reads it; put the branch in single quotes")
		e.members = splitBraces(e)
	case cutAtComma:
		s.warnLenient(e, "a comma may have cut a value of git short; put the branch in single quotes")
	case isNull(e.node):
		return nil
	case e.members == nil:
		s.warnLenient(e, "git is not a mapping and was ignored; "+
			"write it like { branch: main, head: 4be19a2, dirty: false }, or leave it out")
		return nil
	}

	git := &Git{}
	for _, member := range e.members {
		switch name := member.name(); {
		case !slices.Contains(gitFieldOrder, name), !s.noteField("git."+name, member.line): // It is passed over.
		case name == "dirty":
			git.Dirty = s.readDirty(member)
		default:
			*git.texts()[name] = s.readText(member)
		}
	}
	return git
}

// isCutAtComma reports whether YAML seems to have ended a value of git at a comma
// that was part of it. In braces, it reads `branch: fix/a,b` as the branch
// "fix/a" and an unknown key "b" that has no value.
func isCutAtComma(git entry) bool {
	return git.node != nil && isInBraces(git.node) && slices.ContainsFunc(git.members, func(member entry) bool {
		hasNoValue := isNull(member.node) && member.node.Value == ""
		return hasNoValue && !slices.Contains(gitFieldOrder, member.name())
	})
}

// splitBraces reads `{ branch: a,b, head: #1 }`, where YAML would take the
// comma and the # for syntax. A comma ends a value only before another key.
func splitBraces(git entry) (members []entry) {
	inner := strings.TrimPrefix(git.typed, "{")
	if end := strings.LastIndexByte(inner, '}'); end >= 0 {
		inner = inner[:end]
	}

	for pieces := strings.SplitAfter(inner, ","); len(pieces) > 0; {
		end := 1 + outline.CountLeading(pieces[1:], func(piece string) bool {
			_, _, startsWithKey := cutKey(piece)
			return !startsWithKey
		})
		if key, value, ok := cutKey(strings.TrimRight(strings.Join(pieces[:end], ""), ", ")); ok {
			node := &yaml.Node{Kind: yaml.ScalarNode, Value: unquote(value)}
			members = append(members, entry{key: key, line: git.line, node: node})
		}
		pieces = pieces[end:]
	}
	return members
}

// readDirty returns the value of git.dirty, or nil if it is no word for true or false.
func (s *Snapshot) readDirty(e entry) *bool {
	switch strings.ToLower(e.literal()) {
	case "true", "yes", "y", "on", "1":
		return new(true)
	case "false", "no", "n", "off", "0":
		return new(false)
	}
	s.warnLenient(e, "dirty is %.20q and was ignored; write true or false", e.literal())
	return nil
}

// readRepos returns the value of the field repos. It leaves out an item without a path.
func (s *Snapshot) readRepos(e entry) (repos []Repo) {
	const form = "write it like [{ path: api, branch: main, commit: 4be19a2, dirty: false }]"

	switch {
	case e.is(yaml.SequenceNode):
		for _, item := range e.node.Content {
			if repo := s.readRepo(item, e.line); repo.Path != "" {
				repos = append(repos, repo)
			} else {
				s.warnLenient(e, "an item of repos has no path and was ignored; %s", form)
			}
		}
	case !isNull(e.node):
		s.warnLenient(e, "repos is not a list and was ignored; %s", form)
	}
	return repos
}

func (s *Snapshot) readRepo(item *yaml.Node, line int) (repo Repo) {
	if item.Kind != yaml.MappingNode {
		return repo
	}
	for pair := range slices.Chunk(item.Content, 2) {
		member := entry{key: pair[0].Value, line: line, node: pair[1]}
		switch member.name() {
		case "path":
			repo.Path = member.literal()
		case "branch":
			repo.Branch = member.literal()
		case "commit":
			repo.Commit = member.literal()
		case "dirty":
			repo.Dirty = s.readDirty(member)
		}
	}
	return repo
}

// maxValueDepth bounds the nesting that is kept of an unknown field.
const maxValueDepth = 32

// readExtra keeps an unknown field in Meta.Extra, as JSON.
func (s *Snapshot) readExtra(e entry) {
	if s.Meta.Extra == nil {
		s.Meta.Extra = map[string]json.RawMessage{}
	}
	switch {
	case s.Meta.Extra[e.key] != nil:
		s.warn(codes.FieldDuplicate, e.line, "%.60q is given twice, and the first is used; remove one of them", e.key)
	case e.node == nil:
		s.warnLenient(e, "%.60q is not valid YAML and was read as typed; put its value in single quotes", e.key)
		s.Meta.Extra[e.key] = json.RawMessage(jsonString(unquote(e.typed)))
	default:
		s.Meta.Extra[e.key] = json.RawMessage(jsonValue(e.node, 0))
	}
}

// jsonValue returns as JSON a YAML value that lies within depth others. An alias is written as its
// name, because expanding it could take exponential memory. Of a key that is given twice, the first counts.
func jsonValue(n *yaml.Node, depth int) string {
	switch {
	case depth > maxValueDepth || isNull(n):
		return "null"
	case n.Kind == yaml.AliasNode:
		return jsonString("*" + n.Value)
	case n.Kind == yaml.SequenceNode:
		var items []string
		for _, item := range n.Content {
			items = append(items, jsonValue(item, depth+1))
		}
		return "[" + strings.Join(items, ",") + "]"
	case n.Kind == yaml.MappingNode:
		var members []string
		seen := map[string]bool{}
		for pair := range slices.Chunk(n.Content, 2) {
			if key := pair[0].Value; !seen[key] {
				seen[key] = true
				members = append(members, jsonString(key)+":"+jsonValue(pair[1], depth+1))
			}
		}
		return "{" + strings.Join(members, ",") + "}"
	case isBare(n) && json.Valid([]byte(n.Value)):
		return n.Value // a number or a boolean
	}
	return jsonString(n.Value)
}

func jsonString(s string) string {
	encoded, _ := json.Marshal(s) // A string always marshals.
	return string(encoded)
}
