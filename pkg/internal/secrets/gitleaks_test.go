package secrets

import (
	"regexp/syntax"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"
)

// TestEveryRuleCanBeUsed guards against a version of gitleaks whose configuration has another form.
func TestEveryRuleCanBeUsed(t *testing.T) {
	if len(rules()) < 200 {
		t.Errorf("there are only %d rules", len(rules()))
	}
	for _, r := range rules() {
		if r.Path == nil && (r.Regex == nil || len(r.Keywords) == 0) {
			t.Errorf("%s is never applied", r.ID)
		}
		if keywords := strings.Join(r.Keywords, " "); keywords != strings.ToLower(keywords) {
			t.Errorf("%s has a keyword that is not in lower case", r.ID)
		}
		if slices.ContainsFunc(r.Keywords, func(keyword string) bool { return len(keyword) < 2 }) {
			t.Errorf("%s has a keyword that is too short for the index", r.ID)
		}
		if r.isForFile("") || r.allows("", "") || (r.Regex != nil && len(r.find("")) > 0) {
			t.Errorf("%s matches the empty text", r.ID)
		}
	}
}

// example returns a random text that a pattern matches. It fills classes with letters and digits where
// it can, and repeats a part as often as its least count or, if that is larger, 24 times.
func (g generator) example(re *syntax.Regexp) string {
	const usualLength = 24
	var text strings.Builder
	switch re.Op {
	case syntax.OpLiteral:
		return string(re.Rune)
	case syntax.OpAnyCharNotNL:
		return "."
	case syntax.OpCharClass:
		return g.of(alphabetOf(re.Rune), 1)
	case syntax.OpAlternate:
		return g.example(re.Sub[0])
	case syntax.OpCapture, syntax.OpConcat, syntax.OpQuest:
		for _, part := range re.Sub {
			text.WriteString(g.example(part))
		}
	case syntax.OpPlus, syntax.OpStar, syntax.OpRepeat:
		count := max(re.Min, usualLength)
		if re.Op == syntax.OpRepeat && re.Max >= 0 {
			count = min(count, re.Max)
		}
		for range count {
			text.WriteString(g.example(re.Sub[0]))
		}
	}
	return text.String()
}

// alphabetOf returns the letters and digits in a class, or else its first character.
func alphabetOf(ranges []rune) string {
	var alphabet []rune
	for _, c := range alnum {
		for pair := range slices.Chunk(ranges, 2) {
			if pair[0] <= c && c <= pair[1] {
				alphabet = append(alphabet, c)
			}
		}
	}
	if len(alphabet) == 0 {
		return string(ranges[0])
	}
	return string(alphabet)
}

// TestEveryVendorsSecretIsRedacted makes secrets from each rule's own pattern. One that needs the vendor's name
// is assigned to a variable of that name, and any other stands in a sentence.
func TestEveryVendorsSecretIsRedacted(t *testing.T) {
	const (
		tries = 20
		// gap and operator are the parts of a pattern between the vendor's name and the secret.
		gap      = `(?:[ \t\w.-]{0,20})[\s'"]{0,3}`
		operator = `(?:=|>|:{1,3}=|\|\||:|=>|\?=|,)[\x60'"\s=]{0,5}`
	)
	fill := strings.NewReplacer(startOfName, "", gap, "_TOKEN", operator, "=", endOfSecret, "")

	var file struct {
		Rules []struct {
			ID, Regex, Path string
			Keywords        []string
		}
	}
	if err := toml.Unmarshal([]byte(config.DefaultConfig), &file); err != nil {
		t.Fatal(err)
	}

	g := newGenerator()
	var missedInAll, total int
	for _, source := range file.Rules {
		if source.Path != "" || slices.Contains(replacedRules, source.ID) {
			continue
		}
		pattern, err := syntax.Parse(fill.Replace(source.Regex), syntax.Perl)
		if err != nil {
			t.Fatal(err)
		}

		missed := 0
		for range tries {
			sentence := "With " + source.Keywords[0] + " we use (" + g.example(pattern) + "), today."
			if matches := Find(sentence); len(matches) != 1 || matches[0].End-matches[0].Start < minVendorSecret {
				missed++
			}
		}
		// A short secret may look like a word by chance.
		if missed > tries/4 {
			t.Errorf("%s: %d of %d were missed", source.ID, missed, tries)
		}
		missedInAll += missed
		total += tries
	}
	t.Logf("%d of %d were missed", missedInAll, total)
	if missedInAll > total/100 {
		t.Error("that is more than one in a hundred")
	}
}
