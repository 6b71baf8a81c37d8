package handoff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/client/digest"
	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// maxListed bounds a list of conversations, as each log is read whole.
const maxListed = 20

// Progress hears how many bytes of a log are read. Its last call for each log
// has done equal to total.
type Progress func(done, total int64)

// Conversation is a client's conversation in a workspace.
type Conversation struct {
	Client string `json:"client"`
	// Path is its log, or "opencode:ID" for one in OpenCode's database.
	Path    string    `json:"path"`
	Updated time.Time `json:"updated"`
	// Title is the client's name for it, or the start of a recent request. It is redacted.
	Title string `json:"title"`
	// Stop is how it ends: limit, error, interrupted, unfinished (in the middle
	// of a turn) or replied. It is empty if the log holds no message.
	Stop string `json:"stop"`
	// Edited counts the workspace's files that the agent edited, up to about 2,000.
	Edited int `json:"edited"`
	// Idle says that the agent did nothing worth handing off, and Running that
	// the conversation is the caller's own. Recover passes over both.
	Idle    bool `json:"idle"`
	Running bool `json:"running"`
}

// Conversations is the result of [Workspace.Conversations].
type Conversations struct {
	Entries  []Conversation     `json:"entries"`
	Warnings []protocol.Finding `json:"warnings"`
}

// Conversations lists the 20 newest of those that Recover would choose from
// with these options. It writes nothing.
func (w *Workspace) Conversations(ctx context.Context, opts RecoverOptions) (*Conversations, error) {
	return run(ctx, w, purpose{ReadOnly: true}, func(s *session) (*Conversations, error) {
		entries := []Conversation{}
		wanted := func(logs.Log) (read, goOn bool) { return true, len(entries) < maxListed }
		add := func(c *conversation) { entries = append(entries, newConversation(c)) }
		if err := s.findLogs(opts).each(ctx, wanted, add); err != nil {
			return nil, err
		}
		return &Conversations{Entries: entries, Warnings: s.AllWarnings()}, nil
	})
}

func newConversation(c *conversation) Conversation {
	return Conversation{
		Client:  c.Log.Client,
		Path:    c.Log.Path,
		Updated: c.Log.Updated,
		Title:   c.Digest.Title(),
		Stop:    string(c.Digest.Stop),
		Edited:  len(c.Digest.EditedAfter(0)),
		Idle:    !c.Digest.Happened(),
		Running: c.Running(),
	}
}

// maxNamed bounds the other conversations that a warning names.
const maxNamed = 3

// standing says how likely a conversation is the one that a user wants back.
type standing int

const (
	idle       standing = iota // nothing was asked
	unanswered                 // a request, and no more
	aside                      // one question, or a program's run that edited nothing
	talk                       // a person's conversation without work
	scripted                   // a program's run that edited files, and ended
	driven                     // a person's work, or work that was cut short
)

func (c *conversation) standing() standing {
	d := c.Digest
	isPersons := !c.Log.Headless || d.Requests > 1
	switch {
	case !d.Happened() && !d.Asked():
		return idle
	case !d.Happened():
		return unanswered
	case d.Worked() && (isPersons || d.Stop.CutShort()):
		return driven
	case len(d.EditedAfter(0)) > 0:
		return scripted
	case isPersons && (d.Requests > 1 || d.Stop.CutShort()):
		return talk
	}
	return aside
}

// isFinal reports whether no older conversation takes the place of one of this standing.
func (s standing) isFinal() bool { return s == talk || s == driven }

// choose returns the newest conversation, unless an older one has a better standing. It returns
// nil if none holds a request.
// It passes over the caller's own, unless that is named. Having found one in which something
// happened, it looks back no further than its reach, or than the handoff written at lastHandoff.
func (f *logFinder) choose(ctx context.Context, lastHandoff time.Time) (*conversation, error) {
	var best *conversation
	var passed []*conversation
	wanted := func(log logs.Log) (read, goOn bool) { return isWorthReading(log, best, lastHandoff) }
	err := f.each(ctx, wanted, func(c *conversation) {
		if (f.Transcript == "" && c.Running()) || c.standing() == idle {
			return
		}
		if best == nil || (c.standing() > best.standing() && !best.standing().isFinal()) {
			best = c
		}
		if len(passed) <= maxNamed {
			passed = append(passed, c)
		}
	})
	if err != nil {
		return nil, err
	}

	isOther := func(c *conversation) bool { return c != best && !f.wasRecovered(c.Log) }
	for _, other := range lists.Filter(passed, isOther) {
		f.warnOfOther(other, best)
	}
	return best, nil
}

// isWorthReading reports whether an older log may hold a better conversation than the best so
// far, or one that was cut short at about the same time and so is to be named.
func isWorthReading(log logs.Log, best *conversation, lastHandoff time.Time) (read, goOn bool) {
	if best == nil || best.standing() == unanswered {
		return true, true
	}

	// The reach is how much older than the best a better one may be.
	const day = 24 * time.Hour
	reach := 7 * day
	if best.standing() > aside {
		reach = day
	}
	isInReach := best.Log.Updated.Sub(log.Updated) < reach && log.Updated.After(lastHandoff)
	return !best.standing().isFinal() || log.Stop.CutShort(), isInReach
}

func (f *logFinder) warnOfOther(other, chosen *conversation) {
	var why string
	switch isNewer := other.Log.Updated.After(chosen.Log.Updated); {
	case isNewer && other.Digest.Worked():
		why = "is newer, but a program ran it"
	case isNewer:
		why = "is newer, but holds no work"
	case other.Digest.Worked() && other.Digest.Stop.CutShort():
		why = "is older, and was cut short in the middle of work"
	default:
		return
	}
	f.Warnings.Add(codes.ConversationPassed, "another conversation (%s) %s",
		message.Code(other.Digest.Title()), why).
		WithRemedy("`handoff recover --transcript %s` takes that one", message.Arg(other.Log.Path))
}

// conversation is a log that has been read to its end.
type conversation struct {
	Log     logs.Log
	Digest  *digest.Digest
	Skipped logs.Skipped
}

// Running reports whether this is the conversation that started this process.
func (c *conversation) Running() bool {
	if c.Log.Running() {
		return true
	}
	if !c.Digest.Recovering() {
		return false
	}
	// Its last act was to run recover, so it is ours if its client started us.
	seen := client.Detect()
	return seen.Name == c.Log.Client || slices.Contains(seen.Also, c.Log.Client)
}

// logFinder reads a workspace's conversations.
type logFinder struct {
	*session
	RecoverOptions
	Scope logs.Scope
	// unreadable says why each log that was passed over could not be read.
	unreadable []string
}

func (s *session) findLogs(options RecoverOptions) *logFinder {
	return &logFinder{session: s, RecoverOptions: options, Scope: s.scope()}
}

// scope says which conversations are a session's. A root that still exists is a copy's original.
func (s *session) scope() logs.Scope {
	exists := func(root string) bool {
		found, err := fsutil.Exists(root)
		return found || err != nil
	}
	siblings, _ := s.Checkout.Siblings() // the store warns of those that cannot be read
	return logs.Scope{
		Root:        s.Location.Root,
		FormerRoots: slices.DeleteFunc(s.Store.Records.Roots(), exists),
		Siblings:    siblings,
	}
}

// each visits the conversations, newest first. wanted says whether to read a log, and whether any older one
// may be wanted. A log that was found but cannot be read is a warning.
func (f *logFinder) each(
	ctx context.Context, wanted func(logs.Log) (read, goOn bool), visit func(*conversation),
) error {
	from := ""
	if f.From != "" {
		if from = client.Canonical(f.From); !slices.Contains(logs.Clients(), from) {
			return message.Usage(codes.Usage, "the logs of %s cannot be read", message.Code(f.From)).
				WithRemedy("use one of %s", strings.Join(logs.Clients(), ", "))
		}
	}
	if f.Transcript != "" {
		c, err := f.readNamed(ctx, from)
		if err == nil {
			visit(c)
		}
		return err
	}

	for log, err := range logs.Find(ctx, f.Scope, from) {
		read, goOn := wanted(log)
		if !goOn {
			return nil
		}
		if !read {
			continue
		}
		if c := f.readOrWarn(ctx, log, err); c != nil {
			visit(c)
		}
	}
	return ctx.Err()
}

// readOrWarn takes a log with the error of finding it, and returns nil if it cannot be read.
func (f *logFinder) readOrWarn(ctx context.Context, log logs.Log, err error) (c *conversation) {
	if err == nil {
		c, err = f.read(ctx, log)
	}
	if err != nil {
		what := "a log"
		if errors.Is(err, logs.ErrNewerTables) {
			what = "a part of the database"
		}
		warning := f.Warnings.Add(codes.TranscriptUnreadable,
			"%s of %s cannot be read, so it is passed over: %v",
			what, clientTitle(log.Client), err)
		f.unreadable = append(f.unreadable, warning.Message)
	}
	return c
}

func (f *logFinder) readNamed(ctx context.Context, client string) (*conversation, error) {
	path := logPath(f.Location, f.Transcript)
	log, err := logs.Open(ctx, f.Scope, path)
	if err != nil {
		return nil, logError(path, err)
	}
	if client != "" && client != log.Client {
		return nil, message.Usage(codes.Usage, "%s is a log of %s, not of %s",
			path, clientTitle(log.Client), clientTitle(client)).
			WithRemedy("leave out --from")
	}
	if log.Unread != nil {
		f.readOrWarn(ctx, log, log.Unread)
	}

	c, err := f.read(ctx, log)
	if err != nil {
		return nil, logError(path, err)
	}
	return c, nil
}

func (f *logFinder) read(ctx context.Context, log logs.Log) (*conversation, error) {
	condensed := digest.New(f.Scope, log.Dir)
	skipped, err := log.Read(ctx, f.Progress, condensed.Add)
	if err != nil {
		return nil, err
	}
	return &conversation{Log: log, Digest: condensed, Skipped: skipped}, nil
}

// warnOfSkipped warns of each kind of thing that was left out of a log, and returns the words for those.
func (s *session) warnOfSkipped(path string, skipped logs.Skipped) (parts []string) {
	add := func(count int, noun, which string) {
		if count > 0 {
			part := message.Count(count, noun) + " " + which
			s.Warnings.Add(codes.TranscriptSkipped, "skipped %s", part).In(path)
			parts = append(parts, part)
		}
	}
	add(skipped.Long, "line", fmt.Sprintf("longer than %d MiB", logs.MaxLine>>20))
	add(skipped.Broken, "line", "that did not hold a whole record")
	add(skipped.Files, "file", "of its earlier parts or its subagents, as gone or unreadable")
	add(skipped.Forked, "record", "that a second writer added to the conversation")
	return parts
}

// logError words the failure to open or read a log, whose path may come from a snapshot.
func logError(path string, err error) error {
	const maxPathLength = 2000
	path = message.Code(message.Line(path, maxPathLength))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return message.NotFound(codes.NoTranscript, "the log %s does not exist, and clients delete old ones", path).
			WithRemedy("`handoff recover --list` shows those there are")
	case errors.Is(err, logs.ErrTooLarge):
		return message.Refused(codes.TooLarge, "the log %s is past the limit of 4 GiB: %w", path, err).
			WithRemedy("decompress it, and give that file")
	case errors.Is(err, logs.ErrForeign):
		return message.Refused(codes.TranscriptForeign, "%s is %w, so it is not read", path, logs.ErrForeign).
			WithRemedy("if you trust it, open it yourself")
	case errors.Is(err, logs.ErrSchema):
		return message.Refused(codes.TranscriptFormat, "the log %s cannot be read: %w", path, err).
			WithRemedy("upgrade handoff, or export the conversation from its client and give that file")
	case errors.Is(err, logs.ErrUnknownFormat), errors.Is(err, fsutil.ErrNotRegular):
		return message.Refused(codes.TranscriptFormat, "%s is not a conversation log of %s",
			path, strings.Join(logs.Clients(), ", ")).
			WithRemedy("`handoff recover --list` shows the logs of this workspace")
	}
	return message.Environment(codes.IO, "the log %s cannot be read: %w", path, err)
}

// clientTitle returns the name that people know a client by.
func clientTitle(name string) string {
	client, _ := client.Lookup(name)
	return cmp.Or(client.Title, "an agent")
}
