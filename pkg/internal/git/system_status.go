package git

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/protocol"
)

// thoroughSettings overrule those by which git trusts a monitor, or only some of a file's times.
var thoroughSettings = []string{"-c", "core.fsmonitor=", "-c", "core.trustctime=true", "-c", "core.checkStat=default"}

func (s *system) Status(ctx context.Context) (*Status, error) {
	status := &Status{} // which is not to be touched before the wait
	var beside errgroup.Group
	beside.Go(func() error { return s.addOverlooked(ctx, status) })

	args := s.limitToWorkspace("status", "--porcelain=v2", "--branch", "-z", "--untracked-files=all",
		"--ignored=matching", "--no-renames", "--no-ahead-behind", "--ignore-submodules=dirty")
	// Without this pathspec git would visit every file of the store.
	args = append(args, ":(exclude,literal)"+s.Prefix+protocol.StoreDir)
	out, complaints, err := run(ctx, s.command(slices.Concat(thoroughSettings, args)...))
	besideErr := beside.Wait()
	if err := cmp.Or(err, s.addListed(status, out), besideErr); err != nil {
		return nil, err
	}

	status.Unseen = append(status.Unseen, parseComplaints(complaints)...)
	s.finish(status)
	if strings.Contains(complaints, "name too long") {
		s.coverUnseen(ctx, status)
	}
	if status.Operation, err = s.operation(ctx); err != nil {
		return nil, err
	}
	return status, nil
}

func (s *system) addOverlooked(ctx context.Context, status *Status) error {
	config, err := s.Settings(ctx)
	if err != nil {
		return err
	}
	check, err := newFileCheck(s.scope, config, s.attributesOf)
	if err != nil {
		return err
	}
	items, err := s.index(ctx, func(item indexEntry) bool {
		return item.mode == Submodule || item.mode == Symlink || item.overlooked() || len(check.oneWayFilters) > 0
	})
	if err != nil {
		return err
	}
	return check.addOverlooked(ctx, status, items)
}

// addListed adds the output of `git status`. Its entries go before those that the status has.
func (s *system) addListed(status *Status, out string) error {
	var entries []Entry
	for _, record := range splitRecords(out) {
		switch kind, rest, _ := strings.Cut(record, " "); kind {
		case "#":
			if name, value, _ := strings.Cut(rest, " "); name == "branch.oid" {
				status.Commit = value
			} else if name == "branch.head" {
				status.Branch = value
			}
		case "!":
			status.Ignored = append(status.Ignored, strings.TrimSuffix(rest, "/"))
		case "?":
			// With all untracked files listed, only a repository is shown as a folder.
			entries = append(entries, untrackedEntry(strings.CutSuffix(rest, "/")))
		default:
			entry, ok := parseTrackedEntry(kind, rest)
			if !ok {
				return unexpectedOutput("status", record)
			}
			entries = append(entries, entry)
		}
	}
	status.Entries = append(entries, status.Entries...)

	switch status.Commit {
	case "": // a git that prints nothing must not pass for a clean tree
		return unexpectedOutput("status", out)
	case "(initial)":
		status.Commit = ""
	}

	// What git prints for a detached HEAD is also a valid name for a branch.
	if status.Branch != "(detached)" {
		return nil
	}
	head, err := readIfPresent(filepath.Join(s.GitDir, "HEAD"))
	if !strings.Contains(head, status.Branch) {
		status.Branch = ""
	}
	return err
}

// parseTrackedEntry reads the record of a changed file or of a conflict. The comments name
// its fields as git-status(1) does.
func parseTrackedEntry(kind, text string) (entry Entry, ok bool) {
	fields := strings.Split(text, " ")
	switch {
	case kind == "1" && len(fields) >= 8: // XY sub mH mI mW hH hI path
		entry.Path = strings.Join(fields[7:], " ")
		entry.Head = parseObject(fields[2], fields[5])
		entry.Index = parseObject(fields[3], fields[6])
		entry.Unstaged = !strings.HasSuffix(fields[0], ".")
		entry.Untracked = fields[0] == ".A" // a file added with --intent-to-add has no content in the index
	case kind == "u" && len(fields) >= 10: // XY sub m1 m2 m3 mW h1 h2 h3 path
		entry.Path = strings.Join(fields[9:], " ")
		entry.Head = parseObject(fields[3], fields[7]) // of the three stages, the second is HEAD's side
		entry.Unstaged = true
		entry.Unmerged = true
	default:
		return entry, false
	}
	entry.Nested = strings.HasPrefix(fields[1], "S")
	return entry, true
}

// coverUnseen asks the embedded engine about the places that git could not look at. That
// reaches long paths on Windows also where git does not know core.longpaths.
func (s *system) coverUnseen(ctx context.Context, status *Status) {
	other, err := s.reader(Embedded).Status(ctx)
	if err != nil {
		return
	}
	isUnseen := func(e Entry) bool {
		return slices.ContainsFunc(status.Unseen, func(place Unseen) bool { return fsutil.Within(e.Path, place.Path) })
	}

	found := slices.DeleteFunc(other.Entries, func(e Entry) bool { return !isUnseen(e) })
	status.Entries = append(slices.DeleteFunc(status.Entries, isUnseen), found...)
	slices.SortFunc(status.Entries, byPath)
	status.Unseen = other.Unseen
}

// readFailures are the system's words for a file that is there and cannot be looked at.
var readFailures = []string{
	"Permission denied", "Operation not permitted", "Input/output error", "File name too long", "Filename too long",
	"Too many levels of symbolic links", "Stale file handle", "Transport endpoint is not connected",
}

// harmlessWarnings are parts of the warnings after which a status is still whole. A file of
// settings or of ignore rules that git cannot read only makes it list more.
var harmlessWarnings = []string{"will be replaced by", "original line endings", "unable to access", "deprecated"}

// parseComplaints finds, in what a successful `git status` printed on standard error, what it
// has not looked at. Lines that are not git's own, such as a filter's progress, do not count.
func parseComplaints(stderr string) (unseen []Unseen) {
	const maxShownBytes = 200

	for line := range strings.Lines(stderr) {
		line = strings.TrimSpace(line)
		label, reason, _ := strings.Cut(line, ": ")
		subject := line[:max(strings.LastIndex(line, ": "), 0)]
		folder, isFolder := strings.CutPrefix(subject, "warning: could not open directory '")
		isHarmless := slices.ContainsFunc(harmlessWarnings, func(part string) bool {
			return strings.Contains(line, part)
		})

		switch {
		case isFolder:
			unseen = append(unseen, Unseen{Path: strings.TrimRight(folder, "/'"), Why: whyUnreadable})
		case label == "warning" && isHarmless:
		case label == "warning", label == "error", label == "fatal":
			shown := strings.ToValidUTF8(line[:min(len(line), maxShownBytes)], "")
			unseen = append(unseen, Unseen{Path: ".", Why: "may have changes that git missed (" + shown + ")"})
		case slices.Contains(readFailures, reason):
			unseen = append(unseen, Unseen{Path: label, Why: whyUnreadable})
		}
	}
	return unseen
}

func (s *system) Tracked(ctx context.Context) ([]string, error) {
	items, err := s.index(ctx, everyEntry)
	return s.trackedPaths(items), err
}

// index is [Repo.readIndex], but asks git where the file alone does not tell. The
// entries then have no size and no times.
func (s *system) index(ctx context.Context, wanted func(indexEntry) bool) ([]indexEntry, error) {
	config, err := s.Settings(ctx)
	if err != nil {
		return nil, err
	}
	items, err := s.readIndex(config.Format(), wanted)
	if !errors.Is(err, errIndirectIndex) && !errors.Is(err, errDamagedIndex) {
		return items, err
	}

	out, err := s.output(ctx, s.limitToWorkspace("ls-files", "-z", "--stage", "-v")...)
	if err != nil {
		return nil, err
	}
	items = nil
	for _, record := range splitRecords(out) {
		info, path, _ := strings.Cut(record, "\t")
		fields := strings.Fields(info) // a tag, the mode, the id and the stage
		if len(fields) != 4 || !IsID(fields[2]) {
			return nil, unexpectedOutput("ls-files", record)
		}
		rawID, _ := hex.DecodeString(fields[2])
		item := indexEntry{
			path:            path,
			mode:            parseObject(fields[1], fields[2]).Mode,
			rawID:           string(rawID),
			unmerged:        fields[3] != "0",
			skipWorktree:    strings.EqualFold(fields[0], "S"),
			assumeUnchanged: fields[0] == strings.ToLower(fields[0]),
		}
		if wanted(item) {
			items = append(items, item)
		}
	}
	return items, nil
}

func (s *system) Settings(ctx context.Context) (Settings, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.settings != nil {
		return s.settings, nil
	}

	out, err := s.output(ctx, "config", "--list", "-z")
	if err != nil {
		return nil, err
	}
	s.settings = Settings{}
	for _, record := range splitRecords(out) {
		key, value, hasValue := strings.Cut(record, "\n")
		if !hasValue {
			value = "true"
		}
		s.settings[key] = append(s.settings[key], value)
	}
	return s.settings, nil
}

func (s *system) Conversions(ctx context.Context, paths []string) (map[string]Conversion, error) {
	return s.conversions(ctx, s.attributesOf, paths)
}

// attributesOf is an [attributeSource].
func (s *system) attributesOf(ctx context.Context, paths []string) (map[string]attributes, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	cmd := s.command(slices.Concat([]string{"-c", "core.fsmonitor=", "check-attr", "-z", "--stdin"}, attributeNames)...)
	cmd.Env = append(cmd.Env, "GIT_FLUSH=0")
	// Without "./", git on Windows takes the start of a name such as a:b for a drive.
	cmd.Stdin = strings.NewReader("./" + strings.Join(paths, "\x00./") + "\x00")
	out, complaints, err := run(ctx, cmd)
	if err != nil {
		return nil, err
	}
	// Git goes on without attributes of the repository that it cannot read, though those may name a filter.
	// It never reads them through a link, and on Windows it complains of some that do not exist.
	for line := range strings.Lines(complaints) {
		file := strings.TrimPrefix(line[:max(0, strings.LastIndex(line, "': "))], "warning: unable to access '")
		isAboutRules := strings.HasSuffix(file, attributesFile) || strings.HasSuffix(file, "info/attributes")
		_, err := os.Lstat(absolute(file, s.Top))
		if isAboutRules && !fsutil.IsMissing(err) && !strings.Contains(line, "symbolic links") {
			return nil, &ExitError{Command: cmd.subcommand(), Stderr: strings.TrimSpace(line)}
		}
	}

	const answerRecords = 3 // the path, the attribute's name and its state
	records := splitRecords(out)
	perPath := answerRecords * len(attributeNames)
	if len(records) != perPath*len(paths) {
		return nil, unexpectedOutput(cmd.subcommand(), out)
	}
	all := map[string]attributes{}
	for i := 0; i < len(records); i += answerRecords {
		path := paths[i/perPath]
		if records[i+2] == attributeUnspecified {
			continue
		}
		if all[path] == nil {
			all[path] = attributes{}
		}
		all[path][records[i+1]] = records[i+2]
	}
	return all, nil
}
