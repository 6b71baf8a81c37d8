package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// CheckOptions are the choices for [Check].
type CheckOptions struct {
	// Dir is a project whose own settings are checked too.
	Dir string
	// Binary is as in [Options].
	Binary string
}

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

// worse returns the worse of two states. Any state is worse than an empty one.
func worse(a, b State) State {
	order := []State{Current, Missing, Outdated, Edited, Foreign, Unreadable}
	if slices.Index(order, a) > slices.Index(order, b) {
		return a
	}
	return b
}

// Report is what [Check] found.
type Report struct {
	Clients  []Status  `json:"clients"`
	Problems []Problem `json:"problems"`
	// Snippet holds the settings for an MCP client that handoff does not know.
	Snippet string `json:"snippet"`
	// MayVanish says that the snippets name a binary in a place that someone clears up.
	MayVanish bool `json:"may_vanish"`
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
	// Snippet holds the server's entry as this client takes it, unless that is there and current.
	Snippet string `json:"snippet,omitempty"`
}

// isSetUp reports whether anything is installed for the client. It goes by the
// server where the client has a place for one, since most clients share their skills.
func (s Status) isSetUp() bool {
	if s.Server != "" {
		return s.Server != Missing
	}
	return s.Skills != Missing
}

// report lists the problems that a client has. If another client has the same
// one at the same place, it is listed once, with both.
func (r *Report) report(c client.Client, problems ...Problem) {
	for _, problem := range problems {
		i := slices.IndexFunc(r.Problems, func(listed Problem) bool {
			return problem.Path != "" && listed.Path == problem.Path && listed.Code == problem.Code
		})
		if i < 0 {
			i = len(r.Problems)
			r.Problems = append(r.Problems, problem)
		}
		r.Problems[i].Clients = lists.AppendNew(r.Problems[i].Clients, c.Name)
	}
}

// Check reports on every client in the user's scope, and in the project's where
// it is set up there. It changes nothing. It starts each registered server, but
// never a program whose path a project's settings name.
func Check(ctx context.Context, opts CheckOptions) (*Report, error) {
	return check(ctx, Options{Dir: opts.Dir, Binary: opts.Binary})
}

// check is [Check] with all the options, which lets a test replace the skills.
func check(ctx context.Context, opts Options) (*Report, error) {
	user, err := newSetup(opts)
	if err != nil {
		return nil, err
	}
	if err := user.receipts.read(); err != nil {
		return nil, err
	}
	mayVanish := user.original != "" && isAbsent(user.Binary) && !slices.Contains(user.receipts.Programs, user.Binary)
	if mayVanish {
		user.Binary = user.original // No snippet may name a copy that is yet to be made.
	}
	project := *user
	project.Scope = Project

	// Most MCP clients read this layout.
	usual := client.Client{MCP: client.MCP{Key: "mcpServers"}}
	anyClient := &place{setup: user, uses: []use{{client: usual, part: Server}}}
	report := &Report{Problems: []Problem{}, Snippet: anyClient.snippet(), MayVanish: mayVanish}
	k := checker{Report: report, probes: map[string]error{}}

	for _, c := range user.clients {
		inProject := Status{Skills: Missing}
		if canBeProject(opts.Dir, user.home) {
			inProject = k.checkScope(ctx, &project, c)
		}
		status := k.checkScope(ctx, user, c)
		k.Clients = append(k.Clients, status)
		if inProject.isSetUp() {
			k.Clients = append(k.Clients, inProject)
			continue
		}

		plugin, err := user.enabledPlugin(c)
		hasPlugin := plugin != nil && err == nil
		if status.Found && !hasPlugin && (status.Skills == Missing || status.Server == Missing) {
			text := fmt.Sprintf("%s is not set up; run `%s`", c.Title, user.installCommand(c))
			k.report(c, Problem{Code: string(codes.NotInstalled), Severity: severityWarning, Message: text})
		}
	}
	if user.original != "" && !user.copyIsCurrent() {
		text := message.Advicef("%s is gone, or is a copy of another version; run `handoff install`", user.Binary)
		k.Problems = append(k.Problems, Problem{
			Code: string(codes.Outdated), Severity: severityWarning, Message: text,
			Path: user.Binary, Clients: []string{},
		})
	}
	return k.Report, nil
}

// checker builds a [Report].
type checker struct {
	*Report
	// probes has the outcome for each program that was started, so none is started twice.
	probes map[string]error
}

// checkScope returns a client's status in one scope. It adds the problems there
// to the report, unless the client does not seem to be used in that scope.
func (k checker) checkScope(ctx context.Context, s *setup, c client.Client) Status {
	status := Status{Name: c.Name, Title: c.Title, Scope: s.Scope, Found: isOnMachine(c, s.home)}
	var problems []Problem
	for _, p := range s.places(c) {
		if p.isMarker() {
			if err := p.checkMarker(c); err != nil {
				problems = append(problems, p.problem(severityError, err))
			}
			continue
		}
		k.report(c, p.hidingProblems(c)...)
		for _, u := range p.uses {
			if !u.isPassedOver {
				part := k.checkPart(ctx, p, u)
				status.include(p, u, part)
				problems = append(problems, part.problems(p, c)...)
			}
		}
	}

	if status.isSetUp() {
		problems = append(problems, s.pluginProblems(c)...)
	}
	if status.isSetUp() || (status.Found && s.Scope == User) {
		k.report(c, problems...)
	}
	return status
}

// partStatus is how one part of a client's set-up stands at one place.
type partStatus struct {
	state State
	// err says what is wrong with it, other than that it is missing or outdated.
	err error
	// isBroken says that it does not start, or hides the user's own settings.
	isBroken bool
	// starts says that it is a server that was started and answered.
	starts bool
}

// include merges the part of one use into the status. Of several places for the
// skills or the server, the worst counts.
func (s *Status) include(p *place, u use, part partStatus) {
	switch u.part {
	case Skill:
		s.Skills = worse(s.Skills, part.state)
	case Hooks:
		if !u.isOverlay || part.state != Missing {
			s.Hooks = worse(s.Hooks, part.state)
		}
	case Server:
		s.Server = worse(s.Server, part.state)
		s.Starts = part.starts
		if part.state != Current {
			alone := &place{setup: p.setup, path: p.path, uses: []use{u}}
			s.Snippet = alone.snippet()
		}
	}
}

// problems returns the problem with a part, if it has one. Only a part that is
// broken or cannot be read is an error.
func (part partStatus) problems(p *place, c client.Client) []Problem {
	switch {
	case part.isBroken || part.state == Unreadable:
		return []Problem{p.problem(severityError, part.err)}
	case part.err != nil:
		return []Problem{p.problem(severityWarning, part.err)}
	case part.state == Edited || part.state == Foreign:
		remedy := "`" + p.setup.installCommand(c) + " --force` replaces"
		return []Problem{p.problem(severityWarning, p.inTheWay(part.state, remedy))}
	case part.state == Outdated:
		return []Problem{p.problem(severityWarning, message.Refused(codes.Outdated,
			"%s is from another version or copy of handoff; run `%s`", p.path, p.setup.installCommand(c)))}
	default:
		return nil
	}
}

// checkPart takes hooks for outdated if an install would change them.
func (k checker) checkPart(ctx context.Context, p *place, u use) partStatus {
	if u.err != nil {
		return partStatus{state: Unreadable, err: u.err}
	}
	if u.isFolder() {
		skill, err := p.compareSkill()
		return partStatus{state: cmp.Or(skill.state, Unreadable), err: err}
	}

	file, err := p.readSettings()
	switch {
	case err != nil:
		return partStatus{state: Unreadable, err: err}
	case u.part == Server:
		return k.checkServer(ctx, file, u.client)
	case !file.entries(u).isInstalled():
		return partStatus{state: Missing}
	}

	if err := file.add(u); err != nil {
		return partStatus{state: Unreadable, err: err}
	}
	if file.edited() {
		return partStatus{state: Outdated}
	}
	return partStatus{state: Current, err: file.checkStrictJSON()}
}

// checkServer reads a server's entry, and starts the server if it is ours.
func (k checker) checkServer(ctx context.Context, file settingsFile, c client.Client) partStatus {
	if reader, ok := file.bareReader(); ok && file.doc.Has(reader.client.MCP.Key) {
		return partStatus{state: Outdated, isBroken: true, err: message.Refused(codes.SettingsHidden,
			"handoff's table %q in %s hides the other servers there from %s; run `%s`",
			reader.client.MCP.Key, file.path, reader.client.Title, file.setup.installCommand(reader.client))}
	}

	// A project's settings may have come with a clone, so a path in them is never run.
	state := file.server(c).state()
	command := file.server(c).ourCommand()
	inProject := file.setup.Scope == Project
	if command == "" || (inProject && command != serverName) {
		return partStatus{state: state}
	}

	if command == serverName && message.OnPath() == "" {
		k.probes[command] = errors.New("it is not on PATH")
	} else if _, done := k.probes[command]; !done {
		k.probes[command] = probeServer(ctx, command)
	}
	if k.probes[command] == nil {
		return partStatus{state: state, starts: true, err: file.checkStrictJSON()}
	}

	remedy := "run `" + file.setup.installCommand(c) + "`"
	if inProject {
		remedy = "put handoff on PATH, as a global install does"
	}
	return partStatus{state: state, isBroken: true, err: message.Refused(codes.ServerDoesNotStart,
		"the server in %s does not start: %v; %s", file.path, k.probes[command], remedy)}
}

// installCommand returns the command that brings a client up to date.
func (s *setup) installCommand(c client.Client) string {
	if s.Scope == Project {
		return message.Program() + " install --scope project --client " + c.Name
	}
	return message.Program() + " install --client " + c.Name
}

// pluginProblems warns if a client that is set up also has handoff's plugin, or if the settings
// that would say so cannot be read.
func (s *setup) pluginProblems(c client.Client) []Problem {
	p, err := s.enabledPlugin(c)
	if p == nil {
		return nil
	}
	if err == nil {
		err = message.Refused(codes.PluginDuplicate,
			"%s also has handoff's plugin, so each skill and tool appears twice", c.Title).
			WithRemedy("disable the plugin, or run `handoff uninstall --scope %s --client %s`", s.Scope, c.Name)
	}
	return []Problem{p.problem(severityWarning, err)}
}

// enabledPlugin returns the settings, the user's or the scope's, that enable handoff's plugin for a
// client, or nil. With an error, it returns those that may do so and cannot be read.
func (s *setup) enabledPlugin(c client.Client) (*place, error) {
	if c.Plugins == (client.Place{}) {
		return nil, nil
	}
	for _, path := range lists.AppendNew([]string{s.pathOf(c.Plugins)}, c.Plugins.User.Path(s.home)) {
		file, err := s.placeAt(path, c).readSettings()
		if err != nil {
			if file.unlessUnrelated(err) != nil {
				return file.place, err
			}
			continue
		}
		for name, enabled := range file.doc.Table("enabledPlugins") {
			if strings.HasPrefix(name, serverName+"@") && enabled == true {
				return file.place, nil
			}
		}
	}
	return nil, nil
}
