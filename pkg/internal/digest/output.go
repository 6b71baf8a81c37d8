package digest

import (
	"regexp"
	"strings"
	"sync"
)

// errorPatterns match the line of an output that explains a failure, the surest first.
var errorPatterns = sync.OnceValue(func() []*regexp.Regexp {
	const (
		errorMessage = `^(panic: |fatal( error)?: |E {2,}\S|error(\[\w+\])?: |` +
			`([\w.]+)?(Error|Exception)( \[\w+\])?: )|: (fatal )?error\b`
		fileAndLine = `^\S+\.\w+:\d+(:\d+)?: \S`
		failedTest  = `^(--- FAIL|FAIL(ED)?\b.*\S|not ok |[✗✕×●] )`
		failureWord = `(?i)\b(errors?|fail(s|ed|ures?)?|cannot|denied|not found|no such|expected|undefined)\b`
	)
	return []*regexp.Regexp{
		regexp.MustCompile(errorMessage),
		regexp.MustCompile(fileAndLine),
		regexp.MustCompile(failedTest),
		regexp.MustCompile(failureWord),
	}
})

// errorLine returns the line of a command's output that best explains a failure,
// passing over warnings. If none does, it returns the last line.
func errorLine(output string) string {
	// Only so many bytes at the start of a line are searched.
	const (
		warningReach = 200
		patternReach = 300
	)

	var lines []string
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		if line != "" && !strings.Contains(firstBytes(line, warningReach), "warning") {
			lines = append(lines, line)
		}
	}

	for _, pattern := range errorPatterns() {
		for _, line := range lines {
			if pattern.MatchString(firstBytes(line, patternReach)) {
				return line
			}
		}
	}

	output = strings.TrimSpace(output)
	return output[strings.LastIndexByte(output, '\n')+1:]
}
