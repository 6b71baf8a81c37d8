// Package install sets agent clients up for handoff, takes the set-up away
// again, and checks it. It places the Agent Skills, registers the MCP server
// and adds the hooks.
//
// Only handoff's own entries change, in the files that each client already
// reads. A run may be killed at any moment or race with another, and the next
// run finishes the job.
//
// Each skill's folder and each settings file is a place, and each place gets one
// step, which is planned, recorded in the receipts and then applied (step.go).
//
// Every error that it returns is a [*handoff.Error].
package install

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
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
	// Binary is the path of the handoff command; the default is this program or, if that lies where it may
	// vanish, a copy of it that Install keeps beside its receipts.
	Binary string
	// Install adds the hooks. NoHooks makes it take them away and leave them out, also in later runs,
	// until one has Hooks or an Auto above 0.
	Hooks, NoHooks bool
	// Auto is the percentage of the context or the quota at which the hooks ask the agent for a handoff.
	// 0 turns that off, and nil leaves it as it is.
	Auto *int
	// DryRun changes nothing, and fills in each [Change.Diff].
	DryRun bool
	// Force goes ahead where a [Problem] says that it would, and keeps a backup
	// of any skill or entry that it takes away.
	Force bool

	// skills lets a test replace the embedded skills.
	skills fs.FS
}

// Clients lists the names of the clients that can be set up.
func Clients() []string { return client.Names() }

// Install sets clients up, or brings their set-up up to date. What it cannot do
// is left as it is and listed in [Result.Problems], and the rest goes ahead.
func Install(ctx context.Context, opts Options) (*Result, error) {
	s, err := newSetup(opts)
	if err != nil {
		return nil, err
	}

	if len(opts.Clients) == 0 {
		s.clients = slices.DeleteFunc(s.clients, func(c client.Client) bool { return !isOnMachine(c, s.home) })
	}
	if len(s.clients) == 0 {
		return nil, publicError(message.NotFound(codes.NoClient, "no agent client was found on this machine").
			WithRemedy("name one with --client: %s", clientChoices()))
	}

	result, err := s.run(ctx)
	if err != nil {
		return nil, err
	}
	for i, c := range s.clients {
		result.Clients[i].Invoke = fmt.Sprintf(c.Skills.Invoke, "dbk-handoff")
		result.Clients[i].Notes = s.notes(c, result.Changes)
		result.report(s.pluginProblems(c)...)
	}
	return result, nil
}

// Uninstall takes away what [Install] added, except what other clients still
// use. A file that nothing else has changed gets its original bytes back, and
// another's skill or server that Force displaced returns.
func Uninstall(ctx context.Context, opts Options) (*Result, error) {
	s, err := newSetup(opts)
	if err != nil {
		return nil, err
	}
	s.uninstalling = true
	return s.run(ctx)
}

// setup is handoff's set-up in one scope, as one call sees it.
type setup struct {
	// Options has its defaults filled in.
	Options
	home string
	// original is this program's path, if Binary is that of a copy of it.
	original     string
	clients      []client.Client
	uninstalling bool
	// getenv reads the variables that move the clients' folders.
	getenv   func(string) string
	receipts *receipts
}

// newSetup checks the options and fills in their defaults. It does not read the receipts yet.
func newSetup(opts Options) (*setup, error) {
	opts.Scope = cmp.Or(opts.Scope, User)
	if opts.Scope != User && opts.Scope != Project {
		return nil, publicError(message.Usage(codes.BadScope, "there is no scope %q", opts.Scope).
			WithRemedy("use user or project"))
	}
	if opts.Auto != nil && (*opts.Auto < 0 || *opts.Auto > 100) {
		return nil, publicError(message.Usage(codes.Usage, "%d is no percentage", *opts.Auto).
			WithRemedy("give --auto a number from 1 to 100, or 0 to turn it off"))
	}
	opts.Hooks = opts.Hooks || (opts.Auto != nil && *opts.Auto > 0)
	if opts.Hooks && opts.NoHooks {
		return nil, publicError(message.Usage(codes.Usage, "the hooks are both asked for and left out").
			WithRemedy("--auto needs them, so leave out --hooks=false"))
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
	stateDir, err := fsutil.StateDir()
	if err != nil {
		return nil, ioError("%w", err)
	}

	if opts.Scope == Project && !canBeProject(opts.Dir, home) {
		return nil, publicError(message.Usage(codes.NoProject,
			"the project scope needs a project's folder, and the home folder is not one").
			WithRemedy("run this in a project, or use --scope user"))
	}
	s := &setup{Options: opts, home: home, clients: clients, getenv: os.Getenv, receipts: newReceipts(stateDir)}
	if err := s.findBinary(); err != nil {
		return nil, ioError("%w", err)
	}
	return s, nil
}

// scopeKey is "user", or the project's folder.
func (s *setup) scopeKey() string {
	if s.Scope == Project {
		return resolve(s.Dir)
	}
	return string(User)
}

// rememberHooks notes in the receipts which clients are to have no hooks, and the percentage. A run that names
// no client also speaks for those that are not on this machine yet.
func (s *setup) rememberHooks() {
	named, _ := selectClients(s.Clients) // newSetup has checked them
	names := lists.Map(named, func(c client.Client) string { return c.Name })
	without := s.receipts.NoHooks[s.scopeKey()]
	if s.NoHooks {
		without = lists.AppendNew(without, names...)
	} else if s.Hooks || s.uninstalling {
		without = slices.DeleteFunc(without, func(name string) bool { return slices.Contains(names, name) })
	}

	if isForAll := len(names) == len(client.Names()); isForAll && s.uninstalling {
		delete(s.receipts.Auto, s.scopeKey())
	} else if isForAll && s.Auto != nil {
		s.receipts.Auto[s.scopeKey()] = *s.Auto
	}
	s.receipts.NoHooks[s.scopeKey()] = without
	if len(without) == 0 {
		delete(s.receipts.NoHooks, s.scopeKey())
	}
}

// canBeProject reports whether dir names a folder other than the home folder,
// where a project's settings would be mistaken for the user's.
func canBeProject(dir, home string) bool {
	return dir != "" && resolve(dir) != resolve(home)
}

// clientChoices lists what [Options.Clients] may hold, for a message.
func clientChoices() string { return strings.Join(Clients(), ", ") + " or all" }

// selectClients returns the named clients in the table's order, or all if none is named.
func selectClients(names []string) ([]client.Client, error) {
	all := len(names) == 0
	selected := map[string]bool{}
	for _, name := range names {
		if c, ok := client.Lookup(name); ok {
			selected[c.Name] = true
		} else if strings.EqualFold(name, "all") {
			all = true
		} else {
			return nil, publicError(message.Usage(codes.UnknownClient, "there is no client %q", name).
				WithRemedy("use %s. `handoff doctor` prints the settings for any other MCP client", clientChoices()))
		}
	}
	return slices.DeleteFunc(client.All(), func(c client.Client) bool { return !all && !selected[c.Name] }), nil
}

// isOnMachine reports whether a client has a folder or settings in the home
// folder, or a command on PATH. A folder that cannot be looked at counts, so that its error is shown.
func isOnMachine(c client.Client, home string) bool {
	guest, hasGuest := client.Lookup(c.Guest)
	dirTells := !hasGuest || !isOnMachine(guest, home)
	if (dirTells && !isAbsent(c.Dir.Path(home))) || !isAbsent(c.MCP.User.Path(home)) {
		return true
	}
	for _, ofEdition := range append(c.Skills.Beside, c.MCP.Older) {
		if ofEdition.Default != "" && !isAbsent(filepath.Dir(ofEdition.Path(home))) {
			return true
		}
	}
	return isOnPath(c.Command)
}

// notes lists what a person must still know or do, after these changes, before a client is ready.
func (s *setup) notes(c client.Client, changes []Change) []string {
	notes := []string{}
	if s.Scope == Project && message.OnPath() == "" {
		notes = append(notes, "The project's settings run `handoff`, which is not on your PATH; install it globally.")
	}
	if s.Scope == Project && c.ProjectNote != "" {
		notes = append(notes, c.ProjectNote)
	}
	if s.pathOf(c.MCP.Place) == "" {
		notes = append(notes, "It has no MCP settings for a project; --scope user registers the server.")
	}
	if s.Hooks && c.Hooks.Start == "" {
		notes = append(notes, "handoff has no hooks for it.")
	}
	notes = append(notes, s.autoNotes(c)...)

	changesItsHooks := func(change Change) bool {
		concernsItsHooks := slices.Contains(change.Parts, Hooks) && slices.Contains(change.Clients, c.Name)
		return concernsItsHooks && change.Action != Unchanged && change.Action != Removed
	}
	if c.Hooks.Note != "" && (s.Hooks || slices.ContainsFunc(changes, changesItsHooks)) {
		notes = append(notes, c.Hooks.Note)
	}
	return notes
}
