package transfer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// kindUnsearchable is the kind of a [secret] that stands for a file in a commit in which one would be missed.
const kindUnsearchable = "unsearchable"

// secret is one that was found in a text. It does not hold the secret itself.
type secret struct {
	// kind is its sort, as the secrets package names it.
	kind string
	// line is where it starts, counted from 1, and lastLine where it ends. line is 0 in a file's name.
	line, lastLine int
	// sum is a hash, by which it is recognised in another version of the text.
	sum string
}

// findSecrets takes a file's path and content. The path is empty for any other text.
func findSecrets(path string, data []byte) []secret {
	if path != "" && secrets.IsKeyFile(path, data) {
		return []secret{{kind: secrets.KindKeyFile, line: 1, lastLine: math.MaxInt, sum: fsutil.Sum(data)}}
	}

	var found []secret
	text := protocol.Decode(data)
	for _, match := range secrets.FindInFile(path, text) {
		value := text[match.Start:match.End]
		lastLine := match.Line + strings.Count(value, "\n")
		sum := fsutil.Sum([]byte(value))
		found = append(found, secret{kind: match.Kind, line: match.Line, lastLine: lastLine, sum: sum})
	}
	return found
}

func secretsInName(path string) []secret {
	return lists.Map(findSecrets("", []byte(path)), func(s secret) secret { return secret{kind: s.kind} })
}

// leak is a secret that is about to leave, with its place.
type leak struct {
	secret
	// snapshot is the id of the snapshot, or commit that of the commit, that has it.
	snapshot, commit string
	// path is from the repository's top. It is empty for a snapshot and for a commit's message.
	path string
	// isStaged marks the version of a work file that only the index had.
	isStaged bool
}

// leaksAt returns a copy of place for each secret.
func leaksAt(place leak, found []secret) []leak {
	return lists.Map(found, func(s secret) leak {
		place.secret = s
		return place
	})
}

// fileVersion is a blob at a path. What counts as a secret depends on both.
type fileVersion struct{ path, blob string }

// leaksInPayload searches the snapshots, and the names and the content of the work.
func (s *scratchRepo) leaksInPayload(p *payload) (leaks []leak, err error) {
	for _, id := range p.ids() {
		leaks = append(leaks, leaksAt(leak{snapshot: id}, findSecrets("", p.snapshots[id]))...)
	}
	for _, file := range orEmpty(p.state).Work {
		name := s.repo.Prefix + file.Name()
		leaks = append(leaks, leaksAt(leak{path: name}, secretsInName(name))...)
		for _, version := range file.Versions() {
			if !version.Saved {
				continue
			}
			found, _, err := s.searchFile(name, p.data[version.SHA256])
			if err != nil {
				return nil, err
			}
			leaks = append(leaks, leaksAt(leak{path: name, isStaged: version == file.Staged}, found)...)
		}
	}
	return leaks, nil
}

// leaksInCommits finds the secrets in the commits' messages, in the names of the files that they change, and
// those that such a file has in a commit and in none of its parents. It reads whole files and not diffs,
// so no attribute or diff driver can hide one.
func (s *scratchRepo) leaksInCommits(ctx context.Context, commits []string) (leaks []leak, err error) {
	err = s.command().Objects(ctx, commits, maxObjectBytes, func(i int, data []byte) error {
		_, text, _ := bytes.Cut(data, []byte("\n\n"))
		leaks = append(leaks, leaksAt(leak{commit: commits[i]}, findSecrets("", text))...)
		return nil
	})
	if err != nil {
		return nil, err
	}

	edits, err := s.listEdits(ctx, commits)
	if err != nil {
		return nil, err
	}
	scanned := map[fileVersion][]secret{}
	versions := lists.Map(edits, func(edit fileEdit) fileVersion { return edit.fileVersion })
	if err := s.scan(ctx, versions, scanned); err != nil {
		return nil, err
	}

	// The parents' versions are read only of the files that hold a secret.
	var earlier []fileVersion
	for _, edit := range edits {
		leaks = append(leaks, leaksAt(leak{commit: edit.commit, path: edit.path}, secretsInName(edit.path))...)
		if len(scanned[edit.fileVersion]) > 0 {
			earlier = append(earlier, edit.parents...)
		}
	}
	if err := s.scan(ctx, earlier, scanned); err != nil {
		return nil, err
	}

	for _, edit := range edits {
		inParents := map[string]bool{}
		for _, parent := range edit.parents {
			for _, old := range scanned[parent] {
				inParents[old.sum] = true
			}
		}
		added := lists.Filter(scanned[edit.fileVersion], func(found secret) bool { return !inParents[found.sum] })
		leaks = append(leaks, leaksAt(leak{commit: edit.commit, path: edit.path}, added)...)
	}
	return leaks, nil
}

// scan adds the secrets of those of the versions that scanned lacks. It fails on one that cannot be read.
func (s *scratchRepo) scan(ctx context.Context, versions []fileVersion, scanned map[fileVersion][]secret) error {
	var unscanned []fileVersion
	for _, version := range versions {
		if _, ok := scanned[version]; !ok {
			scanned[version] = nil
			unscanned = append(unscanned, version)
		}
	}

	blobs := lists.Map(unscanned, func(version fileVersion) string { return version.blob })
	return s.command().Objects(ctx, blobs, maxObjectBytes, func(i int, data []byte) error {
		if data == nil {
			return tooLarge("the file with the blob id "+git.Short(blobs[i])+" is missing or", maxObjectBytes)
		}
		found, isUnsearchable, err := s.searchFile(unscanned[i].path, data)
		if isUnsearchable {
			found = append(found, secret{kind: kindUnsearchable, sum: blobs[i]})
		}
		scanned[unscanned[i]] = found
		return err
	})
}

// searchFile searches a file. For a pointer of Git LFS it searches the content, which a push uploads. It
// reads that in pieces, as it may be of any size. What is not here cannot leave, and has no secret.
func (s *scratchRepo) searchFile(path string, data []byte) (found []secret, isUnsearchable bool, err error) {
	const (
		pieceBytes = 8 * mebibyte
		// overlap is longer than a secret, so that each is whole in some piece.
		overlap = 16 << 10
		// startBytes is how much of the content its format is told by.
		startBytes = 64 << 10
	)
	sum := pointedSum(data)
	if sum == "" {
		return findSecrets(path, data), secrets.Unsearchable(data) != "", nil
	}
	file, err := os.Open(s.settings.LFSObject(s.repo, sum))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	}
	if err != nil {
		return nil, false, err
	}
	defer file.Close()

	seen := map[string]bool{}
	linesBefore := 0
	for offset := int64(0); ; offset += pieceBytes {
		piece, err := io.ReadAll(io.NewSectionReader(file, offset, pieceBytes+overlap))
		if err != nil || len(piece) == 0 {
			return found, isUnsearchable, err
		}
		if offset == 0 {
			isUnsearchable = secrets.Unsearchable(lists.First(piece, startBytes)) != ""
		}
		for _, hit := range findSecrets(path, piece) {
			hit.line += linesBefore
			if !seen[hit.sum] {
				found = append(found, hit)
			}
			seen[hit.sum] = true
		}
		linesBefore += bytes.Count(lists.First(piece, pieceBytes), []byte("\n"))
	}
}

// refuse fails unless the user has allowed each of the leaks. It names the files in commits that could not be searched.
func (s *selection) refuse(leaks []leak) error {
	var refused, unsearched []string
	allowed := 0
	for _, leak := range leaks {
		// A secret may be in a file's name.
		switch place, _ := secrets.Redact(s.placeOf(leak)); {
		case leak.kind == kindUnsearchable:
			unsearched = append(unsearched, place)
		case s.allows(leak):
			allowed++
		case leak.kind == secrets.KindKeyFile:
			refused = append(refused, place+": a file of keys")
		case leak.line == 0:
			refused = append(refused, fmt.Sprintf("the name of %s: %s", place, leak.kind))
		default:
			refused = append(refused, fmt.Sprintf("%s, line %d: %s", place, leak.line, leak.kind))
		}
	}

	if len(unsearched) > 0 {
		s.site.Warnings.Add(codes.Unsearched,
			"these files leave with their commits, though they are compressed or databases, "+
				"and cannot be searched for secrets: %s", message.Joined(unsearched, ", "))
	}
	if allowed > 0 {
		s.site.Warnings.Add(codes.SecretAllowed, "--allow-secret lets %s through", message.Count(allowed, "secret"))
	}
	if len(refused) == 0 {
		return nil
	}
	return message.Refused(codes.Secret, "it holds %s:%s",
		message.Count(len(refused), "secret"), message.Indented(refused)).
		WithRemedy("--exclude PATH leaves an uncommitted file behind. --allow-secret PATH lets a test fixture " +
			"through, and also takes a snapshot's id or, for its message, a commit's hash. " +
			"Take a real secret out of the notes or the commits, and write a new handoff.")
}

// allows reports whether the user has named a leak's place. A path counts from the
// folder that the user is in, or from the workspace's top.
func (s *selection) allows(l leak) bool {
	location := s.site.Location
	fullPath := filepath.Join(s.site.Checkout.Top(), l.path)
	leaking, _ := location.Relative(fullPath)
	covers := func(allowed string) bool {
		_, isInside := fsutil.Inside(location.Join(allowed), fullPath)
		return isInside
	}

	return slices.ContainsFunc(s.options.AllowSecret, func(name string) bool {
		switch {
		case name == "":
			return false
		case l.snapshot != "":
			return store.IDOf(name) == l.snapshot
		case l.path == "":
			return len(name) >= len(git.Short(l.commit)) && strings.HasPrefix(l.commit, name)
		}
		return slices.ContainsFunc(workspace.Readings(location, []string{leaking}, name), covers)
	})
}

func (s *selection) placeOf(l leak) string {
	name, _ := s.site.Location.Relative(filepath.Join(s.site.Checkout.Top(), l.path))
	switch {
	case l.snapshot != "":
		return "snapshot " + l.snapshot
	case l.path == "":
		return "the message of commit " + git.Short(l.commit)
	case l.commit != "":
		return message.Code(name) + " in commit " + git.Short(l.commit)
	case l.isStaged:
		return message.Code(name) + " as staged"
	}
	return message.Code(name)
}

// redactNotes replaces the secrets in notes that are or were a text, and warns if there are any.
func (s *Site) redactNotes(notes string) string {
	notes, found := secrets.Redact(notes)
	if len(found) > 0 {
		s.Warnings.Add(codes.SecretRedacted, "%s in the notes replaced", message.Count(len(found), "secret"))
	}
	return notes
}

// pathRemover returns a function that takes this machine's folders out of a text of a handoff: those
// of the task's worktrees, the repository's top and the home folder.
func pathRemover(s *Site, snap *store.Snapshot) func(text string) string {
	// Of worktrees that cannot be listed, those in which the task was written are still known.
	siblings, _ := s.Checkout.Siblings()
	roots := slices.Concat([]string{s.Location.Root, snap.Meta.Workspace}, siblings, s.Store.Records.Roots())
	for _, e := range s.Store.Lineage.Ancestors(snap) {
		roots = append(roots, e.Workspace)
	}
	roots = slices.DeleteFunc(roots, func(root string) bool { return root == protocol.SentWorkspace })
	roots = lists.SortedSet(roots)

	return func(text string) string {
		// A worktree may lie in another, and then comes first.
		for _, root := range slices.Backward(roots) {
			text = replaceFolder(text, root, ".")
		}
		if top, _ := s.Location.Relative(s.Checkout.Top()); top != "." {
			text = replaceFolder(text, s.Checkout.Top(), top)
		}
		return withoutHome(text, s.Location.Home)
	}
}

// withoutHome starts the paths below the home folder with "~".
func withoutHome(text, home string) string {
	// The home folder may be known by a link to it.
	given, _ := os.UserHomeDir()
	return replaceFolder(replaceFolder(text, home, "~"), given, "~")
}

// replaceFolder replaces a folder's full path wherever that is no part of another name, in the spellings
// of every system. The folder "." is left out before a name.
func replaceFolder(text, folder, short string) string {
	names := strings.FieldsFunc(folder, func(r rune) bool { return r == '/' || r == '\\' })
	if len(names) == 0 || (len(names) == 1 && filepath.VolumeName(folder) != "") {
		return text
	}
	hasDrive := fsutil.HasDrive(fsutil.Slashed(folder))
	for i, name := range names {
		// The pattern is slow on a long text, and most folders are not in it.
		if firstWord, _, _ := strings.Cut(name, " "); !hasDrive && !strings.Contains(text, firstWord) {
			return text
		}
		names[i] = strings.ReplaceAll(regexp.QuoteMeta(name), " ", `(?: |%20|\\ )`)
	}

	const (
		separator = `(?:/|\\{1,2})`
		before    = `(^|[^\w./\\~-])(?:file://)?`
		// A full stop after the path ends a sentence, unless a name goes on.
		after = `(` + separator + `[\pL\d_.]|$|[^\pL\d_.-]|\.(?:$|[^\pL\d_]))`
	)
	start := separator + "?"
	if folder[0] == '/' {
		start = separator
	}
	if hasDrive {
		// A drive ignores letter case, and has a form for long paths and one for each shell.
		start = `(?i)(?:\\+\?\\+|/cygdrive/|/mnt/|/)?`
		names[0] += "?"
	}
	pattern := regexp.MustCompile(before + start + strings.Join(names, separator) + after)

	// Two paths may share the character between them, which one pass uses up.
	for range 2 {
		text = pattern.ReplaceAllStringFunc(text, func(match string) string {
			groups := pattern.FindStringSubmatch(match)
			if rest := strings.TrimLeft(groups[2], `/\`); short == "." && rest != groups[2] && rest != "" {
				return groups[1] + rest
			}
			return groups[1] + short + groups[2]
		})
	}
	return text
}
