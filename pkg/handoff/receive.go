package handoff

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/travel"
	"github.com/handoff/handoff/protocol"
)

// ReceiveOptions describe a receive.
type ReceiveOptions struct {
	// Remote is the name of a git remote to fetch from, in place of a file.
	Remote string
	// Progress, if not nil, is shown git's progress meters.
	Progress io.Writer
}

// Received is a handoff that has arrived.
type Received struct {
	// Prompt has this machine's paths. Its Workspace is the same folder of the
	// repository that the handoff was sent from.
	Prompt
	// Ancestors are the snapshots that it inherits from, nearest first.
	Ancestors []string `json:"ancestors"`
	// Files are the uncommitted changes that Restore can now redo; those
	// LeftBehind stayed with the sender.
	Files      []string `json:"files"`
	LeftBehind []string `json:"left_behind"`
	// NewCommits counts the commits that this repository lacked.
	NewCommits int `json:"new_commits"`
	// AlreadyHere says that this workspace had all of it.
	AlreadyHere bool `json:"already_here"`
	// Steps are the shell lines to run, in order, before the prompt is used.
	Steps []string `json:"steps"`
}

// Receive adds a handoff that [Workspace.Send] packed. From is a file or, with
// a remote, an id, which defaults to the newest. It checks everything before it
// adds anything, and never touches the working tree, the index or a branch. If
// it is cut short, calling it again completes it. It needs git.
func (w *Workspace) Receive(ctx context.Context, from string, opts ReceiveOptions) (_ *Received, err error) {
	outcome := "nothing was received"
	defer func() { explainTravel(&err, outcome) }()
	if from == "" && opts.Remote == "" {
		return nil, fail(Usage, "usage", "give the file that `handoff send` wrote, or --remote NAME")
	}
	v, err := w.look(ctx)
	if err != nil {
		return nil, err
	}
	defer v.close()
	dock, err := v.dock(opts.Progress)
	if err != nil {
		return nil, err
	}
	defer dock.Close()
	p, err := v.unpack(dock, from, opts.Remote)
	if err != nil {
		return nil, err
	}
	r := &Received{Ancestors: append([]string{}, p.Ancestors...)}
	if r.NewCommits, err = dock.CheckCommits(ctx, p); err != nil {
		return nil, err
	} else if err := v.refuseNamesake(p); err != nil {
		return nil, err
	}
	home, err := v.folder(string(p.Folder))
	if err != nil {
		return nil, err
	}
	defer home.close()
	outcome = "the handoff has not fully arrived, and receiving it again completes it"
	added, err := home.admit(dock, p)
	if err != nil {
		return nil, err
	}
	r.AlreadyHere = !added && r.NewCommits == 0
	return r, home.welcome(dock, p, r)
}

func (v *view) unpack(dock *travel.ScratchRepo, from, remote string) (_ *travel.Payload, err error) {
	var offer travel.Offer
	if remote != "" {
		offer, err = v.fetch(dock, remote, from)
	} else {
		offer, err = importBundle(v.ctx, dock, v.Path(from))
	}
	if err != nil {
		return nil, err
	}
	return dock.ReadPayload(v.ctx, offer)
}

func importBundle(ctx context.Context, dock *travel.ScratchRepo, path string) (travel.Offer, error) {
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return travel.Offer{}, fail(NotFound, "not-found", "%s does not exist; check the path or, for an id, add --remote NAME", path)
	} else if err == nil && !info.Mode().IsRegular() {
		return travel.Offer{}, fail(Usage, "usage", "%s is not a regular file; save the bundle as one and give that", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return travel.Offer{}, err
	}
	defer f.Close()
	return dock.ImportBundle(ctx, f)
}

// folder opens the workspace in a folder of the repository, which commits that
// are yet to be checked out may bring. The caller closes the view.
func (v *view) folder(name string) (*view, error) {
	top, err := os.OpenRoot(v.repo.Top)
	if err != nil {
		return nil, err
	}
	defer top.Close()
	for dir := path.Clean(name); dir != "."; dir = path.Dir(dir) {
		info, err := top.Lstat(dir)
		if _, noRepo := top.Lstat(dir + "/.git"); err == nil && (!info.IsDir() || noRepo == nil) {
			return nil, fail(Refused, "folder-blocked", "nothing was received: the handoff belongs in %s, and %s is a link, a file or another repository; move that away",
				prose.Code(name), prose.Code(dir))
		}
	}
	if err := top.MkdirAll(path.Clean(name), 0o777); err != nil {
		return nil, err
	}
	w := *v.Workspace
	w.root = filepath.Join(v.repo.Top, filepath.FromSlash(name))
	home, err := w.look(v.ctx)
	if err == nil {
		home.warnings = v.warnings
	}
	return home, err
}

// welcome fills in what to do next.
func (v *view) welcome(dock *travel.ScratchRepo, p *travel.Payload, r *Received) error {
	t, err := v.resolve(p.ID)
	if err != nil {
		return err
	}
	status, err := v.status()
	if err != nil {
		return err
	}
	branch := ""
	if p.State != nil && p.State.Git != nil {
		branch = p.State.Git.Branch
	} else if t.Meta.Git != nil {
		branch = t.Meta.Git.Branch
	}
	moves, err := dock.CheckoutCommands(v.ctx, p, branch, status)
	if err != nil {
		return err
	}
	if len(moves) > 0 && len(status.Entries) > 0 {
		v.warn("workspace-dirty", "", "this workspace has uncommitted changes, which may be in the way of the next steps; commit or stash them first")
	}
	r.Files, r.LeftBehind = sortWork(v.state(t.id, t.Meta))
	if len(r.LeftBehind) > 0 {
		v.warn("work-unsaved", "", "restore and pickup will report what the sender left behind, until it is copied by hand: %s", prose.Codes(r.LeftBehind))
	}
	r.Steps = v.steps(moves, t.id, len(r.Files) > 0)
	t.Meta.Transcript = "" // it stayed on the other machine
	r.Prompt = *v.prompt(t, protocol.ParseOutline(t.Body), "")
	return nil
}

// steps words the commands so that they work in the current folder.
func (v *view) steps(moves [][]string, id string, restore bool) []string {
	var place []string
	if here, err := Open(OpenOptions{}); err != nil || here.root != v.root {
		place = []string{"-C", v.root}
	}
	steps := []string{}
	add := func(program string, args ...string) {
		words := []string{program}
		for _, word := range slices.Concat(place, args) {
			words = append(words, prose.Arg(word))
		}
		steps = append(steps, strings.Join(words, " "))
	}
	for _, args := range moves {
		add("git", args...)
	}
	if restore {
		add("handoff", "restore", id)
	}
	return steps
}
