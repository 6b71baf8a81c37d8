// Package install sets agent clients up for handoff, takes the set-up away
// again, and checks it. It places the Agent Skills, registers the MCP server
// and, on request, adds the hooks.
//
// Only handoff's own entries change. A run may be killed at any moment or race
// with another: every file is then whole, and the next run finishes the job.
package install

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/agent"
	"github.com/handoff/handoff/skills"
)

// Scope says whose settings are meant.
type Scope string

// The scopes.
const (
	// User is the settings in the home folder, which name the binary by its path.
	User Scope = "user"
	// Project is the settings in a project, which hold nothing particular to
	// one machine and so can be committed.
	Project Scope = "project"
)

// Options are the choices for [Install] and [Uninstall].
type Options struct {
	// Clients holds names, aliases or "all". With none, Install takes the
	// clients found on this machine, and Uninstall takes all.
	Clients []string
	// Scope is [User] if empty.
	Scope Scope
	// Dir is the project's folder, which the scope [Project] needs.
	Dir string
	// Binary is the path of the handoff command; the default is this program.
	Binary string
	// Hooks makes Install add the hooks. Hooks that are already there are
	// updated, or removed by Uninstall, either way.
	Hooks bool
	// DryRun changes nothing, and fills in each [Change.Diff].
	DryRun bool
	// Force goes ahead where a [Problem] says that it would, and keeps a backup
	// of any skill or entry that it takes away.
	Force bool

	skills fs.FS // in place of the embedded ones
}

// Install sets clients up, or brings their set-up up to date. What it cannot do
// is left as it is and listed in [Result.Problems], and the rest goes ahead.
func Install(ctx context.Context, opts Options) (*Result, error) {
	j, err := newJob(opts)
	if err != nil {
		return nil, err
	}
	if len(opts.Clients) == 0 {
		j.clients = slices.DeleteFunc(j.clients, func(c agent.Client) bool { return !found(c, j.home) })
		if len(j.clients) == 0 {
			return nil, fail(handoff.NotFound, "no-client", "no agent client was found on this machine; name one with --client: %s", choices())
		}
	}
	if j.Scope == User && fleeting(j.Binary) {
		return nil, fail(handoff.Refused, "temporary-binary",
			"%s was built by `go run` and is about to vanish; run `go install ./cmd/handoff`, then `handoff install`", j.Binary)
	}
	if err := j.run(ctx, j.addSkill, j.addEntries); err != nil {
		return nil, err
	}
	for i, c := range j.clients {
		j.result.Clients[i].Invoke = fmt.Sprintf(c.Skills.Invoke, "dbk-handoff")
		j.result.Clients[i].Notes = j.notes(c)
	}
	return &j.result, nil
}

// Uninstall takes away what [Install] added, but for what other clients still
// use. A file that nothing else has changed gets its original bytes back, and
// what Force displaced returns.
func Uninstall(ctx context.Context, opts Options) (*Result, error) {
	j, err := newJob(opts)
	if err != nil {
		return nil, err
	}
	j.removing = true
	if err := j.run(ctx, j.removeSkill, j.removeEntries); err != nil {
		return nil, err
	}
	return &j.result, nil
}

// job is one run: it plans every step, records the plan, then carries it out.
type job struct {
	Options
	home, state string
	clients     []agent.Client
	removing    bool
	ledger      *ledger
	steps       []step
	result      Result
}

// step is one change to one place.
type step struct {
	place  *place
	change Change
	do     func() error
}

func newJob(opts Options) (_ *job, err error) {
	j := &job{Options: opts}
	j.Scope = cmp.Or(j.Scope, User)
	if j.Scope != User && j.Scope != Project {
		return nil, fail(handoff.Usage, "bad-scope", "there is no scope %q; use user or project", j.Scope)
	}
	if j.clients, err = pick(j.Clients); err != nil {
		return nil, err
	}
	if j.home, err = os.UserHomeDir(); err != nil {
		return nil, fmt.Errorf("find the home folder: %w", err)
	}
	if j.state, err = agent.StateDir(); err != nil {
		return nil, err
	}
	if j.Binary, err = binaryPath(j.Binary); err != nil {
		return nil, err
	}
	if j.Scope == Project && (j.Dir == "" || resolve(j.Dir) == resolve(j.home)) {
		return nil, fail(handoff.Usage, "no-project", "the project scope needs a project's folder, and the home folder is not one; run this in a project, or use --scope user")
	}
	if j.skills == nil {
		j.skills = skills.FS
	}
	j.result = Result{Scope: j.Scope, DryRun: j.DryRun, Changes: []Change{}, Problems: []Problem{}}
	return j, nil
}

// pick returns the named clients in the table's order, or all if none is named.
func pick(names []string) ([]agent.Client, error) {
	var wanted []string
	for _, name := range names {
		switch c, ok := agent.Lookup(name); {
		case ok:
			wanted = append(wanted, c.Name)
		case strings.EqualFold(name, "all"):
			wanted = append(wanted, agent.Names()...)
		default:
			return nil, fail(handoff.Usage, "unknown-client", "there is no client %q; use %s. `handoff doctor` prints the settings for any other MCP client", name, choices())
		}
	}
	return slices.DeleteFunc(agent.All(), func(c agent.Client) bool {
		return len(names) > 0 && !slices.Contains(wanted, c.Name)
	}), nil
}

// Clients lists the names of the clients that can be set up.
func Clients() []string { return agent.Names() }

func choices() string { return strings.Join(Clients(), ", ") + " or all" }

// run saves the receipts before the first change, so that they cover the state
// before and after each step, and drops one only after its place is restored.
func (j *job) run(ctx context.Context, planSkill, planFile func(*place) error) (err error) {
	if j.DryRun {
		j.ledger, err = readLedger(j.state)
	} else {
		j.ledger, err = openLedger(ctx, j.state)
	}
	if err != nil {
		return err
	}
	defer j.ledger.release()
	for _, c := range j.clients {
		j.result.Clients = append(j.result.Clients, Client{Name: c.Name, Title: c.Title, Notes: []string{}})
	}
	for _, p := range j.places(j.clients) {
		plan := planFile
		if p.skill != "" {
			plan = planSkill
		}
		j.report(p, plan(p))
	}
	if !j.DryRun {
		if err := j.ledger.begin(j.steps); err != nil {
			return err
		}
	}
	for _, s := range j.steps {
		if !j.DryRun && s.do != nil {
			if err := s.do(); err != nil {
				j.report(s.place, err)
				continue
			}
			if j.removing {
				delete(j.ledger.Receipts, s.place.real)
			}
		}
		j.result.Changes = append(j.result.Changes, s.change)
	}
	if j.DryRun {
		return nil
	}
	return j.ledger.finish()
}

// plan adds a step, which changes nothing if do is nil, and returns its change.
func (j *job) plan(p *place, action Action, do func() error) *Change {
	j.steps = append(j.steps, step{p, Change{Path: p.path, Action: action, Parts: p.parts(), Clients: p.clients()}, do})
	return &j.steps[len(j.steps)-1].change
}

// notes lists what a person must still know or do before a client is ready.
func (j *job) notes(c agent.Client) []string {
	notes := []string{}
	add := func(applies bool, note string) {
		if applies && note != "" {
			notes = append(notes, note)
		}
	}
	hooksChanged := slices.ContainsFunc(j.result.Changes, func(ch Change) bool {
		return ch.Action != Unchanged && slices.Contains(ch.Parts, Hooks) && slices.Contains(ch.Clients, c.Name)
	})
	add(j.Scope == Project && onPath(serverName) == "", "The project's settings run `handoff`, which is not on your PATH; add its folder.")
	add(j.Scope == Project, c.ProjectNote)
	add(j.locate(c.MCP.Place) == "", "It has no MCP settings for a project; --scope user registers the server.")
	add(j.Hooks && c.Hooks.Start == "", "handoff has no hooks for it.")
	add(j.Hooks || hooksChanged, c.Hooks.Note)
	return notes
}

func fail(kind handoff.ErrorKind, code, format string, args ...any) error {
	return &handoff.Error{Kind: kind, Code: code, Message: fmt.Sprintf(format, args...)}
}
