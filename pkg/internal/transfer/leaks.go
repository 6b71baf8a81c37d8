package transfer

import (
	"bytes"
	"context"
	"math"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
)

// kindUnsearchable is the kind of a [leak] that stands for a file in a commit in which a secret would be missed.
const kindUnsearchable = "unsearchable"

// leak is the place of a secret that is about to be sent. It does not hold the
// secret, unless that is part of Path.
type leak struct {
	// Kind is the sort of secret, as the secrets package names it.
	Kind string
	// Line counts from 1. It is 0 for a secret in the file's name.
	Line int
	// Snapshot is the snapshot's id, for a secret in the notes.
	Snapshot string
	// Commit is the commit's id, for a secret in the history.
	Commit string
	// Path is from the repository's top. It is empty for a snapshot and for a commit's message.
	Path string
	// Staged marks the version of a work file that only the index had.
	Staged bool
}

// FindLeaks finds the secrets in a payload's snapshots and work, and those that the
// commits add in their messages, their files and the names of those.
func (s *scratchRepo) FindLeaks(ctx context.Context, p *payload, commits []codeCommit) ([]leak, error) {
	inPayload, err := s.leaksInPayload(p)
	if err != nil {
		return nil, err
	}
	inCommits, err := s.FindLeaksInCommits(ctx, commits)
	return append(inPayload, inCommits...), err
}

// FindLeaksInCommits is [scratchRepo.FindLeaks] without a payload.
func (s *scratchRepo) FindLeaksInCommits(ctx context.Context, commits []codeCommit) ([]leak, error) {
	inMessages, err := s.leaksInMessages(ctx, idsOf(commits))
	if err != nil {
		return nil, err
	}
	inFiles, err := s.leaksInCommittedFiles(ctx, idsOf(commits))
	if err != nil {
		return nil, err
	}
	return append(inMessages, inFiles...), nil
}

func (s *scratchRepo) leaksInPayload(p *payload) ([]leak, error) {
	var leaks []leak
	for _, id := range p.IDs() {
		leaks = append(leaks, leaksAt(leak{Snapshot: id}, findSecrets("", p.Snapshots[id]))...)
	}
	if p.State == nil {
		return leaks, nil
	}

	for _, file := range p.State.Work {
		place := leak{Path: s.repo.Prefix + string(file.Path)}
		leaks = append(leaks, leaksInName(place)...)
		for _, version := range file.Versions() {
			if !version.Saved {
				continue
			}
			found, err := s.secretsBehind(place.Path, p.Data[version.SHA256])
			if err != nil {
				return nil, err
			}
			place.Staged = version == file.Staged
			leaks = append(leaks, leaksAt(place, found)...)
		}
	}
	return leaks, nil
}

// secretsBehind is findSecrets but, for a pointer of Git LFS, scans the content, which a push uploads.
func (s *scratchRepo) secretsBehind(path string, data []byte) ([]foundSecret, error) {
	if sum := pointedSum(data); sum != "" {
		return s.secretsInLFS(path, sum)
	}
	return findSecrets(path, data), nil
}

func (s *scratchRepo) leaksInMessages(ctx context.Context, commits []string) ([]leak, error) {
	var leaks []leak
	err := s.readObjects(ctx, commits, maxObjectBytes, func(i int, data []byte) error {
		_, message, _ := bytes.Cut(data, []byte("\n\n"))
		leaks = append(leaks, leaksAt(leak{Commit: commits[i]}, findSecrets("", message))...)
		return nil
	})
	return leaks, err
}

// leaksInCommittedFiles finds the secrets in the names of the files that the commits
// change, and those that such a file has in a commit and in none of its parents. It
// reads whole files and not diffs, so no attribute or diff driver can hide one.
func (s *scratchRepo) leaksInCommittedFiles(ctx context.Context, commits []string) ([]leak, error) {
	edits, err := s.listEdits(ctx, commits)
	if err != nil {
		return nil, err
	}
	scanned, err := s.scanEdits(ctx, edits)
	if err != nil {
		return nil, err
	}

	var inNames, inContent []leak
	for _, edit := range edits {
		place := leak{Commit: edit.commit, Path: edit.path}
		inNames = append(inNames, leaksInName(place)...)
		inContent = append(inContent, leaksAt(place, scanned.addedBy(edit))...)
	}
	return append(inNames, inContent...), nil
}

// fileVersion is a blob at a path. What counts as a secret depends on both.
type fileVersion struct{ path, blob string }

// secretsByVersion holds the secrets of each version that has been scanned.
type secretsByVersion map[fileVersion][]foundSecret

// addedBy returns the secrets that an edit's blob has and its parents' blobs lack.
func (scanned secretsByVersion) addedBy(edit fileEdit) []foundSecret {
	inParents := map[string]bool{}
	for _, blob := range edit.parentBlobs {
		for _, secret := range scanned[fileVersion{path: edit.path, blob: blob}] {
			inParents[secret.sum] = true
		}
	}

	var added []foundSecret
	for _, secret := range scanned[fileVersion{path: edit.path, blob: edit.blob}] {
		if !inParents[secret.sum] {
			added = append(added, secret)
		}
	}
	return added
}

// scanEdits scans the blob of each edit and, where that holds a secret, its parents' blobs.
func (s *scratchRepo) scanEdits(ctx context.Context, edits []fileEdit) (secretsByVersion, error) {
	scanned := secretsByVersion{}

	var versions []fileVersion
	for _, edit := range edits {
		versions = append(versions, fileVersion{path: edit.path, blob: edit.blob})
	}
	if err := s.scanVersions(ctx, versions, scanned); err != nil {
		return nil, err
	}

	var earlier []fileVersion
	for i, edit := range edits {
		if len(scanned[versions[i]]) == 0 {
			continue
		}
		for _, blob := range edit.parentBlobs {
			earlier = append(earlier, fileVersion{path: edit.path, blob: blob})
		}
	}
	return scanned, s.scanVersions(ctx, earlier, scanned)
}

// scanVersions adds to scanned those of the versions that it lacks. It fails on one that cannot be scanned.
func (s *scratchRepo) scanVersions(ctx context.Context, versions []fileVersion, scanned secretsByVersion) error {
	var unscanned []fileVersion
	var blobs []string
	for _, version := range versions {
		if _, ok := scanned[version]; !ok {
			scanned[version] = nil
			unscanned = append(unscanned, version)
			blobs = append(blobs, version.blob)
		}
	}

	return s.readObjects(ctx, blobs, maxObjectBytes, func(i int, data []byte) (err error) {
		version := unscanned[i]
		if data == nil {
			return tooLarge("the file with the blob id "+git.Short(version.blob)+" is missing or", maxObjectBytes)
		}
		scanned[version], err = s.secretsBehind(version.path, data)
		if err == nil && s.isUnsearchable(data) {
			scanned[version] = append(scanned[version], foundSecret{kind: kindUnsearchable, sum: version.blob})
		}
		return err
	})
}

// foundSecret is a secret in a text.
type foundSecret struct {
	kind string
	// line is where it starts, and lastLine where it ends.
	line, lastLine int
	// sum is a hash of the secret, by which it is recognised in another version of the text.
	sum string
}

// holdsSecret reports whether a file, given by its path and its content, would refuse a send.
func holdsSecret(path string, data []byte) bool { return len(findSecrets(path, data)) > 0 }

// findSecrets takes a file's path and content. The path is empty for any other text.
func findSecrets(path string, data []byte) []foundSecret {
	if path != "" && secrets.IsKeyFile(path, data) {
		return []foundSecret{{kind: secrets.KindKeyFile, line: 1, lastLine: math.MaxInt, sum: changes.Sum(data)}}
	}
	text := protocol.Decode(data)

	var found []foundSecret
	for _, match := range secrets.FindInFile(path, text) {
		secret := text[match.Start:match.End]
		found = append(found, foundSecret{
			kind:     match.Kind,
			line:     match.Line,
			lastLine: match.Line + strings.Count(secret, "\n"),
			sum:      changes.Sum([]byte(secret)),
		})
	}
	return found
}

// leaksAt returns a copy of place for each secret, with the secret's kind and line.
func leaksAt(place leak, found []foundSecret) []leak {
	var leaks []leak
	for _, secret := range found {
		place.Kind = secret.kind
		place.Line = secret.line
		leaks = append(leaks, place)
	}
	return leaks
}

// leaksInName returns a copy of place for each secret in its path.
func leaksInName(place leak) []leak {
	leaks := leaksAt(place, findSecrets("", []byte(place.Path)))
	for i := range leaks {
		leaks[i].Line = 0
	}
	return leaks
}
