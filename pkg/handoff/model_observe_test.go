//go:build unix

package handoff_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// This file is the model's view of a workspace. It reads the files, and asks git only
// plain questions.

// git returns what git prints in a folder of the workspace, which is "" for a question that has no answer.
func (s *sequence) git(repo string, args ...string) string {
	cmd := exec.Command("git", args...)
	cmd.Dir = filepath.Join(s.dir, repo)
	out, _ := cmd.Output()
	return string(out)
}

// observation is the model's whole knowledge of a workspace at one moment.
type observation struct {
	files map[string]fileOnDisk
	// repos holds the repositories that are there, by folder.
	repos map[string]repoState
	// work holds each file that differs from HEAD, whether or not git shows that.
	work map[string]workFile
	// unindexed are the files on the disk whose removal from the index is staged.
	unindexed []string
	// onlyInIndex says that git's index holds a version that is neither HEAD's
	// nor the file's. There is then more content than the files show.
	onlyInIndex bool
}

type repoState struct {
	// head is the newest commit that did not change the store alone.
	branch, head string
	// rebase is the list of steps of a rebase that is under way, and autostash its commit.
	rebase, autostash string
}

type workFile struct {
	repo string
	// base is the commit that it was edited on, and file what it is due to be.
	base string
	file fileOnDisk
	// autostashed says that it is not on the disk until the rebase ends.
	autostashed bool
}

func (s *sequence) observe() observation {
	o := observation{files: readFiles(s.dir), repos: map[string]repoState{}, work: map[string]workFile{}}
	for _, repo := range modelRepos {
		if _, err := os.Stat(filepath.Join(s.dir, repo, ".git")); err == nil {
			o.repos[repo] = s.observeRepo(repo)
			s.observeWork(&o, repo)
			s.observeAutostash(&o, repo)
		}
	}
	return o
}

func (s *sequence) observeRepo(repo string) repoState {
	gitDir := strings.TrimSpace(s.git(repo, "rev-parse", "--absolute-git-dir"))
	read := func(name string) string {
		data, _ := os.ReadFile(filepath.Join(gitDir, name))
		return strings.TrimSpace(string(data))
	}

	state := repoState{
		branch:    "detached",
		head:      s.headOutsideStore(repo),
		rebase:    read("rebase-merge/done"),
		autostash: read("rebase-merge/autostash"),
	}
	if _, err := os.Stat(filepath.Join(gitDir, "rebase-merge")); err == nil {
		state.rebase += "\nunder way"
	}
	if head := read("HEAD"); strings.HasPrefix(head, "ref:") {
		state.branch = head
	}
	return state
}

func (s *sequence) observeWork(o *observation, repo string) {
	add := func(name string) {
		full := path.Join(repo, name)
		if outsideStore(name) && !slices.Contains(modelRepos, full) && !strings.HasPrefix(name, innerWorktree) {
			o.work[full] = workFile{repo: repo, base: o.repos[repo].head, file: o.files[full]}
		}
	}

	for _, record := range splitAtNUL(s.git(repo, "status", "--porcelain", "-z", "-uall", "--no-renames")) {
		letters := record[:len("XY")] // one for the index and one for the working tree
		name := record[len("XY "):]
		add(name)
		if full := path.Join(repo, name); letters == "D " && o.files[full].kind != "" {
			o.unindexed = append(o.unindexed, full)
		}
		if stagedAndUnstaged := !strings.ContainsAny(letters, " ?"); stagedAndUnstaged && outsideStore(name) {
			o.onlyInIndex = true
		}
	}

	// The tag is H unless a flag tells git to overlook the file.
	for _, record := range splitAtNUL(s.git(repo, "ls-files", "-v", "-z")) {
		tag, name, _ := strings.Cut(record, " ")
		if tag == "H" || tag == "M" {
			continue
		}
		file, exists := o.files[path.Join(repo, name)]
		if !exists && tag != "h" && s.git(repo, "config", "core.sparseCheckout") == "true\n" {
			continue
		}
		if file != s.fileIn(repo, "HEAD", name) {
			add(name)
			o.onlyInIndex = o.onlyInIndex || s.git(repo, "diff", "--cached", "--name-only", "--", name) != ""
		}
	}
}

func (s *sequence) observeAutostash(o *observation, repo string) {
	autostash := o.repos[repo].autostash
	if autostash == "" {
		return
	}
	changed := s.git(repo, "diff", "--name-only", "--no-renames", "-z", autostash+"^", autostash)
	for _, name := range splitAtNUL(changed) {
		full := path.Join(repo, name)
		if _, isWork := o.work[full]; !isWork && !slices.Contains(modelRepos, full) {
			file := s.fileIn(repo, autostash, name)
			o.work[full] = workFile{repo: repo, base: autostash + "^", file: file, autostashed: true}
		}
	}
}

func splitAtNUL(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

// fileIn returns a file of a commit as git would check it out.
func (s *sequence) fileIn(repo, commit, name string) fileOnDisk {
	kinds := map[string]string{"100644": plainFile, "100755": executableFile, "120000": symbolicLink}
	mode, _, _ := strings.Cut(s.git(repo, "ls-tree", commit, "--", name), " ")
	if kinds[mode] == "" {
		return fileOnDisk{}
	}
	return fileOnDisk{kind: kinds[mode], content: s.git(repo, "cat-file", "--filters", commit+":"+name)}
}

// mergedWithHead returns what git makes of some work if it merges it into HEAD's version.
// It reports false for a conflict.
func (s *sequence) mergedWithHead(full string, w workFile) (content string, ok bool) {
	name := strings.TrimPrefix(full, w.repo+"/")
	return s.mergeTexts(s.fileIn(w.repo, "HEAD", name).content, s.fileIn(w.repo, w.base, name).content, w.file.content)
}

func (s *sequence) mergeTexts(ours, base, theirs string) (merged string, ok bool) {
	dir := s.t.TempDir()
	testenv.Write(s.t, dir, "ours", ours, "base", base, "theirs", theirs)

	cmd := exec.Command("git", "merge-file", "-p", "ours", "base", "theirs")
	cmd.Dir = dir
	out, err := cmd.Output()
	return string(out), err == nil
}

// headOutsideStore returns the newest commit that is empty or changes a file outside the store.
func (s *sequence) headOutsideStore(repo string) string {
	for commit := range strings.SplitSeq(s.git(repo, "log", "--format=@%H", "--name-only"), "@") {
		fields := strings.Fields(commit)
		if len(fields) == 0 {
			continue
		}
		id := fields[0]
		paths := fields[1:]
		if len(paths) == 0 || slices.ContainsFunc(paths, outsideStore) {
			return id
		}
	}
	return ""
}

func outsideStore(path string) bool { return !strings.HasPrefix(path, ".agent/") }

// fileOnDisk is a file's kind and content, or a link's target. The zero value is a missing file.
type fileOnDisk struct{ kind, content string }

// The kinds of [fileOnDisk].
const (
	plainFile      = "file"
	executableFile = "executable"
	symbolicLink   = "link"
)

// readFiles returns the files and links below dir, without git's folders, the store and the inner worktree.
func readFiles(dir string) map[string]fileOnDisk {
	files := map[string]fileOnDisk{}
	check(fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		isPrivate := slices.Contains([]string{".git", ".agent", innerWorktree}, entry.Name())
		if isPrivate && entry.IsDir() {
			return fs.SkipDir
		}
		if !isPrivate && !entry.IsDir() {
			files[path] = readFileOnDisk(filepath.Join(dir, path), got(entry.Info()).Mode())
		}
		return nil
	}))
	return files
}

func readFileOnDisk(path string, mode fs.FileMode) fileOnDisk {
	const ownerMayExecute = 0o100

	switch {
	case mode.Type() == fs.ModeSymlink:
		return fileOnDisk{kind: symbolicLink, content: got(os.Readlink(path))}
	case mode&ownerMayExecute != 0:
		return fileOnDisk{kind: executableFile, content: string(got(os.ReadFile(path)))}
	default:
		return fileOnDisk{kind: plainFile, content: string(got(os.ReadFile(path)))}
	}
}
