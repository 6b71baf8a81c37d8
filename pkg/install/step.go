package install

import (
	"context"
	"crypto/rand"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// step is the change to one place. Planning it fills it in and updates the
// receipts in memory, but writes nothing.
type step struct {
	*place
	// Change has no action if there is nothing to say of the place.
	Change
	// apply makes the change. It is nil if the place stays as it is.
	apply    func() error
	problems []Problem
}

// run plans a step for each place, and carries them out under the lock. A dry run
// takes no lock and writes nothing.
//
// The receipts are saved before the first change and cover the state both
// before and after each step, so a run that is killed can always be undone.
func (s *setup) run(ctx context.Context) (*Result, error) {
	if s.DryRun {
		if err := s.receipts.read(); err != nil {
			return nil, err
		}
		result, steps := s.plan()
		err := s.keepCopy(result)
		result.Changes = append(result.Changes, lists.Map(steps, func(step *step) Change { return step.Change })...)
		return result, err
	}

	if err := s.receipts.open(ctx); err != nil {
		return nil, err
	}
	defer s.receipts.unlock()

	result, steps := s.plan()
	if err := s.keepCopy(result); err != nil {
		return nil, err
	}
	if err := s.receipts.begin(steps); err != nil {
		return nil, err
	}
	for _, step := range steps {
		if step.apply != nil {
			if err := step.apply(); err != nil {
				result.report(step.failure(err))
				continue
			}
		}
		// A removal drops the place's receipt only now, so that the next run can try a failed one again.
		if step.Action == Removed || step.Action == Restored {
			step.forget()
		}
		result.Changes = append(result.Changes, step.Change)
	}
	lasting := fsutil.LastingCopy(s.receipts.dir)
	hadCopy := !isAbsent(lasting)
	if err := s.receipts.finish(); err != nil {
		return nil, err
	}
	if hadCopy && isAbsent(lasting) {
		result.Changes = append(result.Changes, programChange(lasting, Removed))
	}
	return result, nil
}

// plan returns the steps, and a result with no changes yet. A place that cannot be
// handled gets a problem and no step.
func (s *setup) plan() (result *Result, steps []*step) {
	result = &Result{Scope: s.Scope, DryRun: s.DryRun, Changes: []Change{}, Problems: []Problem{}}
	s.rememberHooks()
	for _, c := range s.clients {
		result.Clients = append(result.Clients, Client{Name: c.Name, Title: c.Title, Notes: []string{}})
		s.recordVariables(c)
	}

	for _, p := range s.places(s.clients...) {
		step := &step{place: p}
		err := step.plan()
		result.report(step.problems...)
		if err != nil {
			result.report(step.failure(err))
		} else if step.Action != "" {
			step.Path = p.path
			step.Clients = p.clients()
			for _, u := range p.uses {
				step.Parts = lists.AppendNew(step.Parts, u.part)
			}
			steps = append(steps, step)
		}
	}
	return result, steps
}

// plan decides what happens at the place. An install creates no place that would hide
// the user's settings, and takes one away that an earlier install created.
func (s *step) plan() error {
	isWanted := func(u use) bool { return !u.isUnwanted }
	switch leaving := s.setup.uninstalling || !slices.ContainsFunc(s.uses, isWanted); {
	case leaving && s.isMarker():
		return s.removeMarker()
	case leaving && s.isFolder():
		return s.removeSkill()
	case leaving:
		return s.removeSettings()
	case s.isMarker():
		return s.addMarker()
	}

	if u := lists.Find(s.uses, func(u use) bool { return u.err != nil }); u.err != nil {
		return u.err
	}
	h, err := s.findHiding()
	switch {
	case err != nil:
		return err
	case h != nil && h.owner == onlyOurs:
		return s.unhide(*h)
	case h != nil:
		s.problems = append(s.problems, s.problem(severityError, h.report("")))
	}

	if s.isFolder() {
		return s.addSkill()
	}
	return s.addSettings()
}

// failure describes the error of a step. For settings that could not be
// installed, the problem carries the text to paste by hand.
func (s *step) failure(err error) Problem {
	problem := s.problem(severityError, err)
	addsSettings := slices.ContainsFunc(s.uses, func(u use) bool {
		return !u.isFolder() && !u.isUnwanted && !u.updateOnly && !u.isMarker
	})
	if addsSettings && !s.setup.uninstalling {
		problem.Snippet = s.snippet()
	}
	return problem
}

// checkInsideProject refuses a project's place that a link leads out of the
// project, unless the run is forced. The link may have come with a clone.
func (s *step) checkInsideProject() error {
	below, isInside := fsutil.Inside(resolve(s.setup.Dir), s.realPath)
	if s.setup.Scope == User || s.setup.Force || (isInside && below != ".") {
		return nil
	}
	return message.Refused(codes.OutsideProject,
		"%s is left alone: a link leads from it out of the project, to %s; pass --force if that is meant",
		s.path, s.realPath)
}

// planBackup chooses an unused path to keep the place's content at.
func (s *step) planBackup() {
	const randomLength = 6
	minute := time.Now().Format("060102-1504")
	random := strings.ToLower(rand.Text()[:randomLength])
	s.Backup = filepath.Join(s.setup.receipts.pathOf(backupsName), minute+"-"+random+"-"+filepath.Base(s.realPath))
}

// removal returns the action that takes our part away: [Restored] if ours displaced another's.
func (s *step) removal() (Action, error) {
	displaced, err := fsutil.Exists(s.receipt().Backup)
	if displaced {
		return Restored, nil
	}
	return Removed, err
}

// keepIfShared plans to keep a place that clients outside this uninstall still
// use, and reports whether there are any. The receipt then stops naming the
// clients that are leaving.
func (s *step) keepIfShared() bool {
	r := s.receipt()
	var staying []string
	for _, c := range client.All() {
		// A clone comes with no receipts, so a client's own settings are evidence too.
		if !s.isUsedBy(c.Name) && (r.names(c) || s.isStillReadBy(c)) {
			staying = append(staying, c.Title)
		}
	}
	if len(staying) == 0 {
		return false
	}

	r.Clients = slices.DeleteFunc(r.Clients, s.isUsedBy)
	s.Change = Change{Action: Kept, Reason: "still used by " + strings.Join(staying, ", ")}
	return true
}

// isStillReadBy reports whether a client outside this uninstall reads the place and
// may be set up, going by a settings file of its own that the uninstall leaves alone.
func (s *step) isStillReadBy(c client.Client) bool {
	own := s.setup.places(c)
	if findPlace(own, s.realPath) == nil {
		return false
	}

	leaving := s.setup.places(s.setup.clients...)
	return slices.ContainsFunc(own, func(p *place) bool {
		installedForOthers := len(p.receipt().Clients) > 0 && !p.receipt().names(c)
		if p.isFolder() || p.isMarker() || installedForOthers || findPlace(leaving, p.realPath) != nil {
			return false
		}
		file, err := p.readSettings()
		if err != nil {
			return file.unlessUnrelated(err) != nil
		}
		return len(file.installedUses()) > 0
	})
}
