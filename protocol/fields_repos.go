package protocol

import (
	"slices"
	"strconv"

	"gopkg.in/yaml.v3"
)

// Repo is the state at the handoff of a repository in the workspace other than its own.
// Its texts are exactly the file's, and may be anything.
type Repo struct {
	// Path is the repository's folder, from the workspace's top.
	Path   string `json:"path"`
	Branch string `json:"branch,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Dirty is nil if the snapshot does not say.
	Dirty *bool `json:"dirty,omitempty"`
}

// Git returns the same state in the form that the workspace's own repository has.
func (r Repo) Git() *Git { return &Git{Branch: r.Branch, Commit: r.Commit, Dirty: r.Dirty} }

// readRepos returns the value of the field repos. It leaves out an item without a path.
func (r *fieldReader) readRepos(e entry) (repos []Repo) {
	const form = "write it like [{ path: api, branch: main, commit: 4be19a2, dirty: false }]"

	if isNull(e.node) {
		return nil
	}
	if e.node == nil || e.node.Kind != yaml.SequenceNode {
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

// yamlValue returns the members that are not empty, in braces.
func (r Repo) yamlValue() string {
	members := []string{"path: " + flowScalar(r.Path)}
	if r.Branch != "" {
		members = append(members, "branch: "+flowScalar(r.Branch))
	}
	if r.Commit != "" {
		members = append(members, "commit: "+flowScalar(r.Commit))
	}
	if r.Dirty != nil {
		members = append(members, "dirty: "+strconv.FormatBool(*r.Dirty))
	}
	return flowMapping(members)
}
