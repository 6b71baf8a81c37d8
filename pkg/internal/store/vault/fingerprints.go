package vault

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
)

// fingerprintsVersion is the format that this release reads and writes.
const fingerprintsVersion = 1

// fingerprintsFile is what stands in for the records on a branch. Its JSON is a stored format.
type fingerprintsFile struct {
	Version int             `json:"handoff_fingerprints"`
	State   json.RawMessage `json:"state"`
}

// FormatFingerprints returns the file for a state.
func FormatFingerprints(state *changes.State) ([]byte, error) {
	data, err := json.Marshal(state)
	if err != nil {
		return nil, err
	}
	data, err = json.Marshal(fingerprintsFile{Version: fingerprintsVersion, State: data})
	return append(data, '\n'), err
}

// ParseFingerprints reads such a file, which is not trusted. No content of the state counts as saved.
func ParseFingerprints(data []byte) (*changes.State, error) {
	var file fingerprintsFile
	if err := json.Unmarshal([]byte(protocol.Decode(data)), &file); err != nil {
		return nil, err
	}
	switch {
	case file.Version > fingerprintsVersion:
		return nil, fmt.Errorf("a newer handoff wrote it (format %d), so upgrade handoff", file.Version)
	case file.Version < fingerprintsVersion:
		return nil, errors.New("handoff_fingerprints is missing")
	}

	state, err := ParseState(file.State)
	if err != nil {
		return nil, err
	}
	for _, content := range state.Contents() {
		content.Saved = false
	}
	return state, nil
}
