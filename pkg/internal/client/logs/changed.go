package logs

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
)

// This file finds the logs that have changed since some moment, at a cost that does not grow with the older ones.

const (
	// maxOlder bounds, for each client, the logs that are looked at in folders that have gained no log.
	// Such a log has changed only if its conversation was under way, or was resumed.
	maxOlder = 400
	// maxElsewhere bounds the changed logs that are opened though their paths do not name the workspace,
	// and the conversations that are listed of each database.
	maxElsewhere = 32
)

// Changed is [Find] for the conversations that were active after since. It returns at most limit, and
// passes over those that cannot be read.
func Changed(ctx context.Context, scope Scope, since time.Time, limit int) (found []Log) {
	workspace := lettersOf(filepath.Base(scope.Root))
	var changed []Log
	for _, f := range formats {
		search := &changeSearch{workspace: workspace, since: since, left: maxOlder, isDatabase: f.tables != nil}
		hasChanged := func(log Log) bool { return log.Updated.After(since) }
		changed = mergeNewest(changed, lists.Filter(f.candidates(search.glob), hasChanged))
	}

	elsewhere := 0
	changed = lists.Filter(changed, func(log Log) bool {
		if log.format.tables != nil || namesWorkspace(filepath.Dir(log.Path), workspace) {
			return true
		}
		elsewhere++
		return elsewhere <= maxElsewhere
	})
	for log, err := range findAmong(ctx, scope, changed, since) {
		if err == nil {
			found = append(found, log)
		}
		if len(found) == limit {
			break
		}
	}
	return found
}

// changeSearch lists one client's folders.
type changeSearch struct {
	// workspace is the name of its folder, as [lettersOf] gives it.
	workspace string
	since     time.Time
	// left is how many more older logs may be looked at.
	left       int
	isDatabase bool
}

// logFolder is a folder with an entry for each conversation.
type logFolder struct {
	path    string
	changed time.Time
	isOwn   bool
}

// glob is the function [glob] for the files that may have changed. A pattern's last wildcard is matched first in
// the folders that are named after the workspace, then in the newest, and in one that has gained nothing only
// while logs are left.
func (s *changeSearch) glob(top string, patterns ...string) (paths []string) {
	for _, pattern := range patterns {
		above, _ := path.Split(pattern[:strings.LastIndexByte(pattern, '*')+1])
		wildcard, below, _ := strings.Cut(pattern[len(above):], "/")

		var folders []logFolder
		for _, dir := range glob(top, above+".") {
			if info, err := os.Stat(dir); err == nil && info.IsDir() {
				isOwn := namesWorkspace(dir[len(top):], s.workspace)
				folders = append(folders, logFolder{path: dir, changed: info.ModTime(), isOwn: isOwn})
			}
		}
		slices.SortFunc(folders, func(a, b logFolder) int { return b.changed.Compare(a.changed) })
		isOwn := func(f logFolder) bool { return f.isOwn }
		for _, folder := range slices.Concat(lists.Filter(folders, isOwn), slices.DeleteFunc(folders, isOwn)) {
			names := s.list(folder)
			files := fsutil.Parallel(len(names), func(i int) string {
				file := strings.TrimSuffix(folder.path+"/"+names[i]+"/"+below, "/")
				if matches, _ := path.Match(wildcard, names[i]); matches && s.mayHaveChanged(file) {
					return filepath.Clean(file)
				}
				return ""
			})
			paths = append(paths, lists.Filter(files, func(file string) bool { return file != "" })...)
		}
	}
	return paths
}

// mayHaveChanged is true of any database, which is written through another file.
func (s *changeSearch) mayHaveChanged(file string) bool {
	info, err := os.Stat(file)
	return s.isDatabase || (err == nil && info.ModTime().After(s.since))
}

func (s *changeSearch) list(folder logFolder) []string {
	// Some disks keep whole seconds.
	hasGained := !folder.changed.Before(s.since.Truncate(time.Second))
	if !hasGained && s.left <= 0 {
		return nil
	}
	dir, err := os.Open(folder.path)
	if err != nil {
		return nil
	}
	defer dir.Close()

	if hasGained {
		names, _ := dir.Readdirnames(0)
		return names
	}
	names, _ := dir.Readdirnames(s.left)
	s.left -= len(names)
	return names
}

// namesWorkspace reports whether a folder of logs may be named after a workspace, whose name is given as
// [lettersOf] does.
func namesWorkspace(folder, name string) bool {
	return strings.Contains(lettersOf(folder), cmp.Or(name, "/"))
}

// lettersOf returns the ASCII letters and digits of a path, in lower case. No client drops those from a name.
func lettersOf(path string) string {
	return strings.ToLower(strings.Join(strings.FieldsFunc(path, func(r rune) bool { return !isAlnum(r) }), ""))
}
