package changes

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
)

// Obstacle is a reason that a file cannot simply be put back.
type Obstacle int

// The obstacles.
const (
	NoObstacle   Obstacle = iota
	NewerEdits            // the file has edits that exist nowhere else; this can be forced
	BaseChanged           // HEAD's version is not the one that the work was made on; this can be forced
	Blocked               // something that is not the file is in the way
	NotSaved              // there are no bytes to put back, or only git's index can take them
	NoRepository          // the member that it belongs in is not here; this can be forced
	Locked                // the filter that git stored it through is not active, so git would store its plain text
	Unplaceable           // this system cannot have the file at its path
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
	// Merged says that Data is the saved edits merged into what is there.
	Merged bool
	// Converted says that only git's word shows that HEAD has what is there.
	Converted bool
	// Respelled says that the work gave the file a name that this disk takes for its old one.
	Respelled bool
}

// Overwrites reports whether the step destroys newer edits.
func (s Step) Overwrites() bool { return s.Obstacle != NoObstacle && s.Now.Kind != Absent }

// NeedsBackup reports whether what is there may exist nowhere else, and so must be saved first.
func (s Step) NeedsBackup() bool { return s.Overwrites() || s.Merged || s.Converted }

// Plan is what putting saved work back takes.
type Plan struct {
	// Steps can be applied, unless there are [Plan.Conflicts].
	Steps []Step
	// Unsaved are the files that differ, and cannot be put back.
	Unsaved []Step
	// Unplaceable are the files whose saved content can only be put aside.
	Unplaceable []Step
	// Respellings are the renames that git will not see on the disk alone.
	Respellings []Respelling
	// LostStaged are the files whose saved staged version is no longer in the index.
	LostStaged []File
}

// Conflicts returns the steps that forbid the whole restore. With force, those are only the blocked ones.
func (p *Plan) Conflicts(force bool) []Step {
	isFree := func(s Step) bool { return s.Obstacle == NoObstacle || (force && s.Obstacle != Blocked) }
	return slices.DeleteFunc(slices.Clone(p.Steps), isFree)
}

// Present is the workspace that work is to be restored into.
type Present struct {
	*Survey
	// State is the handoff's.
	State *State
	// Head holds HEAD's version of the work's paths.
	Head map[string]git.Object
	// Conversions holds what git now does to the content at those paths.
	Conversions map[string]git.Conversion
	// Forbidden are folders, as workspace paths, that hold git's own files or
	// the store under other names.
	Forbidden []string

	// attributeFiles are the .gitattributes among the files that a plan is for.
	attributeFiles []File
}

// Loader returns saved bytes that match their hash.
type Loader func(sum string) ([]byte, error)

// Plan works out what putting files back takes, and changes nothing. With force, it also
// plans for files whose repository is not here.
func (p Present) Plan(ctx context.Context, files []File, load Loader, force bool) *Plan {
	plan := &Plan{}
	isOther := func(f File) bool { return path.Base(f.Name()) != ".gitattributes" }
	p.attributeFiles = slices.DeleteFunc(slices.Clone(files), isOther)
	respellings := p.SettleRespellings(ctx, p.State.Work)
	unchanged := p.Tree.Unchanged(files)
	written := map[string]string{}

	for i, f := range files {
		// The edits are due back from a rebase or a merge that is still under way.
		status := p.ViewOf(f.Name()).State
		if f.InAutostash && status != nil && status.Operation.Autostash == p.State.RepoOf(f.Name()).Autostash {
			continue
		}
		p.planStaged(plan, f)
		if unchanged[i] {
			continue
		}
		step, needed := p.step(ctx, f, load)
		if !needed {
			continue
		}

		if twin, isTaken := written[p.Tree.twinKey(f.Name())]; isTaken && f.Saved {
			step.Obstacle = Unplaceable
			step.Detail = whyTwin(twin)
		}
		if plan.add(step, force) && f.HasBytes() {
			written[p.Tree.twinKey(f.Name())] = f.Name()
		}
	}

	plan.Respellings = slices.DeleteFunc(respellings, func(r Respelling) bool {
		return r.IsInIndex || written[p.Tree.twinKey(r.New)] == ""
	})
	p.markBlocked(plan.Steps)
	return plan
}

// add puts a step in the list that its obstacle calls for, and reports whether that is Steps.
func (p *Plan) add(step Step, force bool) bool {
	switch {
	case step.Obstacle == NotSaved, step.Obstacle == Locked, step.Obstacle == NoRepository && !force:
		p.Unsaved = append(p.Unsaved, step)
	case step.Obstacle == Unplaceable:
		p.Unplaceable = append(p.Unplaceable, step)
	default:
		p.Steps = append(p.Steps, step)
		return true
	}
	return false
}

// current fingerprints what is at a file's path.
func (p Present) current(f File) Content {
	name := f.Name()
	if !f.Known() {
		return p.Tree.Look(name)
	}

	now := p.Tree.Fingerprint(name, MaxHashedBytes)
	if now.SHA256 != "" && p.Conversions[name] == git.LFS {
		now.Cleaned = p.ViewOf(name).Format().LFSPointerID(now.SHA256, now.Size)
	}
	return now
}

// step reports false if the file is as it was saved, or if nothing says that it is not.
func (p Present) step(ctx context.Context, f File, load Loader) (step Step, needed bool) {
	now := p.current(f)
	looksAlike := f.Kind == Nested || (f.Kind == now.Kind && f.Size == now.Size)
	if f.Equal(now) || (!f.Known() && looksAlike) {
		return step, false
	}

	step = Step{File: f, Now: now, Converted: p.isCommittedByGitsWord(f.Name(), now)}
	_, step.Respelled = p.respellings[f.Name()]
	var loadErr error
	if f.Saved {
		step.Data, loadErr = load(f.SHA256)
	}
	step.Obstacle, step.Detail = p.obstacle(ctx, step, loadErr)
	return step, true
}

func (p Present) obstacle(ctx context.Context, s Step, loadErr error) (obstacle Obstacle, detail string) {
	name := s.Name()
	repo := string(p.State.RepoOf(name).Path)
	locked := p.lockedFilter(s.File)
	whyUnplaceable := p.WhyUnplaceable(ctx, p.State, s.File)
	switch {
	case loadErr != nil:
		return NotSaved, "its saved copy cannot be read: " + loadErr.Error()
	case s.Pruned:
		return NotSaved, "its saved copy was pruned"
	case !s.Restorable():
		return NotSaved, "only its fingerprint was kept"
	case locked != "":
		return Locked, fmt.Sprintf("git stored it through the filter %s, which is not active here, so a commit would "+
			"hold its plain text; set that up or unlock it, as `git-crypt unlock` does, and restore again",
			message.Code(string(locked)))
	case whyUnplaceable != "":
		return Unplaceable, whyUnplaceable
	case repo != "." && p.Member(repo) == nil:
		remedy := "clone it there"
		if p.IsSubmodule(repo) {
			remedy = "run `git submodule update --init`"
		}
		return NoRepository, fmt.Sprintf("the repository %s is not here; %s, or --force writes the file all the same",
			message.Code(repo), remedy)
	case p.Head[name].ID != s.Base.ID:
		return BaseChanged, "its version in HEAD has changed since the handoff"
	case s.Now.Kind != Absent && !s.Converted && !p.committed(name, s.Now):
		return NewerEdits, "it has newer edits"
	}
	return NoObstacle, ""
}

// lockedFilter returns the filter that may have encrypted a file at the handoff, if git would no longer
// store the file through it. Otherwise it returns "".
func (p Present) lockedFilter(f File) git.Conversion {
	if !p.State.IsThorough() {
		f.Conversion = p.Conversions[f.Name()] // such records name none
	}
	if !f.WasFiltered() {
		return ""
	}

	// The files to restore may include the attributes that name it.
	bringsRules := func(rules File) bool {
		return rules.Saved && fsutil.Within(f.Name(), path.Dir(rules.Name())) && !rules.Equal(p.current(rules))
	}
	isNamed := p.Conversions[f.Name()] == f.Conversion || slices.ContainsFunc(p.attributeFiles, bringsRules)
	if isNamed && p.HasFilter(f.Name(), f.Conversion) {
		return ""
	}
	return f.Conversion
}

// committed reports whether HEAD can give back exactly what is at a path.
func (p Present) committed(name string, c Content) bool {
	head := p.Head[name]
	// Where there are no links, git checks one out as a file that holds its target.
	if head.Mode == git.Symlink && p.statusOf(name).LacksLinks {
		c.Kind = Link
	}
	if p.ViewOf(name).State == nil || !c.In(head) {
		return false
	}
	if _, listed := p.Find(name); !listed {
		return true
	}
	// Git sees a change, so a match after converting the line ends does not count.
	return (c.Blobs[0] == head.ID || c.Cleaned == head.ID) && c.Is(head)
}

// isCommittedByGitsWord reports whether git sees no change in a file that it stores in a
// form that cannot be worked out here.
func (p Present) isCommittedByGitsWord(name string, c Content) bool {
	_, listed := p.Find(name)
	isConverted := c.Kind == Regular && p.Conversions[name] != "" && !c.In(p.Head[name])
	return isConverted && p.ViewOf(name).State != nil && p.Head[name].ID != "" && !listed
}

// planStaged notes a file whose staged version or mode the index no longer has.
func (p Present) planStaged(plan *Plan, f File) {
	indexed := p.Head[f.Name()]
	if entry, listed := p.Find(f.Name()); listed {
		indexed = entry.Index
	}

	if f.StagedMode != 0 && f.StagedMode != indexed.Mode {
		detail := fmt.Sprintf("its mode was only in the index, which is never written; run `git update-index %s` on it",
			f.ChmodFlag())
		plan.Unsaved = append(plan.Unsaved, Step{File: f, Obstacle: NotSaved, Detail: detail})
	}
	switch {
	case f.Staged == nil || f.Staged.In(indexed):
	case f.Staged.Saved:
		plan.LostStaged = append(plan.LostStaged, f)
	case f.OnlyStaged():
		detail := "there is no copy of the version that only the index had"
		plan.Unsaved = append(plan.Unsaved, Step{File: f, Obstacle: NotSaved, Detail: detail})
	}
}

// markBlocked finds the steps whose way is barred by something that no step removes.
func (p Present) markBlocked(steps []Step) {
	removed := map[string]bool{}
	for _, s := range steps {
		removed[s.Name()] = s.Kind == Absent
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
	name := s.Name()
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
		if err == nil && !entry.IsDir() && !removed[inner] && !fsutil.IsTemp(entry.Name()) {
			return errors.New("a folder is there, which holds " + message.Code(inner))
		}
		return err
	})
}

func notAFolder(dir string) error {
	return errors.New(message.Code(dir) + " is a link or a file, not a folder")
}
