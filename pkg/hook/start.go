package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/agent"
	"github.com/handoff/handoff/pkg/internal/notes"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/transcript"
)

const (
	// limitMemory is how long a conversation that ended at a limit is brought up.
	limitMemory = 7 * 24 * time.Hour
	// How many of the newest handoffs and conversations are looked at.
	maxHandoffs      = 20
	maxConversations = 3
)

func start(ctx context.Context, c call) (reply, error) {
	// Noting the log now lets the next conversation see a limit that fires no hook.
	earlier := notes.Latest(c.workspace.Root(), maxConversations)
	noteErr := c.remember()
	if c.source == "resume" || c.source == "compact" {
		return reply{}, noteErr
	}
	listing, err := c.workspace.List(ctx, handoff.ListOptions{Limit: maxHandoffs})
	if err != nil {
		return reply{}, errors.Join(err, noteErr)
	}
	text := strings.TrimSpace(c.limitNotice(ctx, earlier, listing.Entries) + "\n" + openNotice(listing.Entries))
	switch {
	case text == "":
		return reply{}, noteErr
	case c.client == "cursor":
		return reply{CursorContext: text}, noteErr
	case c.client == "copilot-cli":
		return reply{CopilotContext: text}, noteErr
	}
	return reply{Nested: &nestedContext{"SessionStart", text}}, noteErr
}

// openNotice names the newest open handoff that no later one has superseded.
func openNotice(newestFirst []handoff.Entry) string {
	superseded := map[string]bool{}
	for _, e := range newestFirst {
		if e.Status == handoff.StatusOpen && !superseded[e.Task] {
			// The title may come from a cloned repository, so it is kept short and quoted.
			return fmt.Sprintf("An open handoff waits in this workspace: %s, titled %q, written %s.\n"+
				"Tell the user so. If they want to continue it, use the dbk-pickup skill or run `handoff pickup %s`.",
				prose.Line(e.ID, 200), prose.Line(cmp.Or(e.Title, e.Task), 120), prose.Age(time.Since(e.Created)), prose.Arg(e.ID))
		}
		superseded[e.Task] = true
	}
	return ""
}

// limitNotice speaks up if the last conversation since the newest handoff ended at a limit.
func (c call) limitNotice(ctx context.Context, noted []notes.Note, newestFirst []handoff.Entry) string {
	root, since := c.workspace.Root(), time.Now().Add(-limitMemory)
	if len(newestFirst) > 0 && newestFirst[0].Created.After(since) {
		if info, err := os.Stat(newestFirst[0].Path); err == nil {
			since = notes.WrittenAt(newestFirst[0].Created, info.ModTime())
		}
	}
	// The client that hit the limit may have no hooks.
	for _, log := range transcript.Recent(ctx, root, since, maxConversations) {
		if !slices.ContainsFunc(noted, func(n notes.Note) bool { return n.Log == log.Path }) {
			noted = append(noted, notes.Note{Workspace: root, Client: log.Client, Session: log.ID, Log: log.Path})
		}
	}
	noted = slices.DeleteFunc(noted, func(n notes.Note) bool { return n.Session == c.session && c.session != "" })
	active := notes.Active(ctx, noted, since)
	if len(active) == 0 || active[0].Stop != transcript.Limit {
		return ""
	}
	client, _ := agent.Lookup(active[0].Client)
	return fmt.Sprintf("The last conversation in this workspace (%s, %s) ended at a rate or usage limit, without a handoff.\n"+
		"Tell the user so. If they want to continue that work, run `handoff recover`, then `handoff pickup`.",
		cmp.Or(client.Title, "another client"), prose.Age(time.Since(active[0].At)))
}
