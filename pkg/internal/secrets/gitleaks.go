package secrets

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"
)

// ruleHeader starts each rule in the configuration of gitleaks.
const ruleHeader = "[[rules]]\n"

// ruleSource is a rule as that configuration has it.
type ruleSource struct {
	ID       string
	Regex    string
	Path     string
	Keywords []string
	// SecretGroup is the group of Regex that holds the secret, if that is not the first.
	SecretGroup int
	Allowlists  []struct {
		// RegexTarget is "match" if the regexes apply to all that Regex matches, and not to the secret alone.
		RegexTarget string
		Regexes     []string
	}
}

// rule is a rule of gitleaks, ready to use.
type rule struct {
	kind     string
	keywords []string
	// pattern is nil in a rule that goes by the path alone, and path in one that applies to any text.
	pattern, path *regexp.Regexp
	secretGroup   int
	// allowedSecrets and allowedMatches recognise what pattern finds, and is no secret.
	allowedSecrets, allowedMatches []*regexp.Regexp
}

// compiledRules holds a *rule for each id that has been asked for.
var compiledRules sync.Map

// ruleOf returns the rule that has an id from the generated tables. To parse and compile all rules
// takes several times as long as a write, so it does so for this one only.
func ruleOf(id string) *rule {
	if known, ok := compiledRules.Load(id); ok {
		return known.(*rule)
	}

	start := strings.Index(config.DefaultConfig, ruleHeader+`id = "`+id+`"`)
	section, _, _ := strings.Cut(config.DefaultConfig[start+len(ruleHeader):], ruleHeader)
	compiled := compile(parseRules(ruleHeader + section)[0])
	compiledRules.Store(id, compiled)
	return compiled
}

// parseRules takes a part of the configuration, which is built into the program. A test parses each.
func parseRules(text string) []ruleSource {
	var file struct{ Rules []ruleSource }
	if err := toml.Unmarshal([]byte(text), &file); err != nil {
		panic(err)
	}
	return file.Rules
}

// Parts that many patterns share. The first changes only how much is reported, and makes them slow.
// The second misses a secret before a comma, a bracket or an @.
const (
	startOfName = `[\w.-]{0,50}?`
	endOfSecret = `(?:[\x60'"\s;]|\\[nr]|$)`
)

func compile(source ruleSource) *rule {
	r := &rule{kind: kindOfRule(source.ID), keywords: source.Keywords, secretGroup: source.SecretGroup}
	if source.Regex != "" {
		forProse := strings.NewReplacer(startOfName, "", endOfSecret, `(?:[^\w-]|$)`)
		r.pattern = regexp.MustCompile(forProse.Replace(source.Regex))
	}
	if source.Path != "" {
		r.path = regexp.MustCompile(source.Path)
	}
	for _, list := range source.Allowlists {
		for _, pattern := range list.Regexes {
			if list.RegexTarget == "match" {
				r.allowedMatches = append(r.allowedMatches, regexp.MustCompile(pattern))
			} else {
				r.allowedSecrets = append(r.allowedSecrets, regexp.MustCompile(pattern))
			}
		}
	}
	return r
}

// vendorKinds gives the kind for all rules whose ids start in one way. Any other rule's kind is its id.
var vendorKinds = []struct{ idPrefix, kind string }{
	{idPrefix: "age-", kind: "age-key"},
	{idPrefix: "anthropic-", kind: "anthropic-key"},
	{idPrefix: "aws-access-", kind: "aws-access-key"},
	{idPrefix: "digitalocean-", kind: "digitalocean-token"},
	{idPrefix: "gcp-", kind: "google-api-key"},
	{idPrefix: "github-", kind: "github-token"},
	{idPrefix: "gitlab-", kind: "gitlab-token"},
	{idPrefix: "huggingface-", kind: "huggingface-token"},
	{idPrefix: "npm-", kind: "npm-token"},
	{idPrefix: "openai-", kind: "openai-key"},
	{idPrefix: "pypi-", kind: "pypi-token"},
	{idPrefix: "sendgrid-", kind: "sendgrid-key"},
	{idPrefix: "slack-webhook-", kind: "slack-webhook"},
	{idPrefix: "slack-", kind: "slack-token"},
	{idPrefix: "stripe-", kind: "stripe-key"},
}

func kindOfRule(id string) string {
	for _, vendor := range vendorKinds {
		if strings.HasPrefix(id, vendor.idPrefix) {
			return vendor.kind
		}
	}
	return id
}

// hit is what a rule finds: a secret, and the words before it that the pattern asks for.
type hit struct {
	Match
	name string
}

// find returns the hits in text that the rule's allowlists do not excuse.
func (r *rule) find(text string) (hits []hit) {
	for _, groups := range r.pattern.FindAllStringSubmatchIndex(text, -1) {
		start, end := r.secretIn(groups)
		if matchesAny(r.allowedSecrets, text[start:end]) || matchesAny(r.allowedMatches, text[groups[0]:groups[1]]) {
			continue
		}
		hits = append(hits, hit{Match: Match{Kind: r.kind, Start: start, End: end}, name: text[groups[0]:start]})
	}
	return hits
}

// secretIn returns where the secret is in a match: in the first group from secretGroup on, or else in
// all of it. A group that is short or has a name only tells forms of the token apart.
func (r *rule) secretIn(groups []int) (start, end int) {
	for i := max(r.secretGroup, 1); i <= r.pattern.NumSubexp(); i++ {
		start, end = groups[2*i], groups[2*i+1]
		if end-start >= minKeyLength && r.pattern.SubexpNames()[i] == "" {
			return start, end
		}
	}
	return groups[0], groups[1]
}

func matchesAny(patterns []*regexp.Regexp, text string) bool {
	return slices.ContainsFunc(patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(text) })
}
