package travel

import (
	"bytes"
	"context"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol"
)

// Leak is the place of a secret that is about to be sent. It does not hold the
// secret, unless that is part of Path.
type Leak struct {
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
func (s *ScratchRepo) FindLeaks(ctx context.Context, p *Payload, commits []CodeCommit) ([]Leak, error) {
	inCommits, err := s.FindLeaksInCommits(ctx, commits)
	return append(s.leaksInPayload(p), inCommits...), err
}

// FindLeaksInCommits is [ScratchRepo.FindLeaks] without a payload.
func (s *ScratchRepo) FindLeaksInCommits(ctx context.Context, commits []CodeCommit) ([]Leak, error) {
	var commitIDs []string
	for _, commit := range commits {
		commitIDs = append(commitIDs, commit.ID)
	}

	inMessages, err := s.leaksInMessages(ctx, commitIDs)
	if err != nil {
		return nil, err
	}
	inFiles, err := s.leaksInCommittedFiles(ctx, commitIDs)
	if err != nil {
		return nil, err
	}
	return append(inMessages, inFiles...), nil
}

func (s *ScratchRepo) leaksInPayload(p *Payload) []Leak {
	var leaks []Leak
	for _, id := range p.IDs() {
		leaks = append(leaks, leaksAt(Leak{Snapshot: id}, findSecrets(p.Snapshots[id]))...)
	}
	if p.State == nil {
		return leaks
	}

	for _, file := range p.State.Work {
		place := Leak{Path: s.repo.Prefix + string(file.Path)}
		leaks = append(leaks, leaksInName(place)...)

		if file.Saved {
			leaks = append(leaks, leaksAt(place, findSecrets(p.Data[file.SHA256]))...)
		}
		if file.Staged != nil && file.Staged.Saved {
			place.Staged = true
			leaks = append(leaks, leaksAt(place, findSecrets(p.Data[file.Staged.SHA256]))...)
		}
	}
	return leaks
}

func (s *ScratchRepo) leaksInMessages(ctx context.Context, commits []string) ([]Leak, error) {
	var leaks []Leak
	err := s.readObjects(ctx, commits, maxObjectBytes, func(i int, data []byte) error {
		_, message, _ := bytes.Cut(data, []byte("\n\n"))
		leaks = append(leaks, leaksAt(Leak{Commit: commits[i]}, findSecrets(message))...)
		return nil
	})
	return leaks, err
}

// leaksInCommittedFiles finds the secrets in the names of the files that the commits
// change, and those that such a file has in a commit and in none of its parents. It
// reads whole files and not diffs, so no attribute or diff driver can hide one.
func (s *ScratchRepo) leaksInCommittedFiles(ctx context.Context, commits []string) ([]Leak, error) {
	edits, err := s.listEdits(ctx, commits)
	if err != nil {
		return nil, err
	}
	byBlob, err := s.scanEdits(ctx, edits)
	if err != nil {
		return nil, err
	}

	var inNames, inContent []Leak
	for _, edit := range edits {
		place := Leak{Commit: edit.commit, Path: edit.path}
		inNames = append(inNames, leaksInName(place)...)
		inContent = append(inContent, leaksAt(place, byBlob.addedBy(edit))...)
	}
	return append(inNames, inContent...), nil
}

// secretsByBlob holds the secrets of each blob that has been scanned, by the blob's id.
type secretsByBlob map[string][]foundSecret

// addedBy returns the secrets that an edit's blob has and its parents' blobs lack.
func (byBlob secretsByBlob) addedBy(edit fileEdit) []foundSecret {
	inParents := map[string]bool{}
	for _, id := range edit.parentBlobs {
		for _, secret := range byBlob[id] {
			inParents[secret.sum] = true
		}
	}

	var added []foundSecret
	for _, secret := range byBlob[edit.blob] {
		if !inParents[secret.sum] {
			added = append(added, secret)
		}
	}
	return added
}

// scanEdits scans the blob of each edit and, where that holds a secret, its parents' blobs.
func (s *ScratchRepo) scanEdits(ctx context.Context, edits []fileEdit) (secretsByBlob, error) {
	byBlob := secretsByBlob{}

	var blobs []string
	for _, edit := range edits {
		blobs = append(blobs, edit.blob)
	}
	if err := s.scanBlobs(ctx, blobs, byBlob); err != nil {
		return nil, err
	}

	var parentBlobs []string
	for _, edit := range edits {
		if len(byBlob[edit.blob]) > 0 {
			parentBlobs = append(parentBlobs, edit.parentBlobs...)
		}
	}
	if err := s.scanBlobs(ctx, parentBlobs, byBlob); err != nil {
		return nil, err
	}
	return byBlob, nil
}

// scanBlobs adds to byBlob those of the blobs that it lacks. It fails on one that cannot be scanned.
func (s *ScratchRepo) scanBlobs(ctx context.Context, blobs []string, byBlob secretsByBlob) error {
	var unscanned []string
	for _, id := range blobs {
		if _, ok := byBlob[id]; !ok {
			unscanned = append(unscanned, id)
		}
	}
	slices.Sort(unscanned)
	unscanned = slices.Compact(unscanned)

	return s.readObjects(ctx, unscanned, maxObjectBytes, func(i int, data []byte) error {
		id := unscanned[i]
		if data == nil {
			return tooLarge("the file with the blob id "+git.Short(id)+" is missing or", maxObjectBytes)
		}
		byBlob[id] = findSecrets(data)
		return nil
	})
}

// foundSecret is a secret in a text.
type foundSecret struct {
	kind string
	line int
	// sum is a hash of the secret, by which it is recognised in another version of the text.
	sum string
}

func findSecrets(data []byte) []foundSecret {
	text := protocol.Decode(data)

	var found []foundSecret
	for _, match := range secrets.Find(text) {
		sum := work.Sum([]byte(text[match.Start:match.End]))
		found = append(found, foundSecret{kind: match.Kind, line: match.Line, sum: sum})
	}
	return found
}

// leaksAt returns a copy of place for each secret, with the secret's kind and line.
func leaksAt(place Leak, found []foundSecret) []Leak {
	var leaks []Leak
	for _, secret := range found {
		place.Kind = secret.kind
		place.Line = secret.line
		leaks = append(leaks, place)
	}
	return leaks
}

// leaksInName returns a copy of place for each secret in its path.
func leaksInName(place Leak) []Leak {
	leaks := leaksAt(place, findSecrets([]byte(place.Path)))
	for i := range leaks {
		leaks[i].Line = 0
	}
	return leaks
}
