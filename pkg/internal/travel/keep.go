package travel

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
)

// KeepCommits copies the commits that [ScratchRepo.CheckCommits] set apart into the
// user's repository, and points a ref for the handoff id at base. That ref is no
// branch, and reaches nothing of the notes and the work. The caller must hold the
// records' lock.
func (s *ScratchRepo) KeepCommits(ctx context.Context, id, base string) error {
	if base == "" {
		return nil
	}
	if err := s.copyPack(ctx, checkedPackFile); err != nil {
		return err
	}

	removeStaleRefLock(s.repo, id)
	return s.userCommand("update-ref", "--no-deref", keptRef(id), base).Run(ctx)
}

// copyPack adds a pack in the temporary folder to the user's objects. There is no
// checkedPackFile if the repository already had every commit.
func (s *ScratchRepo) copyPack(ctx context.Context, name string) error {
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

// DeleteKeptRefs deletes the refs that [ScratchRepo.KeepCommits] made for these
// handoffs, if it made any. It runs git only for a ref that is not just a file, so
// that deleting a handoff seldom needs git. The caller must hold the records' lock.
func DeleteKeptRefs(ctx context.Context, repo *git.Repo, ids []string) error {
	packed := packedKeptRefs(repo)
	usesReftable := repo.UsesReftable()

	var deletions []string
	for _, id := range ids {
		removeStaleRefLock(repo, id)
		if usesReftable || packed[keptRef(id)] {
			deletions = append(deletions, "delete "+keptRef(id))
			continue
		}

		file := keptRefFile(repo, id)
		if _, err := os.Lstat(file); err != nil {
			continue
		}
		if err := os.Remove(file); err != nil {
			return err
		}
	}
	if len(deletions) == 0 {
		return nil
	}

	cmd := git.Command{Dir: repo.Top, Args: []string{"update-ref", "--no-deref", "--stdin"}}
	return withInput(cmd, deletions).Run(ctx)
}

// packedKeptRefs returns the set of kept refs that git has moved to its packed-refs file.
func packedKeptRefs(repo *git.Repo) map[string]bool {
	data, _ := os.ReadFile(filepath.Join(repo.CommonDir, "packed-refs"))

	refs := map[string]bool{}
	for field := range strings.FieldsSeq(string(data)) {
		if strings.HasPrefix(field, keptRefs) {
			refs[field] = true
		}
	}
	return refs
}

// keptRefFile returns the file that holds a handoff's kept ref until git packs it.
func keptRefFile(repo *git.Repo, id string) string {
	return filepath.Join(repo.CommonDir, filepath.FromSlash(keptRef(id)))
}

// removeStaleRefLock removes the lock that a killed git left on a kept ref. These
// refs change only under the records' lock, so no running process can own it.
func removeStaleRefLock(repo *git.Repo, id string) {
	_ = os.Remove(keptRefFile(repo, id) + ".lock")
}
