package transfer

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// The limits of a bundle.
const (
	maxBundleBytes   = 1024 * mebibyte
	maxObjectBytes   = 256 * mebibyte
	maxUnpackedBytes = 2048 * mebibyte
	maxObjects       = 2_000_000
)

// bundleFile is where, in the temporary folder, a bundle waits to be exported.
const bundleFile = "payload.bundle"

// BuildBundle packs a committed payload with its history, down to the
// prerequisites, and returns the bundle's size in bytes. It refuses a bundle that
// a receiver would refuse. The bundle stays in the scratch repository.
func (s *scratchRepo) BuildBundle(ctx context.Context, offer remoteOffer, prerequisites []string) (int64, error) {
	header := bundleHeader{format: s.format, prerequisites: prerequisites, offer: offer}.String()
	revisions := append(excluding(prerequisites), offer.Commit)
	if err := s.saveOutput(ctx, bundleFile, header, s.packCommand(revisions, "--revs")); err != nil {
		return 0, err
	}

	file, err := os.Open(s.path(bundleFile))
	if err != nil {
		return 0, err
	}
	defer file.Close()

	_, pack, err := checkBundle(file)
	if err != nil {
		return 0, err
	}
	return int64(len(header)) + pack.Size(), nil
}

// checkBundle checks a bundle's form and limits without keeping any of its
// content. It returns the header, and a reader at the start of the pack.
func checkBundle(file *os.File) (bundleHeader, *io.SectionReader, error) {
	info, err := file.Stat()
	if err != nil {
		return bundleHeader{}, nil, err
	}

	header, packStart, err := parseBundleHeader(io.NewSectionReader(file, 0, info.Size()))
	if err != nil {
		return bundleHeader{}, nil, err
	}
	if info.Size() > maxBundleBytes {
		return bundleHeader{}, nil, tooLarge("the bundle", maxBundleBytes)
	}

	packSize := info.Size() - packStart
	if err := checkPack(io.NewSectionReader(file, packStart, packSize), header.format); err != nil {
		return bundleHeader{}, nil, err
	}
	return header, io.NewSectionReader(file, packStart, packSize), nil
}

// checkOutput fails unless the bundle of the handoff id may be written to path.
// The folder must exist, and the path must be free, an empty file or an earlier
// bundle of the same handoff.
func checkOutput(path, id string) error {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return message.Environment(codes.IO, "%w", err).WithRemedy("make that folder, or give --output another")
		}
		return nil
	}
	if err != nil {
		return err
	}

	if !isReplaceableBundle(path, info, id) {
		return message.Refused(codes.OutputExists, "%s exists and is not a bundle of this handoff", path).
			WithRemedy("give --output another name")
	}
	return nil
}

// isReplaceableBundle reports whether path is a readable file that is empty, or is a bundle of the handoff id.
func isReplaceableBundle(path string, info fs.FileInfo, id string) bool {
	if !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()

	if info.Size() == 0 {
		return true
	}
	header, _, err := parseBundleHeader(file)
	return err == nil && header.offer.ID == id
}

// ExportBundle copies what [scratchRepo.BuildBundle] made for the handoff id to
// path. The file appears whole or not at all, and only its owner can read it.
func (s *scratchRepo) ExportBundle(path, id string) error {
	bundle, err := os.Open(s.path(bundleFile))
	if err != nil {
		return err
	}
	defer bundle.Close()

	dir, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()

	name := filepath.Base(path)
	tempName := fsutil.TempName(name)
	temp, err := fsutil.OpenFile(dir, tempName, os.O_WRONLY|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, copyErr := io.Copy(temp, bundle)
	writeErr := errors.Join(copyErr, fsutil.Sync(temp), temp.Close())

	// Another file may have appeared at path since the caller checked it.
	if err := errors.Join(writeErr, checkOutput(path, id)); err != nil {
		_ = dir.Remove(tempName)
		return err
	}

	if err := fsutil.Rename(dir, tempName, name); err != nil {
		return err
	}
	return fsutil.SyncDir(dir, ".")
}

// ImportBundle checks a bundle's form and limits, brings its objects into the
// scratch repository, and returns the payload that it offers.
func (s *scratchRepo) ImportBundle(ctx context.Context, file *os.File) (remoteOffer, error) {
	header, pack, err := checkBundle(file)
	if err != nil {
		return remoteOffer{}, err
	}
	if header.format != s.format {
		const cause = "it comes from a repository with another object format (SHA-1 or SHA-256)"
		return remoteOffer{}, message.Refused(codes.BundleForeign, cause).
			WithRemedy("receive it in a clone of that repository")
	}

	if err := s.checkPrerequisites(ctx, header.prerequisites); err != nil {
		return remoteOffer{}, err
	}
	if err := s.importPack(ctx, pack); err != nil {
		return remoteOffer{}, err
	}
	return header.offer, nil
}

// checkPrerequisites fails unless the repository has all the commits.
func (s *scratchRepo) checkPrerequisites(ctx context.Context, commits []string) error {
	present, err := s.presentCommits(ctx, commits)
	if err != nil {
		return err
	}
	for _, id := range commits {
		if !present[id] {
			return s.missingBase("commit " + git.Short(id))
		}
	}
	return nil
}

func (s *scratchRepo) importPack(ctx context.Context, pack io.Reader) error {
	cmd := withObjectLimit(s.command("index-pack", "--stdin", "--fix-thin"))
	cmd.Stdin = pack
	if s.progress != nil {
		cmd.Args = append(cmd.Args, "-v")
		cmd.Stderr = s.progress
	}

	err := cmd.Run(ctx)
	if isGitExit(err) {
		return message.Refused(codes.BundleDamaged, "git cannot unpack it:\n  %s", gitMessage(err)).
			WithRemedy("Check the free space in %s, or have it sent again.", os.TempDir())
	}
	return err
}
