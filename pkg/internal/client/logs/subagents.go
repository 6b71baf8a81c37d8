package logs

import (
	"cmp"
	"context"
	"os"
	"slices"
	"time"
)

// maxSubagents bounds how many subagents' logs are read, the last to end first.
const maxSubagents = 200

// subagents are the logs that a conversation's subagents have of their own and that are
// yet to be read, in the order in which they ended.
type subagents struct {
	logs []subagentLog
	// unread counts those that were left out, or failed.
	unread int
}

// subagentLog has the time of its last event as Updated.
type subagentLog struct {
	Log
	size int64
}

// subagents finds the newest logs that take no more than maxBytes together.
func (l Log) subagents(ctx context.Context, maxBytes int64) *subagents {
	f, _ := l.findFormat()
	found := &subagents{}
	if f.subagentLogs == nil {
		return found
	}

	var all []subagentLog
	for _, path := range f.subagentLogs(ctx, l) {
		if info, err := os.Stat(path); err == nil {
			log := Log{Client: l.Client, Path: path, Updated: info.ModTime()}
			all = append(all, subagentLog{Log: log, size: info.Size()})
		}
	}
	byEnd := func(a, b subagentLog) int { return a.Updated.Compare(b.Updated) }
	slices.SortStableFunc(all, byEnd)

	for _, log := range slices.Backward(all) {
		if len(found.logs) == maxSubagents || log.size > maxBytes {
			break
		}
		maxBytes -= log.size
		if ended := log.lastWork(ctx); !ended.IsZero() {
			log.Updated = ended
		}
		found.logs = append(found.logs, log)
	}
	found.unread = len(all) - len(found.logs)
	slices.SortStableFunc(found.logs, byEnd)
	return found
}

// lastWork returns the time of a log's last edit or command, or zero if its end has none.
func (l Log) lastWork(ctx context.Context) time.Time {
	hasWork := func(events []Event) bool { return slices.ContainsFunc(events, Event.isWork) }
	events, _, _ := l.Tail(ctx, ShortTail, hasWork)
	for _, e := range slices.Backward(events) {
		if e.isWork() {
			return e.Time
		}
	}
	return time.Time{}
}

func (s *subagents) size() (total int64) {
	for _, log := range s.logs {
		total += log.size
	}
	return total
}

// interleave returns a function that yields an event of the conversation, and before it
// the work of the subagents that had ended by then.
func (s *subagents) interleave(ctx context.Context, yield func(Event)) func(Event) {
	return func(e Event) {
		for len(s.logs) > 0 && e.Time.After(s.logs[0].Updated) {
			s.readNext(ctx, yield)
		}
		yield(e)
	}
}

// flush yields the work of the subagents that are left.
func (s *subagents) flush(ctx context.Context, yield func(Event)) {
	for len(s.logs) > 0 {
		s.readNext(ctx, yield)
	}
}

func (s *subagents) readNext(ctx context.Context, yield func(Event)) {
	log := s.logs[0]
	s.logs = s.logs[1:]

	f, src, err := log.open(ctx, maxConvertedBytes)
	if err != nil {
		s.unread++
		return
	}
	defer src.close()

	var dir string
	f.scan(ctx, src, 0, nil, func(e Event) {
		if e.Kind == Moved {
			dir = e.Text
		}
		if e.isWork() {
			e.BySubagent = true
			e.Dir = cmp.Or(e.Dir, dir)
			yield(e)
		}
	})
	if src.err != nil {
		s.unread++
	}
}
