package git

import (
	"fmt"
	"strconv"
	"strings"
)

// fields splits output that was asked for with -z.
func fields(out string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00")
}

func unexpected(command, output string) error {
	return fmt.Errorf("git %s printed something unexpected: %.80q", command, output)
}

func parseObject(mode, id string) Object {
	m, _ := strconv.ParseUint(mode, 8, 32)
	if m == 0 {
		return Object{}
	}
	return Object{Mode(m), id}
}

// parseChanges reads the leading records of git's raw diff format.
func parseChanges(records []string) (changes []Change, rest []string) {
	for len(records) >= 2 {
		info, ok := strings.CutPrefix(strings.TrimPrefix(records[0], "\n"), ":")
		f := strings.Fields(info)
		if !ok || len(f) != 5 {
			break
		}
		changes = append(changes, Change{records[1], parseObject(f[0], f[2]), parseObject(f[1], f[3])})
		records = records[2:]
	}
	return changes, records
}

// parseStatus reads porcelain version 2, made without rename detection.
func (r *Repo) parseStatus(out string) (*Status, error) {
	status, sawHead := &Status{}, false
	for _, line := range fields(out) {
		if oid, ok := strings.CutPrefix(line, "# branch.oid "); ok {
			if sawHead = true; oid != "(initial)" {
				status.Commit = oid
			}
		} else if name, ok := strings.CutPrefix(line, "# branch.head "); ok {
			status.Branch = name
		} else if !strings.HasPrefix(line, "#") {
			entry, ok := parseEntry(line)
			if !ok {
				return nil, unexpected("status", line)
			}
			if entry.Path, ok = r.local(entry.Path); ok {
				status.Entries = append(status.Entries, entry)
			}
		}
	}
	if !sawHead { // silence must not pass for a clean tree
		return nil, unexpected("status", out)
	}
	status.settle()
	return status, nil
}

func parseEntry(line string) (Entry, bool) {
	switch kind, rest, _ := strings.Cut(line, " "); kind {
	case "?":
		path, nested := strings.CutSuffix(rest, "/")
		return Entry{Path: path, Unstaged: true, Untracked: true, Nested: nested}, true
	case "1": // XY sub mH mI mW hH hI path
		if f := strings.SplitN(rest, " ", 8); len(f) == 8 {
			return Entry{
				Path: f[7], Head: parseObject(f[2], f[5]), Index: parseObject(f[3], f[6]),
				// A file added with --intent-to-add has no content in the index.
				Unstaged: !strings.HasSuffix(f[0], "."), Untracked: f[0] == ".A", Nested: strings.HasPrefix(f[1], "S"),
			}, true
		}
	case "u": // XY sub m1 m2 m3 mW h1 h2 h3 path; stage 2 is HEAD's side
		if f := strings.SplitN(rest, " ", 10); len(f) == 10 {
			return Entry{
				Path: f[9], Head: parseObject(f[3], f[7]),
				Unstaged: true, Unmerged: true, Nested: strings.HasPrefix(f[1], "S"),
			}, true
		}
	}
	return Entry{}, false
}
