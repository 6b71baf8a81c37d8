package transfer

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"path/filepath"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/pkg/internal/workspace/drift"
	"github.com/handoff/handoff/protocol/codes"
)

// carrier is the repository through which a handoff travels.
type carrier struct {
	// member is the folder of a plain folder's member whose remote is used, if one is.
	member string
	// remote is the remote's name there. It is empty for a file.
	remote string
}

// folder returns the carrier's path in the workspace.
func (c carrier) folder() string { return cmp.Or(c.member, ".") }

// openScratch opens the place where handoffs are packed and unpacked. The caller closes it.
// The remote may be empty. That of a plain folder is a member's, and is given as FOLDER:NAME.
func openScratch(
	ctx context.Context, c *workspace.Checkout, remote string, progress io.Writer,
) (*scratchRepo, carrier, error) {
	through := carrier{remote: remote}
	repo, err := c.Repo()
	if errors.Is(err, git.ErrNoRepository) {
		repo, through, err = carrierOfFolder(ctx, c, remote)
		if err != nil {
			return nil, through, err
		}
	}
	if err != nil {
		return nil, through, message.Environment(codes.GitUnavailable, "the repository cannot be read: %w", err)
	}

	scratch, err := openScratchRepo(ctx, repo, progress)
	return scratch, through, err
}

// carrierOfFolder returns no repository if a file is used.
func carrierOfFolder(ctx context.Context, c *workspace.Checkout, remote string) (*git.Repo, carrier, error) {
	survey := c.Survey(ctx)
	if len(survey.Members) == 0 {
		return nil, carrier{}, noRepository(c)
	}
	if remote == "" {
		return nil, carrier{}, nil
	}

	at := strings.LastIndexByte(remote, ':')
	member := survey.Member(path.Clean(filepath.ToSlash(remote[:max(at, 0)])))
	if member == nil {
		return nil, carrier{}, message.NotFound(codes.RemoteUnknown, "%s is a plain folder, and has no remote",
			c.Location.Root).
			WithRemedy("name one of a repository in it, as in --remote %s, or use a file",
				message.Arg(survey.Members[0].Path+":"+remote[at+1:]))
	}
	return member.Repo, carrier{member: member.Path, remote: remote[at+1:]}, member.Err
}

func noRepository(c *workspace.Checkout) error {
	return message.Refused(codes.NoRepository,
		"handoffs travel between git repositories, and %s is in none", c.Location.Root).
		WithRemedy("run this in a clone of the project, or copy the snapshot's file")
}

// sayOutcome starts the error, if there is one, with what did not happen because of it.
func sayOutcome(ctx context.Context, err *error, outcome string) {
	if *err != nil {
		*err = message.From(ctx, *err).After(outcome)
	}
}

// Work sorts a handoff's uncommitted files by whether their content travels. A file
// with a staged version may be in both lists.
type Work struct {
	Carried, LeftBehind []string
}

func sortWork(state *changes.State) (sorted Work) {
	if state == nil {
		return sorted
	}
	for _, f := range state.Work {
		if f.Restorable() || (f.Staged != nil && f.Staged.Saved) {
			sorted.Carried = append(sorted.Carried, string(f.Path))
		}
		if !f.Restorable() || (f.Staged != nil && !f.Staged.Saved) {
			sorted.LeftBehind = append(sorted.LeftBehind, string(f.Path))
		}
	}
	return sorted
}

// Site is a workspace that is open for one call.
type Site struct {
	Location workspace.Location
	Checkout *workspace.Checkout
	Store    *store.Store
	Warnings *message.Warnings
	// Compare says what has happened to the workspace since a snapshot.
	Compare func(context.Context, *store.Snapshot) (*drift.Report, error)
	// OpenAt opens the workspace in another folder of the repository. It is closed with this one.
	OpenAt func(ctx context.Context, root string) (*Site, error)
}
