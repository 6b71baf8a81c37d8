package transfer

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// checkedPackFile is where, in the temporary folder, the new commits wait to be kept.
const checkedPackFile = "code.pack"

// strictFlag has index-pack check each object as `git fsck` does, but for the
// harmless flaws that old histories have.
const strictFlag = "--strict=" +
	"zeroPaddedFilemode=ignore," +
	"badFilemode=ignore," +
	"badTimezone=ignore," +
	"badDate=ignore," +
	"zeroPaddedDate=ignore," +
	"badEmail=ignore," +
	"missingEmail=ignore," +
	"badName=ignore," +
	"missingNameBeforeEmail=ignore," +
	"missingSpaceBeforeEmail=ignore," +
	"missingSpaceBeforeDate=ignore"

// CheckCommits checks the history of a received payload's base, and that the work
// can safely be laid over the base. It sets the commits that the user's repository
// lacks apart for [scratchRepo.KeepCommits], and returns how many they are.
func (s *scratchRepo) CheckCommits(ctx context.Context, p *payload) (int, error) {
	if p.Base == "" {
		return 0, nil
	}

	newCommits, err := s.checkHistory(ctx, p.Base)
	if err != nil {
		return 0, err
	}
	if p.State != nil {
		if err := s.checkWorkFolders(ctx, p); err != nil {
			return 0, err
		}
	}
	return newCommits, nil
}

// checkHistory fails unless the history of base is whole, sound and of this project.
// It packs the objects that no ref reaches yet, and counts the commits among them.
func (s *scratchRepo) checkHistory(ctx context.Context, base string) (int, error) {
	cmd := s.command("rev-list", "--objects", "--no-object-names", base, "--not", "--all")
	newObjects, err := outputFields(ctx, cmd)
	if isGitExit(err) {
		return 0, s.missingBase("the history of commit " + git.Short(base))
	}
	if err != nil {
		return 0, err
	}
	if len(newObjects) == 0 {
		return 0, nil
	}

	tips, err := outputFields(ctx, s.command("rev-parse", "--all"))
	if err != nil {
		return 0, err
	}
	history, err := s.historyBeyond(ctx, base, tips)
	if err != nil {
		return 0, err
	}

	// A new repository has no history to share, and a shallow one may lack the part that is shared.
	isUnrelated := len(history.Prerequisites) == 0 && len(tips) > 0 && len(s.shallowCommits) == 0
	if isUnrelated {
		return 0, message.Refused(codes.BundleForeign, "its commits share no history with this repository").
			WithRemedy("receive it in a clone of its own project, or in a new repository")
	}

	if err := s.packAndCheck(ctx, newObjects); err != nil {
		return 0, err
	}
	return len(history.Commits), nil
}

// packAndCheck writes the objects to checkedPackFile, and has git check each of them.
func (s *scratchRepo) packAndCheck(ctx context.Context, objects []string) error {
	if err := s.saveOutput(ctx, checkedPackFile, "", s.packCommand(objects)); err != nil {
		return err
	}

	err := s.command("index-pack", strictFlag, s.path(checkedPackFile)).Run(ctx)
	if isGitExit(err) {
		return damaged("git finds fault with its commits (%s)", gitMessage(err))
	}
	return err
}

// checkWorkFolders refuses work that lies below a link or a file of the base,
// unless the work replaces that. Restoring checks the working tree in the same way.
func (s *scratchRepo) checkWorkFolders(ctx context.Context, p *payload) error {
	folders := foldersOfWork(p)
	var objectNames []string
	for _, folder := range folders {
		objectNames = append(objectNames, p.Base+":"+folder)
	}

	cmd := s.command("cat-file", "--batch-check=%(objecttype)")
	out, err := withInput(cmd, objectNames).Output(ctx)
	if err != nil {
		return err
	}

	kinds := strings.Split(out, "\n")
	if i := slices.Index(kinds, "blob"); i >= 0 {
		return damaged("its work passes through the link or file %s", message.Code(folders[i]))
	}
	return nil
}

// foldersOfWork lists the folders that the saved work lies in, as paths from the
// repository's top. It leaves out a path that the work itself replaces, and one
// with a line break, which cannot be put on a line of git's input.
func foldersOfWork(p *payload) []string {
	var folders []string
	seen := map[string]bool{".": true}

	// The work is sorted, so the entry that replaces a path comes before those below that path.
	for _, file := range p.State.Work {
		name := path.Join(string(p.Folder), string(file.Path))
		seen[name] = true
		if !file.Saved {
			continue
		}

		for folder := path.Dir(name); !seen[folder]; folder = path.Dir(folder) {
			seen[folder] = true
			if !strings.ContainsAny(folder, "\r\n") {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}
