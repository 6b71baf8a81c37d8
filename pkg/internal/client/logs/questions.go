package logs

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// maxQuestions bounds the questions of one call.
const maxQuestions = 16

// questionEvents returns an Answer for each question of a call, still without its text.
// Until then, its Job is the key that a result in JSON gives the answer under.
func questionEvents(input gjson.Result) (events []Event) {
	questions := input.Get("questions").Array()
	if input.Get("question").Exists() || input.Get("message").Exists() {
		questions = []gjson.Result{input}
	}

	for i, question := range questions[:min(len(questions), maxQuestions)] {
		events = append(events, Event{
			Kind:     Remark,
			Occasion: Answer,
			Subject:  strings.Clone(firstField(question, "question", "message").Str),
			Job:      strings.Clone(cmp.Or(question.Get("id").Str, strconv.Itoa(i))),
			question: strings.Clone(question.Raw),
		})
	}
	return events
}

// approvals start the result of a plan that the user approved. Any other may quote the user's feedback.
var approvals = []string{"User has approved", "User approved", "Plan approved"}

// userResponse completes the remark that a question or a plan has waited for. It
// reports false if the result holds none.
func userResponse(e Event, r result) (Event, bool) {
	if e.Occasion == Approval {
		return e, hasAnyPrefix(r.output, approvals) && r.outcome != Failed && e.Text != ""
	}

	answer := strings.TrimSpace(answerIn(r.output, e))
	remark := Event{Kind: Remark, Occasion: Answer, Subject: e.Subject, Text: answer, BySubagent: e.BySubagent}
	for option := range elements(gjson.Get(e.question, "options")) {
		if meaning := option.Get("description").Str; meaning != "" && option.Get("label").Str == answer {
			remark.Text = answer + ": " + meaning
		}
	}
	isAbsent := strings.HasPrefix(answer, "The user is not available") // as Copilot CLI answers by itself
	return remark, answer != "" && r.outcome != Failed && !isAbsent
}

// answerEnds follow an answer in a result of the form "QUESTION"="ANSWER".
var answerEnds = []string{`". You can now`, `" selected preview:`, `". Read the answers`}

// answerIn finds the answer to one question in the result of its call, or returns "".
func answerIn(output string, question Event) string {
	if answers := gjson.Get(output, "answers"); answers.IsObject() {
		answer := answers.Get(gjson.Escape(question.Job))
		return cmp.Or(answer.Str, joinTexts(answer.Get("answers"), ", ", gjson.Result.String))
	}
	for _, start := range []string{"User selected: ", "User responded: "} {
		if answer, ok := strings.CutPrefix(output, start); ok {
			return answer
		}
	}

	_, answer, _ := strings.Cut(output, `"`+question.Subject+`"="`)
	if upToNext, _, hasNext := strings.Cut(answer, `"="`); hasNext {
		answer, _ = cutLast(upToNext, `, "`)
	}
	for _, end := range answerEnds {
		answer, _, _ = strings.Cut(answer, end)
	}
	return strings.TrimSuffix(strings.TrimSuffix(answer, `".`), `"`)
}
