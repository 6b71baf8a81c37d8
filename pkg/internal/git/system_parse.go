package git

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// splitRecords splits output that was asked for with -z.
func splitRecords(out string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00")
}

func unexpectedOutput(command, output string) error {
	return fmt.Errorf("git %s printed something unexpected: %.80q", command, output)
}

// parseObject takes an octal mode and an id. Git gives an absent file the mode zero.
func parseObject(mode, id string) Object {
	bits, _ := strconv.ParseUint(mode, 8, 32)
	if bits == 0 {
		return Object{}
	}
	return Object{Mode: Mode(bits), ID: id}
}

// parseTreeEntry reads one record of `git ls-tree`.
func parseTreeEntry(record string) (path string, object Object, ok bool) {
	const ( // the fields before the tab
		mode = iota
		_    // the kind of object
		id
		fieldCount
	)

	info, path, _ := strings.Cut(record, "\t")
	fields := strings.Fields(info)
	if len(fields) != fieldCount {
		return "", Object{}, false
	}
	return path, parseObject(fields[mode], fields[id]), true
}

// parseChanges reads git's raw diff format from the start of records, and returns
// the records that follow it. Each change is two records: its fields, then its path.
func parseChanges(records []string) (changes []Change, rest []string) {
	const ( // the fields after the colon
		fromMode = iota
		toMode
		fromID
		toID
		_ // the letter for the kind of change
		fieldCount
	)

	for len(records) >= 2 {
		info, ok := strings.CutPrefix(strings.TrimPrefix(records[0], "\n"), ":")
		fields := strings.Fields(info)
		if !ok || len(fields) != fieldCount {
			break
		}

		changes = append(changes, Change{
			Path: records[1],
			From: parseObject(fields[fromMode], fields[fromID]),
			To:   parseObject(fields[toMode], fields[toID]),
		})
		records = records[2:]
	}
	return changes, records
}

// parseLog reads the output of `git log -z --raw --format="%H %P:%s"`.
func (r *Repo) parseLog(out string) []Commit {
	var commits []Commit
	records := splitRecords(out)
	for len(records) > 0 {
		ids, subject, _ := strings.Cut(strings.TrimPrefix(records[0], "\n"), ":")
		id, parents, _ := strings.Cut(ids, " ")
		changes, rest := parseChanges(records[1:])
		commit := r.newCommit(id, subject, changes)
		commit.Parents = slices.Collect(strings.FieldsSeq(parents))
		commits = append(commits, commit)
		records = rest
	}
	return commits
}

// parseStatus reads the output of `git status --porcelain=v2 --branch -z --no-renames`.
func (r *Repo) parseStatus(out string) (*Status, error) {
	headers := map[string]string{}
	var entries []Entry
	var ignored []string
	for _, record := range splitRecords(out) {
		if header, ok := strings.CutPrefix(record, "#"); ok {
			name, value, _ := strings.Cut(strings.TrimPrefix(header, " "), " ")
			headers[name] = value
			continue
		}

		if name, ok := strings.CutPrefix(record, "! "); ok {
			ignored = append(ignored, strings.TrimSuffix(name, "/"))
			continue
		}
		entry, ok := parseStatusEntry(record)
		if !ok {
			return nil, unexpectedOutput("status", record)
		}
		entries = append(entries, entry)
	}

	commit := headers["branch.oid"]
	if commit == "" { // a git that prints nothing must not pass for a clean tree
		return nil, unexpectedOutput("status", out)
	}
	if commit == "(initial)" {
		commit = ""
	}
	return r.newStatus(headers["branch.head"], commit, entries, ignored), nil
}

// parseStatusEntry reads a record of the status that is not a header.
func parseStatusEntry(record string) (Entry, bool) {
	kind, rest, _ := strings.Cut(record, " ")
	switch kind {
	case "?":
		// With all untracked files listed, only a repository is shown as a folder.
		path, isFolder := strings.CutSuffix(rest, "/")
		return untrackedEntry(path, isFolder), true
	case "1":
		return parseChangedEntry(rest)
	case "u":
		return parseUnmergedEntry(rest)
	default:
		return Entry{}, false
	}
}

// parseChangedEntry reads what git's manual gives as "XY sub mH mI mW hH hI path".
func parseChangedEntry(text string) (Entry, bool) {
	const (
		letters = iota // one for the index and one for the working tree; a dot is "unchanged"
		submodule
		headMode
		indexMode
		_ // the mode in the working tree
		headID
		indexID
		path
		fieldCount
	)

	fields := strings.SplitN(text, " ", fieldCount)
	if len(fields) != fieldCount {
		return Entry{}, false
	}

	// A file added with --intent-to-add has no content in the index.
	intentToAdd := fields[letters] == ".A"
	return Entry{
		Path:      fields[path],
		Head:      parseObject(fields[headMode], fields[headID]),
		Index:     parseObject(fields[indexMode], fields[indexID]),
		Unstaged:  !strings.HasSuffix(fields[letters], "."),
		Untracked: intentToAdd,
		Nested:    strings.HasPrefix(fields[submodule], "S"),
	}, true
}

// parseUnmergedEntry reads what git's manual gives as "XY sub m1 m2 m3 mW h1 h2 h3 path".
// Of a conflict's three stages, the second is HEAD's side.
func parseUnmergedEntry(text string) (Entry, bool) {
	const (
		submodule  = 1
		headMode   = 3
		headID     = 7
		path       = 9
		fieldCount = 10
	)

	fields := strings.SplitN(text, " ", fieldCount)
	if len(fields) != fieldCount {
		return Entry{}, false
	}
	return Entry{
		Path:     fields[path],
		Head:     parseObject(fields[headMode], fields[headID]),
		Unstaged: true,
		Unmerged: true,
		Nested:   strings.HasPrefix(fields[submodule], "S"),
	}, true
}
