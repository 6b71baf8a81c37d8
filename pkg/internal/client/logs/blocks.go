package logs

import (
	"iter"

	"github.com/tidwall/gjson"
)

// This file reads messages that are lists of blocks, as in Anthropic's API.

func blocksOfType(content gjson.Result, kind string) iter.Seq[gjson.Result] {
	return func(yield func(gjson.Result) bool) {
		for block := range elements(content) {
			if block.Get("type").Str == kind && !yield(block) {
				return
			}
		}
	}
}

// readAgentBlocks emits the words of the agent's message, and starts its calls with the events that eventsOf gives.
func (s *stream) readAgentBlocks(content gjson.Result, eventsOf func(name string, input gjson.Result) []Event) {
	s.emitReply(contentText(content), content.Get(`#(type=="tool_use")`).Exists())
	for call := range blocksOfType(content, "tool_use") {
		s.startCall(call.Get("id").Str, eventsOf(call.Get("name").Str, call.Get("input")))
	}
}
