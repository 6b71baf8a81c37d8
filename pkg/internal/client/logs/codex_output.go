package logs

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

// This file reads the scripts that Codex's models write, and the forms that a tool's output has had.

// codexExitMarkers precede the exit code in a tool's output that is plain text.
var codexExitMarkers = []string{"Process exited with code ", "Exit code: "}

// codexPatchFailures start the output of a patch that was not applied.
var codexPatchFailures = []string{"apply_patch verification failed", "patch rejected", "Command blocked by "}

// codexScriptEvents finds the commands in the JavaScript given to the exec tool, for when
// they leave no item. As they share one output, they become the lines of one Command.
func codexScriptEvents(script string) []Event {
	calls := strings.Split(script, "exec_command(")[1:]
	var lines []string
	var dir string
	for _, arguments := range calls[:min(len(calls), maxItems)] {
		if line := scriptArgument(arguments, "cmd").Str; line != "" {
			lines = append(lines, line)
			dir = cmp.Or(dir, scriptArgument(arguments, "workdir").Str)
		}
	}
	if len(lines) > 0 {
		return []Event{{Kind: Command, Text: strings.Join(lines, "\n"), Dir: dir}}
	}

	if _, arguments, polls := strings.Cut(script, "write_stdin("); polls {
		job := scriptArgument(arguments, "session_id").String()
		return []Event{{Kind: Call, Text: "write_stdin", polls: strings.Clone(job)}}
	}
	return nil
}

// codexScriptEdits finds the files of the patches in such JavaScript, where they stand in strings.
func codexScriptEdits(script string) []Event {
	if !strings.Contains(script, "apply_patch(") {
		return nil
	}
	return patchEvents(strings.NewReplacer(`\\`, `\`, `\n`, "\n").Replace(script))
}

// scriptArgument returns the value after the first key in JavaScript, where the key may be
// quoted. A string in other quotes than JSON's is read up to the next of them.
func scriptArgument(script, key string) gjson.Result {
	_, afterKey, _ := strings.Cut(script, key)
	value := strings.TrimLeft(strings.TrimLeft(afterKey, `"'`), ": \n")
	for _, quote := range []string{"'", "`"} {
		if rest, ok := strings.CutPrefix(value, quote); ok {
			text, _, _ := strings.Cut(rest, quote)
			return gjson.Result{Type: gjson.String, Str: text}
		}
	}
	return gjson.Parse(value)
}

// codexResult reads a JSON object, or a header in plain text that is followed by such
// an object or by the output itself.
func codexResult(call []Event, output string) result {
	header, body, hasHeader := strings.Cut(output, "\nOutput:\n")
	if !hasHeader {
		body = output
	}
	if r, ok := codexJSONResult(body); ok {
		return r
	}

	for _, marker := range codexExitMarkers {
		if r, ok := exitedAfter(header, marker, body); ok && hasHeader {
			return r
		}
	}
	if job := wordAfter(header, "Process running with session ID "); job != "" && hasHeader {
		return running(job, body)
	}
	return codexFailure(call[len(call)-1], strings.TrimSpace(body))
}

// codexFailure reads an output that says nothing of how a process ended.
func codexFailure(call Event, output string) result {
	_, failure := cutLast(output, "Script error:\n")
	firstLine, _, _ := strings.Cut(failure, "\n")
	isRejected := strings.HasPrefix(firstLine, "exec_command failed") && strings.Contains(firstLine, "Rejected(")
	switch {
	case isRejected && strings.Contains(firstLine, "rejected by user"):
		return result{outcome: Refused, output: "rejected by user"}
	case isRejected:
		return result{outcome: Refused, output: output}
	case call.Kind == Edit && hasAnyPrefix(failure, codexPatchFailures),
		strings.HasPrefix(output, "apply_patch verification failed"):
		return result{outcome: Failed, output: failure}
	case call.polls != "" && strings.Contains(firstLine, "stdin is closed"):
		return running(call.polls, "")
	}
	return result{output: output}
}

// codexJSONResult reports false unless text is one object, with an exit code or a session.
func codexJSONResult(text string) (result, bool) {
	if !strings.HasPrefix(strings.TrimSpace(text), "{") || !gjson.Valid(text) {
		return result{}, false
	}

	data := gjson.Parse(text)
	output := data.Get("output")
	if code := firstField(data, "exit_code", "metadata.exit_code"); code.Type == gjson.Number {
		return exited(int(code.Int()), output.Str), true
	}
	job := data.Get("session_id")
	return running(job.Raw, output.Str), job.Type == gjson.Number && output.Exists()
}
