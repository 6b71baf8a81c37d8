package drift

import (
	"context"
	"os"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol/codes"
)

// These bound the search for work that is safe somewhere else.
const (
	maxBranchesAsked     = 50
	maxWorktreesSearched = 20
)

// placeElsewhere reports work that this working tree lacks and that another branch or worktree
// has, as it was or edited further. It reports false if it finds none.
func (c *comparison) placeElsewhere(ctx context.Context, file changes.File) bool {
	versions := c.versionsOnOtherBranches(ctx)
	found, ok := versions.find(file.Name(), file.Content)
	what := "they are safe "
	if !ok {
		found, ok = c.findWithAddedLines(ctx, file, versions)
		what = "the lines that they added are "
	}
	if ok {
		c.reportElsewhere(file, what+c.branchHolding(ctx, found.commit)+"in "+found.place)
		return true
	}

	if worktree := c.worktreeHolding(ctx, file); worktree != "" {
		c.reportElsewhere(file, "they are safe in the worktree "+message.Code(worktree))
		return true
	}
	return false
}

func (c *comparison) reportElsewhere(file changes.File, where string) {
	finding := c.addForWork(file, codes.WorkElsewhere, Diverged, "lacks its edits here; %s.", where)
	if file.Restorable() {
		finding.WithRemedy("Go on there, or bring them here with %s.", c.restoreCommand(file))
	}
}

// branchHolding returns the words "on branch NAME, " for a branch that has a commit: the
// handoff's own if that does, else a local one. It returns "" if none is found.
func (c *comparison) branchHolding(ctx context.Context, commit string) string {
	if words, known := c.branchOf[commit]; known {
		return words
	}

	branches, err := c.view.Branches(ctx)
	c.reportGitError(err)
	recorded := c.recordedHead().branch
	if at := slices.IndexFunc(branches, func(b git.Branch) bool { return b.Name == recorded }); at > 0 {
		branches = slices.Insert(branches, 0, branches[at])
	}

	c.branchOf[commit] = ""
	for _, branch := range branches[:min(len(branches), maxBranchesAsked)] {
		if c.holds(ctx, branch.Tip, commit) {
			c.branchOf[commit] = "on branch " + message.Code(branch.Name) + ", "
			break
		}
	}
	return c.branchOf[commit]
}

// worktreeHolding returns the folder of another worktree that has a file's work, or "".
func (c *comparison) worktreeHolding(ctx context.Context, file changes.File) string {
	if c.worktrees == nil {
		c.worktrees = []string{}
		if repo := c.Survey.Own.Repo; repo != nil {
			siblings, err := repo.Siblings()
			c.reportGitError(err)
			c.worktrees = append(c.worktrees, siblings...)
		}
	}

	for _, dir := range c.worktrees[:min(len(c.worktrees), maxWorktreesSearched)] {
		// Any worktree may lack a file, so a deletion is looked for only where it was made.
		if (file.HasBytes() || dir == c.Meta.Workspace) && c.hasWorkIn(ctx, dir, file) {
			return dir
		}
	}
	return ""
}

func (c *comparison) hasWorkIn(ctx context.Context, dir string, file changes.File) bool {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return false
	}
	defer root.Close()

	tree := changes.NewTree(root, nil)
	if tree.Unchanged([]changes.File{file})[0] {
		return true
	}
	there := tree.Look(file.Name())
	if dir != c.Meta.Workspace || there.Kind != changes.Regular || there.Size > maxComparedBytes {
		return false
	}
	data, _ := tree.Read(file.Name())
	edits, ok := c.lineEditsOf(ctx, file)
	return ok && linesOf(data).hasAll(edits.added)
}
