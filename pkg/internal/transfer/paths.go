package transfer

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol"
)

// pathRemover returns a function that takes this machine's folders out of a text of a handoff: those
// of the task's worktrees, the repository's top and the home folder.
func pathRemover(s *Site, snap *store.Snapshot) func(text string) string {
	// Of worktrees that cannot be listed, those in which the task was written are still known.
	siblings, _ := s.Checkout.Siblings()
	roots := slices.Concat([]string{s.Location.Root, snap.Meta.Workspace}, siblings, s.Store.Records.Roots())
	for _, e := range s.Store.Lineage.Ancestors(snap) {
		roots = append(roots, e.Workspace)
	}
	roots = slices.DeleteFunc(roots, func(root string) bool { return root == protocol.SentWorkspace })
	roots = lists.SortedSet(roots)

	return func(text string) string {
		// A worktree may lie in another, and then comes first.
		for _, root := range slices.Backward(roots) {
			text = replaceFolder(text, root, ".")
		}
		if top, _ := s.Location.Relative(s.Checkout.Top()); top != "." {
			text = replaceFolder(text, s.Checkout.Top(), top)
		}
		return withoutHome(text, s.Location.Home)
	}
}

// withoutHome starts the paths below the home folder with "~".
func withoutHome(text, home string) string {
	// The home folder may be known by a link to it.
	given, _ := os.UserHomeDir()
	return replaceFolder(replaceFolder(text, home, "~"), given, "~")
}

// replaceFolder replaces a folder's full path wherever that is no part of another name, in the spellings
// of every system. The folder "." is left out before a name.
func replaceFolder(text, folder, short string) string {
	names := strings.FieldsFunc(folder, func(r rune) bool { return r == '/' || r == '\\' })
	if len(names) == 0 || (len(names) == 1 && filepath.VolumeName(folder) != "") {
		return text
	}
	for i, name := range names {
		names[i] = strings.ReplaceAll(regexp.QuoteMeta(name), " ", `(?: |%20|\\ )`)
	}

	const (
		separator = `(?:/|\\{1,2})`
		before    = `(^|[^\w./\\~-])(?:file://)?`
		// A full stop after the path ends a sentence, unless a name goes on.
		after = `(` + separator + `[\pL\d_.]|$|[^\pL\d_.-]|\.(?:$|[^\pL\d_]))`
	)
	start := separator + "?"
	if folder[0] == '/' {
		start = separator
	}
	if fsutil.HasDrive(fsutil.Slashed(folder)) {
		// A drive ignores letter case, and has a form for long paths and one for each shell.
		start = `(?i)(?:\\+\?\\+|/cygdrive/|/mnt/|/)?`
		names[0] += "?"
	}
	pattern := regexp.MustCompile(before + start + strings.Join(names, separator) + after)

	// Two paths may share the character between them, which one pass uses up.
	for range 2 {
		text = pattern.ReplaceAllStringFunc(text, func(match string) string {
			groups := pattern.FindStringSubmatch(match)
			if rest := strings.TrimLeft(groups[2], `/\`); short == "." && rest != groups[2] && rest != "" {
				return groups[1] + rest
			}
			return groups[1] + short + groups[2]
		})
	}
	return text
}
