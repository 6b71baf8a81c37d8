package protocol_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/handoff/handoff/protocol"
)

// hostileFiles returns, by name, snapshots of at most size bytes that are built
// to be slow or to take memory. The last section of each body is Verification.
func hostileFiles(size int) map[string][]byte {
	// This leaves room for what surrounds the hostile part.
	bodySize := size - 200
	frontmatterSize := min(bodySize, protocol.MaxFrontmatterBytes-100)

	files := map[string][]byte{}
	for name, body := range hostileBodies(bodySize) {
		files[name] = []byte("---\nhandoff_version: 1\n---\n" + body + "\n\n## Verification\n")
	}
	for name, fields := range hostileFields(frontmatterSize) {
		files[name] = []byte("---\nhandoff_version: 1\nsnapshot: a\n" + fields + "---\n## Verification\n")
	}
	return files
}

// fill repeats unit for up to size bytes. It gives no more lines than that share
// of a file may have, so that the file stays within both limits.
func fill(unit string, size int) string {
	const (
		bytesPerLine = protocol.MaxBytes/protocol.MaxLines + 1
		spareLines   = 20
	)

	count := size / len(unit)
	if unitLines := strings.Count(unit, "\n"); unitLines > 0 {
		count = min(count, (size/bytesPerLine-spareLines)/unitLines)
	}
	return strings.Repeat(unit, count)
}

func hostileBodies(size int) map[string]string {
	widestHeader := strings.Repeat("|never", 64) + "\n|-|\n"
	widestRow := strings.Repeat("|a", 64) + "\n"

	return map[string]string{
		"quotes":        "## Goal\n" + fill(">", size),
		"quote-lines":   "## Goal\n" + fill(strings.Repeat(">", 18)+"a\n\n", size),
		"lists":         "## Constraints\n" + fill("- ", size) + "a",
		"list-lines":    "## Constraints\n" + fill("- - - - - - - - - a\n", size),
		"list-blanks":   "## Constraints\n" + fill("- ", 60) + "a" + fill("\n", size-60),
		"lazy-lines":    "## Constraints\n" + fill("> - ", 60) + fill("a word or two more\n", size-60),
		"sub-items":     "## Constraints\n- a\n" + fill("  - one more thing\n", size),
		"labels":        "## Decisions\n" + fill("**Dead end**:\n- a\n", size),
		"contexts":      "## Constraints\n### " + strings.Repeat("a ", 110) + "\n" + fill("- b\n", size-230),
		"long-context":  "## Constraints\n### " + fill("a", size/2) + "\n" + fill("- b\n", size/2),
		"lead-ins":      "## Constraints\n" + fill("- Do not:\n", size),
		"bare-labels":   "## Constraints\n" + fill("**Dead end**:\n\n- Dead end:\n", size),
		"interruptions": "## Constraints\n" + fill("Goal: a\nTried and failed: b\n", size),
		"columns":       "## Constraints\n" + widestHeader + fill(widestRow, size-400),
		"fences":        "## Constraints\nNot:\n" + fill("```\na\n```\n", size),
		"links":         "## Goal\n" + fill("[a](", size),
		"link-lines":    "## Key Files\n" + fill(strings.Repeat("[a](", 500)+"\n", size),
		"bracket-lines": "## Goal\n" + fill(strings.Repeat("[", 1000)+strings.Repeat("]", 1000)+"\n\n", size),
		"bracket-nests": "## Goal\n" + fill(strings.Repeat("[*a", 32)+strings.Repeat("*]", 900)+"\n\n", size),
		"star-lines":    "## Goal\n" + fill(strings.Repeat("*a **b", 330)+"\n\n", size),
		"backticks":     "## Key Files\n" + fill("- `a` ``b ```c\n", size),
		"references":    "## Goal\n" + fill("[a]: b\n", size),
		"wide-table":    "## Goal\n" + fill("|a", size/4) + "\n" + fill("|-", size/4) + "\n" + fill("|✅\n", size/2),
		"cells":         "## Key Files\na|b\n-|-\n" + fill("|a", size),
		"words":         "## Key Files\n" + fill("a.b ", size),
		"headings":      fill("# *a* b c d e f g 界\n", size),
		"sections":      fill("Goal: a\nFiles: b.c\n", size),
		"underlines":    fill("a\n=\n", size),
		"placeholders":  fill("{{fill in: a}}\n", size),
	}
}

func hostileFields(size int) map[string]string {
	// Each anchor holds three of the one before, so expanding them never ends.
	aliasBomb := "a0: &a0 [x]\n"
	for i := range 40 {
		aliasBomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
	}

	return map[string]string{
		"yaml-duplicates": strings.Repeat("a: 1\n", size/5),
		"yaml-invalid":    strings.Repeat("a: [\n", size/5),
		"yaml-aliases":    aliasBomb,
		"yaml-depth":      "a: " + strings.Repeat("[", 9000) + strings.Repeat("]", 9000) + "\n",
		"yaml-rules":      "a: |\n" + strings.Repeat(" ---\n", size/5),
		"yaml-braces":     "git: {" + strings.Repeat("a,", size/2) + "}\n",
		"yaml-git-lines":  "git:\n" + strings.Repeat(" a: [\n", size/6),
	}
}

// readWhole puts a file through everything that the package does to read one.
func readWhole(t testing.TB, data []byte) *protocol.Outline {
	s := parse(t, data)
	protocol.Validate(s, "")
	return protocol.ParseOutline(s.Body)
}

// Quadratic memory would show at this size; BenchmarkHostile shows the time.
func TestHostileFilesStaySmallAndReadable(t *testing.T) {
	const maxMiB = 64

	for name, data := range hostileFiles(32 << 10) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		sections := readWhole(t, data).Names()
		runtime.ReadMemStats(&after)

		usedMiB := (after.TotalAlloc - before.TotalAlloc) >> 20
		if usedMiB > maxMiB {
			t.Errorf("%s: %d bytes took %d MiB", name, len(data), usedMiB)
		}
		if len(sections) == 0 || sections[len(sections)-1] != protocol.SectionVerification {
			t.Errorf("%s: the section after it was lost: %v", name, sections)
		}
	}
}

func BenchmarkHostile(b *testing.B) {
	for _, size := range []int{protocol.MaxBytes / 4, protocol.MaxBytes} {
		for name, data := range hostileFiles(size) {
			b.Run(fmt.Sprintf("%dKiB/%s", size>>10, name), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					readWhole(b, data)
				}
			})
		}
	}
}

func BenchmarkOrdinary(b *testing.B) {
	body := string(readFile(b, "../testdata/example-body.md"))
	body = strings.Repeat(body, 3)[:3000]
	data := marshal(b, validMeta(), body)

	b.Run("Parse", func(b *testing.B) {
		for b.Loop() {
			parse(b, data)
		}
	})
	b.Run("ParseOutline", func(b *testing.B) {
		for b.Loop() {
			protocol.ParseOutline(body)
		}
	})
}
