package drift

import (
	"bytes"
	"context"
	"maps"
	"os"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/git/patch"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

// These bound the search for work that is safe somewhere else.
const (
	maxBranchesAsked     = 50
	maxWorktreesSearched = 20
	// maxSearchedVersions is how many versions of one file are looked at, in stashes or on branches.
	maxSearchedVersions = 3
)

// search looks for the edits of a file that is no longer as it was: in the file itself, on other
// branches and in other worktrees. It makes no finding on them.
type search struct {
	facts
	// onBranches and worktrees are nil until they are needed.
	onBranches versionIndex
	worktrees  []string
	// branchOf holds the answers of branchHolding.
	branchOf map[string]string
	// isCut says that a bound has kept some commit or version from being looked at.
	isCut bool
}

// editsAreIntact proves that a file is now its saved work, merged with what new commits
// have brought and nothing else.
func (s *search) editsAreIntact(ctx context.Context, file changes.File, now changes.Content) proof {
	isMergeable := file.Kind == changes.Regular && now.Kind == changes.Regular && file.Conversion == ""
	if !isMergeable || file.OnlyStaged() || len(s.history.newCommits) == 0 || now.Is(file.Base) {
		return failed
	}
	head := s.history.headVersion(ctx, file)
	switch {
	case head == file.Base || head.ID == "" || now.Mode() != mergedMode(file.Base.Mode, file.Mode(), head.Mode):
		return failed
	case max(file.Size, now.Size) > maxProofBytes:
		return untried
	case !file.Saved:
		return failed
	}

	texts, ok := s.contents.readObjects(ctx, file.Base, head)
	saved, loadErr := s.Load(file.SHA256)
	current, readErr := s.disk.Read(file.Name())
	if !ok || loadErr != nil || readErr != nil {
		return untried
	}
	merged, ok := mergeInto(saved, texts[file.Base.ID], texts[head.ID])
	return provedIf(ok && bytes.Equal(merged, current))
}

// isReverted proves that a changed file has lost its work: it is gone, is back
// at the base's version, or was replaced. Otherwise it counts as edited further.
func (s *search) isReverted(ctx context.Context, file changes.File, now changes.Content) proof {
	path := file.Name()
	change, headChanged := s.history.committed[path]
	continuesHandoff := s.status.Branch == s.then.Branch || s.history.holdsBase
	switch {
	case now.Kind == changes.Absent || now.Is(file.Base):
		return proved
	case s.isUncommitted(path):
		return failed
	case !headChanged:
		// Git's word counts for a file that was not hashed, or that it stores in another form.
		cannotCompare := !now.Known() || s.contents.conversionOf(ctx, path) != ""
		return provedIf(now.In(file.Base) || (cannotCompare && s.isClean(ctx, path)))
	case len(s.history.versions[path]) == 0 || !continuesHandoff:
		// HEAD's version can have grown out of the work only in a new commit that carries the handoff's history on.
		return proved
	case file.Staged != nil && file.Staged.In(change.To):
		// Just the staged version was committed, so the edits on top of it are gone.
		return proved
	}
	return s.wasReplacedByCommit(ctx, file)
}

// wasReplacedByCommit proves that a file's newly committed version has come in
// place of the work, as after a reset to someone else's commit. Such a version has
// none of the lines that the work added. Since the user may have rewritten those,
// it must also come from elsewhere, have all the removed lines again, or change only other places.
func (s *search) wasReplacedByCommit(ctx context.Context, file changes.File) proof {
	base, saved, addsLines := s.contents.textsOf(ctx, file)
	if addsLines != proved {
		return addsLines
	}
	now, err := s.disk.Read(file.Name())
	if err != nil {
		return untried
	}
	if ownLines(saved, base, now) < ownLines(saved, base) {
		return failed
	}

	// Without a reflog, no commit is known to come from elsewhere.
	madeHere := s.view.Repo.MadeHere()
	isMadeHere := func(v version) bool { return madeHere[v.commit.ID] }
	isFromElsewhere := madeHere != nil && !slices.ContainsFunc(s.history.versions[file.Name()], isMadeHere)
	removedAreBack := ownLines(base, saved) > 0 && ownLines(base, saved, now) == 0
	_, changesOtherPlaces := patch.Merge(patch.AsCheckedOut(base, saved), now, saved)
	return provedIf(isFromElsewhere || removedAreBack || changesOtherPlaces)
}

// elsewhere says, as a clause, which other branch or worktree has a file's edits, as they were or
// edited further. It returns "" if it finds none.
func (s *search) elsewhere(ctx context.Context, file changes.File) string {
	if s.onBranches == nil {
		commits := s.commits(ctx, s.status.Commit, git.AllBranches)
		s.onBranches = indexCommits(commits)
		s.isCut = s.isCut || len(commits) == git.MaxCommits
	}
	if found := s.onBranches.find(file.Name(), file.Content); found != nil {
		return "they are safe " + s.branchHolding(ctx, found.commit.ID) + "in " + found.place()
	}
	if found := s.withAddedLines(ctx, file, s.onBranches); found != nil {
		return "the lines that they added are " + s.branchHolding(ctx, found.commit.ID) + "in " + found.place()
	}

	if own := s.Survey.Own.Repo; s.worktrees == nil && own != nil {
		siblings, err := own.Siblings()
		s.reportGitError(err)
		s.worktrees = append([]string{}, lists.First(siblings, maxWorktreesSearched)...)
	}
	for _, dir := range s.worktrees {
		// Any worktree may lack a file, so a deletion is looked for only where it was made.
		if (file.HasBytes() || dir == s.Meta.Workspace) && s.isInWorktree(ctx, dir, file) {
			return "they are safe in the worktree " + message.Code(dir)
		}
	}
	return ""
}

// withAddedLines returns, of the newest versions of a file, one that has every line that the work added, or nil.
func (s *search) withAddedLines(ctx context.Context, file changes.File, index versionIndex) *version {
	versions := index[file.Name()]
	if len(versions) == 0 {
		return nil
	}
	base, saved, addsLines := s.contents.textsOf(ctx, file)
	s.isCut = s.isCut || addsLines == untried

	hasAddedLines := func(c changes.Content) bool { return ownLines(saved, base, s.contents.read(ctx, c)) == 0 }
	for _, v := range lists.First(versions, maxSearchedVersions) {
		if addsLines == proved && v.object.ID != "" && hasAddedLines(changes.ContentOf(v.object)) {
			return &v
		}
	}
	return nil
}

// branchHolding returns the words "on branch NAME, " for a branch that has a commit: the
// handoff's own if that does, else a local one. It returns "" if none is found.
func (s *search) branchHolding(ctx context.Context, commit string) string {
	if words, known := s.branchOf[commit]; known {
		return words
	}

	branches, err := s.view.Branches(ctx)
	s.reportGitError(err)
	if at := slices.IndexFunc(branches, func(b git.Branch) bool { return b.Name == s.then.Branch }); at > 0 {
		branches = slices.Insert(branches, 0, branches[at])
	}

	s.branchOf[commit] = ""
	for _, branch := range lists.First(branches, maxBranchesAsked) {
		if s.holds(ctx, branch.Tip, commit) {
			s.branchOf[commit] = "on branch " + message.Code(branch.Name) + ", "
			break
		}
	}
	return s.branchOf[commit]
}

func (s *search) isInWorktree(ctx context.Context, dir string, file changes.File) bool {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return false
	}
	defer root.Close()

	tree := changes.NewTree(root, nil)
	if tree.Unchanged([]changes.File{file})[0] {
		return true
	}
	there := tree.Look(file.Name())
	if dir != s.Meta.Workspace || there.Kind != changes.Regular || there.Size > maxComparedBytes {
		return false
	}
	data, _ := tree.Read(file.Name())
	base, saved, addsLines := s.contents.textsOf(ctx, file)
	return addsLines == proved && ownLines(saved, base, data) == 0
}

// A file that was both renamed and edited is found by comparing its lines with those of every new file.
const (
	// maxSimilaritySearches is how many vanished files are searched for.
	maxSimilaritySearches = 20
	// maxSimilarityCandidates is the most new files that there may be for any search to be made.
	maxSimilarityCandidates = 200
	// minSimilarity is how much of the larger of two files they must share. It is git's own threshold.
	minSimilarity = 0.5
)

// renames matches files that have vanished with files that are new.
type renames struct {
	facts
	// results holds the new path, or "", of each file that was searched for. A key
	// file that is also work is asked for twice, and must get the same answer.
	results map[string]string
	// candidates are the paths of the new files, sorted, and byBlob holds them by the ids that git may
	// give their content. The first search sets both.
	candidates []string
	byBlob     map[string]string
	searches   int
	// isCut says that a bound has stopped some search.
	isCut bool
}

// find returns the new path of a file that has vanished. It returns "" if the file is still there, or
// if no new file has its content or most of that. The report's Before must already have the path.
func (r *renames) find(ctx context.Context, path string) string {
	if newPath, searched := r.results[path]; searched || !r.disk.lacks(path) {
		return newPath
	}
	if r.byBlob == nil {
		r.listCandidates()
	}

	old := r.report.Before[path].fingerprint()
	switch at := slices.IndexFunc(old.Blobs, func(id string) bool { return r.byBlob[id] != "" }); {
	case at >= 0:
		r.results[path] = r.byBlob[old.Blobs[at]]
	case len(r.candidates) == 0:
	case r.searches == maxSimilaritySearches || len(r.candidates) > maxSimilarityCandidates:
		r.isCut = true
	default:
		r.searches++
		r.results[path] = r.mostSimilar(r.contents.read(ctx, old))
	}
	return r.results[path]
}

// listCandidates lists the paths that have changed, and had no file at the handoff.
func (r *renames) listCandidates() {
	// Each source knows the handoff better than the one before, and overrides it.
	isNew := map[string]bool{}
	for _, entry := range r.status.Entries {
		isNew[entry.Path] = entry.Head.ID == ""
	}
	for path, change := range r.history.committed {
		isNew[path] = change.From.ID == ""
	}
	for _, file := range r.records.Work {
		// A deleted file that is merely back is not the new name of another.
		isNew[file.Name()] = file.Kind == changes.Absent && !r.disk.hash(file.Name(), 0).In(file.Base)
	}

	r.byBlob = map[string]string{}
	for _, path := range slices.Sorted(maps.Keys(isNew)) {
		if !isNew[path] {
			continue
		}
		// Empty files are all alike, so none is a sign of a rename.
		if now := r.disk.hash(path, 0); now.SHA256 != "" && now.Size > 0 {
			r.candidates = append(r.candidates, path)
			for _, id := range now.Blobs {
				r.byBlob[id] = path
			}
		}
	}
}

// mostSimilar returns the candidate that is most like old, or "" if none reaches minSimilarity.
// What two files share is the bytes of the lines that both have.
func (r *renames) mostSimilar(old []byte) (best string) {
	if len(old) == 0 || len(old) > maxComparedBytes {
		return ""
	}
	oldLines := map[string]int{}
	for line := range bytes.Lines(old) {
		oldLines[string(line)]++
	}

	bestSimilarity := minSimilarity
	for _, path := range r.candidates {
		// A file of more than twice or less than half the size cannot share enough, and is not read.
		if size := int(r.disk.hash(path, 0).Size); size > 2*len(old) || 2*size < len(old) {
			continue
		}
		data, _ := r.disk.Read(path)
		shared := 0
		unmatched := maps.Clone(oldLines)
		for line := range bytes.Lines(data) {
			if unmatched[string(line)] > 0 {
				unmatched[string(line)]--
				shared += len(line)
			}
		}
		if similarity := float64(shared) / float64(max(len(old), len(data))); similarity >= bestSimilarity {
			best = path
			bestSimilarity = similarity
		}
	}
	return best
}
