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
	// Unsaved names the work that has only a fingerprint, though it was to be
	// saved, and Unverified the work and key files that lack even that.
	Unsaved, Unverified []string

	savedFiles int
	savedBytes int64
}

// Source says what to capture.
type Source struct {
	Tree *Tree
	// Git and Status are nil without a readable repository.
	Git    git.Reader
	Status *git.Status
	// KeyFiles are sorted paths.
	KeyFiles []string
	// Save asks for the work's bytes as well as its fingerprints.
	Save bool
}

// item is one file to hash.
type item struct {
	name    string
	content *Content
	save    bool
	data    []byte
}

// Take fingerprints the work and the key files. Small files go first, so a
// huge one cannot use up the limits. An error means that some staged content
// could not be read; the capture is good all the same.
func Take(ctx context.Context, src Source) (*Capture, error) {
	c := &Capture{Data: map[string][]byte{}, State: State{Work: []File{}, KeyFiles: []File{}}}
	var entries []git.Entry
	if src.Status != nil {
		c.Git, entries = &Head{Branch: src.Status.Branch, Commit: src.Status.Commit}, src.Status.Entries
	}
	c.Work = slices.Grow(c.Work, len(entries)) // items point into the lists, which must not move
	c.KeyFiles = slices.Grow(c.KeyFiles, len(src.KeyFiles))
	var items []*item
	inWork := map[string]*File{}
	for _, e := range entries {
		f := File{Path: Path(e.Path), Base: e.Head, Content: src.Tree.Look(e.Path)}
		if runtime.GOOS == "windows" && f.Kind == Regular && e.Index.Mode == git.Executable {
			f.Perm |= 0o111 // only the index knows it there
		}
		if e.Nested && f.Kind == Absent {
			if f.Kind = Nested; src.Tree.IsFolder(e.Path) {
				f.Perm = 0o755
			}
		}
		c.Work = append(c.Work, f)
		inWork[e.Path] = &c.Work[len(c.Work)-1]
		// A file that is neither in the index nor untracked is one that git ignores.
		ignored := e.Index.ID == "" && !e.Untracked && !e.Unmerged
		items = append(items, &item{name: e.Path, content: &inWork[e.Path].Content, save: src.Save && !ignored})
	}
	for _, name := range src.KeyFiles {
		c.KeyFiles = append(c.KeyFiles, File{Path: Path(name)})
		if key := &c.KeyFiles[len(c.KeyFiles)-1]; inWork[name] == nil {
			key.Content = src.Tree.Look(name)
			items = append(items, &item{name: name, content: &key.Content})
		}
	}
	c.hashAll(src.Tree, items)
	for i, key := range c.KeyFiles {
		if f := inWork[string(key.Path)]; f != nil {
			c.KeyFiles[i].Content = f.Content
			c.KeyFiles[i].Saved = false
		}
	}
	return c, c.takeStaged(ctx, src, entries)
}

func (c *Capture) hashAll(tree *Tree, items []*item) {
	slices.SortStableFunc(items, func(a, b *item) int { return cmp.Compare(a.content.Size, b.content.Size) })
	var hashed int64
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, it := range items {
		if hashed += it.content.Size; hashed > MaxHashedBytes || (it.content.Kind != Regular && it.content.Kind != Link) {
			continue
		}
		keep := it.save && c.admit(it.content.Size)
		group.Go(func() error {
			if data, ok := tree.hash(it.name, it.content); ok && keep {
				it.data, it.content.Saved = data, true
			}
			return nil
		})
	}
	_ = group.Wait()
	c.savedFiles, c.savedBytes = 0, 0 // count again: a file may have grown before it was read
	for _, it := range items {
		switch it.content.Saved = it.content.Saved && c.admit(it.content.Size); {
		case it.content.Saved:
			c.Data[it.content.SHA256] = it.data
		case !it.content.Known():
			c.Unverified = append(c.Unverified, it.name)
		case it.save && it.content.Kind != Absent:
			c.Unsaved = append(c.Unsaved, it.name)
		}
	}
}

// admit takes room for one more saved file, if the limits leave any.
func (c *Capture) admit(size int64) bool {
	if size > MaxFileBytes || c.savedFiles == MaxSavedFiles || c.savedBytes+size > MaxSavedBytes {
		return false
	}
	c.savedFiles, c.savedBytes = c.savedFiles+1, c.savedBytes+size
	return true
}

// takeStaged adds the versions that only the index holds.
func (c *Capture) takeStaged(ctx context.Context, src Source, entries []git.Entry) error {
	waiting := map[string][]*Content{}
	var ids []string
	for i, e := range entries {
		f := &c.Work[i]
		if !e.Unstaged || e.Untracked || e.Nested || f.Kind == Special || e.Index.ID == "" || e.Index.ID == e.Head.ID || f.In(e.Index) {
			continue
		}
		f.Staged = &Content{Kind: Regular, Perm: 0o644, Blobs: []string{e.Index.ID}}
		switch e.Index.Mode {
		case git.Symlink:
			f.Staged.Kind, f.Staged.Perm = Link, 0
		case git.Executable:
			f.Staged.Perm = 0o755
		}
		if waiting[e.Index.ID] == nil {
			ids = append(ids, e.Index.ID)
		}
		waiting[e.Index.ID] = append(waiting[e.Index.ID], f.Staged)
	}
	if !src.Save || len(ids) == 0 {
		return nil
	}
	err := src.Git.Blobs(ctx, ids, MaxFileBytes, func(id string, data []byte) {
		for _, staged := range waiting[id] {
			staged.Size, staged.SHA256 = int64(len(data)), Sum(data)
			if staged.Saved = c.admit(staged.Size); staged.Saved {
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
