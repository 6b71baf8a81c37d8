package handoff

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// draft is a snapshot before the workspace's facts are added.
type draft struct {
	*session
	options WriteOptions
	// isRecord says that the body is the record of a conversation, and not an agent's notes.
	isRecord bool

	Meta    protocol.Meta
	Body    string
	Outline *protocol.Outline
	// Checks are the evidence from the conversation's log, which goes into the records.
	Checks []protocol.Check
	// Holder is the conversation that the snapshot comes from.
	Holder store.Holder
	// firstLine is the line of the input on which the body starts.
	firstLine int
}

// take cleans and checks a body. It refuses only a blank one, an unfilled template, one past the
// limits, and any at the top of a bare repository; whatever else is amiss is a warning.
func (d *draft) take(raw []byte) error {
	if err := d.clean(raw); err != nil {
		return err
	}
	if err := d.Checkout.RequireFiles(); err != nil {
		return err
	}
	d.warnOfEncoding(raw)
	d.warnOfQuestionMarks()
	if !d.options.NoRedact {
		d.redact()
	}

	d.Outline = protocol.ParseOutline(d.Body)
	if d.Outline.Unfilled {
		return message.Refused(codes.TemplateUnfilled, "the body is the template with nothing filled in").
			WithRemedy("replace its placeholders with your notes")
	}
	d.fillFields()
	d.advise()
	return nil
}

func (d *draft) clean(raw []byte) error {
	d.Body, d.firstLine = protocol.CleanBody(raw)
	isTooLong := len(d.Body) > protocol.MaxBytes || strings.Count(d.Body, "\n") > protocol.MaxLines
	if isTooLong || len(raw) > store.MaxFileBytes {
		return message.Refused(codes.TooLarge, "the body is past the limit of %d MiB and %d lines",
			protocol.MaxBytes>>20, protocol.MaxLines).
			WithRemedy("shorten it, naming files in place of pasting them")
	}
	if strings.TrimSpace(d.Body) == "" {
		return message.Refused(codes.BodyEmpty, "the body is blank").
			WithRemedy("pipe the notes to `handoff write` or give --file (`handoff template` prints an outline)")
	}
	return nil
}

// inputLine turns a line of the body into one of the input.
func (d *draft) inputLine(bodyLine int) int { return d.firstLine + bodyLine - 1 }

// warnOfEncoding warns if decoding has replaced bytes. As the snapshot cannot give
// them back, it keeps an input that is in no file.
func (d *draft) warnOfEncoding(raw []byte) {
	const replacement = "\ufffd"
	at := strings.IndexAny(d.Body, "\x00"+replacement)
	if at < 0 || bytes.Contains(raw, []byte(replacement)) {
		return
	}

	original := d.options.File
	if original == "" {
		original = keep(d.Store, raw)
	}
	line := 1 + strings.Count(d.Body[:at], "\n")
	d.Warnings.Add(codes.Encoding, "some bytes are not text in UTF-8, and may read wrongly").
		At(d.options.File, d.inputLine(line)).
		WithRemedy("convert %s to UTF-8 and write it again", cmp.Or(original, "the body"))
}

// warnOfQuestionMarks warns if a pipe seems to have put a question mark for each letter that is
// not ASCII, as that of Windows PowerShell does. Such runs are then a tenth or more of the text.
func (d *draft) warnOfQuestionMarks() {
	const (
		shortestRun    = 3
		fewestMarks    = 8
		lettersPerMark = 10
	)
	marks := 0
	for run := range strings.FieldsFuncSeq(d.Body, func(r rune) bool { return r != '?' }) {
		if len(run) >= shortestRun {
			marks += len(run)
		}
	}
	letters := 0
	for _, r := range d.Body {
		if unicode.IsLetter(r) {
			letters++
		}
	}

	if marks >= fewestMarks && marks*lettersPerMark >= letters {
		d.Warnings.Add(codes.Encoding, "the body has question marks in place of letters").
			In(d.options.File).
			WithRemedy("a pipe may have lost them, so save the notes in a file as UTF-8 and write that")
	}
}

const keepSecretRemedy = "--no-redact keeps it"

func (d *draft) redact() {
	var found []secrets.Match
	d.Body, found = secrets.Redact(d.Body)
	for _, secret := range message.FirstFew(found) {
		line := d.inputLine(secret.Line)
		d.Warnings.Add(codes.SecretRedacted, "a secret (%s) on line %d was replaced by a marker", secret.Kind, line).
			At(d.options.File, line).
			WithRemedy(keepSecretRemedy)
	}
	if more := len(found) - message.MaxListed; more > 0 {
		d.Warnings.Add(codes.SecretRedacted, "%d more secrets were replaced", more).In(d.options.File)
	}
}

// advise warns of what would make the handoff weaker.
func (d *draft) advise() {
	file := d.options.File
	for _, name := range d.Outline.Missing() {
		d.Warnings.Add(codes.SectionMissing, "the body has no %s section", strings.ReplaceAll(string(name), "_", " ")).
			In(file).
			WithRemedy("`handoff template` shows the six")
	}
	if !d.isRecord {
		d.warnOfUnknownSections()
	}
	for _, line := range message.FirstFew(d.Outline.Placeholders) {
		d.Warnings.Add(codes.Placeholder, "a placeholder of the template is left in").
			At(file, d.inputLine(line)).
			WithRemedy("fill it in or remove it")
	}
	if len(d.Body) > protocol.AdvisedBytes {
		d.Warnings.Add(codes.BodyLong, "the body is %d KiB, and the next agent must read it all", len(d.Body)>>10).
			In(file).
			WithRemedy("trim it to under %d KiB", protocol.AdvisedBytes>>10)
	}
}

// warnOfUnknownSections names, in one warning, the sections whose items no later handoff inherits.
func (d *draft) warnOfUnknownSections() {
	const (
		maxNamed         = 20
		maxHeadingLength = 60
	)
	var names []string
	for _, heading := range d.Outline.UnknownHeadings {
		if len(names) == maxNamed {
			names = append(names, "and more")
			break
		}
		names = lists.AppendNew(names, message.Code(message.Line(heading, maxHeadingLength)))
	}

	if len(names) > 0 {
		d.Warnings.Add(codes.SectionUnknown,
			"these sections are not known, and pass nothing on to later handoffs but labelled items: %s",
			strings.Join(names, ", ")).
			In(d.options.File).
			WithRemedy("put any rule under Constraints, and label any dead end `Dead end:`")
	}
}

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
	caller := identify(options.Agent, d.Warnings)

	meta.Workspace = d.Location.Root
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
		meta.Transcript = d.field("transcript", logPath(d.Location, log), maxTextLength)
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
			d.Warnings.Add(codes.FieldShortened, "only the first %d tags are kept", maxTags)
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
			d.Warnings.Add(codes.SecretRedacted, "a secret (%s) in the %s was replaced by a marker",
				found[0].Kind, name).
				WithRemedy(keepSecretRemedy)
		}
		value = redacted
	}

	value = strings.ToValidUTF8(value, "\ufffd")
	value = strings.TrimSpace(strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ").Replace(value))
	if utf8.RuneCountInString(value) > limit {
		d.Warnings.Add(codes.FieldShortened, "the %s was cut to %d characters", name, limit)
	}
	return message.Clip(value, limit)
}
