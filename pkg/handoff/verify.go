package handoff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol"
)

// VerifyOptions describe a check.
type VerifyOptions struct {
	// Paths are files and folders to check in place of the store.
	Paths []string
	// Require makes it an error to find no snapshot. Strict makes warnings fail.
	Require, Strict bool
	// Drift adds the newest snapshot's drift, where diverged is an error.
	Drift bool
}

// Report is the outcome of a check.
type Report struct {
	OK bool `json:"ok"`
	// Snapshots counts the files checked, latest.md aside.
	Snapshots int `json:"snapshots"`
	// Findings have paths relative to the repository's top, or without one to
	// the workspace, if they lie below it.
	Findings []protocol.Finding `json:"findings"`
}

// verifier collects findings under absolute paths.
type verifier struct {
	*view
	Report
}

// Verify checks snapshots against the format and for secrets. Without Drift it
// uses no records, so any clone gives the same answer. It writes nothing.
func (w *Workspace) Verify(ctx context.Context, opts VerifyOptions) (*Report, error) {
	v, err := w.look(ctx)
	if err != nil {
		return nil, err
	}
	defer v.close()
	c := &verifier{view: v, Report: Report{Findings: []protocol.Finding{}}}
	if len(opts.Paths) == 0 {
		err = c.checkStore()
	}
	for _, path := range opts.Paths {
		err = cmp.Or(err, c.checkPath(w.Path(path)))
	}
	if err != nil {
		return nil, err
	}
	if c.Snapshots == 0 {
		severity := protocol.SeverityWarning
		if opts.Require {
			severity = protocol.SeverityError
		}
		c.add("no-snapshots", severity, "", 0, "there are no snapshots; git ignores the store, so commit them for CI with `git add -f .agent/handoff/[0-9]*.md`")
	}
	if opts.Drift {
		if err := c.checkDrift(opts.Paths); err != nil {
			return nil, err
		}
	}
	top := v.root
	if v.repo != nil {
		top = v.repo.Top
	}
	c.OK = true
	for i, f := range c.Findings {
		if rel, err := filepath.Rel(top, f.Path); err == nil && filepath.IsLocal(rel) {
			c.Findings[i].Path = filepath.ToSlash(rel)
		}
		if f.Severity == protocol.SeverityError || (opts.Strict && f.Severity == protocol.SeverityWarning) {
			c.OK = false
		}
	}
	return &c.Report, nil
}

func (c *verifier) add(code string, severity protocol.Severity, path string, line int, format string, args ...any) {
	c.Findings = append(c.Findings, protocol.Finding{Code: code, Severity: severity, Path: path, Line: line, Message: fmt.Sprintf(format, args...)})
}

func (c *verifier) checkStore() error {
	if c.store == nil {
		return nil
	}
	if c.store.Has(store.StateDir) {
		if tracks, _ := c.tracks(stateDir, true); tracks {
			c.add("state-tracked", protocol.SeverityError, c.store.Path(store.StateDir), 0,
				"git tracks the tool's private files, which may hold saved work; run `git rm -r --cached %s`", stateDir)
		}
	}
	return c.checkFolder(c.store, true)
}

func (c *verifier) checkPath(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return readError(path, err)
	}
	dir := path
	if !info.IsDir() {
		dir = filepath.Dir(path)
	} else if _, err := os.Stat(storeDirOf(path)); err == nil {
		dir = storeDirOf(path) // a workspace stands for its store
	}
	root, isStore := rootOfStore(dir)
	if info.IsDir() && isStore && c.is(root) {
		return c.checkStore()
	}
	s, err := store.Open(dir)
	if err != nil {
		return readError(dir, err)
	}
	defer s.Close()
	switch name := filepath.Base(path); {
	case info.IsDir():
		return c.checkFolder(s, isStore)
	case name == protocol.LatestName:
		c.checkLatest(s, true)
	default:
		c.Findings = append(c.Findings, checkFile(s, name)...)
	}
	c.Snapshots++
	return nil
}

// checkFolder checks a store or, in any other folder, all Markdown files.
func (c *verifier) checkFolder(s *store.Store, isStore bool) error {
	names, err := s.Names()
	if err != nil {
		return readError(s.Path(""), err)
	}
	slices.Sort(names)
	var snapshots []string
	for _, name := range names {
		switch isMarkdown := strings.HasSuffix(name, ".md"); {
		case store.Expected(name):
		case isMarkdown && (protocol.ValidID(idOf(name)) || claimsToBeSnapshot(s, name)):
			snapshots = append(snapshots, name)
		default:
			c.add("stray-file", protocol.SeverityWarning, s.Path(name), 0, strayMessage)
			if data, err := s.Read(name); err == nil && isStore {
				c.Findings = append(c.Findings, findSecrets(s.Path(name), data)...)
			}
		}
	}
	results := make([][]protocol.Finding, len(snapshots))
	store.Each(len(snapshots), func(i int) { results[i] = checkFile(s, snapshots[i]) })
	c.Findings, c.Snapshots = append(c.Findings, slices.Concat(results...)...), c.Snapshots+len(snapshots)
	if s.Has(protocol.LatestName) {
		c.checkLatest(s, false)
	} else if len(snapshots) > 0 && isStore {
		c.add("latest-missing", protocol.SeverityInfo, s.Path(protocol.LatestName), 0, "it is missing, as after archiving or in a clone; the newest snapshot is used")
	}
	return nil
}

func claimsToBeSnapshot(s *store.Store, name string) bool {
	data, err := s.Read(name)
	if err != nil {
		return false
	}
	snap, err := protocol.Parse(data)
	return err == nil && (snap.Kind == protocol.KindSnapshot || snap.Kind == protocol.KindNewer)
}

// checkFile makes every check that needs only a file and its neighbours' names.
func checkFile(s *store.Store, name string) []protocol.Finding {
	path := s.Path(name)
	data, err := s.Read(name)
	var snap *protocol.Snapshot
	if err == nil {
		snap, err = protocol.Parse(data)
	}
	if err != nil {
		var e *Error
		errors.As(readError("it", err), &e)
		return []protocol.Finding{{Code: e.Code, Severity: protocol.SeverityError, Path: path, Message: strings.TrimPrefix(e.Message, "it: ")}}
	}
	// A file outside a store, and not named like a snapshot, is a copy that someone has named.
	if _, inStore := rootOfStore(s.Path("")); !inStore && !protocol.ValidID(idOf(name)) {
		name = ""
	}
	findings := protocol.Validate(snap, name)
	if parent := strings.TrimSuffix(snap.Meta.Parent, ".md"); parent != "" && (!protocol.ValidID(parent) || !s.Has(parent+".md")) {
		findings = append(findings, protocol.Finding{
			Code: "parent-missing", Severity: protocol.SeverityWarning, Line: lineOf(data, "parent:"),
			Message: fmt.Sprintf("the parent %q is not in this folder, so nothing is inherited from it here; add its file", parent),
		})
	}
	for i := range findings {
		findings[i].Path = path
	}
	return append(findings, findSecrets(path, data)...)
}

// lineOf finds the first line that starts with a key, or returns 0.
func lineOf(data []byte, key string) int {
	return 1 + slices.IndexFunc(strings.Split(protocol.Decode(data), "\n"), func(line string) bool {
		return strings.HasPrefix(strings.ToLower(line), key)
	})
}

func findSecrets(path string, data []byte) (findings []protocol.Finding) {
	found := secrets.Find(protocol.Decode(data))
	for _, m := range found[:min(len(found), 5*maxListed)] {
		findings = append(findings, protocol.Finding{
			Code: "secret", Severity: protocol.SeverityError, Path: path, Line: m.Line,
			Message: fmt.Sprintf("this is a secret (%s); remove it, and revoke it if the file was shared", m.Kind),
		})
	}
	return findings
}

// checkLatest compares latest.md with the snapshot that it names. A true copy
// is checked again only if it was asked for alone.
func (c *verifier) checkLatest(s *store.Store, alone bool) {
	path := s.Path(protocol.LatestName)
	data, err := s.Read(protocol.LatestName)
	if errors.Is(err, store.ErrLink) {
		c.add("latest-link", protocol.SeverityError, path, 0, "it is a link, and must be a copy: writing to it would change a snapshot; remove it")
		return
	}
	var named string
	if snap, problem := protocol.Parse(data); err == nil && problem == nil {
		named = idOf(snap.Meta.Snapshot)
	}
	isCopy := false
	if protocol.ValidID(named) {
		own, err := s.Read(named + ".md")
		if isCopy = err == nil && sameText(own, data); err != nil {
			c.add("latest-differs", protocol.SeverityError, path, lineOf(data, "snapshot:"), "the snapshot that it names, %s.md, is missing; copy latest.md to that name", named)
		} else if !isCopy {
			c.add("latest-differs", protocol.SeverityError, path, firstDifference(own, data), "it differs from %s.md, which it must copy; `handoff prompt` saves an amended one as a snapshot", named)
		}
	}
	if !isCopy || alone {
		c.Findings = append(c.Findings, checkFile(s, protocol.LatestName)...)
		return
	}
	if listing, err := s.ScanUnindexed(); err == nil && len(listing.Entries) > 0 && listing.Entries[0].ID != named {
		c.add("latest-stale", protocol.SeverityInfo, path, 0, "it is not the newest snapshot, %s, as after archiving that one", listing.Entries[0].ID)
	}
}

func firstDifference(a, b []byte) int {
	left, right := strings.Split(protocol.Decode(a), "\n"), strings.Split(protocol.Decode(b), "\n")
	line := 1
	for line < len(left) && line < len(right) && left[line-1] == right[line-1] {
		line++
	}
	return line
}

// checkDrift adds the drift of the one file that was named, or else of the latest.
func (c *verifier) checkDrift(paths []string) error {
	ref := ""
	if len(paths) == 1 && strings.HasSuffix(paths[0], ".md") {
		ref = paths[0]
	}
	v, t, err := c.open(c.ctx, ref, true)
	if e := (*Error)(nil); errors.As(err, &e) && e.Kind != Environment {
		return nil // the other checks have said why there is nothing to compare
	} else if err != nil {
		return err
	}
	defer v.close()
	report, _ := v.compare(t, protocol.ParseOutline(t.Body))
	for _, f := range report.Findings {
		if f.Path == "" {
			f.Path = t.path
		} else {
			f.Path = filepath.Join(v.root, filepath.FromSlash(f.Path))
		}
		c.Findings = append(c.Findings, f)
	}
	return nil
}
