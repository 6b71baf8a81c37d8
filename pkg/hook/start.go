package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/client/digest"
	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/message"
)

const (
	// maxDeathAge is for how long a conversation that has died is mentioned.
	maxDeathAge = 7 * 24 * time.Hour

	// maxConversations is how many of the newest conversations are looked at.
	maxConversations = 3

	// How much of a handoff's id and title is quoted.
	maxIDLength    = 200
	maxTitleLength = 120
)

func start(ctx context.Context, e event) (reply, error) {
	// The notes are read before this conversation's own is added. That one lets
	// the next conversation find the log, and in it a limit that fired no hook.
	earlier := logs.LatestNotes(e.workspace.Root(), maxConversations)
	noteErr := e.saveNote()
	if e.continues || e.isSecondStart() {
		return reply{}, noteErr
	}

	newest, err := e.workspace.List(ctx, handoff.ListOptions{Limit: 1})
	if err != nil {
		return reply{}, errors.Join(err, noteErr)
	}
	waiting, err := e.workspace.Waiting(ctx)
	if err != nil {
		return reply{}, errors.Join(err, noteErr)
	}

	text := strings.TrimSpace(e.deathNotice(ctx, earlier, newest.Entries) + "\n" + openNotice(waiting))
	if text == "" {
		return reply{}, noteErr
	}
	return contextReply(e.client.Hooks.Reply.Context, text), noteErr
}

// isSecondStart reports whether the client has already run another start hook for this conversation.
func (e event) isSecondStart() bool {
	mayBe := e.client.Hooks.Reply.StartsTwice && e.note.Session != ""
	return mayBe && errors.Is(e.note.Claim(logs.Greeting), fs.ErrExist)
}

// openNotice announces the handoff that waits. It returns "" for nil.
func openNotice(entry *handoff.Entry) string {
	if entry == nil {
		return ""
	}

	// The title and the branch may come from a cloned repository, so they are kept short and quoted.
	title := message.Line(cmp.Or(entry.Title, entry.Task), maxTitleLength)
	written := message.Age(time.Since(entry.Created))
	if entry.Branch != "" {
		written += fmt.Sprintf(" on the branch %q", message.Line(entry.Branch, maxTitleLength))
	}
	return fmt.Sprintf("An open handoff waits in this workspace: %s, titled %q, written %s.\n"+
		"Tell the user so. If they want to continue it, use the dbk-pickup skill or run `handoff pickup %s`.",
		message.Line(entry.ID, maxIDLength), title, written, message.Arg(entry.ID))
}

// deathNotice says that the last conversation since the newest handoff has died, passing over
// those that only talked. It returns "" if that is not so.
func (e event) deathNotice(ctx context.Context, noted []logs.Note, newestFirst []handoff.Entry) string {
	since := deathCutoff(newestFirst)
	for _, last := range digest.Active(ctx, e.otherConversations(ctx, noted, since), since) {
		if how := last.Death(time.Now()); how != "" {
			client, _ := client.Lookup(last.Client)
			return fmt.Sprintf("The last conversation at work in this workspace (%s, %s) %s, without a handoff.\n"+
				"Tell the user so. If they want to continue that work, run `handoff recover`, then `handoff pickup`.",
				cmp.Or(client.Title, "another client"), message.Age(time.Since(last.At)), how)
		}
		if !last.OnlyTalked {
			break
		}
	}
	return ""
}

// deathCutoff returns the time before which a death is not worth mentioning:
// when the newest handoff was written, or else [maxDeathAge] ago.
func deathCutoff(newestFirst []handoff.Entry) time.Time {
	oldest := time.Now().Add(-maxDeathAge)
	if len(newestFirst) == 0 || !newestFirst[0].Created.After(oldest) {
		return oldest
	}

	newest := newestFirst[0]
	info, err := os.Stat(newest.Path)
	if err != nil {
		return oldest
	}
	return logs.WrittenAt(newest.Created, info.ModTime())
}

// otherConversations returns the workspace's conversations other than this one.
// To those that are noted it adds those whose logs changed after since, because
// the client that hit a limit may have no hooks.
func (e event) otherConversations(ctx context.Context, noted []logs.Note, since time.Time) []logs.Note {
	root := e.workspace.Root()
	for _, log := range logs.Recent(ctx, root, since, maxConversations) {
		isNoted := slices.ContainsFunc(noted, func(n logs.Note) bool { return n.Log == log.Path })
		if !isNoted {
			noted = append(noted, logs.Note{Workspace: root, Client: log.Client, Session: log.ID, Log: log.Path})
		}
	}

	isThis := func(n logs.Note) bool { return n.Session != "" && n.Session == e.note.Session }
	return slices.DeleteFunc(noted, isThis)
}
