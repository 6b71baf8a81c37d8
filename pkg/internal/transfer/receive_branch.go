package transfer

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// returnedBranch is a remote's branch that is being taken back. Nothing on it is trusted.
type returnedBranch struct {
	scratch  *scratchRepo
	ref, tip string
	// trunks are the tips of the remote's branches that tasks are merged into.
	trunks []string
	// folder is the workspace's path below the repository's top.
	folder string
	// times holds when each commit was made that those lack.
	times map[string]time.Time
	// edits are what those commits did to files of a store, oldest first, from the one that was sent on.
	edits []fileEdit
	// wasSent holds the commits that `send` made, which are known by their fingerprints.
	wasSent map[string]bool
	// notes are its snapshots by id, which make one chain that ends in last.
	notes map[string]*branchNote
	last  *branchNote
	// sentFrom are the branches that the newest snapshot of each send was written on.
	sentFrom []string
	// landing are the local branches that it may be checked out on, the best first.
	landing []string
}

// readBranch makes the payload of a branch. Its base is the branch with the files of the store taken out.
func (r *receiving) readBranch(ctx context.Context) (err error) {
	if r.carrier.member != "" {
		return noRepository(r.site.Checkout)
	}
	b := &returnedBranch{scratch: r.carrier.scratch, ref: branchRefs + r.source.Branch}
	r.branch = b
	if err := b.fetch(ctx, r.carrier); err != nil {
		return err
	}
	if err := b.listEdits(ctx, string(r.site.Checkout.Folder())); err != nil {
		return err
	}
	if err := b.readNotes(ctx); err != nil {
		return err
	}
	if b.last == nil {
		return message.Refused(codes.BundleForeign, "the branch %s has no handoff, or is merged already",
			message.Code(r.source.Branch)).
			WithRemedy("give the one that `handoff send --branch` pushed, or that was made from it")
	}

	// The commits are for a pull request, so they do not land on a trunk. The current branch comes first.
	b.landing = []string{r.source.Branch}
	current, _ := b.scratch.repo.Branch()
	for _, sent := range b.sentFrom {
		if sent != "" && sent != git.Detached && !git.IsTrunk(sent) && b.landing[0] != current {
			b.landing = lists.AppendNew([]string{sent}, b.landing...)
		}
	}
	if b.wasSent[b.last.commit] && b.last.commit != b.tip {
		r.site.Warnings.Add(codes.NoNewNotes, "no notes were written on the branch after it was sent").
			WithRemedy("`handoff pickup` says what its commits have changed")
	}
	base, err := b.withoutStore(ctx, r.site.Store.Records.Pushes())
	if err != nil {
		return err
	}
	if r.payload, err = b.payloadOf(ctx, base); err != nil {
		return err
	}
	r.Sender, err = b.scratch.authorOf(ctx, b.tip)
	return err
}

func (b *returnedBranch) fetch(ctx context.Context, through carrier) error {
	remote, err := through.source(ctx)
	if err != nil {
		return err
	}
	if b.tip = remote.refs[b.ref]; b.tip == "" {
		return message.NotFound(codes.NotFound, "%s has no branch %s",
			message.Code(remote.name), message.Code(strings.TrimPrefix(b.ref, branchRefs))).
			WithRemedy("`git ls-remote --heads %s` lists its branches", message.Arg(remote.name))
	}

	refs := lists.Filter(slices.Sorted(maps.Keys(remote.refs)), func(ref string) bool {
		return ref == "HEAD" || git.IsTrunk(strings.TrimPrefix(ref, branchRefs))
	})
	b.trunks = lists.SortedSet(lists.Map(refs, func(ref string) string { return remote.refs[ref] }))
	if err := remote.fetch(ctx, append(refs, b.ref)); err != nil {
		return err
	}
	return b.scratch.checkPrerequisites(ctx, b.tip)
}

// track moves the remote-tracking branch as a fetch would, so that the commits count as pushed.
func (b *returnedBranch) track(ctx context.Context, remote string) error {
	tracking := "refs/remotes/" + remote + "/"
	if !slices.Contains(b.scratch.settings["remote."+remote+".fetch"], "+"+branchRefs+"*:"+tracking+"*") {
		return nil
	}
	return b.scratch.userCommand("update-ref", tracking+strings.TrimPrefix(b.ref, branchRefs), b.tip).Run(ctx)
}

// listEdits finds the workspace by what was sent. It is in the given folder if nothing tells.
func (b *returnedBranch) listEdits(ctx context.Context, folder string) error {
	cmd := b.scratch.command("rev-list", "--timestamp", "--topo-order", "--reverse", "--stdin")
	fields, err := outputFields(ctx, cmd.WithLines(commitRange(b.trunks, b.tip)))
	if err != nil {
		return err
	}
	b.times = map[string]time.Time{}
	var commits []string
	for pair := range slices.Chunk(fields, 2) {
		seconds, _ := strconv.ParseInt(pair[0], 10, 64)
		b.times[pair[1]] = time.Unix(seconds, 0).UTC()
		commits = append(commits, pair[1])
	}

	edits, err := b.scratch.listEdits(ctx, commits)
	b.wasSent = map[string]bool{}
	b.folder = folder
	for _, edit := range edits {
		folder, name, isInStore := strings.Cut("/"+edit.path, "/"+protocol.StoreDir+"/")
		if isInStore && store.IsFingerprintsName(name) {
			b.wasSent[edit.commit] = true
			b.folder = strings.TrimPrefix(folder, "/")
		}
	}
	// A link in the place of the store's parent would replace the store at a checkout.
	edits = lists.Filter(edits, func(edit fileEdit) bool {
		name := strings.TrimPrefix(edit.path, b.folder+"/")
		return !changes.Confined(name) || strings.EqualFold(name, path.Dir(protocol.StoreDir))
	})
	// What comes earlier, the user has chosen to commit.
	first := slices.IndexFunc(edits, func(edit fileEdit) bool { return b.wasSent[edit.commit] })
	b.edits = edits[max(first, 0):]
	return err
}

// payloadOf returns the last of the notes with its ancestors.
func (b *returnedBranch) payloadOf(ctx context.Context, base string) (_ *payload, err error) {
	head := b.last
	// What is sent next then builds on the commit that the checkout has.
	if head.commit == b.tip && head.data == nil {
		head.commit = base
	}
	p := &payload{base: base, snapshots: map[string][]byte{}}
	p.ID = head.id
	p.Folder = changes.Path(b.folder)
	for note := head; note != nil && p.snapshots[note.id] == nil; note = b.notes[store.IDOf(note.meta.Parent)] {
		if p.snapshots[note.id] = note.data; note.data == nil {
			note.meta.Snapshot = note.id + ".md"
			note.meta.Git = describe(b.landing[0], note.commit, false)
			if p.snapshots[note.id], err = protocol.Marshal(note.meta, note.body); err != nil {
				return nil, err
			}
		}
		if note.id != p.ID {
			p.Ancestors = append(p.Ancestors, note.id)
		}
	}

	// Notes that were written on the branch describe their commit, and the later ones show as drift.
	p.state = emptyState()
	p.state.Created = head.meta.Created
	p.state.Git = &changes.Head{Branch: b.landing[0], Commit: head.commit, Trunks: b.trunks}
	p.state.Folder = p.Folder
	if head.data != nil {
		name := head.commit + ":" + path.Join(b.folder, protocol.StoreDir, store.FingerprintsName(p.ID))
		contents, err := b.scratch.readObjects(ctx, []string{name}, maxStateBytes)
		if err != nil {
			return nil, err
		}
		p.state, _ = vault.ParseFingerprints(contents[0]) // without them, a pickup says what it cannot compare
	}
	return p, p.checkManifest()
}

// withoutStore returns a commit that is the tip, or follows it, and has the store as it was before the branch was
// sent. The history stays as it is, so that the branch can be pushed and sent again.
func (b *returnedBranch) withoutStore(ctx context.Context, pushes []vault.Push) (string, error) {
	paths := lists.SortedSet(lists.Map(b.edits, func(edit fileEdit) string { return edit.path }))
	if i := slices.IndexFunc(paths, func(name string) bool { return strings.ContainsAny(name, "\r\n") }); i >= 0 {
		return "", damaged("the name %s has a line break", quoteName(paths[i]))
	}
	names := lists.Map(paths, func(name string) string { return b.edits[0].commit + "^:" + name })
	files := make([]packedFile, len(paths))
	err := b.scratch.command().Objects(ctx, names, store.MaxFileBytes, func(i int, data []byte) error {
		if files[i] = regularFile(paths[i], data); data == nil {
			files[i].mode = 0
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	tree, err := tempIndex{scratch: b.scratch, base: b.tip}.writeTree(ctx, files)
	if err != nil {
		return "", err
	}
	return b.commitOnTip(ctx, tree, pushes)
}

// commitOnTip returns a commit with this tree that holds the tip, and the commits that earlier receives have put on
// the branch. A checkout that has those can thus go straight on.
func (b *returnedBranch) commitOnTip(ctx context.Context, tree string, pushes []vault.Push) (string, error) {
	// A signed commit cannot be made twice, so that of an earlier receive is taken.
	earlier, err := b.keptOn(ctx, b.last.id, b.tip)
	if isSame, _ := b.scratch.areSame(ctx, earlier+"^{tree}", tree); isSame || err != nil {
		return earlier, err
	}

	parents := []string{b.tip}
	isEarlierTip := func(push vault.Push) bool { return push.Received && push.Ref == b.ref }
	for _, push := range lists.Filter(pushes, isEarlierTip) {
		if earlier, err = b.keptOn(ctx, push.ID, push.Commit); err != nil {
			return "", err
		}
		if earlier == "" {
			continue
		}
		hasGoneOn, goneErr := b.scratch.isAncestor(ctx, push.Commit, b.tip)
		isHeld, err := b.scratch.isAncestor(ctx, earlier, b.tip)
		if err := cmp.Or(goneErr, err); err != nil {
			return "", err
		}
		if hasGoneOn && !isHeld {
			parents = lists.AppendNew(parents, earlier)
		}
	}
	if isClean, err := b.scratch.areSame(ctx, tree, b.tip+"^{tree}"); (isClean && len(parents) == 1) || err != nil {
		return b.tip, err
	}
	return b.scratch.writeCommit(ctx, newCommit{
		tree:        tree,
		parents:     parents,
		at:          b.times[b.tip],
		message:     "Take the handoff's notes off the branch\n",
		isForBranch: true,
	})
}

// keptOn returns the commit that a receive of a handoff has put on a tip, or "" if there is none.
func (b *returnedBranch) keptOn(ctx context.Context, id, tip string) (string, error) {
	kept := string(git.KeptReceived) + git.EscapeID(id)
	if followsTip, err := b.scratch.areSame(ctx, kept+"^", tip); !followsTip {
		return "", err
	}
	commit, err := b.scratch.command("rev-parse", kept).Output(ctx)
	return strings.TrimSpace(commit), err
}
