package handoff

import (
	"context"
	"io"
	"path/filepath"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/travel"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// SendOptions describe a send. Exactly one of Output and Remote is required.
type SendOptions struct {
	// Output is the file to write, and Remote the name of a git remote to push to.
	Output, Remote string
	// Exclude names files and folders of the work whose content stays behind.
	Exclude []string
	// AllowSecret names the files and folders that may hold secrets. A
	// snapshot's id allows its text, and a commit's hash its message.
	AllowSecret []string
	// Confirm is shown what is about to leave. An error from it ends the call
	// with nothing sent. A nil Confirm agrees.
	Confirm func(*Shipment) error
	// Progress, if not nil, is shown git's progress meters.
	Progress io.Writer
}

// Shipment is what a send takes off this machine.
type Shipment struct {
	ID string `json:"id"`
	// Ancestors are the snapshots that it inherits from, nearest first.
	Ancestors []string `json:"ancestors"`
	// Files are the uncommitted changes that travel. Of those LeftBehind, only
	// the name and a fingerprint do.
	Files      []string `json:"files"`
	LeftBehind []string `json:"left_behind"`
	// Commits are those that the destination may lack, newest first.
	Commits []SentCommit `json:"commits"`
	// Bytes is the size of all of it, packed.
	Bytes int64 `json:"bytes"`
	// Output is the file's full path. Otherwise GitRef is pushed to the URLs of
	// Remote, which are given without credentials.
	Output string   `json:"output,omitempty"`
	Remote string   `json:"remote,omitempty"`
	URLs   []string `json:"urls,omitempty"`
	GitRef string   `json:"git_ref,omitempty"`
	// AlreadySent says that the remote had all of it, so nothing was pushed.
	AlreadySent bool `json:"already_sent"`
	// Command is the shell line to run on the other side.
	Command  string             `json:"command"`
	Warnings []protocol.Finding `json:"warnings"`
}

// SentCommit is a commit of a [Shipment].
type SentCommit struct {
	ID      string `json:"id"`
	Subject string `json:"subject"`
}

// Send packs a handoff with its ancestors, its saved work and its unpushed
// commits, and writes that to a file or pushes it. A secret in any of them
// refuses the send. It needs git, and changes nothing in this repository.
func (w *Workspace) Send(ctx context.Context, ref string, opts SendOptions) (_ *Shipment, err error) {
	defer explainTravel(&err, "the handoff was not sent")
	if (opts.Output == "") == (opts.Remote == "") {
		return nil, fail(Usage, "usage", "give one destination: --output FILE or --remote NAME")
	}
	v, t, err := w.open(ctx, ref, false)
	if err != nil {
		return nil, err
	}
	defer v.close()
	dock, err := v.dock(opts.Progress)
	if err != nil {
		return nil, err
	}
	defer dock.Close()
	s := &sending{view: v, SendOptions: opts, dock: dock}
	if err := s.pack(t); err != nil {
		return nil, err
	}
	shipment, err := s.prepare()
	if err == nil && opts.Confirm != nil && !shipment.AlreadySent {
		err = opts.Confirm(shipment)
	}
	if err == nil {
		err = s.dispatch()
	}
	if err != nil {
		return nil, err
	}
	return shipment, nil
}

// sending is one call of Send.
type sending struct {
	*view
	SendOptions
	dock    *travel.ScratchRepo
	parcel  *travel.Payload
	offer   travel.Offer
	history travel.History
	// pending are the remote's addresses that lack the parcel.
	pending []*travel.Remote
}

// pack gathers the parcel and seals it.
func (s *sending) pack(t *target) (err error) {
	if t.entry == nil {
		return notStored(t)
	}
	own, err := s.load(t.entry)
	switch {
	case err != nil:
		return err
	case own.Kind != protocol.KindSnapshot || t.entry.Problem != "":
		return fail(Refused, "snapshot-damaged", "%s is not a snapshot that can be sent; `handoff verify` says why", own.path)
	case !sameText(own.data, t.data):
		return fail(Refused, "latest-amended", "latest.md was amended after %s was written; `handoff prompt` saves it as a snapshot to send, or give the id to send it as it was", t.id)
	}
	s.parcel = &travel.Payload{
		Manifest:  travel.Manifest{ID: t.id, Created: t.Meta.Created, Title: t.entry.Title},
		Snapshots: map[string][]byte{t.id: own.data}, State: s.state(t.id, t.Meta), Data: map[string][]byte{},
	}
	if s.repo.Prefix != "" {
		s.parcel.Folder = work.Path(s.repo.Prefix[:len(s.repo.Prefix)-1])
	}
	for _, e := range s.ancestors(t) {
		ancestor, err := s.load(e)
		if err != nil {
			return err
		}
		s.parcel.Ancestors, s.parcel.Snapshots[e.ID] = append(s.parcel.Ancestors, e.ID), ancestor.data
	}
	if err := s.packBase(t); err != nil {
		return err
	} else if err := s.packWork(); err != nil {
		return err
	}
	s.offer.ID = t.id
	s.offer.Commit, err = s.dock.Commit(s.parcel)
	return err
}

func (s *sending) packBase(t *target) (err error) {
	revision := t.Meta.Git.Revision()
	if s.parcel.State != nil {
		revision = travel.RecordedCommit(s.parcel.State)
	}
	if revision == "" {
		return nil
	}
	if s.parcel.Base, err = s.dock.ResolveCommit(s.ctx, revision); err != nil || s.parcel.Base != "" {
		return err
	}
	if s.parcel.State != nil {
		return fail(NotFound, string(codes.BaseMissing), "nothing was sent: this clone no longer has commit %s, which the work builds on; fetch it, or write a new handoff", git.Short(revision))
	}
	s.warn("commit-unknown", "", "this clone lacks the recorded commit %s, so no commits travel", git.Short(revision))
	return nil
}

// packWork loads the saved content. What is excluded keeps its fingerprint, so
// that a pickup on the other side reports it as missing.
func (s *sending) packWork() error {
	state := s.parcel.State
	if state == nil {
		s.warn("no-records", "", "%s has no saved work here, so no uncommitted file travels; `handoff write` saves them", s.parcel.ID)
		state = &work.State{}
	}
	excluded := map[work.Path]bool{}
	for _, path := range s.Exclude {
		files, err := s.selectWork(state, []string{path})
		if err != nil {
			return fail(NotFound, "not-found", "nothing was sent: %s is not part of the saved work, and only that can be excluded; check the path", prose.Code(path))
		}
		for _, f := range files {
			excluded[f.Path] = true
		}
	}
	for i, f := range state.Work {
		for _, c := range []*work.Content{&state.Work[i].Content, f.Staged} {
			if c == nil || !c.Saved {
				continue
			}
			if c.Saved = !excluded[f.Path]; !c.Saved {
				continue
			}
			var err error
			if s.parcel.Data[c.SHA256], err = s.recs().Object(c.SHA256); err != nil {
				return fail(Refused, "records-unreadable", "nothing was sent: the saved copy of %s cannot be read (%w); write a new handoff, or leave it behind with --exclude", prose.Code(string(f.Path)), err)
			}
		}
	}
	return nil
}

// prepare does all but the sending, and describes that.
func (s *sending) prepare() (_ *Shipment, err error) {
	shipment := &Shipment{ID: s.offer.ID, Ancestors: append([]string{}, s.parcel.Ancestors...), Commits: []SentCommit{}}
	if s.Output != "" {
		err = s.routeToFile(shipment)
	} else {
		err = s.routeToRemote(shipment)
	}
	if err == nil && !shipment.AlreadySent {
		err = s.refuseSecrets()
	}
	if err == nil {
		shipment.Bytes, err = s.dock.BuildBundle(s.ctx, s.offer, s.history.Prerequisites)
	}
	for _, c := range s.history.Commits {
		shipment.Commits = append(shipment.Commits, SentCommit{c.ID, c.Subject})
	}
	shipment.Files, shipment.LeftBehind = sortWork(s.parcel.State)
	shipment.Warnings = slices.Clone(s.warnings)
	return shipment, err
}

func (s *sending) routeToFile(shipment *Shipment) (err error) {
	shipment.Output = s.Path(s.Output)
	name := filepath.Base(shipment.Output)
	if name[0] == '-' {
		name = "./" + name
	}
	shipment.Command = "handoff receive " + prose.Arg(name)
	if err = travel.CheckOutput(shipment.Output, s.offer.ID); err == nil {
		s.history, err = s.dock.UnpushedHistory(s.ctx, s.parcel.Base)
	}
	return err
}

func (s *sending) routeToRemote(shipment *Shipment) error {
	remotes, err := s.dock.Destinations(s.ctx, s.Remote)
	if err != nil {
		return err
	}
	for _, r := range remotes {
		if held := r.PayloadCommit(s.offer.ID); held == "" {
			s.pending = append(s.pending, r)
		} else if held != s.offer.Commit {
			return fail(Refused, "id-taken", "nothing was sent: %s has other content under this id; `handoff send --withdraw --remote %s %s` removes that",
				r.URL(), prose.Arg(s.Remote), prose.Arg(s.offer.ID))
		}
		lacks, err := r.MissingHistory(s.ctx, s.parcel.Base)
		if err != nil {
			return err
		}
		s.history.Add(lacks)
		shipment.URLs = append(shipment.URLs, r.URL())
	}
	shipment.Remote, shipment.GitRef, shipment.AlreadySent = s.Remote, travel.Ref(s.offer.ID), len(s.pending) == 0
	shipment.Command = "handoff receive --remote " + prose.Arg(s.Remote) + " " + prose.Arg(s.offer.ID)
	return nil
}

func (s *sending) dispatch() error {
	if s.Output != "" {
		return s.dock.ExportBundle(s.Path(s.Output), s.offer.ID)
	}
	for _, r := range s.pending {
		if err := r.Push(s.ctx, s.offer); err != nil {
			return err
		}
	}
	return nil
}
