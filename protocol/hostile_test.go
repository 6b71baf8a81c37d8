package protocol_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/handoff/handoff/protocol"
)

// hostile returns snapshots of at most size bytes that are built to be slow or
// to take memory. The last section of each body is Verification.
func hostile(size int) map[string][]byte {
	fill := func(unit string, size int) string {
		count := size / len(unit)
		if lines := strings.Count(unit, "\n"); lines > 0 {
			count = min(count, (size/21-20)/lines)
		}
		return strings.Repeat(unit, count)
	}
	size -= 200
	files := map[string][]byte{}
	for name, body := range map[string]string{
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
		"columns":       "## Constraints\n" + strings.Repeat("|never", 64) + "\n|-|\n" + fill(strings.Repeat("|a", 64)+"\n", size-400),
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
	} {
		files[name] = []byte("---\nhandoff_version: 1\n---\n" + body + "\n\n## Verification\n")
	}
	size = min(size, protocol.MaxFrontmatterBytes-100)
	bomb := "a0: &a0 [x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
	}
	for name, front := range map[string]string{
		"yaml-duplicates": strings.Repeat("a: 1\n", size/5),
		"yaml-invalid":    strings.Repeat("a: [\n", size/5),
		"yaml-aliases":    bomb,
		"yaml-depth":      "a: " + strings.Repeat("[", 9000) + strings.Repeat("]", 9000) + "\n",
		"yaml-braces":     "git: {" + strings.Repeat("a,", size/2) + "}\n",
		"yaml-git-lines":  "git:\n" + strings.Repeat(" a: [\n", size/6),
	} {
		files[name] = []byte("---\nhandoff_version: 1\nsnapshot: a\n" + front + "---\n## Verification\n")
	}
	return files
}

func readWhole(t testing.TB, data []byte) *protocol.Outline {
	s := parse(t, data)
	protocol.Validate(s, "")
	return protocol.ParseOutline(s.Body)
}

// Quadratic memory would show at this size; BenchmarkHostile shows the time.
func TestHostileFilesStaySmallAndReadable(t *testing.T) {
	for name, data := range hostile(32 << 10) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		names := readWhole(t, data).Names()
		runtime.ReadMemStats(&after)
		if used := (after.TotalAlloc - before.TotalAlloc) >> 20; used > 64 {
			t.Errorf("%s: %d bytes took %d MiB", name, len(data), used)
		}
		if len(names) == 0 || names[len(names)-1] != protocol.SectionVerification {
			t.Errorf("%s: the section after it was lost: %v", name, names)
		}
	}
}

func BenchmarkHostile(b *testing.B) {
	for _, size := range []int{protocol.MaxBytes / 4, protocol.MaxBytes} {
		for name, data := range hostile(size) {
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
	body := string(read(b, "../testdata/example-body.md"))
	body = (body + body + body)[:3000]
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
