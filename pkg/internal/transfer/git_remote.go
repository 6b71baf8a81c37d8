package transfer

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// gitRemote is one address of a configured remote, with the refs that it had when
// it was asked. It can be used until its scratch repository is closed.
type gitRemote struct {
	scratch *scratchRepo
	name    string
	// url may hold credentials. Messages use [gitRemote.URL].
	url string
	// target stands for the remote on git's command line. It is the name, so that
	// the remote's own settings apply, or else the url.
	target string
	// refs holds the id of the object that each of its refs points to.
	refs map[string]string
}

// Source lists the refs at the address that the named remote fetches from.
func (s *scratchRepo) Source(ctx context.Context, name string) (*gitRemote, error) {
	urls, err := s.remoteURLs(ctx, name)
	if err != nil {
		return nil, err
	}

	remote := &gitRemote{scratch: s, name: name, url: urls[0], target: name}
	if err := remote.listRefs(ctx); err != nil {
		return nil, err
	}
	return remote, nil
}

// Destinations lists the refs at each address that the named remote pushes to.
func (s *scratchRepo) Destinations(ctx context.Context, name string) ([]*gitRemote, error) {
	fetchURLs, err := s.remoteURLs(ctx, name)
	if err != nil {
		return nil, err
	}
	pushURLs, err := s.remoteURLs(ctx, name, "--push", "--all")
	if err != nil {
		return nil, err
	}

	// Given the name, git lists and fetches from the fetch address, but pushes to all the push addresses.
	canUseName := slices.Equal(pushURLs, fetchURLs) && !s.isMirror(name)

	var remotes []*gitRemote
	for _, url := range pushURLs {
		remote := &gitRemote{scratch: s, name: name, url: url, target: url}
		if canUseName {
			remote.target = name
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
func (s *scratchRepo) isMirror(name string) bool {
	if s.settings.Enabled("remote."+name+".mirror", false) {
		return true
	}
	for _, refspec := range s.settings["remote."+name+".fetch"] {
		if !strings.HasPrefix(strings.TrimLeft(refspec, "+^"), "refs/heads/") {
			return true
		}
	}
	return false
}

// remoteURLs returns what `git remote get-url` prints with these flags: at least one address.
func (s *scratchRepo) remoteURLs(ctx context.Context, name string, flags ...string) ([]string, error) {
	if err := s.checkRemoteExists(ctx, name); err != nil {
		return nil, err
	}

	args := slices.Concat([]string{"remote", "get-url"}, flags, []string{"--", name})
	out, err := s.userCommand(args...).Output(ctx)
	if err != nil {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(out, "\n"), "\n"), nil
}

func (s *scratchRepo) checkRemoteExists(ctx context.Context, name string) error {
	names, err := outputFields(ctx, s.userCommand("remote"))
	if err != nil {
		return err
	}

	if len(names) == 0 {
		return message.NotFound(codes.RemoteUnknown, "this repository has no remote").
			WithRemedy("add one with `git remote add NAME URL`, or use a file")
	}
	if !slices.Contains(names, name) {
		const cause = "%s is not a remote of this repository, which has %s"
		return message.NotFound(codes.RemoteUnknown, cause, message.Code(name), message.Codes(names)).
			WithRemedy("`git remote add NAME URL` adds one")
	}
	return nil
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

// Offers lists the remote's handoffs, sorted by their refs.
func (r *gitRemote) Offers() []remoteOffer {
	var offers []remoteOffer
	for _, ref := range slices.Sorted(maps.Keys(r.refs)) {
		if id, ok := idOfRef(ref); ok {
			offers = append(offers, remoteOffer{ID: id, Commit: r.refs[ref]})
		}
	}
	return offers
}

// PayloadCommit returns the commit that the remote has for a handoff, or "" if it has none.
func (r *gitRemote) PayloadCommit(id string) string { return r.refs[refOf(id)] }

// Tip returns the object that the remote has under a ref, or "".
func (r *gitRemote) Tip(ref string) string { return r.refs[ref] }

// URL returns the remote's address without any credentials.
func (r *gitRemote) URL() string {
	scheme, rest, ok := strings.Cut(r.url, "://")
	if !ok {
		return r.url
	}

	authority, _, _ := strings.Cut(rest, "/")
	at := strings.LastIndexByte(authority, '@')
	if at < 0 {
		return r.url
	}
	return scheme + "://" + rest[at+1:]
}

// redactedMessage is [gitMessage] without the credentials in the remote's address.
func (r *gitRemote) redactedMessage(err error) string {
	return strings.ReplaceAll(gitMessage(err), r.url, r.URL())
}

// readError explains why listing or fetching from the remote has failed.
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
