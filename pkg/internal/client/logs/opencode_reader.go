package logs

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

type opencodeReader struct {
	out *stream
	// firstUndone is the id of the first message that the user took back, if any.
	// Ids ascend, so every message with a higher one was taken back too.
	firstUndone string
}

// read takes the header of an export, or one of its messages.
func (o *opencodeReader) read(rec gjson.Result) {
	info := rec.Get("info")
	if info.Get("role").Str == "" {
		o.firstUndone = strings.Clone(info.Get("revert.messageID").Str)
		// Until a model has named it, a conversation is called so, and its time.
		if title := info.Get("title").Str; !strings.HasPrefix(title, "New session - ") {
			o.out.emitText(Title, title)
		}
		return
	}
	if o.firstUndone != "" && firstField(rec, "info.id", "id").Str >= o.firstUndone {
		return
	}

	o.out.setTime(info.Get("time.created"))
	parts := rec.Get("parts")
	o.readText(info, joinTexts(parts, "\n", opencodePartText))
	for part := range elements(parts) {
		o.readPart(part)
	}
	// A patch is logged after the words that close a turn.
	if info.Get("finish").Str == "stop" {
		o.out.endTurn(Replied, "")
	}
	o.readFailure(info.Get("error"))
}

// opencodePartText returns the text of a part, unless the client added the part
// or kept it from the model. Of a command, Kilo keeps what was typed beside what it expands to.
func opencodePartText(part gjson.Result) string {
	if part.Get("type").Str != "text" || part.Get("synthetic").Bool() || part.Get("ignored").Bool() {
		return ""
	}
	return cmp.Or(part.Get("metadata.kilo.injected.title").Str, part.Get("text").Str)
}

func (o *opencodeReader) readText(info gjson.Result, text string) {
	switch {
	case info.Get("role").Str == "user":
		o.out.emitText(Request, opencodeTyped(text))
	case info.Get("summary").Type == gjson.True:
		o.out.emitText(Summary, text)
	default:
		o.out.setModel(info.Get("modelID").Str)
		o.out.emitText(Reply, text)
	}
}

// opencodeTyped returns what the user typed for a message. For a skill, the log holds the skill's
// text, two lines on its folder, and the arguments.
func opencodeTyped(text string) string {
	_, rest, isSkill := strings.Cut(text, "\n\n"+skillFolderLabel)
	folder, rest, _ := strings.Cut(rest, "\n")
	if !isSkill || !strings.HasPrefix(rest, "Relative paths ") {
		return withoutRunQuotes(text)
	}
	_, arguments, _ := strings.Cut(rest, "\n")
	return slashCommand(lastElement(folder), withoutRunQuotes(arguments))
}

// withoutRunQuotes undoes the quoting that "opencode run" gives its argument.
func withoutRunQuotes(text string) string {
	inner, opens := strings.CutPrefix(strings.TrimSpace(text), `"`)
	inner, closes := strings.CutSuffix(inner, `"`)
	if !opens || !closes || strings.Count(inner, `"`) != strings.Count(inner, `\"`) {
		return text
	}
	return strings.ReplaceAll(inner, `\"`, `"`)
}

// readPart reads a tool call or a patch. A patch also names the files that commands changed.
func (o *opencodeReader) readPart(part gjson.Result) {
	switch part.Get("type").Str {
	case "tool":
		state := part.Get("state")
		o.out.emitCall(toolEvents(part.Get("tool").Str, state.Get("input")), opencodeResult(state))
	case "patch":
		for file := range elements(part.Get("files")) {
			o.out.emit(Event{Kind: Edit, Text: file.Str})
		}
	}
}

func opencodeResult(state gjson.Result) result {
	output := firstField(state, "output", "error").Str
	if code := state.Get("metadata.exit"); code.Type == gjson.Number {
		return exited(int(code.Int()), output)
	}
	if state.Get("status").Str == "error" {
		return result{outcome: Failed, output: output}
	}
	return result{outcome: NoResult, output: output}
}

// readFailure ends the turn if a message has an error.
func (o *opencodeReader) readFailure(failure gjson.Result) {
	switch {
	case failure.Get("name").Str == "MessageAbortedError":
		o.out.endTurn(Interrupted, "")
	case failure.IsObject():
		message := failure.Get("data.message").Str
		o.out.endTurn(Classify(failure.Get("data.statusCode").String(), message), message)
	}
}
