package handoff

import (
	"context"

	"github.com/handoff/handoff/pkg/internal/transfer"
	"github.com/handoff/handoff/protocol"
)

// ExportOptions describe an export.
type ExportOptions struct {
	// Output, if set, is a file to write it to. Only another export is replaced.
	Output string
	// Exclude and AllowSecret name files and folders of the work, as in [SendOptions].
	Exclude, AllowSecret []string
	// Members names the repositories that git ignores, and whose work may be shown.
	Members []string
	// AsSaved is as in [SendOptions].
	AsSaved bool
}

// Export is a handoff as one Markdown text that needs nothing else.
type Export struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	// Files are the uncommitted changes in its patch. Those LeftBehind are only named.
	Files      []string `json:"files"`
	LeftBehind []string `json:"left_behind"`
	// Unpushed are the commits that a reader's clone may lack, newest first. They are only named too.
	Unpushed []Commit `json:"unpushed"`
	// Drift is how the workspace stands to the handoff. What came later is not in the text.
	Drift Drift `json:"drift"`
	// Output is the file's full path, if one was written.
	Output   string             `json:"output,omitempty"`
	Warnings []protocol.Finding `json:"warnings"`
}

// Export words a handoff for a web chat, a pull request or a ticket: the notes, what they inherit, the
// branch and the commit, and the uncommitted work as a patch that `git apply` takes. Secrets and this
// machine's paths are taken out of the notes, and a secret in the patch refuses it. Past 256 KiB,
// files are named instead of shown. It marks nothing. It chooses and compares as [Workspace.Send] does.
func (w *Workspace) Export(ctx context.Context, ref string, opts ExportOptions) (_ *Export, err error) {
	defer toPublicError(ctx, &err)
	s, err := w.open(ctx, purpose{Ref: ref, Loads: true, OneTask: true, Enclosing: true, ReadOnly: true})
	if err != nil {
		return nil, err
	}
	defer s.Close()
	snap := s.Snapshot
	s.Store.Lineage.WarnOfStanding(snap)

	exported, err := transfer.Export(ctx, s.site(), snap, transfer.SendOptions{
		Output:      opts.Output,
		Exclude:     opts.Exclude,
		AllowSecret: opts.AllowSecret,
		Members:     opts.Members,
		AsSaved:     opts.AsSaved,
	})
	if err != nil {
		return nil, err
	}
	return &Export{
		ID:         snap.ID,
		Text:       exported.Text,
		Files:      orEmpty(exported.Carried),
		LeftBehind: orEmpty(exported.LeftBehind),
		Unpushed:   orEmpty(exported.Commits),
		Drift:      newDrift(exported.Drift),
		Output:     exported.Output,
		Warnings:   s.AllWarnings(),
	}, nil
}
