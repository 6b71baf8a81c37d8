package transfer

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// ReceiveOptions mean what they mean in handoff.ReceiveOptions.
type ReceiveOptions struct {
	Remote   string
	Progress io.Writer
}

// Received is a handoff that has arrived.
type Received struct {
	Snapshot *store.Snapshot
	// Goal is its own, or that of its chain.
	Goal string
	// Workspace is the same folder of the repository that the handoff was sent from.
	Workspace string
	// Ancestors are the snapshots that it inherits from, nearest first.
	Ancestors []string
	Work
	// NewCommits counts the commits that this repository lacked.
	NewCommits int
	// AlreadyHere says that the workspace had all of it.
	AlreadyHere bool
	// Steps are the shell lines to run, in order, before the prompt is used.
	Steps    []string
	Warnings []protocol.Finding
}

// receiving is one call of Receive.
type receiving struct {
	Received
	// site is the caller's workspace, and target the one that the handoff belongs in.
	site, target *Site
	scratch      *scratchRepo
	carrier      carrier
	payload      *payload
	members      []*receivedMember
	// again is what to give `handoff receive` to get the same handoff once more.
	again []string
}

// Receive adds a handoff from a file or, with a remote, by its id. It checks everything
// before it adds anything, and if it is cut short, calling it again completes it.
func Receive(ctx context.Context, s *Site, from string, options ReceiveOptions) (*Received, error) {
	r := &receiving{site: s}
	defer r.close()
	if err := r.check(ctx, from, options); err != nil {
		return nil, err
	}
	if err := r.admit(ctx); err != nil {
		return nil, err
	}

	// Both workspaces share the vault, so they may give the same warning of it.
	r.Warnings = slices.Compact(append(s.Warnings.List(),
		slices.Concat(r.target.Store.Catalog.StoreWarnings(), r.target.Warnings.List())...))
	return &r.Received, nil
}

func (r *receiving) close() {
	if r.scratch != nil {
		r.scratch.Close()
	}
	for _, member := range r.members {
		if member.scratch != nil {
			member.scratch.Close()
		}
	}
}

// check unpacks the handoff into the scratch repository, and opens its workspace.
func (r *receiving) check(ctx context.Context, from string, options ReceiveOptions) (err error) {
	defer sayOutcome(ctx, &err, "nothing was received")
	r.scratch, r.carrier, err = openScratch(ctx, r.site.Checkout, options.Remote, options.Progress)
	if err != nil {
		return err
	}
	if err := r.readPayload(ctx, from, options.Remote); err != nil {
		return err
	}
	if r.NewCommits, err = r.scratch.CheckCommits(ctx, r.payload); err != nil {
		return err
	}

	if r.Workspace, err = makeFolder(r.site.Checkout.Top(), string(r.payload.Folder)); err != nil {
		return err
	}
	if r.target, err = r.site.OpenAt(ctx, r.Workspace); err != nil {
		return err
	}
	if err := r.checkMembers(ctx, options.Progress); err != nil {
		return err
	}

	sentID := r.payload.ID
	if err := r.renameArrivals(); err != nil {
		return err
	}
	if r.payload.ID != sentID {
		r.target.Warnings.Add(codes.IDChanged, "the handoff %s has the id %s here", sentID, r.payload.ID)
	}
	return r.refuseClash(r.target.Store.Texts)
}

// readPayload refuses a repository's handoff in a plain folder, and a plain folder's in a repository.
func (r *receiving) readPayload(ctx context.Context, from, remote string) error {
	_, err := r.site.Checkout.Repo()
	isPlain := errors.Is(err, git.ErrNoRepository)

	offer, err := r.download(ctx, from, remote)
	if isPlain && errors.Is(err, codes.BaseMissing) {
		return noRepository(r.site.Checkout)
	}
	if err != nil {
		return err
	}
	if r.payload, err = r.scratch.ReadPayload(ctx, offer); err != nil {
		return err
	}

	state := r.payload.State
	wasPlain := state != nil && state.IsOfPlainFolder()
	switch {
	case isPlain && (r.payload.Base != "" || (state != nil && state.Git != nil)):
		return noRepository(r.site.Checkout)
	case wasPlain && !isPlain:
		return message.Refused(codes.BundleForeign, "it comes from a plain folder that holds the repositories %s",
			message.Codes(state.MemberPaths())).
			WithRemedy("receive it in such a folder")
	}

	r.again = []string{r.site.Location.Abs(from)}
	if remote != "" {
		r.again = []string{"--remote", remote, offer.ID}
	}
	return nil
}

func (r *receiving) download(ctx context.Context, from, remote string) (remoteOffer, error) {
	if remote != "" {
		return r.fetch(ctx, remote, from)
	}

	path := r.site.Location.Abs(from)
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return remoteOffer{}, message.NotFound(codes.NotFound, "%s does not exist", path).
			WithRemedy("check the path or, for an id, add --remote NAME")
	}
	if err == nil && !info.Mode().IsRegular() {
		return remoteOffer{}, message.Usage(codes.Usage, "%s is not a regular file", path).
			WithRemedy("save the bundle as one and give that")
	}

	bundle, err := os.Open(path)
	if err != nil {
		return remoteOffer{}, err
	}
	defer bundle.Close()
	return r.scratch.ImportBundle(ctx, bundle)
}

func (r *receiving) refuseClash(handoffs *store.Texts) error {
	id := r.payload.ID
	if !handoffs.Clashes(id, r.payload.Snapshots[id]) {
		return nil
	}
	return message.Refused(codes.IDTaken, "%s is here in another version, which is never replaced", id).
		WithRemedy("have the handoff written and sent anew")
}

// makeFolder returns the full path of a folder below the repository's top. It creates
// the folder if need be, as that may come with commits that are yet to be checked out.
func makeFolder(top, folder string) (string, error) {
	root, err := os.OpenRoot(top)
	if err != nil {
		return "", err
	}
	defer root.Close()

	for dir := path.Clean(folder); dir != "."; dir = path.Dir(dir) {
		info, err := root.Lstat(dir)
		if err != nil {
			continue
		}
		if _, err := root.Lstat(dir + "/.git"); err == nil || !info.IsDir() {
			return "", message.Refused(codes.FolderBlocked,
				"the handoff belongs in %s, and %s is a link, a file or another repository",
				message.Code(folder), message.Code(dir)).
				WithRemedy("move that away")
		}
	}
	return filepath.Join(top, filepath.FromSlash(folder)), fsutil.MakeFolders(root, filepath.Clean(folder), 0o777)
}

// admit adds the checked handoff to its workspace, and works out what to do next.
func (r *receiving) admit(ctx context.Context) (err error) {
	defer sayOutcome(ctx, &err, "the handoff has not fully arrived, and receiving it again completes it")
	added, err := r.add(ctx)
	if err != nil {
		return err
	}
	r.AlreadyHere = !added && r.NewCommits == 0
	r.Ancestors = r.payload.Ancestors

	if r.Snapshot, err = r.target.Store.Refs.Resolve(ctx, r.payload.ID); err != nil {
		return err
	}
	r.Goal = r.target.Store.Lineage.Goal(r.Snapshot, protocol.ParseOutline(r.Snapshot.Body))
	return r.planNextSteps(ctx)
}

// add keeps the commits first, as the handoff relies on them.
func (r *receiving) add(ctx context.Context) (added bool, err error) {
	tx, err := r.target.Store.BeginWithRecords(ctx)
	if err != nil {
		return false, err
	}
	defer tx.End()

	// Another process may have taken the id before the lock was ours.
	if err := r.refuseClash(tx.Texts); err != nil {
		return false, err
	}
	p := r.payload
	if err := r.scratch.KeepCommits(ctx, p.ID, p.Base); err != nil {
		return false, err
	}
	if err := r.keepMembersCommits(ctx); err != nil {
		return false, err
	}
	return tx.Admit(store.Arrival{
		ID:        p.ID,
		Ancestors: p.Ancestors,
		Snapshots: p.Snapshots,
		State:     p.State,
		Data:      p.Data,
	})
}
