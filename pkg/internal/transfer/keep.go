package transfer

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/handoff/handoff/pkg/internal/git"
)

// KeepCommits copies the commits that [scratchRepo.CheckCommits] set apart into the
// user's repository, and points a ref for the handoff id at base. That ref is no
// branch, and reaches nothing of the notes and the work. The caller must hold the
// records' lock.
func (s *scratchRepo) KeepCommits(ctx context.Context, id, base string) error {
	if base == "" {
		return nil
	}
	if err := s.copyPack(ctx, checkedPackFile); err != nil {
		return err
	}

	return s.repo.Keep(ctx, git.KeptReceived, id, base)
}

// copyPack adds a pack in the temporary folder to the user's objects. There is no
// checkedPackFile if the repository already had every commit.
func (s *scratchRepo) copyPack(ctx context.Context, name string) error {
	pack, err := os.Open(s.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer pack.Close()

	cmd := s.userCommand("index-pack", "--stdin")
	cmd.Stdin = pack
	return cmd.Run(ctx)
}
