// Package handoff moves a coding task from one AI agent to the next.
//
// [Open] finds a workspace. [Workspace.Write] saves a snapshot with the
// uncommitted work that it describes, [Workspace.Pickup] delivers it with all
// that has changed since, and [Workspace.Restore] brings lost work back.
//
// Many methods take a ref, which is, in this order: "latest", an exact id, a path,
// a task (its live snapshot), or the unique start of an id. The empty ref is the
// live task that best fits the current branch and folder.
//
// Problems that do not stop a call are in its result's Warnings; the others are
// an [*Error]. A call whose context has ended fails, and changes nothing more
// than a killed process would. Text from a snapshot is returned as it is, so filter control
// characters before you print it to a terminal.
//
// A Workspace holds no open files and may be used concurrently, also with other
// processes.
package handoff

import (
	"context"
	"errors"
	"time"

	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Workspace is a project folder, which may or may not have a store yet.
type Workspace struct {
	location workspace.Location
	// engine is the git engine's name.
	engine string
	// clock is nil for the system's. It is no function, as that would keep a Workspace from being compared.
	clock Clock
}

// Clock tells the time.
type Clock interface {
	Now() time.Time
}

// OpenOptions say how to find a workspace.
type OpenOptions struct {
	// Dir stands in for the current folder.
	Dir string
	// Project is a folder to act as if started in, or the slug of the
	// workspace that would be found without it.
	Project string
	// Confined is for servers, whose callers are not at the keyboard. Open then
	// refuses to fall back on the home folder or the file system's root, and a
	// ref may be a path only if it leads into a store.
	Confined bool
	// Clock dates new snapshots and pickups, and tells their age. Nil is the system's.
	Clock Clock
}

// Open finds the workspace: from Project if it is given, else the folder in
// HANDOFF_PROJECT_ROOT or PASSOFF_PROJECT_ROOT, else the nearest folder upward
// that holds .git or a store, else the current one. It creates nothing.
func Open(opts OpenOptions) (*Workspace, error) {
	location, err := workspace.Find(workspace.Search{Dir: opts.Dir, Project: opts.Project, Confined: opts.Confined})
	if err != nil {
		return nil, publicError(context.Background(), err)
	}
	return newWorkspace(location, opts.Clock)
}

// ClientOptions are the clues to the workspace that a client means in a call to a server.
type ClientOptions struct {
	// Project is what the call names: a folder, or the slug of the workspace that
	// would be found without it.
	Project string
	// Default is the folder that the server was told to use.
	Default string
	// OpenFolders, if not nil, asks the client which folders it has open. It is called
	// only if the answer is needed, and its error is returned as it is.
	OpenFolders func() ([]string, error)
	// OtherFolders count only if the server was not started in a project.
	OtherFolders []string
}

// OpenForClient is [Open] for a server, which may outlive many projects. It takes the
// first of: an absolute Project, Default, the folder in HANDOFF_PROJECT_ROOT or
// PASSOFF_PROJECT_ROOT, the OpenFolders, those that the client names in the environment,
// the current folder, and the OtherFolders. Among several projects it never guesses. The
// workspace is confined, as with OpenOptions.Confined.
func OpenForClient(opts ClientOptions) (*Workspace, error) {
	query := workspace.ClientSearch(opts)
	if opts.OpenFolders != nil {
		query.OpenFolders = func() ([]string, error) {
			folders, err := opts.OpenFolders()
			return folders, fromCallback(err)
		}
	}

	location, err := workspace.FindForClient(query)
	if err != nil {
		return nil, publicError(context.Background(), err)
	}
	return newWorkspace(location, nil)
}

func newWorkspace(location workspace.Location, clock Clock) (*Workspace, error) {
	engine, err := git.Engine()
	if err != nil {
		return nil, newError(message.Usage(codes.BadEnvironment, "%w", err))
	}
	return &Workspace{location: location, engine: engine, clock: clock}, nil
}

func (w *Workspace) now() time.Time {
	if w.clock == nil {
		return time.Now()
	}
	return w.clock.Now()
}

// Root is the workspace's absolute path, with links resolved.
func (w *Workspace) Root() string { return w.location.Root }

// Slug is a short name for the workspace: its folder's name and a hash of its path.
func (w *Workspace) Slug() string { return w.location.Slug() }

// Path makes a path absolute, taking a relative one from the folder that the
// workspace was opened in, and "~/" from the home folder.
func (w *Workspace) Path(path string) string { return w.location.Abs(path) }

// orEmpty returns an empty list for nil, so that JSON has [] and not null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// Version is the release of this module, and of the handoff command.
const Version = "0.3.0"

// Advicef is [fmt.Sprintf] for a front end's own advice. Where the handoff command is not on PATH, it puts its
// path in each command that the format suggests in backquotes, as the library does.
func Advicef(format string, args ...any) string { return message.Advicef(format, args...) }

// Info describes a workspace and its store.
type Info struct {
	Workspace string `json:"workspace"`
	Slug      string `json:"slug"`
	Store     string `json:"store"`
	// GitEngine is "system" or "embedded".
	GitEngine string `json:"git_engine"`
	// Vault is where the records go; it is empty without a repository.
	Vault string `json:"vault"`
	// Open, Loaded and Archived count the handoffs by status.
	Open         int                `json:"open"`
	Loaded       int                `json:"loaded"`
	Archived     int                `json:"archived"`
	RecordsBytes int64              `json:"records_bytes"`
	Warnings     []protocol.Finding `json:"warnings"`
}

// Info looks the workspace over. Trouble with git, the store's files or the
// records is in the warnings, each with its remedy.
func (w *Workspace) Info(ctx context.Context) (*Info, error) {
	return run(ctx, w, purpose{ReadOnly: true}, func(s *session) (*Info, error) {
		entries, err := s.Store.Select(store.Filter{})
		if err != nil {
			return nil, err
		}
		counts := map[store.Status]int{}
		for _, e := range entries {
			counts[s.Store.Records.Status(e.ID)]++
		}

		s.Store.Tasks.WarnIfRecordsLarge()
		if rows, _, _ := s.unimported(ctx, logs.PassoffPath()); len(rows) > 0 {
			s.Warnings.Add(codes.ImportWaiting, "Passoff has %s of this project that can be imported",
				message.Count(len(rows), "handoff")).
				WithRemedy("run `handoff import --from passoff`")
		}
		if _, err := s.Checkout.Status(ctx); err != nil && !errors.Is(err, git.ErrNoRepository) {
			s.Warnings.Add(codes.GitUnavailable, "%v", err)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		return &Info{
			Workspace:    w.Root(),
			Slug:         w.Slug(),
			Store:        w.location.StoreDir(),
			GitEngine:    w.engine,
			Vault:        s.Store.Records.Vault,
			Open:         counts[store.StatusOpen],
			Loaded:       counts[store.StatusLoaded],
			Archived:     counts[store.StatusArchived],
			RecordsBytes: s.Store.Records.Size(),
			Warnings:     s.AllWarnings(),
		}, nil
	})
}
