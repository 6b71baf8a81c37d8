package git

import (
	"context"
	"fmt"
)

// maxFolderEntries bounds how many files and folders are looked at in a plain folder.
const maxFolderEntries = 50_000

// plainFolder reads a folder that is no repository as one without any commit, so that
// all its files are untracked. Ignore files count as they would for git.
type plainFolder struct {
	*Repo
	// engine knows the user's settings.
	engine Reader
}

func (f plainFolder) Status(ctx context.Context) (*Status, error) {
	config, err := f.Settings(ctx)
	if err != nil {
		return nil, err
	}
	scan := f.newScan(config, nil)
	scan.limit = maxFolderEntries
	if err := scan.run(ctx); err != nil {
		return nil, err
	}

	status := f.newStatus("", "", scan.untracked, scan.ignored)
	status.Settings = config
	status.LacksLinks = !linksByDefault
	if scan.visits > scan.limit {
		why := fmt.Sprintf("has more than %d files and folders outside any repository", scan.limit)
		scan.unseen = append(scan.unseen, Unseen{Path: ".", Why: why})
	}
	f.addUnseen(status, scan.unseen)
	return status, nil
}

func (f plainFolder) Settings(ctx context.Context) (Settings, error) { return f.engine.Settings(ctx) }

func (plainFolder) Conversions(context.Context, []string) (map[string]Conversion, error) {
	return nil, nil
}

func (plainFolder) Tracked(context.Context) ([]string, error) { return nil, nil }

func (plainFolder) Resolve(context.Context, string) (string, error) { return "", ErrUnknownCommit }

func (plainFolder) Distance(context.Context, string, string) (behind, ahead int, err error) {
	return 0, 0, nil
}

func (plainFolder) MergeBase(context.Context, string, string) (string, error) { return "", nil }

func (plainFolder) Branches(context.Context) ([]Branch, error) { return nil, nil }

func (plainFolder) Commits(context.Context, string, string) ([]Commit, error) { return nil, nil }

func (plainFolder) Diff(context.Context, string, string) ([]Change, error) { return nil, nil }

func (plainFolder) Tree(context.Context, string, []string) (map[string]Object, error) {
	return map[string]Object{}, nil
}

func (plainFolder) Header(context.Context, string) (Header, error) { return Header{}, ErrUnknownCommit }

func (plainFolder) StashBase(context.Context, string) (string, error) { return "", ErrUnknownCommit }

func (plainFolder) Stashes(context.Context) ([]Stash, error) { return nil, nil }

func (plainFolder) Blobs(context.Context, []string, int64, func(string, []byte)) error { return nil }

func (plainFolder) CleanedIDs(context.Context, []string) map[string]string { return nil }
