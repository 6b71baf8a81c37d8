package travel

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/prose"
)

const (
	codePack = "code.pack"
	// strict has git check objects, but for the harmless flaws of old histories.
	strict = "--strict=zeroPaddedFilemode=ignore,badFilemode=ignore,badTimezone=ignore,badDate=ignore,zeroPaddedDate=ignore," +
		"badEmail=ignore,missingEmail=ignore,badName=ignore,missingNameBeforeEmail=ignore,missingSpaceBeforeEmail=ignore,missingSpaceBeforeDate=ignore"
)

// Vet checks a parcel against its history, and sets the new commits apart for
// [Dock.Keep]. It counts them.
func (d *Dock) Vet(p *Parcel) (commits int, err error) {
	if p.Base == "" {
		return 0, nil
	}
	if commits, err = d.vetHistory(p.Base); err == nil && p.State != nil {
		err = d.vetFolders(p)
	}
	return commits, err
}

// vetFolders refuses work below a link or a file of the recorded commit, unless
// the work replaces that. Restoring checks the working tree in the same way.
func (d *Dock) vetFolders(p *Parcel) error {
	var dirs, names []string
	seen := map[string]bool{".": true}
	for _, f := range p.State.Work { // sorted, so what replaces a folder comes before what is in it
		name := path.Join(string(p.Folder), string(f.Path))
		for dir := path.Dir(name); f.Saved && !seen[dir]; dir = path.Dir(dir) {
			if seen[dir] = true; !strings.ContainsAny(dir, "\r\n") {
				dirs, names = append(dirs, dir), append(names, p.Base+":"+dir)
			}
		}
		seen[name] = true
	}
	out, err := d.git(names, "cat-file", "--batch-check=%(objecttype)").Output(d.ctx)
	if at := slices.Index(strings.Split(out, "\n"), "blob"); err == nil && at >= 0 {
		return damaged("its work passes through the link or file %s", prose.Code(dirs[at]))
	}
	return err
}

// vetHistory checks that the history of base is whole, sound and of this project.
func (d *Dock) vetHistory(base string) (int, error) {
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

// Release removes the refs that [Dock.Keep] made for these handoffs. It runs
// git only for a ref that git has packed, so deleting rarely needs it.
func Release(ctx context.Context, repo *git.Repo, ids []string) error {
	packed, _ := os.ReadFile(filepath.Join(repo.CommonDir, "packed-refs"))
	refs := strings.Fields(string(packed))
	refs = slices.DeleteFunc(refs, func(ref string) bool { return !strings.HasPrefix(ref, keptRefs) })
	_, noTables := os.Stat(filepath.Join(repo.CommonDir, "reftable"))
	var script strings.Builder
	for _, id := range ids {
		unlockRef(repo, id)
		if noTables == nil || slices.Contains(refs, keptRef(id)) {
			script.WriteString("delete " + keptRef(id) + "\n")
		} else if _, err := os.Lstat(keptFile(repo, id)); err != nil {
			continue
		} else if err := os.Remove(keptFile(repo, id)); err != nil {
			return err
		}
	}
	if script.Len() == 0 {
		return nil
	}
	return git.Command{Dir: repo.Top, Args: []string{"update-ref", "--no-deref", "--stdin"}, Stdin: strings.NewReader(script.String())}.Run(ctx)
}
