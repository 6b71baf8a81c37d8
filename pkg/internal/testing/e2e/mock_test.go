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

// obj is a JSON object.
type obj = map[string]any

func toJSON(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(data)
}

// reply is one answer of the scripted model. One that calls no tool ends the turn.
type reply struct {
	text        string // words for the user
	tool        string // the tool to call
	input       obj    // its arguments
	javaScript  string // for Codex, in place of tool: a program for its exec tool
	rateLimited bool   // answer with HTTP 429, now and to every retry
	endsClient  bool   // with rateLimited: end a client that goes on asking
	inputTokens int    // the size of the context to report
	quotaUsed   int    // the percentage of the user's quota to report
}

func say(text string) reply             { return reply{text: text} }
func call(tool string, input obj) reply { return reply{tool: tool, input: input} }
func rateLimit() reply                  { return reply{rateLimited: true} }

// model is an HTTP server that answers from a script, in the APIs of Anthropic,
// Codex and Gemini.
type model struct {
	url string

	mu sync.Mutex
	// script holds the replies still to give, and received the requests that drew on it.
	script   []reply
	received []string
	// responses counts all responses, to give each an id.
	responses int
	// refusals counts the rate limits of the script. onRetries is called at [maxRefusals].
	refusals  int
	onRetries func()
}

// maxRefusals is how often a client may ask into a rate limit that ends it.
const maxRefusals = 4

// whenRetried sets what is called once a client has asked [maxRefusals] times in vain.
func (m *model) whenRetried(stop func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.refusals = 0
	m.onRetries = stop
}

func newModel(t *testing.T) *model {
	m := &model{}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

// setScript replaces the script and forgets the requests so far.
func (m *model) setScript(replies ...reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script = replies
	m.received = nil
}

// requests returns the bodies of the requests that drew on the current script.
func (m *model) requests() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.received
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	const defaultInputTokens = 100

	respond := responderFor(r.URL.Path)
	body, err := io.ReadAll(r.Body)
	if r.Method != http.MethodPost || respond == nil || err != nil {
		http.NotFound(w, r)
		return
	}

	next, id := m.nextReply(string(body))
	next.inputTokens = cmp.Or(next.inputTokens, defaultInputTokens)
	reportQuota(w.Header(), next.quotaUsed)
	respond(w, response{reply: next, id: id, modelName: gjson.GetBytes(body, "model").Str})
}

// responderFor returns the writer of the API that a URL's path belongs to, or nil.
func responderFor(path string) func(http.ResponseWriter, response) {
	switch {
	case strings.HasSuffix(path, "/messages"):
		return respondAsAnthropic
	case strings.HasSuffix(path, "/responses"):
		return respondAsCodex
	case strings.HasSuffix(path, ":streamGenerateContent"):
		return respondAsGemini
	case strings.HasSuffix(path, ":generateContent"):
		return respondAsGeminiAtOnce
	default:
		return nil
	}
}

// nextReply returns the reply to a request, and a new id for it. A request that
// offers no tools asks for a title or a summary, and does not draw on the script.
func (m *model) nextReply(request string) (next reply, id string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.responses++
	id = fmt.Sprintf("%04d", m.responses)

	if !offersTools(request) || strings.Contains(request, codexTitleRequest) {
		return say("Summary from the scripted model."), id
	}
	m.received = append(m.received, request)
	if len(m.script) == 0 {
		return say("The script has ended."), id
	}

	next = m.script[0]
	if !next.rateLimited {
		m.script = m.script[1:]
	} else if m.refusals++; next.endsClient && m.refusals == maxRefusals {
		m.onRetries()
	}
	return next, id
}

// codexTitleRequest is in a request of Codex that offers tools, and is no part of the conversation.
const codexTitleRequest = "single-line task title"

func offersTools(request string) bool {
	tools := gjson.Get(request, "tools.#").Int()
	additionalTools := gjson.Get(request, `input.#(type=="additional_tools").tools.#`).Int()
	return tools > 0 || additionalTools > 0
}
