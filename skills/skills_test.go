package skills_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/handoff/handoff/protocol"
)

// The limits of the Agent Skills specification, and our own for the body.
const (
	maxNameLength        = 64
	maxDescriptionLength = 1024
	maxBodySize          = 5000
)

// manualOnly says of each skill whether only a person may invoke it.
var manualOnly = map[string]bool{"dbk-handoff": false, "dbk-pickup": false, "dbk-list": true, "dbk-search": true}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// forEachSkill runs a subtest for each skill. It fails if [manualOnly] lacks one.
func forEachSkill(t *testing.T, test func(t *testing.T, name string)) {
	found, _ := filepath.Glob("*/SKILL.md")
	if len(found) != len(manualOnly) {
		t.Fatalf("the skills are %v, but the tests know %v", found, manualOnly)
	}
	for name := range manualOnly {
		t.Run(name, func(t *testing.T) { test(t, name) })
	}
}

// frontmatter has all the keys that the top of a SKILL.md may have.
type frontmatter struct {
	Name        string
	Description string
	License     string
}

// readSkill returns the two parts of a skill's SKILL.md. It fails for an unknown key.
func readSkill(t *testing.T, name string) (front frontmatter, body string) {
	t.Helper()
	const fence = "---\n"
	rest, opened := strings.CutPrefix(read(t, name, "SKILL.md"), fence)
	header, body, closed := strings.Cut(rest, fence)
	if !opened || !closed {
		t.Fatal("SKILL.md does not start with frontmatter")
	}

	decoder := yaml.NewDecoder(strings.NewReader(header))
	decoder.KnownFields(true)
	if err := decoder.Decode(&front); err != nil {
		t.Fatal(err)
	}
	return front, body
}

func TestSkillsFollowTheAgentSkillsSpec(t *testing.T) {
	kebabCase := regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)
	forEachSkill(t, func(t *testing.T, name string) {
		front, body := readSkill(t, name)
		if front.Name != name || len(name) > maxNameLength || !kebabCase.MatchString(name) {
			t.Errorf("the name %q is malformed or not the folder's", front.Name)
		}

		if n := utf8.RuneCountInString(front.Description); n == 0 || n > maxDescriptionLength {
			t.Errorf("the description has %d characters", n)
		}
		hasChinese := strings.ContainsFunc(front.Description, func(r rune) bool { return unicode.Is(unicode.Han, r) })
		if !hasChinese || !strings.Contains(front.Description, "Not for") {
			t.Error("the description must trigger in Chinese too, and say when not to")
		}

		if len(body) > maxBodySize {
			t.Errorf("the body has %d bytes; move what is seldom needed into references/", len(body))
		}
	})
}

// Codex reads from a file of its own what other clients read from the frontmatter.
func TestBothFilesSayWhoMayInvokeASkill(t *testing.T) {
	forEachSkill(t, func(t *testing.T, name string) {
		front, _ := readSkill(t, name)
		policy, _ := os.ReadFile(filepath.Join(name, "agents", "openai.yaml"))
		inPolicy := strings.Contains(string(policy), "allow_implicit_invocation: false")

		want := manualOnly[name]
		if inText := strings.Contains(front.Description, "Use only when"); inText != want || inPolicy != want {
			t.Errorf("by hand only: %v in SKILL.md and %v in openai.yaml, want %v", inText, inPolicy, want)
		}
	})
}

func TestLinksResolveAndReachEveryReference(t *testing.T) {
	markdownLink := regexp.MustCompile(`\]\(([^)]+)\)`)
	forEachSkill(t, func(t *testing.T, name string) {
		linked := map[string]bool{}
		for _, match := range markdownLink.FindAllStringSubmatch(read(t, name, "SKILL.md"), -1) {
			target := match[1]
			if !filepath.IsLocal(target) {
				t.Errorf("%s leaves the skill's folder", target)
			}
			read(t, name, target) // It fails the test if there is no such file.
			linked[filepath.Join(name, target)] = true
		}

		references, _ := filepath.Glob(filepath.Join(name, "references", "*"))
		for _, path := range references {
			if !linked[path] {
				t.Errorf("nothing links to %s", path)
			}
		}
	})
}

func TestTriggerQueriesCoverBothOutcomes(t *testing.T) {
	const minOfEach = 4
	forEachSkill(t, func(t *testing.T, name string) {
		var queries []struct {
			Query         string `json:"query"`
			ShouldTrigger bool   `json:"should_trigger"`
		}
		if err := json.Unmarshal([]byte(read(t, name, "evals", "triggers.json")), &queries); err != nil {
			t.Fatal(err)
		}

		triggering := 0
		for _, q := range queries {
			if q.ShouldTrigger {
				triggering++
			}
			namesSkill := strings.Contains(q.Query, name)
			if manualOnly[name] && q.ShouldTrigger != namesSkill {
				t.Errorf("%q: this skill runs exactly when it is named", q.Query)
			}
		}

		others := len(queries) - triggering
		if triggering < minOfEach || others < minOfEach {
			t.Errorf("too few queries: %d that trigger and %d that do not", triggering, others)
		}
	})
}

// firstExample returns the first Markdown code block of a file.
func firstExample(t *testing.T, path string) string {
	t.Helper()
	_, rest, _ := strings.Cut(read(t, path), "```markdown\n")
	block, _, ok := strings.Cut(rest, "```")
	if !ok {
		t.Fatalf("%s has no example", path)
	}
	return block
}

func TestTheFallbackExampleIsAValidSnapshot(t *testing.T) {
	s, err := protocol.Parse([]byte(firstExample(t, "dbk-handoff/references/without-the-tool.md")))
	if err != nil {
		t.Fatal(err)
	}

	findings := protocol.Validate(s, s.Meta.Snapshot)
	if len(findings) > 0 || s.Meta.Git.Revision() == "" {
		t.Errorf("findings %v, git %+v", findings, s.Meta.Git)
	}
}

func TestTheSkillShowsTheToolsOwnTemplate(t *testing.T) {
	got := firstExample(t, "dbk-handoff/SKILL.md")
	want := protocol.Template(protocol.English, "")
	if got != want {
		t.Errorf("the skill shows\n%s\nbut the template is\n%s", got, want)
	}
}
