package transcript

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/tidwall/gjson"
)

// Log is one conversation of one client.
type Log struct {
	// Client is the client's canonical name.
	Client string
	// Path is the log's file, or "opencode:ID" for a conversation in OpenCode's database.
	Path string
	// ID and Version are the conversation's id and the client's version, and Dir
	// is the folder that it started in. Each is empty if the log does not tell.
	ID, Version, Dir string
	// Updated is when something last happened in it.
	Updated time.Time

	subagent bool
}

// Skipped counts the lines that could not be read.
type Skipped struct {
	Long   int // longer than MaxLine
	Broken int // torn, or not a JSON object
}

// format is what a reader tells the rest of the package. Supporting another
// client takes one file that returns a format and one entry in [formats].
type format struct {
	client string
	// folder is where the client keeps its logs, and patterns match them in it.
	folder   func(home string) string
	patterns []string
	// locate returns the paths that the log of a conversation can have.
	locate func(folder, id string) []string
	// late is set if a log is not written until its first tool call has ended.
	late bool
	// pathVar names a variable in which the client gives commands the log's path.
	pathVar string
	// near returns patterns for a workspace's latest logs that are cheap to match.
	near func(root string) []string
	// header recognises the format by a record near the start of a log, and
	// fills in what that record tells.
	header func(rec gjson.Result, log *Log) bool
	// place finds the conversation's folder for a log that does not record it.
	place   func(header gjson.Result, path, root string) string
	rewinds rewinder
	// reader returns the function that turns each record into events.
	reader func(out *stream) func(rec gjson.Result)
}

func formats() []format {
	return []format{claude(), codex(), cursor(), gemini(), opencode(), pi(), copilot()}
}

// Clients names the clients whose logs can be read.
func Clients() []string {
	var names []string
	for _, f := range formats() {
		names = append(names, f.client)
	}
	return names
}

func formatOf(client string) (format, bool) {
	for _, f := range formats() {
		if f.client == client {
			return f, true
		}
	}
	return format{}, false
}

// Read yields the conversation's events in order, without those of rewound
// branches. Its time is linear in the log's size, and its memory is one line
// and a bit for every 16 bytes. progress may be nil.
func (l Log) Read(ctx context.Context, progress func(done, total int64), yield func(Event)) (Skipped, error) {
	f, src, closeLog, err := l.open(ctx)
	if err != nil {
		return Skipped{}, err
	}
	defer closeLog()
	if progress != nil {
		src.onLine = meter(src.size, f.rewinds != nil, progress)
		defer progress(src.size, src.size)
	}
	var gone dropped
	if f.rewinds != nil {
		if f.rewinds(src.backward(ctx), gone.add); src.err != nil {
			return Skipped{}, src.err
		}
	}
	return f.scan(ctx, src, 0, gone, yield), src.err
}

// meter reports about once a megabyte, as a share of the log's size even if
// the log is passed over twice.
func meter(size int64, twice bool, progress func(done, total int64)) func(int64) {
	var passed, told int64
	return func(n int64) {
		if passed += n; passed-told < 1<<20 {
			return
		}
		told = passed
		done := passed
		if twice {
			done /= 2
		}
		progress(min(done, size-1), size)
	}
}

// How much of a log's end to give [Log.Tail]: a hook runs at every turn.
const (
	ShortTail = 128 << 10
	LongTail  = 512 << 10
)

// Tail returns the last events, at a cost that does not depend on the log's
// size. It reads a little, then more, until enough is satisfied or most bytes
// are read. Rewinds are not applied.
func (l Log) Tail(ctx context.Context, most int64, enough func([]Event) bool) ([]Event, error) {
	f, src, closeLog, err := l.open(ctx)
	if err != nil {
		return nil, err
	}
	defer closeLog()
	for window := int64(8 << 10); ; window *= 4 {
		var events []Event
		f.scan(ctx, src, max(src.size-window, 0), nil, func(e Event) { events = append(events, e) })
		if src.err != nil || window >= min(src.size, most) || enough(events) {
			return events, src.err
		}
	}
}

// Ending returns how the conversation ends, from its [Log.Tail].
func (l Log) Ending(ctx context.Context) (Ending, error) {
	fold := func(events []Event) (n Ending) {
		for _, e := range events {
			n.Add(e)
		}
		return n
	}
	events, err := l.Tail(ctx, ShortTail, func(events []Event) bool { return fold(events).Stop != "" })
	return fold(events), err
}

func (f format) scan(ctx context.Context, src *source, from int64, gone dropped, yield func(Event)) (skipped Skipped) {
	out := &stream{yield: yield}
	read := f.reader(out)
	for l := range src.forward(ctx, from) {
		if gone.has(l) {
			continue
		}
		switch rec, ok := l.record(); {
		case ok:
			read(rec)
		case l.text == "":
			skipped.Long++
		default:
			skipped.Broken++
		}
	}
	out.flush()
	return skipped
}

func (l Log) open(ctx context.Context) (f format, src *source, closeLog func(), err error) {
	f, ok := formatOf(l.Client)
	if !ok {
		return f, nil, nil, fmt.Errorf("no reader for the logs of %s", l.Client)
	}
	if !l.InDatabase() {
		src, closeLog, err = openFile(l.Path)
		return f, src, closeLog, err
	}
	export, remove, err := spool(func(w *os.File) error { return exportSession(ctx, l.ID, w) })
	if err != nil {
		return f, nil, nil, err
	}
	defer remove()
	src, closeLog, err = flattened(io.NewSectionReader(export, 0, 1<<62))
	return f, src, closeLog, err
}

// ErrNotFile is the answer to a path that names a folder, a pipe or a device.
var ErrNotFile = errors.New("not a regular file")

func openFile(path string) (*source, func(), error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, nil, err
	} else if !info.Mode().IsRegular() {
		return nil, nil, fmt.Errorf("%s: %w", path, ErrNotFile)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	var start [64]byte
	if n, _ := file.ReadAt(start[:], 0); !plainLines(start[:n]) {
		defer file.Close()
		return flattened(file)
	}
	return &source{file: file, size: info.Size()}, func() { _ = file.Close() }, nil
}
