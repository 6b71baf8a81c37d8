package logs

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/client"
)

// format says where one client keeps its logs and how to read them. Supporting
// another client takes a function that returns a format, and an entry in [formats].
// Only client, folder, patterns, newReader and one of readHeader and tables must be set.
type format struct {
	// client is the client's canonical name.
	client string
	// variant tells a client's further formats from its first.
	variant string

	// folder returns where the client keeps its logs.
	folder func(home string) string
	// patterns match every log in that folder or, with tables, every database.
	patterns []string
	// fileVar names a variable that gives one more such file.
	fileVar string
	// tables is set if a file holds many conversations.
	tables *tables
	// recentPatterns returns patterns that are cheap to match, and likely to
	// find the latest logs of the workspace root.
	recentPatterns func(root string) []string
	// pathsByID returns the paths that the log of a conversation can have.
	pathsByID func(folder, id string) []string
	// writtenLate is set if a log is not written until its first tool call has ended.
	writtenLate bool
	// pathVar names a variable in which the client gives commands the log's path.
	pathVar string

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

// formats returns every format, in the order in which they are tried on a file.
func formats() []format {
	return []format{
		claude(), codex(), cursor(), cursorDatabase(), gemini(), opencode(), droid(), pi(), copilot(),
		qwen(), kilo(), kimi(), cline(), clineInEditors(), vscode(),
	}
}

func (f format) name() string { return strings.TrimSpace(f.client + " " + f.variant) }

// Clients names the clients whose logs can be read.
func Clients() []string {
	var names []string
	for _, f := range formats() {
		names = append(names, f.client)
	}
	return slices.Compact(names)
}

// formatOf returns the format that has a name. A client's name is that of its first.
func formatOf(name string) (format, bool) {
	for _, f := range formats() {
		if f.name() == name {
			return f, true
		}
	}
	return format{}, false
}

// clientFolder returns a format's folder function for a subfolder of the client's own folder.
func clientFolder(name, subfolder string) func(home string) string {
	return func(home string) string {
		c, _ := client.Lookup(name)
		return filepath.Join(c.Dir.Path(home), subfolder)
	}
}
