package logs

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// The kinds of record in a chat that is kept as a log of changes.
const (
	vscodeSnapshot = iota
	vscodeSet
	vscodePush
)

// The ways in which the user keeps a tool from running.
const (
	vscodeDenied  = 0
	vscodeSkipped = 5
)

// vscode is the format of VS Code's chat: one document with a list of requests, or a log of the changes to that.
var vscode = &format{
	client:     "vscode",
	readHeader: vscodeHeader,
	needsStart: true,
	newReader:  func(out *stream) reader { return &vscodeReader{out: out} },
}

// vscodeHeader also takes a change of the requests, for a log whose first line is damaged.
func vscodeHeader(rec gjson.Result, log *Log) bool {
	hasRequests := rec.Get("v.requests").IsArray() || rec.Get("k.0").Str == "requests"
	isLog := rec.Get("kind").Type == gjson.Number && hasRequests
	if !isLog && !rec.Get("responderUsername").Exists() && !isVSCodeRequest(rec) {
		return false
	}
	log.ID = strings.TrimSuffix(filepath.Base(log.Path), filepath.Ext(log.Path))
	log.Dir = openedFolder(filepath.Join(log.Path, "..", ".."))
	log.isSecondary = filepath.Ext(log.Path) == ".json" && isRegularFile(log.Path+"l")
	return true
}

func isVSCodeRequest(rec gjson.Result) bool {
	return rec.Get("message.text").Exists() && rec.Get("response").Exists()
}

// vscodeReader emits nothing before the log's end, as any record may change an earlier turn.
type vscodeReader struct {
	out   *stream
	title string
	turns []*vscodeTurn
}

// vscodeTurn is what counts of a request.
type vscodeTurn struct {
	time           time.Time
	request, model string
	// items has an entry for each of the response's, as records name them by their place.
	items []vscodeItem
	// end is nil while the turn goes on.
	end *Event
}

// vscodeItem is some of the agent's words, or a tool call with its result.
type vscodeItem struct {
	text   string
	events []Event
	result result
}

func (v *vscodeReader) read(rec gjson.Result) {
	value := rec.Get("v")
	switch kind := rec.Get("kind"); {
	case isVSCodeRequest(rec):
		v.turns = append(v.turns, newVSCodeTurn(rec))
	case kind.Type != gjson.Number:
		v.title = strings.Clone(cmp.Or(rec.Get("customTitle").Str, v.title))
	case kind.Int() == vscodeSnapshot:
		v.title = strings.Clone(value.Get("customTitle").Str)
		v.turns = replaced(nil, 0, value.Get("requests"), newVSCodeTurn)
	case kind.Int() == vscodeSet:
		v.change(rec.Get("k").Array(), 0, value)
	case kind.Int() == vscodePush && rec.Get("i").Exists():
		v.change(rec.Get("k").Array(), rec.Get("i").Int(), value)
	case kind.Int() == vscodePush:
		v.change(rec.Get("k").Array(), -1, value)
	}
}

// change puts a value at a path. Of a list, it keeps the first items: so many, or all for -1.
func (v *vscodeReader) change(keys []gjson.Result, keep int64, value gjson.Result) {
	const turnField = 3
	switch {
	case len(keys) == 1 && keys[0].Str == "customTitle":
		v.title = strings.Clone(value.Str)
	case len(keys) == 1 && keys[0].Str == "requests":
		v.turns = replaced(v.turns, keep, value, newVSCodeTurn)
	case len(keys) == turnField && keys[0].Str == "requests" && keys[1].Uint() < uint64(len(v.turns)):
		v.turns[keys[1].Uint()].set(keys[2].Str, keep, value)
	}
}

// replaced keeps so many of a list's items, or all for -1, and appends those of an array.
func replaced[T any](list []T, keep int64, array gjson.Result, convert func(gjson.Result) T) []T {
	if keep >= 0 {
		list = list[:min(int64(len(list)), keep)]
	}
	for element := range elements(array) {
		list = append(list, convert(element))
	}
	return list
}

func newVSCodeTurn(request gjson.Result) *vscodeTurn {
	turn := &vscodeTurn{}
	fields := []string{"timestamp", "message", "modelId", "response", "result", "modelState", "isCanceled"}
	for _, field := range fields {
		if value := request.Get(field); value.Exists() {
			turn.set(field, 0, value)
		}
	}
	// The editor writes the message of a turn that a notice or a button has started.
	if request.Get("isSystemInitiated").Bool() || request.Get("confirmation").Str != "" {
		turn.request = ""
	}
	return turn
}

func (t *vscodeTurn) set(field string, keep int64, value gjson.Result) {
	const cancelledState = 2
	switch field {
	case "timestamp":
		t.time = time.UnixMilli(value.Int())
	case "message":
		t.request = strings.Clone(value.Get("text").Str)
	case "modelId":
		t.model = strings.Clone(path.Base(value.Str))
	case "response":
		t.items = replaced(t.items, keep, value, newVSCodeItem)
	case "result":
		t.end = vscodeEnd(value)
	case "modelState", "isCanceled":
		if value.Type == gjson.True || value.Get("value").Int() == cancelledState {
			t.end = &Event{Stop: Interrupted}
		}
	}
}

func vscodeEnd(result gjson.Result) *Event {
	failure := result.Get("errorDetails")
	message := strings.Clone(failure.Get("message").Str)
	switch {
	case !result.IsObject():
		return nil
	case !failure.IsObject():
		return &Event{Stop: Replied}
	case failure.Get("code").Str == "canceled" || message == "Canceled":
		return &Event{Stop: Interrupted}
	case failure.Get("isRateLimited").Bool() || failure.Get("isQuotaExceeded").Bool():
		return &Event{Stop: Limit, Text: message}
	}
	return &Event{Stop: Classify(message), Text: message}
}

func newVSCodeItem(item gjson.Result) vscodeItem {
	switch item.Get("kind").Str {
	case "", "markdownContent":
		// The fences around an edit are items of their own.
		if text := firstField(item, "value", "content.value").Str; strings.Trim(text, "`\n") != "" || text == "\n\n" {
			return vscodeItem{text: strings.Clone(text)}
		}
	case "inlineReference":
		name := firstField(item, "name", "inlineReference.name", "inlineReference.path", "inlineReference.uri.path")
		return vscodeItem{text: "`" + path.Base(name.Str) + "`"}
	case "textEditGroup", "notebookEditGroup":
		return vscodeItem{events: []Event{{Kind: Edit, Text: strings.Clone(pathOfURIPath(item.Get("uri.path").Str))}}}
	case "toolInvocationSerialized":
		return newVSCodeCall(item)
	}
	return vscodeItem{}
}

func newVSCodeCall(call gjson.Result) (item vscodeItem) {
	data := call.Get("toolSpecificData")
	command := firstField(data, "commandLine.userEdited", "commandLine.toolEdited", "commandLine.original", "command")
	switch {
	case command.Str != "":
		item.events = commandEvents(strings.Clone(strings.TrimSpace(command.Str)), "")
	case data.Get("todoList").IsArray():
		item.events = []Event{planEvent(data)}
	default:
		item.events = []Event{{Kind: Call, Text: strings.Clone(call.Get("toolId").Str)}}
	}

	output := data.Get("terminalCommandOutput.text").Str
	output = strings.Clone(strings.ToValidUTF8(output[max(len(output)-maxJobOutput, 0):], ""))
	item.result = result{output: output}.orExit(data.Get("terminalCommandState.exitCode"))

	confirmed := call.Get("isConfirmed")
	how := confirmed.Get("type")
	if confirmed.Type == gjson.False || (how.Exists() && (how.Int() == vscodeDenied || how.Int() == vscodeSkipped)) {
		item.result = refusedByUser("")
	}
	return item
}

func (v *vscodeReader) finish() {
	for _, turn := range v.turns {
		v.out.now = turn.time
		v.out.emitText(Request, turn.request)
		v.out.set(Model, turn.model)

		var words strings.Builder
		for _, item := range turn.items {
			words.WriteString(item.text)
			if len(item.events) > 0 {
				v.out.emitReply(words.String(), true)
				words.Reset()
				v.out.emitCall(item.events, item.result)
			}
		}
		v.out.emitReply(words.String(), turn.end == nil)
		if turn.end != nil {
			v.out.endTurn(turn.end.Stop, turn.end.Text)
		}
	}
	v.out.emitText(Title, v.title)
}
