package travel

import (
	"net/url"
	"strings"

	"github.com/handoff/handoff/protocol"
)

const (
	// sentRefs holds the commits of payloads, on a remote and in a bundle.
	sentRefs = "refs/handoff/"
	// keptRefs holds the recorded commits of received handoffs.
	keptRefs = "refs/handoff-kept/"
	// maxRefBytes bounds an escaped id. It leaves room in a file name for git's ".lock".
	maxRefBytes = 250
)

// Offer names a payload in a bundle or on a remote.
type Offer struct {
	// ID is the handoff's id.
	ID string
	// Commit is the id of the commit that holds the payload.
	Commit string
}

// Ref returns the ref that a handoff is sent under.
func Ref(id string) string { return sentRefs + escapeID(id) }

// keptRef returns the ref that keeps a received handoff's commits from git's garbage collection.
func keptRef(id string) string { return keptRefs + escapeID(id) }

// idOfRef undoes [Ref]. It reports false for a ref that Ref makes of no valid id.
func idOfRef(ref string) (string, bool) {
	id, err := url.PathUnescape(strings.TrimPrefix(ref, sentRefs))
	if err != nil {
		return "", false
	}
	return id, protocol.ValidID(id) && Ref(id) == ref
}

// escapeID percent-encodes what an id may hold and a ref's name may not.
func escapeID(id string) string {
	id = strings.NewReplacer(
		"%", "%25",
		" ", "%20",
		"~", "%7E",
		"^", "%5E",
		"[", "%5B",
		"{", "%7B",
	).Replace(id)

	if stem, ok := strings.CutSuffix(id, ".lock"); ok {
		return stem + "%2Elock"
	}
	return id
}
