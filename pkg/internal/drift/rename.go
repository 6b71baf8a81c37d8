package drift

import (
	"bytes"
	"maps"
	"slices"

	"github.com/handoff/handoff/pkg/internal/work"
)

// The search for a file that was both renamed and edited is bounded: so many
// vanished files are each compared with so many new ones of such a size.
const (
	maxSimilarSearches = 20
	maxSimilarFiles    = 200
	maxSimilarBytes    = 256 << 10
)

// renames matches files that vanished with files that appeared.
type renames struct {
	appeared []string
	byBlob   map[string]string
	found    map[string]string
	searches int
}

// renamedTo returns where a vanished file's content is now, or "".
func (c *comparison) renamedTo(path string) string {
	before := c.Before[path]
	if c.Tree.Look(path).Kind != work.Absent {
		return ""
	}
	r := c.newFiles()
	if to, done := r.found[path]; done || len(r.appeared) == 0 {
		return to
	}
	ids := []string{before.Object.ID}
	if before.Content != nil {
		ids = before.Content.Blobs
	}
	for _, id := range ids {
		if to := r.byBlob[id]; to != "" {
			r.found[path] = to
			return to
		}
	}
	if r.searches++; r.searches <= maxSimilarSearches && len(r.appeared) <= maxSimilarFiles {
		r.found[path] = c.mostSimilar(c.contentOf(before, ids), r.appeared)
	}
	return r.found[path]
}

// newFiles lists the files that exist now and did not at the handoff.
func (c *comparison) newFiles() *renames {
	if c.renames != nil {
		return c.renames
	}
	c.renames = &renames{byBlob: map[string]string{}, found: map[string]string{}}
	isNew := map[string]bool{}
	for _, e := range c.Status.Entries {
		isNew[e.Path] = e.Head.ID == ""
	}
	for path, change := range c.committed {
		isNew[path] = change.From.ID == ""
	}
	if c.State != nil {
		for _, f := range c.State.Work {
			// A deleted file that is merely back is nothing's new name.
			isNew[string(f.Path)] = f.Kind == work.Absent && !c.current(string(f.Path), 0).In(f.Base)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(isNew)) {
		if !isNew[path] {
			continue
		}
		if now := c.current(path, 0); now.SHA256 != "" && now.Size > 0 { // empty files are all alike
			c.renames.appeared = append(c.renames.appeared, path)
			for _, id := range now.Blobs {
				c.renames.byBlob[id] = path
			}
		}
	}
	return c.renames
}

func (c *comparison) contentOf(before Before, ids []string) (data []byte) {
	if before.Content != nil && before.Content.Saved {
		data, _ = c.Load(before.Content.SHA256)
	} else if c.GitErr == nil {
		c.gitFailed(c.Git.Blobs(c.ctx, ids, maxSimilarBytes, func(_ string, blob []byte) { data = blob }))
	}
	return data
}

// mostSimilar returns the file that shares most lines with old, if those make
// up at least half of the larger of the two, which is git's own threshold.
func (c *comparison) mostSimilar(old []byte, candidates []string) (best string) {
	if len(old) == 0 || len(old) > maxSimilarBytes {
		return ""
	}
	lines := map[string]int{}
	for line := range bytes.Lines(old) {
		lines[string(line)]++
	}
	bestShare := 0.5
	for _, path := range candidates {
		if size := int(c.now[path].Size); size > 2*len(old) || 2*size < len(old) {
			continue
		}
		data, _ := c.Tree.Read(path)
		left, shared := maps.Clone(lines), 0
		for line := range bytes.Lines(data) {
			if left[string(line)] > 0 {
				left[string(line)]--
				shared += len(line)
			}
		}
		if share := float64(shared) / float64(max(len(old), len(data))); share >= bestShare {
			best, bestShare = path, share
		}
	}
	return best
}
