package work

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/handoff/handoff/pkg/internal/durable"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/prose"
)

// Obstacle is a reason that a file cannot simply be put back.
type Obstacle int

// The obstacles.
const (
	NoObstacle  Obstacle = iota
	NewerEdits           // the file has edits that exist nowhere else; this can be forced
	BaseChanged          // HEAD's version is not the one that the work was made on; this can be forced
	Blocked              // something that is not the file is in the way
	NotSaved             // there are no bytes to put back
)

// Step is one file that differs from its saved work.
type Step struct {
	File
	// Now is what is there today, and Data the saved bytes.
	Now  Content
	Data []byte
	// Detail words the obstacle, if there is one.
	Obstacle Obstacle
	Detail   string
}

// Overwrites reports whether the step destroys something that must be saved first.
func (s Step) Overwrites() bool { return s.Obstacle != NoObstacle && s.Now.Kind != Absent }

// Plan is what putting saved work back takes.
type Plan struct {
	// Steps can be applied, unless there are [Plan.Conflicts].
	Steps []Step
	// Unsaved are the files that differ, and of which only a fingerprint was kept.
	Unsaved []Step
	// LostStaged are the files whose saved staged version is no longer in the index.
	LostStaged []File
}

// Conflicts returns the steps that forbid the whole restore. With force, those
// are only the blocked ones.
func (p *Plan) Conflicts(force bool) (conflicts []Step) {
	for _, s := range p.Steps {
		if s.Obstacle == Blocked || (s.Obstacle != NoObstacle && !force) {
			conflicts = append(conflicts, s)
		}
	}
	return conflicts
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

// Loader returns saved bytes that match their hash.
type Loader func(sum string) ([]byte, error)

// Plan works out what putting files back takes, and changes nothing.
func (p Present) Plan(files []File, load Loader) *Plan {
	deleted := map[string]string{}
	for _, f := range files {
		if f.Kind == Absent {
			deleted[foldName(string(f.Path))] = string(f.Path)
		}
	}

	plan := &Plan{}
	for _, f := range files {
		if p.lostStaged(f) {
			plan.LostStaged = append(plan.LostStaged, f)
		}
		step, needed := p.step(f, p.current(f, deleted), load)
		switch {
		case needed && step.Obstacle == NotSaved:
			plan.Unsaved = append(plan.Unsaved, step)
		case needed:
			plan.Steps = append(plan.Steps, step)
		}
	}
	p.markBlocked(plan.Steps)
	return plan
}

// foldName gives one spelling to the names that some file systems take for the same.
func foldName(name string) string { return strings.ToLower(norm.NFC.String(name)) }

// current fingerprints what is at a file's path. After a rename of letter case
// alone, some systems find the old file under the new name too. That file goes
// with the step that deletes the old name, so here it counts as absent.
func (p Present) current(f File, deletedByFoldedName map[string]string) Content {
	name := string(f.Path)
	oldName, renamed := deletedByFoldedName[foldName(name)]
	if renamed && f.Kind != Absent && p.Tree.sameFile(oldName, name) {
		return Content{Kind: Absent}
	}
	return p.Tree.Fingerprint(name, MaxHashedBytes)
}

// step reports false if the file is as it was saved, or if nothing says that it is not.
func (p Present) step(f File, now Content, load Loader) (step Step, needed bool) {
	looksAlike := f.Kind == Nested || (f.Kind == now.Kind && f.Size == now.Size)
	if f.Equal(now) || (!f.Known() && looksAlike) {
		return step, false
	}

	step = Step{File: f, Now: now}
	var loadErr error
	if f.Saved {
		step.Data, loadErr = load(f.SHA256)
	}
	step.Obstacle, step.Detail = p.obstacle(step, loadErr)
	return step, true
}

func (p Present) obstacle(s Step, loadErr error) (obstacle Obstacle, detail string) {
	name := string(s.Path)
	switch {
	case loadErr != nil:
		return NotSaved, "its saved copy cannot be read: " + loadErr.Error()
	case s.Pruned:
		return NotSaved, "its saved copy was pruned"
	case !s.Restorable():
		return NotSaved, "only its fingerprint was kept"
	case p.Head[name].ID != s.Base.ID:
		return BaseChanged, "its version in HEAD has changed since the handoff"
	case s.Now.Kind != Absent && !p.committed(name, s.Now):
		return NewerEdits, "it has newer edits"
	}
	return NoObstacle, ""
}

// committed reports whether HEAD can give back exactly what is at a path. Git's
// word alone is not enough, as it overlooks files that are marked unchanged.
func (p Present) committed(name string, c Content) bool {
	head := p.Head[name]
	if p.Status == nil || !c.In(head) {
		return false
	}
	if _, listed := p.Status.Find(name); !listed {
		return true
	}
	// Git sees a change, so a match after converting the line ends does not count.
	return c.Blobs[0] == head.ID && c.Is(head)
}

func (p Present) lostStaged(f File) bool {
	if f.Staged == nil || !f.Staged.Saved {
		return false
	}
	if p.Status == nil {
		return true
	}
	entry, _ := p.Status.Find(string(f.Path))
	return !f.Staged.In(entry.Index)
}

// markBlocked finds the steps whose way is barred by something that no step removes.
func (p Present) markBlocked(steps []Step) {
	removed := map[string]bool{}
	for _, s := range steps {
		removed[string(s.Path)] = s.Kind == Absent
	}
	for i, s := range steps {
		if err := p.checkWay(s, removed); err != nil {
			steps[i].Obstacle = Blocked
			steps[i].Detail = err.Error()
		}
	}
}

// checkWay says what is in a step's way, given the paths that other steps remove.
func (p Present) checkWay(s Step, removed map[string]bool) error {
	name := string(s.Path)
	if s.Now.Kind == Special {
		return errors.New("what is there is not a file that can be read")
	}
	for _, dir := range p.Forbidden {
		if strings.HasPrefix(strings.ToLower(name+"/"), strings.ToLower(dir+"/")) {
			return errors.New("it lies among git's own files or in the store")
		}
	}
	if s.Kind == Absent {
		return nil
	}

	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if p.Tree.Look(dir).Kind != Absent && !removed[dir] {
			return notAFolder(dir)
		}
	}
	if !p.Tree.reachable(name) {
		return nil
	}
	return fs.WalkDir(p.Tree.root.FS(), name, func(inner string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !removed[inner] && !durable.IsTemp(entry.Name()) {
			return errors.New("a folder is there, which holds " + prose.Code(inner))
		}
		return err
	})
}

func notAFolder(dir string) error {
	return errors.New(prose.Code(dir) + " is a link or a file, not a folder")
}
