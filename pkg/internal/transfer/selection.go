package transfer

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol/codes"
)

// selection decides which of a handoff's saved work leaves, and how much is told of the rest.
type selection struct {
	site    *Site
	options SendOptions
	// carrier is the member whose remote is used, if one is.
	carrier string
	share   workspace.Share
	// state is the payload's, and is changed to what the other side may know. It is empty if there is none.
	state *changes.State
	left  account
	// conversions holds what git does to each file of the work.
	conversions map[string]git.Conversion
	// saved holds, by hash, the saved content that can be read, also of the files that stay.
	saved map[string][]byte
}

// choose returns the content that leaves, by its hash. What is withheld keeps its name
// in the state, so that a pickup on the other side reports it as missing.
func (s *selection) choose(ctx context.Context) (map[string][]byte, error) {
	survey := s.site.Checkout.Survey(ctx)
	s.state.ForgetStashes()
	s.dropUnstagedVersions(survey)
	s.dropOutsideShare()
	if err := s.withholdExcluded(); err != nil {
		return nil, err
	}
	s.dropIgnoredMembers(survey)
	if err := s.readConversions(ctx, survey); err != nil {
		return nil, message.Environment(codes.GitUnavailable, "git cannot tell which files it would encrypt: %w", err).
			WithRemedy("mend that, and try again")
	}
	if err := s.loadSaved(); err != nil {
		return nil, err
	}
	s.withholdUnnamed(survey)

	leaving := map[string][]byte{}
	for i, f := range s.state.Work {
		for _, content := range s.state.Work[i].Versions() {
			content.Saved = content.Saved && !s.left.isWithheld(f.Name())
			if content.Saved {
				leaving[content.SHA256] = s.saved[content.SHA256]
			}
		}
	}
	s.dropTellingHashes(survey)
	s.dropWithheldDeletions()
	return leaving, nil
}

// members lists those that concern the task.
func (s *selection) members() []changes.Member {
	return lists.Filter(s.state.Repos, func(m changes.Member) bool { return s.share.Concerns(string(m.Path)) })
}

// repos lists the workspace's own repository, and then the members.
func (s *selection) repos() []changes.Member {
	return append([]changes.Member{s.state.RepoOf("")}, s.members()...)
}

// workOf lists the work of the repository at a path.
func (s *selection) workOf(repo changes.Path) []changes.File {
	return lists.Filter(s.state.Work, func(f changes.File) bool { return s.state.RepoOf(f.Name()).Path == repo })
}

// membersAt returns the members that some paths from the command line cover.
func (s *selection) membersAt(paths ...string) (members []string) {
	itself := func(member string) string { return member }
	for _, given := range paths {
		members = append(members, workspace.Select(s.site.Location, s.state.MemberPaths(), itself, given)...)
	}
	return members
}

// isNamed reports whether the user has chosen a member, by --member or by its remote.
func (s *selection) isNamed(member string) bool {
	return member == s.carrier || slices.Contains(s.membersAt(s.options.Members...), member)
}

// mayLeave reports whether a repository's content may go to the destination. Those who read
// a remote may not be allowed to read another repository, so there the user must name it.
// A branch takes one repository, and sees to that itself.
func (s *selection) mayLeave(repo changes.Path) bool {
	isToRefs := s.options.Remote != "" && s.options.Branch == ""
	return !isToRefs || repo == "." || s.isNamed(string(repo))
}

// dropUnstagedVersions takes out the earlier versions of files that the index held then, and holds
// no longer, unless the work is wanted as it was saved.
func (s *selection) dropUnstagedVersions(survey *changes.Survey) {
	for i, f := range s.state.Work {
		entry, _ := survey.Find(f.Name())
		if !s.options.AsSaved && f.Staged != nil && !f.OnlyStaged() && !f.Staged.In(entry.Index) {
			s.state.Work[i].Staged = nil
		}
	}
}

// dropOutsideShare takes other tasks' work out, names and all.
func (s *selection) dropOutsideShare() {
	inside, outside := s.share.Split(s.state.Work)
	s.state.Work = inside
	s.state.Blind = s.share.SpotsAmong(s.state.Blind)
	if len(outside) > 0 {
		s.site.Warnings.Add(codes.OutsideShare, "the work in %s lies outside this task's share, and stays here",
			message.Codes(outside))
	}
}

// withholdExcluded keeps back the files that the user excludes.
func (s *selection) withholdExcluded() error {
	for _, path := range s.options.Exclude {
		covered := workspace.Select(s.site.Location, s.state.Work, changes.File.Name, path)
		if len(covered) == 0 && len(s.membersAt(path)) == 0 {
			return message.NotFound(codes.NotFound,
				"%s is not part of the saved work, and only that can be excluded", message.Code(path)).
				WithRemedy("check the path")
		}
		for _, f := range covered {
			s.left.withhold(f.Name(), "the sender left it out")
		}
	}
	return nil
}

// dropIgnoredMembers takes out, names and all, the work of the repositories that git ignores and the user has
// not named. One that had work becomes a blind spot.
func (s *selection) dropIgnoredMembers(survey *changes.Survey) {
	var ignored []string
	for _, member := range s.members() {
		if path := string(member.Path); (member.Ignored || survey.Ignores(path)) && !s.isNamed(path) {
			ignored = append(ignored, path)
		}
	}
	if len(ignored) == 0 {
		return
	}

	state := s.state
	stays := func(path changes.Path) bool {
		return slices.ContainsFunc(ignored, func(member string) bool { return fsutil.Within(string(path), member) })
	}
	maps.DeleteFunc(s.left, func(name string, _ staying) bool { return stays(changes.Path(name)) })
	state.Blind = slices.DeleteFunc(state.Blind, func(spot changes.BlindSpot) bool { return stays(spot.Path) })
	for _, member := range state.Repos {
		if stays(member.Path) && len(s.workOf(member.Path)) > 0 {
			state.Blind = append(state.Blind, changes.BlindSpot{Path: member.Path, Why: "had work that was not sent"})
			s.left.withhold(string(member.Path), "git ignores this repository")
		}
	}
	state.Work = slices.DeleteFunc(state.Work, func(f changes.File) bool { return stays(f.Path) })
	state.Repos = slices.DeleteFunc(state.Repos, func(member changes.Member) bool { return stays(member.Path) })

	warning := s.site.Warnings.Add(codes.MemberLeftBehind,
		"any work and commits in %s stay here, as git ignores that folder", message.Codes(ignored))
	if s.options.Branch == "" {
		warning.WithRemedy("if the reader may see them, add --member %s", message.Arg(ignored[0]))
	}
}

// readConversions notes what git does to each file. Older records name no filter, and one may have been set up since.
func (s *selection) readConversions(ctx context.Context, survey *changes.Survey) (err error) {
	mayLeave := func(f changes.File) bool { return !s.left.isWithheld(f.Name()) }
	for _, view := range survey.Views() {
		isUnreadable := view.Err != nil && !errors.Is(view.Err, git.ErrNoRepository)
		if isUnreadable && slices.ContainsFunc(s.workOf(changes.Path(view.Path)), mayLeave) {
			return view.Err
		}
	}
	s.conversions, err = survey.Conversions(ctx, changes.Names(slices.Concat(s.state.Work, s.state.KeyFiles)))
	if err != nil {
		return err
	}

	// After `git mv`, the index still holds what the old path's filter made of a file, and a commit would too.
	byBlob := map[string]git.Conversion{}
	for _, f := range s.state.Work {
		if f.Kind == changes.Absent && f.Base.ID != "" && s.conversions[f.Name()].MayEncrypt() {
			byBlob[f.Base.ID] = s.conversions[f.Name()]
		}
	}
	for _, f := range s.state.Work {
		entry, _ := survey.Find(f.Name())
		moved := byBlob[entry.Index.ID]
		if f.Staged != nil && len(f.Staged.Blobs) > 0 {
			moved = cmp.Or(moved, byBlob[f.Staged.Blobs[0]])
		}
		s.conversions[f.Name()] = cmp.Or(s.conversions[f.Name()], moved, f.Conversion)
	}
	return nil
}

func (s *selection) mayBeEncrypted(f changes.File) bool {
	return s.conversions[f.Name()].MayEncrypt() || f.Conversion.MayEncrypt()
}

// loadSaved fails on a damaged copy that the user has not excluded, and warns of those that were pruned.
func (s *selection) loadSaved() (err error) {
	s.saved = map[string][]byte{}
	for _, f := range s.state.Work {
		for _, content := range f.Versions() {
			if !content.Saved {
				continue
			}
			s.saved[content.SHA256], err = s.site.Store.Records.Object(content.SHA256)
			if err != nil && !s.left.isWithheld(f.Name()) {
				return message.Refused(codes.RecordsUnreadable, "the saved copy of %s cannot be read (%w)",
					message.Code(f.Name()), err).
					WithRemedy("write a new handoff, or leave it behind with --exclude")
			}
		}
	}

	if pruned := lists.Filter(s.state.Work, func(f changes.File) bool { return f.Pruned }); len(pruned) > 0 {
		s.site.Warnings.Add(codes.WorkUnsaved, "the saved copy of %s was pruned, and cannot travel",
			message.Codes(changes.Names(pruned))).
			WithRemedy("`handoff write` saves the work as it is now")
	}
	return nil
}

// withholdUnnamed keeps back the files that `git push` would not give away as they are, and those that cannot be
// searched for secrets, unless the user names them.
func (s *selection) withholdUnnamed(survey *changes.Survey) {
	for _, f := range s.state.Work {
		if !s.left.isWithheld(f.Name()) && !s.mayLeave(s.state.RepoOf(f.Name()).Path) {
			s.left.withhold(f.Name(), "it lies in another repository")
		}
	}

	isAllowed := func(f changes.File) bool { return s.allows(leak{path: s.site.fromTop(f.Name())}) }
	isUnsearchable := func(c *changes.Content) bool { return secrets.Unsearchable(s.saved[c.SHA256]) != "" }

	s.withhold(codes.FilteredLeftBehind,
		"git stores it through a filter, which may encrypt it",
		"commit them, so that they travel as git stores them, or name them with --allow-secret PATH",
		func(f changes.File) bool { return s.mayBeEncrypted(f) && !isAllowed(f) })
	s.withhold(codes.FilteredLeftBehind,
		"its filter is not active, so the branch would hold its plain text",
		"set the filter up or unlock it, as `git-crypt unlock` does",
		func(f changes.File) bool {
			return s.options.Branch != "" && f.WasFiltered() && !survey.HasFilter(f.Name(), f.Conversion)
		})
	s.withhold(codes.HiddenLeftBehind,
		"git was told to overlook its edits, and such edits often hold passwords",
		"--allow-secret PATH sends them",
		func(f changes.File) bool { return f.Hidden && !isAllowed(f) })
	s.withhold(codes.UnsearchableLeftBehind,
		"it is compressed or a database, and cannot be searched for secrets",
		"--allow-secret PATH sends them",
		func(f changes.File) bool { return slices.ContainsFunc(f.Versions(), isUnsearchable) && !isAllowed(f) })
}

// withhold keeps back the files of one kind, and warns of them. why is about one file, and remedy about several.
func (s *selection) withhold(code codes.Code, why, remedy string, isOfKind func(changes.File) bool) {
	var names []string
	for _, f := range s.state.Work {
		if !s.left.isWithheld(f.Name()) && hasCopy(f) && isOfKind(f) {
			s.left.withhold(f.Name(), why)
			names = append(names, f.Name())
		}
	}
	if len(names) > 0 {
		s.site.Warnings.Add(code, "the edits of %s stay here; for each, %s", message.Codes(names), why).
			WithRemedy("%s", remedy)
	}
}

// dropTellingHashes takes out the hashes by which a short secret in a file that stays could be guessed. Such
// a file becomes a blind spot, and git alone compares a key file that it stores through a filter.
func (s *selection) dropTellingHashes(survey *changes.Survey) {
	state := s.state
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
		if stays && (s.mayBeEncrypted(f) || f.Hidden || len(findSecrets(f.Name(), s.saved[f.SHA256])) > 0) {
			drop(&state.Work[i])
		}
	}
	state.KeyFiles = slices.DeleteFunc(state.KeyFiles, func(f changes.File) bool {
		return dropped[f.Path] || s.mayBeEncrypted(f)
	})

	for i, f := range state.KeyFiles {
		if f.SHA256 == "" || !survey.Ignores(f.Name()) {
			continue
		}
		if data, err := survey.Tree.Read(f.Name()); err != nil || len(findSecrets(f.Name(), data)) > 0 {
			drop(&state.KeyFiles[i])
		}
	}
}

// dropWithheldDeletions makes a blind spot of each deletion that stays. A deletion needs no saved content,
// so the other side would otherwise carry it out.
func (s *selection) dropWithheldDeletions() {
	for i, f := range s.state.Work {
		if f.Kind == changes.Absent && f.Base.ID != "" && s.left.isWithheld(f.Name()) {
			s.state.Work[i].Content = changes.Content{Kind: changes.Special}
			spot := changes.BlindSpot{Path: f.Path, Why: "was deleted, and that deletion was not sent"}
			s.state.Blind = append(s.state.Blind, spot)
		}
	}
}

// filesOf returns a repository's work as it was on the disk, for an export or a branch. Those hold
// only one version of each file, so it leaves behind what is not to be had in that one.
func (s *selection) filesOf(repo changes.Path) (files []packedFile) {
	for _, f := range s.workOf(repo) {
		mode := f.Mode()
		if f.Kind == changes.Regular && isRegular(f.StagedMode) {
			mode = f.StagedMode
		}

		switch name := f.Name(); {
		case s.left.isWithheld(name):
		case f.OnlyStaged():
			s.left.leave(name, "its edits were only in git's index")
		case !f.Restorable():
			s.left.leave(name, "it has no saved copy")
		default:
			files = append(files, packedFile{
				path:       s.inRepo(repo, name),
				mode:       mode,
				data:       s.saved[f.SHA256],
				conversion: s.conversions[name],
				base:       f.Base,
			})
		}
	}
	return files
}

// inRepo turns a path of the workspace into one from the top of one of its repositories.
func (s *selection) inRepo(repo changes.Path, name string) string {
	if repo == "." {
		return s.site.fromTop(name)
	}
	return strings.TrimPrefix(name, string(repo)+"/")
}

func (s *selection) leaveWorkOf(repo changes.Path, why string) {
	for _, f := range s.workOf(repo) {
		s.left.leave(f.Name(), why)
	}
}
