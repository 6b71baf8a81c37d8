package transfer

import (
	"context"
	"errors"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/keyfiles"
	"github.com/handoff/handoff/pkg/internal/problem"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/travel"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol/codes"
)

// sentMember is a member whose unpushed commits travel.
type sentMember struct {
	path    string
	scratch *travel.ScratchRepo
	history travel.History
}

// checkNamedMembers fails if the option Members names a folder that holds none.
func (s *Sending) checkNamedMembers(state *work.State) error {
	for _, given := range s.options.Members {
		if len(s.membersAt(state, given)) == 0 {
			return problem.NotFound(codes.NotFound, "%s is not a repository that the handoff records",
				prose.Code(given)).
				WithRemedy("`handoff show` lists them under repos")
		}
	}
	return nil
}

// membersAt returns the members that a path from the command line covers.
func (s *Sending) membersAt(state *work.State, given string) []string {
	if state == nil {
		return nil
	}
	return keyfiles.Select(s.session.Location, state.MemberPaths(), func(path string) string { return path }, given)
}

func (s *Sending) isNamedIn(paths []string, member string) bool {
	return slices.ContainsFunc(paths, func(given string) bool {
		return slices.Contains(s.membersAt(s.payload.State, given), member)
	})
}

// mayLeave reports whether a repository's content may go to the destination. Those who read
// a remote may not be allowed to read another repository, so there the user must name it.
func (s *Sending) mayLeave(repo string) bool {
	return repo == "." || s.options.Remote == "" || repo == s.carrier.member || s.isNamedIn(s.options.Members, repo)
}

// packMembers adds the members' unpushed commits, and warns of the members that stay behind.
func (s *Sending) packMembers(ctx context.Context, only []string) error {
	state := s.payload.State
	if state == nil {
		return nil
	}
	share := keyfiles.NewShare(only, state)

	var unnamed []string
	for _, member := range state.Repos {
		path := string(member.Path)
		if !share.Concerns(path) || s.isNamedIn(s.options.Exclude, path) {
			continue
		}
		sent, err := s.findUnpushed(ctx, member)
		if err != nil {
			return problem.From(ctx, err).After("in " + prose.Code(path))
		}

		hasWork := slices.ContainsFunc(state.Work, func(f work.File) bool {
			return state.RepoOf(f.Name()).Path == member.Path
		})
		if !s.mayLeave(path) && (hasWork || sent != nil) {
			unnamed = append(unnamed, path)
		}
		if !s.mayLeave(path) || sent == nil {
			continue
		}
		if err := s.packMember(ctx, member, sent); err != nil {
			return problem.From(ctx, err).After("in " + prose.Code(path))
		}
	}

	if len(unnamed) > 0 {
		s.session.Warnings.Add(codes.MemberLeftBehind,
			"the work and the unpushed commits of %s stay here, as that remote is another repository's",
			prose.Codes(unnamed)).
			WithRemedy("if its readers may see them, add --member %s", prose.Arg(unnamed[0]))
	}
	return nil
}

// findUnpushed returns nil for a member that has no commit to send.
func (s *Sending) findUnpushed(ctx context.Context, member work.Member) (*sentMember, error) {
	if member.Commit == "" {
		return nil, nil
	}
	path := string(member.Path)
	repo, err := s.session.Checkout.MemberRepo(path)
	if errors.Is(err, git.ErrNoRepository) {
		s.session.Warnings.Add(codes.CommitUnknown, "the repository %s is gone, so none of its commits travel",
			prose.Code(path))
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	scratch, err := travel.OpenScratchRepo(ctx, repo, s.options.Progress)
	if err != nil {
		return nil, err
	}
	s.scratches = append(s.scratches, scratch)
	base, err := scratch.ResolveCommit(ctx, member.Commit)
	if err != nil {
		return nil, err
	}
	if base == "" {
		return nil, baseMissing(member.Commit)
	}

	history, err := scratch.UnpushedHistory(ctx, base)
	if err != nil || len(history.Commits) == 0 {
		return nil, err
	}
	return &sentMember{path: path, scratch: scratch, history: history}, nil
}

func (s *Sending) packMember(ctx context.Context, member work.Member, sent *sentMember) error {
	bundle, err := sent.scratch.PackMember(ctx, s.payload.ID, member.Commit, sent.history)
	if err != nil {
		return err
	}
	s.payload.Repos = append(s.payload.Repos, member.Path)
	s.payload.Bundles[member.Path] = bundle
	s.members = append(s.members, sent)
	return nil
}

// Commit is a commit that travels.
type Commit struct {
	ID, Subject string
	// Repo is the folder of the member that has it, and empty for the workspace's own repository.
	Repo string
}

// Commits lists those that travel, newest first within each repository.
func (s *Sending) Commits() (commits []Commit) {
	for _, repo := range append([]*sentMember{{history: s.history}}, s.members...) {
		for _, commit := range repo.history.Commits {
			commits = append(commits, Commit{ID: commit.ID, Subject: commit.Subject, Repo: repo.path})
		}
	}
	return commits
}
