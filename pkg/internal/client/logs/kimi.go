package logs

import (
	"context"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// kimi is the format of Kimi Code, which has a log of events for each agent of a conversation.
var kimi = &format{
	client:       "kimi",
	readHeader:   kimiHeader,
	findRewinds:  kimiRewinds,
	subagentLogs: kimiSubagentLogs,
	newReader:    func(out *stream) reader { return kimiReader{out: out} },
}

// kimiHeader takes the first prompt, as an older client of that name starts its logs alike.
func kimiHeader(rec gjson.Result, log *Log) bool {
	if kind := rec.Get("type").Str; kind != "turn.prompt" && kind != "context.append_message" {
		return false
	}
	session := filepath.Join(log.Path, "..", "..", "..")
	if state := readJSON(filepath.Join(session, "state.json")); state.Get("agents").Exists() {
		log.ID = filepath.Base(session)
		log.Dir = firstField(state, "cwd", "workDir").Str
	}
	return true
}

// kimiSubagentLogs finds the logs beside that of "main", the agent that the user talks to.
func kimiSubagentLogs(_ context.Context, log Log) []string {
	own := filepath.Dir(log.Path)
	if log.ID == "" || filepath.Base(own) != "main" {
		return nil
	}
	all := glob(filepath.Dir(own), "*/wire.jsonl")
	return slices.DeleteFunc(all, func(path string) bool { return path == log.Path })
}

// kimiRewinds drops the turns that each record of an undo counts.
func kimiRewinds(lines iter.Seq[line], drop func(from, to int64)) (forked int) {
	var turns int64
	for l := range lines {
		if turns > 0 {
			drop(l.start, l.end)
		}
		switch {
		case strings.Contains(l.text, `"context.undo"`) && gjson.Get(l.text, "type").Str == "context.undo":
			turns += max(gjson.Get(l.text, "count").Int(), 0)
		case turns > 0 && startsKimiTurn(gjson.Parse(l.text)):
			turns--
		}
	}
	return 0
}

func startsKimiTurn(rec gjson.Result) bool {
	origin := rec.Get("message.origin")
	isTyped := origin.Get("kind").Str == "user" || origin.Get("trigger").Str == "user-slash"
	return rec.Get("type").Str == "context.append_message" && isTyped && !origin.Get("inTurn").Bool()
}

type kimiReader struct{ out *stream }

func (k kimiReader) read(rec gjson.Result) {
	k.out.setTime(rec.Get("time"))
	switch rec.Get("type").Str {
	case "context.append_message":
		k.readMessage(rec.Get("message"))
	case "context.append_loop_event":
		k.readStep(rec.Get("event"))
	case "context.apply_compaction":
		k.out.emitText(Summary, rec.Get("summary").Str)
	case "llm.request":
		k.out.set(Model, rec.Get("model").Str)
	case "goal.create":
		k.out.emitRemark(Goal, rec.Get("objective").Str)
	case "turn.ended":
		k.readTurnEnd(rec.Get("reason").Str, rec.Get("error"))
	}
}

func (k kimiReader) readMessage(message gjson.Result) {
	origin := message.Get("origin")
	switch content := message.Get("content"); {
	case origin.Get("name").Str == "stop_hook":
		k.out.emitNotice(ByHook, contentText(content))
	case origin.Get("inTurn").Bool():
		k.out.emitRemark(Queued, kimiTyped(origin, content))
	default:
		k.out.emitText(Request, kimiTyped(origin, content))
	}
}

// kimiTyped returns what the user typed for a message, or "" if it is the client's own.
func kimiTyped(origin, content gjson.Result) string {
	isCommand := origin.Get("trigger").Str == "user-slash"
	switch kind := origin.Get("kind").Str; {
	case isCommand && kind == "skill_activation":
		return slashCommand("skill:"+origin.Get("skillName").Str, origin.Get("skillArgs").Str)
	case isCommand && kind == "plugin_command":
		name := origin.Get("pluginId").Str + ":" + origin.Get("commandName").Str
		return slashCommand(name, origin.Get("commandArgs").Str)
	case kind != "user":
		return ""
	}

	// Each skill that the words name has a part before them.
	skills := origin.Get("skillActivations.#").Int()
	return joinTexts(content, "\n", func(part gjson.Result) string {
		if skills--; skills >= 0 {
			return ""
		}
		return part.Get("text").Str
	})
}

func (k kimiReader) readStep(event gjson.Result) {
	switch event.Get("type").Str {
	case "content.part":
		k.out.emitText(Reply, event.Get("part.text").Str)
	case "tool.call":
		k.out.startCall(event.Get("toolCallId").Str, toolEvents(event.Get("name").Str, event.Get("args")))
	case "tool.result":
		k.out.finishCall(event.Get("toolCallId").Str, kimiResult(event.Get("result")))
	}
}

func (k kimiReader) readTurnEnd(reason string, failure gjson.Result) {
	switch reason {
	case "completed":
		k.out.endTurn(Replied, "")
	case "cancelled":
		k.out.endTurn(Interrupted, "")
	default:
		k.out.failTurn(failure.Get("message").Str, failure.Get("code").String())
	}
}

func kimiResult(returned gjson.Result) result {
	output := contentText(returned.Get("output"))
	if !returned.Get("isError").Bool() {
		if strings.HasPrefix(output, "task_id: ") {
			return running(wordAfter(output, "task_id: "), output)
		}
		return exited(0, output)
	}

	if _, rest, ok := strings.Cut(output, "was not run because the user rejected the approval request."); ok {
		return refusedByUser(strings.TrimPrefix(rest, " Reason: "))
	}
	before, code := cutLast(output, "Command failed with exit code: ")
	if r, ok := exitedAfter(code, "", strings.TrimSpace(before)); ok && code != output {
		return r
	}
	return result{outcome: Failed, output: output}
}
