package protocol

import (
	"cmp"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/handoff/handoff/protocol/internal/lexical"
)

const (
	// stampLayout is the time at the start of an id.
	stampLayout = "060102-1504"
	// maxNameBytes is what file systems allow a name.
	maxNameBytes = 255
	// maxTaskBytes leaves room in a name for the time, a counter and an ending.
	maxTaskBytes = 200
)

// TaskName turns any text into a task: lower-case words of any script, joined
// by "-", cut to [MaxTaskLength] characters, between words where possible. It
// returns "" if the text has no letter or digit.
func TaskName(text string) string {
	text = strings.NewReplacer("'", "", "’", "").Replace(text)
	words := strings.FieldsFunc(norm.NFC.String(strings.ToLower(text)), func(r rune) bool {
		return !lexical.IsWordRune(r) && !isLetterMark(r)
	})
	var name []rune
	for _, word := range words {
		if word = strings.TrimLeftFunc(word, isLetterMark); word != "" && len(name) <= MaxTaskLength {
			name = append(name, []rune("-"+word)...)
		}
	}
	if len(name) == 0 {
		return ""
	}
	return cutTask(name[1:])
}

func cutTask(name []rune) string {
	end := min(len(name), MaxTaskLength)
	for len(string(name[:end])) > maxTaskBytes {
		end--
	}
	for i := end; end < len(name) && i > end/2; i-- {
		if name[i] == '-' {
			return string(name[:i])
		}
	}
	return string(name[:end])
}

// isLetterMark reports whether r is a vowel sign or an accent, as opposed to
// the marks that style an emoji.
func isLetterMark(r rune) bool {
	return unicode.In(r, unicode.Mn, unicode.Mc) && !unicode.Is(unicode.Variation_Selector, r)
}

// FileName returns <YYMMDD>-<HHMM>-<task>.md, in created's own time zone. The
// task goes through [TaskName], and is "handoff" if nothing is left. From 2
// on, n is appended, to tell apart snapshots of the same minute and task.
func FileName(created time.Time, task string, n int) string {
	name := created.Format(stampLayout) + "-" + cmp.Or(TaskName(task), "handoff")
	if n > 1 {
		name += "-" + strconv.Itoa(n)
	}
	return name + ".md"
}

// ValidID reports whether id has the form <YYMMDD>-<HHMM>-<task> and, with
// ".md", is safe as one file name on every system. The task need not be one
// that [TaskName] would give.
func ValidID(id string) bool {
	const stamp = len(stampLayout)
	if len(id) < stamp+2 || len(id)+len(".md") > maxNameBytes || id[6] != '-' || id[stamp] != '-' {
		return false
	}
	if strings.TrimFunc(id[:6]+id[7:stamp], lexical.IsDigit) != "" || !utf8.ValidString(id) {
		return false
	}
	return !strings.Contains(id, "..") && !strings.HasSuffix(id, ".") && !strings.HasSuffix(id, " ") &&
		!strings.ContainsFunc(id, func(r rune) bool { return !unicode.IsPrint(r) || strings.ContainsRune(`/\:*?"<>|`, r) })
}
