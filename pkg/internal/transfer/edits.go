package transfer

import (
	"context"
	"strings"
)

// fileEdit is a file that a commit has added, changed or renamed.
type fileEdit struct {
	commit, path string
	// blob is the id of the file's content in the commit.
	blob string
	// parentBlobs are the ids of its content in those of the commit's parents that have it.
	parentBlobs []string
}

// listEdits lists the edits of the commits. Those of a merge are the files that differ from every parent.
func (s *scratchRepo) listEdits(ctx context.Context, commits []string) ([]fileEdit, error) {
	cmd := s.command("diff-tree", "--stdin", "-r", "--root", "-c", "-M", "--raw", "--no-abbrev", "-z")
	out, err := withInput(cmd, commits).Output(ctx)
	if err != nil {
		return nil, err
	}
	return parseEdits(out), nil
}

// parseEdits reads what `diff-tree --stdin --raw -z` prints, in fields that end in
// NUL: a commit's id, and then an entry and a path for each file that it changes.
// It leaves deletions and submodules out.
func parseEdits(out string) []fileEdit {
	var edits []fileEdit
	var commit string

	fields := strings.Split(out, "\x00")
	for len(fields) > 1 {
		field := fields[0]
		fields = fields[1:]

		entry, ok := parseDiffEntry(field)
		if !ok {
			commit = strings.TrimSpace(field)
			continue
		}

		if entry.hasOldPath && len(fields) > 1 {
			fields = fields[1:]
		}
		path := fields[0]
		fields = fields[1:]

		if entry.blob != "" {
			edit := fileEdit{commit: commit, path: path, blob: entry.blob, parentBlobs: entry.parentBlobs}
			edits = append(edits, edit)
		}
	}
	return edits
}

// diffEntry is what diff-tree says of a file, before the file's path.
type diffEntry struct {
	// blob is empty if the commit deletes the file, or has a submodule there.
	blob        string
	parentBlobs []string
	// hasOldPath says that the file was renamed, and that its old path is printed before the new one.
	hasOldPath bool
}

// parseDiffEntry reads a field such as ":100644 100644 OLD NEW M". It has a colon
// for each parent, the modes in the parents and in the commit, the object ids in
// the same order, and a status. It reports false for a field of any other form.
func parseDiffEntry(field string) (diffEntry, bool) {
	text := strings.TrimLeft(field, ":")
	parents := len(field) - len(text)
	versions := parents + 1

	words := strings.Fields(text)
	if parents == 0 || len(words) != 2*versions+1 {
		return diffEntry{}, false
	}
	modes := words[:versions]
	ids := words[versions : 2*versions]
	status := words[2*versions]

	entry := diffEntry{hasOldPath: parents == 1 && strings.HasPrefix(status, "R")}
	for i := range parents {
		if isBlobMode(modes[i]) {
			entry.parentBlobs = append(entry.parentBlobs, ids[i])
		}
	}
	if isBlobMode(modes[parents]) {
		entry.blob = ids[parents]
	}
	return entry, true
}

func isBlobMode(mode string) bool { return mode != modeAbsent && mode != modeSubmodule }
