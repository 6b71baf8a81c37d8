package logs

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/message"
)

// cursorLogs is the subfolder of a project's folder that holds its logs.
const cursorLogs = "agent-transcripts"

// cursorAddedTags hold what Cursor adds to the user's words.
var cursorAddedTags = []string{"timestamp", "user_info", "attached_files", "system_reminder", "system_notification"}

// cursorGoAhead follows the name of a plan in the message that Cursor sends once the user has approved it.
const cursorGoAhead = "Implement the plan as specified, it is attached for your reference."

// cursor is the format of Cursor, whose logs have no times, no model and no tool results.
var cursor = &format{
	client:       "cursor",
	readHeader:   cursorHeader,
	findDir:      cursorDir,
	subagentLogs: cursorSubagentLogs,
	newReader:    func(out *stream) reader { return cursorReader{out: out} },
}

func cursorSubagentLogs(_ context.Context, log Log) []string {
	return glob(filepath.Dir(log.Path), "subagents/*.jsonl")
}

// cursorHeader takes the first message for the header, as the log has no other.
func cursorHeader(rec gjson.Result, log *Log) bool {
	if rec.Get("role").Str == "" || !rec.Get("message").IsObject() {
		return false
	}
	log.ID = strings.TrimSuffix(filepath.Base(log.Path), filepath.Ext(log.Path))
	return true
}

// cursorDir works out the folder from its slug, which is all that Cursor keeps.
func cursorDir(_ gjson.Result, path, root string) string {
	const separator = string(filepath.Separator)
	project, _, _ := strings.Cut(path, separator+cursorLogs+separator)
	return dirOfSlug(filepath.Base(project), root)
}

type cursorReader struct{ out *stream }

func (c cursorReader) read(rec gjson.Result) {
	content := rec.Get("message.content")
	text := contentText(content)
	hasEnded := rec.Get("type").Str == "turn_ended"
	switch role := rec.Get("role").Str; {
	case role == "user":
		if strings.Contains(text, "<user_query>") {
			text = tagContent(text, "user_query")
		}
		emitCursorMessage(c.out, removeTagged(text, cursorAddedTags...))
	case role == "assistant":
		c.out.emitText(Reply, text)
		for call := range blocksOfType(content, "tool_use") {
			c.out.emitCall(toolEvents(call.Get("name").Str, call.Get("input")), result{})
		}
	case hasEnded && rec.Get("status").Str == "error":
		c.out.failTurn(rec.Get("error").String())
	case hasEnded && rec.Get("status").Str == "aborted":
		c.out.endTurn(Interrupted, "")
	}
}

// emitCursorMessage emits a request, or the name of a plan if the message is Cursor's order to carry that out.
func emitCursorMessage(out *stream, text string) {
	if plan, _, ok := strings.Cut(text, cursorGoAhead); ok {
		out.emitRemark(Approval, plan)
		return
	}
	out.emitText(Request, text)
}

// cursorArgument matches the line that starts an argument of a tool call.
var cursorArgument = message.Pattern(`^  ([a-z_]+): (.*)`)

// isCursorText recognises such a log by the line that opens its first turn.
func isCursorText(start []byte) bool {
	firstLine, _, _ := strings.Cut(trim(string(start)), "\n")
	return trim(firstLine) == "user:"
}

// cursorPart is a text or a tool call.
type cursorPart struct {
	Type  string            `json:"type"`
	Text  string            `json:"text,omitempty"`
	Name  string            `json:"name,omitempty"`
	Input map[string]string `json:"input,omitempty"`
}

// cursorTextConverter writes a record for each part that it has read to the end.
type cursorTextConverter struct {
	out  io.Writer
	role string
	part cursorPart
	// value is the text of the part or, in a call, of the argument that key names.
	key   string
	value strings.Builder
	// isCut is set once the value has reached maxText.
	isCut bool
}

func convertCursorText(out io.Writer, log io.Reader) error {
	c := cursorTextConverter{out: out}
	lines := bufio.NewScanner(log)
	lines.Buffer(nil, MaxLine)
	for lines.Scan() {
		c.read(strings.TrimPrefix(lines.Text(), "\uFEFF"))
	}
	c.startPart(cursorPart{})
	return lines.Err()
}

func (c *cursorTextConverter) read(line string) {
	tool, isCall := strings.CutPrefix(line, "[Tool call] ")
	isAgents := c.role == "assistant"
	switch {
	case line == "user:", line == "assistant:":
		c.startPart(cursorPart{Type: "text"})
		c.role = strings.TrimSuffix(line, ":")
	case isAgents && isCall:
		c.startPart(cursorPart{Type: "tool_use", Name: tool, Input: map[string]string{}})
	case isAgents && strings.HasPrefix(line, "[Tool result]"):
		c.startPart(cursorPart{Type: "text"})
	case isAgents && strings.HasPrefix(line, "[Thinking]"):
		c.startPart(cursorPart{})
	case c.part.Input != nil && cursorArgument.Matches(line):
		c.endValue()
		argument := cursorArgument().FindStringSubmatch(line)
		c.key = argument[1]
		c.add(argument[2])
	default:
		c.add(line)
	}
}

func (c *cursorTextConverter) add(line string) {
	c.isCut = c.isCut || c.value.Len()+len(line) > maxText
	if !c.isCut {
		c.value.WriteString(line + "\n")
	}
}

// endValue keeps only the first path and command of a call, as a file's text may look like arguments.
func (c *cursorTextConverter) endValue() {
	value := strings.TrimSpace(c.value.String())
	switch {
	case c.part.Input == nil:
		c.part.Text = value
	case (c.key == "path" || c.key == "command") && c.part.Input[c.key] == "":
		c.part.Input[c.key] = value
	}
	c.value.Reset()
	c.key = ""
	c.isCut = false
}

// startPart writes the part so far, as a message of its own.
func (c *cursorTextConverter) startPart(next cursorPart) {
	c.endValue()
	if c.part.Type != "" && (c.part.Text != "" || c.part.Name != "") {
		part, _ := json.Marshal(c.part) // which holds only strings
		fmt.Fprintf(c.out, `{"role":%q,"message":{"content":[%s]}}`+"\n", c.role, part)
	}
	c.part = next
}

// The types of a message, which Cursor calls a bubble. It calls a conversation a composer.
const (
	cursorUserBubble  = 1
	cursorAgentBubble = 2
)

// cursorDatabase is the format of Cursor's editor. Unlike its logs, that has times and the results of tools.
var cursorDatabase = &format{
	client:    "cursor",
	inEditor:  true,
	tables:    &tables{schemas: []schema{cursorSchema}, list: listCursor, export: exportCursor},
	newReader: func(out *stream) reader { return bubbleReader{out: out} },
}

var cursorSchema = schema{{name: "cursorDiskKV", columns: "key value"}}

func listCursor(ctx context.Context, db *database, file string, want selection) (logs []Log) {
	const (
		prefix = "composerData:"
		// A row is replaced whenever it is written, and so gets the highest rowid.
		query = `SELECT key, value FROM cursorDiskKV WHERE rowid IN (
			SELECT rowid FROM cursorDiskKV WHERE key BETWEEN ? AND ? ORDER BY rowid DESC LIMIT ?)`
	)
	id := want.id
	folders := sync.OnceValue(func() map[string]string { return cursorFolders(ctx, db, file) })

	for row := range db.rows(query, prefix+id, prefix+cmp.Or(id, "~"), want.limit()) {
		composer := gjson.Parse(row.ColumnText(1))
		items := cursorItems(composer)
		if len(items) == 0 || (id == "" && composer.Get("subagentInfo").IsObject()) {
			continue
		}

		log := Log{ID: strings.TrimPrefix(row.ColumnText(0), prefix)}
		log.Updated = timeOf(firstField(composer, "lastUpdatedAt", "createdAt"))
		// While a turn goes on, only its messages have newer times.
		if last := timeOf(bubbleTime(cursorBubble(db, log.ID, items[len(items)-1]))); last.After(log.Updated) {
			log.Updated = last
		}
		log.Dir = firstField(composer, "workspaceIdentifier.uri.fsPath", "workspacePath").Str
		if log.Dir == "" {
			first := cursorBubble(db, log.ID, items[0])
			opened := pathOfURI(first.Get("workspaceUris.0").Str)
			log.Dir = cmp.Or(folders()[log.ID], opened, first.Get("workspaceProjectDir").Str)
		}
		detach(&log.Dir)
		logs = append(logs, log)
	}
	return logs
}

// cursorItems lists a conversation's messages in order.
func cursorItems(composer gjson.Result) []gjson.Result {
	if items := composer.Get("fullConversationHeadersOnly").Array(); len(items) > 0 {
		return items
	}
	return composer.Get("conversation").Array()
}

// cursorFolders returns the folder of each conversation that an index lists. Newer versions have one
// index, and older ones a database for each folder, which is passed over if it cannot be read.
func cursorFolders(ctx context.Context, global *database, file string) map[string]string {
	folders := map[string]string{}
	for composer := range elements(cursorValue(global, "ItemTable", "composer.composerHeaders").Get("allComposers")) {
		folders[composer.Get("composerId").Str] = composer.Get("workspaceIdentifier.uri.fsPath").Str
	}

	for _, own := range glob(filepath.Dir(filepath.Dir(file)), "workspaceStorage/*/state.vscdb") {
		_ = readDatabase(ctx, own, nil, func(db *database) {
			folder := openedFolder(filepath.Dir(own))
			for composer := range elements(cursorValue(db, "ItemTable", "composer.composerData").Get("allComposers")) {
				id := composer.Get("composerId").Str
				folders[id] = cmp.Or(folders[id], folder)
			}
		})
	}
	return folders
}

// cursorValue returns the JSON under a key of a table, or none if that cannot be read.
func cursorValue(db *database, table, key string) (value gjson.Result) {
	apart := *db // so that a failure ends no other query
	for row := range apart.rows("SELECT value FROM "+table+" WHERE key = ?", key) {
		value = gjson.Parse(row.ColumnText(0))
	}
	return value
}

// cursorBubble returns the message that an item of a conversation stands for. In older versions the item is all of it.
func cursorBubble(db *database, id string, item gjson.Result) gjson.Result {
	if item.Get("text").Exists() {
		return item
	}
	return cursorValue(db, "cursorDiskKV", "bubbleId:"+id+":"+item.Get("bubbleId").Str)
}

// exportCursor writes a record for the conversation, and then its messages. One that is missing counts as broken.
func exportCursor(db *database, id string, printf func(string, ...any)) {
	composer := cursorValue(db, "cursorDiskKV", "composerData:"+id)
	printf("%s\n", oneLine(composer.Get("{name,modelConfig}").Raw))
	for _, item := range cursorItems(composer) {
		printf("%s\n", oneLine(cursorBubble(db, id, item).Raw))
	}
}

func bubbleTime(bubble gjson.Result) gjson.Result {
	return firstField(bubble, "createdAt", "timestamp")
}

type bubbleReader struct{ out *stream }

func (b bubbleReader) read(rec gjson.Result) {
	b.out.setTime(bubbleTime(rec))
	switch rec.Get("type").Int() {
	case cursorUserBubble:
		// Cursor marks the messages that it writes itself as simulated.
		if text := rec.Get("text").Str; !rec.Get("isSimulatedMsg").Bool() || strings.Contains(text, cursorGoAhead) {
			emitCursorMessage(b.out, text)
		}
	case cursorAgentBubble:
		b.readAgent(rec)
	default:
		b.out.emitText(Title, rec.Get("name").Str)
		b.out.set(Model, rec.Get("modelConfig.modelName").Str)
	}
}

func (b bubbleReader) readAgent(bubble gjson.Result) {
	b.out.emitText(Reply, bubble.Get("text").Str)

	if call := bubble.Get("toolFormerData"); call.Get("name").Str != "" {
		// The arguments are JSON in a string: as the model gave them, or as Cursor has them.
		input := gjson.Parse(call.Get("rawArgs").Str)
		if len(input.Map()) == 0 {
			input = gjson.Parse(call.Get("params").Str)
		}
		b.out.emitCall(toolEvents(call.Get("name").Str, input), bubbleResult(call))
	}
	if failure := bubble.Get("errorDetails"); failure.IsObject() {
		b.out.failTurn(firstField(failure, "message", "error").String())
	}
}

func bubbleResult(call gjson.Result) result {
	returned := gjson.Parse(call.Get("result").Str)
	output := returned.Get("output").Str
	switch code := firstField(returned, "exitCodeV2", "exitCode"); {
	case call.Get("userDecision").Str == "rejected" || returned.Get("rejected").Bool():
		return refusedByUser("")
	case code.Type == gjson.Number:
		return exited(int(code.Int()), output)
	case call.Get("status").Str == "error":
		return result{outcome: Failed, output: cmp.Or(output, call.Get("error").String())}
	}
	return result{output: output}
}
