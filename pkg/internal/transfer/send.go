package transfer

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/pkg/internal/workspace/drift"
	"github.com/handoff/handoff/protocol/codes"
)

const notSent = "the handoff was not sent"

// SendOptions mean what they mean in handoff.SendOptions.
type SendOptions struct {
	Output, Remote, Branch string
	Exclude, AllowSecret   []string
	Members                []string
	AsSaved                bool
	Progress               io.Writer
}

// Sending is a handoff that is packed and checked, and has not left yet.
type Sending struct {
	// Ancestors are the snapshots that travel with it, nearest first.
	Ancestors []string
	Work
	// Bytes is the size of all of it, packed.
	Bytes int64
	Route

	*packer
	// history holds the carrier's commits that travel.
	history historyInfo
	offer   remoteOffer
	// destinations are the remote's addresses, and pending those that lack the handoff.
	destinations, pending []*gitRemote
	// lfsSums name the LFS content to upload.
	lfsSums []string
}

// Route says where a handoff goes: to the file Output, or as GitRef to a remote's URLs.
type Route struct {
	Output string
	URLs   []string
	GitRef string
	// AlreadySent says that the remote has all of it.
	AlreadySent bool
	// Command is the shell line to run on the other side.
	Command string
	// Prompt is for whoever gets a branch.
	Prompt string
}

// PrepareSend does all of a send but the sending. A secret in anything that would
// leave refuses it. The caller closes the result.
func PrepareSend(
	ctx context.Context, s *Site, snap *store.Snapshot, options SendOptions,
) (_ *Sending, err error) {
	defer sayOutcome(ctx, &err, notSent)
	sending := &Sending{packer: newPacker(s, snap, options)}
	if err := sending.prepare(ctx); err != nil {
		sending.Close()
		return nil, err
	}
	return sending, nil
}

// ID returns the id that the handoff travels under.
func (s *Sending) ID() string { return s.offer.ID }

// Drift returns how the workspace stands to the handoff.
func (s *Sending) Drift() *drift.Report { return s.drift }

func (s *Sending) prepare(ctx context.Context) (err error) {
	s.scratch, s.carrier, err = openScratch(ctx, s.site.Checkout, s.options.Remote, s.options.Progress)
	if err != nil {
		return err
	}
	if err := s.pack(ctx); err != nil {
		return err
	}
	if err := s.route(ctx); err != nil {
		return err
	}
	if !s.AlreadySent {
		if err := s.checkContent(ctx); err != nil {
			return err
		}
	}

	s.Bytes, err = s.scratch.BuildBundle(ctx, s.offer, s.history.Prerequisites)
	return err
}

// pack gathers the payload, and commits it in the scratch repository.
func (s *Sending) pack(ctx context.Context) (err error) {
	if err := s.packNotes(); err != nil {
		return err
	}
	if err := s.packBase(ctx); err != nil {
		return err
	}
	if err := s.compareWithPresent(ctx); err != nil {
		return err
	}
	if err := s.packWork(ctx); err != nil {
		return err
	}
	s.Ancestors = s.payload.Ancestors
	s.offer.ID = s.snap.ID
	s.warnOfOperation()

	if s.options.Branch != "" {
		s.warnOfRecovered(s.chain[:1])
		err = s.packBranch(ctx)
		s.Work = s.sortedWork()
		return err
	}
	s.warnOfRecovered(s.chain)
	if err := s.packMembers(ctx); err != nil {
		return err
	}
	s.Work = sortWork(s.payload.State)
	s.offer.Commit, err = s.scratch.Commit(s.payload)
	return err
}

func (s *Sending) route(ctx context.Context) (err error) {
	if s.options.Output != "" {
		return s.routeToFile(ctx)
	}
	if s.destinations, err = s.scratch.Destinations(ctx, s.carrier.remote); err != nil {
		return err
	}
	if s.options.Branch != "" {
		return s.routeToBranch(ctx)
	}
	return s.routeToRemote(ctx)
}

// checkContent refuses secrets, and sees to the LFS content.
func (s *Sending) checkContent(ctx context.Context) error {
	leaks, err := s.findLeaks(ctx, s.history.Commits)
	if err != nil {
		return err
	}
	if err := s.refuseSecrets(leaks); err != nil {
		return err
	}

	commits := s.history.Commits
	if s.options.Branch != "" {
		commits = append([]codeCommit{{ID: s.offer.Commit}}, commits...)
	}
	return s.planLFS(ctx, commits)
}

func (s *Sending) routeToFile(ctx context.Context) (err error) {
	s.Output = s.site.Location.Abs(s.options.Output)
	name := filepath.Base(s.Output)
	if strings.HasPrefix(name, "-") {
		name = "./" + name
	}
	s.Command = "handoff receive " + message.Arg(name)

	if err := checkOutput(s.Output, s.offer.ID); err != nil {
		return err
	}
	s.history, err = s.scratch.UnpushedHistory(ctx, s.payload.Base)
	return err
}

// routeToRemote takes the first id under which no destination has another commit.
func (s *Sending) routeToRemote(ctx context.Context) (err error) {
	pushes := s.site.Store.Records.Pushes()
	for n := 1; ; n++ {
		id := numbered(s.snap.ID, n)
		if id != s.offer.ID {
			s.payload.Rename(s.offer.ID, id)
			s.offer.ID = id
			if s.offer.Commit, err = s.scratch.Commit(s.payload); err != nil {
				return err
			}
		}
		others := slices.DeleteFunc(holding(s.destinations, id), func(r *gitRemote) bool {
			return r.PayloadCommit(id) == s.offer.Commit
		})
		if len(others) == 0 {
			break
		}
		held := vault.Push{ID: s.snap.ID, Ref: refOf(id), Commit: others[0].PayloadCommit(id)}
		if slices.Contains(pushes, held) {
			return message.Refused(codes.IDTaken, "this clone has sent it to %s already, with other notes or files",
				others[0].URL()).
				WithRemedy("`handoff send --withdraw --remote %s %s` makes room",
					message.Arg(s.options.Remote), message.Arg(s.snap.ID))
		}
	}

	id := s.offer.ID
	if id != s.snap.ID {
		s.site.Warnings.Add(codes.IDChanged, "another handoff has this id on the remote, so it is %s there", id)
	}
	s.GitRef = refOf(id)
	s.Command = "handoff receive --remote " + message.Arg(s.options.Remote) + " " + message.Arg(id)
	return s.findPending(ctx, func(r *gitRemote) bool { return r.PayloadCommit(id) != "" })
}

// findPending notes the destinations that lack the handoff, and the commits that any of them lacks.
func (s *Sending) findPending(ctx context.Context, hasIt func(*gitRemote) bool) error {
	s.pending = slices.DeleteFunc(slices.Clone(s.destinations), hasIt)
	s.AlreadySent = len(s.pending) == 0

	s.URLs = nil
	for _, destination := range s.destinations {
		missing, err := destination.MissingHistory(ctx, s.payload.Base)
		if err != nil {
			return err
		}
		s.history.Add(missing)
		s.URLs = append(s.URLs, destination.URL())
	}
	return nil
}

// Dispatch writes the file, or pushes to each address that lacks the handoff. If another sender
// has taken the id meanwhile, it takes the next, and so changes the route.
func (s *Sending) Dispatch(ctx context.Context) (err error) {
	defer sayOutcome(ctx, &err, notSent)
	if s.Output != "" {
		return s.scratch.ExportBundle(s.Output, s.offer.ID)
	}

	if s.options.Branch != "" {
		return s.pushBranch(ctx)
	}

	for {
		err := s.push(ctx)
		if !errors.Is(err, codes.PushRejected) {
			return err
		}
		tried := s.offer.ID
		if s.route(ctx) != nil || s.offer.ID == tried {
			return err
		}
	}
}

// notePush comes before the push, so that one which is cut short can be withdrawn too.
func (s *Sending) notePush(ctx context.Context) {
	var onBranch []string
	if s.options.Branch != "" {
		onBranch = s.payload.IDs()
	}
	push := vault.Push{ID: s.snap.ID, Ref: s.GitRef, Commit: s.offer.Commit}
	if err := s.site.Store.AddPush(ctx, push, onBranch); err != nil {
		s.site.Warnings.Add(codes.RecordsUnsaved,
			"this send is not on record, so --withdraw cannot undo it: %v", err)
	}
}

func (s *Sending) push(ctx context.Context) (err error) {
	if len(s.pending) > 0 {
		s.notePush(ctx)
	}
	for _, destination := range s.pending {
		if err := destination.UploadLFS(ctx, s.lfsSums); err != nil {
			return err
		}
		if s.options.Branch != "" {
			err = destination.PushBranch(ctx, s.options.Branch, s.offer.Commit)
		} else {
			err = destination.Push(ctx, s.offer)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
