package protocol

import (
	"encoding/json"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/handoff/handoff/protocol/codes"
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
		if !slices.Contains(gitFieldOrder, name) || !r.noteField("git."+name, member.line) {
			continue
		}

		if name == "dirty" {
			git.Dirty = r.readDirty(member)
		} else {
			*git.texts()[name] = r.readText(member)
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
	return git.node != nil && isInBraces(git.node) && slices.ContainsFunc(git.members, func(member entry) bool {
		hasNoValue := isNull(member.node) && member.node.Value == ""
		return hasNoValue && !slices.Contains(gitFieldOrder, member.name())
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
		if key, value, ok := cutKey(strings.TrimRight(text, ", ")); ok {
			node := &yaml.Node{Kind: yaml.ScalarNode, Value: unquote(value)}
			members = append(members, entry{key: key, line: git.line, node: node})
		}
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

// readRepos returns the value of the field repos. It leaves out an item without a path.
func (r *fieldReader) readRepos(e entry) (repos []Repo) {
	const form = "write it like [{ path: api, branch: main, commit: 4be19a2, dirty: false }]"

	if isNull(e.node) {
		return nil
	}
	if !e.is(yaml.SequenceNode) {
		r.warnLenient(e, "repos is not a list and was ignored; %s", form)
		return nil
	}
	for _, item := range e.node.Content {
		repo := r.readRepo(item, e.line)
		if repo.Path == "" {
			r.warnLenient(e, "an item of repos has no path and was ignored; %s", form)
			continue
		}
		repos = append(repos, repo)
	}
	return repos
}

func (r *fieldReader) readRepo(item *yaml.Node, line int) (repo Repo) {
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
			repo.Dirty = r.readDirty(member)
		}
	}
	return repo
}

// maxValueDepth bounds the nesting that is kept of an unknown field.
const maxValueDepth = 32

// readExtra keeps an unknown field in Meta.Extra, as JSON.
func (r *fieldReader) readExtra(e entry) {
	if r.meta.Extra == nil {
		r.meta.Extra = map[string]json.RawMessage{}
	}
	switch {
	case r.meta.Extra[e.key] != nil:
		r.warn(codes.FieldDuplicate, e.line, "%.60q is given twice, and the first is used; remove one of them", e.key)
	case e.node == nil:
		r.warnLenient(e, "%.60q is not valid YAML and was read as typed; put its value in single quotes", e.key)
		r.meta.Extra[e.key] = json.RawMessage(jsonString(unquote(e.typed)))
	default:
		r.meta.Extra[e.key] = json.RawMessage(jsonValue(e.node, 0))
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
