package drift

import (
	"maps"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/keyfiles"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/work"
)

// resolveKeys lists the recorded keys, and those that only the body names.
func (c *comparison) resolveKeys() {
	if c.State != nil {
		for _, key := range c.State.Keys {
			c.Report.Keys = append(c.Report.Keys, string(key))
		}
	}
	if c.Input.Keys == nil {
		return
	}
	var gone []string
	for path, change := range c.committed {
		if change.To.ID == "" {
			gone = append(gone, path)
		}
	}
	for _, key := range c.Input.Keys(gone) {
		if !slices.Contains(c.Report.Keys, key) {
			c.Report.Keys = append(c.Report.Keys, key)
		}
	}
}

// compareKeyFiles compares each fingerprinted key file with its content at the
// handoff, whether or not git knows it.
func (c *comparison) compareKeyFiles() {
	for i, f := range c.State.KeyFiles {
		path := string(f.Path)
		fate, isWork := c.fates[path]
		if f.Kind == work.Absent {
			continue // no alarm over a path that did not exist
		}
		c.fates[path] = fate
		switch now := c.current(path, f.Size); {
		case f.Equal(now), !isWork && c.checkedOutDifferently(path, f.Content, now):
		case !differs(f.Content, now):
			if !isWork {
				c.add(workUnverified, Unknown, path, "Key file %s was too large to hash or could not be read, so it cannot be compared.", prose.Code(path))
			}
		case fate == workStashed, fate == workLost && now.Kind != work.Absent:
			// The finding on the work says it all.
		default:
			if !isWork {
				c.Before[path] = Before{Content: &c.State.KeyFiles[i].Content}
			}
			c.keyFileChanged(path, "")
		}
	}
}

// checkedOutDifferently reports whether git has checked the same committed file
// out again, with other line ends.
func (c *comparison) checkedOutDifferently(path string, then, now work.Content) bool {
	return then.Mode() == now.Mode() && sameButLineEnds(then, now) && c.isClean(path)
}

func sameButLineEnds(a, b work.Content) bool {
	return slices.ContainsFunc(a.Blobs, func(id string) bool { return slices.Contains(b.Blobs, id) })
}

// isClean reports whether git tracks a file and sees no change in it.
func (c *comparison) isClean(path string) bool {
	if _, uncommitted := c.Status.Find(path); uncommitted || c.GitErr != nil {
		return false
	}
	tracked, err := c.Tracked()
	c.gitFailed(err)
	_, found := slices.BinarySearch(tracked, path)
	return found
}

func (c *comparison) keyFileChanged(path, note string) {
	name := prose.Code(path)
	if c.Tree.Look(path).Kind != work.Absent {
		c.add(keyChanged, Diverged, path, "Key file %s has changed%s. See %s.", name, note, c.command("diff"))
	} else if to := c.renamedTo(path); to != "" {
		c.add(keyRenamed, Diverged, path, "Key file %s was renamed to %s%s.", name, prose.Code(to), note)
	} else if c.isClean(path) {
		c.add(keyDeleted, Diverged, path, "Key file %s is in HEAD but is not checked out, as in a sparse checkout. See `git sparse-checkout list`.", name)
	} else {
		c.add(keyDeleted, Diverged, path, "Key file %s was deleted%s. See %s.", name, note, c.command("diff"))
	}
}

// compareRest covers the files that have no fingerprint. At the handoff they
// were as in the recorded commit, unless there was work that is not on record.
func (c *comparison) compareRest() {
	if c.GitErr != nil || (!c.anchored && (c.State == nil || c.State.Git == nil)) {
		return
	}
	then := map[string]git.Object{}
	for _, e := range c.Status.Entries {
		then[e.Path] = e.Head
	}
	for path, change := range c.committed {
		then[path] = change.From
	}
	unrecordedWork, keys := c.State == nil && c.mayHaveBeenDirty(), keyfiles.NewSet(c.Report.Keys)
	for _, path := range slices.Sorted(maps.Keys(then)) {
		entry, uncommitted := c.Status.Find(path)
		if _, done := c.fates[path]; done || (uncommitted && c.asItWas(entry, then[path])) {
			continue
		}
		c.Before[path] = Before{Object: then[path]}
		_, inCommits := c.committed[path]
		switch isKey := then[path].ID != "" && keys.Covers(path); {
		case unrecordedWork && isKey && inCommits:
			c.keyFileChanged(path, " in a commit since, which may be the handoff's own work")
		case unrecordedWork:
		case isKey:
			c.keyFileChanged(path, "")
		case uncommitted:
			c.add(otherFiles, Compatible, path, "%s, which is neither the handoff's work nor a key file, %s.", prose.Code(path), c.verb(entry, then[path]))
		}
	}
}

// asItWas reports whether a path that git lists has its old content all the
// same, as after `git rm --cached` or a soft reset.
func (c *comparison) asItWas(e git.Entry, then git.Object) bool {
	if e.Nested || e.Unmerged || (e.Head == then && e.Index == then) {
		return false
	}
	return (e.Index.ID == "" || e.Index.ID == then.ID || e.Index == e.Head || e.Untracked) && c.current(e.Path, 0).Is(then)
}

func (c *comparison) verb(e git.Entry, then git.Object) string {
	switch {
	case then.ID == "":
		return "is new"
	case !e.Nested && c.Tree.Look(e.Path).Kind == work.Absent:
		return "was deleted"
	}
	return "was edited"
}
