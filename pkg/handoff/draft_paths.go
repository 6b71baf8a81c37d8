package handoff

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// pathRole is the part that a path plays in a snapshot, with the codes of its warnings.
type pathRole struct {
	name                        string
	ambiguous, outside, ignored codes.Code
}

var (
	keyFileRole = pathRole{
		name:      "key file",
		ambiguous: codes.KeyFileAmbiguous,
		outside:   codes.KeyFileOutside,
		ignored:   codes.KeyFileIgnored,
	}
	specRole = pathRole{
		name:      "spec",
		ambiguous: codes.SpecAmbiguous,
		outside:   codes.SpecOutside,
		ignored:   codes.SpecIgnored,
	}
)

// resolveKeys resolves the body's key files, and warns of them. A repository that one lies in becomes a member.
func (d *draft) resolveKeys(ctx context.Context) []workspace.ResolvedKey {
	refs := workspace.WrittenKeys(d.Outline)
	keys := workspace.KeysAtWrite(ctx, d.Checkout, refs)
	if d.Checkout.AddRepositoriesAround(ctx, pathsOf(keys)) {
		keys = workspace.KeysAtWrite(ctx, d.Checkout, refs)
	}
	for i, resolved := range keys {
		if !refs[i].Mentioned {
			d.warnOfPath(keyFileRole, refs[i].Path, d.inputLine(refs[i].Line), resolved)
		}
	}

	if unresolved := d.Outline.KeyFiles[len(refs):]; len(unresolved) > 0 && !refs[0].Mentioned {
		why := fmt.Sprintf("and the key files after it are past the limit of %d", workspace.MaxKeys)
		first := workspace.Key{Path: message.Line(unresolved[0].Path, maxNameLength)}
		keys = append(keys, workspace.ResolvedKey{Key: first, Blind: why})
	}
	return keys
}

// pathsOf returns the files, folders and globs of the workspace that keys stand for, each once.
func pathsOf(keys []workspace.ResolvedKey) (paths []string) {
	for _, key := range keys {
		if key.InWorkspace() {
			paths = lists.AppendNew(paths, key.Path, cmp.Or(key.Behind, key.Path))
		}
	}
	return paths
}

// addKeys fingerprints the files of keys, and records those that cannot be compared.
func addKeys(capture *changes.Capture, keys []workspace.ResolvedKey) {
	var files []string
	for _, key := range keys {
		files = append(files, key.Files...)
		if key.Blind != "" {
			capture.AddBlindSpot(key.Path, key.Blind)
		}
	}
	capture.AddKeyFiles(files)
}

func recordKeys(capture *changes.Capture, paths []string) {
	for _, path := range paths {
		capture.Keys = lists.AppendNew(capture.Keys, changes.Path(path))
	}
}

// setSpec records the spec that was given, or else the parent's, and makes it a key if it is a path.
func (d *draft) setSpec(ctx context.Context, parent protocol.Meta, capture *changes.Capture) {
	given := d.options.Spec
	if strings.TrimSpace(given) == "" {
		given = parent.Spec
		// A full path into the parent's workspace becomes a relative one, as the task may go on in another worktree.
		written := workspace.Location{Root: parent.Workspace}
		if relative, inside := written.Relative(given); inside && filepath.IsAbs(given) {
			given = relative
		}
	}
	d.Meta.Spec = d.field("spec", given, maxTextLength)

	keys := workspace.KeysAtWrite(ctx, d.Checkout, workspace.SpecKeys(d.Meta.Spec))
	for _, spec := range keys {
		d.warnOfPath(specRole, d.Meta.Spec, 0, spec)
		// A single file is covered by its fingerprint, and is not listed with the body's key files.
		if spec.Kind == workspace.Folder || spec.Kind == workspace.Glob || spec.Behind != "" {
			recordKeys(capture, pathsOf(keys))
		}
	}
	addKeys(capture, keys)
}

// warnOfPath warns of a path that is unclear, or will not reach another clone.
func (d *draft) warnOfPath(role pathRole, written string, line int, resolved workspace.ResolvedKey) {
	file := d.options.File
	switch {
	case resolved.Kind == workspace.Ambiguous:
		d.Warnings.Add(role.ambiguous, "several files match the %s %s, so all of them are compared",
			role.name, message.Code(written)).
			At(file, line).
			WithRemedy("give its path from the workspace's top")
	case resolved.Kind == workspace.Outside:
		d.Warnings.Add(role.outside, "the %s %s lies outside the workspace, so it is neither compared nor sent along",
			role.name, message.Code(written)).
			At(file, line).
			WithRemedy("copy it into the workspace, and name the copy")
	case resolved.Ignored:
		d.Warnings.Add(role.ignored, "git ignores the %s %s, so it is not saved and another clone will lack it",
			role.name, message.Code(resolved.Path)).
			At(file, line)
	}
}

// These bound the paths of a share, which stand in the frontmatter.
const (
	maxOnly      = 100
	maxOnlyBytes = 8 << 10
)

// setShare records the paths that were given as the task's share, or else the parent's, and
// says what work lies outside.
func (d *draft) setShare(parent protocol.Meta, capture *changes.Capture) {
	d.Meta.Only = parent.Only
	if given := d.resolveOnly(capture); len(given) > 0 {
		d.Meta.Only = given
	}
	if slices.Contains(d.Meta.Only, ".") {
		d.Meta.Only = nil
	}
	if len(d.Meta.Only) > maxOnly || len(strings.Join(d.Meta.Only, "")) > maxOnlyBytes {
		d.Warnings.Add(codes.FieldShortened, "the share is past %d paths or %d KiB, so none is recorded",
			maxOnly, maxOnlyBytes>>10).
			WithRemedy("give folders in place of their files")
		d.Meta.Only = nil
	}

	if _, outside := workspace.NewShare(d.Meta.Only, &capture.State).Split(capture.Work); len(outside) > 0 {
		d.Warnings.Add(codes.OutsideShare,
			"the work in %s lies outside this task's share (%s), and counts as other files",
			message.Codes(outside), message.Codes(d.Meta.Only)).
			WithRemedy("if it belongs to this task, write again with a wider share")
	}
}

// resolveOnly turns the paths that were given into sorted ones from the workspace's top.
func (d *draft) resolveOnly(capture *changes.Capture) (paths []string) {
	for _, given := range d.options.Only {
		name, covers := d.locate(given, capture)
		switch {
		case name == "":
			d.Warnings.Add(codes.OnlyUnmatched, "%s lies outside the workspace, and is left out of the share",
				message.Code(message.Line(given, maxNameLength)))
			continue
		case !covers:
			d.Warnings.Add(codes.OnlyUnmatched, "the share's path %s does not exist", message.Code(name)).
				WithRemedy("check it, unless it is yet to be made")
		}
		paths = append(paths, name)
	}
	return lists.SortedSet(paths)
}

// locate takes a path from the folder that the user is in or, if it covers nothing from
// there, from the workspace's top. A lone dot is the whole workspace wherever it is given.
// The name is empty for a path that leads outside.
func (d *draft) locate(given string, capture *changes.Capture) (name string, covers bool) {
	fromTop := filepath.ToSlash(filepath.Clean(given))
	if fromTop == "." {
		return ".", true
	}
	location := d.Location
	var names []string
	if fromHere, inside := location.Relative(location.ThroughRoot(location.Abs(given))); inside {
		names = append(names, fromHere)
	}
	if filepath.IsLocal(given) {
		names = append(names, fromTop)
	}

	for _, name := range names {
		name = workspace.Respell(location, changes.Names(capture.Work), name)
		_, err := d.Checkout.Files.Lstat(filepath.FromSlash(name))
		if inside, _ := workspace.NewShare([]string{name}, nil).Split(capture.Work); err == nil || len(inside) > 0 {
			return name, true
		}
	}
	return cmp.Or(names...), false
}
