package handoff

import (
	"context"
	"slices"
	"time"

	"github.com/handoff/handoff/pkg/internal/client/logs"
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
func (w *Workspace) Conversations(ctx context.Context, opts RecoverOptions) (_ *Conversations, err error) {
	defer toPublicError(ctx, &err)
	s, err := w.open(ctx, purpose{ReadOnly: true})
	if err != nil {
		return nil, err
	}
	defer s.Close()

	entries := []Conversation{}
	wanted := func(logs.Log) (read, goOn bool) { return true, len(entries) < maxListed }
	for c, err := range s.findLogs(opts).all(ctx, wanted) {
		if err != nil {
			return nil, err
		}
		entries = append(entries, newConversation(c))
	}
	return &Conversations{Entries: entries, Warnings: s.AllWarnings()}, nil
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

const (
	day = 24 * time.Hour
	// maxNamed bounds the other conversations that a warning names.
	maxNamed = 3
)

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

// reach is how much older than a conversation of this standing a better one may be.
func (s standing) reach() time.Duration {
	if s > aside {
		return day
	}
	return 7 * day
}

// choose returns the newest conversation, unless an older one has a better standing. It returns
// nil if none holds a request.
// It passes over the caller's own, unless that is named. Having found one in which something
// happened, it looks back no further than its reach, or than the handoff written at lastHandoff.
func (f *logFinder) choose(ctx context.Context, lastHandoff time.Time) (*conversation, error) {
	var best *conversation
	var passed []*conversation
	wanted := func(log logs.Log) (read, goOn bool) { return isWorthReading(log, best, lastHandoff) }
	for c, err := range f.all(ctx, wanted) {
		if err != nil {
			return nil, err
		}
		if (f.Transcript == "" && c.Running()) || c.standing() == idle {
			continue
		}

		if best == nil || (c.standing() > best.standing() && !best.standing().isFinal()) {
			best = c
		}
		if len(passed) <= maxNamed {
			passed = append(passed, c)
		}
	}

	for _, other := range slices.DeleteFunc(passed, func(c *conversation) bool { return c == best }) {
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
	isInReach := best.Log.Updated.Sub(log.Updated) < best.standing().reach() && log.Updated.After(lastHandoff)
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
