package install

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/handoff/handoff/pkg/install/internal/settings"
	"github.com/handoff/handoff/pkg/internal/client"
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

// handler is one hook in a document.
type handler struct {
	event string
	path  []string
	// group is the path of the group that holds it, or nil in a flat layout.
	group []string
}

// hookEvents lists the events of a client that we have a hook for.
func hookEvents(c client.Client) []string { return append([]string{c.Hooks.Start}, c.Hooks.Save...) }

func hasNestedHooks(c client.Client) bool { return c.Hooks.Shape == client.Nested }

// itemPaths returns the path of each item of the list at path, if there is one.
func itemPaths(doc *settings.Doc, path []string) [][]string {
	value, _ := doc.Get(path...)
	list, _ := value.([]any)

	var paths [][]string
	for i := range list {
		paths = append(paths, subPath(path, strconv.Itoa(i)))
	}
	return paths
}

// subPath returns a copy of path with one more key.
func subPath(path []string, key string) []string { return append(slices.Clone(path), key) }

// handlersOf lists all the handlers of an event, whoever wrote them.
func handlersOf(doc *settings.Doc, c client.Client, event string) []handler {
	var handlers []handler
	for _, item := range itemPaths(doc, []string{hooksKey, event}) {
		if !hasNestedHooks(c) {
			handlers = append(handlers, handler{event: event, path: item})
			continue
		}
		for _, path := range itemPaths(doc, subPath(item, hooksKey)) {
			handlers = append(handlers, handler{event: event, path: path, group: item})
		}
	}
	return handlers
}

// field returns one of the handler's strings, or "" if it has none under that key.
func (h handler) field(doc *settings.Doc, key string) string {
	value, _ := doc.Get(subPath(h.path, key)...)
	text, _ := value.(string)
	return text
}

// ourHooks lists our handlers for a client. Those of one event are in the document's order.
func (j *job) ourHooks(doc *settings.Doc, c client.Client) []handler {
	lineKey := "command"
	if c.Hooks.Shape == client.PerShell {
		lineKey = "bash"
	}

	var ours []handler
	for _, event := range slices.Concat(hookEvents(c), c.Hooks.Retired) {
		for _, h := range handlersOf(doc, c, event) {
			if j.isOurHookLine(h.field(doc, lineKey), hookArgs(c, event)) {
				ours = append(ours, h)
			}
		}
	}
	return ours
}

// addHooks brings our handlers for a client up to date, and adds one for each
// event that has none.
func (j *job) addHooks(doc *settings.Doc, c client.Client) error {
	if !hasNestedHooks(c) && !doc.Has(versionKey) {
		if err := doc.Set([]string{versionKey}, flatVersion); err != nil {
			return err
		}
	}

	var covered []string
	for _, h := range slices.Backward(j.ourHooks(doc, c)) {
		if err := j.updateHook(doc, c, h); err != nil {
			return err
		}
		covered = append(covered, h.event)
	}

	for _, event := range hookEvents(c) {
		if slices.Contains(covered, event) {
			continue
		}
		if err := j.appendHook(doc, c, event); err != nil {
			return err
		}
	}
	return nil
}

// updateHook changes only a handler's command lines, so what the user added to it stays. It
// deletes the handler of an event that is retired.
func (j *job) updateHook(doc *settings.Doc, c client.Client, h handler) error {
	if slices.Contains(c.Hooks.Retired, h.event) {
		if err := deleteHandler(doc, h); err != nil || !doc.IsEmpty(hooksKey, h.event) {
			return err
		}
		return doc.Delete(hooksKey, h.event)
	}

	for key, line := range j.hookLines(c, h.event) {
		if line == h.field(doc, key) {
			continue
		}
		if err := doc.Set(subPath(h.path, key), line); err != nil {
			return err
		}
	}
	return nil
}

// appendHook adds our handler after an event's others. In the nested layout it
// gets a group of its own.
func (j *job) appendHook(doc *settings.Doc, c client.Client, event string) error {
	item := j.hookLines(c, event)
	if c.Hooks.Shape != client.Flat {
		item["type"] = "command"
	}
	if hasNestedHooks(c) {
		item = map[string]any{hooksKey: []any{item}}
	}

	path := []string{hooksKey, event}
	value, present := doc.Get(path...)
	if !present {
		return doc.Set(path, []any{item})
	}
	list, isList := value.([]any)
	if !isList {
		return fmt.Errorf("%q is not a list", hooksKey+"."+event)
	}
	return doc.Set(subPath(path, strconv.Itoa(len(list))), item)
}

// removeHooks deletes our handlers for a client, and whatever we added to the
// original document only for their sake.
func (j *job) removeHooks(doc, original *settings.Doc, c client.Client) error {
	// Going backward keeps the indexes in the remaining paths true.
	for _, h := range slices.Backward(j.ourHooks(doc, c)) {
		if err := deleteHandler(doc, h); err != nil {
			return err
		}
		if err := deleteIfEmptyAndOurs(doc, original, hooksKey, h.event); err != nil {
			return err
		}
	}
	if err := deleteIfEmptyAndOurs(doc, original, hooksKey); err != nil {
		return err
	}

	// Hooks that others have added since may need the version that we put in.
	hooksBefore, _ := original.Get(hooksKey)
	hooksNow, _ := doc.Get(hooksKey)
	weAddedVersion := !hasNestedHooks(c) && !original.Has(versionKey)
	if weAddedVersion && reflect.DeepEqual(hooksNow, hooksBefore) {
		return doc.Delete(versionKey)
	}
	return nil
}

// deleteHandler deletes a handler, along with its group if that holds no other.
func deleteHandler(doc *settings.Doc, h handler) error {
	aloneInGroup := h.group != nil && len(itemPaths(doc, subPath(h.group, hooksKey))) == 1
	if aloneInGroup {
		return doc.Delete(h.group...)
	}
	return doc.Delete(h.path...)
}
