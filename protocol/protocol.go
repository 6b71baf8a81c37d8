// Package protocol reads, writes and checks handoff snapshots: Markdown files
// with YAML frontmatter that carry a coding task from one agent to the next.
// SPEC.md, beside this package, defines the format.
//
// Reading is lenient, because agents write snapshots by hand, and safe on
// untrusted input: within the limits, time and memory are linear. Writing is
// strict. The package does no I/O.
package protocol

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/handoff/handoff/protocol/internal/outline"
)

// Version is the handoff_version that this package reads and writes.
const Version = 1

// The limits of a snapshot.
const (
	MaxBytes            = 1 << 20  // the whole file
	MaxLines            = 50000    // the whole file
	MaxFrontmatterBytes = 64 << 10 // between the two --- lines
	AdvisedBytes        = 16 << 10 // a larger snapshot is valid, but costs its reader
	MaxTitleLength      = 120      // in characters
	MaxTaskLength       = 60       // in characters
)

// Where snapshots are kept.
const (
	StoreDir   = ".agent/handoff" // relative to the workspace, with forward slashes
	LatestName = "latest.md"      // in StoreDir, a copy of the newest snapshot
)

// SentWorkspace is the workspace of a snapshot's copy on a sent branch, which names no path of its sender's.
const SentWorkspace = "."

// ErrTooLarge is wrapped by the error for input past a limit, whose message
// names that limit.
var ErrTooLarge = errors.New("the snapshot is too large")

// checkBytes returns an error if a file of the given size is past [MaxBytes].
func checkBytes(size int) error {
	if size > MaxBytes {
		return fmt.Errorf("%w: the limit is 1 MiB; name files and logs instead of pasting them", ErrTooLarge)
	}
	return nil
}

// checkLines returns an error if the text of a file is past [MaxLines].
func checkLines(text string) error {
	lines := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
	if lines > MaxLines {
		return fmt.Errorf("%w: it has %d lines and the limit is 50,000 lines; "+
			"name files and logs instead of pasting them", ErrTooLarge, lines)
	}
	return nil
}

// checkFrontmatterBytes returns an error if frontmatter of the given size is past [MaxFrontmatterBytes].
func checkFrontmatterBytes(size int) error {
	if size > MaxFrontmatterBytes {
		return fmt.Errorf("%w: the limit for frontmatter is 64 KiB; move long text into the body", ErrTooLarge)
	}
	return nil
}

const (
	// stampLayout is the time at the start of an id.
	stampLayout = "060102-1504"
	// fileExtension turns an id into a file's name.
	fileExtension = ".md"
	// defaultTask stands in for a task that has no letter or digit.
	defaultTask = "handoff"
	// maxNameBytes is what file systems allow a name.
	maxNameBytes = 255
	// maxTaskBytes leaves room in a name for the time, a counter and the extension.
	maxTaskBytes = 200
)

// TaskName turns any text into a task: lower-case words of any script, joined
// by "-", cut to [MaxTaskLength] characters, between words where possible. It
// returns "" if the text has no letter or digit.
func TaskName(text string) string {
	text = strings.NewReplacer("'", "", "’", "").Replace(text)
	text = norm.NFC.String(strings.ToLower(text))
	separatesWords := func(r rune) bool { return !outline.IsWordRune(r) && !isLetterMark(r) }

	var words []string
	for word := range strings.FieldsFuncSeq(text, separatesWords) {
		if word = strings.TrimLeftFunc(word, isLetterMark); word != "" {
			words = append(words, word)
		}
	}
	return cutTask([]rune(strings.Join(words, "-")))
}

// cutTask cuts a task to MaxTaskLength characters and maxTaskBytes. It cuts at
// the last "-" if that keeps more than half, and otherwise within a word.
func cutTask(task []rune) string {
	end := min(len(task), MaxTaskLength)
	for len(string(task[:end])) > maxTaskBytes {
		end--
	}
	if end == len(task) {
		return string(task)
	}

	for i := end; i > end/2; i-- {
		if task[i] == '-' {
			return string(task[:i])
		}
	}
	return string(task[:end])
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
	name := created.Format(stampLayout) + "-" + cmp.Or(TaskName(task), defaultTask)
	if n > 1 {
		name += "-" + strconv.Itoa(n)
	}
	return name + fileExtension
}

// ValidID reports whether id has the form <YYMMDD>-<HHMM>-<task> and, with
// ".md", is safe as one file name on every system. The task need not be one
// that [TaskName] would give.
func ValidID(id string) bool {
	date, rest, _ := strings.Cut(id, "-")
	clock, task, _ := strings.Cut(rest, "-")
	hasStamp := len(date) == len("YYMMDD") && len(clock) == len("HHMM") && outline.OnlyOf(date+clock, outline.Digits)

	isText := utf8.ValidString(id) && !hasUnprintable(id)
	hasPathSyntax := strings.ContainsAny(id, `/\:*?"<>|`) || strings.Contains(id, "..")
	isCutByWindows := strings.HasSuffix(id, ".") || strings.HasSuffix(id, " ")
	fits := len(id)+len(fileExtension) <= maxNameBytes
	return hasStamp && task != "" && isText && !hasPathSyntax && !isCutByWindows && fits
}

func hasUnprintable(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
}
