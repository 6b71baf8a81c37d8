package handoff

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/handoff/handoff/pkg/internal/agent"
	"github.com/handoff/handoff/pkg/internal/durable"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol"
)

const (
	// maxKeptBytes bounds a refused body, as the input may be endless.
	maxKeptBytes = 64 << 20
	// maxFieldLength and maxTags keep the frontmatter within its limit.
	maxFieldLength = 2000
	maxTags        = 50
	// maxListed bounds the warnings of one kind.
	maxListed = 20
)

// draft is a snapshot before the workspace's facts are added.
type draft struct {
	meta    protocol.Meta
	body    string
	outline *protocol.Outline
	// file and firstLine place the body in its input, for warnings.
	file      string
	firstLine int
}

func (w *Workspace) readBody(opts WriteOptions) ([]byte, error) {
	if opts.File != "" {
		raw, err := readBounded(w.Path(opts.File))
		if err != nil {
			return nil, readError(w.Path(opts.File), err)
		}
		return raw, nil
	}
	if opts.Body == nil {
		return nil, nil
	}
	raw, err := io.ReadAll(io.LimitReader(opts.Body, store.MaxFileBytes+1))
	if err != nil {
		return nil, fail(Environment, "io", "the body cannot be read: %w", err)
	}
	return raw, nil
}

// keepBody keeps a body that was not saved, and says where in the error.
func (w *Workspace) keepBody(ctx context.Context, cause error, read []byte, rest io.Reader) error {
	var e *Error
	if !errors.As(cause, &e) || e.Code == "body-empty" || e.Code == "template-unfilled" {
		return cause
	}
	tail, _ := io.ReadAll(io.LimitReader(rest, maxKeptBytes-int64(len(read))))
	body, what := slices.Concat(read, tail), "The body is"
	if len(body) == maxKeptBytes {
		what = "The body's first 64 MiB are"
	}
	if path := w.keep(ctx, body); path != "" {
		return fail(e.Kind, e.Code, "%w. %s kept in %s; give it to `handoff write --file`", cause, what, path)
	}
	return fail(e.Kind, e.Code, "%w. The body could not be kept anywhere, so give it again", cause)
}

// keep writes bytes to a private file, in the store or else in the system's
// temporary folder, and returns its path, or "" if neither can be written.
func (w *Workspace) keep(ctx context.Context, body []byte) string {
	dirs := []string{os.TempDir()}
	if v, err := w.look(ctx); err == nil {
		defer v.close()
		if state, err := v.openState(true); err == nil {
			defer state.Close()
			dirs = slices.Insert(dirs, 0, state.Name())
		}
	}
	for _, dir := range dirs {
		f, err := os.CreateTemp(dir, "unsaved-handoff-*.md")
		if err != nil {
			continue
		}
		if _, err = f.Write(body); errors.Join(err, durable.Sync(f), f.Close()) == nil {
			return f.Name()
		}
		_ = os.Remove(f.Name())
	}
	return ""
}

// draft cleans and checks what the agent gave.
func (v *view) draft(raw []byte, opts WriteOptions) (*draft, error) {
	d := &draft{file: opts.File}
	if len(raw) <= store.MaxFileBytes {
		d.body, d.firstLine = protocol.CleanBody(raw)
	}
	if len(raw) > store.MaxFileBytes || len(d.body) > protocol.MaxBytes || strings.Count(d.body, "\n") > protocol.MaxLines {
		return nil, fail(Refused, "too-large", "the body is past the limit of %d MiB and %d lines; shorten it, naming files in place of pasting them",
			protocol.MaxBytes>>20, protocol.MaxLines)
	}
	if strings.TrimSpace(d.body) == "" {
		return nil, fail(Refused, "body-empty", "the body is blank; pipe the notes to `handoff write` or give --file (`handoff template` prints an outline)")
	}
	if at := strings.IndexAny(d.body, "\x00\ufffd"); at >= 0 && !bytes.Contains(raw, []byte("\ufffd")) {
		original := d.file
		if original == "" {
			original = v.keep(v.ctx, raw)
		}
		v.warnAt("encoding", d.file, d.line(1+strings.Count(d.body[:at], "\n")), "some bytes are not text in UTF-8, and may read wrongly; convert %s to UTF-8 and write it again", cmp.Or(original, "the body"))
	}
	if !opts.NoRedact {
		v.redact(d)
	}
	if d.outline = protocol.ParseOutline(d.body); d.outline.Unfilled {
		return nil, fail(Refused, "template-unfilled", "the body is the template with nothing filled in; replace its placeholders with your notes")
	}
	v.describe(d, opts)
	v.advise(d)
	return d, nil
}

// line turns a line of the body into one of the input.
func (d *draft) line(n int) int { return d.firstLine + n - 1 }

func (v *view) redact(d *draft) {
	var found []secrets.Match
	d.body, found = secrets.Redact(d.body)
	for _, m := range found[:min(len(found), maxListed)] {
		v.warnAt("secret-redacted", d.file, d.line(m.Line), "a secret (%s) on line %d was replaced by a marker; --no-redact keeps it", m.Kind, d.line(m.Line))
	}
	if len(found) > maxListed {
		v.warn("secret-redacted", d.file, "%d more secrets were replaced", len(found)-maxListed)
	}
}

// describe fills in the fields that come from the options.
func (v *view) describe(d *draft, opts WriteOptions) {
	field := func(name, value string, limit int) string {
		if !opts.NoRedact {
			var found []secrets.Match
			if value, found = secrets.Redact(value); len(found) > 0 {
				v.warn("secret-redacted", "", "a secret (%s) in the %s was replaced by a marker; --no-redact keeps it", found[0].Kind, name)
			}
		}
		value = strings.TrimSpace(strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ").Replace(strings.ToValidUTF8(value, "\ufffd")))
		if utf8.RuneCountInString(value) > limit {
			v.warn("field-shortened", "", "the %s was cut to %d characters", name, limit)
		}
		return prose.Clip(value, limit)
	}
	who, provenance := v.identify(opts.Agent)
	m := &d.meta
	m.Workspace, m.Provenance = v.root, provenance
	m.SourceAgent, m.SourceAgentVersion, m.SourceModel = field("agent", who.Name, 100), field("agent's version", who.Version, 100), field("model", who.Model, 200)
	m.Title = cmp.Or(field("title", opts.Title, protocol.MaxTitleLength), prose.Line(d.outline.Title, protocol.MaxTitleLength))
	m.Task = cmp.Or(protocol.TaskName(field("task", opts.Task, maxFieldLength)), protocol.TaskName(m.Title))
	m.Spec = field("spec", opts.Spec, maxFieldLength)
	if log := cmp.Or(opts.Transcript, writersLog(who.Name, provenance, opts.Session)); log != "" {
		m.Transcript = field("transcript", v.logPath(log), maxFieldLength)
	}
	if to := field("target agent", opts.To, 100); to != "" {
		m.TargetAgent = agent.Canonical(to)
	}
	for _, tag := range opts.Tags {
		if len(m.Tags) == maxTags {
			v.warn("field-shortened", "", "only the first %d tags are kept", maxTags)
			break
		}
		if tag = field("tag", tag, 100); tag != "" && !slices.Contains(m.Tags, tag) {
			m.Tags = append(m.Tags, tag)
		}
	}
}

// advise warns of what would make the handoff weaker.
func (v *view) advise(d *draft) {
	for _, name := range d.outline.Missing() {
		v.warn("section-missing", d.file, "the body has no %s section; `handoff template` shows the six", strings.ReplaceAll(string(name), "_", " "))
	}
	for _, line := range d.outline.Placeholders[:min(len(d.outline.Placeholders), maxListed)] {
		v.warnAt("placeholder", d.file, d.line(line), "a placeholder of the template is left in; fill it in or remove it")
	}
	if len(d.body) > protocol.AdvisedBytes {
		v.warn("body-long", d.file, "the body is %d KiB, and the next agent must read it all; trim it to under %d KiB", len(d.body)>>10, protocol.AdvisedBytes>>10)
	}
}
