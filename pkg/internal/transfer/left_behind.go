package transfer

import (
	"path"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/render"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol/codes"
)

// An export and a branch hold one version of each file, and have no receiver that reports what is
// missing. So this file picks the versions, and keeps the list that names the rest.

// repos lists the workspace's own repository, and then the members that concern the task.
func (p *packer) repos() []changes.Member {
	state := p.payload.State
	share := workspace.NewShare(p.snap.Meta.Only, state)
	members := slices.DeleteFunc(slices.Clone(state.Repos), func(m changes.Member) bool {
		return !share.Concerns(string(m.Path))
	})
	return append([]changes.Member{state.RepoOf("")}, members...)
}

func (p *packer) workOf(repo changes.Member) []changes.File {
	state := p.payload.State
	return slices.DeleteFunc(slices.Clone(state.Work), func(f changes.File) bool {
		return state.RepoOf(f.Name()).Path != repo.Path
	})
}

// fromTop turns a path of the workspace into one from the top of its own repository.
func (p *packer) fromTop(name string) string { return path.Join(string(p.payload.Folder), name) }

// inRepo is fromTop for any of its repositories.
func (p *packer) inRepo(repo changes.Member, name string) string {
	if repo.Path == "." {
		return p.fromTop(name)
	}
	return strings.TrimPrefix(name, string(repo.Path)+"/")
}

// filesOf returns a repository's work as it was on the disk, and leaves behind what cannot go.
func (p *packer) filesOf(repo changes.Member) (files []packedFile) {
	for _, f := range p.workOf(repo) {
		if why, ok := p.withheld[f.Path]; ok {
			p.leave(f.Name(), why)
			continue
		}
		if f.OnlyStaged() {
			p.leave(f.Name(), "its edits were only in git's index")
			continue
		}
		if !f.Restorable() {
			p.leave(f.Name(), "no copy of it was saved")
			continue
		}

		mode := f.Mode()
		if f.Kind == changes.Regular && (f.StagedMode == git.Regular || f.StagedMode == git.Executable) {
			mode = f.StagedMode
		}
		files = append(files, packedFile{
			Path:       p.inRepo(repo, f.Name()),
			Mode:       mode,
			Data:       p.payload.Data[f.SHA256],
			Conversion: p.conversions[f.Name()],
			Base:       f.Base,
		})
	}
	return files
}

func (p *packer) leave(name, why string) {
	p.leftBehind = append(p.leftBehind, render.LeftBehind{Path: name, Why: why})
}

func (p *packer) leaveWorkOf(repo changes.Member, why string) {
	for _, f := range p.workOf(repo) {
		p.leave(f.Name(), why)
	}
}

// sortedWork goes by what has been left behind so far.
func (p *packer) sortedWork() (sorted Work) {
	isLeft := map[string]bool{}
	for _, item := range p.leftBehind {
		isLeft[item.Path] = true
		sorted.LeftBehind = append(sorted.LeftBehind, item.Path)
	}
	slices.Sort(sorted.LeftBehind)
	if p.payload.State == nil {
		return sorted
	}

	for _, f := range p.payload.State.Work {
		if !isLeft[f.Name()] {
			sorted.Carried = append(sorted.Carried, f.Name())
		}
	}
	return sorted
}

// warnOfLeftBehind passes over what was withheld, as the user has asked for that or is told of it.
func (p *packer) warnOfLeftBehind(medium string) {
	var names []string
	for _, item := range p.leftBehind {
		if _, ok := p.withheld[changes.Path(item.Path)]; !ok {
			names = append(names, item.Path)
		}
	}
	if len(names) > 0 {
		p.site.Warnings.Add(codes.WorkLeftBehind, "%s cannot hold the work of %s, and only names it",
			medium, message.Codes(names)).
			WithRemedy("`handoff send %s --output FILE` takes submodules, other repositories and all other work",
				message.Arg(p.snap.ID))
	}
}
