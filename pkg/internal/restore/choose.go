package restore

import (
	"context"
	"slices"

	"github.com/handoff/handoff/pkg/internal/catalog"
	"github.com/handoff/handoff/pkg/internal/compare"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/keyfiles"
	"github.com/handoff/handoff/pkg/internal/problem"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/session"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// choice is what a restore is about.
type choice struct {
	files []work.File
	// blind are the blind spots among it, for which no restore can answer.
	blind []work.BlindSpot
}

// choose returns what the paths cover or, for no paths, the task's share.
func choose(
	ctx context.Context, s *session.Session, snap *catalog.Snapshot, state *work.State, paths []string,
) (choice, error) {
	if len(paths) == 0 {
		return chooseShare(ctx, s, snap, state)
	}

	var chosen choice
	isChosen := map[work.Path]bool{}
	spots := blindSpots(state)
	for _, path := range paths {
		files := keyfiles.Select(s.Location, state.Work, work.File.Name, path)
		for _, f := range files {
			isChosen[f.Path] = true
		}
		blind := spotsAt(keyfiles.Readings(s.Location, nil, path), spots, len(files) > 0)
		chosen.blind = append(chosen.blind, blind...)

		if len(files)+len(blind) == 0 {
			return chosen, problem.NotFound(codes.NotFound, "%s is not part of the saved work", prose.Code(path)).
				WithRemedy("`handoff restore --dry-run` lists what is missing")
		}
	}
	chosen.files = slices.DeleteFunc(slices.Clone(state.Work), func(f work.File) bool { return !isChosen[f.Path] })
	return chosen, nil
}

// spotsAt returns the blind spots that lie in a path, in any of its readings. If the path
// has no saved work, it also returns those that the path lies in.
func spotsAt(readings []string, spots []work.BlindSpot, hasWork bool) []work.BlindSpot {
	return slices.DeleteFunc(slices.Clone(spots), func(spot work.BlindSpot) bool {
		return !slices.ContainsFunc(readings, func(name string) bool {
			return git.Within(string(spot.Path), name) || (!hasWork && git.Within(name, string(spot.Path)))
		})
	})
}

// chooseShare returns what is the task's own, and warns if any other work is lost.
func chooseShare(ctx context.Context, s *session.Session, snap *catalog.Snapshot, state *work.State) (choice, error) {
	share := keyfiles.NewShare(snap.Meta.Only, state)
	files, outside := share.Split(state.Work)
	isOutside := func(spot work.BlindSpot) bool { return !share.Concerns(string(spot.Path)) }
	chosen := choice{files: files, blind: slices.DeleteFunc(blindSpots(state), isOutside)}
	if len(outside) == 0 {
		return chosen, nil
	}

	report, err := compare.Drift(ctx, s, snap, protocol.ParseOutline(snap.Body))
	if err != nil {
		return chosen, err
	}
	compare.WarnOfLostOutside(s, snap, report)
	return chosen, nil
}

func blindSpots(state *work.State) []work.BlindSpot {
	spots := state.BlindSpots()
	if !state.CoversWork() {
		const why = "had no repository that could be read, so none of its files was saved"
		spots = append(spots, work.BlindSpot{Path: ".", Why: why})
	}
	return spots
}
