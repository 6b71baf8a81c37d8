package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// maxPathspecBytes bounds the paths on one command line, to stay well within
// what Windows allows.
const maxPathspecBytes = 16 << 10

// system is the engine that runs the system's git.
type system struct {
	*Repo

	// mu guards settings, which is nil until git has listed them.
	mu       sync.Mutex
	settings Settings
}

// command returns a run of git that cannot use the network, which a partial
// clone would otherwise do to fetch what it lacks.
func (s *system) command(args ...string) Command {
	return Command{Dir: s.Top, Args: args, Env: []string{"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none"}}
}

// output runs git under the timeout for reads, and returns what it printed.
func (s *system) output(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := withReadTimeout(ctx)
	defer cancel()
	return s.command(args...).Output(ctx)
}

// answerLines gives git one question a line, and returns as many lines of its answer.
func (s *system) answerLines(ctx context.Context, questions []string, args ...string) ([]string, error) {
	ctx, cancel := withReadTimeout(ctx)
	defer cancel()

	cmd := s.command(args...)
	cmd.Stdin = strings.NewReader(strings.Join(questions, "\n") + "\n")
	out, err := cmd.Output(ctx)
	if err != nil {
		return nil, err
	}
	answers := strings.Split(strings.TrimSuffix(out, "\n"), "\n")
	if len(answers) != len(questions) {
		return nil, unexpectedOutput(cmd.subcommand(), out)
	}
	return answers, nil
}

// limitToWorkspace ends the options in args, and adds the workspace as a pathspec.
func (s *system) limitToWorkspace(args ...string) []string {
	args = append(args, "--")
	if s.Prefix != "" {
		args = append(args, ":(literal)"+s.Prefix)
	}
	return args
}

func (s *system) Resolve(ctx context.Context, hash string) (string, error) {
	ctx, cancel := withReadTimeout(ctx)
	defer cancel()
	return s.command().Resolve(ctx, hash)
}

func (s *system) Distance(ctx context.Context, from, to string) (behind, ahead int, err error) {
	switch {
	case from == to:
		return 0, 0, nil
	case from == "":
		_, ahead, err = s.countLeftRight(ctx, to)
		return 0, ahead, err
	case to == "":
		_, behind, err = s.countLeftRight(ctx, from)
		return behind, 0, err
	default:
		return s.countLeftRight(ctx, from+"..."+to)
	}
}

// countLeftRight counts the commits on each side of a range "a...b". Given a
// single commit, it counts that commit's whole history as the right side.
func (s *system) countLeftRight(ctx context.Context, revisions string) (left, right int, err error) {
	out, err := s.output(ctx, "rev-list", "--left-right", "--count", "--end-of-options", revisions, "--")
	if err != nil {
		return 0, 0, err
	}
	if _, err := fmt.Sscan(out, &left, &right); err != nil {
		return 0, 0, unexpectedOutput("rev-list", out)
	}
	return left, right, nil
}

func (s *system) MergeBase(ctx context.Context, a, b string) (string, error) {
	const statusNone = 1

	out, err := s.output(ctx, "merge-base", "--end-of-options", a, b)
	if exit, ok := errors.AsType[*ExitError](err); ok && exit.Code == statusNone {
		return "", nil
	}
	return strings.TrimSpace(out), err
}

func (s *system) Branches(ctx context.Context) ([]Branch, error) {
	out, err := s.output(ctx, "for-each-ref", "--format=%(objectname) %(refname:lstrip=2) %(symref)",
		"refs/heads/", "refs/remotes/")

	var branches []Branch
	for line := range strings.Lines(out) {
		// A third field shows a symbolic ref, such as origin/HEAD.
		if fields := strings.Fields(line); len(fields) == 2 {
			branches = append(branches, Branch{Name: fields[1], Tip: fields[0]})
		}
	}
	return branches, err
}

func (s *system) Commits(ctx context.Context, base, tip string) ([]Commit, error) {
	if tip == "" {
		return nil, nil
	}

	args := []string{
		"-c", "log.showRoot=true", "log", "-z", "--raw", "--no-abbrev", "--no-renames",
		"--no-color", "--no-show-signature", "--ignore-submodules=none", "--encoding=UTF-8",
		"--format=%H %P:%s", "--max-count=" + strconv.Itoa(MaxCommits),
	}
	if tip == AllBranches {
		args = append(args, "--branches", "--remotes", "--end-of-options")
	} else {
		args = append(args, "--end-of-options", tip)
	}
	if base != "" {
		args = append(args, "^"+base)
	}

	out, err := s.output(ctx, append(args, "--")...)
	if err != nil {
		return nil, err
	}
	return s.parseLog(out), nil
}

func (s *system) Diff(ctx context.Context, from, to string) ([]Change, error) {
	switch {
	case from == to:
		return nil, nil
	case from == "":
		from = Format(len(to)).emptyTree()
	case to == "":
		to = Format(len(from)).emptyTree()
	}

	args := s.limitToWorkspace("diff-tree", "-r", "-z", "--no-abbrev", "--no-renames",
		"--ignore-submodules=none", "--end-of-options", from, to)
	out, err := s.output(ctx, args...)
	if err != nil {
		return nil, err
	}

	changes, rest := parseChanges(splitRecords(out))
	if len(rest) > 0 {
		return nil, unexpectedOutput("diff-tree", rest[0])
	}
	return s.workspaceChanges(changes), nil
}

func (s *system) Tree(ctx context.Context, commit string, paths []string) (map[string]Object, error) {
	found := map[string]Object{}
	if commit == "" || len(paths) == 0 {
		return found, nil
	}

	args := append([]string{"ls-tree", "-r", "-z", "--end-of-options", commit}, s.pathspecs(paths)...)
	out, err := s.output(ctx, args...)
	if err != nil {
		return nil, err
	}

	// Git may list more than was asked for: the files of a folder, or the whole tree.
	wanted := make(map[string]bool, len(paths))
	for _, path := range paths {
		wanted[s.Prefix+path] = true
	}
	for _, record := range splitRecords(out) {
		if path, object, ok := parseTreeEntry(record); ok && wanted[path] {
			found[strings.TrimPrefix(path, s.Prefix)] = object
		}
	}
	return found, nil
}

// pathspecs returns a literal pathspec for each workspace path. If they would not
// fit on a command line it returns none, which makes git read the whole tree.
func (s *system) pathspecs(paths []string) []string {
	const quotesAndSpace = 3

	var specs []string
	size := 0
	for _, path := range paths {
		spec := ":(literal)" + s.Prefix + path
		specs = append(specs, spec)
		size += len(spec) + quotesAndSpace
	}
	if size > maxPathspecBytes {
		return nil
	}
	return specs
}

func (s *system) Header(ctx context.Context, commit string) (header Header, err error) {
	out, err := s.output(ctx, "cat-file", "commit", commit)
	fields, _, _ := strings.Cut(out, "\n\n")
	for line := range strings.SplitSeq(fields, "\n") {
		switch name, value, _ := strings.Cut(line, " "); name {
		case "parent":
			header.Parents = append(header.Parents, value)
		case "committer":
			_, address, _ := strings.Cut(value, "<")
			email, when, _ := strings.Cut(address, "> ")
			seconds, _, _ := strings.Cut(when, " ")
			header.CommitterEmail = email
			header.Committed, _ = strconv.ParseInt(seconds, 10, 64)
		}
	}
	return header, err
}

func (s *system) StashBase(ctx context.Context, stash string) (string, error) {
	out, err := s.output(ctx, "rev-parse", "--verify", "--end-of-options", stash+"^")
	return strings.TrimSpace(out), err
}

// Stashes returns, beside an error, the stashes that git listed before it failed.
func (s *system) Stashes(ctx context.Context) ([]Stash, error) {
	out, err := s.output(ctx, "stash", "list", "--no-show-signature", "--format=%H %P")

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
	ctx, cancel := withReadTimeout(ctx)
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

		_, err := io.Copy(io.Discard, out) // git's exit status arrives at the end of its output
		return err
	})
}

func (s *system) CleanedIDs(ctx context.Context, paths []string) map[string]string {
	// A name cannot be asked for if git would take it for two lines, or for a quoted one.
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return strings.ContainsAny(path, "\r\n\"")
	})
	if len(paths) == 0 {
		return nil
	}
	fromTop := make([]string, len(paths))
	for i, path := range paths {
		fromTop[i] = s.Prefix + path
	}

	lines, _ := s.answerLines(ctx, fromTop, "hash-object", "--stdin-paths")
	ids := map[string]string{}
	for i, line := range lines {
		if IsID(line) {
			ids[paths[i]] = line
		}
	}
	return ids
}
