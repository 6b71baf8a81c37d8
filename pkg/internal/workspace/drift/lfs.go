package drift

import (
	"context"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol/codes"
)

// A file under Git LFS is on the disk either as its content or, until that is fetched, as a pointer
// that holds the content's hash and size. Going from one to the other is no edit.

// maxPointerBytes is the size that Git LFS allows a pointer.
const maxPointerBytes = 1024

// isSameLFSObject reports whether one of a file's two versions is the pointer to the other.
func (c *comparison) isSameLFSObject(file changes.File, now changes.Content) bool {
	return file.Mode() == now.Mode() && (c.pointsTo(now, file.Content) || c.pointsTo(file.Content, now))
}

func (c *comparison) pointsTo(pointer, content changes.Content) bool {
	return slices.Contains(pointer.Blobs, c.view.Format().LFSPointerID(content.SHA256, content.Size))
}

// mayBeSameLFSObject reports whether one version was not hashed, and the other may be the pointer to it.
func (c *comparison) mayBeSameLFSObject(ctx context.Context, file changes.File, now changes.Content) bool {
	mayPointTo := func(pointer, content changes.Content) bool {
		return pointer.Kind == changes.Regular && pointer.Size < maxPointerBytes &&
			content.Kind == changes.Regular && !content.Known()
	}
	return (mayPointTo(now, file.Content) || mayPointTo(file.Content, now)) &&
		c.conversionOf(ctx, file.Name()) == git.LFS
}

// reportUnfetched reports a file that is now only the pointer to its content of the handoff.
func (c *comparison) reportUnfetched(file changes.File, now changes.Content) {
	if c.pointsTo(now, file.Content) {
		c.add(codes.LFSUnfetched, Compatible, "%s is a Git LFS pointer to the same content, which is not checked out.",
			message.Code(file.Name())).
			In(file.Name()).WithRemedy("%s fetches it.", c.view.Suggest("lfs pull"))
	}
}
