package git

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
)

// This file reads and writes the refs that every write needs. It does so as files, for both engines, and
// runs git only where they are not, as BenchmarkAgainstGitStatus needs.

// usesReftable reports whether the refs are not files.
func (r *Repo) usesReftable() (bool, error) {
	return fsutil.Exists(filepath.Join(r.CommonDir, "reftable"))
}

// reftableRefs returns the commits of those refs that exist. It is nil if the refs are files.
func (r *Repo) reftableRefs(ctx context.Context, refs []string) (map[string]string, error) {
	if usesReftable, err := r.usesReftable(); !usesReftable {
		return nil, err
	}
	engine := system{scope: scope{Repo: r}}
	return engine.lookUp(ctx, refs, "cat-file", "--batch-check=%(objectname)")
}

// headFiles name the branch that is being worked on. While a rebase has HEAD detached,
// one of its own files does.
var headFiles = []string{"rebase-merge/head-name", "rebase-apply/head-name", "HEAD"}

// Branch returns the branch that is checked out or being rebased, or "" for a detached
// HEAD. It reports false if the files do not tell, as in a reftable repository.
func (r *Repo) Branch() (branch string, known bool) {
	for _, name := range headFiles {
		text, err := readIfPresent(filepath.Join(r.GitDir, name))
		if err != nil {
			break
		}
		if text != "" {
			branch, isBranch := strings.CutPrefix(strings.TrimSpace(strings.TrimPrefix(text, "ref:")), "refs/heads/")
			if !isBranch {
				return "", true
			}
			return branch, branch != ".invalid"
		}
	}
	return "", false
}

// trunkNames are the usual names of a branch that tasks are merged into.
var trunkNames = []string{"main", "master", "trunk", "develop"}

// trunkRemotes are the remotes whose trunks count.
var trunkRemotes = []string{"origin", "upstream"}

// MaxTrunkTips is the most that [View.TrunkTips] returns.
const MaxTrunkTips = 15

// IsTrunk reports whether a branch has one of the usual names of those that tasks are merged into.
func IsTrunk(branch string) bool { return slices.Contains(trunkNames, branch) }

// TrunkNames returns the names that the default branch may have, the likeliest first: origin's, and the usual ones.
func (r *Repo) TrunkNames() ([]string, error) {
	originHead, err := readIfPresent(filepath.Join(r.CommonDir, "refs", "remotes", "origin", "HEAD"))
	if name, ok := strings.CutPrefix(strings.TrimSpace(originHead), "ref: refs/remotes/origin/"); ok {
		return slices.Concat([]string{name}, trunkNames), err
	}
	return slices.Clone(trunkNames), err
}

// TipsOf returns the tips of a branch and then of its copies on the usual remotes, each once.
func TipsOf(branches []Branch, name string) (tips []string) {
	for _, branch := range branches {
		remote, rest, _ := strings.Cut(branch.Name, "/")
		if branch.Name == name || (rest == name && slices.Contains(trunkRemotes, remote)) {
			tips = lists.AppendNew(tips, branch.Tip)
		}
	}
	return tips
}

// TrunkTips returns, each once, the tips of the trunks that the current branch may be merged into, among
// them origin's default branch. A branch that is a trunk itself has only those of its remote copies.
func (v *View) TrunkTips(ctx context.Context) (tips []string, err error) {
	names, err := v.Repo.TrunkNames()
	if err != nil {
		return nil, err
	}
	if slices.Contains(names, v.State.Branch) {
		names = []string{v.State.Branch}
	}

	var refs []string
	for _, name := range names {
		if name != v.State.Branch {
			refs = append(refs, "refs/heads/"+name)
		}
		for _, remote := range trunkRemotes {
			refs = append(refs, "refs/remotes/"+remote+"/"+name)
		}
	}
	tips, err = v.Repo.readRefs(ctx, refs)
	return lists.SortedSet(tips), err
}

// readRefs returns the commits of those refs that exist and are not symbolic.
func (r *Repo) readRefs(ctx context.Context, refs []string) (ids []string, err error) {
	if found, err := r.reftableRefs(ctx, refs); found != nil || err != nil {
		return slices.Collect(maps.Values(found)), err
	}
	packed, err := readIfPresent(filepath.Join(r.CommonDir, "packed-refs"))
	if err != nil {
		return nil, err
	}

	for _, ref := range refs {
		file := filepath.Join(r.CommonDir, filepath.FromSlash(ref))
		id, err := readIfPresent(file)
		if err != nil {
			// A folder of that name holds other branches, such as develop/parser.
			if info, statErr := os.Stat(file); statErr != nil || !info.IsDir() {
				return nil, err
			}
		}
		if before, _, isPacked := strings.Cut(packed, " "+ref+"\n"); isPacked && id == "" {
			id = before[strings.LastIndexByte(before, '\n')+1:]
		}
		if id = strings.TrimSpace(id); IsID(id) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// Keeper is the start of the name of a ref that is no branch, and keeps a handoff's commits from git's
// garbage collection. The handoff's id follows it. Whoever changes such a ref must hold the records' lock.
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
		return r.updateRefs(ctx, "update "+ref+" "+commit)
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
	isKept := func(field string) bool { return strings.HasPrefix(field, "refs/handoff-") }
	isPacked := lists.Set(lists.Filter(strings.Fields(packedRefs), isKept))

	var deletions []string
	for _, keeper := range keepers {
		for _, id := range ids {
			ref := string(keeper) + EscapeID(id)
			file := filepath.Join(r.CommonDir, filepath.FromSlash(ref))
			_ = os.Remove(file + lockEnding)
			if usesReftable || isPacked[ref] {
				deletions = append(deletions, "delete "+ref)
			} else if err := os.Remove(file); err != nil && !fsutil.IsMissing(err) {
				return err
			}
		}
	}
	if len(deletions) == 0 {
		return nil
	}
	return r.updateRefs(ctx, deletions...)
}

func (r *Repo) updateRefs(ctx context.Context, commands ...string) error {
	return Command{Dir: r.Top, Args: []string{"update-ref", "--no-deref", "--stdin"}}.WithLines(commands).Run(ctx)
}
