package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
)

// This file keeps a handoff's commits from git's garbage collection, by refs that are no branches.
// They are written as git's own loose refs are, so that both engines can keep commits. The caller
// must hold the records' lock.

// Keeper is the start of the name of such a ref. The handoff's id follows it.
type Keeper string

// The keepers.
const (
	// KeptReceived holds the commit of a received handoff, until that is deleted.
	KeptReceived Keeper = "refs/handoff-kept/"
	// KeptWritten holds the commit that a handoff was written on, for as long as its work is kept.
	KeptWritten Keeper = "refs/handoff-work/"
)

// lockEnding makes the name under which a ref is written. As these refs change only under the records'
// lock, such a file is one that a killed run has left.
const lockEnding = ".lock"

// EscapeID percent-encodes what a handoff's id may hold and a ref's name may not.
func EscapeID(id string) string {
	id = strings.NewReplacer(
		"%", "%25",
		" ", "%20",
		"~", "%7E",
		"^", "%5E",
		"[", "%5B",
		"{", "%7B",
	).Replace(id)
	if stem, ok := strings.CutSuffix(id, lockEnding); ok {
		return stem + "%2Elock"
	}
	return id
}

// Keep points a handoff's ref at a commit that the repository has.
func (r *Repo) Keep(ctx context.Context, keeper Keeper, id, commit string) error {
	ref := string(keeper) + EscapeID(id)
	usesReftable, err := r.usesReftable()
	if err != nil {
		return err
	}
	if usesReftable {
		return r.updateRefs(ctx, "update "+ref+" "+commit+"\n")
	}

	gitDir, err := os.OpenRoot(r.CommonDir)
	if err != nil {
		return err
	}
	defer gitDir.Close()
	name := filepath.FromSlash(ref)
	if err := fsutil.MakeFolders(gitDir, filepath.Dir(name), 0o777); err != nil {
		return err
	}
	lock := name + lockEnding
	_ = gitDir.Remove(lock)
	if err := fsutil.WriteNew(gitDir, lock, []byte(commit+"\n"), 0o644); err != nil {
		return err
	}
	return fsutil.Rename(gitDir, lock, name)
}

// Release deletes the refs that [Repo.Keep] has made for some handoffs, if it made any. It runs git
// only for a ref that is not just a file, so that it seldom needs git.
func (r *Repo) Release(ctx context.Context, ids []string, keepers ...Keeper) error {
	usesReftable, reftableErr := r.usesReftable()
	packedRefs, err := readIfPresent(filepath.Join(r.CommonDir, "packed-refs"))
	if err := errors.Join(reftableErr, err); err != nil {
		return err
	}
	isPacked := map[string]bool{}
	for field := range strings.FieldsSeq(packedRefs) {
		if strings.HasPrefix(field, "refs/handoff-") {
			isPacked[field] = true
		}
	}

	var deletions strings.Builder
	for _, keeper := range keepers {
		for _, id := range ids {
			ref := string(keeper) + EscapeID(id)
			file := filepath.Join(r.CommonDir, filepath.FromSlash(ref))
			_ = os.Remove(file + lockEnding)
			if usesReftable || isPacked[ref] {
				deletions.WriteString("delete " + ref + "\n")
			} else if err := os.Remove(file); err != nil && !fsutil.IsMissing(err) {
				return err
			}
		}
	}
	if deletions.Len() == 0 {
		return nil
	}
	return r.updateRefs(ctx, deletions.String())
}

func (r *Repo) updateRefs(ctx context.Context, commands string) error {
	args := []string{"update-ref", "--no-deref", "--stdin"}
	return Command{Dir: r.Top, Args: args, Stdin: strings.NewReader(commands)}.Run(ctx)
}
