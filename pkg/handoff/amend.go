package handoff

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git/patch"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// AmendOptions say how to change a handoff's notes: by Constraints or by Edit.
type AmendOptions struct {
	// Constraints are the user's lines, which are added to that section as text.
	Constraints []string
	// Edit is given the body, and returns the new one. No lock is held meanwhile, and any other
	// edit that is made in that time is kept too.
	Edit func(body string) ([]byte, error)
}

// Amendment is what [Workspace.Amend] did.
type Amendment struct {
	ID   string `json:"id"`
	Path string `json:"path"`
	// Changed is false if the notes already said that.
	Changed  bool               `json:"changed"`
	Warnings []protocol.Finding `json:"warnings"`
}

// Amend changes a handoff's notes in place. Its id, its time and its saved work stay, so a prompt that
// was already copied delivers the new text. Secrets are replaced, and the records keep the earlier text.
// The empty ref is refused unless exactly one task fits this branch.
func (w *Workspace) Amend(ctx context.Context, ref string, opts AmendOptions) (*Amendment, error) {
	return run(ctx, w, purpose{Ref: ref, Loads: true, OneTask: true}, func(s *session) (*Amendment, error) {
		isBlank := func(line string) bool { return strings.TrimSpace(message.Plain(line)) == "" }
		if (len(opts.Constraints) == 0) == (opts.Edit == nil) || slices.ContainsFunc(opts.Constraints, isBlank) {
			return nil, message.Usage(codes.Usage, "there is no line to add").WithRemedy("give it with -m")
		}
		snap := s.Snapshot
		if err := snap.RequireStored(); err != nil {
			return nil, err
		}
		if snap.Kind != protocol.KindSnapshot {
			return nil, message.Refused(codes.SnapshotDamaged, "%s cannot be read as a snapshot", snap.Path).
				WithRemedy("`handoff verify` says what to mend")
		}
		// Only its own worktree's locks guard a snapshot's file.
		var err error
		if root, inStore := workspace.RootOf(filepath.Dir(snap.Entry.Path())); inStore && root != s.Location.Root {
			if s, err = s.call.follow(ctx, s.Location.At(root), snap.ID); err != nil {
				return nil, err
			}
		}
		s.Store.Lineage.WarnOfStanding(s.Snapshot)

		amendment := &Amendment{ID: snap.ID, Path: snap.Entry.Path()}
		if opts.Edit != nil {
			amendment.Changed, err = s.editBody(ctx, opts.Edit)
		} else {
			amendment.Changed, err = s.addConstraints(ctx, opts.Constraints)
		}
		if err != nil {
			return nil, err
		}
		amendment.Warnings = s.AllWarnings()
		return amendment, nil
	})
}

var listMarker = message.Pattern(`^(([-*+]|\d{1,9}[.)]) +)+`)

func (s *session) addConstraints(ctx context.Context, lines []string) (changed bool, _ error) {
	return s.Store.Amend(ctx, s.Snapshot.ID, func(body string) (_ string, err error) {
		for _, line := range lines {
			line = message.OneLine(strings.TrimSpace(s.redacted(message.Plain(line))))
			line = message.Escape(listMarker().ReplaceAllString(line, ""))
			if body, err = withConstraint(body, line); err != nil {
				break
			}
		}
		return body, err
	})
}

func (s *session) editBody(ctx context.Context, edit func(string) ([]byte, error)) (changed bool, _ error) {
	text, err := edit(s.Snapshot.Body)
	if err != nil {
		return false, fromCallback(err)
	}
	edited := protocol.Decode(text)
	switch strings.TrimSpace(edited) {
	case strings.TrimSpace(s.Snapshot.Body):
		return false, nil
	case "":
		return false, message.Refused(codes.BodyEmpty, "the notes would be blank, so nothing was changed").
			WithRemedy("`handoff delete` removes a handoff")
	}

	changed, err = s.Store.Amend(ctx, s.Snapshot.ID, func(body string) (string, error) {
		return patch.Union(s.Snapshot.Body, body, s.redacted(edited)), nil
	})
	if err != nil {
		failure := message.From(ctx, err)
		return false, failure.Reword("%w. Your text is kept in %s", failure, keep(s.Store, text))
	}
	return changed, nil
}

// redacted replaces the secrets in a text, and warns of them.
func (s *session) redacted(text string) string {
	text, found := secrets.Redact(text)
	for _, secret := range message.FirstFew(found) {
		s.Warnings.Add(codes.SecretRedacted, "a secret (%s) was replaced by a marker", secret.Kind)
	}
	return text
}

// withConstraint adds a line of Markdown to a body's constraints. It takes the first place and form in which
// the line reads as a constraint by itself, and leaves the others as they read.
func withConstraint(body, line string) (string, error) {
	before := protocol.ParseOutline(body)
	if slices.Contains(before.Constraints, line) {
		return body, nil
	}

	const heading = "\n\n## Constraints\n"
	type place struct {
		at     int
		opener string
	}
	places := []place{{at: len(body), opener: heading}}
	offset := 0
	for _, section := range before.Sections {
		if offset > 0 {
			places = append(places, place{at: offset, opener: heading})
		}
		offset += len(section.Text)
		if section.Name == protocol.SectionConstraints {
			places = slices.Insert(places, 0, place{at: offset, opener: "\n"})
		}
	}

	const maxTries = 12
	want := slices.Sorted(slices.Values(append(before.Constraints, line)))
	for _, p := range append(places[:min(len(places), maxTries)], place{opener: heading}) {
		for _, bullet := range []string{"- ", "- **Constraint**: "} {
			amended := strings.TrimRight(body[:p.at], "\n") + p.opener + bullet + line + "\n\n" + body[p.at:]
			after := protocol.ParseOutline(amended)
			if slices.Equal(slices.Sorted(slices.Values(after.Constraints)), want) && after.Goal == before.Goal {
				return strings.Trim(amended, "\n") + "\n", nil
			}
		}
	}
	return "", message.Refused(codes.Usage, "%s would not be read as a constraint", message.Code(line)).
		WithRemedy("word it as a sentence")
}
