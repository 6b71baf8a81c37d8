package git

import (
	"context"
	"encoding/hex"
	"errors"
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
	var hidden *overlooked
	var beside errgroup.Group
	beside.Go(func() (err error) {
		hidden, err = s.findOverlooked(ctx)
		return err
	})

	status, complaints, err := s.gitStatus(ctx)
	hiddenErr := beside.Wait()
	if err != nil {
		return nil, err
	}
	if hiddenErr != nil {
		return nil, hiddenErr
	}

	hidden.addTo(status)
	s.addUnseen(status, parseComplaints(complaints))
	if strings.Contains(complaints, "name too long") {
		s.coverUnseen(ctx, status)
	}
	refs, err := s.readOperationRefs(ctx)
	if err != nil {
		return nil, err
	}
	status.Operation, err = s.operation(refs)
	if err != nil {
		return nil, err
	}
	return status, nil
}

func (s *system) findOverlooked(ctx context.Context) (*overlooked, error) {
	config, err := s.Settings(ctx)
	if err != nil {
		return nil, err
	}
	check, err := s.newFileCheck(config, s.attributesOf)
	if err != nil {
		return nil, err
	}
	hidden := newOverlooked(check)
	items, err := s.index(ctx, hidden.concerns)
	if err != nil {
		return nil, err
	}
	return hidden, hidden.find(ctx, items)
}

// coverUnseen asks the embedded engine about the places that git could not look at. That
// reaches long paths on Windows also where git does not know core.longpaths.
func (s *system) coverUnseen(ctx context.Context, status *Status) {
	embedded, err := newEmbedded(s.Repo).Status(ctx)
	if err != nil {
		return
	}
	isUnseen := func(e Entry) bool {
		return slices.ContainsFunc(status.Unseen, func(place Unseen) bool { return fsutil.Within(e.Path, place.Path) })
	}

	status.Entries = slices.DeleteFunc(status.Entries, isUnseen)
	for _, e := range embedded.Entries {
		if isUnseen(e) {
			status.Entries = append(status.Entries, e)
		}
	}
	slices.SortFunc(status.Entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	status.Unseen = embedded.Unseen
}

// gitStatus returns what `git status` says, and what it printed on standard error meanwhile.
func (s *system) gitStatus(ctx context.Context) (status *Status, complaints string, err error) {
	ctx, cancel := withReadTimeout(ctx)
	defer cancel()

	args := s.limitToWorkspace("status", "--porcelain=v2", "--branch", "-z", "--untracked-files=all",
		"--ignored=matching", "--no-renames", "--no-ahead-behind", "--ignore-submodules=dirty")
	// Without this pathspec git would visit every file of the store.
	args = append(args, ":(exclude,literal)"+s.Prefix+protocol.StoreDir)

	var stderr strings.Builder
	cmd := s.command(slices.Concat(thoroughSettings, args)...)
	cmd.Stderr = &stderr
	out, err := cmd.Output(ctx)
	if err != nil {
		return nil, "", err
	}
	status, err = s.parseStatus(out)
	if err != nil {
		return nil, "", err
	}

	// What git prints for a detached HEAD is also a valid name for a branch.
	const detached = "(detached)"
	if status.Branch == detached {
		head, err := readIfPresent(filepath.Join(s.GitDir, "HEAD"))
		if err != nil {
			return nil, "", err
		}
		if !strings.Contains(head, detached) {
			status.Branch = ""
		}
	}
	return status, stderr.String(), nil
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
		label, _, _ := strings.Cut(line, ": ")
		subject, reason := cutLast(line, ": ")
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
		case label == subject && slices.Contains(readFailures, reason):
			unseen = append(unseen, Unseen{Path: subject, Why: whyUnreadable})
		}
	}
	return unseen
}

func cutLast(text, separator string) (before, after string) {
	at := strings.LastIndex(text, separator)
	if at < 0 {
		return text, ""
	}
	return text[:at], text[at+len(separator):]
}

// readOperationRefs returns the commits of the operationRefs. It runs git only in a reftable repository.
func (s *system) readOperationRefs(ctx context.Context) (map[string]string, error) {
	refs := map[string]string{}
	if usesReftable, err := s.usesReftable(); !usesReftable {
		return refs, err
	}

	lines, err := s.answerLines(ctx, operationRefs, "cat-file", "--batch-check=%(objectname)")
	for i, line := range lines {
		if IsID(line) {
			refs[operationRefs[i]] = line
		}
	}
	return refs, err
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
		item, ok := parseIndexRecord(record)
		if !ok {
			return nil, unexpectedOutput("ls-files", record)
		}
		if wanted(item) {
			items = append(items, item)
		}
	}
	return items, nil
}

// parseIndexRecord reads one record of `git ls-files --stage -v`.
func parseIndexRecord(record string) (indexEntry, bool) {
	const ( // the fields before the tab
		tag = iota // S for skip-worktree, and in lower case for assume-unchanged
		mode
		id
		stage
		fieldCount
	)

	info, path, _ := strings.Cut(record, "\t")
	fields := strings.Fields(info)
	if len(fields) != fieldCount {
		return indexEntry{}, false
	}
	rawID, err := hex.DecodeString(fields[id])
	return indexEntry{
		path:            path,
		mode:            parseObject(fields[mode], fields[id]).Mode,
		rawID:           string(rawID),
		unmerged:        fields[stage] != "0",
		skipWorktree:    strings.EqualFold(fields[tag], "S"),
		assumeUnchanged: fields[tag] == strings.ToLower(fields[tag]),
	}, err == nil
}
