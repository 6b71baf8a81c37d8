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

// manual says of each skill whether only a person may invoke it.
var manual = map[string]bool{"dbk-handoff": false, "dbk-pickup": false, "dbk-list": true, "dbk-search": true}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func eachSkill(t *testing.T, test func(t *testing.T, name string)) {
	found, _ := filepath.Glob("*/SKILL.md")
	if len(found) != len(manual) {
		t.Fatalf("the skills are %v, but the tests know %v", found, manual)
	}
	for name := range manual {
		t.Run(name, func(t *testing.T) { test(t, name) })
	}
}

func TestSkillsFollowTheAgentSkillsSpec(t *testing.T) {
	eachSkill(t, func(t *testing.T, name string) {
		parts := strings.SplitN(read(t, name, "SKILL.md"), "---\n", 3)
		if len(parts) != 3 || parts[0] != "" {
			t.Fatal("SKILL.md does not start with frontmatter")
		}
		var front struct {
			Name, Description, License string
			Manual                     bool `yaml:"disable-model-invocation"`
		}
		decoder := yaml.NewDecoder(strings.NewReader(parts[1]))
		decoder.KnownFields(true)
		if err := decoder.Decode(&front); err != nil {
			t.Fatal(err)
		}
		if front.Name != name || len(name) > 64 || !regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`).MatchString(name) {
			t.Errorf("the name %q is malformed or not the folder's", front.Name)
		}
		if n := utf8.RuneCountInString(front.Description); n == 0 || n > 1024 {
			t.Errorf("the description has %d characters", n)
		}
		if !strings.Contains(front.Description, "Not for") || !strings.ContainsFunc(front.Description, func(r rune) bool { return unicode.Is(unicode.Han, r) }) {
			t.Error("the description must trigger in Chinese too, and say when not to")
		}
		if len(parts[2]) > 5000 {
			t.Errorf("the body has %d bytes; move what is seldom needed into references/", len(parts[2]))
		}
		policy, _ := os.ReadFile(filepath.Join(name, "agents", "openai.yaml"))
		if hidden := strings.Contains(string(policy), "allow_implicit_invocation: false"); front.Manual != manual[name] || hidden != manual[name] {
			t.Errorf("by hand only: %v in SKILL.md and %v in openai.yaml, want %v", front.Manual, hidden, manual[name])
		}
	})
}

func TestLinksResolveAndReachEveryReference(t *testing.T) {
	eachSkill(t, func(t *testing.T, name string) {
		linked := map[string]bool{}
		for _, link := range regexp.MustCompile(`\]\(([^)]+)\)`).FindAllStringSubmatch(read(t, name, "SKILL.md"), -1) {
			if !filepath.IsLocal(link[1]) {
				t.Errorf("%s leaves the skill's folder", link[1])
			}
			read(t, name, link[1])
			linked[filepath.Join(name, link[1])] = true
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
	eachSkill(t, func(t *testing.T, name string) {
		var queries []struct {
			Query   string `json:"query"`
			Trigger bool   `json:"should_trigger"`
		}
		if err := json.Unmarshal([]byte(read(t, name, "evals", "triggers.json")), &queries); err != nil {
			t.Fatal(err)
		}
		counts := map[bool]int{}
		for _, q := range queries {
			counts[q.Trigger]++
			if manual[name] && q.Trigger != strings.Contains(q.Query, name) {
				t.Errorf("%q: this skill runs exactly when it is named", q.Query)
			}
		}
		if counts[true] < 4 || counts[false] < 4 {
			t.Errorf("too few queries: %v", counts)
		}
	})
}

// example returns the first Markdown code block of a file.
func example(t *testing.T, path string) string {
	t.Helper()
	_, rest, _ := strings.Cut(read(t, path), "```markdown\n")
	block, _, ok := strings.Cut(rest, "```")
	if !ok {
		t.Fatalf("%s has no example", path)
	}
	return block
}

func TestTheFallbackExampleIsAValidSnapshot(t *testing.T) {
	s, err := protocol.Parse([]byte(example(t, "dbk-handoff/references/without-the-tool.md")))
	if err != nil {
		t.Fatal(err)
	}
	if findings := protocol.Validate(s, s.Meta.Snapshot); len(findings) > 0 || s.Meta.Git.Revision() == "" {
		t.Errorf("findings %v, git %+v", findings, s.Meta.Git)
	}
}

func TestTheSkillShowsTheToolsOwnTemplate(t *testing.T) {
	if got, want := example(t, "dbk-handoff/SKILL.md"), protocol.Template(protocol.English, ""); got != want {
		t.Errorf("the skill shows\n%s\nbut the template is\n%s", got, want)
	}
}
