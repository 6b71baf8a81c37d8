package transfer

import (
	"context"

	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

// ReadPayload reads a payload that was imported or fetched, and checks all of it.
// It checks the size of each file before it reads the content. The history of the
// base is left for [scratchRepo.CheckCommits].
func (s *scratchRepo) ReadPayload(ctx context.Context, offer remoteOffer) (*payload, error) {
	manifest, err := s.ReadManifest(ctx, offer)
	if err != nil {
		return nil, err
	}
	p := &payload{payloadManifest: manifest, Snapshots: map[string][]byte{}, Data: map[string][]byte{}}

	parents, err := outputFields(ctx, s.command("rev-parse", offer.Commit+"^@"))
	if err != nil || len(parents) > 1 {
		return nil, damaged("it is not one commit with at most one parent")
	}
	if len(parents) == 1 {
		p.Base = parents[0]
	}

	files, err := s.listFiles(ctx, offer.Commit)
	if err != nil {
		return nil, err
	}
	if err := s.readSnapshots(ctx, files, p); err != nil {
		return nil, err
	}
	if _, ok := files[stateFile]; ok {
		if err := s.readWork(ctx, files, p); err != nil {
			return nil, err
		}
	}

	if err := p.checkConsistent(); err != nil {
		return nil, err
	}
	if err := s.readMembers(ctx, files, p); err != nil {
		return nil, err
	}
	return p, nil
}

// ReadManifest reads and checks only the manifest of a payload that was imported or fetched.
func (s *scratchRepo) ReadManifest(ctx context.Context, offer remoteOffer) (payloadManifest, error) {
	var manifest payloadManifest
	name := offer.Commit + "^{commit}:" + manifestFile
	err := s.readObjects(ctx, []string{name}, maxManifestBytes, func(_ int, data []byte) (err error) {
		manifest, err = parseManifest(data)
		return err
	})
	if err != nil {
		return payloadManifest{}, err
	}

	if manifest.ID != offer.ID {
		return payloadManifest{}, damaged("it is named %s but holds %s", offer.ID, manifest.ID)
	}
	return manifest, nil
}

// readSnapshots fills p.Snapshots with those that the manifest lists.
func (s *scratchRepo) readSnapshots(ctx context.Context, files listing, p *payload) error {
	ids := p.IDs()
	var paths []string
	for _, id := range ids {
		paths = append(paths, snapshotPath(id))
	}

	return s.readFiles(ctx, files, paths, func(i int, data []byte) error {
		p.Snapshots[ids[i]] = data
		return nil
	})
}

// readWork sets p.State, and fills p.Data with the content that the state marks as saved.
func (s *scratchRepo) readWork(ctx context.Context, files listing, p *payload) error {
	err := s.readFiles(ctx, files, []string{stateFile}, func(_ int, data []byte) error {
		state, err := vault.ParseState(data)
		if err != nil {
			return damaged("in its saved work, %v", err)
		}
		p.State = state
		return nil
	})
	if err != nil {
		return err
	}

	sums := p.State.Objects()
	var paths []string
	for _, sum := range sums {
		paths = append(paths, contentPath(sum))
	}

	return s.readFiles(ctx, files, paths, func(i int, data []byte) error {
		if changes.Sum(data) != sums[i] {
			return damaged("%s does not match its hash", paths[i])
		}
		p.Data[sums[i]] = data
		return nil
	})
}

// readMembers fills p.Bundles with those that the manifest lists.
func (s *scratchRepo) readMembers(ctx context.Context, files listing, p *payload) error {
	if len(p.Repos) == 0 {
		return nil
	}
	var paths []string
	for i := range p.Repos {
		paths = append(paths, memberPath(i))
	}

	p.Bundles = map[changes.Path][]byte{}
	return s.readFiles(ctx, files, paths, func(i int, data []byte) error {
		p.Bundles[p.Repos[i]] = data
		return nil
	})
}

// readFiles calls visit with the index and the content of each path in turn. It
// fails before it reads any if the listing lacks one.
func (s *scratchRepo) readFiles(
	ctx context.Context, files listing, paths []string, visit func(i int, data []byte) error,
) error {
	var blobIDs []string
	for _, path := range paths {
		file, ok := files[path]
		if !ok {
			return damaged("%s is missing", path)
		}
		blobIDs = append(blobIDs, file.id)
	}

	// The listing has held each file to its own limit, of which the state's is the highest.
	return s.readObjects(ctx, blobIDs, maxStateBytes, visit)
}
