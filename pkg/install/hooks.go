package install

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/handoff/handoff/pkg/internal/agent"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/settings"
)

func events(c agent.Client) []string { return append([]string{c.Hooks.Start}, c.Hooks.Save...) }

func hookArgs(c agent.Client, event string) string {
	if event == c.Hooks.Start {
		return " hook start --client " + c.Name
	}
	return " hook save --client " + c.Name + " --event " + event
}

// hookCommand returns a line for a POSIX shell or for PowerShell. A project's
// line is silent and succeeds for a teammate who has no handoff.
func hookCommand(program, args string, powershell bool) string {
	switch {
	case program == serverName && powershell:
		return "if (Get-Command handoff -ErrorAction SilentlyContinue) { handoff" + args + " }; exit 0"
	case program == serverName:
		return "command -v handoff >/dev/null 2>&1 && handoff" + args + " || true"
	}
	if runtime.GOOS == "windows" {
		program = strings.ReplaceAll(program, `\`, "/")
	}
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-:"
	switch {
	case strings.Trim(program, plain) == "":
		return program + args
	case powershell:
		return "& " + prose.PowerShellArg(program) + args
	}
	return "'" + strings.ReplaceAll(program, "'", `'\''`) + "'" + args
}

// commands returns the fields of a handler that hold its command lines.
func (j *job) commands(c agent.Client, event string) map[string]any {
	program, args := j.program(), hookArgs(c, event)
	if c.Hooks.Shape == agent.PerShell {
		return map[string]any{"bash": hookCommand(program, args, false), "powershell": hookCommand(program, args, true)}
	}
	// A project's file is the same whichever system wrote it.
	return map[string]any{"command": hookCommand(program, args, runtime.GOOS == "windows" && !c.Hooks.Bash && j.Scope == User)}
}

// isOurHook recognises the lines that we write, for a binary at any path. One
// that the user has built on is theirs.
func (j *job) isOurHook(line, args string) bool {
	word := strings.TrimSuffix(line, args)
	unquoted := strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(word, "& "), "'"), "'")
	candidates := []string{serverName, strings.ReplaceAll(unquoted, `'\''`, "'"), strings.ReplaceAll(unquoted, "''", "'")}
	return slices.ContainsFunc(append(candidates, j.ledger.Programs...), func(program string) bool {
		return j.isOurs(program) && (line == hookCommand(program, args, false) || line == hookCommand(program, args, true))
	})
}

// handler is one of our hooks in a document.
type handler struct {
	event  string
	path   []string
	fields map[string]any
}

func (j *job) ourHooks(doc *settings.Doc, c agent.Client) []handler {
	var ours []handler
	var search func(event string, path []string, nested bool)
	search = func(event string, path []string, nested bool) {
		for i, item := range listAt(doc, path) {
			at := append(slices.Clone(path), strconv.Itoa(i))
			fields, _ := item.(map[string]any)
			line, _ := fields["command"].(string)
			if c.Hooks.Shape == agent.PerShell {
				line, _ = fields["bash"].(string)
			}
			if nested {
				search(event, append(at, "hooks"), false)
			} else if j.isOurHook(line, hookArgs(c, event)) {
				ours = append(ours, handler{event, at, fields})
			}
		}
	}
	for _, event := range events(c) {
		search(event, []string{"hooks", event}, c.Hooks.Shape == agent.Nested)
	}
	return ours
}

func listAt(doc *settings.Doc, path []string) []any {
	value, _ := doc.Get(path...)
	list, _ := value.([]any)
	return list
}

func (j *job) addHooks(doc *settings.Doc, c agent.Client) (err error) {
	if _, ok := doc.Get("version"); !ok && c.Hooks.Shape != agent.Nested {
		err = doc.Set([]string{"version"}, 1)
	}
	missing := events(c)
	for _, h := range j.ourHooks(doc, c) {
		missing = slices.DeleteFunc(missing, func(event string) bool { return event == h.event })
		for key, line := range j.commands(c, h.event) {
			if h.fields[key] != line {
				err = errors.Join(err, doc.Set(append(h.path, key), line))
			}
		}
	}
	for _, event := range missing {
		if err == nil {
			err = j.appendHook(doc, c, event)
		}
	}
	return err
}

func (j *job) appendHook(doc *settings.Doc, c agent.Client, event string) error {
	item := j.commands(c, event)
	if c.Hooks.Shape != agent.Flat {
		item["type"] = "command"
	}
	if c.Hooks.Shape == agent.Nested {
		item = map[string]any{"hooks": []any{item}}
	}
	value, present := doc.Get("hooks", event)
	switch list, isList := value.([]any); {
	case !present:
		return doc.Set([]string{"hooks", event}, []any{item})
	case isList:
		return doc.Set([]string{"hooks", event, strconv.Itoa(len(list))}, item)
	}
	return fmt.Errorf("%q is not a list", "hooks."+event)
}

func (j *job) removeHooks(doc *settings.Doc, c agent.Client, prune func(...string) error) (err error) {
	for _, h := range slices.Backward(j.ourHooks(doc, c)) {
		path := h.path
		if c.Hooks.Shape == agent.Nested && len(listAt(doc, path[:len(path)-1])) == 1 {
			path = path[:len(path)-2] // the group holds nothing else
		}
		err = errors.Join(err, doc.Delete(path...), prune("hooks", h.event))
	}
	return errors.Join(err, prune("hooks"))
}
