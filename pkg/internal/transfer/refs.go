package transfer

import (
	"net/url"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/protocol"
)

const (
	// sentRefs holds the commits of payloads, on a remote and in a bundle.
	sentRefs = "refs/handoff/"
	// maxRefBytes bounds an escaped id. It leaves room in a file name for git's ".lock".
	maxRefBytes = 250
)

// remoteOffer names a payload in a bundle or on a remote.
type remoteOffer struct {
	// ID is the handoff's id.
	ID string
	// Commit is the id of the commit that holds the payload.
	Commit string
}

// refOf returns the ref that a handoff is sent under.
func refOf(id string) string { return sentRefs + git.EscapeID(id) }

// idOfRef undoes [refOf]. It reports false for a ref that Ref makes of no valid id.
func idOfRef(ref string) (string, bool) {
	id, err := url.PathUnescape(strings.TrimPrefix(ref, sentRefs))
	if err != nil {
		return "", false
	}
	return id, protocol.ValidID(id) && refOf(id) == ref
}
