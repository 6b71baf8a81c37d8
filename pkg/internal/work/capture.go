package work

import (
	"cmp"
	"context"
	"runtime"
	"slices"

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
	// Unverified names the work and the key files that lack even a fingerprint.
	Unverified []string

	quota quota
}

// Source says what to capture.
type Source struct {
	Tree *Tree
	// Git and Status are nil without a readable repository.
	Git    git.Reader
	Status *git.Status
	// Save asks for the work's bytes as well as its fingerprints.
	Save bool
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
	path string
	// content is the fingerprint to complete.
	content *Content
	// save asks for the file's bytes, which then go to data.
	save bool
	data []byte
}

// Take fingerprints the work. An error means that some staged
// content could not be read; the capture is good all the same.
func Take(ctx context.Context, src Source) (*Capture, error) {
	c := &Capture{State: State{KeyFiles: []File{}}, Data: map[string][]byte{}}
	var entries []git.Entry
	if src.Status != nil {
		c.Git = &Head{Branch: src.Status.Branch, Commit: src.Status.Commit}
		entries = src.Status.Entries
	}

	var jobs []*hashJob
	c.Work = make([]File, len(entries))
	for i, e := range entries {
		c.Work[i] = lookAtWork(src.Tree, e)
		jobs = append(jobs, &hashJob{path: e.Path, content: &c.Work[i].Content, save: src.Save && !ignored(e)})
	}

	hashAll(src.Tree, jobs)
	c.collect(jobs)
	return c, c.takeStaged(ctx, src, entries)
}

// AddKeyFiles fingerprints key files, each once. One that is also work is not read again.
func (c *Capture) AddKeyFiles(tree *Tree, paths []string) {
	known := map[Path]bool{}
	for _, f := range c.KeyFiles {
		known[f.Path] = true
	}

	var added []*File
	var jobs []*hashJob
	for _, path := range paths {
		if known[Path(path)] {
			continue
		}
		known[Path(path)] = true
		f := &File{Path: Path(path)}
		added = append(added, f)
		if inWork, isWork := c.Find(path); isWork {
			f.Content = inWork.Content
			f.Saved = false
		} else {
			f.Content = tree.Look(path)
			jobs = append(jobs, &hashJob{path: path, content: &f.Content})
		}
	}

	hashAll(tree, jobs)
	c.collect(jobs)
	for _, f := range added {
		c.KeyFiles = append(c.KeyFiles, *f)
	}
	slices.SortFunc(c.KeyFiles, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
}

// lookAtWork describes a file that git lists, without reading it.
func lookAtWork(tree *Tree, e git.Entry) File {
	f := File{Path: Path(e.Path), Base: e.Head, Content: tree.Look(e.Path)}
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

// hashAll takes small files first, so that a huge one cannot use up the limits.
func hashAll(tree *Tree, jobs []*hashJob) {
	slices.SortStableFunc(jobs, func(a, b *hashJob) int { return cmp.Compare(a.content.Size, b.content.Size) })

	var hashed int64
	var inMemory quota
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, job := range jobs {
		hashed += job.content.Size
		if hashed > MaxHashedBytes || !job.content.HasBytes() {
			continue
		}
		keep := job.save && inMemory.take(job.content.Size)
		group.Go(func() error {
			if data, ok := tree.hash(job.path, job.content); ok && keep {
				job.data = data
				job.content.Saved = true
			}
			return nil
		})
	}
	_ = group.Wait()
}

// collect keeps the bytes that fit the limits, and names what is left out. It
// counts the sizes again, as a file may have grown before it was read.
func (c *Capture) collect(jobs []*hashJob) {
	for _, job := range jobs {
		content := job.content
		content.Saved = content.Saved && c.quota.take(content.Size)
		switch {
		case content.Saved:
			c.Data[content.SHA256] = job.data
		case !content.Known():
			c.Unverified = append(c.Unverified, job.path)
		case job.save && content.Kind != Absent:
			c.Unsaved = append(c.Unsaved, job.path)
		}
	}
}

// takeStaged adds the versions that only the index holds. The entries are those
// that the work was made from, in the same order.
func (c *Capture) takeStaged(ctx context.Context, src Source, entries []git.Entry) error {
	var blobs []string
	byBlob := map[string][]*Content{}
	for i, e := range entries {
		f := &c.Work[i]
		if !onlyInIndex(e, *f) {
			continue
		}
		f.Staged = stagedContent(e.Index)
		if byBlob[e.Index.ID] == nil {
			blobs = append(blobs, e.Index.ID)
		}
		byBlob[e.Index.ID] = append(byBlob[e.Index.ID], f.Staged)
	}
	if !src.Save || len(blobs) == 0 {
		return nil
	}

	err := src.Git.Blobs(ctx, blobs, MaxFileBytes, func(id string, data []byte) {
		for _, staged := range byBlob[id] {
			staged.Size = int64(len(data))
			staged.SHA256 = Sum(data)
			staged.Saved = c.quota.take(staged.Size)
			if staged.Saved {
				c.Data[staged.SHA256] = data
			}
		}
	})
	for _, f := range c.Work {
		if f.Staged != nil && !f.Staged.Saved {
			c.Unsaved = append(c.Unsaved, string(f.Path)+" (as staged)")
		}
	}
	return err
}

// onlyInIndex reports whether the index has a version of the file that is neither
// HEAD's nor the one on the disk.
func onlyInIndex(e git.Entry, f File) bool {
	if !e.Unstaged || e.Untracked || e.Nested || f.Kind == Special {
		return false
	}
	return e.Index.ID != "" && e.Index.ID != e.Head.ID && !f.In(e.Index)
}

func stagedContent(index git.Object) *Content {
	blobs := []string{index.ID}
	switch index.Mode {
	case git.Symlink:
		return &Content{Kind: Link, Blobs: blobs}
	case git.Executable:
		return &Content{Kind: Regular, Perm: 0o755, Blobs: blobs}
	}
	return &Content{Kind: Regular, Perm: 0o644, Blobs: blobs}
}
