package install

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/handoff/handoff/pkg/internal/agent"
)

// State is how one part of a client's set-up stands.
type State string

// The states, from the best to the worst.
const (
	Current    State = "current"
	Missing    State = "missing"
	Outdated   State = "outdated"   // ours, from another version or binary
	Edited     State = "edited"     // ours, and changed by the user
	Foreign    State = "foreign"    // something else has our name
	Unreadable State = "unreadable" // the settings cannot be parsed or read
)

func worse(a, b State) State {
	order := []State{Current, Missing, Outdated, Edited, Foreign, Unreadable}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}

// Report is what [Check] found.
type Report struct {
	Clients  []Status  `json:"clients"`
	Problems []Problem `json:"problems"`
	// Snippet holds the settings for an MCP client that handoff does not know.
	Snippet string `json:"snippet"`
}

// OK reports whether nothing is broken. A client that is not set up is not broken.
func (r *Report) OK() bool { return noErrors(r.Problems) }

// Status is one client's set-up in one scope. A part is empty if the client has
// no place for it there.
type Status struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	Scope Scope  `json:"scope"`
	// Found says that the client shows on this machine.
	Found  bool  `json:"found"`
	Skills State `json:"skills"`
	Server State `json:"server,omitempty"`
	Hooks  State `json:"hooks,omitempty"`
	// Starts says that the registered server was started and answered.
	Starts bool `json:"starts"`
}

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

func check(ctx context.Context, opts Options) (*Report, error) {
	user, err := newJob(opts)
	if err != nil {
		return nil, err
	}
	if user.ledger, err = readLedger(user.state); err != nil {
		return nil, err
	}
	project := *user
	project.Scope = Project
	other := agent.Client{MCP: agent.MCP{Key: "mcpServers"}}
	k := checker{probed: map[string]error{}}
	k.Problems, k.Snippet = []Problem{}, user.snippet(&place{uses: []use{{client: other, part: Server}}})
	for _, c := range user.clients {
		var local []Status
		if opts.Dir != "" && resolve(opts.Dir) != resolve(user.home) {
			if s := k.client(ctx, &project, c); s.setUp() {
				local = append(local, s)
			}
		}
		s := k.client(ctx, user, c)
		if s.Found && local == nil && (s.Skills == Missing || s.Server == Missing) {
			k.add(c, Problem{
				Code: "not-installed", Severity: severityWarning,
				Message: fmt.Sprintf("%s is not set up; run `%s`", c.Title, user.fix(c)),
			})
		}
		k.Clients = append(append(k.Clients, s), local...)
	}
	return &k.Report, nil
}

// setUp ignores the skills where it can, since most clients share theirs.
func (s Status) setUp() bool { return cmp.Or(s.Server, s.Skills) != Missing }

type checker struct {
	Report
	probed map[string]error
}

// add lists a problem once, with all the clients that have it.
func (k *checker) add(c agent.Client, p Problem) {
	i := slices.IndexFunc(k.Problems, func(q Problem) bool { return p.Path != "" && q.Path == p.Path && q.Code == p.Code })
	if i < 0 {
		i, k.Problems = len(k.Problems), append(k.Problems, p)
	}
	k.Problems[i].Clients = withNew(k.Problems[i].Clients, c.Name)
}

// fix returns the command that brings a client up to date.
func (j *job) fix(c agent.Client) string {
	if j.Scope == Project {
		return "handoff install --scope project --client " + c.Name
	}
	return "handoff install --client " + c.Name
}

func (k *checker) client(ctx context.Context, j *job, c agent.Client) Status {
	s := Status{Name: c.Name, Title: c.Title, Scope: j.Scope, Found: found(c, j.home)}
	var problems []Problem
	note := func(p *place, state State, err error) {
		if state == Outdated && err == nil {
			err = blocked("outdated", "%s is from another version or copy of handoff; run `%s`", p.path, j.fix(c))
		}
		if err != nil {
			problem := problemAt(p, err)
			if problem.Code != "server-does-not-start" && state != Unreadable {
				problem.Severity = severityWarning
			}
			problems = append(problems, problem)
		}
	}
	for _, p := range j.places([]agent.Client{c}) {
		for _, u := range p.uses {
			switch {
			case u.part == Skill:
				state, err := j.checkSkill(p, c)
				s.Skills = worse(cmp.Or(s.Skills, state), state)
				note(p, state, err)
			case u.part == Hooks:
				state, err := j.checkHooks(p, c)
				s.Hooks = state
				note(p, state, err)
			case u.wanted:
				state, starts, err := k.checkServer(ctx, j, p, c)
				s.Server, s.Starts = worse(cmp.Or(s.Server, state), state), starts
				note(p, state, err)
			}
		}
	}
	if s.setUp() || s.Found && j.Scope == User {
		for _, problem := range problems {
			k.add(c, problem)
		}
	}
	return s
}

func (j *job) checkSkill(p *place, c agent.Client) (State, error) {
	s, err := j.inspectSkill(p)
	switch {
	case err != nil:
		return Unreadable, err
	case s.state == Edited, s.state == Foreign:
		return s.state, s.inTheWay(p, "`"+j.fix(c)+" --force` replaces")
	}
	return s.state, nil
}

func (j *job) checkHooks(p *place, c agent.Client) (State, error) {
	f, err := readSettings(p)
	switch {
	case err != nil:
		return Unreadable, err
	case len(j.ourHooks(f.doc, c)) == 0:
		return Missing, nil
	}
	if err := j.addHooks(f.doc, c); err != nil {
		return Unreadable, unusable(p, err)
	} else if !bytes.Equal(f.doc.Bytes(), f.data) {
		return Outdated, nil
	}
	return Current, commented(f, p)
}

func (k *checker) checkServer(ctx context.Context, j *job, p *place, c agent.Client) (state State, starts bool, err error) {
	f, err := readSettings(p)
	if err != nil {
		return Unreadable, false, err
	}
	state = j.serverState(f.doc, c)
	switch {
	case state == Foreign:
		return state, false, foreignServer(p, "`"+j.fix(c)+" --force` replaces")
	case state == Missing, state == Outdated && j.Scope == Project:
		return state, false, nil
	}
	program := j.serverArgv(f.doc, c)[0]
	if _, done := k.probed[program]; !done {
		k.probed[program] = probe(ctx, program)
	}
	if err := k.probed[program]; err != nil {
		remedy := "run `" + j.fix(c) + "`"
		if j.Scope == Project {
			remedy = "put handoff on PATH"
		}
		return state, false, blocked("server-does-not-start", "the server in %s does not start: %v; %s", p.path, err, remedy)
	}
	return state, true, commented(f, p)
}
