package install

import (
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/handoff/handoff/pkg/install/internal/settings"
	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/message"
)

// A client's hooks are laid out in one of the ways of [client.HookShape]:
//
//	nested: {"hooks": {EVENT: [{"hooks": [HANDLER]}]}}
//	flat:   {"version": 1, "hooks": {EVENT: [HANDLER]}}
const (
	hooksKey    = "hooks"
	versionKey  = "version"
	flatVersion = 1
)

// hooks are the handlers in one client's settings.
type hooks struct {
	client  client.Client
	doc     *settings.Doc
	program program
}

// events lists those that we have a hook for.
func (h hooks) events() []string {
	return append([]string{h.client.Hooks.Start}, h.client.Hooks.Save...)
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
func (h hooks) lines(event string) map[string]any {
	forPOSIX, forPowerShell := hookLines(h.program.command, h.args(event))

	// A project's file is the same whichever system wrote it.
	inProject := h.program.command == serverName
	switch {
	case h.client.Hooks.Shape == client.PerShell:
		return map[string]any{"bash": forPOSIX, "powershell": forPowerShell}
	case runtime.GOOS == "windows" && !h.client.Hooks.Bash && !inProject:
		return map[string]any{"command": forPowerShell}
	default:
		return map[string]any{"command": forPOSIX}
	}
}

// itemsOf returns the path of each item of the lists under one key of these tables.
func (h hooks) itemsOf(key string, tables ...[]string) (items [][]string) {
	for _, table := range tables {
		list := subPath(table, key)
		for i := range h.doc.List(list...) {
			items = append(items, subPath(list, strconv.Itoa(i)))
		}
	}
	return items
}

// ours returns the paths of our handlers for an event, in the document's order.
func (h hooks) ours(event string) [][]string {
	handlers := h.itemsOf(event, []string{hooksKey})
	if h.isNested() {
		handlers = h.itemsOf(hooksKey, handlers...)
	}
	lineKey := "command"
	if h.client.Hooks.Shape == client.PerShell {
		lineKey = "bash"
	}

	return slices.DeleteFunc(handlers, func(handler []string) bool {
		line, _ := h.doc.Table(handler...)[lineKey].(string)
		return !h.program.isHookLine(line, h.args(event))
	})
}

func (h hooks) isInstalled() bool {
	events := slices.Concat(h.events(), h.client.Hooks.Retired)
	return slices.ContainsFunc(events, func(event string) bool { return len(h.ours(event)) > 0 })
}

// add changes only the command lines of a handler that is there. It deletes those of retired events.
func (h hooks) add() {
	if !h.isNested() && !h.doc.Has(versionKey) {
		h.doc.Set([]string{versionKey}, flatVersion)
	}
	for _, event := range h.client.Hooks.Retired {
		h.removeEvent(event, false)
	}

	for _, event := range h.events() {
		if len(h.ours(event)) == 0 {
			h.addHandler(event)
		}
		for _, handler := range h.ours(event) {
			for key, line := range h.lines(event) {
				if field := subPath(handler, key); h.doc.Get(field...) != line {
					h.doc.Set(field, line)
				}
			}
		}
	}
}

// addHandler appends our handler for an event. In the nested layout it gets a group of its own.
func (h hooks) addHandler(event string) {
	item := h.lines(event)
	if h.client.Hooks.Shape != client.Flat {
		item["type"] = "command"
	}
	if h.isNested() {
		item = map[string]any{hooksKey: []any{item}}
	}
	h.doc.Append([]string{hooksKey, event}, item)
}

func (h hooks) remove(original *settings.Doc) {
	for _, event := range slices.Backward(slices.Concat(h.events(), h.client.Hooks.Retired)) {
		h.removeEvent(event, original.Has(hooksKey, event))
	}
	deleteIfEmptyAndOurs(h.doc, original, hooksKey)

	// Hooks that others have added since may need the version that we put in.
	weAddedVersion := !h.isNested() && !original.Has(versionKey)
	if weAddedVersion && reflect.DeepEqual(h.doc.Get(hooksKey), original.Get(hooksKey)) {
		h.doc.Delete(versionKey)
	}
}

// removeEvent deletes our handlers for an event, each with its group if that holds no other. A
// list that is left empty goes too, unless keepList is set.
func (h hooks) removeEvent(event string, keepList bool) {
	// Going backward keeps the indexes in the remaining paths true.
	for _, path := range slices.Backward(h.ours(event)) {
		if group := path[:len(path)-2]; h.isNested() && len(h.itemsOf(hooksKey, group)) == 1 {
			path = group
		}
		h.doc.Delete(path...)
		if !keepList && h.doc.IsEmpty(hooksKey, event) {
			h.doc.Delete(hooksKey, event)
		}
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
func (p program) isHookLine(line, args string) bool {
	quoted := strings.TrimPrefix(strings.TrimSuffix(line, " "+args), "& ")
	inner := strings.TrimSuffix(strings.TrimPrefix(quoted, "'"), "'")
	posixProgram := strings.ReplaceAll(inner, `'\''`, "'")
	powerShellProgram := strings.ReplaceAll(inner, "''", "'")

	candidates := append([]string{serverName, posixProgram, powerShellProgram}, p.paths...)
	return slices.ContainsFunc(candidates, func(command string) bool {
		forPOSIX, forPowerShell := hookLines(command, args)
		return (line == forPOSIX || line == forPowerShell) && p.isNamed(command)
	})
}
