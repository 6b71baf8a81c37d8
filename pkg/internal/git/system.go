package git

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/handoff/handoff/pkg/internal/lists"
)

// maxPathspecBytes bounds the paths on one command line, to stay well within
// what Windows allows.
const maxPathspecBytes = 16 << 10

// system is the engine that runs the system's git.
type system struct {
	scope

	// mu guards settings, which is nil until git has listed them.
	mu       sync.Mutex
	settings Settings
}

// command returns a run of git that cannot use the network, which a partial
// clone would otherwise do to fetch what it lacks.
func (s *system) command(args ...string) Command {
	return Command{Dir: s.Top, Args: args, Env: []string{"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none"}}
}

// run runs a command under the timeout for reads. It returns what git printed, and what it
// said on standard error meanwhile.
func run(ctx context.Context, cmd Command) (out, complaints string, err error) {
	ctx, cancel := withReadTimeout(ctx)
	defer cancel()

	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err = cmd.Output(ctx)
	return out, stderr.String(), err
}

func (s *system) output(ctx context.Context, args ...string) (string, error) {
	out, _, err := run(ctx, s.command(args...))
	return out, err
}

// lookUp gives git one name a line, and returns by name those of its answers that are ids.
func (s *system) lookUp(ctx context.Context, names []string, args ...string) (map[string]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	cmd := s.command(args...).WithLines(names)
	out, _, err := run(ctx, cmd)
	if err != nil {
		return nil, err
	}
	answers := strings.Split(strings.TrimSuffix(out, "\n"), "\n")
	if len(answers) != len(names) {
		return nil, unexpectedOutput(cmd.subcommand(), out)
	}

	ids := map[string]string{}
	for i, answer := range answers {
		if IsID(answer) {
			ids[names[i]] = answer
		}
	}
	return ids, nil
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
	if from == to {
		return 0, 0, nil
	}
	// Given a single commit, git counts that commit's whole history as the right side.
	revisions := strings.Trim(from+"..."+to, ".")
	out, err := s.output(ctx, "rev-list", "--left-right", "--count", "--end-of-options", revisions, "--")
	if err != nil {
		return 0, 0, err
	}
	if _, err := fmt.Sscan(out, &behind, &ahead); err != nil {
		return 0, 0, unexpectedOutput("rev-list", out)
	}
	if to == "" {
		return ahead, 0, nil
	}
	return behind, ahead, nil
}

func (s *system) MergeBase(ctx context.Context, a, b string) (string, error) {
	out, err := s.output(ctx, "merge-base", "--end-of-options", a, b)
	if saysNo(err) {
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

	var commits []Commit
	for records := splitRecords(out); len(records) > 0; {
		ids, subject, _ := strings.Cut(strings.TrimPrefix(records[0], "\n"), ":")
		id, parents, _ := strings.Cut(ids, " ")
		changes, rest := parseChanges(records[1:])
		commits = append(commits, s.newCommit(id, subject, slices.Collect(strings.FieldsSeq(parents)), changes))
		records = rest
	}
	return commits, nil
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

// parseChanges reads git's raw diff format from the start of records, and returns the records that
// follow it. Each change is two records: ":oldMode newMode oldID newID kind", and then its path.
func parseChanges(records []string) (changes []Change, rest []string) {
	for ; len(records) >= 2; records = records[2:] {
		info, ok := strings.CutPrefix(strings.TrimPrefix(records[0], "\n"), ":")
		fields := strings.Fields(info)
		if !ok || len(fields) != 5 {
			break
		}
		from := parseObject(fields[0], fields[2])
		to := parseObject(fields[1], fields[3])
		changes = append(changes, Change{Path: records[1], From: from, To: to})
	}
	return changes, records
}

// parseObject takes an octal mode and an id. Git gives an absent file the mode zero.
func parseObject(mode, id string) Object {
	bits, _ := strconv.ParseUint(mode, 8, 32)
	if bits == 0 {
		return Object{}
	}
	return Object{Mode: Mode(bits), ID: id}
}

func (s *system) Tree(ctx context.Context, commit string, paths []string) (map[string]Object, error) {
	const quotesAndSpace = `"" `

	if commit == "" || len(paths) == 0 {
		return map[string]Object{}, nil
	}
	specs := lists.Map(s.fromTop(paths), func(path string) string { return ":(literal)" + path })
	if len(strings.Join(specs, quotesAndSpace)) > maxPathspecBytes {
		specs = nil // git then lists the whole tree
	}
	out, err := s.output(ctx, append([]string{"ls-tree", "-r", "-z", "--end-of-options", commit}, specs...)...)
	if err != nil {
		return nil, err
	}

	files := map[string]Object{}
	for _, record := range splitRecords(out) {
		info, path, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(info); len(fields) == 3 { // the mode, the kind and the id
			files[path] = parseObject(fields[0], fields[2])
		}
	}
	return s.pick(files, paths), nil
}

func (s *system) Adding(ctx context.Context, tip, name string) (string, error) {
	out, err := s.output(ctx, "-c", "log.showRoot=true", "-c", "log.follow=false", "log", "-1", "--diff-filter=A",
		"--no-renames", "--no-show-signature", "--format=%H", "--end-of-options", tip,
		"--", ":(literal)"+s.fromTop([]string{name})[0])
	return strings.TrimSpace(out), err
}

func (s *system) Header(ctx context.Context, commit string) (Header, error) {
	out, err := s.output(ctx, "cat-file", "--end-of-options", "commit", commit)
	return parseHeader(out), err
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
	ctx, cancel := withReadTimeout(ctx)
	defer cancel()

	return s.command().Objects(ctx, ids, limit, func(i int, data []byte) error {
		if data != nil {
			each(ids[i], data)
		}
		return nil
	})
}

func (s *system) CleanedIDs(ctx context.Context, paths []string) map[string]string {
	// A name cannot be asked for if git would take it for two lines, or for a quoted one.
	askable := slices.DeleteFunc(s.fromTop(paths), func(path string) bool {
		return strings.ContainsAny(strings.TrimPrefix(path, s.Prefix), "\r\n\"")
	})
	answers, _ := s.lookUp(ctx, askable, "hash-object", "--stdin-paths")

	ids := map[string]string{}
	for path, id := range answers {
		ids[s.workspacePath(path)] = id
	}
	return ids
}
