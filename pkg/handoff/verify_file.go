package handoff

import (
	"errors"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// maxSecretsListed bounds the findings of secrets in one file.
const maxSecretsListed = 100

// checkFile makes every check that needs only a file and its neighbours' names. It is
// safe for concurrent use.
func (v *verifier) checkFile(folder *store.Folder, name string) []protocol.Finding {
	path := folder.Path(name)
	snap, data, err := folder.Load(name)
	if err != nil {
		failure := store.ReadError("it", err)
		text := strings.TrimPrefix(failure.Error(), "it: ")
		unreadable := message.NewFinding(failure.Code, protocol.SeverityError, "%s", text).In(path)
		return []protocol.Finding{unreadable.Finding}
	}

	// A file outside a store, and not named like a snapshot, is a copy that someone has
	// given a name of its own. That name need not match the frontmatter.
	if !isStore(folder) && !protocol.ValidID(store.IDOf(name)) {
		name = ""
	}
	findings := protocol.Validate(snap, name)
	findings = append(findings, v.checkParent(folder, snap, data)...)
	for i := range findings {
		findings[i].Path = path
	}
	return append(findings, findSecrets(path, data)...)
}

func (v *verifier) checkParent(folder *store.Folder, snap *protocol.Snapshot, data []byte) []protocol.Finding {
	parent := strings.TrimSuffix(snap.Meta.Parent, ".md")
	if parent == "" || (protocol.ValidID(parent) && folder.Has(parent+".md")) {
		return nil
	}

	severity := protocol.SeverityWarning
	cause := "the parent %q is not in this folder, so nothing is inherited from it here"
	if slices.Contains(v.sentOnBranch, parent) {
		severity = protocol.SeverityInfo
		cause = "the parent %q was sent on a branch, and only the vault has it here"
	} else if v.inOtherWorktrees()[parent] {
		severity = protocol.SeverityInfo
		cause = "the parent %q is in another worktree, so a clone that gets only this folder inherits nothing from it"
	}
	missing := message.NewFinding(codes.ParentMissing, severity, cause, parent).
		At("", lineOf(data, "parent:")).
		WithRemedy("add its file")
	return []protocol.Finding{missing.Finding}
}

func lines(data []byte) []string { return strings.Split(protocol.Decode(data), "\n") }

// lineOf finds the first line that starts with a key, or returns 0.
func lineOf(data []byte, key string) int {
	return 1 + slices.IndexFunc(lines(data), func(line string) bool {
		return strings.HasPrefix(strings.ToLower(line), key)
	})
}

func findSecrets(path string, data []byte) (findings []protocol.Finding) {
	found := secrets.Find(protocol.Decode(data))
	for _, secret := range lists.First(found, maxSecretsListed) {
		f := message.NewFinding(codes.Secret, protocol.SeverityError, "this is a secret (%s)", secret.Kind).
			At(path, secret.Line).
			WithRemedy("remove it, and revoke it if the file was shared")
		findings = append(findings, f.Finding)
	}
	return findings
}

// checkLatest compares latest.md with the snapshot that it names. A true copy has that
// snapshot's findings, so they are repeated only if latest.md was asked for alone.
func (v *verifier) checkLatest(folder *store.Folder, alone bool) {
	path := folder.Path(protocol.LatestName)
	latest, data, err := folder.Load(protocol.LatestName)
	if errors.Is(err, store.ErrLink) {
		v.add(message.NewFinding(codes.LatestLink, protocol.SeverityError,
			"it is a link, and must be a copy: writing to it would change a snapshot").
			In(path).
			WithRemedy("remove it"))
		return
	}
	named := ""
	if err == nil {
		named = store.IDOf(latest.Meta.Snapshot)
	}

	isCopy := protocol.ValidID(named) && v.checkCopy(folder, named, latest, data)
	if !isCopy || alone {
		v.Findings = append(v.Findings, v.checkFile(folder, protocol.LatestName)...)
		return
	}
	listing, err := folder.Scan()
	if err == nil && len(listing.Entries) > 0 && listing.Entries[0].ID != named {
		v.add(message.NewFinding(codes.LatestStale, protocol.SeverityInfo,
			"it is not the newest snapshot, %s, as after archiving that one", listing.Entries[0].ID).In(path))
	}
}

// checkCopy reports whether latest.md's bytes are a copy of a snapshot, and adds a
// finding if they are not.
func (v *verifier) checkCopy(folder *store.Folder, id string, parsed *protocol.Snapshot, latest []byte) bool {
	path := folder.Path(protocol.LatestName)
	own, err := folder.Read(id + ".md")
	if err != nil && slices.Contains(v.sentOnBranch, id) {
		v.Snapshots++
		return false
	}
	if err != nil {
		v.add(message.NewFinding(codes.LatestDiffers, protocol.SeverityError,
			"the snapshot that it names, %s.md, is missing", id).
			At(path, lineOf(latest, "snapshot:")).
			WithRemedy("copy latest.md to that name"))
		return false
	}
	if store.SameText(own, latest) {
		return true
	}

	line := firstDifference(lines(own), lines(latest))
	snap, err := protocol.Parse(own)
	switch {
	case err != nil || !store.IsSameSnapshot(snap, parsed):
		v.add(message.NewFinding(codes.LatestDiffers, protocol.SeverityError,
			"it names %s.md, and is no version of that snapshot", id).
			At(path, line).
			WithRemedy("give both the same `created`, or let the next `handoff write` save it as a snapshot"))
	case snap.Meta.Workspace == protocol.SentWorkspace && parsed.Meta.Workspace != protocol.SentWorkspace:
		v.add(message.NewFinding(codes.SentCopy, protocol.SeverityInfo,
			"it is the original of %s.md, which came on a sent branch", id).In(path))
	default:
		v.add(message.NewFinding(codes.LatestAmended, protocol.SeverityInfo,
			"it or %s.md was edited, which counts as an edit of both", id).At(path, line))
	}
	return false
}

// firstDifference returns the number of the first line that differs, or of the shorter text's last.
func firstDifference(a, b []string) int {
	line := 1
	for line < len(a) && line < len(b) && a[line-1] == b[line-1] {
		line++
	}
	return line
}
