package transfer

import (
	"context"
	"path"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/render"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
)

// Whoever can read the repository can read a branch, and it may be merged. So its notes are copies that say
// nothing of the sender's machine, and nothing of an earlier conversation but what that passes on.

// branchNotes returns the store's files for the branch, and the handoff's own copy. A snapshot that the
// recorded commit has already is left as it is there.
func (s *Sending) branchNotes(ctx context.Context) (files []packedFile, own *protocol.Snapshot, err error) {
	var paths []string
	for _, snap := range s.chain {
		paths = append(paths, s.storePath(snap.ID+".md"))
	}
	committed, err := s.scratch.BlobsAt(ctx, s.payload.Base, paths)
	if err != nil {
		return nil, nil, err
	}

	for i, snap := range s.chain {
		meta, body := snap.Meta, snap.Body
		if i > 0 && isRecovered(snap) {
			meta.Title = ""
			body = render.PassedOn(protocol.ParseOutline(body))
		}
		meta.Workspace = protocol.SentWorkspace
		meta.Transcript = ""
		data, err := protocol.Marshal(meta, body)
		if err != nil {
			return nil, nil, err
		}
		s.payload.Snapshots[snap.ID] = []byte(s.withoutPaths(string(data)))
		if !store.SameText(committed[i], snap.Data) {
			files = append(files, s.storeFile(snap.ID+".md", s.payload.Snapshots[snap.ID]))
		}
	}

	// A tracked latest.md, as on a branch of release 0.2.0, would block every switch after the next handoff.
	files = append(files, packedFile{Path: s.storePath(protocol.LatestName)})
	if s.payload.State != nil {
		fingerprints, err := vault.FormatFingerprints(s.branchState())
		if err != nil {
			return nil, nil, err
		}
		files = append(files, s.storeFile(store.FingerprintsName(s.snap.ID), fingerprints))
	}
	own, err = protocol.Parse(s.payload.Snapshots[s.snap.ID])
	return files, own, err
}

func (s *Sending) storePath(name string) string { return s.fromTop(path.Join(protocol.StoreDir, name)) }

func (s *Sending) storeFile(name string, data []byte) packedFile {
	return packedFile{Path: s.storePath(name), Mode: git.Regular, Data: data}
}

// branchState returns the state as a clone of the branch sees it.
func (s *Sending) branchState() *changes.State {
	state := s.payload.State
	if s.carrier.member != "" {
		state = state.Within(s.carrier.member)
		for _, item := range s.leftBehind {
			if !fsutil.Within(item.Path, s.carrier.member) {
				spot := changes.BlindSpot{Path: changes.Path("../" + item.Path),
					Why: "had work that is not on this branch"}
				state.Blind = append(state.Blind, spot)
			}
		}
	}

	state.SentTo = s.options.Branch
	for i, spot := range state.Blind {
		state.Blind[i].Path = changes.Path(s.withoutPaths(string(spot.Path)))
		state.Blind[i].Why = s.withoutPaths(spot.Why)
	}
	for i, check := range state.Checks {
		state.Checks[i].Command = s.withoutPaths(check.Command)
		state.Checks[i].Summary = s.withoutPaths(check.Summary)
	}
	return state
}
