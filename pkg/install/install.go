// Package install sets agent clients up for handoff, takes the set-up away
// again, and checks it. It places the Agent Skills, registers the MCP server
// and, on request, adds the hooks.
//
// Only handoff's own entries change, in the files that each client already
// reads. A run may be killed at any moment or race with another, and the next
// run finishes the job.
//
// Every error that it returns is a [*handoff.Error].
package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/protocol/codes"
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

	// skills lets a test replace the embedded skills.
	skills fs.FS
}

// Install sets clients up, or brings their set-up up to date. What it cannot do
// is left as it is and listed in [Result.Problems], and the rest goes ahead.
func Install(ctx context.Context, opts Options) (*Result, error) {
	j, err := newJob(opts)
	if err != nil {
		return nil, err
	}

	if len(opts.Clients) == 0 {
		j.clients = slices.DeleteFunc(j.clients, func(c client.Client) bool { return !isOnMachine(c, j.home) })
	}
	if len(j.clients) == 0 {
		return nil, newError(handoff.NotFound, codes.NoClient,
			errors.New("no agent client was found on this machine"),
			"name one with --client: "+clientChoices())
	}
	if j.Scope == User && builtByGoRun(j.Binary) {
		return nil, newError(handoff.Refused, codes.TemporaryBinary,
			fmt.Errorf("%s was built by `go run` and is about to vanish", j.Binary),
			"run `go install ./cmd/handoff`, then `handoff install`")
	}

	if err := j.run(ctx); err != nil {
		return nil, err
	}

	for i, c := range j.clients {
		j.result.Clients[i].Invoke = fmt.Sprintf(c.Skills.Invoke, "dbk-handoff")
		j.result.Clients[i].Notes = j.notes(c)
		if problem, ok := j.pluginProblem(c); ok {
			j.reportOnce(problem)
		}
	}
	return &j.result, nil
}

// Uninstall takes away what [Install] added, except what other clients still
// use. A file that nothing else has changed gets its original bytes back, and
// another's skill or server that Force displaced returns.
func Uninstall(ctx context.Context, opts Options) (*Result, error) {
	j, err := newJob(opts)
	if err != nil {
		return nil, err
	}

	j.uninstalling = true
	if err := j.run(ctx); err != nil {
		return nil, err
	}
	return &j.result, nil
}

// notes lists what a person must still know or do before a client is ready.
// The job must have run.
func (j *job) notes(c client.Client) []string {
	notes := []string{}
	if j.Scope == Project && lookPath(serverName) == "" {
		notes = append(notes, "The project's settings run `handoff`, which is not on your PATH; add its folder.")
	}
	if j.Scope == Project && c.ProjectNote != "" {
		notes = append(notes, c.ProjectNote)
	}
	if j.pathOf(c.MCP.Place) == "" {
		notes = append(notes, "It has no MCP settings for a project; --scope user registers the server.")
	}
	if j.Hooks && c.Hooks.Start == "" {
		notes = append(notes, "handoff has no hooks for it.")
	}
	if c.Hooks.Note != "" && (j.Hooks || j.changedHooksOf(c)) {
		notes = append(notes, c.Hooks.Note)
	}
	return notes
}

func (j *job) changedHooksOf(c client.Client) bool {
	return slices.ContainsFunc(j.result.Changes, func(change Change) bool {
		concernsItsHooks := slices.Contains(change.Parts, Hooks) && slices.Contains(change.Clients, c.Name)
		return concernsItsHooks && change.Action != Unchanged
	})
}
