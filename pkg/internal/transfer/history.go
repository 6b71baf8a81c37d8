package transfer

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// history is the part of a commit's history that a destination lacks.
type history struct {
	// commits are those that must travel, newest first.
	commits []protocol.Commit
	// prerequisites are the commits that they build on, which the receiver must have.
	prerequisites []string
}

func (h *history) ids() []string {
	return lists.Map(h.commits, func(commit protocol.Commit) string { return commit.ID })
}

// add extends h to what another destination lacks too. A commit that now travels is no longer a prerequisite.
func (h *history) add(other history) {
	travels := lists.Set(h.ids())
	for _, commit := range other.commits {
		if !travels[commit.ID] {
			h.commits = append(h.commits, commit)
			travels[commit.ID] = true
		}
	}
	h.prerequisites = append(h.prerequisites, other.prerequisites...)
	h.prerequisites = slices.DeleteFunc(h.prerequisites, func(id string) bool { return travels[id] })
}

// unpushedHistory returns the history of base that is on no remote-tracking branch.
func (s *scratchRepo) unpushedHistory(ctx context.Context, base string) (history, error) {
	tips, err := outputFields(ctx, s.command("rev-parse", "--remotes"))
	if err != nil {
		return history{}, err
	}
	return s.historyBeyond(ctx, base, tips)
}

// historyBeyond returns the history of base that none of the known commits has. If they
// have all of it, base itself is the only prerequisite. An empty base has no history.
func (s *scratchRepo) historyBeyond(ctx context.Context, base string, known []string) (h history, err error) {
	if base == "" {
		return h, nil
	}

	// The commits at which a shallow clone is cut off count as known, as they came from a remote.
	cmd := s.command("rev-list", "--boundary", "--topo-order", "--encoding=UTF-8", "--format=%m%H %s", "--stdin")
	out, err := cmd.WithLines(commitRange(slices.Concat(known, s.shallowCommits), base)).Output(ctx)
	if err != nil {
		return h, err
	}

	// The mark is ">" for a commit in the range, and "-" for one at its boundary.
	for line := range strings.SplitSeq(out, "\n") {
		markedID, subject, _ := strings.Cut(line, " ")
		if id, ok := strings.CutPrefix(markedID, ">"); ok {
			h.commits = append(h.commits, protocol.Commit{ID: id, Subject: subject})
		}
		if id, ok := strings.CutPrefix(markedID, "-"); ok {
			h.prerequisites = append(h.prerequisites, id)
		}
	}
	if len(h.commits) == 0 {
		h.prerequisites = []string{base}
	}
	return h, nil
}

// commitRange returns the revisions that stand for the history of tip without that of the known commits.
func commitRange(known []string, tip string) []string {
	return append(lists.Map(known, func(id string) string { return "^" + id }), tip)
}

// checkedPackFile is where, in the temporary folder, the new commits wait to be kept.
const checkedPackFile = "code.pack"

// strictFlag has index-pack check each object as `git fsck` does, but for the
// harmless flaws that old histories have.
const strictFlag = "--strict=" +
	"zeroPaddedFilemode=ignore,badFilemode=ignore," +
	"badTimezone=ignore,badDate=ignore,zeroPaddedDate=ignore,missingSpaceBeforeDate=ignore," +
	"badEmail=ignore,missingEmail=ignore,missingSpaceBeforeEmail=ignore," +
	"badName=ignore,missingNameBeforeEmail=ignore"

// checkCommits checks the history of a received payload's base, and that the work
// can safely be laid over the base. It returns how many commits are new.
func (s *scratchRepo) checkCommits(ctx context.Context, p *payload) (newCommits int, err error) {
	if p.base == "" {
		return 0, nil
	}
	if newCommits, err = s.checkHistory(ctx, p.base); err != nil {
		return 0, err
	}

	// No work may lie below a link or a file of the base. Restoring checks the working tree in the same way.
	folders := p.foldersOfWork()
	names := lists.Map(folders, func(folder string) string { return p.base + ":" + folder })
	kinds, err := s.command("cat-file", "--batch-check=%(objecttype)").WithLines(names).Output(ctx)
	if i := slices.Index(strings.Split(kinds, "\n"), "blob"); err == nil && i >= 0 {
		return 0, damaged("its work passes through the link or file %s", message.Code(folders[i]))
	}
	return newCommits, err
}

// checkHistory fails unless the history of base is whole, sound and of this project. It sets the objects
// that no ref reaches yet apart for [scratchRepo.keepCommits], and counts the commits among them.
func (s *scratchRepo) checkHistory(ctx context.Context, base string) (int, error) {
	cmd := s.command("rev-list", "--objects", "--no-object-names", base, "--not", "--all")
	newObjects, err := outputFields(ctx, cmd)
	if isGitExit(err) {
		return 0, s.missingBase("the history of commit " + git.Short(base))
	}
	if err != nil || len(newObjects) == 0 {
		return 0, err
	}

	tips, err := outputFields(ctx, s.command("rev-parse", "--all"))
	if err != nil {
		return 0, err
	}
	added, err := s.historyBeyond(ctx, base, tips)
	if err != nil {
		return 0, err
	}

	// A new repository has no history to share, and a shallow one may lack the part that is shared.
	isUnrelated := len(added.prerequisites) == 0 && len(tips) > 0 && len(s.shallowCommits) == 0
	if isUnrelated {
		return 0, message.Refused(codes.BundleForeign, "its commits share no history with this repository").
			WithRemedy("receive it in a clone of its own project, or in a new repository")
	}

	if err := s.writePack(ctx, checkedPackFile, "", newObjects); err != nil {
		return 0, err
	}
	err = s.command("index-pack", strictFlag, s.path(checkedPackFile)).Run(ctx)
	if isGitExit(err) {
		return 0, damaged("git finds fault with its commits (%s)", gitMessage(err))
	}
	return len(added.commits), err
}

// checkPrerequisites fails unless the repository has all the commits.
func (s *scratchRepo) checkPrerequisites(ctx context.Context, commits ...string) error {
	present, err := s.presentCommits(ctx, commits)
	if err != nil {
		return err
	}
	if missing := lists.Find(commits, func(id string) bool { return !present[id] }); missing != "" {
		return s.missingBase("commit " + git.Short(missing))
	}
	return nil
}

// missingBase returns the error for a commit or a history that the receiver lacks.
func (s *scratchRepo) missingBase(what string) error {
	fetch := "git fetch --all"
	if len(s.shallowCommits) > 0 {
		fetch = "git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'"
	}
	return message.NotFound(codes.BaseMissing, "the handoff builds on %s, which this clone lacks", what).
		WithRemedy("if this is the right project, run `%s` and receive it again", fetch)
}

// keepCommits copies what [scratchRepo.checkHistory] set apart into the user's repository, and points a ref for
// the handoff id at base. That ref is no branch, and reaches nothing of the notes and the work. The caller
// must hold the records' lock.
func (s *scratchRepo) keepCommits(ctx context.Context, id, base string) error {
	if base == "" {
		return nil
	}
	if err := s.keepPack(ctx, checkedPackFile); err != nil {
		return err
	}
	return s.repo.Keep(ctx, git.KeptReceived, id, base)
}

// fileEdit is a file that a commit has added, changed or renamed.
type fileEdit struct {
	commit string
	fileVersion
	// parents are the file's content in those of the commit's parents that have it, under the same path.
	parents []fileVersion
}

// listEdits lists the edits of the commits. Those of a merge are the files that differ from every parent.
func (s *scratchRepo) listEdits(ctx context.Context, commits []string) ([]fileEdit, error) {
	cmd := s.command("diff-tree", "--stdin", "-r", "--root", "-c", "-M", "--raw", "--no-abbrev", "-z")
	out, err := cmd.WithLines(commits).Output(ctx)
	return parseEdits(out), err
}

// parseEdits reads what `diff-tree --stdin --raw -z` prints, in fields that end in NUL: a commit's id, and
// then an entry and a path for each file that it changes. It leaves deletions and submodules out.
//
// An entry such as ":100644 100644 OLD NEW M" has a colon for each parent, the modes in the
// parents and in the commit, the object ids in the same order, and a status.
func parseEdits(out string) (edits []fileEdit) {
	isBlob := func(mode string) bool { return mode != "000000" && mode != "160000" }

	var commit string
	fields := strings.Split(out, "\x00")
	for i := 0; i < len(fields)-1; i++ {
		entry := strings.TrimLeft(fields[i], ":")
		parents := len(fields[i]) - len(entry)
		words := strings.Fields(entry)
		if parents == 0 || len(words) != 2*(parents+1)+1 {
			commit = strings.TrimSpace(fields[i])
			continue
		}
		modes := words[:parents+1]
		ids := words[parents+1:]

		// The old path of a renamed file comes before the new one.
		i++
		if status := words[len(words)-1]; parents == 1 && status[0] == 'R' && i < len(fields)-1 {
			i++
		}

		edit := fileEdit{commit: commit, fileVersion: fileVersion{path: fields[i], blob: ids[parents]}}
		for n := range parents {
			if isBlob(modes[n]) {
				edit.parents = append(edit.parents, fileVersion{path: edit.path, blob: ids[n]})
			}
		}
		if isBlob(modes[parents]) {
			edits = append(edits, edit)
		}
	}
	return edits
}

// pointedSum returns the hash in a pointer file, or "" if data is none.
func pointedSum(data []byte) string {
	if len(data) >= git.MaxLFSPointer || !bytes.HasPrefix(data, []byte("version https://git-lfs.github.com/spec/")) {
		return ""
	}
	_, rest, _ := strings.Cut(string(data), "\noid sha256:")
	if sum, _, _ := strings.Cut(rest, "\n"); git.SHA256.IsID(sum) {
		return sum
	}
	return ""
}

// lfsFile is a file whose commit holds only a pointer to its content.
type lfsFile struct {
	// path is from the repository's top, and sum the content's SHA-256 hash.
	path, sum string
	// isHere says that this repository has the content.
	isHere bool
}

// lfsFiles lists the LFS content that the commits add.
func (s *scratchRepo) lfsFiles(ctx context.Context, commits []string) (files []lfsFile, err error) {
	edits, err := s.listEdits(ctx, commits)
	if err != nil {
		return nil, err
	}
	edits = lists.Filter(edits, func(edit fileEdit) bool { return !slices.Contains(edit.parents, edit.fileVersion) })

	blobs := lists.Map(edits, func(edit fileEdit) string { return edit.blob })
	err = s.command().Objects(ctx, blobs, git.MaxLFSPointer, func(i int, data []byte) error {
		if sum := pointedSum(data); sum != "" {
			_, err := os.Stat(s.settings.LFSObject(s.repo, sum))
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			files = append(files, lfsFile{path: edits[i].path, sum: sum, isHere: err == nil})
		}
		return nil
	})
	return files, err
}
