package transfer

import (
	"bufio"
	"bytes"
	"cmp"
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
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Opener opens the workspace in another folder of the repository, until the call ends.
type Opener func(ctx context.Context, root string) (*Site, error)

// Source says where a handoff comes from: a remote's branch, a remote's ref, or else a bundle or a text.
type Source struct {
	// From is a file or, with a remote, an id. Input, if it is not nil, stands in for the file.
	From           string
	Input          io.Reader
	Remote, Branch string
	Progress       io.Writer
}

// Received is a handoff that has arrived.
type Received struct {
	Snapshot *store.Snapshot
	// Sender is who its commit says has sent it. It may be empty.
	Sender string
	// Incomplete, if it is not nil, says why only the notes have arrived.
	Incomplete error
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
	// Steps are to be taken, in order, before the prompt is used.
	Steps    []Step
	Warnings []protocol.Finding
}

// receiving is one call of Receive.
type receiving struct {
	Received
	source Source
	// site is the caller's workspace, and target the one that the handoff belongs in.
	site, target *Site
	carrier      carrier
	payload      *payload
	members      []receivedRepo
	// branch is set if it came on one.
	branch *returnedBranch
	// again is what to give `handoff receive` to get the same handoff once more.
	again []string
}

// receivedRepo is a repository of an arriving handoff.
type receivedRepo struct {
	changes.Member
	// scratch holds its checked commits. It is nil if the repository is not here, or lacks the history.
	scratch *scratchRepo
	isHere  bool
}

// Receive adds a handoff. Every source gives a [payload], and all that follows is the same for each. It checks
// everything before it adds anything, and if it is cut short, calling it again completes it.
func Receive(ctx context.Context, s *Site, open Opener, source Source) (_ *Received, err error) {
	const nothingReceived = "nothing was received"
	r := &receiving{site: s, source: source}
	if r.carrier, err = openCarrier(ctx, s.Checkout, source.Remote, source.Progress); err != nil {
		return nil, message.From(ctx, err).After(nothingReceived)
	}
	defer r.carrier.scratch.close()

	if err := r.check(ctx, open); err != nil {
		return nil, message.From(ctx, err).After(nothingReceived)
	}
	if err := r.admit(ctx); err != nil {
		return nil, err
	}

	// Both workspaces share the vault, so they may give the same warning of it.
	warnings := slices.Concat(r.target.Store.Catalog.StoreWarnings(), r.target.Warnings.List())
	r.Warnings = slices.Compact(append(s.Warnings.List(), warnings...))
	return &r.Received, nil
}

// check unpacks the handoff into the scratch repository, and opens its workspace.
func (r *receiving) check(ctx context.Context, open Opener) (err error) {
	if err := r.unpack(ctx); err != nil {
		return err
	}
	if r.NewCommits, err = r.carrier.scratch.checkCommits(ctx, r.payload); err != nil {
		return err
	}

	if r.Workspace, err = makeFolder(r.site.Checkout.Top(), string(r.payload.Folder)); err != nil {
		return err
	}
	if r.target, err = open(ctx, r.Workspace); err != nil {
		return err
	}
	for _, member := range orEmpty(r.payload.state).Repos {
		received := receivedRepo{Member: member}
		if err := r.checkMember(ctx, &received); err != nil {
			return message.From(ctx, err).After("in " + message.Code(string(member.Path)))
		}
		r.members = append(r.members, received)
	}

	if err := r.renameArrivals(); err != nil {
		return err
	}
	return r.refuseClash(r.target.Store.Texts)
}

// unpack reads the payload. It refuses a repository's handoff in a plain folder, and a plain folder's in a repository.
func (r *receiving) unpack(ctx context.Context) error {
	_, err := r.site.Checkout.Repo()
	isPlain := errors.Is(err, git.ErrNoRepository)

	switch {
	case r.source.Branch != "":
		err = r.readBranch(ctx)
	case r.source.Remote != "":
		err = r.readRef(ctx)
	default:
		err = r.readFile(ctx)
	}
	if isPlain && errors.Is(err, codes.BaseMissing) {
		return noRepository(r.site.Checkout)
	}
	if err != nil {
		return err
	}

	switch state := orEmpty(r.payload.state); {
	case isPlain && (r.payload.base != "" || state.Git != nil):
		return noRepository(r.site.Checkout)
	case !isPlain && state.IsOfPlainFolder():
		return message.Refused(codes.BundleForeign, "it comes from a plain folder that holds the repositories %s",
			message.Codes(state.MemberPaths())).
			WithRemedy("receive it in such a folder")
	}
	return nil
}

func (r *receiving) readRef(ctx context.Context) error {
	offer, err := r.fetch(ctx, r.source.From)
	if err != nil {
		return err
	}
	r.again = []string{"--remote", r.source.Remote, offer.ID}
	return r.readOffer(ctx, offer)
}

func (r *receiving) readOffer(ctx context.Context, offer Offer) (err error) {
	if r.payload, err = readPayload(ctx, r.carrier.scratch, offer); err != nil {
		return err
	}
	r.Sender, err = r.carrier.scratch.authorOf(ctx, offer.commit)
	return err
}

// readFile takes a bundle, or else a text. Only the latter can come from a stream.
func (r *receiving) readFile(ctx context.Context) error {
	if r.source.Input != nil {
		return r.readText(ctx, r.source.Input)
	}
	path := r.site.Location.Abs(r.source.From)
	r.again = []string{path}
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return message.NotFound(codes.NotFound, "%s does not exist", path).
			WithRemedy("check the path or, for an id, add --remote NAME")
	case err == nil && !info.Mode().IsRegular():
		return message.Usage(codes.Usage, "%s is not a regular file", path).
			WithRemedy("save the handoff as one and give that")
	}

	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	text := bufio.NewReader(file)
	if start, _ := text.Peek(len(signatureV2)); !isBundle(start) {
		return r.readText(ctx, text)
	}
	offer, err := r.carrier.scratch.importBundle(ctx, file)
	if err != nil {
		return err
	}
	return r.readOffer(ctx, offer)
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

// checkMember checks the commits of a member that is here. One that lacks their history
// does not hold up the rest: receiving again completes it.
func (r *receiving) checkMember(ctx context.Context, m *receivedRepo) error {
	repo, err := r.target.Checkout.MemberRepo(string(m.Path))
	if errors.Is(err, git.ErrNoRepository) {
		return nil
	}
	m.isHere = true
	if err != nil || m.Commit == "" {
		return err
	}
	scratch, err := r.carrier.scratch.openMember(ctx, repo)
	if err != nil {
		return err
	}

	newCommits, err := checkMemberBundle(ctx, scratch, r.payload.bundles[m.Path], m.Commit)
	if errors.Is(err, codes.BaseMissing) {
		r.target.Warnings.Add(codes.CommitUnknown, "%s lacks the recorded commit %s, or its history",
			message.Code(string(m.Path)), git.Short(m.Commit)).
			WithRemedy("fetch there and receive again; if that does not bring it, have it sent with --member")
		return nil
	}
	m.scratch = scratch
	r.NewCommits += newCommits
	return err
}

// checkMemberBundle imports and checks a member's bundle, which must end in base. Without a
// bundle, the member must have base already.
func checkMemberBundle(ctx context.Context, s *scratchRepo, bundle []byte, base string) (newCommits int, err error) {
	if bundle == nil {
		return 0, s.checkPrerequisites(ctx, base)
	}
	offer, err := s.importBundle(ctx, bytes.NewReader(bundle))
	if err != nil {
		return 0, err
	}
	if offer.commit != base {
		return 0, damaged("a repository's commits are not those that the handoff records")
	}
	return s.checkHistory(ctx, base)
}

// renameArrivals gives each snapshot of the payload the id that it has here already or, if
// another handoff has its id, a free one.
func (r *receiving) renameArrivals() error {
	p := r.payload
	sentID := p.ID
	for _, id := range p.ids() {
		local, err := r.target.Store.Texts.IDOfArrival(id, p.snapshots[id])
		if err != nil {
			return err
		}
		for n := 2; local == ""; n++ {
			if next := numbered(id, n); r.target.Store.Catalog.Find(next) == nil && !slices.Contains(p.ids(), next) {
				local = next
			}
		}
		if local != id && !slices.Contains(p.ids(), local) {
			p.rename(id, local)
		}
	}

	if p.ID != sentID {
		r.target.Warnings.Add(codes.IDChanged, "the handoff %s has the id %s here", sentID, p.ID)
	}
	return nil
}

func (r *receiving) refuseClash(texts *store.Texts) error {
	if id := r.payload.ID; texts.Clashes(id, r.payload.snapshots[id]) {
		return message.Refused(codes.IDTaken, "%s is here in another version, which is never replaced", id).
			WithRemedy("have the handoff written and sent anew")
	}
	return nil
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

	handoffs := r.target.Store
	if r.Snapshot, err = handoffs.Refs.Resolve(ctx, r.payload.ID); err != nil {
		return err
	}
	r.Goal = handoffs.Lineage.Goal(r.Snapshot, protocol.ParseOutline(r.Snapshot.Body))
	handoffs.Lineage.WarnOfStanding(r.Snapshot)
	// The work of a branch is in its commits.
	if stored := handoffs.Catalog.State(r.Snapshot.ID, r.Snapshot.Meta); stored != nil && r.branch == nil {
		r.Work = workIn(stored)
	}
	if r.Incomplete != nil {
		return nil
	}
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
	if err := r.carrier.scratch.keepCommits(ctx, p.ID, p.base); err != nil {
		return false, err
	}
	for _, m := range lists.Filter(r.members, func(m receivedRepo) bool { return m.scratch != nil }) {
		if err := m.scratch.keepCommits(ctx, p.ID, m.Commit); err != nil {
			return false, err
		}
	}
	if r.branch != nil {
		tip := vault.Push{ID: p.ID, Ref: r.branch.ref, Commit: r.branch.tip, Received: true}
		if err := cmp.Or(tx.AddPush(tip), r.branch.track(ctx, r.carrier.remote)); err != nil {
			return false, err
		}
	}
	arrival := store.Arrival{ID: p.ID, Ancestors: p.Ancestors, Snapshots: p.snapshots, State: p.state, Data: p.data}
	return tx.Admit(arrival)
}
