// Package travel packs a handoff as a git commit, and moves that by bundle or
// through a remote. protocol/SPEC.md describes the format.
//
// All of it happens in a [Dock], so the repository gains nothing until
// [Dock.Keep], and then only the commits of the code.
package travel

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/protocol"
)

// The limits of a bundle.
const (
	maxBundleBytes   = 1 << 30
	maxObjectBytes   = 256 << 20
	maxUnpackedBytes = 2 << 30
	maxObjects       = 2_000_000
)

// The codes of an [Error].
const (
	NoGit         = "git-missing"
	Foreign       = "bundle-foreign"
	Damaged       = "bundle-damaged"
	Newer         = "bundle-newer"
	TooLarge      = "too-large"
	MissingBase   = "base-missing"
	UnknownRemote = "remote-unknown"
	Unreachable   = "remote-failed"
	Rejected      = "push-rejected"
	Occupied      = "output-exists"
)

// Error is a failure whose message names the cause and the remedy.
type Error struct{ Code, Message string }

func (e *Error) Error() string { return e.Message }

func refuse(code, format string, args ...any) error {
	return &Error{code, fmt.Sprintf(format, args...)}
}

func damaged(format string, args ...any) error {
	return refuse(Damaged, "the handoff is damaged or unsafe: %s; have it sent again", fmt.Sprintf(format, args...))
}

func tooLarge(what string, limit int64) error {
	return refuse(TooLarge, "%s is past the limit of %d MiB; large commits go by `git push`, before the handoff is sent", what, limit>>20)
}

// said is what git said of a failure, without its progress meters and hints.
func said(err error) string {
	var exit *git.ExitError
	if !errors.As(err, &exit) || exit.Stderr == "" {
		return err.Error()
	}
	var lines []string
	for line := range strings.Lines(exit.Stderr) {
		if line = strings.TrimSpace(line); line != "" && !strings.Contains(line, "\r") && !strings.HasPrefix(line, "hint:") {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines[max(len(lines)-10, 0):], "\n  ")
}

const (
	// sentRefs holds parcels, on a remote and in a bundle.
	sentRefs = "refs/handoff/"
	// keptRefs holds the recorded commits of received handoffs.
	keptRefs = "refs/handoff-kept/"
	// maxRefBytes leaves room in a file name for git's ".lock".
	maxRefBytes = 250
)

// Escape spells an id so that it is valid as one part of a ref's name.
func Escape(id string) string {
	id = strings.NewReplacer("%", "%25", " ", "%20", "~", "%7E", "^", "%5E", "[", "%5B", "{", "%7B").Replace(id)
	if stem, ok := strings.CutSuffix(id, ".lock"); ok {
		return stem + "%2Elock"
	}
	return id
}

// Ref names the ref that a handoff is sent under.
func Ref(id string) string { return sentRefs + Escape(id) }

// idOf undoes [Ref].
func idOf(ref string) (string, bool) {
	id, err := url.PathUnescape(strings.TrimPrefix(ref, sentRefs))
	return id, err == nil && protocol.ValidID(id) && Ref(id) == ref
}
