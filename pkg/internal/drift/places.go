package drift

import (
	"fmt"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/work"
)

// maxStashes bounds how many of the newest stashes are searched for work.
const maxStashes = 30

// sightings are the versions of each path that commits or stashes hold.
type sightings map[string][]sighting

type sighting struct {
	object git.Object
	place  string
}

// lazy holds what is asked of git only once work has turned out to be missing.
type lazy struct {
	inGained, inStashes, inBranches sightings
	madeHere                        map[string]bool
	// weighed counts the files whose lines were compared.
	weighed int
	renames *renames
}

func (s sightings) note(changes []git.Change, place string) {
	for _, change := range changes {
		s[change.Path] = append(s[change.Path], sighting{change.To, place})
	}
}

// find names the first place that holds content at path, if possible with its mode.
func (s sightings) find(path string, content work.Content) (place string, ok bool) {
	for _, holds := range []func(git.Object) bool{content.Is, content.In} {
		for _, seen := range s[path] {
			if holds(seen.object) {
				return seen.place, true
			}
		}
	}
	return "", false
}

func inCommits(commits []git.Commit) sightings {
	s := sightings{}
	for _, commit := range commits {
		s.note(commit.Changes, "commit "+describe(commit))
	}
	return s
}

// gained covers the commits that HEAD has gained.
func (c *comparison) gained() sightings {
	if c.inGained == nil {
		c.inGained = inCommits(c.commits)
	}
	return c.inGained
}

// onBranches covers the commits of other branches that HEAD lacks. It asks git
// only if wanted.
func (c *comparison) onBranches(wanted bool) sightings {
	if !wanted {
		return nil
	}
	if c.inBranches == nil {
		commits, err := c.Git.Commits(c.ctx, c.Status.Commit, git.Branches)
		c.gitFailed(err)
		c.inBranches = inCommits(commits)
	}
	return c.inBranches
}

// stashed covers each stash's working tree, index and untracked files.
func (c *comparison) stashed() sightings {
	if c.inStashes != nil {
		return c.inStashes
	}
	c.inStashes = sightings{}
	if id := c.Repo.Autostash(); id != "" {
		paths := make([]string, len(c.State.Work))
		for i, f := range c.State.Work {
			paths[i] = string(f.Path)
		}
		held, err := c.Git.Tree(c.ctx, id, paths)
		c.gitFailed(err)
		for _, f := range c.State.Work {
			if o := held[string(f.Path)]; o != f.Base {
				c.inStashes.note([]git.Change{{Path: string(f.Path), To: o}}, autostash)
			}
		}
	}
	stashes, err := c.Git.Stashes(c.ctx)
	c.gitFailed(err)
	for n, stash := range stashes[:min(len(stashes), maxStashes)] {
		if len(stash.Parents) < 2 {
			continue
		}
		spans := [][2]string{{stash.Parents[0], stash.ID}}
		if c.hasOnlyStaged() {
			spans = append(spans, [2]string{stash.Parents[0], stash.Parents[1]})
		}
		if len(stash.Parents) > 2 {
			spans = append(spans, [2]string{"", stash.Parents[2]})
		}
		for _, span := range spans {
			changes, err := c.Git.Diff(c.ctx, span[0], span[1])
			c.gitFailed(err)
			c.inStashes.note(changes, stashName(n))
		}
	}
	return c.inStashes
}

func (c *comparison) hasOnlyStaged() bool {
	for _, f := range c.State.Work {
		if f.OnlyStaged() {
			return true
		}
	}
	return false
}

const autostash = "the autostash"

// unstash says how work comes back from a stash.
func unstash(stash string) string {
	if stash == autostash {
		return "They come back when the rebase or merge ends; do not restore them before."
	}
	return "`git stash apply '" + stash + "'` brings them back."
}

func stashName(n int) string { return fmt.Sprintf("stash@{%d}", n) }
