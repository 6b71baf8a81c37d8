package drift

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/git/patch"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol/codes"
)

// The bounds on one call's looks at content, each of which costs a run of git.
const (
	maxProofs     = 200
	maxProofBytes = 1 << 20
	// maxLineComparisons is how often the lines of some file are compared, and maxComparedBytes its size.
	maxLineComparisons = 50
	maxComparedBytes   = 256 << 10
)

// proof is the outcome of an attempt to prove something. The least of several is that of them all, and
// the greatest that of any one. Where one fails, a finding stays as bad as it is, and where it is not
// tried, that is unknown.
type proof int

const (
	failed  proof = iota
	untried       // it is past a bound, or git lacks what it needs
	proved
)

// whyUntried completes a sentence that says what was not checked.
const whyUntried = "was not checked, as it is past a limit or git lacks the content"

func provedIf(holds bool) proof {
	if holds {
		return proved
	}
	return failed
}

// disk is the workspace's files as they are now.
type disk struct {
	*changes.Tree
	hashed map[string]changes.Content
	// budget is how many more bytes may be hashed of files that do not have their recorded size.
	budget int64
}

// hash returns what is at a path, and reads each path at most once. A file of at most its recorded
// size is always hashed, and a larger one only while the budget lasts. The recorded size is 0 if there is none.
func (d *disk) hash(path string, recordedSize int64) changes.Content {
	now, isHashed := d.hashed[path]
	if !isHashed {
		now = d.Fingerprint(path, max(recordedSize, d.budget))
		d.hashed[path] = now
		if now.Known() && now.Size != recordedSize {
			d.budget -= now.Size
		}
	}
	return now
}

// versionOf is what a recorded file is compared with. Without a hash of its own, that
// can only be a kind and a size, so the file is not read.
func (d *disk) versionOf(file changes.File) changes.Content {
	if !file.Known() {
		return d.Look(file.Name())
	}
	return d.hash(file.Name(), file.Size)
}

// lacks reports whether there is no file at a path.
func (d *disk) lacks(path string) bool { return d.Look(path).Kind == changes.Absent }

// contents compares two versions of a file: by their fingerprints, by their lines, or by a three-way merge.
type contents struct {
	*repo
	// conversions is nil until conversionOf is called.
	conversions map[string]git.Conversion
}

// conversionOf says what git now does to a file of the work or a key file as it stores it.
func (c *contents) conversionOf(ctx context.Context, path string) git.Conversion {
	if c.conversions == nil {
		var err error
		c.conversions, err = c.Survey.Conversions(ctx, changes.Names(slices.Concat(c.records.Work, c.records.KeyFiles)))
		c.reportGitError(err)
	}
	return c.conversions[path]
}

// differs reports whether a file is surely not as it was. If one version was not hashed, only another kind
// or size can show that, and not even those if the other may be the Git LFS pointer to it.
func (c *contents) differs(ctx context.Context, file changes.File, now changes.Content) bool {
	isOpaque := func(v changes.Content) bool { return v.Kind == changes.Nested || v.Kind == changes.Special }
	mayPointTo := func(pointer, to changes.Content) bool { return pointer.Size < git.MaxLFSPointer && !to.Known() }
	switch {
	case file.Known() && now.Known():
		return !file.Equal(now)
	case isOpaque(file.Content) || isOpaque(now):
		return false
	case file.Kind != now.Kind:
		return true
	}
	mayBePointer := now.Kind == changes.Regular && (mayPointTo(now, file.Content) || mayPointTo(file.Content, now))
	return file.Size != now.Size && (!mayBePointer || c.conversionOf(ctx, file.Name()) != git.LFS)
}

// isSameLFSObject reports whether one of a file's two versions is the Git LFS pointer to the other. The disk has
// that until the content is fetched, so going from one to the other is no edit.
func (c *contents) isSameLFSObject(file changes.File, now changes.Content) bool {
	return file.Mode() == now.Mode() && (c.pointsTo(now, file.Content) || c.pointsTo(file.Content, now))
}

func (c *contents) pointsTo(pointer, content changes.Content) bool {
	return slices.Contains(pointer.Blobs, c.view.Format().LFSPointerID(content.SHA256, content.Size))
}

// reportUnfetched reports a file that is now only the pointer to its content of the handoff.
func (c *contents) reportUnfetched(file changes.File, now changes.Content) {
	if c.pointsTo(now, file.Content) {
		c.addFor(file.Name(), codes.LFSUnfetched, Compatible,
			"%s is a Git LFS pointer to the same content, which is not checked out.").
			WithRemedy("%s fetches it.", c.view.Suggest("lfs pull"))
	}
}

// wasCheckedOutAgain reports whether a file is committed, and differs only by the line ends that git gave it.
func (c *contents) wasCheckedOutAgain(ctx context.Context, file changes.File, now changes.Content) bool {
	return file.Mode() == now.Mode() && sameButForLineEnds(file.Content, now) && c.isClean(ctx, file.Name())
}

// sameButForLineEnds reports whether git may store two versions of a file as the same blob.
func sameButForLineEnds(a, b changes.Content) bool {
	return slices.ContainsFunc(a.Blobs, func(id string) bool { return slices.Contains(b.Blobs, id) })
}

// differsOnlyInSpace reports whether a file is known to differ from the handoff in white space
// and in nothing else. The report's Before must already have the path.
func (c *contents) differsOnlyInSpace(ctx context.Context, path string) bool {
	before := c.report.Before[path].fingerprint()
	now := c.disk.Look(path)
	if now.Kind != changes.Regular || now.Size > maxComparedBytes || now.Mode() != before.Mode() {
		return false
	}
	c.spaceComparisons++
	if c.spaceComparisons > maxLineComparisons {
		return false
	}

	old := c.read(ctx, before)
	current, err := c.disk.Read(path)
	return err == nil && old != nil && !bytes.Equal(old, current) && patch.SameButForSpace(old, current)
}

// fingerprint returns as much of a fingerprint as is known of the old file.
func (b Before) fingerprint() changes.Content {
	if b.Content != nil {
		return *b.Content
	}
	return changes.ContentOf(b.Object)
}

// read returns some content from the saved work or else from git. It returns nil if that cannot be read,
// or is in git and past maxComparedBytes.
func (c *contents) read(ctx context.Context, content changes.Content) (data []byte) {
	if content.Saved {
		data, _ = c.Load(content.SHA256)
	} else if c.view.Err == nil {
		keep := func(_ string, blob []byte) { data = blob }
		c.reportGitError(c.view.Blobs(ctx, content.Blobs, maxComparedBytes, keep))
	}
	return data
}

// readObjects is [asker.blobs] for a proof. It reports false if an object cannot be read within the bounds.
func (c *contents) readObjects(ctx context.Context, objects ...git.Object) (texts map[string][]byte, ok bool) {
	c.proofs++
	if c.proofs > maxProofs {
		return nil, false
	}
	texts = c.blobs(ctx, objects...)
	return texts, !slices.ContainsFunc(objects, func(o git.Object) bool { return o.ID != "" && texts[o.ID] == nil })
}

// leadsTo proves that applying an edit to the version onto gives the version result.
func (c *contents) leadsTo(ctx context.Context, edit git.Change, onto, result git.Object) proof {
	if result == edit.To && (onto == edit.From || onto == edit.To) {
		return proved
	}
	hasMergedMode := result.Mode == mergedMode(edit.From.Mode, edit.To.Mode, onto.Mode)
	if result.ID == "" || result == edit.From || isOfSubmodule(edit) || !hasMergedMode {
		return failed
	}

	texts, ok := c.readObjects(ctx, edit.From, onto, edit.To, result)
	if !ok {
		return untried
	}
	merged, ok := patch.Merge(texts[edit.From.ID], texts[onto.ID], texts[edit.To.ID])
	return provedIf(ok && bytes.Equal(merged, texts[result.ID]))
}

// mergeInto applies to a file the edit from one blob to another, with the line ends that the file has.
func mergeInto(file, from, to []byte) (merged []byte, ok bool) {
	return patch.Merge(patch.AsCheckedOut(from, file), patch.AsCheckedOut(to, file), file)
}

func isOfSubmodule(edit git.Change) bool {
	return edit.From.Mode == git.Submodule || edit.To.Mode == git.Submodule
}

// mergedMode returns the mode that a file has after an edit from one mode to another is applied to it.
func mergedMode(from, to, onto git.Mode) git.Mode {
	if from == to {
		return onto
	}
	return to
}

// textsOf returns the base's version of a file and its saved work, and proves that the work added some
// lines. Work that was changed further has another hash, so it is recognised by those.
func (c *contents) textsOf(ctx context.Context, file changes.File) (base, saved []byte, addsLines proof) {
	c.lineComparisons++
	if file.Size > maxComparedBytes || c.lineComparisons > maxLineComparisons {
		return nil, nil, untried
	}
	if !file.Saved || file.Conversion != "" {
		return nil, nil, failed
	}
	if file.Base.ID != "" {
		if base = c.read(ctx, changes.ContentOf(file.Base)); base == nil {
			return nil, nil, failed
		}
	}

	// A copy that cannot be loaded counts as empty, and so as adding no line.
	saved = c.read(ctx, file.Content)
	return base, saved, provedIf(ownLines(saved, base) > 0)
}

// ownLines counts the lines of a text that none of the others has. It ignores blank lines, repeated
// ones and outer space.
func ownLines(text []byte, others ...[]byte) int {
	own := map[string]bool{}
	for line := range bytes.Lines(text) {
		own[string(bytes.TrimSpace(line))] = true
	}
	for line := range bytes.Lines(bytes.Join(others, []byte("\n"))) {
		delete(own, string(bytes.TrimSpace(line)))
	}
	delete(own, "")
	return len(own)
}

// versionIndex holds, by path, the versions of files that some commits or stashes
// have, newest first. Missing work is looked for in it.
type versionIndex map[string][]version

// version is a file as one commit or stash has it.
type version struct {
	// object is zero if the file was deleted there.
	object git.Object
	commit git.Commit
	// stash is the stash's name, and empty for a commit.
	stash string
}

// indexCommits returns the versions that the commits have brought in.
func indexCommits(commits []git.Commit) versionIndex {
	index := versionIndex{}
	for _, commit := range commits {
		index.add(commit.Changes, version{commit: commit})
	}
	return index
}

// add adds the version that each change has led to, with the place of source.
func (index versionIndex) add(changed []git.Change, source version) {
	for _, change := range changed {
		source.object = change.To
		index[change.Path] = append(index[change.Path], source)
	}
}

// find returns the first version that has the content at path with the same mode or,
// failing that, the first that has it with another. It returns nil if none has.
func (index versionIndex) find(path string, content changes.Content) *version {
	for _, matches := range []func(git.Object) bool{content.Is, content.In} {
		if at := slices.IndexFunc(index[path], func(v version) bool { return matches(v.object) }); at >= 0 {
			return &index[path][at]
		}
	}
	return nil
}

// place names, in a message, the commit that has the version.
func (v version) place() string { return "commit " + describeCommit(v.commit) }

// describeCommit returns a commit's short id and its subject, without any secret in that.
func describeCommit(commit git.Commit) string {
	const maxSubjectLength = 60

	subject, _ := secrets.Redact(commit.Subject)
	return fmt.Sprintf("%s (%s)", git.Short(commit.ID), message.Line(subject, maxSubjectLength))
}
