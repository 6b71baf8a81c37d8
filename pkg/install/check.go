package install

import (
	"context"
	"fmt"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/protocol/codes"
)

// CheckOptions are the choices for [Check].
type CheckOptions struct {
	// Dir is a project whose own settings are checked too.
	Dir string
	// Binary is as in [Options].
	Binary string
}

// Check reports on every client in the user's scope, and in the project's where
// it is set up there. It changes nothing. It starts each registered server, but
// never a program whose path a project's settings name.
func Check(ctx context.Context, opts CheckOptions) (*Report, error) {
	return check(ctx, Options{Dir: opts.Dir, Binary: opts.Binary})
}

// check is [Check] with all the options, which lets a test replace the skills.
func check(ctx context.Context, opts Options) (*Report, error) {
	user, err := newJob(opts)
	if err != nil {
		return nil, err
	}
	user.receipts, err = readReceipts(user.stateDir)
	if err != nil {
		return nil, err
	}

	k := checker{
		user:   user,
		report: &Report{Problems: []Problem{}, Snippet: user.snippetForAnyClient()},
		probes: map[string]error{},
	}
	if canBeProject(opts.Dir, user.home) {
		project := *user
		project.Scope = Project
		k.project = &project
	}

	for _, c := range user.clients {
		k.checkClient(ctx, c)
	}
	return k.report, nil
}

// snippetForAnyClient returns our server's entry in the layout that most MCP clients read.
func (j *job) snippetForAnyClient() string {
	client := client.Client{MCP: client.MCP{Key: "mcpServers"}}
	return j.snippet(&place{uses: []use{{client: client, part: Server}}})
}

// checker builds a [Report].
type checker struct {
	// user and project find and read the places of each scope, and are never run.
	// project is nil if there is no project to check.
	user    *job
	project *job
	report  *Report
	// probes has the outcome for each program that was started, so none is started twice.
	probes map[string]error
}

// checkClient adds a client's status in the user's scope to the report, and then
// its status in the project's if it is set up there.
func (k *checker) checkClient(ctx context.Context, c client.Client) {
	var inProject Status
	setUpInProject := false
	if k.project != nil {
		inProject = k.checkScope(ctx, k.project, c)
		setUpInProject = inProject.isSetUp()
	}

	status := k.checkScope(ctx, k.user, c)
	k.report.Clients = append(k.report.Clients, status)
	if setUpInProject {
		k.report.Clients = append(k.report.Clients, inProject)
		return
	}

	plugin, err := k.user.enabledPlugin(c)
	hasPlugin := plugin != nil && err == nil
	if status.Found && !hasPlugin && (status.Skills == Missing || status.Server == Missing) {
		k.report.addProblem(c.Name, Problem{
			Code:     string(codes.NotInstalled),
			Severity: severityWarning,
			Message:  fmt.Sprintf("%s is not set up; run `%s`", c.Title, k.user.installCommand(c)),
		})
	}
}

// checkScope returns a client's status in the job's scope. It adds the problems
// there to the report, unless the client does not seem to be used in that scope.
func (k *checker) checkScope(ctx context.Context, j *job, c client.Client) Status {
	status := Status{Name: c.Name, Title: c.Title, Scope: j.Scope, Found: isOnMachine(c, j.home)}
	var problems []Problem
	for _, p := range j.places(c) {
		if p.isMarker() {
			if err := j.checkMarker(p, c); err != nil {
				problems = append(problems, newProblem(p, severityError, err))
			}
			continue
		}
		if problem, ok := j.hidingProblem(p, c); ok {
			k.report.addProblem(c.Name, problem)
		}
		for _, u := range p.uses {
			if u.isPassedOver {
				continue
			}
			part := k.checkPart(ctx, j, p, u)
			status.include(u.part, part)
			if u.part == Server && part.state != Current {
				status.Snippet = j.snippet(&place{path: p.path, uses: []use{u}})
			}
			if problem, ok := j.problemOf(p, c, part); ok {
				problems = append(problems, problem)
			}
		}
	}

	if problem, ok := j.pluginProblem(c); ok && status.isSetUp() {
		problems = append(problems, problem)
	}

	inUse := status.isSetUp() || (status.Found && j.Scope == User)
	if inUse {
		for _, problem := range problems {
			k.report.addProblem(c.Name, problem)
		}
	}
	return status
}

// partStatus is how one part of a client's set-up stands at one place.
type partStatus struct {
	state State
	// err says what is wrong with it, other than that it is missing or outdated.
	err error
	// starts and failsToStart are both false unless it is a server that was tried.
	starts       bool
	failsToStart bool
	// hides says that it keeps a client from reading the user's own settings.
	hides bool
}

// include merges one place's part into the status. Of several places for the
// skills or the server, the worst counts.
func (s *Status) include(name Part, part partStatus) {
	switch name {
	case Skill:
		s.Skills = worse(s.Skills, part.state)
	case Hooks:
		s.Hooks = part.state
	case Server:
		s.Server = worse(s.Server, part.state)
		s.Starts = part.starts
	}
}

// problemOf returns the problem with a part, if it has one. Only a part that
// cannot be read or started, or hides others, is an error; anything else is a warning.
func (j *job) problemOf(p *place, c client.Client, part partStatus) (Problem, bool) {
	err := part.err
	if err == nil && part.state == Outdated {
		err = placeErrorf(codes.Outdated,
			"%s is from another version or copy of handoff; run `%s`", p.path, j.installCommand(c))
	}
	if err == nil {
		return Problem{}, false
	}

	if part.state == Unreadable || part.failsToStart || part.hides {
		return newProblem(p, severityError, err), true
	}
	return newProblem(p, severityWarning, err), true
}

// installCommand returns the command that brings a client up to date in the job's scope.
func (j *job) installCommand(c client.Client) string {
	if j.Scope == Project {
		return "handoff install --scope project --client " + c.Name
	}
	return "handoff install --client " + c.Name
}

// forceRemedy returns the remedy for [skillInTheWay] and [foreignServer].
func (j *job) forceRemedy(c client.Client) string {
	return "`" + j.installCommand(c) + " --force` replaces"
}

func (k *checker) checkPart(ctx context.Context, j *job, p *place, u use) partStatus {
	if u.err != nil {
		return partStatus{state: Unreadable, err: u.err}
	}
	switch u.part {
	case Skill:
		return j.checkSkill(p, u.client)
	case Hooks:
		return j.checkHooks(p, u.client)
	default:
		return k.checkServer(ctx, j, p, u.client)
	}
}

func (j *job) checkSkill(p *place, c client.Client) partStatus {
	skill, err := j.compareSkill(p)
	if err != nil {
		return partStatus{state: Unreadable, err: err}
	}
	if skill.state == Edited || skill.state == Foreign {
		return partStatus{state: skill.state, err: skillInTheWay(p, skill.state, j.forceRemedy(c))}
	}
	return partStatus{state: skill.state}
}

// checkHooks takes hooks for outdated if an install would change them.
func (j *job) checkHooks(p *place, c client.Client) partStatus {
	file, err := readSettings(p)
	if err != nil {
		return partStatus{state: Unreadable, err: err}
	}
	if len(j.ourHooks(file.doc, c)) == 0 {
		return partStatus{state: Missing}
	}

	if err := j.addHooks(file.doc, c); err != nil {
		return partStatus{state: Unreadable, err: unusableSettings(p, err)}
	}
	if file.edited() {
		return partStatus{state: Outdated}
	}
	return partStatus{state: Current, err: checkStrictJSON(p, file)}
}

// checkServer reads a server's entry, and starts the server if it is ours.
func (k *checker) checkServer(ctx context.Context, j *job, p *place, c client.Client) partStatus {
	file, err := readSettings(p)
	if err != nil {
		return partStatus{state: Unreadable, err: err}
	}

	if err := j.checkBareServers(p, file.doc); err != nil {
		return partStatus{state: Outdated, hides: true, err: err}
	}

	state := j.serverState(file.doc, c)
	if state == Foreign {
		return partStatus{state: state, err: foreignServer(p, j.forceRemedy(c))}
	}
	// A project's settings may have come with a clone, so a path in them is never run.
	program, _ := j.serverProgram(file.doc, c)
	namesPathInProject := program != j.program() && j.Scope == Project
	if state == Missing || namesPathInProject {
		return partStatus{state: state}
	}

	if err := k.probeOnce(ctx, program); err != nil {
		return partStatus{state: state, failsToStart: true, err: j.serverDoesNotStart(p, c, err)}
	}
	return partStatus{state: state, starts: true, err: checkStrictJSON(p, file)}
}

func (k *checker) probeOnce(ctx context.Context, program string) error {
	if _, done := k.probes[program]; !done {
		k.probes[program] = probeServer(ctx, program)
	}
	return k.probes[program]
}

func (j *job) serverDoesNotStart(p *place, c client.Client, reason error) error {
	remedy := "run `" + j.installCommand(c) + "`"
	if j.Scope == Project {
		remedy = "put handoff on PATH"
	}
	return placeErrorf(codes.ServerDoesNotStart, "the server in %s does not start: %v; %s", p.path, reason, remedy)
}
