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
)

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
	out, err := withInput(cmd, commits).Output(ctx)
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

// maxPointerBytes is the size that every pointer file of Git LFS stays below.
const maxPointerBytes = 1024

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
	edits = filtered(edits, func(edit fileEdit) bool { return !slices.Contains(edit.parents, edit.fileVersion) })

	blobs := mapped(edits, func(edit fileEdit) string { return edit.blob })
	err = s.visitObjects(ctx, blobs, maxPointerBytes, func(i int, data []byte) error {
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
