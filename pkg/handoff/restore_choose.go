package handoff

import (
	"context"
	"slices"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// choice is what a restore is about.
type choice struct {
	files []changes.File
	// blind are the blind spots among it, for which no restore can answer.
	blind []changes.BlindSpot
}

// choose returns what the paths cover or, for no paths, the task's share.
func choose(
	ctx context.Context, s *session, snap *store.Snapshot, state *changes.State, paths []string,
) (choice, error) {
	if len(paths) == 0 {
		return chooseShare(ctx, s, snap, state)
	}

	var chosen choice
	isChosen := map[changes.Path]bool{}
	spots := blindSpots(state)
	for _, path := range paths {
		files := workspace.Select(s.Location, state.Work, changes.File.Name, path)
		for _, f := range files {
			isChosen[f.Path] = true
		}
		blind := spotsAt(workspace.Readings(s.Location, nil, path), spots, len(files) > 0)
		chosen.blind = append(chosen.blind, blind...)

		if len(files)+len(blind) == 0 {
			return chosen, message.NotFound(codes.NotFound, "%s is not part of the saved work", message.Code(path)).
				WithRemedy("`handoff restore --dry-run` lists what is missing")
		}
	}
	chosen.files = slices.DeleteFunc(slices.Clone(state.Work), func(f changes.File) bool { return !isChosen[f.Path] })
	return chosen, nil
}

// spotsAt returns the blind spots that lie in a path, in any of its readings. If the path
// has no saved work, it also returns those that the path lies in.
func spotsAt(readings []string, spots []changes.BlindSpot, hasWork bool) []changes.BlindSpot {
	return slices.DeleteFunc(slices.Clone(spots), func(spot changes.BlindSpot) bool {
		return !slices.ContainsFunc(readings, func(name string) bool {
			return fsutil.Within(string(spot.Path), name) || (!hasWork && fsutil.Within(name, string(spot.Path)))
		})
	})
}

// chooseShare returns what is the task's own, and warns if any other work is lost.
func chooseShare(ctx context.Context, s *session, snap *store.Snapshot, state *changes.State) (choice, error) {
	share := workspace.NewShare(snap.Meta.Only, state)
	files, outside := share.Split(state.Work)
	isOutside := func(spot changes.BlindSpot) bool { return !share.Concerns(string(spot.Path)) }
	chosen := choice{files: files, blind: slices.DeleteFunc(blindSpots(state), isOutside)}
	if len(outside) == 0 {
		return chosen, nil
	}

	report, err := driftOf(ctx, s, snap, protocol.ParseOutline(snap.Body))
	if err != nil {
		return chosen, err
	}
	warnOfLostOutside(s, snap, report)
	return chosen, nil
}

func blindSpots(state *changes.State) []changes.BlindSpot {
	spots := state.BlindSpots()
	if !state.CoversWork() {
		const why = "had no repository that could be read, so none of its files was saved"
		spots = append(spots, changes.BlindSpot{Path: ".", Why: why})
	}
	return spots
}
