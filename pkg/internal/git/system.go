package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/handoff/handoff/protocol"
)

// system is the engine that runs the system's git.
type system struct{ *Repo }

func (s *system) command(args ...string) Command {
	// A partial clone would fetch what it lacks; reading never uses the network.
	return Command{Dir: s.Top, Args: args, Env: []string{"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none"}}
}

func (s *system) read(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := patience(ctx)
	defer cancel()
	return s.command(args...).Output(ctx)
}

// within ends the options and keeps git to the workspace.
func (s *system) within(args ...string) []string {
	args = append(args, "--")
	if s.Prefix != "" {
		args = append(args, ":(literal)"+s.Prefix)
	}
	return args
}

func (s *system) Status(ctx context.Context) (*Status, error) {
	args := s.within("status", "--porcelain=v2", "--branch", "-z", "--untracked-files=all",
		"--no-renames", "--no-ahead-behind", "--ignore-submodules=none")
	// Without this pathspec git would visit every file of the store.
	out, err := s.read(ctx, append(args, ":(exclude,literal)"+s.Prefix+protocol.StoreDir)...)
	if err != nil {
		return nil, err
	}
	status, err := s.parseStatus(out)
	if err == nil && status.Branch == "(detached)" {
		// That is also a valid name for a branch.
		if head, _ := os.ReadFile(filepath.Join(s.GitDir, "HEAD")); !strings.Contains(string(head), "(detached)") {
			status.Branch = ""
		}
	}
	return status, err
}

func (s *system) Tracked(ctx context.Context) ([]string, error) {
	out, err := s.read(ctx, s.within("ls-files", "-z")...)
	if err != nil {
		return nil, err
	}
	paths := fields(out)
	for i, path := range paths {
		paths[i] = strings.TrimPrefix(path, s.Prefix)
	}
	return slices.Compact(paths), nil // a conflict lists its path once a side
}

func (s *system) Resolve(ctx context.Context, hash string) (string, error) {
	ctx, cancel := patience(ctx)
	defer cancel()
	return s.command().Resolve(ctx, hash)
}

func (s *system) Distance(ctx context.Context, from, to string) (behind, ahead int, err error) {
	if from == to {
		return 0, 0, nil
	}
	span := from + "..." + to
	if from == "" || to == "" {
		span = from + to // git counts a lone tip on the right
	}
	out, err := s.read(ctx, "rev-list", "--left-right", "--count", "--end-of-options", span, "--")
	if err != nil {
		return 0, 0, err
	}
	if _, err := fmt.Sscan(out, &behind, &ahead); err != nil {
		return 0, 0, unexpected("rev-list", out)
	}
	if to == "" {
		return ahead, 0, nil
	}
	return behind, ahead, nil
}

func (s *system) Commits(ctx context.Context, base, tip string) ([]Commit, error) {
	if tip == "" {
		return nil, nil
	}
	args := []string{
		"-c", "log.showRoot=true", "log", "-z", "--raw", "--no-abbrev", "--no-renames", "--no-color", "--no-show-signature",
		"--ignore-submodules=none", "--encoding=UTF-8", "--format=%H %s", "--max-count=" + strconv.Itoa(MaxCommits),
	}
	if tip == Branches {
		args = append(args, tip, "--remotes", "--end-of-options")
	} else {
		args = append(args, "--end-of-options", tip)
	}
	if base != "" {
		args = append(args, "^"+base)
	}
	out, err := s.read(ctx, append(args, "--")...)
	if err != nil {
		return nil, err
	}
	var commits []Commit
	for rest := fields(out); len(rest) > 0; {
		id, subject, _ := strings.Cut(strings.TrimPrefix(rest[0], "\n"), " ")
		var changes []Change
		changes, rest = parseChanges(rest[1:])
		commits = append(commits, s.commit(id, subject, changes))
	}
	return commits, nil
}

func (s *system) Diff(ctx context.Context, from, to string) ([]Change, error) {
	switch {
	case from == to:
		return nil, nil
	case from == "":
		from = s.Format(to).emptyTree()
	case to == "":
		to = s.Format(from).emptyTree()
	}
	out, err := s.read(ctx, s.within("diff-tree", "-r", "-z", "--no-abbrev", "--no-renames",
		"--ignore-submodules=none", "--end-of-options", from, to)...)
	if err != nil {
		return nil, err
	}
	changes, rest := parseChanges(fields(out))
	if len(rest) > 0 {
		return nil, unexpected("diff-tree", rest[0])
	}
	return s.localChanges(changes), nil
}

func (s *system) Tree(ctx context.Context, commit string, paths []string) (map[string]Object, error) {
	found := map[string]Object{}
	if commit == "" || len(paths) == 0 {
		return found, nil
	}
	wanted := make(map[string]bool, len(paths))
	var specs []string
	size := 0
	for _, path := range paths {
		wanted[s.Prefix+path] = true
		specs = append(specs, ":(literal)"+s.Prefix+path)
		size += len(specs[len(specs)-1]) + 3
	}
	if size > 16<<10 { // past what a Windows command line holds: read the whole tree
		specs = nil
	}
	out, err := s.read(ctx, append([]string{"ls-tree", "-r", "-z", "--end-of-options", commit}, specs...)...)
	if err != nil {
		return nil, err
	}
	for _, line := range fields(out) {
		info, path, _ := strings.Cut(line, "\t")
		if f := strings.Fields(info); len(f) == 3 && wanted[path] {
			found[strings.TrimPrefix(path, s.Prefix)] = parseObject(f[0], f[2])
		}
	}
	return found, nil
}

func (s *system) Stashes(ctx context.Context) ([]Stash, error) {
	out, err := s.read(ctx, "stash", "list", "--no-show-signature", "--format=%H %P")
	var stashes []Stash
	for line := range strings.Lines(out) {
		if ids := strings.Fields(line); len(ids) > 0 {
			stashes = append(stashes, Stash{ID: ids[0], Parents: ids[1:]})
		}
	}
	return stashes, err
}

func (s *system) Blobs(ctx context.Context, ids []string, limit int64, each func(string, []byte)) error {
	if len(ids) == 0 {
		return nil
	}
	ctx, cancel := patience(ctx)
	defer cancel()
	cmd := s.command("cat-file", "--batch")
	cmd.Stdin = strings.NewReader(strings.Join(ids, "\n") + "\n")
	return cmd.Stream(ctx, func(out *bufio.Reader) error {
		for _, id := range ids {
			kind, data, err := ReadObject(out, limit)
			if err != nil {
				return err
			}
			if kind == "blob" && data != nil {
				each(id, data)
			}
		}
		_, err := io.Copy(io.Discard, out) // git's exit status counts too
		return err
	})
}
