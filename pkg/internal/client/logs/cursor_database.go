package logs

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// The types of a message, which Cursor calls a bubble. It calls a conversation a composer.
const (
	cursorUserBubble  = 1
	cursorAgentBubble = 2
)

// cursorDatabase is the format of Cursor's editor. Unlike its logs, that has times and the results of tools.
var cursorDatabase = &format{
	client:    "cursor",
	inEditor:  true,
	tables:    &tables{schema: cursorSchema, list: listCursor, export: exportCursor},
	newReader: func(out *stream) reader { return bubbleReader{out: out} },
}

var cursorSchema = []table{{name: "cursorDiskKV", columns: "key value"}}

func listCursor(ctx context.Context, db *database, file, id string) (logs []Log) {
	const (
		prefix = "composerData:"
		query  = `SELECT key, value FROM cursorDiskKV WHERE key BETWEEN ? AND ?`
	)
	folders := sync.OnceValue(func() map[string]string { return cursorFolders(ctx, db, file) })

	for row := range db.rows(query, prefix+id, prefix+cmp.Or(id, "~")) {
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
		bubble := cursorBubble(db, log.ID, items[0])
		log.Dir = strings.Clone(cmp.Or(
			firstField(composer, "workspaceIdentifier.uri.fsPath", "workspacePath").Str,
			folders()[log.ID],
			pathOfURI(bubble.Get("workspaceUris.0").Str),
			bubble.Get("workspaceProjectDir").Str,
		))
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
func exportCursor(db *database, id string, out io.Writer) {
	composer := cursorValue(db, "cursorDiskKV", "composerData:"+id)
	fmt.Fprintln(out, oneLine(composer.Get("{name,modelConfig}").Raw))
	for _, item := range cursorItems(composer) {
		fmt.Fprintln(out, oneLine(cursorBubble(db, id, item).Raw))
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
