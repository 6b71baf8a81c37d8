package changes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/handoff/handoff/pkg/internal/git"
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

// hashJob is one file to hash.
type hashJob struct {
	// file has the fingerprint to complete.
	file *File
	rank int
	// isAffordable says that the file fits the limit on hashing.
	isAffordable bool
	// save asks for the file's bytes. If they fit, keep is set, and they go to data.
	save, keep bool
	data       []byte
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
	c.takeHeads(ctx, views)
	for _, place := range survey.Unseen() {
		c.AddBlindSpot(place.Path, place.Why)
	}

	entries := c.entriesOf(views)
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

func (c *Capture) takeHeads(ctx context.Context, views []*git.View) {
	for _, view := range views {
		switch {
		case !view.IsOwn():
			member := Member{Path: Path(view.Path), Head: c.headWithRefs(ctx, view), Ignored: view.IsIgnored}
			c.Repos = append(c.Repos, member)
		case !c.survey.IsPlain:
			c.Git = new(c.headWithRefs(ctx, view))
		}
	}
}

// headWithRefs is [HeadOf] with the trunks and the stashes.
func (c *Capture) headWithRefs(ctx context.Context, view *git.View) Head {
	head := HeadOf(view)
	var trunksErr, stashesErr error
	head.Trunks, trunksErr = view.TrunkTips(ctx)
	head.Stashes, stashesErr = view.StashMarks(ctx)
	if err := cmp.Or(trunksErr, stashesErr); err != nil {
		c.AddBlindSpot(view.Path, fmt.Sprintf("has branches or stashes that cannot be read (%v)", err))
	}
	return head
}

// entriesOf returns what the statuses list, apart from the members themselves.
func (c *Capture) entriesOf(views []*git.View) (entries []git.Entry) {
	for _, view := range views {
		entries = append(entries, view.State.Entries...)
	}
	entries = slices.DeleteFunc(entries, func(e git.Entry) bool { return e.Nested && c.survey.Member(e.Path) != nil })
	slices.SortFunc(entries, func(a, b git.Entry) int { return strings.Compare(a.Path, b.Path) })
	return entries
}

func (c *Capture) takeFiles(entries []git.Entry, rank func(git.Entry) int) {
	c.survey.Tree.hideOldNames(entries)

	c.Work = make([]File, len(entries))
	jobs := make([]hashJob, len(entries))
	for i, e := range entries {
		c.Work[i] = lookAtWork(c.survey.Tree, e)
		jobs[i] = hashJob{file: &c.Work[i], save: c.save && !ignored(e)}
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
		if conversion == "" {
			continue
		}
		f := c.Find(e.Path)
		if f == nil || f.Kind != Regular || !f.Known() {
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
	known := map[Path]bool{}
	for _, f := range c.KeyFiles {
		known[f.Path] = true
	}

	var added []*File
	var jobs []hashJob
	for _, path := range paths {
		if known[Path(path)] {
			continue
		}
		known[Path(path)] = true
		f := &File{Path: Path(path)}
		added = append(added, f)
		if inWork := c.Find(path); inWork != nil && !inWork.InAutostash {
			f.Content = inWork.Content
			f.Saved = false
		} else {
			f.Content = c.survey.Tree.Look(path)
			jobs = append(jobs, hashJob{file: f})
		}
	}

	c.hashAll(jobs)
	for _, f := range added {
		c.KeyFiles = append(c.KeyFiles, *f)
	}
	sortFiles(c.KeyFiles)
}

func sortFiles(files []File) {
	slices.SortFunc(files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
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

// hashAll completes the jobs' fingerprints, and keeps the bytes that fit the limits. Within
// a rank it takes small files first, so that a huge one cannot use up the limits.
func (c *Capture) hashAll(jobs []hashJob) {
	ranked := make([]*hashJob, len(jobs))
	for i := range jobs {
		ranked[i] = &jobs[i]
	}
	slices.SortStableFunc(ranked, func(a, b *hashJob) int {
		return cmp.Or(a.rank-b.rank, cmp.Compare(a.file.Size, b.file.Size))
	})

	var hashed int64
	var inMemory quota
	for _, job := range ranked {
		if job.file.HasBytes() && hashed+job.file.Size <= MaxHashedBytes {
			hashed += job.file.Size
			job.isAffordable = true
			job.keep = job.save && inMemory.take(job.file.Size)
		}
	}

	tree := c.survey.Tree
	nameOf := func(i int) string { return string(jobs[i].file.Path) }
	tree.byFolder(len(jobs), nameOf, func(i int, at place) {
		job := &jobs[i]
		if !job.isAffordable {
			return
		}
		if data := at.hash(&job.file.Content, tree.formatOf(nameOf(i))); job.keep {
			job.data = data
		}
	})

	for _, job := range ranked {
		c.collect(job)
	}
}

// collect keeps a job's bytes if they fit, and else names the file. It counts the size
// again, as a file may have grown before it was read.
func (c *Capture) collect(job *hashJob) {
	f := job.file
	f.Saved = job.data != nil && c.quota.take(f.Size)
	switch {
	case f.Saved:
		c.Data[f.SHA256] = job.data
	case job.save && f.SHA256 != "":
		c.Unsaved = append(c.Unsaved, string(f.Path))
	}
}
