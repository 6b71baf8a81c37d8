package transfer

import (
	"context"
	"io"
	"path/filepath"
	"strings"

	"github.com/handoff/handoff/pkg/internal/catalog"
	"github.com/handoff/handoff/pkg/internal/problem"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/session"
	"github.com/handoff/handoff/pkg/internal/travel"
	"github.com/handoff/handoff/protocol/codes"
)

const notSent = "the handoff was not sent"

// SendOptions mean what they mean in handoff.SendOptions.
type SendOptions struct {
	Output, Remote       string
	Exclude, AllowSecret []string
	Members              []string
	Progress             io.Writer
}

// Sending is a handoff that is packed and checked, and has not left yet.
type Sending struct {
	// Ancestors are the snapshots that travel with it, nearest first.
	Ancestors []string
	Work
	// Bytes is the size of all of it, packed.
	Bytes int64
	Route

	options SendOptions
	session *session.Session
	scratch *travel.ScratchRepo
	carrier carrier
	payload *travel.Payload
	// history holds the own repository's commits that travel, and members the others'.
	history travel.History
	members []*sentMember
	// scratches are those of the members.
	scratches []*travel.ScratchRepo
	offer     travel.Offer
	// pending are the remote's addresses that lack the handoff.
	pending []*travel.Remote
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
}

// PrepareSend does all of a send but the sending. A secret in anything that would
// leave refuses it. The caller closes the result.
func PrepareSend(
	ctx context.Context, s *session.Session, snap *catalog.Snapshot, options SendOptions,
) (_ *Sending, err error) {
	defer sayOutcome(ctx, &err, notSent)
	scratch, through, err := openScratch(ctx, s.Checkout, options.Remote, options.Progress)
	if err != nil {
		return nil, err
	}

	sending := &Sending{options: options, session: s, scratch: scratch, carrier: through}
	if err := sending.prepare(ctx, snap); err != nil {
		sending.Close()
		return nil, err
	}
	return sending, nil
}

// Close removes the temporary files.
func (s *Sending) Close() {
	for _, scratch := range append(s.scratches, s.scratch) {
		scratch.Close()
	}
}

func (s *Sending) prepare(ctx context.Context, snap *catalog.Snapshot) (err error) {
	if err := s.pack(ctx, snap); err != nil {
		return err
	}
	s.Ancestors = s.payload.Ancestors
	s.Work = sortWork(s.payload.State)

	route := s.routeToRemote
	if s.options.Output != "" {
		route = s.routeToFile
	}
	if err := route(ctx); err != nil {
		return err
	}
	if !s.AlreadySent {
		if err := s.refuseSecrets(ctx); err != nil {
			return err
		}
	}

	s.Bytes, err = s.scratch.BuildBundle(ctx, s.offer, s.history.Prerequisites)
	return err
}

func (s *Sending) routeToFile(ctx context.Context) (err error) {
	s.Output = s.session.Location.Abs(s.options.Output)
	name := filepath.Base(s.Output)
	if strings.HasPrefix(name, "-") {
		name = "./" + name
	}
	s.Command = "handoff receive " + prose.Arg(name)

	if err := travel.CheckOutput(s.Output, s.offer.ID); err != nil {
		return err
	}
	s.history, err = s.scratch.UnpushedHistory(ctx, s.payload.Base)
	return err
}

func (s *Sending) routeToRemote(ctx context.Context) error {
	destinations, err := s.scratch.Destinations(ctx, s.carrier.remote)
	if err != nil {
		return err
	}
	for _, destination := range destinations {
		if err := s.addDestination(ctx, destination); err != nil {
			return err
		}
	}

	s.GitRef = travel.Ref(s.offer.ID)
	s.AlreadySent = len(s.pending) == 0
	s.Command = "handoff receive --remote " + prose.Arg(s.options.Remote) + " " + prose.Arg(s.offer.ID)
	return nil
}

func (s *Sending) addDestination(ctx context.Context, destination *travel.Remote) error {
	held := destination.PayloadCommit(s.offer.ID)
	if held != "" && held != s.offer.Commit {
		return problem.Refused(codes.IDTaken, "%s has other content under this id", destination.URL()).
			WithRemedy("`handoff send --withdraw --remote %s %s` removes that",
				prose.Arg(s.options.Remote), prose.Arg(s.offer.ID))
	}
	if held == "" {
		s.pending = append(s.pending, destination)
	}

	missing, err := destination.MissingHistory(ctx, s.payload.Base)
	if err != nil {
		return err
	}
	s.history.Add(missing)
	s.URLs = append(s.URLs, destination.URL())
	return nil
}

// Dispatch writes the file, or pushes to each address that lacks the handoff.
func (s *Sending) Dispatch(ctx context.Context) (err error) {
	defer sayOutcome(ctx, &err, notSent)
	if s.Output != "" {
		return s.scratch.ExportBundle(s.Output, s.offer.ID)
	}
	for _, destination := range s.pending {
		if err := destination.Push(ctx, s.offer); err != nil {
			return err
		}
	}
	return nil
}
