package install

import (
	"maps"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/handoff/handoff/pkg/install/internal/settings"
	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
)

// A client's hooks are laid out in one of the ways of [client.HookShape]:
//
//	nested: {"hooks": {EVENT: [{"hooks": [HANDLER]}]}}
//	flat:   {"version": 1, "hooks": {EVENT: [HANDLER]}}
//
// An overlay is nested, and has its events at the top.
const (
	hooksKey    = "hooks"
	versionKey  = "version"
	flatVersion = 1
)

// hooks are the handlers in one client's settings.
type hooks struct {
	client    client.Client
	isOverlay bool
	doc       *settings.Doc
	setup     *setup
}

// events lists those that we have a hook for. In an overlay, another event would hide the user's own hooks.
func (h hooks) events() []string {
	events := append([]string{h.client.Hooks.Start}, h.client.Hooks.Save...)
	return slices.DeleteFunc(events, func(event string) bool { return h.isOverlay && !h.doc.Has(event) })
}

// pathOf returns the path of an event's list.
func (h hooks) pathOf(event string) []string {
	if h.isOverlay {
		return []string{event}
	}
	return []string{hooksKey, event}
}

func (h hooks) isNested() bool { return h.client.Hooks.Shape == client.Nested }

// args returns the arguments that handoff is run with at an event.
func (h hooks) args(event string) string {
	if event == h.client.Hooks.Start {
		return "hook start --client " + h.client.Name
	}
	return "hook save --client " + h.client.Name + " --event " + event
}

// lines returns the fields of our handler that hold command lines.
func (h hooks) lines(event, auto string) map[string]any {
	args := h.args(event)
	if event != h.client.Hooks.Start {
		args += auto
	}
	forPOSIX, forPowerShell := hookLines(h.setup.command(), args)

	// A project's file is the same whichever system wrote it.
	inProject := h.setup.Scope == Project
	switch {
	case h.client.Hooks.Shape == client.PerShell:
		return map[string]any{"bash": forPOSIX, "powershell": forPowerShell}
	case runtime.GOOS == "windows" && !h.client.Hooks.Bash && !inProject:
		return map[string]any{"command": forPowerShell}
	default:
		return map[string]any{"command": forPOSIX}
	}
}

// itemsOf returns the path of each item of a list.
func (h hooks) itemsOf(list []string) (items [][]string) {
	for i := range h.doc.List(list...) {
		items = append(items, subPath(list, strconv.Itoa(i)))
	}
	return items
}

// ours returns the paths of our handlers for an event, in the document's order.
func (h hooks) ours(event string) (handlers [][]string) {
	for _, item := range h.itemsOf(h.pathOf(event)) {
		if h.isNested() {
			handlers = append(handlers, h.itemsOf(subPath(item, hooksKey))...)
		} else {
			handlers = append(handlers, item)
		}
	}
	return slices.DeleteFunc(handlers, func(handler []string) bool {
		line := autoFlag().ReplaceAllString(h.lineOf(handler), "")
		return !h.setup.isHookLine(line, h.args(event))
	})
}

func (h hooks) lineOf(handler []string) string {
	key := "command"
	if h.client.Hooks.Shape == client.PerShell {
		key = "bash"
	}
	line, _ := h.doc.Table(handler...)[key].(string)
	return line
}

// installedLines joins the command lines of our handlers.
func (h hooks) installedLines() string {
	return strings.Join(lists.Map(slices.Concat(lists.Map(h.events(), h.ours)...), h.lineOf), "\n")
}

func (h hooks) isInstalled() bool {
	_, isWrapped := h.ownStatusLine()
	return isWrapped || h.installedLines() != ""
}

// add changes only the command lines of a handler that is there.
func (h hooks) add() {
	if !h.isNested() && !h.doc.Has(versionKey) {
		h.doc.Set([]string{versionKey}, flatVersion)
	}

	auto := h.setup.autoFor(h.client, h.installedLines())
	for _, event := range h.events() {
		lines := h.lines(event, auto)
		if len(h.ours(event)) == 0 {
			h.addHandler(event, maps.Clone(lines))
		}
		for _, handler := range h.ours(event) {
			for key, line := range lines {
				if field := subPath(handler, key); h.doc.Get(field...) != line {
					h.doc.Set(field, line)
				}
			}
		}
	}

	if auto != "" && h.client.Hooks.StatusLine {
		h.wrapStatusLine(auto)
	} else {
		h.unwrapStatusLine()
	}
}

// addHandler appends our handler for an event. In the nested layout it gets a group of its own.
func (h hooks) addHandler(event string, item map[string]any) {
	if h.client.Hooks.Shape != client.Flat {
		item["type"] = "command"
	}
	if h.isNested() {
		item = map[string]any{hooksKey: []any{item}}
	}
	if matcher := h.client.Hooks.Matchers[event]; matcher != "" {
		item["matcher"] = matcher
	}
	h.doc.Append(h.pathOf(event), item)
}

func (h hooks) remove(original *settings.Doc) {
	h.unwrapStatusLine()
	for _, event := range slices.Backward(h.events()) {
		h.removeEvent(event, original)
	}
	deleteIfEmptyAndOurs(h.doc, original, hooksKey)

	// Hooks that others have added since may need the version that we put in.
	weAddedVersion := !h.isNested() && !original.Has(versionKey)
	if weAddedVersion && reflect.DeepEqual(h.doc.Get(hooksKey), original.Get(hooksKey)) {
		h.doc.Delete(versionKey)
	}
}

// removeEvent deletes our handlers for an event, each with its group if that holds no other. A
// list that is left empty goes too, unless the original document had it.
func (h hooks) removeEvent(event string, original *settings.Doc) {
	// Going backward keeps the indexes in the remaining paths true.
	for _, path := range slices.Backward(h.ours(event)) {
		if h.isNested() && len(h.itemsOf(path[:len(path)-1])) == 1 {
			path = path[:len(path)-2]
		}
		h.doc.Delete(path...)
		deleteIfEmptyAndOurs(h.doc, original, h.pathOf(event)...)
	}
}

// plainCharacters need no quotes in either shell.
const plainCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-:"

// hookLines returns the command lines that run a program with args. A project's lines, which run
// handoff from PATH, are silent and succeed for a teammate who has no handoff. Installed hooks
// are recognised by their exact text, so these lines must not change.
func hookLines(program, args string) (forPOSIX, forPowerShell string) {
	if program == serverName {
		return "command -v handoff >/dev/null 2>&1 && handoff " + args + " || true",
			"if (Get-Command handoff -ErrorAction SilentlyContinue) { handoff " + args + " }; exit 0"
	}

	program = filepath.ToSlash(program)
	if strings.Trim(program, plainCharacters) == "" {
		return program + " " + args, program + " " + args
	}
	return "'" + strings.ReplaceAll(program, "'", `'\''`) + "' " + args,
		"& " + message.PowerShellArg(program) + " " + args
}

// isHookLine reports whether line is exactly what we write for args, with a
// handoff binary at any path. A line that the user has built on is theirs.
func (s *setup) isHookLine(line, args string) bool {
	quoted := strings.TrimPrefix(strings.TrimSuffix(line, " "+args), "& ")
	inner := strings.TrimSuffix(strings.TrimPrefix(quoted, "'"), "'")
	posixProgram := strings.ReplaceAll(inner, `'\''`, "'")
	powerShellProgram := strings.ReplaceAll(inner, "''", "'")

	candidates := append([]string{serverName, posixProgram, powerShellProgram}, s.programs()...)
	return slices.ContainsFunc(candidates, func(command string) bool {
		forPOSIX, forPowerShell := hookLines(command, args)
		return (line == forPOSIX || line == forPowerShell) && s.isProgram(command)
	})
}
