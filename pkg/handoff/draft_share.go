package handoff

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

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
		d.warnings.Add(codes.FieldShortened, "the share is past %d paths or %d KiB, so none is recorded",
			maxOnly, maxOnlyBytes>>10).
			WithRemedy("give folders in place of their files")
		d.Meta.Only = nil
	}

	if _, outside := workspace.NewShare(d.Meta.Only, &capture.State).Split(capture.Work); len(outside) > 0 {
		d.warnings.Add(codes.OutsideShare,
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
			d.warnings.Add(codes.OnlyUnmatched, "%s lies outside the workspace, and is left out of the share",
				message.Code(message.Line(given, maxNameLength)))
			continue
		case !covers:
			d.warnings.Add(codes.OnlyUnmatched, "the share's path %s does not exist", message.Code(name)).
				WithRemedy("check it, unless it is yet to be made")
		}
		paths = append(paths, name)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// locate takes a path from the folder that the user is in or, if it covers nothing from
// there, from the workspace's top. A lone dot is the whole workspace wherever it is given.
// The name is empty for a path that leads outside.
func (d *draft) locate(given string, capture *changes.Capture) (name string, covers bool) {
	fromTop := filepath.ToSlash(filepath.Clean(given))
	if fromTop == "." {
		return ".", true
	}
	location := d.session.Location
	var names []string
	if fromHere, inside := location.Relative(location.ThroughRoot(location.Abs(given))); inside {
		names = append(names, fromHere)
	}
	if filepath.IsLocal(given) {
		names = append(names, fromTop)
	}

	uncommitted := make([]string, len(capture.Work))
	for i, f := range capture.Work {
		uncommitted[i] = f.Name()
	}
	for _, name := range names {
		name = workspace.Respell(location, uncommitted, name)
		_, err := d.session.Checkout.Files.Lstat(filepath.FromSlash(name))
		if inside, _ := workspace.NewShare([]string{name}, nil).Split(capture.Work); err == nil || len(inside) > 0 {
			return name, true
		}
	}
	return cmp.Or(names...), false
}
