package handoff

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/transfer"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// purpose says what a call needs of its workspace.
type purpose struct {
	// Ref is the REF that the call is about, if any. A path into a store brings its own workspace.
	Ref string
	// Loads has the snapshot loaded that Ref stands for, with warnings that say why it was taken, unless
	// Quiet leaves those to the call. OneTask refuses the empty Ref unless exactly one task fits.
	Loads, Quiet, OneTask bool
	// Enclosing is for a call that only reads, or restores. Inside a member that has no live handoff of its
	// own, it turns to the workspace around that, unless Ref names something here.
	Enclosing bool
	// ReadOnly is for a call that promises to write nothing, not even the index.
	ReadOnly bool
	// Status starts git's status at once, as the call will ask for it.
	Status bool
}

// call is one operation, with each workspace that it has had to open.
type call struct {
	purpose
	origin   *Workspace
	sessions []*session
	// settling says that another worktree is being settled, which must not settle this one in turn.
	settling bool
}

// session is a workspace that is open for a call.
type session struct {
	// Site has the workspace's location, its checkout, its store and the call's warnings.
	transfer.Site
	call *call

	// Ref is the call's REF as this workspace knows it, and Snapshot what was loaded for it.
	Ref      string
	Snapshot *store.Snapshot
	// CalledFrom is the worktree that the caller is in, if the REF has led from there to this one.
	CalledFrom string
}

// run is the frame of an operation. It opens the workspace, calls do, closes all that was opened, and makes
// the error public. A result that comes with an error is passed on.
func run[T any](ctx context.Context, w *Workspace, p purpose, do func(*session) (T, error)) (result T, err error) {
	s, err := w.open(ctx, p)
	if err == nil {
		defer s.call.close()
		result, err = do(s)
	}
	return result, publicError(ctx, err)
}

// open is how every call opens its workspace. It fails if ctx has ended. The caller closes its call.
func (w *Workspace) open(ctx context.Context, p purpose) (*session, error) {
	c := &call{purpose: p, origin: w}
	s, err := c.follow(ctx, w.location, p.Ref)
	if err == nil && p.Loads && s.Checkout.IsOtherWorktreeThan(ctx, w.Root()) {
		s, err = c.chooseWorktree(ctx, s)
	}
	if err != nil {
		c.close()
		return nil, err
	}

	if p.Loads && !p.Quiet {
		s.Warnings.Include(s.Snapshot.Notices.List()...)
		s.Store.Tasks.WarnOfChoice(ctx, s.Snapshot)
	}
	return s, nil
}

// follow opens the workspace that a REF belongs to, and that its snapshot's paths count from.
func (c *call) follow(ctx context.Context, location workspace.Location, given string) (*session, error) {
	root, ref, err := locate(location, given)
	if err != nil {
		return nil, err
	}
	s, err := c.openAt(ctx, root)
	if err != nil {
		return nil, err
	}
	if c.Status {
		s.Checkout.PrefetchSurvey(ctx)
	}

	err = s.load(ctx, ref)
	namesSomething := ref != given || (err == nil && ref != "" && ref != store.LatestRef)
	if c.Enclosing && !namesSomething {
		if outer := s.enclosing(ctx); outer != nil {
			s = outer
			err = s.load(ctx, ref)
		}
	}
	if err != nil || !c.Loads {
		return s, err
	}

	if root, err = s.rootOf(s.Snapshot); err != nil || root == s.Location.Root {
		return s, err
	}
	return c.follow(ctx, location.At(root), s.Snapshot.ID)
}

// locate turns a path into a store into that store's workspace, whatever the snapshot's workspace field
// says, and the id that it names. Any other REF stays as it is.
func locate(location workspace.Location, given string) (root, ref string, err error) {
	path := location.Abs(given)
	root, inStore := workspace.RootOf(filepath.Dir(path))
	if !inStore || !strings.HasSuffix(given, ".md") {
		return location.Root, given, nil
	}
	ref = given
	if id := store.IDOf(path); protocol.ValidID(id) || id == store.LatestRef {
		ref = id
	}

	if root, err := workspace.RealDir(root); err == nil {
		return root, ref, nil
	}
	if ref == store.LatestRef {
		return "", "", message.NotFound(codes.NotFound, "%s does not exist", path).
			WithRemedy("run `handoff list --worktrees`")
	}
	// The worktree was removed, but this workspace can still find the id in the vault.
	return location.Root, ref, nil
}

// chooseWorktree stays, with a warning, in the other worktree that a REF has led to. If the caller has
// named its own, it takes the snapshot there.
func (c *call) chooseWorktree(ctx context.Context, there *session) (*session, error) {
	location := c.origin.location
	if !location.Named || there.Snapshot.Entry == nil {
		there.CalledFrom = location.Root
		there.Warnings.Add(codes.OtherWorktree,
			"this is about the worktree %s, where the handoff was written; its work is not here, in %s",
			there.Location.Root, location.Root).
			WithRemedy("go on there, or add `--project %s` to use this one", message.Arg(location.Root))
		return there, nil
	}

	here, err := c.follow(ctx, location, there.Snapshot.ID)
	if err != nil {
		return nil, err
	}
	// The path may have been that of a latest.md that was amended.
	here.Snapshot.Snapshot = there.Snapshot.Snapshot
	here.Snapshot.Data = there.Snapshot.Data
	return here, nil
}

// openAt opens the workspace at a root until the call ends.
func (c *call) openAt(ctx context.Context, root string) (_ *session, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	s := &session{call: c, Site: transfer.Site{Location: c.origin.location.At(root), Warnings: &message.Warnings{}}}
	if s.Checkout, err = workspace.OpenCheckout(ctx, s.Location, c.origin.engine); err != nil {
		return nil, err
	}
	s.Store, err = store.Open(ctx, &store.Config{
		Location: s.Location,
		Checkout: s.Checkout,
		Warnings: s.Warnings,
		Now:      c.origin.now,
		ReadOnly: c.ReadOnly,
		SettleAt: c.settleAt,
	})
	if err != nil {
		s.Checkout.Close()
		return nil, err
	}
	c.sessions = append(c.sessions, s)
	return s, nil
}

// settleAt is [store.Config.SettleAt]. A worktree that cannot be written keeps its edits until it can.
func (c *call) settleAt(ctx context.Context, root string) {
	if c.settling {
		return
	}
	other := &call{purpose: c.purpose, origin: c.origin, settling: true}
	defer other.close()

	if s, err := other.openAt(ctx, root); err == nil {
		s.Store.Settle(ctx)
	}
}

// close ends the call, and releases all its workspaces.
func (c *call) close() {
	for _, s := range c.sessions {
		s.Store.Close()
		s.Checkout.Close()
	}
}

// AllWarnings returns what the call has to warn of so far. It is never nil.
func (s *session) AllWarnings() []protocol.Finding {
	return append(s.Store.Catalog.StoreWarnings(), s.Warnings.List()...)
}

func (s *session) load(ctx context.Context, ref string) (err error) {
	s.Ref = ref
	switch {
	case s.call.OneTask:
		s.Snapshot, err = s.Store.Refs.ResolveOne(ctx, ref)
	case s.call.Loads:
		s.Snapshot, err = s.Store.Refs.Resolve(ctx, ref)
	}
	return err
}

// enclosing opens the workspace around a member that has no live handoff of its own, if a live handoff
// there records this member. Otherwise it returns nil.
func (s *session) enclosing(ctx context.Context) *session {
	roots := s.Location.Enclosing()
	if len(roots) == 0 || s.Store.Lineage.HasLive() {
		return nil
	}

	for _, root := range roots {
		outer, err := s.call.openAt(ctx, root)
		if err != nil {
			continue
		}
		if member, _ := outer.Location.Relative(s.Location.Root); outer.Store.Lineage.RecordsMember(member) {
			outer.Warnings.Add(codes.EnclosingWorkspace,
				"%s has no live handoff of its own, so the workspace around it, %s, is used",
				message.Code(member), root).
				WithRemedy("write and finish its handoffs from there")
			return outer
		}
	}
	return nil
}

// rootOf returns the root that a snapshot's paths count from. That is another one if it
// was written in another folder of the repository, or if this is the top of a bare one.
func (s *session) rootOf(snap *store.Snapshot) (string, error) {
	if s.Checkout.RequireFiles() != nil {
		// The worktree that has the snapshot's file, or wrote it, stands in.
		siblings, err := s.Checkout.Siblings()
		holder, _ := workspace.RootOf(filepath.Dir(snap.Path))
		for _, dir := range siblings {
			if root, err := workspace.RealDir(dir); err == nil && (dir == holder || root == snap.Meta.Workspace) {
				return root, nil
			}
		}
		return s.Location.Root, err
	}
	folder, elsewhere := s.Store.Catalog.WrittenIn(snap)
	if !elsewhere || folder == s.Checkout.Folder() {
		return s.Location.Root, nil
	}

	top := s.Checkout.Top()
	root := filepath.Join(top, filepath.FromSlash(string(folder)))
	repo, err := git.Locate(root, s.Location.Home)
	if err != nil || repo.Top != top || !s.Location.At(root).IsRoot(root) {
		return "", message.NotFound(codes.NoProject,
			"%s was written in %s, which is no longer a folder of this repository", snap.ID, root).
			WithRemedy("create it, and try again")
	}
	return root, nil
}
