package drift

import (
	"context"
	"slices"

	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol/codes"
)

// resolveKeys sets the report's Keys: those of the records, and then those that only the body names.
func (c *comparison) resolveKeys() {
	if c.State != nil {
		for _, key := range c.State.Keys {
			c.report.Keys = append(c.report.Keys, string(key))
		}
	}
	if c.ResolveKeys == nil {
		return
	}

	var deleted []string
	for path, change := range c.committed {
		if change.To.ID == "" {
			deleted = append(deleted, path)
		}
	}
	for _, key := range c.ResolveKeys(deleted) {
		if !slices.Contains(c.report.Keys, key) {
			c.report.Keys = append(c.report.Keys, key)
		}
	}
}

// compareKeyFiles compares each key file that has a fingerprint with its content
// now, whether or not git tracks it. compareWork must have run.
func (c *comparison) compareKeyFiles(ctx context.Context) {
	for _, file := range c.State.KeyFiles {
		// A path that did not exist at the handoff raises no alarm.
		if file.Kind == work.Absent {
			continue
		}
		path := string(file.Path)
		c.comparedKeyFiles[path] = true

		now := c.fingerprint(path, file.Size)
		if file.Equal(now) {
			continue
		}
		if outcome, isWork := c.workOutcomes[path]; isWork {
			c.compareKeyFileInWork(ctx, file, now, outcome)
		} else {
			c.compareKeyFileOutsideWork(ctx, file, now)
		}
	}
}

// compareKeyFileInWork handles a key file that is also work, and whose fingerprints are
// not equal. It already has a finding as work, with the code outcome. If that says that
// it was reverted or stashed, a second finding would add nothing.
func (c *comparison) compareKeyFileInWork(ctx context.Context, file work.File, now work.Content, outcome codes.Code) {
	if !knownToDiffer(file.Content, now) {
		return
	}
	wasReverted := outcome == codes.WorkLost && now.Kind != work.Absent
	if wasReverted || outcome == codes.WorkStashed {
		return
	}
	c.reportKeyFile(ctx, string(file.Path), "")
}

// compareKeyFileOutsideWork reports a key file that was committed or ignored at the
// handoff. The fingerprints are not equal.
func (c *comparison) compareKeyFileOutsideWork(ctx context.Context, file work.File, now work.Content) {
	path := string(file.Path)

	// Git may have checked the same committed file out again, with other line ends.
	if file.Mode() == now.Mode() && sameButForLineEnds(file.Content, now) && c.isClean(path) {
		return
	}

	if !knownToDiffer(file.Content, now) {
		c.add(codes.WorkUnverified, Unknown,
			"Key file %s was too large to hash or could not be read, so it cannot be compared.", prose.Code(path)).
			In(path)
		return
	}

	c.report.Before[path] = Before{Content: &file.Content}
	c.reportKeyFile(ctx, path, "")
}

// reportKeyFile reports a key file as changed, renamed or deleted. Detail is
// added to the end of the sentence that says so, and may be empty.
func (c *comparison) reportKeyFile(ctx context.Context, path, detail string) {
	name := prose.Code(path)
	if !c.isAbsent(path) {
		c.add(codes.KeyFileChanged, Diverged, "Key file %s has changed%s.", name, detail).
			In(path).WithRemedy("See %s.", c.command("diff"))
		return
	}

	if newPath := c.renamedTo(ctx, path); newPath != "" {
		c.add(codes.KeyFileRenamed, Diverged, "Key file %s was renamed to %s%s.", name, prose.Code(newPath), detail).
			In(path)
		return
	}

	if c.isClean(path) {
		c.add(codes.KeyFileDeleted, Diverged,
			"Key file %s is in HEAD but is not checked out, as in a sparse checkout.", name).
			In(path).WithRemedy("See `git sparse-checkout list`.")
		return
	}

	c.add(codes.KeyFileDeleted, Diverged, "Key file %s was deleted%s.", name, detail).
		In(path).WithRemedy("See %s.", c.command("diff"))
}
