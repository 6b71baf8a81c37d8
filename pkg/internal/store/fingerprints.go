package store

import (
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/protocol"
)

const (
	fingerprintsEnding = ".fingerprints.json"
	// maxFingerprintsBytes is the limit of a state in a bundle too.
	maxFingerprintsBytes = 64 << 20
)

// FingerprintsName returns the name of the file that holds a snapshot's fingerprints on a branch.
func FingerprintsName(id string) string { return id + fingerprintsEnding }

// IsFingerprintsName reports whether [FingerprintsName] gives this name.
func IsFingerprintsName(name string) bool {
	id, ok := strings.CutSuffix(name, fingerprintsEnding)
	return ok && protocol.ValidID(id)
}

// ReadFingerprints returns the bytes of such a file, without following a link.
func (s *Folder) ReadFingerprints(name string) ([]byte, error) {
	return fsutil.ReadFile(s.root, name, maxFingerprintsBytes)
}
