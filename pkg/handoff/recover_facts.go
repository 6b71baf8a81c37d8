package handoff

import (
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

// This file gathers what a recovered body says of the workspace.

// frontmatterExcess estimates by how much long paths and members lengthen the frontmatter.
func (r *recovery) frontmatterExcess(survey *changes.Survey) int {
	const (
		ordinaryPaths = 200
		perMember     = 160
	)

	paths := len(r.Session.Location.Root)
	if r.Conversation != nil {
		paths += len(r.Conversation.Log.Path)
	}
	excess := max(paths-ordinaryPaths, 0)
	for _, member := range survey.Members {
		excess += len(member.Path) + perMember
	}
	return excess
}

// uncommitted has a word for each file that `git status` shows in a repository of the workspace.
func uncommitted(survey *changes.Survey) map[string]string {
	changes := map[string]string{}
	for _, view := range survey.Views() {
		if view.State == nil || (view.IsOwn() && survey.IsPlain) {
			continue
		}
		for _, e := range view.State.Entries {
			if e.GitLists() && survey.Member(e.Path) == nil {
				changes[e.Path] = stateOf(e)
			}
		}
	}
	return changes
}

func stateOf(e git.Entry) string {
	var absent git.Object
	switch {
	case e.Unmerged:
		return "conflicted"
	case e.Untracked:
		return "untracked"
	case e.Head == absent:
		return "added"
	case e.Index == absent:
		return "deleted"
	}
	return "changed"
}
