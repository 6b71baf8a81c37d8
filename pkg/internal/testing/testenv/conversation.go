package testenv

import (
	"fmt"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

// Conversation writes a log as Claude Code does, where that keeps them.
type Conversation struct {
	ID, Path string
	// Branch is logged with each record, if it is set. Ago dates the records back.
	Branch string
	Ago    time.Duration

	t         testing.TB
	dir, text string
	records   int
}

// NewConversation starts one in dir. Its log is written with its first record.
func NewConversation(t testing.TB, home, dir, id string) *Conversation {
	return &Conversation{ID: id, Path: filepath.Join(home, ".claude/projects/p", id+".jsonl"), t: t, dir: dir}
}

// add waits before and after a record, so that the coarse clock of file times tells it from other events.
func (c *Conversation) add(format string, args ...any) *Conversation {
	const (
		tick   = 15 * time.Millisecond
		record = `{"uuid":"%d","parentUuid":"%d","cwd":%q,"gitBranch":%q,"timestamp":%q,%s}` + "\n"
	)
	time.Sleep(tick)
	c.records++
	stamp := time.Now().Add(-c.Ago).Format(time.RFC3339Nano)
	c.text += fmt.Sprintf(record, c.records, c.records-1, c.dir, c.Branch, stamp, fmt.Sprintf(format, args...))
	Write(c.t, "", c.Path, c.text)
	return c
}

// User adds a request.
func (c *Conversation) User(text string) *Conversation {
	return c.add(`"type":"user","message":{"content":%q}`, text)
}

// Reply ends a turn with so many tokens in the context.
func (c *Conversation) Reply(tokens int) *Conversation {
	return c.add(`"type":"assistant","message":{"model":"m","content":"Done.","usage":{"input_tokens":%d}}`, tokens)
}

// Edit adds an edit of a file, which it does not make.
func (c *Conversation) Edit(file string) *Conversation { return c.call("Edit", "file_path", file, "") }

// Read adds a look at a file.
func (c *Conversation) Read(file string) *Conversation { return c.call("Read", "file_path", file, "") }

// Run adds a command with its output.
func (c *Conversation) Run(command, output string) *Conversation {
	return c.call("Bash", "command", command, output)
}

func (c *Conversation) call(tool, key, value, output string) *Conversation {
	const (
		use    = `"type":"assistant","message":{"content":[{"type":"tool_use","id":%q,"name":%q,"input":{%q:%q}}]}`
		result = `"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":%q,"content":%q}]}`
	)
	id := strconv.Itoa(c.records)
	return c.add(use, id, tool, key, value).add(result, id, output)
}

// Limit ends a turn at a rate limit.
func (c *Conversation) Limit() *Conversation {
	return c.add(`"type":"assistant","isApiErrorMessage":true,"error":"rate_limit","message":{"content":"No."}`)
}
