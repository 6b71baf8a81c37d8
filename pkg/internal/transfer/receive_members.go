package transfer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol/codes"
)

// receivedMember is a member of an arriving handoff.
type receivedMember struct {
	changes.Member
	// scratch holds its checked commits. It is nil if the repository is not here, or lacks the history.
	scratch *scratchRepo
	isHere  bool
}

// checkMembers checks the commits of each member that is here. One that lacks their history
// does not hold up the rest: receiving again completes it.
func (r *receiving) checkMembers(ctx context.Context, progress io.Writer) error {
	if r.payload.State == nil {
		return nil
	}
	for _, member := range r.payload.State.Repos {
		received := &receivedMember{Member: member}
		r.members = append(r.members, received)
		if err := r.checkMember(ctx, received, progress); err != nil {
			return message.From(ctx, err).After("in " + message.Code(string(member.Path)))
		}
	}
	return nil
}

func (r *receiving) checkMember(ctx context.Context, m *receivedMember, progress io.Writer) error {
	repo, err := r.target.Checkout.MemberRepo(string(m.Path))
	if errors.Is(err, git.ErrNoRepository) {
		return nil
	}
	m.isHere = true
	if err != nil || m.Commit == "" {
		return err
	}

	scratch, err := openScratchRepo(ctx, repo, progress)
	if err != nil {
		return err
	}
	newCommits, err := scratch.CheckMember(ctx, r.payload.Bundles[m.Path], m.Commit)
	if err == nil {
		m.scratch = scratch
		r.NewCommits += newCommits
		return nil
	}

	scratch.Close()
	if !errors.Is(err, codes.BaseMissing) {
		return err
	}
	r.target.Warnings.Add(codes.CommitUnknown, "%s lacks the recorded commit %s, or its history",
		message.Code(string(m.Path)), git.Short(m.Commit)).
		WithRemedy("fetch there and receive again; if that does not bring it, have it sent with --member")
	return nil
}

// keepMembersCommits adds the checked commits to the members. The caller holds the records' lock.
func (r *receiving) keepMembersCommits(ctx context.Context) error {
	for _, m := range r.members {
		if m.scratch == nil {
			continue
		}
		if err := m.scratch.KeepCommits(ctx, r.payload.ID, m.Commit); err != nil {
			return err
		}
	}
	return nil
}

// memberSteps words the commands that bring each member to its recorded commit. Those that
// are missing are set up first, and then need the handoff to be received again.
func (r *receiving) memberSteps(ctx context.Context, receiveAgain string) (steps []string, err error) {
	var setUp, checkOut []string
	needsCommits := false
	for _, m := range r.members {
		commands, err := r.checkoutCommands(ctx, m)
		if err != nil {
			return nil, err
		}
		if !m.isHere {
			var first string
			if first, commands, err = r.setUpMember(ctx, m); err != nil {
				return nil, err
			}
			if first == "" {
				continue
			}
			setUp = append(setUp, first)
			needsCommits = needsCommits || r.payload.Bundles[m.Path] != nil
		}
		for _, args := range commands {
			checkOut = append(checkOut, r.gitLine(string(m.Path), args...))
		}
	}

	if needsCommits {
		setUp = append(setUp, receiveAgain)
	}
	return append(setUp, checkOut...), nil
}

// checkoutCommands returns none for a member whose recorded commit is not here.
func (r *receiving) checkoutCommands(ctx context.Context, m *receivedMember) ([][]string, error) {
	if m.scratch == nil {
		return nil, nil
	}
	path := string(m.Path)
	view := r.target.Checkout.SurveyWith(ctx, []string{path}).Member(path)
	if view == nil || view.Err != nil {
		return nil, fmt.Errorf("the status of %s cannot be read", message.Code(path))
	}

	local := &changes.State{}
	for _, f := range slices.Concat(r.payload.State.Work, r.payload.State.KeyFiles) {
		local.Work = append(local.Work, changes.File{Path: changes.Path(view.Local(f.Name()))})
	}
	part := &payload{payloadManifest: payloadManifest{ID: r.payload.ID}, Base: m.Commit, State: local}
	commands, err := m.scratch.CheckoutCommands(ctx, part, m.Branch, view.State)
	if err != nil {
		return nil, err
	}
	return r.withStash(ctx, view, m.Commit, commands)
}

// setUpMember returns the line that makes a missing member, and the commands that then bring it
// to its commit. If only the user knows where to clone it from, it warns and returns no line.
func (r *receiving) setUpMember(ctx context.Context, m *receivedMember) (line string, then [][]string, err error) {
	path := string(m.Path)
	bundle := r.payload.Bundles[m.Path]
	detach := [][]string{{"switch", "--detach", m.Commit}}

	around := r.payload.State.RepoOf(path)
	view := r.target.Checkout.Survey(ctx).ViewOf(path)
	var gitlink git.Object
	if view.State != nil && view.Path == string(around.Path) {
		objects, err := view.Tree(ctx, around.Commit, []string{path})
		if err != nil && !view.Lacks(ctx, around.Commit) {
			return "", nil, err
		}
		gitlink = objects[path]
	}

	switch {
	case gitlink.Mode == git.Submodule && gitlink.ID == m.Commit && bundle == nil:
		return r.gitLine(view.Path, "submodule", "update", "--init", "--", view.Local(path)), nil, nil
	case gitlink.Mode == git.Submodule && m.Commit != "":
		// The commit that the submodule is recorded at may be among those that were never pushed.
		return r.gitLine(view.Path, "submodule", "update", "--init", "--remote", "--", view.Local(path)), detach, nil
	case m.Commit == "":
		return r.gitLine(".", "init", "--", path), nil, nil
	case isWholeHistory(bundle) && m.Branch != "" && !strings.HasPrefix(m.Branch, "-"):
		return r.gitLine(".", "init", "--", path), [][]string{{"switch", "-c", m.Branch, m.Commit}}, nil
	case isWholeHistory(bundle):
		return r.gitLine(".", "init", "--", path), detach, nil
	}

	r.target.Warnings.Add(codes.MemberMissing, "the repository %s is not here, so its work cannot be restored",
		message.Code(path)).
		WithRemedy("clone it there, and receive again")
	return "", nil, nil
}
