package work

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/handoff/handoff/pkg/internal/durable"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/prose"
)

// Problem is a reason that a file cannot simply be put back.
type Problem string

// The problems. The first two can be forced.
const (
	NewerEdits  Problem = "newer-edits"
	BaseChanged Problem = "base-changed"
	Blocked     Problem = "blocked"
	NotSaved    Problem = "not-saved"
)

// Step is one file that differs from its saved work.
type Step struct {
	File
	// Now is what is there today, and Data the saved bytes.
	Now  Content
	Data []byte
	// Problem is empty when nothing would be lost; Detail then is too.
	Problem Problem
	Detail  string
}

// Present is the workspace that work is to be restored into.
type Present struct {
	Tree *Tree
	// Head holds HEAD's version of the work's paths.
	Head map[string]git.Object
	// Status is nil when git cannot be read.
	Status *git.Status
	// Forbidden are folders, as workspace paths, that hold git's own files or
	// the store under other names.
	Forbidden []string
}

// Plan works out what putting files back takes, and changes nothing. Load
// returns saved bytes that match their hash.
func Plan(files []File, now Present, load func(sum string) ([]byte, error)) (steps []Step) {
	deleted := map[string]string{}
	for _, f := range files {
		if f.Kind == Absent {
			deleted[folded(string(f.Path))] = string(f.Path)
		}
	}
	for _, f := range files {
		name := string(f.Path)
		step := Step{File: f, Now: now.Tree.Fingerprint(name, MaxHashedBytes)}
		// After a rename of letter case alone, some systems find the old file
		// under the new name too. It goes with the old name's step.
		if old, ok := deleted[folded(name)]; ok && f.Kind != Absent && now.Tree.oneFile(old, name) {
			step.Now = Content{Kind: Absent}
		}
		if f.Equal(step.Now) {
			continue
		}
		var err error
		if f.Saved {
			step.Data, err = load(f.SHA256)
		}
		switch {
		case err != nil:
			step.Problem, step.Detail = NotSaved, "its saved copy cannot be read: "+err.Error()
		case !f.Known() && (f.Kind == Nested || (f.Kind == step.Now.Kind && f.Size == step.Now.Size)):
			continue // nothing says that it changed
		case !f.Saved && f.Kind != Absent:
			step.Problem, step.Detail = NotSaved, "only its fingerprint was kept"
		case now.Head[name].ID != f.Base.ID:
			step.Problem, step.Detail = BaseChanged, "its version in HEAD has changed since the handoff"
		case step.Now.Kind != Absent && !now.committed(name, step.Now):
			step.Problem, step.Detail = NewerEdits, "it has newer edits"
		}
		steps = append(steps, step)
	}
	now.markBlocked(steps)
	return steps
}

func folded(name string) string { return strings.ToLower(norm.NFC.String(name)) }

// committed reports whether HEAD can give back exactly what is at a path. Git's
// word alone is not enough, as it overlooks files that are marked unchanged.
func (p Present) committed(name string, c Content) bool {
	if p.Status == nil || !c.In(p.Head[name]) {
		return false
	}
	_, listed := p.Status.Find(name)
	return !listed || (c.Blobs[0] == p.Head[name].ID && c.Is(p.Head[name]))
}

// markBlocked finds the steps whose way is barred by something that no step removes.
func (p Present) markBlocked(steps []Step) {
	removed := map[string]bool{}
	for _, s := range steps {
		removed[string(s.Path)] = s.Kind == Absent
	}
	for i := range steps {
		if s := &steps[i]; s.Problem != NotSaved {
			if detail := p.obstacle(s, removed); detail != "" {
				s.Problem, s.Detail = Blocked, detail
			}
		}
	}
}

func (p Present) obstacle(s *Step, removed map[string]bool) string {
	name := string(s.Path)
	if s.Now.Kind == Special {
		return "what is there is not a file that can be read"
	}
	if slices.ContainsFunc(p.Forbidden, func(dir string) bool { return strings.HasPrefix(strings.ToLower(name+"/"), strings.ToLower(dir+"/")) }) {
		return "it lies among git's own files or in the store"
	}
	if s.Kind == Absent {
		return ""
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if p.Tree.Look(dir).Kind != Absent && !removed[dir] {
			return prose.Code(dir) + " is a link or a file, not a folder"
		}
	}
	if !p.Tree.reachable(name) {
		return ""
	}
	err := fs.WalkDir(p.Tree.root.FS(), name, func(inner string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() && !removed[inner] && !durable.IsTemp(filepath.Base(inner)) {
			return errors.New("a folder is there, which holds " + prose.Code(inner))
		}
		return err
	})
	if err != nil {
		return err.Error()
	}
	return ""
}
