package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// obj is a JSON object on a model's wire.
type obj = map[string]any

// step is one reply of the scripted model. One without a call ends the turn.
type step struct {
	say    string // text for the user
	tool   string // the tool to call
	input  obj    // its arguments
	script string // for Codex, in place of tool: JavaScript for its exec tool
	limit  bool   // answer with HTTP 429, now and to every retry
	tokens int    // the size of the context to report
}

func say(text string) step             { return step{say: text} }
func call(tool string, input obj) step { return step{tool: tool, input: input} }
func script(js string) step            { return step{script: js} }
func limit() step                      { return step{limit: true} }

// sideReply answers requests that offer no tools: titles and summaries.
const sideReply = "Summary from the scripted model."

// model is a scripted model that speaks the Anthropic, Codex and Gemini wires.
type model struct {
	url string

	mu       sync.Mutex
	steps    []step
	requests []string
	serial   int
}

func newModel(t *testing.T) *model {
	m := &model{}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

// play replaces the script and forgets the requests so far.
func (m *model) play(steps ...step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.steps, m.requests = steps, nil
}

// heard returns the bodies of the requests that advanced the script.
func (m *model) heard() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.requests
}

func (m *model) next(body string) (step, string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.serial++
	id := fmt.Sprintf("%04d", m.serial)
	if gjson.Get(body, "tools.#").Int() == 0 && gjson.Get(body, `input.#(type=="additional_tools").tools.#`).Int() == 0 {
		return say(sideReply), id
	}
	m.requests = append(m.requests, body)
	if len(m.steps) == 0 {
		return say("The script has ended."), id
	}
	s := m.steps[0]
	if !s.limit {
		m.steps = m.steps[1:]
	}
	return s, id
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var wire func(http.ResponseWriter, step, string, string)
	switch path := r.URL.Path; {
	case r.Method != http.MethodPost:
	case strings.HasSuffix(path, "/messages"):
		wire = anthropicWire
	case strings.HasSuffix(path, "/responses"):
		wire = codexWire
	case strings.HasSuffix(path, ":streamGenerateContent"):
		wire = geminiWire
	}
	body, err := io.ReadAll(r.Body)
	if wire == nil || err != nil {
		http.NotFound(w, r)
		return
	}
	s, id := m.next(string(body))
	s.tokens = cmp.Or(s.tokens, 100)
	wire(w, s, id, gjson.GetBytes(body, "model").Str)
}

func toJSON(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(data)
}

func tooMany(w http.ResponseWriter, body obj) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Should-Retry", "false")
	w.WriteHeader(http.StatusTooManyRequests)
	fmt.Fprint(w, toJSON(body))
}

func emit(w http.ResponseWriter, kind string, data obj) {
	w.Header().Set("Content-Type", "text/event-stream")
	data["type"] = kind
	fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, toJSON(data))
}

func anthropicWire(w http.ResponseWriter, s step, id, name string) {
	if s.limit {
		tooMany(w, obj{"type": "error", "error": obj{"type": "rate_limit_error", "message": "scripted rate limit"}})
		return
	}
	usage := obj{"input_tokens": s.tokens, "output_tokens": 10}
	emit(w, "message_start", obj{"message": obj{
		"id": "msg_" + id, "type": "message", "role": "assistant", "model": name, "content": []obj{}, "usage": usage,
	}})
	index, reason := 0, "end_turn"
	block := func(start, delta obj) {
		emit(w, "content_block_start", obj{"index": index, "content_block": start})
		emit(w, "content_block_delta", obj{"index": index, "delta": delta})
		emit(w, "content_block_stop", obj{"index": index})
		index++
	}
	if s.say != "" {
		block(obj{"type": "text", "text": ""}, obj{"type": "text_delta", "text": s.say})
	}
	if s.tool != "" {
		reason = "tool_use"
		block(obj{"type": "tool_use", "id": "toolu_" + id, "name": s.tool, "input": obj{}},
			obj{"type": "input_json_delta", "partial_json": toJSON(s.input)})
	}
	emit(w, "message_delta", obj{"delta": obj{"stop_reason": reason}, "usage": usage})
	emit(w, "message_stop", obj{})
}

func codexWire(w http.ResponseWriter, s step, id, _ string) {
	if s.limit {
		tooMany(w, obj{"error": obj{"type": "usage_limit_reached", "message": "scripted usage limit", "plan_type": "plus", "resets_at": 1900000000}})
		return
	}
	item := func(item obj) { emit(w, "response.output_item.done", obj{"item": item}) }
	emit(w, "response.created", obj{"response": obj{"id": "resp_" + id}})
	if s.say != "" {
		item(obj{"type": "message", "id": "msg_" + id, "role": "assistant", "content": []obj{{"type": "output_text", "text": s.say}}})
	}
	if s.script != "" {
		item(obj{"type": "custom_tool_call", "call_id": "call_" + id, "name": "exec", "input": s.script})
	}
	if s.tool != "" {
		item(obj{"type": "function_call", "call_id": "call_" + id, "name": s.tool, "arguments": toJSON(s.input)})
	}
	emit(w, "response.completed", obj{"response": obj{
		"id": "resp_" + id, "usage": obj{"input_tokens": s.tokens, "output_tokens": 10, "total_tokens": s.tokens + 10},
	}})
}

func geminiWire(w http.ResponseWriter, s step, _, _ string) {
	if s.limit {
		// A daily quota is the one refusal that the client does not retry for minutes.
		tooMany(w, obj{"error": obj{"code": 429, "status": "RESOURCE_EXHAUSTED", "message": "scripted quota limit", "details": []obj{{
			"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": []obj{{"quotaId": "RequestsPerDay"}},
		}}}})
		return
	}
	var parts []obj
	if s.say != "" {
		parts = append(parts, obj{"text": s.say})
	}
	if s.tool != "" {
		parts = append(parts, obj{"functionCall": obj{"name": s.tool, "args": s.input}})
	}
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "data: %s\n\n", toJSON(obj{
		"candidates":    []obj{{"content": obj{"role": "model", "parts": parts}, "finishReason": "STOP"}},
		"usageMetadata": obj{"promptTokenCount": s.tokens, "candidatesTokenCount": 10, "totalTokenCount": s.tokens + 10},
	}))
}
