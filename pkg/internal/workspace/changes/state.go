// Package changes saves a workspace's uncommitted work, and puts it back. A [Survey] is the workspace as
// it is now. [Take] makes of it a [State], which is the fingerprints of the work and the key files, and
// collects the bytes to save. [Present.Plan] works out what bringing those back takes, and [Apply] does it.
package changes

import (
	"cmp"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
)

// The limits of one snapshot.
const (
	MaxFileBytes   = 10 << 20
	MaxSavedBytes  = 100 << 20
	MaxSavedFiles  = 5000
	MaxHashedBytes = 256 << 20
	MaxMembers     = 64
)

// State is a workspace as it was at a handoff. Its JSON is a stored format.
type State struct {
	// Created is the snapshot's time. The state counts only for a snapshot of that instant.
	Created time.Time `json:"created"`
	// Git is nil when there was no repository or it could not be read.
	Git *Head `json:"git,omitempty"`
	// Repos are the members, sorted by path. See [State.IsThorough] for nil.
	Repos []Member `json:"repos,omitzero"`
	// Folder is the workspace's path below the repository's top.
	Folder Path `json:"folder,omitempty"`
	// SentTo is the branch that the state was sent on. Only the fingerprints on that branch have it.
	SentTo string `json:"sent_to,omitempty"`
	// Work is what was uncommitted, and KeyFiles are the files that the body
	// names; both are sorted by path.
	Work     []File `json:"work"`
	KeyFiles []File `json:"key_files"`
	// Keys are what the body lists as key files: files, folders and globs. KeyFiles has
	// the fingerprints of the files among them.
	Keys []Path `json:"keys,omitempty"`
	// Blind are the blind spots that are not files of the lists above. See [State.BlindSpots].
	Blind []BlindSpot `json:"blind_spots,omitempty"`
	// Checks are the last runs of tests, linters and builds in the conversation's log, newest first.
	Checks []protocol.Check `json:"checks,omitempty"`
}

// Head is where HEAD was. Branch is empty if it was detached, and Commit if the
// branch had no commit yet.
type Head struct {
	Branch string `json:"branch,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Operation, Origin and Autostash are the fields of a [git.Operation].
	Operation string `json:"operation,omitempty"`
	Origin    string `json:"origin,omitempty"`
	Autostash string `json:"autostash,omitempty"`
	// Sparse is a hash of the paths that a sparse checkout left out.
	Sparse string `json:"sparse,omitempty"`
	// Trunks are the commits of [git.View.TrunkTips]. What Commit has and they lack is the branch's own.
	Trunks []string `json:"trunks,omitempty"`
	// Stashes are those that the repository had, newest first. They do not travel.
	Stashes []git.StashMark `json:"stashes,omitempty"`
}

// Member is a repository of the workspace.
type Member struct {
	Path Path `json:"path"`
	Head
	// Ignored says that it lies in a folder that git ignores.
	Ignored bool `json:"ignored,omitempty"`
}

// File is one path at a handoff.
type File struct {
	Path Path `json:"path"`
	Content
	// Base is HEAD's version; it is zero for a new file and for a key file.
	Base git.Object `json:"base,omitzero"`
	// Staged is the index's version, if that was neither Base nor Content.
	Staged *Content `json:"staged,omitempty"`
	// StagedMode is the index's mode, if that was changed and the file's own did not show it.
	StagedMode git.Mode `json:"staged_mode,omitempty"`
	// Indexed says whether the index had a file that both HEAD and the disk had: it is false after
	// `git rm --cached`. It is nil for any other file, and in the states of earlier releases.
	Indexed *bool `json:"indexed,omitempty"`
	// Hidden says that `git status` did not show the edits. They often hold local passwords.
	Hidden bool `json:"hidden,omitempty"`
	// InAutostash says that Content was not on the disk, but put aside by a rebase or a merge.
	InAutostash bool `json:"in_autostash,omitempty"`
	// Conversion is what git does to the content as it stores it.
	Conversion git.Conversion `json:"conversion,omitempty"`
}

// Kind says what is at a path.
type Kind string

// The kinds of content.
const (
	Absent  Kind = "absent"
	Regular Kind = "file"
	Link    Kind = "link"
	Nested  Kind = "nested"  // a submodule or another repository
	Special Kind = "special" // a pipe, a device, or something unreadable
)

// Content is the fingerprint of one version of a path. A link's content is its target.
type Content struct {
	Kind Kind        `json:"kind"`
	Perm fs.FileMode `json:"perm,omitempty"`
	Size int64       `json:"size,omitempty"`
	// SHA256 is empty when the content was not hashed.
	SHA256 string `json:"sha256,omitempty"`
	// Blobs are the ids that git may give it, which find it in commits and stashes.
	Blobs []string `json:"blobs,omitempty"`
	// Cleaned is the id that git gives it after a conversion, if that is known.
	Cleaned string `json:"cleaned,omitempty"`
	// Saved says that the bytes are kept under SHA256.
	Saved bool `json:"saved,omitempty"`
	// Pruned says that they were, until retention removed them. It follows from where the
	// state is kept, and is not stored.
	Pruned bool `json:"-"`
	// IsDevice marks one kind of [Special] content. It is not stored.
	IsDevice bool `json:"-"`
}

// HasBytes reports whether the content is a file's or a link's.
func (c Content) HasBytes() bool { return c.Kind == Regular || c.Kind == Link }

// Restorable reports whether the content can be put back: its bytes were saved,
// or it is a deletion, which needs none.
func (c Content) Restorable() bool { return c.Saved || c.Kind == Absent }

// Known reports whether the fingerprint can be compared.
func (c Content) Known() bool { return c.Kind == Absent || c.SHA256 != "" }

// Equal reports whether two fingerprints are known to be of the same content
// and, as far as git cares, the same mode.
func (c Content) Equal(other Content) bool {
	return c.Known() && c.Kind == other.Kind && c.SHA256 == other.SHA256 &&
		(c.Mode() == other.Mode() || runtime.GOOS == "windows")
}

// Mode is the mode that git would give the content.
func (c Content) Mode() git.Mode {
	switch {
	case c.Kind == Absent:
		return 0
	case c.Kind == Link:
		return git.Symlink
	case c.Perm&0o100 != 0:
		return git.Executable
	}
	return git.Regular
}

// In reports whether git's object holds this content, whatever its executable bit.
// [Content.Is] also compares that bit, and [Content.Equal] compares two fingerprints.
func (c Content) In(o git.Object) bool {
	if c.Kind == Absent {
		return o.ID == ""
	}
	hasID := slices.Contains(c.Blobs, o.ID) || (c.Cleaned != "" && c.Cleaned == o.ID)
	return hasID && (c.Kind == Link) == (o.Mode == git.Symlink)
}

// Is reports whether git's object is this content with this mode.
func (c Content) Is(o git.Object) bool {
	return c.In(o) && (c.Mode() == o.Mode || runtime.GOOS == "windows")
}

// WhyUnknown says why content has no fingerprint, as the words that follow a file's name.
func (c Content) WhyUnknown() string {
	switch c.Kind {
	case Nested:
		return "is a submodule or nested repository whose changes are not covered"
	case Special:
		return "is not a file that can be read, or is named like git's own folder"
	}
	return fmt.Sprintf("is past the limit of %d MiB of hashing", MaxHashedBytes>>20)
}

// ContentOf returns as much of a fingerprint as git's object gives without being read.
func ContentOf(object git.Object) Content {
	blobs := []string{object.ID}
	switch object.Mode {
	case 0:
		return Content{Kind: Absent}
	case git.Symlink:
		return Content{Kind: Link, Blobs: blobs}
	case git.Executable:
		return Content{Kind: Regular, Perm: 0o755, Blobs: blobs}
	}
	return Content{Kind: Regular, Perm: 0o644, Blobs: blobs}
}

// Name returns the path as a string.
func (f File) Name() string { return string(f.Path) }

// WasFiltered reports whether a filter that may encrypt a file changed its content on its way into git.
func (f File) WasFiltered() bool {
	return f.Conversion.MayEncrypt() && f.Kind == Regular && !slices.Contains(f.Blobs, f.Cleaned)
}

// OnlyStaged reports whether the index held the only copy of the file's work.
func (f File) OnlyStaged() bool { return f.Staged != nil && (f.Kind == Absent || f.In(f.Base)) }

// WasUnindexed reports whether the file's removal from the index was staged, while it stayed on the disk.
func (f File) WasUnindexed() bool { return f.Indexed != nil && !*f.Indexed }

// ChmodFlag returns the flag with which `git update-index` stages the file's mode again.
func (f File) ChmodFlag() string {
	if f.StagedMode == git.Executable {
		return "--chmod=+x"
	}
	return "--chmod=-x"
}

// Names returns the paths of files, in their order.
func Names(files []File) []string { return lists.Map(files, File.Name) }

// Versions returns the file's content and, if it has one, its staged version, for
// changing in place.
func (f *File) Versions() []*Content {
	if f.Staged == nil {
		return []*Content{&f.Content}
	}
	return []*Content{&f.Content, f.Staged}
}

// Find returns the file of the work that has this path, or nil.
func (s *State) Find(path string) *File { return find(s.Work, path) }

// FindKeyFile is [State.Find] for the key files.
func (s *State) FindKeyFile(path string) *File { return find(s.KeyFiles, path) }

func find(files []File, path string) *File {
	if at, found := search(files, path); found {
		return &files[at]
	}
	return nil
}

func search(files []File, path string) (at int, found bool) {
	return sort.Find(len(files), func(i int) int { return cmp.Compare(Path(path), files[i].Path) })
}

// MemberPaths lists the members' folders.
func (s *State) MemberPaths() (paths []string) {
	return lists.Map(s.Repos, func(member Member) string { return string(member.Path) })
}

// RepoOf returns the repository that a file lay in. The workspace's own has the path ".".
func (s *State) RepoOf(name string) Member {
	own := Member{Path: ".", Head: *cmp.Or(s.Git, &Head{})}
	return RepoAround(name, own, s.Repos, func(member Member) string { return string(member.Path) })
}

// ForgetStashes takes out the stashes, which no other clone has.
func (s *State) ForgetStashes() {
	if s.Git != nil {
		s.Git.Stashes = nil
	}
	for i := range s.Repos {
		s.Repos[i].Stashes = nil
	}
}

// Contents returns the versions of the work that can be saved, for changing in place.
func (s *State) Contents() (all []*Content) {
	for i := range s.Work {
		all = append(all, s.Work[i].Versions()...)
	}
	return all
}

// KeyPaths returns Keys as strings.
func (s *State) KeyPaths() []string {
	return lists.Map(s.Keys, func(key Path) string { return string(key) })
}

// Objects lists the hashes of the saved content, each once.
func (s *State) Objects() (sums []string) {
	for _, c := range s.Contents() {
		if c.Saved {
			sums = append(sums, c.SHA256)
		}
	}
	return lists.SortedSet(sums)
}

// Path is a slash-separated path in the workspace. A file's name is bytes and
// JSON is text, so one that is not UTF-8 is stored quoted, with \x escapes.
type Path string

// MarshalText implements [encoding.TextMarshaler].
func (p Path) MarshalText() ([]byte, error) {
	if !utf8.ValidString(string(p)) || strings.HasPrefix(string(p), `"`) {
		return []byte(strconv.Quote(string(p))), nil
	}
	return []byte(p), nil
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (p *Path) UnmarshalText(text []byte) (err error) {
	path := string(text)
	if strings.HasPrefix(path, `"`) {
		path, err = strconv.Unquote(path)
	}
	*p = Path(path)
	return err
}

// BlindSpot is a part of a workspace of which a handoff has no fingerprint. No command
// gives an all-clear that covers one.
type BlindSpot struct {
	// Path is a file or a folder, "." for the whole workspace, or a path outside it. It
	// is only ever shown.
	Path Path `json:"path"`
	// Why completes a sentence that starts with the path.
	Why string `json:"why"`
}

// String names the spot and says why, on one line.
func (b BlindSpot) String() string {
	const maxWhyLength = 300

	name := message.Code(string(b.Path))
	if b.Path == "." {
		name = "The workspace"
	}
	return name + " " + message.Line(b.Why, maxWhyLength)
}

// BlindSpots returns all of a state's, each path once: those that it lists, and the work and
// the key files that have no fingerprint.
func (s *State) BlindSpots() []BlindSpot {
	spots := slices.Clone(s.Blind)
	for _, f := range slices.Concat(s.Work, s.KeyFiles) {
		if !f.Known() {
			spots = append(spots, BlindSpot{Path: f.Path, Why: f.WhyUnknown()})
		}
	}

	seen := map[Path]bool{}
	return slices.DeleteFunc(spots, func(spot BlindSpot) bool {
		isRepeated := seen[spot.Path]
		seen[spot.Path] = true
		return isRepeated
	})
}

// CoversWork reports whether the uncommitted work was looked for at all. It was not in a
// folder without any repository, nor where git failed.
func (s *State) CoversWork() bool { return s.Git != nil || len(s.Repos) > 0 }

// IsOfPlainFolder reports whether the workspace was no repository, and had members.
func (s *State) IsOfPlainFolder() bool { return s.Git == nil && len(s.Repos) > 0 }

// IsThorough reports whether the state is known to cover members, hidden edits and sparse
// checkouts. Those of release 0.1.0 do not.
func (s *State) IsThorough() bool { return s.Repos != nil }

// Within returns the part of a state that is about a member, as if that were the workspace.
func (s *State) Within(member string) *State {
	return &State{
		Created:  s.Created,
		Git:      new(s.RepoOf(member + "/").Head),
		Repos:    below(s.Repos, member, func(m *Member) *Path { return &m.Path }),
		Work:     below(s.Work, member, func(f *File) *Path { return &f.Path }),
		KeyFiles: below(s.KeyFiles, member, func(f *File) *Path { return &f.Path }),
		Keys:     below(s.Keys, member, func(key *Path) *Path { return key }),
		Blind:    below(s.Blind, member, func(spot *BlindSpot) *Path { return &spot.Path }),
		Checks:   s.Checks,
	}
}

// below returns copies of the items that lie below a folder, with their paths as seen from there.
func below[T any](items []T, folder string, pathOf func(*T) *Path) []T {
	kept := []T{}
	for _, item := range items {
		if rest, ok := strings.CutPrefix(string(*pathOf(&item)), folder+"/"); ok && rest != "" {
			*pathOf(&item) = Path(rest)
			kept = append(kept, item)
		}
	}
	return kept
}
