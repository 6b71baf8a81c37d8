package travel

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
)

const (
	codePack = "code.pack"
	// strict has git check objects, but for the harmless flaws of old histories.
	strict = "--strict=zeroPaddedFilemode=ignore,badFilemode=ignore,badTimezone=ignore,badDate=ignore,zeroPaddedDate=ignore," +
		"badEmail=ignore,missingEmail=ignore,badName=ignore,missingNameBeforeEmail=ignore,missingSpaceBeforeEmail=ignore,missingSpaceBeforeDate=ignore"
)

// Vet checks that the history of base is whole, sound and of this project, and
// sets it apart from the parcel for [Dock.Keep]. It counts the new commits.
func (d *Dock) Vet(base string) (int, error) {
	if base == "" {
		return 0, nil
	}
	objects, err := d.words(d.git(nil, "rev-list", "--objects", "--no-object-names", base, "--not", "--all"))
	if exitCode(err) != 0 {
		return 0, d.missingBase("the history of commit " + git.Short(base))
	} else if err != nil || len(objects) == 0 {
		return 0, err
	}
	tips, err := d.words(d.git(nil, "rev-parse", "--all"))
	if err != nil {
		return 0, err
	}
	h, err := d.history(base, tips)
	if err != nil {
		return 0, err
	} else if len(h.Needs) == 0 && len(tips) > 0 && !d.repo.Shallow() {
		return 0, refuse(Foreign, "its commits share no history with this repository; receive it in a clone of its own project, or in a new repository")
	}
	if err := d.pack(codePack, "", objects); err != nil {
		return 0, err
	}
	if err = d.git(nil, "index-pack", strict, d.path(codePack)).Run(d.ctx); exitCode(err) != 0 {
		err = damaged("git finds fault with its commits (%s)", said(err))
	}
	return len(h.Commits), err
}

// Keep moves the vetted commits into the repository, under a ref that is no
// branch and holds nothing of the notes and the work. The caller holds the
// records' lock.
func (d *Dock) Keep(id, base string) error {
	if base == "" {
		return nil
	}
	pack, err := os.Open(d.path(codePack))
	if err == nil {
		defer pack.Close()
		cmd := d.direct("index-pack", "--stdin")
		cmd.Stdin = pack
		err = cmd.Run(d.ctx)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	unlockRef(d.repo, id)
	return d.direct("update-ref", "--no-deref", keptRef(id), base).Run(d.ctx)
}

func keptRef(id string) string { return keptRefs + Escape(id) }

func keptFile(repo *git.Repo, id string) string {
	return filepath.Join(repo.CommonDir, filepath.FromSlash(keptRef(id)))
}

// unlockRef clears the lock of a git that was killed. These refs change only
// under the records' lock, so it is nobody's.
func unlockRef(repo *git.Repo, id string) { _ = os.Remove(keptFile(repo, id) + ".lock") }

// Release removes the refs that [Dock.Keep] made for these handoffs, if any.
func Release(ctx context.Context, repo *git.Repo, ids []string) error {
	out, err := git.Command{Dir: repo.Top, Args: []string{"for-each-ref", "--format=%(refname)", keptRefs}}.Output(ctx)
	if err != nil { // without git, only a ref that is still a file of its own can go
		for _, id := range ids {
			_ = os.Remove(keptFile(repo, id))
		}
		return nil
	}
	kept, script := strings.Fields(out), ""
	for _, id := range ids {
		if slices.Contains(kept, keptRef(id)) {
			unlockRef(repo, id)
			script += "delete " + keptRef(id) + "\n"
		}
	}
	if script == "" {
		return nil
	}
	return git.Command{Dir: repo.Top, Args: []string{"update-ref", "--no-deref", "--stdin"}, Stdin: strings.NewReader(script)}.Run(ctx)
}
