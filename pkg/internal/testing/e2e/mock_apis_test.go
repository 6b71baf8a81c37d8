package e2e

import (
	"fmt"
	"net/http"
	"time"
)

// outputTokens is the size that every response reports for itself.
const outputTokens = 10

// response is a reply, with what the APIs wrap it in.
type response struct {
	reply
	id string
	// modelName is the model that the request asked for.
	modelName string
}

func writeRateLimit(w http.ResponseWriter, body obj) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Should-Retry", "false")
	w.WriteHeader(http.StatusTooManyRequests)
	fmt.Fprint(w, toJSON(body))
}

// reportQuota adds the headers from which Claude Code and Codex learn how much of the quota is used.
func reportQuota(header http.Header, percent int) {
	if percent == 0 {
		return
	}
	header.Set("Anthropic-Ratelimit-Unified-Status", "allowed")
	header.Set("Anthropic-Ratelimit-Unified-5h-Utilization", fmt.Sprint(float64(percent)/100))
	header.Set("Anthropic-Ratelimit-Unified-5h-Reset", fmt.Sprint(time.Now().Add(time.Hour).Unix()))
	header.Set("X-Codex-Primary-Used-Percent", fmt.Sprint(percent))
	header.Set("X-Codex-Primary-Window-Minutes", "300")
}

// writeEvent writes one server-sent event, and adds its kind to its data.
func writeEvent(w http.ResponseWriter, kind string, data obj) {
	w.Header().Set("Content-Type", "text/event-stream")
	data["type"] = kind
	fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, toJSON(data))
}

func respondAsAnthropic(w http.ResponseWriter, r response) {
	if r.rateLimited {
		writeRateLimit(w, obj{
			"type":  "error",
			"error": obj{"type": "rate_limit_error", "message": "scripted rate limit"},
		})
		return
	}

	usage := obj{"input_tokens": r.inputTokens, "output_tokens": outputTokens}
	writeEvent(w, "message_start", obj{"message": obj{
		"id":      "msg_" + r.id,
		"type":    "message",
		"role":    "assistant",
		"model":   r.modelName,
		"content": []obj{},
		"usage":   usage,
	}})

	index := 0
	writeBlock := func(start, delta obj) {
		writeEvent(w, "content_block_start", obj{"index": index, "content_block": start})
		writeEvent(w, "content_block_delta", obj{"index": index, "delta": delta})
		writeEvent(w, "content_block_stop", obj{"index": index})
		index++
	}
	stopReason := "end_turn"
	if r.text != "" {
		writeBlock(obj{"type": "text", "text": ""}, obj{"type": "text_delta", "text": r.text})
	}
	if r.tool != "" {
		stopReason = "tool_use"
		writeBlock(
			obj{"type": "tool_use", "id": "toolu_" + r.id, "name": r.tool, "input": obj{}},
			obj{"type": "input_json_delta", "partial_json": toJSON(r.input)})
	}

	writeEvent(w, "message_delta", obj{"delta": obj{"stop_reason": stopReason}, "usage": usage})
	writeEvent(w, "message_stop", obj{})
}

func respondAsCodex(w http.ResponseWriter, r response) {
	if r.rateLimited {
		writeRateLimit(w, obj{"error": obj{
			"type":      "usage_limit_reached",
			"message":   "scripted usage limit",
			"plan_type": "plus",
			"resets_at": 1900000000,
		}})
		return
	}

	writeEvent(w, "response.created", obj{"response": obj{"id": "resp_" + r.id}})

	writeItem := func(item obj) { writeEvent(w, "response.output_item.done", obj{"item": item}) }
	callID := "call_" + r.id
	if r.text != "" {
		content := []obj{{"type": "output_text", "text": r.text}}
		writeItem(obj{"type": "message", "id": "msg_" + r.id, "role": "assistant", "content": content})
	}
	if r.javaScript != "" {
		writeItem(obj{"type": "custom_tool_call", "call_id": callID, "name": "exec", "input": r.javaScript})
	}
	if r.tool != "" {
		writeItem(obj{"type": "function_call", "call_id": callID, "name": r.tool, "arguments": toJSON(r.input)})
	}

	usage := obj{
		"input_tokens":  r.inputTokens,
		"output_tokens": outputTokens,
		"total_tokens":  r.inputTokens + outputTokens,
	}
	writeEvent(w, "response.completed", obj{"response": obj{"id": "resp_" + r.id, "usage": usage}})
}

func respondAsGemini(w http.ResponseWriter, r response) {
	if r.rateLimited {
		// A daily quota is the one refusal that the client does not retry for minutes.
		dailyQuota := obj{
			"@type":      "type.googleapis.com/google.rpc.QuotaFailure",
			"violations": []obj{{"quotaId": "RequestsPerDay"}},
		}
		writeRateLimit(w, obj{"error": obj{
			"code":    http.StatusTooManyRequests,
			"status":  "RESOURCE_EXHAUSTED",
			"message": "scripted quota limit",
			"details": []obj{dailyQuota},
		}})
		return
	}

	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "data: %s\n\n", geminiAnswer(r))
}

// respondAsGeminiAtOnce answers a request that is not streamed, such as that for a summary.
func respondAsGeminiAtOnce(w http.ResponseWriter, r response) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(w, geminiAnswer(r))
}

func geminiAnswer(r response) string {
	var parts []obj
	if r.text != "" {
		parts = append(parts, obj{"text": r.text})
	}
	if r.tool != "" {
		parts = append(parts, obj{"functionCall": obj{"name": r.tool, "args": r.input}})
	}

	return toJSON(obj{
		"candidates": []obj{{"content": obj{"role": "model", "parts": parts}, "finishReason": "STOP"}},
		"usageMetadata": obj{
			"promptTokenCount":     r.inputTokens,
			"candidatesTokenCount": outputTokens,
			"totalTokenCount":      r.inputTokens + outputTokens,
		},
	})
}
