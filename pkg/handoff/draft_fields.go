package handoff

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// These keep the frontmatter within its limit. The lengths count characters.
const (
	maxNameLength  = 100
	maxModelLength = 200
	maxTextLength  = 2000
	maxTags        = 50
)

// fillFields fills in the frontmatter that comes from the options and the body.
func (d *draft) fillFields() {
	options := d.options
	meta := &d.Meta
	caller := identify(options.Agent, d.warnings)

	meta.Workspace = d.session.Location.Root
	meta.Provenance = caller.Provenance
	meta.SourceAgent = d.field("agent", caller.Name, maxNameLength)
	meta.SourceAgentVersion = d.field("agent's version", caller.Version, maxNameLength)
	meta.SourceModel = d.field("model", caller.Model, maxModelLength)

	// The body has been redacted, so a title that is taken from it needs only cutting.
	title := d.field("title", options.Title, protocol.MaxTitleLength)
	meta.Title = cmp.Or(title, message.Line(d.Outline.Title, protocol.MaxTitleLength))
	task := d.field("task", options.Task, maxTextLength)
	meta.Task = protocol.TaskName(task)
	d.Holder.ID = caller.Conversation(options.Session)

	if log := cmp.Or(options.Transcript, caller.FindLog(options.Session)); log != "" {
		meta.Transcript = d.field("transcript", logPath(d.session.Location, log), maxTextLength)
	}
	if to := d.field("target agent", options.To, maxNameLength); to != "" {
		meta.TargetAgent = client.Canonical(to)
	}
	meta.Tags = d.tags()
}

// logPath makes the name of a conversation's log absolute. It leaves a name such as
// opencode:ID, which stands for rows of a client's database, as it is.
func logPath(location workspace.Location, name string) string {
	if (logs.Log{Path: name}).InDatabase() {
		return name
	}
	return location.Abs(name)
}

func (d *draft) tags() (tags []string) {
	for _, given := range d.options.Tags {
		if len(tags) == maxTags {
			d.warnings.Add(codes.FieldShortened, "only the first %d tags are kept", maxTags)
			break
		}
		if tag := d.field("tag", given, maxNameLength); tag != "" && !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
	}
	return tags
}

// field returns a value without secrets and line breaks, cut to limit characters. The
// name is for the warnings.
func (d *draft) field(name, value string, limit int) string {
	if !d.options.NoRedact {
		redacted, found := secrets.Redact(value)
		if len(found) > 0 {
			d.warnings.Add(codes.SecretRedacted, "a secret (%s) in the %s was replaced by a marker",
				found[0].Kind, name).
				WithRemedy(keepSecretRemedy)
		}
		value = redacted
	}

	value = strings.ToValidUTF8(value, "\ufffd")
	value = strings.TrimSpace(strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ").Replace(value))
	if utf8.RuneCountInString(value) > limit {
		d.warnings.Add(codes.FieldShortened, "the %s was cut to %d characters", name, limit)
	}
	return message.Clip(value, limit)
}
