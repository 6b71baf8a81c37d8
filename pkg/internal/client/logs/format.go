package logs

import (
	"context"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/lists"
)

// format says how to read one client's logs. Only client, newReader and one of readHeader and tables must be set.
type format struct {
	// client is the client's canonical name, and inEditor says that these are the logs of its editor.
	client   string
	inEditor bool
	// tables is set if a file holds many conversations.
	tables *tables
	// recentFolders returns what the folders with wildcards in the first pattern are likeliest to be,
	// for the latest logs of the workspace root.
	recentFolders func(root string) []string
	// locate is set if not every file that matches the pattern of an id is the conversation's log.
	locate func(folder, pattern, id string) []string

	// readHeader reports whether a record near the start of a log shows it to be
	// in this format. If so, it fills in what the record tells about the log.
	readHeader func(rec gjson.Result, log *Log) bool
	// findDir returns the folder that a conversation started in, for a log whose
	// header does not name it. It returns "" if that cannot be worked out.
	findDir func(header gjson.Result, path, root string) string

	// needsStart says that the end of a log cannot be read without the rest.
	needsStart bool
	// findRewinds is set if the log keeps what the user took back.
	findRewinds rewindFinder
	// earlierPart returns what a log goes on from, and whether it names any such thing. The
	// part is zero if that is gone, or may not be read.
	earlierPart func(ctx context.Context, log Log) (earlier part, isNamed bool)
	// subagentLogs returns the paths of the logs that a conversation's subagents have of their own.
	subagentLogs func(ctx context.Context, log Log) []string
	// newReader returns a reader for one pass over a log.
	newReader func(out *stream) reader
}

// reader is given a log's records in order, and writes their events to a [stream].
type reader interface {
	read(rec gjson.Result)
}

// finisher is a [reader] that has something to say once the log has ended.
type finisher interface {
	finish()
}

// formats has every format, in the order in which they are tried on a file.
var formats = []*format{
	claude, codex, cursor, cursorDatabase, gemini, opencode, droid, pi, copilot,
	qwen, kilo, kimi, cline, clineInEditors, vscode,
}

// where returns what the table of clients says of where the format's logs are.
func (f *format) where() client.Logs {
	c, _ := client.Lookup(f.client)
	if f.inEditor {
		return c.EditorLogs
	}
	return c.Logs
}

// Clients names the clients whose logs can be read.
func Clients() []string {
	names := lists.Map(formats, func(f *format) string { return f.client })
	return slices.Compact(names)
}

// formatOf returns a client's first format, or an empty one if its logs cannot be read.
func formatOf(client string) *format {
	for _, f := range formats {
		if f.client == client {
			return f
		}
	}
	return &format{}
}
