package transfer

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/secrets"
)

// maxPointerBytes is the size that every pointer file of Git LFS stays below.
const maxPointerBytes = 1024

// lfsFile is a file whose commit holds only a pointer to its content.
type lfsFile struct {
	// Path is from the repository's top, and Sum the content's SHA-256 hash.
	Path, Sum string
	// IsHere says that this repository has the content.
	IsHere bool
}

// pointedSum returns the hash in a pointer file, or "" if data is none.
func pointedSum(data []byte) string {
	if len(data) >= maxPointerBytes || !bytes.HasPrefix(data, []byte("version https://git-lfs.github.com/spec/")) {
		return ""
	}
	_, rest, _ := strings.Cut(string(data), "\noid sha256:")
	if sum, _, _ := strings.Cut(rest, "\n"); git.SHA256.IsID(sum) {
		return sum
	}
	return ""
}

// LFSFiles lists the LFS content that the commits add.
func (s *scratchRepo) LFSFiles(ctx context.Context, commits []codeCommit) (files []lfsFile, err error) {
	edits, err := s.listEdits(ctx, idsOf(commits))
	if err != nil {
		return nil, err
	}
	edits = slices.DeleteFunc(edits, func(edit fileEdit) bool { return slices.Contains(edit.parentBlobs, edit.blob) })

	var blobs []string
	for _, edit := range edits {
		blobs = append(blobs, edit.blob)
	}
	err = s.readObjects(ctx, blobs, maxPointerBytes, func(i int, data []byte) error {
		if sum := pointedSum(data); sum != "" {
			_, err := os.Stat(s.settings.LFSObject(s.repo, sum))
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			files = append(files, lfsFile{Path: edits[i].path, Sum: sum, IsHere: err == nil})
		}
		return nil
	})
	return files, err
}

// HasLFS reports whether git-lfs is installed.
func (s *scratchRepo) HasLFS(ctx context.Context) (bool, error) {
	return answer(ctx, s.userCommand("lfs", "version"))
}

// UploadLFS puts content that is here into the remote's LFS store, whether or not a hook would.
func (r *gitRemote) UploadLFS(ctx context.Context, sums []string) error {
	// That many hashes fit on a command line of any system.
	const sumsPerRun = 100

	for batch := range slices.Chunk(sums, sumsPerRun) {
		cmd := r.scratch.userCommand(slices.Concat([]string{"lfs", "push", "--object-id", "--", r.target}, batch)...)
		err := r.transfer(ctx, withLFSProgress(cmd))
		if isGitExit(err) {
			return r.rejected(err).WithRemedy("Check that the host takes LFS content, with `git lfs env`.")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// withLFSProgress makes git-lfs print its meter, by which a long upload shows that it is alive.
func withLFSProgress(cmd git.Command) git.Command {
	cmd.Env = append(cmd.Env, "GIT_LFS_FORCE_PROGRESS=1")
	return cmd
}

// secretsInLFS scans the content that a pointer stands for, in pieces, as it may be of any
// size. What is not here cannot leave, and has none.
func (s *scratchRepo) secretsInLFS(path, sum string) (found []foundSecret, err error) {
	const (
		pieceBytes = 8 * mebibyte
		// overlap is longer than a secret, so that each is whole in some piece.
		overlap = 16 << 10
	)
	file, err := os.Open(s.settings.LFSObject(s.repo, sum))
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()

	seen := map[string]bool{}
	linesBefore := 0
	for offset := int64(0); ; offset += pieceBytes {
		piece, err := io.ReadAll(io.NewSectionReader(file, offset, pieceBytes+overlap))
		if err != nil || len(piece) == 0 {
			return found, err
		}
		for _, secret := range findSecrets(path, piece) {
			secret.line += linesBefore
			if !seen[secret.sum] {
				found = append(found, secret)
			}
			seen[secret.sum] = true
		}
		linesBefore += bytes.Count(piece[:min(len(piece), pieceBytes)], []byte("\n"))
	}
}

// isUnsearchable is [secrets.Unsearchable] but, for a pointer of Git LFS, looks at the start of the content.
func (s *scratchRepo) isUnsearchable(data []byte) bool {
	const startBytes = 64 << 10
	if sum := pointedSum(data); sum != "" {
		file, err := os.Open(s.settings.LFSObject(s.repo, sum))
		if err != nil {
			return !errors.Is(err, fs.ErrNotExist)
		}
		defer file.Close()
		if data, err = io.ReadAll(io.LimitReader(file, startBytes)); err != nil {
			return true
		}
	}
	return secrets.Unsearchable(data) != ""
}
