package transfer

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// gitRemote is one address of a configured remote, with the refs that it had when
// it was asked. It can be used until its scratch repository is closed.
type gitRemote struct {
	scratch *scratchRepo
	name    string
	// url may hold credentials. Messages use [gitRemote.shownURL].
	url string
	// target stands for the remote on git's command line. It is the name, so that
	// the remote's own settings apply, or else the url.
	target string
	// refs holds the id of the object that each of its refs points to.
	refs map[string]string
}

// source lists the refs at the address that the carrier's remote fetches from.
func (c carrier) source(ctx context.Context) (*gitRemote, error) {
	urls, err := c.urls(ctx)
	if err != nil {
		return nil, err
	}
	remote := &gitRemote{scratch: c.scratch, name: c.remote, url: urls[0], target: c.remote}
	return remote, remote.listRefs(ctx)
}

// destinations lists the refs at each address that the carrier's remote pushes to.
func (c carrier) destinations(ctx context.Context) (remotes []*gitRemote, err error) {
	fetchURLs, err := c.urls(ctx)
	if err != nil {
		return nil, err
	}
	pushURLs, err := c.urls(ctx, "--push", "--all")
	if err != nil {
		return nil, err
	}

	for _, url := range pushURLs {
		remote := &gitRemote{scratch: c.scratch, name: c.remote, url: url, target: url}
		// Given the name, git lists and fetches from the fetch address, but pushes to all the push addresses.
		if slices.Equal(pushURLs, fetchURLs) && !c.isMirror() {
			remote.target = c.remote
		}
		if err := remote.listRefs(ctx); err != nil {
			return nil, err
		}
		remotes = append(remotes, remote)
	}
	return remotes, nil
}

// isMirror reports whether a push to the remote's name could do more than it is
// asked to. A push mirror is sent all refs. A remote that fetches more than branches
// would get a local ref to the pushed commit, which only the scratch repository has.
func (c carrier) isMirror() bool {
	fetchesMore := func(refspec string) bool { return !strings.HasPrefix(strings.TrimLeft(refspec, "+^"), branchRefs) }
	return c.scratch.settings.Enabled("remote."+c.remote+".mirror", false) ||
		slices.ContainsFunc(c.scratch.settings["remote."+c.remote+".fetch"], fetchesMore)
}

// urls returns what `git remote get-url` prints with these flags: at least one address.
func (c carrier) urls(ctx context.Context, flags ...string) ([]string, error) {
	names, err := outputFields(ctx, c.scratch.userCommand("remote"))
	switch {
	case err != nil:
		return nil, err
	case len(names) == 0:
		return nil, message.NotFound(codes.RemoteUnknown, "this repository has no remote").
			WithRemedy("add one with `git remote add NAME URL`, or use a file")
	case !slices.Contains(names, c.remote):
		const cause = "%s is not a remote of this repository, which has %s"
		return nil, message.NotFound(codes.RemoteUnknown, cause, message.Code(c.remote), message.Codes(names)).
			WithRemedy("`git remote add NAME URL` adds one")
	}

	args := slices.Concat([]string{"remote", "get-url"}, flags, []string{"--", c.remote})
	out, err := c.scratch.userCommand(args...).Output(ctx)
	return strings.Split(strings.TrimSuffix(out, "\n"), "\n"), err
}

// listRefs asks the remote for its refs, and sets r.refs.
func (r *gitRemote) listRefs(ctx context.Context) error {
	var out strings.Builder
	cmd := r.scratch.userCommand("ls-remote", "--", r.target)
	cmd.Stdout = &out
	if err := r.transfer(ctx, cmd); err != nil {
		return r.readError(err)
	}

	r.refs = map[string]string{}
	for line := range strings.Lines(out.String()) {
		id, ref, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if !r.scratch.format.IsID(id) {
			const cause = "the remote %s has another object format (SHA-1 or SHA-256) than this repository"
			return message.Refused(codes.BundleForeign, cause, message.Code(r.name)).
				WithRemedy("use a remote of this project")
		}
		r.refs[ref] = id
	}
	return nil
}

// fetch brings the objects of the remote's refs into the scratch repository. It
// names no local ref, and turns off all else that a fetch may write in the user's.
func (r *gitRemote) fetch(ctx context.Context, refs []string) error {
	if len(refs) == 0 {
		return nil
	}
	cmd := r.scratch.command("fetch", "--stdin", "--refmap=", "--no-write-fetch-head", "--no-tags",
		"--no-prune", "--no-recurse-submodules", "--no-auto-gc", "--no-filter", "--progress", "--", r.target)
	cmd = withConfig(cmd, "fetch.unpackLimit=1", "fetch.writeCommitGraph=false", "fetch.bundleURI=")
	return r.readError(r.transfer(ctx, withObjectLimit(cmd).WithLines(refs)))
}

// missingHistory returns the history of base that the remote lacks. It goes by the
// refs that the remote has listed, because remote-tracking branches may be ahead of
// those or behind them. It may fetch into the scratch repository.
func (r *gitRemote) missingHistory(ctx context.Context, base string) (history, error) {
	missing, present, err := r.historyBeyondTips(ctx, base)
	if err != nil || len(missing.commits) == 0 {
		return missing, err
	}

	// HEAD or a tracked branch that has moved on may hold some of those commits, which shows only once it is fetched.
	trackingRefs := "refs/remotes/" + r.name + "/"
	tracked, err := outputFields(ctx, r.scratch.userCommand("for-each-ref", "--format=%(refname)", trackingRefs))
	if err != nil {
		return missing, err
	}
	var moved []string
	for _, ref := range append(tracked, "HEAD") {
		ref = strings.Replace(ref, trackingRefs, branchRefs, 1)
		if tip, ok := r.refs[ref]; ok && !present[tip] {
			moved = append(moved, ref)
		}
	}
	if err := r.fetch(ctx, moved); err != nil || len(moved) == 0 {
		return missing, err
	}

	missing, _, err = r.historyBeyondTips(ctx, base)
	return missing, err
}

// historyBeyondTips returns the history of base that the remote's refs lack, as far as
// can be told from those whose commits are present here. It also returns that set.
func (r *gitRemote) historyBeyondTips(ctx context.Context, base string) (history, map[string]bool, error) {
	tips := slices.Collect(maps.Values(r.refs))
	present, err := r.scratch.presentCommits(ctx, tips)
	if err != nil {
		return history{}, nil, err
	}
	missing, err := r.scratch.historyBeyond(ctx, base, lists.Filter(tips, func(id string) bool { return present[id] }))
	return missing, present, err
}

// push points a ref on the remote at a commit, or deletes it if that is empty. It fails if the ref has
// changed since it was listed. The remedy is for a rejection whose cause is not known.
func (r *gitRemote) push(ctx context.Context, ref, commit, remedy string) error {
	lease := "--force-with-lease=" + ref + ":" + r.refs[ref]

	// The user's pre-push hook runs, and any object that it writes must outlast the scratch
	// repository. So git runs in the user's repository, and only reads the scratch objects.
	cmd := r.scratch.userCommand("push", "--no-follow-tags", "--recurse-submodules=no", "--progress", lease)
	cmd = withEnv(cmd, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+strconv.Quote(r.scratch.path("objects")))

	target := r.target
	if target != r.name {
		// Given a bare address, newer git finds the remote that has it and updates
		// its tracking refs. A remote that is made up for this push has none.
		target = "handoff-destination"
		cmd = withConfig(cmd, "remote."+target+".url="+r.url)
	}
	cmd.Args = append(cmd.Args, "--", target, commit+":"+ref)
	return r.upload(ctx, cmd, remedy)
}

// uploadLFS puts content that is here into the remote's LFS store, whether or not a hook would.
func (r *gitRemote) uploadLFS(ctx context.Context, sums []string) error {
	// That many hashes fit on a command line of any system.
	const sumsPerRun = 100

	for batch := range slices.Chunk(sums, sumsPerRun) {
		cmd := r.scratch.userCommand(slices.Concat([]string{"lfs", "push", "--object-id", "--", r.target}, batch)...)
		if err := r.upload(ctx, cmd, "Check that the host takes LFS content, with `git lfs env`."); err != nil {
			return err
		}
	}
	return nil
}

// upload runs a command that writes to the remote, and explains a rejection.
func (r *gitRemote) upload(ctx context.Context, cmd git.Command, remedy string) error {
	// By the meter of git-lfs, a long upload shows that it is alive.
	err := r.transfer(ctx, withEnv(cmd, "GIT_LFS_FORCE_PROGRESS=1"))
	if !isGitExit(err) {
		return err
	}
	if strings.Contains(err.Error(), "shallow update") {
		remedy = "It lacks history that this shallow clone lacks too; run `git fetch --unshallow` first."
	}
	const cause = "the push to %s was rejected:\n  %s"
	return message.Environment(codes.PushRejected, cause, message.Code(r.name), r.redactedMessage(err)).
		WithRemedy("%s", remedy)
}

// readError explains why listing or fetching from the remote has failed, if it has.
func (r *gitRemote) readError(err error) error {
	if !isGitExit(err) {
		return err
	}
	// These are git's words for the limit that withObjectLimit sets.
	if strings.Contains(err.Error(), "over limit") {
		return tooLarge("a file on the remote", maxObjectBytes)
	}

	const cause = "the remote %s cannot be read:\n  %s"
	return message.Environment(codes.RemoteFailed, cause, message.Code(r.name), r.redactedMessage(err)).
		WithRemedy("Check the network and your credentials with `git ls-remote %s`, or use a file.",
			message.Arg(r.name))
}

// redactedMessage is [gitMessage] without the credentials in the remote's address.
func (r *gitRemote) redactedMessage(err error) string {
	return strings.ReplaceAll(gitMessage(err), r.url, r.shownURL())
}

// shownURL returns the remote's address without any credentials.
func (r *gitRemote) shownURL() string {
	scheme, rest, ok := strings.Cut(r.url, "://")
	if !ok {
		return r.url
	}
	authority, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + rest[strings.LastIndexByte(authority, '@')+1:]
}

// maxDownloadBytes bounds what the scratch repository may hold during a transfer. Only a test changes it.
var maxDownloadBytes int64 = maxBundleBytes

// transfer runs a command that talks to the remote, and shows its progress if anyone is watching.
// It ends the command if that stalls, or downloads too much. The error is then a [message.Error].
func (r *gitRemote) transfer(ctx context.Context, cmd git.Command) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)

	var printed atomic.Int64
	meter := writerFunc(func(p []byte) { printed.Add(int64(len(p))) })
	cmd.Stdout = io.MultiWriter(meter, cmp.Or(cmd.Stdout, io.Discard))
	cmd.Stderr = io.MultiWriter(meter, cmp.Or(r.scratch.progress, io.Discard))
	go func() { cancel(r.watch(ctx, &printed)) }()

	err := cmd.Run(ctx)
	if ended, ok := errors.AsType[*message.Error](err); ok {
		return ended
	}
	if err == nil {
		_, err = r.downloaded()
	}
	return err
}

// watch returns why a transfer must end, or nil once ctx has. A transfer may show no
// sign of life for a minute, unless HANDOFF_GIT_TIMEOUT says otherwise.
func (r *gitRemote) watch(ctx context.Context, printed *atomic.Int64) error {
	limit := git.Timeout(time.Minute)
	var progress int64
	for lastProgress := time.Now(); time.Since(lastProgress) <= limit; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(100 * time.Millisecond):
		}

		downloaded, err := r.downloaded()
		if err != nil {
			return err
		}
		if now := downloaded + printed.Load(); now != progress {
			progress = now
			lastProgress = time.Now()
		}
	}

	const cause = "the transfer with %s made no progress for %s, and was ended"
	return message.Environment(codes.RemoteFailed, cause, message.Code(r.name), limit).
		WithRemedy("check the network; for a slow host or hook, set HANDOFF_GIT_TIMEOUT (such as 10m)")
}

// downloaded returns the size of the packs in the scratch repository, whole or in the making.
// It fails if that is past the limit.
func (r *gitRemote) downloaded() (size int64, err error) {
	// Git renames its files meanwhile, so one may be gone.
	entries, _ := os.ReadDir(r.scratch.path("objects/pack"))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
	}
	if size > maxDownloadBytes {
		const cause = "the download is past the limit of %d MiB"
		return size, message.Refused(codes.TooLarge, cause, maxDownloadBytes/mebibyte).
			WithRemedy("run `git fetch` first, and name one handoff by its id")
	}
	return size, nil
}
