package git

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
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

// operation reads git's folder. refs holds the commits of those operationRefs that exist as refs.
func (r *Repo) operation(refs map[string]string) (Operation, error) {
	name, err := r.operationName(refs)
	if name == "" {
		return Operation{}, err
	}
	origin, originErr := r.firstID(refs, "rebase-merge/orig-head", "rebase-apply/orig-head")
	autostash, err := r.firstID(refs, "rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH")
	return Operation{Name: name, Origin: origin, Autostash: autostash}, errors.Join(originErr, err)
}

func (r *Repo) operationName(refs map[string]string) (string, error) {
	for _, row := range operationFiles {
		found, err := fsutil.Exists(filepath.Join(r.GitDir, row.file))
		if err != nil {
			return "", err
		}
		if found || refs[row.file] != "" {
			return row.operation, nil
		}
	}

	// Between the steps of a series of picks or reverts, only the list of steps is left.
	todo, err := readIfPresent(filepath.Join(r.GitDir, "sequencer", "todo"))
	switch {
	case todo == "":
		return "", err
	case strings.HasPrefix(todo, "revert"):
		return "revert", nil
	}
	return "cherry-pick", nil
}

// firstID returns the commit in the first of the named files or refs that holds one, or "".
func (r *Repo) firstID(refs map[string]string, names ...string) (string, error) {
	for _, name := range names {
		text, err := readIfPresent(filepath.Join(r.GitDir, name))
		if err != nil {
			return "", err
		}
		if id := cmp.Or(refs[name], strings.TrimSpace(text)); IsID(id) {
			return id, nil
		}
	}
	return "", nil
}
