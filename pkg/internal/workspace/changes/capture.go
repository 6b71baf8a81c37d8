package changes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
)

// Capture is a workspace's state together with the bytes to save.
type Capture struct {
	State
	// Data is the saved content by its hash.
	Data map[string][]byte
	// Unsaved names the work that has only a fingerprint, though it was to be saved.
	Unsaved []string

	survey *Survey
	save   bool
	quota  quota
}

// Options say how to capture.
type Options struct {
	// Save asks for the work's bytes as well as its fingerprints.
	Save bool
	// Rank orders the files where a limit binds, the lowest first. It may be nil.
	Rank func(git.Entry) int
}

// quota counts saved files against the limits of one snapshot.
type quota struct {
	files int
	bytes int64
}

// take uses up room for one more file, and reports whether there was any.
func (q *quota) take(size int64) bool {
	if size > MaxFileBytes || q.files == MaxSavedFiles || q.bytes+size > MaxSavedBytes {
		return false
	}
	q.files++
	q.bytes += size
	return true
}

// Take fingerprints the work of every repository that could be read. An error means that
// git could not give some staged content, or the files' filters; the capture is good all the same.
func Take(ctx context.Context, survey *Survey, options Options) (*Capture, error) {
	c := &Capture{
		State:  State{Repos: []Member{}, Work: []File{}, KeyFiles: []File{}},
		Data:   map[string][]byte{},
		survey: survey,
		save:   options.Save,
	}
	views := slices.DeleteFunc(survey.Views(), func(v *git.View) bool { return v.State == nil })
	var entries []git.Entry
	for _, view := range views {
		c.takeHead(ctx, view)
		entries = append(entries, view.State.Entries...)
	}
	entries = slices.DeleteFunc(entries, func(e git.Entry) bool { return e.Nested && survey.Member(e.Path) != nil })
	slices.SortFunc(entries, func(a, b git.Entry) int { return strings.Compare(a.Path, b.Path) })
	for _, place := range survey.Unseen() {
		c.AddBlindSpot(place.Path, place.Why)
	}

	var conversions map[string]git.Conversion
	var beside errgroup.Group
	beside.Go(func() (err error) {
		conversions, err = survey.Conversions(ctx, git.PathsOf(entries))
		return err
	})
	c.takeFiles(entries, options.Rank)

	err := beside.Wait()
	for _, view := range views {
		c.takeCleanedIDs(ctx, view, conversions)
		err = errors.Join(err, c.takeStaged(ctx, view))
		c.takeAutostash(ctx, view)
	}
	return c, err
}

// AddBlindSpot records a part of the workspace that is not covered.
func (c *Capture) AddBlindSpot(path, why string) {
	c.Blind = append(c.Blind, BlindSpot{Path: Path(path), Why: why})
}

// takeHead records [HeadOf] a repository, with its trunks and its stashes.
func (c *Capture) takeHead(ctx context.Context, view *git.View) {
	if view.IsOwn() && c.survey.IsPlain {
		return
	}
	head := HeadOf(view)
	var trunksErr, stashesErr error
	head.Trunks, trunksErr = view.TrunkTips(ctx)
	head.Stashes, stashesErr = view.StashMarks(ctx)
	if err := cmp.Or(trunksErr, stashesErr); err != nil {
		c.AddBlindSpot(view.Path, fmt.Sprintf("has branches or stashes that cannot be read (%v)", err))
	}

	if view.IsOwn() {
		c.Git = &head
	} else {
		c.Repos = append(c.Repos, Member{Path: Path(view.Path), Head: head, Ignored: view.IsIgnored})
	}
}

func (c *Capture) takeFiles(entries []git.Entry, rank func(git.Entry) int) {
	tree := c.survey.Tree
	// Of two twins, the file is that of the name which the index has.
	for _, r := range tree.findRespellings(git.PathsOf(entries), func(i int) bool { return ignored(entries[i]) }) {
		tree.hide(r.Old)
	}

	c.Work = make([]File, len(entries))
	jobs := make([]hashJob, len(entries))
	for i, e := range entries {
		c.Work[i] = lookAtWork(tree, e)
		jobs[i] = hashJob{File: &c.Work[i], save: c.save && !ignored(e)}
		if rank != nil {
			jobs[i].rank = rank(e)
		}
	}
	c.hashAll(jobs)
}

// takeCleanedIDs notes the ids under which git stores the files that it converts, so that
// they are recognised in the index, in commits and in stashes.
func (c *Capture) takeCleanedIDs(ctx context.Context, view *git.View, conversions map[string]git.Conversion) {
	var asked []string
	for _, e := range view.State.Entries {
		conversion := conversions[e.Path]
		f := c.Find(e.Path)
		if conversion == "" || f == nil || f.Kind != Regular || !f.Known() {
			continue
		}

		f.Conversion = conversion
		switch {
		case conversion == git.LFS:
			f.Cleaned = view.Format().LFSPointerID(f.SHA256, f.Size)
		case conversion.MayEncrypt() && !view.State.Settings.HasFilter(conversion):
			f.Cleaned = f.Blobs[0]
		default:
			asked = append(asked, e.Path)
		}
	}
	for name, id := range view.CleanedIDs(ctx, asked) {
		c.Find(name).Cleaned = id
	}
}

// AddKeyFiles fingerprints key files, each once. One that is also work is not read again.
func (c *Capture) AddKeyFiles(paths []string) {
	paths = lists.Filter(lists.SortedSet(paths), func(path string) bool { return c.FindKeyFile(path) == nil })
	added := lists.Map(paths, func(path string) File { return File{Path: Path(path)} })
	var jobs []hashJob
	for i, path := range paths {
		f := &added[i]
		if inWork := c.Find(path); inWork != nil && !inWork.InAutostash {
			f.Content = inWork.Content
			f.Saved = false
		} else {
			f.Content = c.survey.Tree.Look(path)
			jobs = append(jobs, hashJob{File: f})
		}
	}
	c.hashAll(jobs)
	c.KeyFiles = merge(c.KeyFiles, added)
}

// merge adds to a list of files, and keeps it sorted by path.
func merge(files, added []File) []File {
	files = append(files, added...)
	slices.SortFunc(files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	return files
}

// lookAtWork describes a file that git lists, without reading it.
func lookAtWork(tree *Tree, e git.Entry) File {
	f := File{Path: Path(e.Path), Base: e.Head, Content: tree.Look(e.Path), Hidden: e.Hidden}
	if !isAllowedName(e.Path) {
		f.Kind = Special
	}
	if f.HasBytes() && e.Head.ID != "" {
		f.Indexed = new(!e.IsRemoved())
	}
	// On Windows only the index knows that a file is executable.
	if runtime.GOOS == "windows" && f.Kind == Regular && e.Index.Mode == git.Executable {
		f.Perm |= 0o111
	}
	if e.Nested && f.Kind == Absent {
		f.Kind = Nested
		if tree.IsFolder(e.Path) {
			f.Perm = 0o755
		}
	}
	return f
}

// ignored reports whether git ignores whatever is on the disk at an entry's path.
// That is so if it is neither in the index nor untracked.
func ignored(e git.Entry) bool { return e.Index.ID == "" && !e.Untracked && !e.Unmerged }

// hashJob is a file whose fingerprint is to be completed.
type hashJob struct {
	*File
	rank int
	// save asks for the file's bytes. If they fit, keep is set, and they go to data.
	save, keep bool
	data       []byte
}

// hashAll does the jobs, and keeps the bytes that fit the limits. Within
// a rank it takes small files first, so that a huge one cannot use up the limits.
func (c *Capture) hashAll(jobs []hashJob) {
	slices.SortStableFunc(jobs, func(a, b hashJob) int { return cmp.Or(a.rank-b.rank, cmp.Compare(a.Size, b.Size)) })

	var affordable []hashJob
	var names []string
	var hashed int64
	var inMemory quota
	for _, job := range jobs {
		if job.HasBytes() && hashed+job.Size <= MaxHashedBytes {
			hashed += job.Size
			job.keep = job.save && inMemory.take(job.Size)
			affordable = append(affordable, job)
			names = append(names, job.Name())
		}
	}

	c.survey.Tree.byFolder(names, func(i int, at place) {
		if data := at.hash(&affordable[i].Content, c.survey.Tree.formatOf(names[i])); affordable[i].keep {
			affordable[i].data = data
		}
	})

	// The sizes are counted again, as a file may have grown before it was read.
	for _, job := range affordable {
		if job.data != nil {
			c.keep(&job.Content, job.data)
		}
		if job.save && job.SHA256 != "" && !job.Saved {
			c.Unsaved = append(c.Unsaved, job.Name())
		}
	}
}

// keep saves a version's bytes, if that is asked for and they fit.
func (c *Capture) keep(version *Content, data []byte) {
	version.Saved = c.save && c.quota.take(version.Size)
	if version.Saved {
		c.Data[version.SHA256] = data
	}
}

// takeStaged adds the versions and the modes that only a repository's index holds.
func (c *Capture) takeStaged(ctx context.Context, view *git.View) error {
	var versions []*Content
	for _, e := range view.State.Entries {
		f := c.Find(e.Path)
		if e.Untracked || e.Nested || e.Index.ID == "" || e.Index == e.Head || f == nil || f.Kind == Special {
			continue
		}
		if e.Unstaged && e.Index.ID != e.Head.ID && !f.In(e.Index) {
			f.Staged = new(ContentOf(e.Index))
			versions = append(versions, f.Staged)
		}

		stagesMode := e.Index.Mode != git.Symlink && e.Index.Mode != cmp.Or(e.Head.Mode, git.Regular)
		if stagesMode && f.Kind == Regular && (view.State.IgnoresModes || e.Index.Mode != f.Mode()) {
			f.StagedMode = e.Index.Mode
		}
	}
	if !c.save {
		return nil
	}

	err := c.readBlobs(ctx, view, versions)
	for _, f := range c.Work {
		if f.Staged != nil && !f.Staged.Saved && c.survey.ViewOf(f.Name()) == view {
			c.Unsaved = append(c.Unsaved, f.Name()+" (as staged)")
		}
	}
	return err
}

// takeAutostash adds the edits that a rebase or a merge has put aside. They are the work
// that is due back when it ends.
func (c *Capture) takeAutostash(ctx context.Context, view *git.View) {
	autostash := view.State.Operation.Autostash
	if autostash == "" {
		return
	}

	changes, err := view.StashedChanges(ctx, autostash)
	paths := lists.Map(changes, func(change git.Change) string { return change.Path })
	conversions, conversionErr := view.Conversions(ctx, paths)

	added := make([]File, 0, len(changes)) // the versions point into it
	var versions []*Content
	for _, change := range changes {
		isFile := change.From.Mode != git.Submodule && change.To.Mode != git.Submodule
		if !isFile || !Safe(change.Path) || c.overlapsWork(change.Path) || conversions[change.Path] != "" {
			c.AddBlindSpot(change.Path, "has edits in the autostash that are not covered")
			continue
		}
		f := File{Path: Path(change.Path), Content: ContentOf(change.To), Base: change.From, InAutostash: true}
		added = append(added, f)
		if f.HasBytes() {
			versions = append(versions, &added[len(added)-1].Content)
		}
	}
	if err := errors.Join(err, conversionErr, c.readBlobs(ctx, view, versions)); err != nil {
		c.AddBlindSpot(view.Path, fmt.Sprintf("has an autostash that cannot be read (%v)", err))
	}
	c.Work = merge(c.Work, added)
}

// overlapsWork reports whether the work has a path, a file in the place of one of its
// folders, or anything below it.
func (c *Capture) overlapsWork(name string) bool {
	for dir := name; dir != "."; dir = path.Dir(dir) {
		if c.Find(dir) != nil {
			return true
		}
	}
	at, _ := search(c.Work, name+"/")
	return at < len(c.Work) && fsutil.Within(c.Work[at].Name(), name)
}

// readBlobs completes versions that git has, and saves them as far as that is asked for and fits.
func (c *Capture) readBlobs(ctx context.Context, view *git.View, versions []*Content) error {
	var ids []string
	byID := map[string][]*Content{}
	for _, version := range versions {
		id := version.Blobs[0]
		if byID[id] == nil {
			ids = append(ids, id)
		}
		byID[id] = append(byID[id], version)
	}
	if len(ids) == 0 {
		return nil
	}

	return view.Blobs(ctx, ids, MaxFileBytes, func(id string, data []byte) {
		for _, version := range byID[id] {
			version.Size = int64(len(data))
			version.SHA256 = fsutil.Sum(data)
			c.keep(version, data)
		}
	})
}
