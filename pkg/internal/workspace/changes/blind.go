package changes

import (
	"fmt"

	"github.com/handoff/handoff/pkg/internal/message"
)

// BlindSpot is a part of a workspace of which a handoff has no fingerprint. No command
// gives an all-clear that covers one.
type BlindSpot struct {
	// Path is a file or a folder, "." for the whole workspace, or a path outside it. It
	// is only ever shown.
	Path Path `json:"path"`
	// Why completes a sentence that starts with the path.
	Why string `json:"why"`
}

// String names the spot and says why, on one line.
func (b BlindSpot) String() string {
	const maxWhyLength = 300

	name := message.Code(string(b.Path))
	if b.Path == "." {
		name = "The workspace"
	}
	return name + " " + message.Line(b.Why, maxWhyLength)
}

// BlindSpots returns all of a state's, each path once: those that it lists, and the work and
// the key files that have no fingerprint.
func (s *State) BlindSpots() (spots []BlindSpot) {
	seen := map[Path]bool{}
	add := func(spot BlindSpot) {
		if !seen[spot.Path] {
			seen[spot.Path] = true
			spots = append(spots, spot)
		}
	}

	for _, spot := range s.Blind {
		add(spot)
	}
	for _, files := range [][]File{s.Work, s.KeyFiles} {
		for i := range files {
			if f := &files[i]; !f.Known() {
				add(BlindSpot{Path: f.Path, Why: f.WhyUnknown()})
			}
		}
	}
	return spots
}

// WhyUnknown says why content has no fingerprint, as the words that follow a file's name.
func (c Content) WhyUnknown() string {
	switch c.Kind {
	case Nested:
		return "is a submodule or nested repository whose changes are not covered"
	case Special:
		return "is not a file that can be read, or is named like git's own folder"
	}
	return fmt.Sprintf("is past the limit of %d MiB of hashing", MaxHashedBytes>>20)
}

// CoversWork reports whether the uncommitted work was looked for at all. It was not in a
// folder without any repository, nor where git failed.
func (s *State) CoversWork() bool { return s.Git != nil || len(s.Repos) > 0 }

// IsOfPlainFolder reports whether the workspace was no repository, and had members.
func (s *State) IsOfPlainFolder() bool { return s.Git == nil && len(s.Repos) > 0 }

// IsThorough reports whether the state is known to cover members, hidden edits and sparse
// checkouts. Those of release 0.1.0 do not.
func (s *State) IsThorough() bool { return s.Repos != nil }
