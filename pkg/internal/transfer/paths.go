package transfer

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/handoff/handoff/pkg/internal/spelling"
)

// withoutPaths makes the paths in a text that start at one of a workspace's roots relative, and
// starts those below the home folder with "~". It knows the spellings of every system.
func withoutPaths(text string, roots []string, home string) string {
	for _, root := range roots {
		text = replaceFolder(text, root, ".")
	}
	// The home folder may be known by a link to it.
	given, _ := os.UserHomeDir()
	for _, home := range []string{home, given} {
		text = replaceFolder(text, home, "~")
	}
	return text
}

// replaceFolder replaces a folder's full path wherever that is no part of another name. The folder "."
// is left out before a name.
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
	if spelling.HasDrive(spelling.Slashed(folder)) {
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
