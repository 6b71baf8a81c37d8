package transfer

import (
	"context"
	"path"
	"slices"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// planLFS notes which LFS content of the own repository's commits is to be uploaded. It warns
// of the rest, and of all in members, as only their pointers travel.
func (s *Sending) planLFS(ctx context.Context, commits []codeCommit) error {
	files, err := s.scratch.LFSFiles(ctx, commits)
	if err != nil {
		return err
	}
	canUpload := len(files) > 0 && s.Output == ""
	if canUpload {
		if canUpload, err = s.scratch.HasLFS(ctx); err != nil {
			return err
		}
	}

	var behind []string
	for _, f := range files {
		if canUpload && f.IsHere {
			s.lfsSums = append(s.lfsSums, f.Sum)
		} else {
			behind = append(behind, f.Path)
		}
	}
	for _, member := range s.members {
		files, err := member.scratch.LFSFiles(ctx, member.history.Commits)
		if err != nil {
			return err
		}
		for _, f := range files {
			behind = append(behind, path.Join(member.path, f.Path))
		}
	}

	if len(behind) > 0 {
		s.site.Warnings.Add(codes.LFSLeftBehind,
			"the LFS content of %s does not travel, so the other side cannot check those commits out whole",
			message.Codes(slices.Compact(slices.Sorted(slices.Values(behind))))).
			WithRemedy("upload it with `git lfs push REMOTE BRANCH`, in the repository that has it")
	}
	return nil
}
