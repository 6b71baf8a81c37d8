package git

import (
	"os"
	"path/filepath"
	"strings"
)

// Operation is a merge, rebase, am, cherry-pick, revert or bisect that is under way.
type Operation struct {
	// Name is empty if there is none.
	Name string
	// Origin is the commit that giving a rebase up goes back to.
	Origin string
	// Autostash is the commit in which it has put the uncommitted changes aside, if any.
	Autostash string
}

// operationFiles are what git keeps in its folder while an operation is under
// way. The first that exists names the operation: am and rebase share a folder,
// and a rebase may stop in the middle of a merge.
var operationFiles = []struct{ file, operation string }{
	{file: "rebase-merge", operation: "rebase"},
	{file: "rebase-apply/applying", operation: "am"},
	{file: "rebase-apply", operation: "rebase"},
	{file: "MERGE_HEAD", operation: "merge"},
	{file: "CHERRY_PICK_HEAD", operation: "cherry-pick"},
	{file: "REVERT_HEAD", operation: "revert"},
	{file: "BISECT_LOG", operation: "bisect"},
}

// operationRefs are those of an operation's files that a reftable repository keeps as refs.
var operationRefs = []string{"CHERRY_PICK_HEAD", "REVERT_HEAD", "MERGE_AUTOSTASH"}

// UsesReftable reports whether the refs are not files.
func (r *Repo) UsesReftable() bool {
	_, err := os.Stat(filepath.Join(r.CommonDir, "reftable"))
	return err == nil
}

// operation reads git's folder. refs holds the commits of those operationRefs that exist as refs.
func (r *Repo) operation(refs map[string]string) Operation {
	name := r.operationName(refs)
	if name == "" {
		return Operation{}
	}
	return Operation{
		Name:      name,
		Origin:    r.firstID(refs, "rebase-merge/orig-head", "rebase-apply/orig-head"),
		Autostash: r.firstID(refs, "rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH"),
	}
}

func (r *Repo) operationName(refs map[string]string) string {
	for _, row := range operationFiles {
		if _, err := os.Lstat(filepath.Join(r.GitDir, row.file)); err == nil || refs[row.file] != "" {
			return row.operation
		}
	}

	// Between the steps of a series of picks or reverts, only the list of steps is left.
	todo, err := os.ReadFile(filepath.Join(r.GitDir, "sequencer", "todo"))
	if err != nil {
		return ""
	}
	if strings.HasPrefix(string(todo), "revert") {
		return "revert"
	}
	return "cherry-pick"
}

// firstID returns the commit in the first of the named files or refs that holds one, or "".
func (r *Repo) firstID(refs map[string]string, names ...string) string {
	for _, name := range names {
		data, _ := os.ReadFile(filepath.Join(r.GitDir, name))
		for _, id := range []string{strings.TrimSpace(string(data)), refs[name]} {
			if IsID(id) {
				return id
			}
		}
	}
	return ""
}
