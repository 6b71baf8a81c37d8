package transfer

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol/codes"
)

// branchRef returns the ref of a branch.
func branchRef(name string) string { return "refs/heads/" + name }

// isBranchRef reports whether [branchRef] gives a ref.
func isBranchRef(ref string) bool { return strings.HasPrefix(ref, branchRef("")) }

// BlobsAt returns what a commit, which may be empty, has at each of some paths: nil if it has no small file there.
func (s *scratchRepo) BlobsAt(ctx context.Context, commit string, paths []string) ([][]byte, error) {
	blobs := make([][]byte, len(paths))
	if commit == "" {
		return blobs, nil
	}
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = commit + ":" + path
	}
	return blobs, s.readObjects(ctx, names, store.MaxFileBytes, func(i int, data []byte) error {
		blobs[i] = data
		return nil
	})
}

// CheckBranchName fails unless git takes name for a new branch's.
func (s *scratchRepo) CheckBranchName(ctx context.Context, name string) error {
	isSpecial := name == "HEAD" || name == "@" || strings.HasPrefix(name, "-") || strings.HasPrefix(name, "refs/")
	isValid, err := answer(ctx, s.userCommand("check-ref-format", branchRef(name)))
	if err != nil {
		return err
	}
	if isSpecial || !isValid {
		return message.Usage(codes.Usage, "%s cannot be the name of a branch", message.Code(name)).
			WithRemedy("give one such as handoff/login")
	}
	return nil
}

// CommitFiles writes a commit that lays files over base, as `git add` would store them, and returns
// its id. The same arguments give the same commit. It touches neither the user's index nor their files.
func (s *scratchRepo) CommitFiles(
	ctx context.Context, base string, files []packedFile, at time.Time, message string,
) (string, error) {
	if err := s.convert(ctx, base, files, func(packedFile) bool { return true }); err != nil {
		return "", err
	}
	if err := s.startIndex(ctx, base); err != nil {
		return "", err
	}
	if err := s.refuseUnfiltered(ctx, files); err != nil {
		return "", err
	}

	var entries strings.Builder
	for _, f := range files {
		id, err := s.objectOf(f)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&entries, "%o %s\t%s\x00", f.Mode, id, f.Path)
	}
	update := s.indexCommand("update-index", "-z", "--index-info")
	update.Stdin = strings.NewReader(entries.String())
	if err := update.Run(ctx); err != nil {
		return "", err
	}

	tree, err := s.indexCommand("write-tree", "--missing-ok").Output(ctx)
	if err != nil {
		return "", err
	}
	return s.writeCommit(strings.TrimSpace(tree), base, at, message)
}

// refuseUnfiltered follows [scratchRepo.convert]. It fails if the commit's attributes do not name
// the filter that a file is under in the workspace.
func (s *scratchRepo) refuseUnfiltered(ctx context.Context, files []packedFile) error {
	for _, f := range files {
		if !f.Conversion.MayEncrypt() || !f.isRegular() || !s.settings.HasFilter(f.Conversion) {
			continue
		}
		out, err := s.indexCommand("check-attr", "-z", "filter", "--", f.Path).Output(ctx)
		if err != nil {
			return err
		}
		if !strings.HasSuffix(out, "\x00"+string(f.Conversion)+"\x00") {
			return message.Refused(codes.FilteredLeftBehind,
				"the branch would hold the plain text of %s, as no .gitattributes on it puts that under the filter %s",
				message.Code(f.Path), message.Code(string(f.Conversion))).
				WithRemedy("write a handoff that has such a file, or leave it out of --allow-secret")
		}
	}
	return nil
}

// objectOf writes a file's content, and returns the id for its entry in the index.
func (s *scratchRepo) objectOf(f packedFile) (string, error) {
	if f.Mode == git.Submodule {
		return string(f.Data), nil
	}
	return s.writeObject("blob", f.Data)
}

// BranchTip returns the commit that the remote has on a branch, or "".
func (r *gitRemote) BranchTip(name string) string { return r.refs[branchRef(name)] }

// PushBranch makes a branch on the remote from a commit of [scratchRepo.CommitFiles]. It fails if
// one has appeared there meanwhile.
//
// Git then makes a remote-tracking branch, so the commit is first copied to the user's repository.
func (r *gitRemote) PushBranch(ctx context.Context, name, commit string) error {
	const packFile = "branch.pack"
	s := r.scratch
	if err := s.saveOutput(ctx, packFile, "", s.packCommand([]string{commit + "^!"}, "--revs")); err != nil {
		return err
	}
	if err := s.copyPack(ctx, packFile); err != nil {
		return err
	}
	return r.push(ctx, branchRef(name), commit,
		"Check that you may push a branch of that name there, or use `handoff export`.")
}
