package transfer

import (
	"context"
	"errors"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// sentRepo is a repository with its unpushed commits.
type sentRepo struct {
	// path is empty for the workspace's own.
	path    string
	scratch *scratchRepo
	history historyInfo
}

func (r *sentRepo) commits() (commits []protocol.Commit) {
	for _, commit := range r.history.Commits {
		commits = append(commits, protocol.Commit{ID: commit.ID, Subject: commit.Subject, Repo: r.path})
	}
	return commits
}

// checkNamedMembers fails if the option Members names a folder that holds none.
func (p *packer) checkNamedMembers(state *changes.State) error {
	for _, given := range p.options.Members {
		if len(p.membersAt(state, given)) == 0 {
			return message.NotFound(codes.NotFound, "%s is not a repository that the handoff records",
				message.Code(given)).
				WithRemedy("`handoff show` lists them under repos")
		}
	}
	return nil
}

// membersAt returns the members that a path from the command line covers.
func (p *packer) membersAt(state *changes.State, given string) []string {
	if state == nil {
		return nil
	}
	return workspace.Select(p.site.Location, state.MemberPaths(), func(path string) string { return path }, given)
}

func (p *packer) isNamedIn(paths []string, member string) bool {
	return slices.ContainsFunc(paths, func(given string) bool {
		return slices.Contains(p.membersAt(p.payload.State, given), member)
	})
}

// mayLeave reports whether a repository's content may go to the destination. Those who read
// a remote may not be allowed to read another repository, so there the user must name it.
// A branch takes one repository, and sees to that itself.
func (p *packer) mayLeave(repo string) bool {
	isToRefs := p.options.Remote != "" && p.options.Branch == ""
	return !isToRefs || repo == "." || repo == p.carrier.member || p.isNamedIn(p.options.Members, repo)
}

// packMembers adds the members' unpushed commits, and warns of the members that stay behind.
func (p *packer) packMembers(ctx context.Context) error {
	if p.payload.State == nil {
		return nil
	}

	var unnamed []string
	for _, member := range p.repos()[1:] {
		path := string(member.Path)
		if p.isNamedIn(p.options.Exclude, path) {
			continue
		}
		sent, err := p.findUnpushed(ctx, member)
		if err != nil {
			return message.From(ctx, err).After("in " + message.Code(path))
		}

		if !p.mayLeave(path) && (len(p.workOf(member)) > 0 || sent != nil) {
			unnamed = append(unnamed, path)
		}
		if !p.mayLeave(path) || sent == nil {
			continue
		}
		if err := p.packMember(ctx, member, sent); err != nil {
			return message.From(ctx, err).After("in " + message.Code(path))
		}
	}

	if len(unnamed) > 0 {
		p.site.Warnings.Add(codes.MemberLeftBehind,
			"the work and the unpushed commits of %s stay here, as a submodule or nested repository "+
				"may have other readers than that remote",
			message.Codes(unnamed)).
			WithRemedy("if its readers may see them, add --member %s", message.Arg(unnamed[0]))
	}
	return nil
}

// findUnpushed returns nil for a member that has no commit to send.
func (p *packer) findUnpushed(ctx context.Context, member changes.Member) (*sentRepo, error) {
	if member.Commit == "" {
		return nil, nil
	}
	sent, err := p.open(ctx, member)
	if errors.Is(err, git.ErrNoRepository) {
		p.site.Warnings.Add(codes.CommitUnknown, "the repository %s is gone, so none of its commits travel",
			message.Code(string(member.Path)))
		return nil, nil
	}
	if err != nil || len(sent.history.Commits) == 0 {
		return nil, err
	}
	return sent, nil
}

// open finds the unpushed commits of any of the state's repositories. It fails if the recorded commit is gone.
func (p *packer) open(ctx context.Context, recorded changes.Member) (*sentRepo, error) {
	sent := &sentRepo{scratch: p.scratch}
	if recorded.Path != "." {
		sent.path = string(recorded.Path)
		repo, err := p.site.Checkout.MemberRepo(sent.path)
		if err != nil {
			return nil, err
		}
		if sent.scratch, err = openScratchRepo(ctx, repo, p.options.Progress); err != nil {
			return nil, err
		}
		p.scratches = append(p.scratches, sent.scratch)
	}
	if recorded.Commit == "" {
		return sent, nil
	}

	base, err := sent.scratch.ResolveCommit(ctx, recorded.Commit)
	if err != nil {
		return nil, err
	}
	if base == "" {
		return nil, baseMissing(recorded.Commit)
	}
	sent.history, err = sent.scratch.UnpushedHistory(ctx, base)
	return sent, err
}

func (p *packer) packMember(ctx context.Context, member changes.Member, sent *sentRepo) error {
	bundle, err := sent.scratch.PackMember(ctx, p.payload.ID, member.Commit, sent.history)
	if err != nil {
		return err
	}
	p.payload.Repos = append(p.payload.Repos, member.Path)
	p.payload.Bundles[member.Path] = bundle
	p.members = append(p.members, sent)
	return nil
}

// Commits lists those that travel, newest first within each repository.
func (s *Sending) Commits() (commits []protocol.Commit) {
	for _, repo := range append([]*sentRepo{{history: s.history}}, s.members...) {
		commits = append(commits, repo.commits()...)
	}
	return commits
}
