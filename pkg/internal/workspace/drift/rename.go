package drift

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

// A file that was both renamed and edited is found by comparing its lines with
// those of every new file. These bound that search.
const (
	// maxSimilaritySearches is how many vanished files are searched for.
	maxSimilaritySearches = 20
	// maxSimilarityCandidates is the most new files that there may be for any search to be made.
	maxSimilarityCandidates = 200
)

// minSimilarity is how much of the larger of two files they must share to count as
// one that was renamed. It is git's own threshold.
const minSimilarity = 0.5

// renameSearch matches files that have vanished with files that are new.
type renameSearch struct {
	// candidates are the paths of the new files, sorted.
	candidates []string
	// candidateByBlob holds those paths by the ids that git may give their content.
	candidateByBlob map[string]string
	// results holds the new path, or "", of each file that was searched for. A key
	// file that is also work is asked for twice, and must get the same answer.
	results            map[string]string
	similaritySearches int
	// wasCut says that a bound has stopped some search.
	wasCut bool
}

// renamedTo returns the new path of a file that has vanished. It returns "" if the
// file is still there, or if no new file has its content or most of that. The
// report's Before must already have the path.
func (c *comparison) renamedTo(ctx context.Context, path string) string {
	if !c.isAbsent(path) {
		return ""
	}
	if c.renames == nil {
		c.renames = c.newRenameSearch()
	}

	newPath, searched := c.renames.results[path]
	if !searched {
		newPath = c.findRenamed(ctx, c.report.Before[path])
		c.renames.results[path] = newPath
	}
	return newPath
}

// isRenameInDoubt reports whether a file has vanished, and may have a new name that renamedTo has missed.
func (c *comparison) isRenameInDoubt(path string) bool { return c.isAbsent(path) && c.renames.wasCut }

// findRenamed returns the new file that has the old content or, failing that, is most like it.
func (c *comparison) findRenamed(ctx context.Context, old Before) string {
	search := c.renames
	if len(search.candidates) == 0 {
		return ""
	}
	for _, id := range old.blobIDs() {
		if path, ok := search.candidateByBlob[id]; ok {
			return path
		}
	}

	search.similaritySearches++
	if search.similaritySearches > maxSimilaritySearches || len(search.candidates) > maxSimilarityCandidates {
		search.wasCut = true
		return ""
	}
	return c.mostSimilar(c.readBefore(ctx, old), search.candidates)
}

func (c *comparison) newRenameSearch() *renameSearch {
	search := &renameSearch{candidateByBlob: map[string]string{}, results: map[string]string{}}
	for _, path := range c.newPaths() {
		// Empty files are all alike, so none is a sign of a rename.
		now := c.fingerprint(path, 0)
		if now.SHA256 == "" || now.Size == 0 {
			continue
		}

		search.candidates = append(search.candidates, path)
		for _, id := range now.Blobs {
			search.candidateByBlob[id] = path
		}
	}
	return search
}

// newPaths lists, sorted, the paths that have changed and had no file at the handoff.
func (c *comparison) newPaths() []string {
	// Each source knows the handoff better than the one before, and overrides it.
	isNew := map[string]bool{}
	for _, entry := range c.status.Entries {
		isNew[entry.Path] = entry.Head.ID == ""
	}
	for path, change := range c.committed {
		isNew[path] = change.From.ID == ""
	}
	if c.state != nil {
		for _, file := range c.state.Work {
			// A deleted file that is merely back is not the new name of another.
			path := file.Name()
			isNew[path] = file.Kind == changes.Absent && !c.fingerprint(path, 0).In(file.Base)
		}
	}

	return slices.DeleteFunc(slices.Sorted(maps.Keys(isNew)), func(path string) bool { return !isNew[path] })
}

// blobIDs returns the ids under which git may have the old content.
func (b Before) blobIDs() []string {
	if b.Content != nil {
		return b.Content.Blobs
	}
	return []string{b.Object.ID}
}

// readBefore returns a file's content at the handoff, from the saved work or else
// from git. It returns nil if that cannot be read.
func (c *comparison) readBefore(ctx context.Context, old Before) []byte {
	if old.Content != nil && old.Content.Saved {
		data, _ := c.Load(old.Content.SHA256)
		return data
	}
	return c.readBlob(ctx, old.blobIDs()...)
}

// mostSimilar returns the candidate that is most like old, or "" if none reaches minSimilarity.
func (c *comparison) mostSimilar(old []byte, candidates []string) string {
	if len(old) == 0 || len(old) > maxComparedBytes {
		return ""
	}
	oldLines := map[string]int{}
	for line := range bytes.Lines(old) {
		oldLines[string(line)]++
	}

	best := ""
	bestSimilarity := minSimilarity
	for _, path := range candidates {
		// A file of more than twice or less than half the size cannot share enough, and is not read.
		size := int(c.fingerprint(path, 0).Size)
		if size > 2*len(old) || 2*size < len(old) {
			continue
		}

		data, _ := c.Tree.Read(path)
		similarity := float64(sharedBytes(oldLines, data)) / float64(max(len(old), len(data)))
		if similarity >= bestSimilarity {
			best = path
			bestSimilarity = similarity
		}
	}
	return best
}

// sharedBytes adds up the lengths of the lines of data that another text has too.
// That text is given as how often it has each line, and no line counts more often.
func sharedBytes(lineCounts map[string]int, data []byte) int {
	unmatched := maps.Clone(lineCounts)
	shared := 0
	for line := range bytes.Lines(data) {
		if unmatched[string(line)] > 0 {
			unmatched[string(line)]--
			shared += len(line)
		}
	}
	return shared
}
