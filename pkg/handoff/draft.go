package handoff

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// draftOptions are the choices of whoever writes. They mean what they mean in handoff.WriteOptions.
type draftOptions struct {
	// File is the body's file as the writer named it, or empty if there is none.
	File string

	Task, Title string
	Tags        []string
	Agent       agentClaim
	To          string
	Parent      string
	NoParent    bool
	Spec        string
	Only        []string
	Transcript  string
	Session     string
	Recent      string

	NoRedact, NoSaveWork bool
	// Recovered says that the body is the record of a conversation, and not an agent's notes.
	Recovered bool
}

// draft is a snapshot before the workspace's facts are added.
type draft struct {
	Meta    protocol.Meta
	Body    string
	Outline *protocol.Outline
	// Checks are the evidence from the conversation's log, which goes into the records.
	Checks []protocol.Check
	// Holder is the conversation that the snapshot comes from.
	Holder store.Holder

	options  draftOptions
	session  *session
	warnings *message.Warnings
	// firstLine is the line of the input on which the body starts.
	firstLine int
}

// newDraft cleans and checks a body. It refuses only a blank one, an unfilled template, one past the
// limits, and any at the top of a bare repository; whatever else is amiss is a warning.
func newDraft(s *session, raw []byte, options draftOptions) (*draft, error) {
	d := &draft{options: options, session: s, warnings: s.Warnings}
	if err := d.clean(raw); err != nil {
		return nil, err
	}
	if err := s.Checkout.RequireFiles(); err != nil {
		return nil, err
	}
	d.warnOfEncoding(raw)
	d.warnOfQuestionMarks()
	if !options.NoRedact {
		d.redact()
	}

	d.Outline = protocol.ParseOutline(d.Body)
	if d.Outline.Unfilled {
		return nil, message.Refused(codes.TemplateUnfilled, "the body is the template with nothing filled in").
			WithRemedy("replace its placeholders with your notes")
	}
	d.fillFields()
	d.advise()
	return d, nil
}

// nothingToKeep reports whether a body was refused for saying nothing.
func nothingToKeep(err error) bool {
	return errors.Is(err, codes.BodyEmpty) || errors.Is(err, codes.TemplateUnfilled)
}

func (d *draft) clean(raw []byte) error {
	if len(raw) > store.MaxFileBytes {
		return bodyTooLarge()
	}
	d.Body, d.firstLine = protocol.CleanBody(raw)
	if len(d.Body) > protocol.MaxBytes || strings.Count(d.Body, "\n") > protocol.MaxLines {
		return bodyTooLarge()
	}
	if strings.TrimSpace(d.Body) == "" {
		return message.Refused(codes.BodyEmpty, "the body is blank").
			WithRemedy("pipe the notes to `handoff write` or give --file (`handoff template` prints an outline)")
	}
	return nil
}

func bodyTooLarge() error {
	return message.Refused(codes.TooLarge, "the body is past the limit of %d MiB and %d lines",
		protocol.MaxBytes>>20, protocol.MaxLines).
		WithRemedy("shorten it, naming files in place of pasting them")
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
		original = keep(d.session.Store, raw)
	}
	line := 1 + strings.Count(d.Body[:at], "\n")
	d.warnings.Add(codes.Encoding, "some bytes are not text in UTF-8, and may read wrongly").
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
		d.warnings.Add(codes.Encoding, "the body has question marks in place of letters").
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
		d.warnings.Add(codes.SecretRedacted, "a secret (%s) on line %d was replaced by a marker", secret.Kind, line).
			At(d.options.File, line).
			WithRemedy(keepSecretRemedy)
	}
	if more := len(found) - message.MaxListed; more > 0 {
		d.warnings.Add(codes.SecretRedacted, "%d more secrets were replaced", more).In(d.options.File)
	}
}

// advise warns of what would make the handoff weaker.
func (d *draft) advise() {
	file := d.options.File
	for _, name := range d.Outline.Missing() {
		d.warnings.Add(codes.SectionMissing, "the body has no %s section", strings.ReplaceAll(string(name), "_", " ")).
			In(file).
			WithRemedy("`handoff template` shows the six")
	}
	d.warnOfUnknownSections()
	for _, line := range message.FirstFew(d.Outline.Placeholders) {
		d.warnings.Add(codes.Placeholder, "a placeholder of the template is left in").
			At(file, d.inputLine(line)).
			WithRemedy("fill it in or remove it")
	}
	if len(d.Body) > protocol.AdvisedBytes {
		d.warnings.Add(codes.BodyLong, "the body is %d KiB, and the next agent must read it all", len(d.Body)>>10).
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
		name := message.Code(message.Line(heading, maxHeadingLength))
		if len(names) == maxNamed {
			names = append(names, "and more")
			break
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}

	if len(names) > 0 && !d.options.Recovered {
		d.warnings.Add(codes.SectionUnknown,
			"these sections are not known, and pass nothing on to later handoffs but labelled items: %s",
			strings.Join(names, ", ")).
			In(d.options.File).
			WithRemedy("put any rule under Constraints, and label any dead end `Dead end:`")
	}
}
