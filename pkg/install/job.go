package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/protocol/codes"
	"github.com/handoff/handoff/skills"
)

// job is one run in one scope. It plans a step for each place, saves the
// receipts for that plan, and then carries the steps out.
type job struct {
	// Options has its defaults filled in.
	Options
	home         string
	stateDir     string
	clients      []client.Client
	uninstalling bool
	// getenv reads the variables that move the clients' folders.
	getenv func(string) string

	receipts *receipts
	steps    []step
	result   Result
}

// step is the planned change to one place.
type step struct {
	place  *place
	change Change
	// apply makes the change. It is nil if the place stays as it is.
	apply func() error
}

// newJob checks the options and fills in their defaults. It reads no receipts.
func newJob(opts Options) (*job, error) {
	opts.Scope = cmp.Or(opts.Scope, User)
	if opts.Scope != User && opts.Scope != Project {
		return nil, newError(handoff.Usage, codes.BadScope,
			fmt.Errorf("there is no scope %q", opts.Scope), "use user or project")
	}
	if opts.skills == nil {
		opts.skills = skills.FS
	}

	clients, err := selectClients(opts.Clients)
	if err != nil {
		return nil, err
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, ioError("find the home folder: %w", err)
	}
	stateDir, err := client.StateDir()
	if err != nil {
		return nil, ioError("%w", err)
	}
	opts.Binary, err = binaryPath(opts.Binary)
	if err != nil {
		return nil, ioError("%w", err)
	}

	if opts.Scope == Project && !canBeProject(opts.Dir, home) {
		return nil, newError(handoff.Usage, codes.NoProject,
			errors.New("the project scope needs a project's folder, and the home folder is not one"),
			"run this in a project, or use --scope user")
	}

	result := Result{Scope: opts.Scope, DryRun: opts.DryRun, Changes: []Change{}, Problems: []Problem{}}
	return &job{Options: opts, home: home, stateDir: stateDir, clients: clients, getenv: os.Getenv, result: result}, nil
}

// canBeProject reports whether dir names a folder other than the home folder,
// where a project's settings would be mistaken for the user's.
func canBeProject(dir, home string) bool {
	return dir != "" && resolve(dir) != resolve(home)
}

// run carries the job out under the lock, and fills in its result.
//
// The receipts are saved before the first change and cover the state both
// before and after each step, so a run that is killed can always be undone.
func (j *job) run(ctx context.Context) error {
	for _, c := range j.clients {
		j.result.Clients = append(j.result.Clients, Client{Name: c.Name, Title: c.Title, Notes: []string{}})
	}

	if j.DryRun {
		return j.dryRun()
	}

	receipts, err := openReceipts(ctx, j.stateDir)
	if err != nil {
		return err
	}
	defer receipts.unlock()
	j.receipts = receipts

	if err := receipts.undoRewrite(); err != nil {
		return err
	}
	j.planSteps()
	if err := receipts.begin(j.steps); err != nil {
		return err
	}

	for _, s := range j.steps {
		if err := j.applyStep(s); err != nil {
			j.reportFailure(s.place, err)
			continue
		}
		j.result.Changes = append(j.result.Changes, s.change)
	}
	return receipts.finish()
}

// dryRun fills in the result from the plan alone. It takes no lock and writes nothing.
func (j *job) dryRun() error {
	receipts, err := readReceipts(j.stateDir)
	if err != nil {
		return err
	}
	j.receipts = receipts

	j.planSteps()
	for _, s := range j.steps {
		j.result.Changes = append(j.result.Changes, s.change)
	}
	return nil
}

// planSteps decides what happens at each place, and updates the receipts in
// memory to match. A place that cannot be handled gets a problem and no step.
func (j *job) planSteps() {
	j.recordVariables()
	for _, p := range j.places(j.clients...) {
		if err := j.planPlace(p); err != nil {
			j.reportFailure(p, err)
		}
	}
}

func (j *job) planPlace(p *place) error {
	switch {
	case p.isMarker():
		return j.planMarker(p)
	case !j.uninstalling:
		return j.planInstall(p)
	case p.isSkill():
		return j.planSkillRemoval(p)
	default:
		j.warnOfLastingHiding(p)
		return j.planSettingsRemoval(p)
	}
}

// addStep adds a step to the plan, and fills in the change's path, parts and
// clients from the place. apply is nil if the place stays as it is.
func (j *job) addStep(p *place, change Change, apply func() error) {
	change.Path = p.path
	change.Parts = p.parts()
	change.Clients = p.clients()
	j.steps = append(j.steps, step{place: p, change: change, apply: apply})
}

// applyStep carries a step out. A removal drops the place's receipt only
// after it has succeeded, so that the next run can try again.
func (j *job) applyStep(s step) error {
	if s.apply == nil {
		return nil
	}
	if err := s.apply(); err != nil {
		return err
	}
	if s.change.Action == Removed || s.change.Action == Restored {
		delete(j.receipts.ByPath, s.place.realPath)
	}
	return nil
}

// reportFailure lists an error as a problem. For settings that could not be
// installed, the problem carries the text to paste by hand.
func (j *job) reportFailure(p *place, err error) {
	problem := newProblem(p, severityError, err)
	addsSettings := !p.isSkill() && slices.ContainsFunc(p.uses, func(u use) bool {
		return !u.updateOnly && !u.isMarker
	})
	if addsSettings && !j.uninstalling {
		problem.Snippet = j.snippet(p)
	}
	j.result.Problems = append(j.result.Problems, problem)
}

// reportOnce lists a problem, unless one with its code and its message is listed.
func (j *job) reportOnce(problem Problem) {
	isSame := func(listed Problem) bool { return listed.Code == problem.Code && listed.Message == problem.Message }
	if !slices.ContainsFunc(j.result.Problems, isSame) {
		j.result.Problems = append(j.result.Problems, problem)
	}
}
