package changes

import "strings"

// Within returns the part of a state that is about a member, as if that were the workspace.
func (s *State) Within(member string) *State {
	local := func(path Path) (Path, bool) {
		rest, ok := strings.CutPrefix(string(path), member+"/")
		return Path(rest), ok && rest != ""
	}
	head := s.RepoOf(member + "/").Head
	return &State{
		Created:  s.Created,
		Git:      &head,
		Repos:    keepLocal(s.Repos, local, func(m *Member) *Path { return &m.Path }),
		Work:     keepLocal(s.Work, local, func(f *File) *Path { return &f.Path }),
		KeyFiles: keepLocal(s.KeyFiles, local, func(f *File) *Path { return &f.Path }),
		Keys:     keepLocal(s.Keys, local, func(key *Path) *Path { return key }),
		Blind:    keepLocal(s.Blind, local, func(spot *BlindSpot) *Path { return &spot.Path }),
		Checks:   s.Checks,
	}
}

// keepLocal returns copies of the items whose paths local accepts, with the paths that it gives.
func keepLocal[T any](items []T, local func(Path) (Path, bool), pathOf func(*T) *Path) []T {
	kept := []T{}
	for _, item := range items {
		if path, ok := local(*pathOf(&item)); ok {
			*pathOf(&item) = path
			kept = append(kept, item)
		}
	}
	return kept
}
