package transfer

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol/codes"
)

// This file decides which of the saved work stays here, and how much is told of it.

// withholdExcluded keeps back the files that the user excludes.
func (p *packer) withholdExcluded(files []changes.File) error {
	for _, path := range p.options.Exclude {
		covered := workspace.Select(p.site.Location, files, changes.File.Name, path)
		if len(covered) == 0 && len(p.membersAt(p.payload.State, path)) == 0 {
			return message.NotFound(codes.NotFound,
				"%s is not part of the saved work, and only that can be excluded", message.Code(path)).
				WithRemedy("check the path")
		}
		for _, f := range covered {
			p.withheld[f.Path] = "the sender left it out"
		}
	}
	return nil
}

// dropIgnoredMembers takes out, names and all, the work of the repositories that git ignores and the user has
// not named. One that had work becomes a blind spot.
func (p *packer) dropIgnoredMembers(ctx context.Context) {
	state := p.payload.State
	survey := p.site.Checkout.Survey(ctx)
	var staying []string
	for _, member := range p.repos()[1:] {
		path := string(member.Path)
		isIgnored := member.Ignored || survey.Ignores(path)
		if isIgnored && path != p.carrier.member && !p.isNamedIn(p.options.Members, path) {
			staying = append(staying, path)
		}
	}
	if len(staying) == 0 {
		return
	}

	stays := func(path changes.Path) bool {
		return slices.ContainsFunc(staying, func(member string) bool { return fsutil.Within(string(path), member) })
	}
	state.Blind = slices.DeleteFunc(state.Blind, func(spot changes.BlindSpot) bool { return stays(spot.Path) })
	for _, member := range state.Repos {
		if stays(member.Path) && len(p.workOf(member)) > 0 {
			state.Blind = append(state.Blind, changes.BlindSpot{Path: member.Path, Why: "had work that was not sent"})
			p.withheld[member.Path] = "git ignores this repository"
			p.leave(string(member.Path), p.withheld[member.Path])
		}
	}
	state.Work = slices.DeleteFunc(state.Work, func(f changes.File) bool { return stays(f.Path) })
	state.Repos = slices.DeleteFunc(state.Repos, func(member changes.Member) bool { return stays(member.Path) })

	warning := p.site.Warnings.Add(codes.MemberLeftBehind,
		"any work and commits in %s stay here, as git ignores that folder", message.Codes(staying))
	if p.options.Branch == "" {
		warning.WithRemedy("if the reader may see them, add --member %s", message.Arg(staying[0]))
	}
}

// readConversions notes what git does to each file. Older records name no filter, and one may have been set up since.
func (p *packer) readConversions(ctx context.Context, state *changes.State) error {
	survey := p.site.Checkout.Survey(ctx)
	for _, view := range survey.Views() {
		if view.Err != nil && !errors.Is(view.Err, git.ErrNoRepository) && p.hasWorkIn(view) {
			return unknownFilters(view.Err)
		}
	}
	now, err := survey.Conversions(ctx, changes.Names(slices.Concat(state.Work, state.KeyFiles)))
	if err != nil {
		return unknownFilters(err)
	}

	// After `git mv`, the index still holds what the old path's filter made of a file, and a commit would too.
	byBlob := map[string]git.Conversion{}
	for _, f := range state.Work {
		if f.Kind == changes.Absent && f.Base.ID != "" && now[f.Name()].MayEncrypt() {
			byBlob[f.Base.ID] = now[f.Name()]
		}
	}
	p.conversions = now
	for _, f := range state.Work {
		entry, _ := survey.Find(f.Name())
		moved := byBlob[entry.Index.ID]
		if f.Staged != nil && len(f.Staged.Blobs) > 0 {
			moved = cmp.Or(moved, byBlob[f.Staged.Blobs[0]])
		}
		p.conversions[f.Name()] = cmp.Or(now[f.Name()], moved, f.Conversion)
	}
	return nil
}

func (p *packer) hasWorkIn(view *git.View) bool {
	return slices.ContainsFunc(p.payload.State.Work, func(f changes.File) bool {
		return p.withheld[f.Path] == "" && string(p.payload.State.RepoOf(f.Name()).Path) == view.Path
	})
}

func unknownFilters(err error) error {
	return message.Environment(codes.GitUnavailable, "git cannot tell which files it would encrypt: %w", err).
		WithRemedy("mend that, and try again")
}

func (p *packer) mayBeEncrypted(f changes.File) bool {
	return p.conversions[f.Name()].MayEncrypt() || f.Conversion.MayEncrypt()
}

// heldKind is a kind of file that stays here unless the user names it.
type heldKind struct {
	code codes.Code
	// why is about one file, and remedy about several.
	why, remedy string
	is          func(changes.File) bool
}

// withholdUnnamed keeps back the files that `git push` would not give away as they are, and those that cannot be
// searched for secrets, unless the user names them.
func (p *packer) withholdUnnamed(ctx context.Context, files []changes.File) {
	for _, f := range files {
		if p.withheld[f.Path] == "" && !p.mayLeave(string(p.payload.State.RepoOf(f.Name()).Path)) {
			p.withheld[f.Path] = "it lies in another repository"
		}
	}

	survey := p.site.Checkout.Survey(ctx)
	for _, kind := range []heldKind{
		{
			code:   codes.FilteredLeftBehind,
			why:    "git stores it through a filter, which may encrypt it",
			remedy: "commit them, so that they travel as git stores them, or name them with --allow-secret PATH",
			is:     func(f changes.File) bool { return p.mayBeEncrypted(f) && !p.allowsFile(f) },
		},
		{
			code:   codes.FilteredLeftBehind,
			why:    "its filter is not active, so the branch would hold its plain text",
			remedy: "set the filter up or unlock it, as `git-crypt unlock` does",
			is: func(f changes.File) bool {
				return p.options.Branch != "" && f.WasFiltered() && !survey.HasFilter(f.Name(), f.Conversion)
			},
		},
		{
			code:   codes.HiddenLeftBehind,
			why:    "git was told to overlook its edits, and such edits often hold passwords",
			remedy: "--allow-secret PATH sends them",
			is:     func(f changes.File) bool { return f.Hidden && !p.allowsFile(f) },
		},
		{
			code:   codes.UnsearchableLeftBehind,
			why:    "it is compressed or a database, and cannot be searched for secrets",
			remedy: "--allow-secret PATH sends them",
			is:     func(f changes.File) bool { return p.isUnsearchable(f) && !p.allowsFile(f) },
		},
	} {
		p.withhold(files, kind)
	}
}

func (p *packer) withhold(files []changes.File, kind heldKind) {
	var names []string
	for _, f := range files {
		hasCopy := f.Saved || (f.Staged != nil && f.Staged.Saved)
		if p.withheld[f.Path] == "" && hasCopy && kind.is(f) {
			p.withheld[f.Path] = kind.why
			names = append(names, f.Name())
		}
	}
	if len(names) > 0 {
		p.site.Warnings.Add(kind.code, "the edits of %s stay here; for each, %s", message.Codes(names), kind.why).
			WithRemedy("%s", kind.remedy)
	}
}

func (p *packer) isUnsearchable(f changes.File) bool {
	return slices.ContainsFunc(f.Versions(), func(version *changes.Content) bool {
		return secrets.Unsearchable(p.saved[version.SHA256]) != ""
	})
}

// dropTellingHashes takes out the hashes by which a short secret in a file that stays could be guessed. Such
// a file becomes a blind spot, and git alone compares a key file that it stores through a filter.
func (p *packer) dropTellingHashes(ctx context.Context) {
	state := p.payload.State
	dropped := map[changes.Path]bool{}
	drop := func(f *changes.File) {
		dropped[f.Path] = true
		f.Content = changes.Content{Kind: f.Kind, Perm: f.Perm, Size: f.Size}
		f.Staged = nil
		why := "may hold a secret, so neither it nor its hash was sent"
		state.Blind = append(state.Blind, changes.BlindSpot{Path: f.Path, Why: why})
	}

	for i, f := range state.Work {
		stays := !f.Saved && f.SHA256 != ""
		if stays && (p.mayBeEncrypted(f) || f.Hidden || holdsSecret(f.Name(), p.saved[f.SHA256])) {
			drop(&state.Work[i])
		}
	}
	state.KeyFiles = slices.DeleteFunc(state.KeyFiles, func(f changes.File) bool {
		return dropped[f.Path] || p.mayBeEncrypted(f)
	})

	survey := p.site.Checkout.Survey(ctx)
	for i, f := range state.KeyFiles {
		if f.SHA256 == "" || !survey.Ignores(f.Name()) {
			continue
		}
		if data, err := survey.Tree.Read(f.Name()); err != nil || holdsSecret(f.Name(), data) {
			drop(&state.KeyFiles[i])
		}
	}
}
