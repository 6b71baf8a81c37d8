package store

import (
	"context"
	"errors"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// This file chooses the task of a command that changes it or sends it away, and so must not guess.

// TasksThatFit lists, newest first, this workspace's live snapshots that are of the current branch. Failing
// that, it lists those of the branch that this was just made from, and then those that tell none. With
// no branch, all fit.
func (c *Store) TasksThatFit(ctx context.Context) ([]*Entry, error) {
	if _, err := c.List(); err != nil {
		return nil, err
	}
	live := c.liveHere()
	if len(live) == 0 {
		return nil, nil
	}
	current, err := c.config.Repository.Branch(ctx)
	if err != nil {
		return nil, unknownBranch(err)
	}
	if current == "" || current == git.Detached {
		return live, nil
	}
	if own := ofBranch(live, current); len(own) > 0 {
		return own, nil
	}

	origin, err := c.config.Repository.MadeFrom(current)
	if err != nil {
		return nil, unknownBranch(err)
	}
	if inherited := ofBranch(live, origin); len(inherited) > 0 {
		return inherited, nil
	}
	return ofBranch(live, ""), nil
}

func ofBranch(entries []*Entry, branch string) []*Entry {
	return keep(entries, func(e *Entry) bool { return e.Branch == branch })
}

func unknownBranch(err error) error {
	return message.Environment(codes.GitUnavailable, "git cannot tell which task is this branch's: %w", err).
		WithRemedy("give the task's name or id")
}

// ResolveOne is [Store.Resolve], but refuses the empty REF unless exactly one task fits.
func (c *Store) ResolveOne(ctx context.Context, ref string) (*Snapshot, error) {
	if ref != "" {
		return c.Resolve(ctx, ref)
	}
	e, err := c.onlyTask(ctx)
	if errors.Is(err, codes.NoHandoff) {
		// A store may hold nothing but a latest.md.
		if latest, latestErr := c.latest(); latestErr == nil && latest.Entry == nil {
			return latest, nil
		}
	}
	if err != nil {
		return nil, err
	}
	if latest, err := c.latest(); err == nil && latest.ID == e.ID {
		return latest, nil
	}
	return c.loadByID(e)
}

func (c *Store) onlyTask(ctx context.Context) (*Entry, error) {
	fitting, err := c.TasksThatFit(ctx)
	switch {
	case err != nil:
		return nil, err
	case len(fitting) == 1:
		return fitting[0], nil
	case len(fitting) > 1:
		return nil, severalTasks(fitting, "fit here")
	case len(c.liveHere()) == 0:
		return nil, c.noHandoff(c.listing)
	}
	return nil, message.Refused(codes.OtherBranch, "no live task is of this branch. Those of other branches are:%s",
		taskList(c.liveHere())).
		WithRemedy("Give the name or the id of the one that you mean.")
}

// severalTasks takes the words that complete the sentence "2 live tasks ...".
func severalTasks(live []*Entry, what string) error {
	return message.Refused(codes.SeveralTasks, "%d live tasks %s, so none was taken:%s",
		len(live), what, taskList(live)).
		WithRemedy("Give the name or the id of the one that you mean.")
}

// taskList is [candidates] with each task's name and branch.
func taskList(entries []*Entry) string {
	lines := make([]string, len(entries))
	for i, e := range entries {
		lines[i] = describe(e)
		if e.Branch != "" {
			lines[i] += ", on " + branchName(e.Branch)
		}
	}
	return message.Indented(lines)
}
