package mcpserver

import (
	"cmp"
	"context"
	"strings"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/protocol"
)

type createArgs struct {
	Title    string   `json:"title"`
	Content  string   `json:"content"`
	Tags     []string `json:"tags,omitempty"`
	ParentID string   `json:"parent_id,omitempty"`
	scope
	FromModel string   `json:"from_model,omitempty"`
	Task      string   `json:"task,omitempty"`
	Spec      string   `json:"spec,omitempty"`
	Only      []string `json:"only,omitempty"`
	To        string   `json:"to,omitempty"`
	NoParent  bool     `json:"no_parent,omitempty"`
}

type created struct {
	ID        string             `json:"id"`
	CreatedAt int64              `json:"created_at"`
	Project   string             `json:"project"`
	ParentID  *string            `json:"parent_id"`
	Path      string             `json:"path"`
	Prompt    string             `json:"prompt"`
	Warnings  []protocol.Finding `json:"warnings"`
	Inherited handoff.Inherited  `json:"inherited"`
	// EarlierWords are the user's from before a compaction.
	EarlierWords string `json:"earlier_words,omitempty"`
}

func (c created) shorten(room int) created {
	c.Warnings = shortenFindings(c.Warnings, room/4)
	room -= len(encode(c.EarlierWords))
	var notice string
	notice, c.Inherited = shortenNotes("", c.Inherited, c.Path, room-len(c.Prompt)-len(encode(c.Warnings)))
	if notice != "" {
		c.Warnings = append(c.Warnings, cutFinding("`inherited` shows only the newest items here"))
	}
	return c
}

const modelDescription = "Your model's name, if you know it."

var createTool = tool{
	name:  "create",
	title: "Hand off the task",
	description: "Save the current task for another agent or a new conversation. The time, the git state and " +
		"a copy of uncommitted work are recorded for you. Show the user the returned `prompt` unchanged, " +
		"then stop. Warnings mean that it was saved. Check the notes against any `earlier_words` of the user.",
	writes: true,
	arguments: arguments{
		"title": {Description: "One line that names the work.", MaxLength: new(protocol.MaxTitleLength)},
		"content": {Description: "Markdown for a reader who has not seen this conversation, with these " +
			"headings: Goal; Key Files (paths and their roles); Completed (and how it was verified); " +
			"Decisions & Dead Ends; Next Steps; Verification (commands); and if there are any, " +
			"Constraints and Open Questions. Earlier handoffs' constraints, decisions, dead ends and questions " +
			"are inherited; end one with a line `- **Lifted**: \"the whole item\": why`. " +
			"No frontmatter, no secrets."},
		"tags": {Description: "Labels to find it by."},
		"parent_id": {Description: "The id of the handoff that you loaded or last created, " +
			"if this is the same work. Default: the task's live handoff."},
		"from_model": {Description: modelDescription},
		"task":       {Description: "A name for the task, only if the user gave one."},
		"spec":       {Description: "The path, URL or ticket of the requirements. Default: the parent's."},
		"only": {Description: "If other tasks use this checkout too: the files and folders that are " +
			"this task's. Default: the parent's; \".\" is all."},
		"to":        {Description: "The agent that it is meant for."},
		"no_parent": {Description: "Start a new task, for work that is unrelated to earlier handoffs."},
	},
}

func (c call) create(ctx context.Context, in createArgs) (created, error) {
	// A client that quits must not cut short the handoff that it has sent.
	prompt, err := c.workspace.Write(context.WithoutCancel(ctx), handoff.WriteOptions{
		Body:     strings.NewReader(in.Content),
		Title:    in.Title,
		Task:     in.Task,
		Tags:     in.Tags,
		Agent:    c.agent(in.FromModel),
		To:       in.To,
		Parent:   in.ParentID,
		NoParent: in.NoParent,
		Spec:     in.Spec,
		Only:     in.Only,
		Session:  c.meta.ThreadID,
		Recent:   *cmp.Or(c.recent.Load(), new(string)),
	})
	if err != nil {
		return created{}, err
	}
	c.recent.Store(&prompt.ID)
	return created{
		ID:           prompt.ID,
		CreatedAt:    prompt.Created.UnixMilli(),
		Project:      c.workspace.Slug(),
		ParentID:     orNull(prompt.Parent),
		Path:         prompt.Path,
		Prompt:       prompt.Text,
		Warnings:     c.warnings(prompt.Warnings),
		Inherited:    *prompt.Inherited,
		EarlierWords: prompt.EarlierWords,
	}, nil
}
