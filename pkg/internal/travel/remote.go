package travel

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/handoff/handoff/pkg/internal/prose"
)

// Remote is one address of a configured remote, as it answered just now.
type Remote struct {
	dock *Dock
	name string
	url  string
	// target is how git is told of it.
	target string
	// refs holds the object that each of its refs points to.
	refs map[string]string
}

// Source asks a remote what it has to fetch.
func (d *Dock) Source(name string) (*Remote, error) {
	urls, err := d.urls(name)
	if err != nil {
		return nil, err
	}
	return d.ask(name, urls[0], name)
}

// Destinations asks each address that a remote pushes to.
func (d *Dock) Destinations(name string) (all []*Remote, err error) {
	fetchURLs, err := d.urls(name)
	if err != nil {
		return nil, err
	}
	urls, err := d.urls(name, "--push", "--all")
	for _, url := range urls {
		target := url
		if slices.Equal(urls, fetchURLs) && !d.mirrors(name) {
			target = name
		}
		r, err := d.ask(name, url, target)
		if err != nil {
			return nil, err
		}
		all = append(all, r)
	}
	return all, err
}

// mirrors reports whether a push to the remote's name could do more than asked:
// send other refs, or make a local one to a commit that only the dock has.
func (d *Dock) mirrors(name string) bool {
	mirror, _ := d.words(d.direct("config", "--type=bool", "--get", "remote."+name+".mirror"))
	specs, _ := d.words(d.direct("config", "--get-all", "remote."+name+".fetch"))
	return slices.Contains(mirror, "true") || slices.ContainsFunc(specs, func(spec string) bool {
		return !strings.HasPrefix(strings.TrimLeft(spec, "+^"), "refs/heads/")
	})
}

func (d *Dock) urls(name string, flags ...string) ([]string, error) {
	names, err := d.words(d.direct("remote"))
	switch {
	case err != nil:
		return nil, err
	case len(names) == 0:
		return nil, refuse(UnknownRemote, "this repository has no remote; add one with `git remote add NAME URL`, or use a file")
	case !slices.Contains(names, name):
		return nil, refuse(UnknownRemote, "%s is not a remote of this repository, which has %s; `git remote add NAME URL` adds one", prose.Code(name), prose.Codes(names))
	}
	out, err := d.direct(slices.Concat([]string{"remote", "get-url"}, flags, []string{"--", name})...).Output(d.ctx)
	if err != nil {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(out, "\n"), "\n"), nil
}

func (d *Dock) ask(name, url, target string) (*Remote, error) {
	r := &Remote{dock: d, name: name, url: url, target: target, refs: map[string]string{}}
	out, err := d.direct("ls-remote", "--", target).Output(d.ctx)
	if err != nil {
		return nil, r.failed(err)
	}
	for line := range strings.Lines(out) {
		id, ref, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if !d.format.IsID(id) {
			return nil, refuse(Foreign, "the remote %s has another object format (SHA-1 or SHA-256) than this repository; use a remote of this project", prose.Code(name))
		}
		r.refs[ref] = id
	}
	return r, nil
}

// URL is the address without any credentials.
func (r *Remote) URL() string {
	scheme, rest, ok := strings.Cut(r.url, "://")
	host, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndexByte(host, '@'); ok && at >= 0 {
		return scheme + "://" + rest[at+1:]
	}
	return r.url
}

func (r *Remote) said(err error) string { return strings.ReplaceAll(said(err), r.url, r.URL()) }

func (r *Remote) failed(err error) error {
	if strings.Contains(err.Error(), "over limit") {
		return tooLarge("a file on the remote", maxObjectBytes)
	}
	return refuse(Unreachable, "the remote %s cannot be read:\n  %s\nCheck the network and your credentials with `git ls-remote %s`, or use a file.",
		prose.Code(r.name), r.said(err), prose.Arg(r.name))
}

// Offers lists the remote's handoffs by id.
func (r *Remote) Offers() (offers []Offer) {
	for _, ref := range slices.Sorted(maps.Keys(r.refs)) {
		if id, ok := idOf(ref); ok {
			offers = append(offers, Offer{id, r.refs[ref]})
		}
	}
	return offers
}

// Holds returns the commit that the remote has for a handoff, or "".
func (r *Remote) Holds(id string) string { return r.refs[Ref(id)] }

// Fetch brings parcels and their history into the dock.
func (r *Remote) Fetch(offers ...Offer) error {
	var refs, ids []string
	for _, offer := range offers {
		refs, ids = append(refs, Ref(offer.ID)), append(ids, offer.Commit)
	}
	if err := r.fetch(refs); err != nil {
		return err
	}
	present, err := r.dock.commits(ids)
	if err == nil && len(ids) == 1 && !present[ids[0]] {
		return damaged("%s is not a commit, or was replaced meanwhile", refs[0])
	}
	return err
}

// fetch names no local ref, and turns off all else that a fetch may write.
func (r *Remote) fetch(refs []string) error {
	if len(refs) == 0 {
		return nil
	}
	cmd := r.dock.metered(wary(r.dock.git(refs, "-c", "fetch.unpackLimit=1", "-c", "fetch.writeCommitGraph=false", "-c", "fetch.bundleURI=",
		"fetch", "--stdin", "--refmap=", "--no-write-fetch-head", "--no-tags", "--no-prune", "--no-recurse-submodules", "--no-auto-gc", "--no-filter")))
	cmd.Args = append(cmd.Args, "--", r.target)
	if err := cmd.Run(r.dock.ctx); err != nil {
		return r.failed(err)
	}
	return nil
}

// Lacks returns the history of base that the remote lacks. Remote-tracking
// branches may be out of date either way, so it goes by what the remote says,
// and fetches the branches that have moved on.
func (r *Remote) Lacks(base string) (History, error) {
	h, present, err := r.lacks(base)
	if err != nil || len(h.Commits) == 0 {
		return h, err
	}
	tracked, err := r.dock.words(r.dock.direct("for-each-ref", "--format=%(refname)", "refs/remotes/"+r.name+"/"))
	if err != nil {
		return h, err
	}
	var moved []string
	for _, ref := range append(tracked, "HEAD") {
		ref = strings.Replace(ref, "refs/remotes/"+r.name+"/", "refs/heads/", 1)
		if id := r.refs[ref]; id != "" && !present[id] {
			moved = append(moved, ref)
		}
	}
	if len(moved) == 0 {
		return h, nil
	} else if err := r.fetch(moved); err != nil {
		return h, err
	}
	h, _, err = r.lacks(base)
	return h, err
}

func (r *Remote) lacks(base string) (History, map[string]bool, error) {
	tips := slices.Collect(maps.Values(r.refs))
	present, err := r.dock.commits(tips)
	if err != nil {
		return History{}, nil, err
	}
	h, err := r.dock.history(base, slices.DeleteFunc(tips, func(id string) bool { return !present[id] }))
	return h, present, err
}

// Push creates the handoff's ref or, if the offer has no commit, deletes it. It
// fails if the ref has changed since the remote was asked.
func (r *Remote) Push(offer Offer) error {
	ref := Ref(offer.ID)
	// The user's pre-push hook runs, and what it writes must outlast the dock.
	cmd := r.dock.metered(r.dock.direct("push", "--no-follow-tags", "--recurse-submodules=no", "--force-with-lease="+ref+":"+r.refs[ref]))
	cmd.Env = append(cmd.Env, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+strconv.Quote(r.dock.path("objects")))
	target := r.target
	if target != r.name {
		// Given a bare address, newer git finds the remote that has it and updates
		// its tracking refs. One that is made up for the push has none.
		target = "handoff-destination"
		cmd.Args = append([]string{"-c", "remote." + target + ".url=" + r.url}, cmd.Args...)
	}
	cmd.Args = append(cmd.Args, "--", target, offer.Commit+":"+ref)
	err := cmd.Run(r.dock.ctx)
	if exitCode(err) == 0 {
		return err
	}
	remedy := "Check that you may push to " + sentRefs + "* there, or use a file: `handoff send --output FILE`."
	if strings.Contains(err.Error(), "shallow update") {
		remedy = "It lacks history that this shallow clone lacks too; run `git fetch --unshallow` first."
	}
	return refuse(Rejected, "the push to %s was rejected:\n  %s\n%s", prose.Code(r.name), r.said(err), remedy)
}
