package transfer

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/render"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// packBranch lays the work and the notes over the recorded commit, as `git add` would store them. A branch
// is of one repository: the workspace's own or, in a plain folder, the member whose remote is used.
func (s *Sending) packBranch(ctx context.Context, chain []*store.Snapshot) error {
	name := s.options.Branch
	s.GitRef = branchRefs + name
	isValid, err := s.carrier.scratch.isBranchName(ctx, name)
	if err != nil {
		return err
	}
	if !isValid || name == "HEAD" || strings.HasPrefix(name, "refs/") {
		return message.Usage(codes.Usage, "%s cannot be the name of a branch", message.Code(name)).
			WithRemedy("give one such as handoff/login")
	}

	work, err := s.branchWork(ctx)
	if err != nil {
		return err
	}
	s.sortWork("the branch")

	withoutPaths := pathRemover(s.site, s.snap)
	notes, err := s.branchNotes(ctx, chain, withoutPaths)
	if err != nil {
		return err
	}
	own, err := protocol.Parse(s.payload.snapshots[s.snap.ID])
	if err != nil {
		return err
	}

	ownPath := s.storePath(s.snap.ID + ".md")
	s.Command = shellLine("handoff", "pickup", ownPath)
	s.Return = shellLine(message.Program(), "receive", "--apply", "--branch", name)
	if s.options.Remote != DefaultRemote {
		s.Return += " --remote " + message.Arg(s.options.Remote)
	}
	s.Prompt = render.Prompt{
		Meta:       own.Meta,
		Outline:    protocol.ParseOutline(own.Body),
		ChainGoal:  withoutPaths(s.site.Store.Lineage.Goal(s.snap, protocol.ParseOutline(s.snap.Body))),
		Path:       ownPath,
		Branch:     name,
		ID:         s.snap.ID,
		LeftBehind: s.LeftBehind,
	}.Text()
	text := render.BranchMessage(s.snap.ID, withoutPaths(s.payload.Title), ownPath, s.work.left.list())
	return s.writeBranchTree(ctx, append(work, notes...), text)
}

func (s *Sending) writeBranchTree(ctx context.Context, files []packedFile, text string) error {
	index := tempIndex{scratch: s.carrier.scratch, base: s.payload.base}
	if err := index.convert(ctx, files, func(packedFile) bool { return true }); err != nil {
		return err
	}
	if err := index.refuseUnfiltered(ctx, files); err != nil {
		return err
	}
	tree, err := index.writeTree(ctx, files)
	if err != nil {
		return err
	}
	text += "\n" + git.TreeTrailer + tree + "\n"
	s.branchCommit = newCommit{tree: tree, at: s.payload.Created, message: text, isForBranch: true}
	return nil
}

// branchWork returns the work of the branch's repository, and leaves that of the others behind.
func (s *Sending) branchWork(ctx context.Context) (files []packedFile, err error) {
	state := s.payload.state
	if state == nil {
		return nil, nil
	}
	own := state.RepoOf(s.carrier.member + "/")
	if string(own.Path) != cmp.Or(s.carrier.member, ".") {
		return nil, message.NotFound(codes.NotFound, "the handoff does not record the repository %s",
			message.Code(s.carrier.member)).
			WithRemedy("write a new handoff")
	}
	s.payload.base = own.Commit

	for _, repo := range s.work.repos() {
		if repo.Path == own.Path {
			continue
		}
		s.work.leaveWorkOf(repo.Path, "it lies in another repository")
		if repo.Path == "." {
			continue
		}

		name := string(repo.Path)
		isOwnSubmodule := s.site.Checkout.Survey(ctx).IsSubmodule(name) && state.RepoOf(name).Path == own.Path
		switch sent, err := s.findUnpushed(ctx, repo); {
		case err != nil:
			return nil, err
		case sent != nil:
			s.work.left.leave(name, "the submodule or nested repository has commits that were not pushed")
		case isOwnSubmodule && repo.Commit != "":
			link := packedFile{path: s.work.inRepo(own.Path, name), mode: git.Submodule, data: []byte(repo.Commit)}
			files = append(files, link)
		}
	}
	return append(files, s.work.filesOf(own.Path)...), nil
}

// branchNotes returns the store's files for the branch, and puts those copies in the payload. A snapshot that
// the recorded commit has already is left as it is there.
//
// Whoever can read the repository can read a branch, and it may be merged. So its notes are copies that say
// nothing of the sender's machine, and nothing of an earlier conversation but what that passes on.
func (s *Sending) branchNotes(
	ctx context.Context, chain []*store.Snapshot, withoutPaths func(string) string,
) (files []packedFile, err error) {
	paths := lists.Map(chain, func(snap *store.Snapshot) string { return s.storePath(snap.ID + ".md") })
	committed := make([][]byte, len(chain))
	if s.payload.base != "" {
		names := lists.Map(paths, func(path string) string { return s.payload.base + ":" + path })
		if committed, err = s.carrier.scratch.readObjects(ctx, names, store.MaxFileBytes); err != nil {
			return nil, err
		}
	}

	for i, snap := range chain {
		meta, body := snap.Meta, snap.Body
		if i > 0 && snap.IsRecovered() {
			meta.Title = ""
			body = render.PassedOn(protocol.ParseOutline(body))
		}
		meta.Workspace = protocol.SentWorkspace
		meta.Transcript = ""
		data, err := protocol.Marshal(meta, body)
		if err != nil {
			return nil, err
		}
		s.payload.snapshots[snap.ID] = []byte(withoutPaths(string(data)))
		if !store.SameText(committed[i], snap.Data) {
			files = append(files, regularFile(paths[i], s.payload.snapshots[snap.ID]))
		}
	}

	// A tracked latest.md, as on a branch of release 0.2.0, would block every switch after the next handoff.
	files = append(files, packedFile{path: s.storePath(protocol.LatestName)})
	if s.payload.state == nil {
		return files, nil
	}
	fingerprints, err := vault.FormatFingerprints(s.branchState(withoutPaths))
	return append(files, regularFile(s.storePath(store.FingerprintsName(s.snap.ID)), fingerprints)), err
}

func (s *Sending) storePath(name string) string {
	return s.site.fromTop(path.Join(protocol.StoreDir, name))
}

// branchState returns the state as a clone of the branch sees it.
func (s *Sending) branchState(withoutPaths func(string) string) *changes.State {
	state := s.payload.state
	if member := s.carrier.member; member != "" {
		state = state.Within(member)
		for _, name := range s.LeftBehind {
			if !fsutil.Within(name, member) {
				const why = "had work that is not on this branch"
				state.Blind = append(state.Blind, changes.BlindSpot{Path: changes.Path("../" + name), Why: why})
			}
		}
	}

	state.SentTo = s.options.Branch
	for i, spot := range state.Blind {
		state.Blind[i].Path = changes.Path(withoutPaths(string(spot.Path)))
		state.Blind[i].Why = withoutPaths(spot.Why)
	}
	for i, check := range state.Checks {
		state.Checks[i].Command = withoutPaths(check.Command)
		state.Checks[i].Summary = withoutPaths(check.Summary)
	}
	return state
}

func (s *Sending) pushBranch(ctx context.Context) error {
	remedy := message.Advicef("Check that you may push a branch of that name there, " +
		"and that the host takes your git identity, which is the commit's. Or use `handoff export`.")
	if err := s.push(ctx, s.payload.ids(), remedy); err != nil {
		return err
	}

	status := s.site.Checkout.Survey(ctx).Own.State
	if status != nil && status.Settings.Enabled("core.sparsecheckout", false) {
		if err := s.site.Store.MakeRoomForBranch(ctx, s.payload.ids()); err != nil {
			s.site.Warnings.Add(codes.IO, "on that branch, git will show the notes here as changed: %v", err)
		}
	}
	return nil
}

// keepBranchCommit copies the commit of a branch, if one is sent, to the user's repository. Git makes a
// remote-tracking branch of it after the push.
func (s *Sending) keepBranchCommit(ctx context.Context) error {
	const packFile = "branch.pack"
	if s.options.Branch == "" {
		return nil
	}
	known := slices.DeleteFunc([]string{s.payload.base}, func(id string) bool { return id == "" })
	if err := s.carrier.scratch.writePack(ctx, packFile, "", commitRange(known, s.commit), "--revs"); err != nil {
		return err
	}
	return s.carrier.scratch.keepPack(ctx, packFile)
}

// isBranchName reports whether name is valid for a branch, and can stand for one on git's command line,
// where "@" means HEAD.
func (s *scratchRepo) isBranchName(ctx context.Context, name string) (bool, error) {
	isValid, err := s.userCommand("check-ref-format", branchRefs+name).Ask(ctx)
	return isValid && name != "@" && !strings.HasPrefix(name, "-"), err
}
