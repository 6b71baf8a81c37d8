package handoff

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/records"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol"
)

// view is one call's look at a workspace: its files, git, store and records,
// each read at most once and only when needed.
type view struct {
	*Workspace
	ctx    context.Context
	cancel context.CancelFunc
	files  *os.Root

	// repo and git are nil if repoErr says why.
	repo    *git.Repo
	git     git.Reader
	repoErr error
	status  func() (*git.Status, error)
	tracked func() ([]string, error)

	// store is nil while the folder does not exist.
	store   *store.Store
	records *records.Records
	listing *store.Listing
	opened  []*store.Store

	warnings []protocol.Finding
}

func (w *Workspace) look(ctx context.Context) (*view, error) {
	files, err := os.OpenRoot(w.root)
	if err != nil {
		return nil, fail(Environment, "io", "the workspace cannot be opened: %w", err)
	}
	v := &view{Workspace: w, files: files, warnings: []protocol.Finding{}}
	v.ctx, v.cancel = context.WithCancel(ctx)
	if v.repo, v.repoErr = git.Locate(w.root, w.home); v.repoErr == nil {
		v.git = v.repo.Reader(w.engine)
	}
	v.status = sync.OnceValues(func() (*git.Status, error) {
		if v.git == nil {
			return nil, v.repoErr
		}
		return v.git.Status(v.ctx)
	})
	v.tracked = sync.OnceValues(func() ([]string, error) {
		if v.git == nil {
			return nil, v.repoErr
		}
		return v.git.Tracked(v.ctx)
	})
	if err := v.openStore(); err != nil {
		v.close()
		return nil, err
	}
	return v, nil
}

func (v *view) close() {
	v.cancel()
	v.files.Close()
	for _, s := range v.opened {
		s.Close()
	}
	if v.records != nil {
		v.records.Close()
	}
}

// prefetch starts reads of git's that will be needed, to run beside other work.
func prefetch[T any](read func() (T, error)) {
	go func() { _, _ = read() }()
}

func (v *view) warn(code, path, format string, args ...any) {
	v.warnAt(code, path, 0, format, args...)
}

func (v *view) warnAt(code, path string, line int, format string, args ...any) {
	v.warnings = append(v.warnings, protocol.Finding{
		Code: code, Severity: protocol.SeverityWarning, Path: path, Line: line, Message: fmt.Sprintf(format, args...),
	})
}

// forget drops warnings that no longer hold.
func (v *view) forget(codes ...string) {
	v.warnings = slices.DeleteFunc(v.warnings, func(f protocol.Finding) bool { return slices.Contains(codes, f.Code) })
}

// openStore opens the store if it exists. A link that came with the repository
// could lead anywhere, so only one that the user made is followed.
func (v *view) openStore() error {
	for _, name := range []string{filepath.Dir(protocol.StoreDir), protocol.StoreDir} {
		if info, err := v.files.Lstat(filepath.FromSlash(name)); err != nil || info.Mode().Type() != fs.ModeSymlink {
			continue
		}
		if tracks, err := v.tracks(name, false); tracks || err != nil {
			return fail(Refused, "store-link", "%s is a link that git tracks, or git cannot tell, so it is not followed; run `git rm --cached %s` if you trust it, or replace it with a folder",
				filepath.Join(v.root, name), name)
		}
	}
	s, err := store.Open(v.storeDir())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fail(Environment, "io", "the store cannot be opened: %w; it must be a folder that you may read", err)
	}
	v.store, v.opened = s, append(v.opened, s)
	return nil
}

// tracks reports whether git tracks the path, in any letter case, or, if asked,
// anything below it. Without a repository it tracks nothing.
func (v *view) tracks(path string, below bool) (bool, error) {
	tracked, err := v.tracked()
	if errors.Is(err, git.ErrNoRepository) {
		return false, nil
	}
	return slices.ContainsFunc(tracked, func(name string) bool {
		if below && len(name) > len(path) && name[len(path)] == '/' {
			name = name[:len(path)]
		}
		return len(name) == len(path) && strings.EqualFold(name, path)
	}), err
}

const stateDir = protocol.StoreDir + "/" + store.StateDir

// recs opens the records on first use.
func (v *view) recs() *records.Records {
	if v.records != nil {
		return v.records
	}
	config := records.Config{Owner: "main", State: v.openState, Trust: v.trustState}
	if v.repo != nil {
		config.Vault = filepath.Join(v.repo.CommonDir, "handoff")
		if worktree := v.repo.Worktree(); worktree != "" {
			config.Owner = "worktree-" + worktree
		}
		if v.repo.Prefix != "" {
			config.Owner += "-" + shortHash(v.repo.Prefix)
		}
	}
	v.records = records.Open(config)
	for _, problem := range v.records.Problems {
		v.warn("records-unreadable", "", "%v", problem)
	}
	return v.records
}

func (v *view) openState(create bool) (*os.Root, error) {
	if create {
		if err := v.makeStore(); err != nil {
			return nil, err
		}
	}
	if v.store == nil {
		return nil, fs.ErrNotExist
	}
	return v.store.State(create)
}

func (v *view) trustState() error {
	tracks, err := v.tracks(stateDir, true)
	if tracks {
		return fmt.Errorf("git tracks %s, so the records there are not trusted; run `git rm -r --cached %[1]s`", stateDir)
	} else if err != nil {
		return fmt.Errorf("git cannot tell whether it tracks %s, so the records there are not used: %w", stateDir, err)
	}
	return nil
}

// state returns a snapshot's fingerprints, or nil. Those of another snapshot
// that once had the same name do not count.
func (v *view) state(id string, meta protocol.Meta) *work.State {
	// A rescued latest.md describes the same moment as the snapshot it amends.
	for _, id := range []string{id, meta.Parent} {
		if !protocol.ValidID(id) {
			continue
		}
		state, err := v.recs().State(id)
		if err != nil {
			v.warn("records-unreadable", "", "the records of %s are not used: %v", id, err)
			return nil
		}
		if state != nil && state.Created.Equal(meta.Created) {
			return state
		}
	}
	return nil
}

func (v *view) tree(status *git.Status) *work.Tree {
	format := git.SHA1
	if status != nil {
		format = v.repo.Format(status.Commit)
	}
	return work.NewTree(v.files, format)
}
