package transfer

import (
	"bytes"
	"context"
	"os"
	"slices"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol/codes"
)

// memberFile is where, in the temporary folder, a member's bundle waits to be imported.
const memberFile = "member.bundle"

// PackMember returns a bundle of a member's commits, from base down to the prerequisites,
// for a payload of the handoff id. The scratch repository is the member's.
func (s *scratchRepo) PackMember(ctx context.Context, id, base string, history historyInfo) ([]byte, error) {
	size, err := s.BuildBundle(ctx, remoteOffer{ID: id, Commit: base}, history.Prerequisites)
	if err != nil {
		return nil, err
	}
	if size > maxStateBytes {
		return nil, message.Refused(codes.TooLarge, "its unpushed commits are past the limit of %d MiB",
			maxStateBytes/mebibyte).
			WithRemedy("push them, or leave the repository behind with --exclude")
	}
	return os.ReadFile(s.path(bundleFile))
}

// CheckMember is [scratchRepo.ImportBundle] and [scratchRepo.CheckCommits] for a member's
// bundle, which must end in base. Without a bundle, the member must have base already.
func (s *scratchRepo) CheckMember(ctx context.Context, bundle []byte, base string) (newCommits int, err error) {
	if bundle == nil {
		return 0, s.checkPrerequisites(ctx, []string{base})
	}
	if err := os.WriteFile(s.path(memberFile), bundle, 0o600); err != nil {
		return 0, err
	}
	file, err := os.Open(s.path(memberFile))
	if err != nil {
		return 0, err
	}
	defer file.Close()

	offer, err := s.ImportBundle(ctx, file)
	if err != nil {
		return 0, err
	}
	if offer.Commit != base {
		return 0, damaged("a repository's commits are not those that the handoff records")
	}
	return s.checkHistory(ctx, base)
}

// isWholeHistory reports whether a member's bundle builds on no other commit.
func isWholeHistory(bundle []byte) bool {
	header, _, err := parseBundleHeader(bytes.NewReader(bundle))
	return err == nil && len(header.prerequisites) == 0
}

// version returns the lowest format whose readers take the payload rightly. Those of
// format 1 would restore a member's work onto any commit, and drop its commits.
func (p *payload) version() int {
	if p.State == nil {
		return firstVersion
	}
	inMember := func(f changes.File) bool { return p.State.RepoOf(f.Name()).Path != "." }
	if len(p.Repos) > 0 || p.State.IsOfPlainFolder() || slices.ContainsFunc(p.State.Work, inMember) {
		return bundleVersion
	}
	return firstVersion
}

// checkMembers fails unless each member whose commits travel is one of the state's, and is listed once.
func (p *payload) checkMembers() error {
	for i, path := range p.Repos {
		isRecorded := p.State != nil && slices.Contains(p.State.MemberPaths(), string(path))
		if !isRecorded || slices.Contains(p.Repos[:i], path) {
			return damaged("%s is not a repository of the handoff, or is listed twice", quoteName(string(path)))
		}
	}
	return nil
}
