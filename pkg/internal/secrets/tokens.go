package secrets

import "strings"

// format is a token that its prefix gives away.
type format struct {
	kind, prefix string
	class        func(byte) bool
	// After the prefix come at least min bytes of class and, unless it is 0,
	// at most max.
	min, max int
}

// formats holds the formats by their first letter, longer prefixes first.
var formats = [128][]format{
	'A': {
		{"aws-access-key", "AKIA", isUpperAlnum, 16, 16},
		{"aws-access-key", "ASIA", isUpperAlnum, 16, 16},
		{"google-api-key", "AIza", isURLSafe, 35, 40},
		{"age-key", "AGE-SECRET-KEY-1", isUpperAlnum, 50, 0},
	},
	'G': {{"google-token", "GOCSPX-", isURLSafe, 24, 0}},
	'S': {{"sendgrid-key", "SG.", isDotted, 66, 67}},
	'd': {{"docker-token", "dckr_pat_", isURLSafe, 24, 0}, {"digitalocean-token", "dop_v1_", isAlnum, 64, 0}},
	'g': {
		{"github-token", "ghp_", isAlnum, 30, 0},
		{"github-token", "gho_", isAlnum, 30, 0},
		{"github-token", "ghu_", isAlnum, 30, 0},
		{"github-token", "ghs_", isDotted, 30, 0},
		{"github-token", "ghr_", isAlnum, 30, 0},
		{"github-token", "github_pat_", isWord, 40, 0},
		{"gitlab-token", "glpat-", isDotted, 20, 0},
		{"gitlab-token", "gldt-", isDotted, 20, 0},
		{"gitlab-token", "glrt-", isDotted, 20, 0},
		{"gitlab-token", "glptt-", isDotted, 20, 0},
		{"gitlab-token", "glcbt-", isDotted, 20, 0},
		{"groq-key", "gsk_", isAlnum, 48, 0},
	},
	'h': {
		{"huggingface-token", "hf_", isAlnum, 34, 40},
		{"slack-webhook", "hooks.slack.com/services/", isBase64, 40, 0},
	},
	'n': {{"npm-token", "npm_", isAlnum, 36, 0}},
	'p': {{"pypi-token", "pypi-AgE", isURLSafe, 50, 0}},
	'r': {{"stripe-key", "rk_live_", isAlnum, 16, 0}, {"stripe-key", "rk_test_", isAlnum, 16, 0}},
	's': {
		{"anthropic-key", "sk-ant-", isURLSafe, 20, 0},
		{"openai-key", "sk-proj-", isURLSafe, 20, 0},
		{"openai-key", "sk-svcacct-", isURLSafe, 20, 0},
		{"openai-key", "sk-admin-", isURLSafe, 20, 0},
		{"openrouter-key", "sk-or-v1-", isAlnum, 32, 0},
		{"openai-key", "sk-", isAlnum, 20, 0},
		{"stripe-key", "sk_live_", isAlnum, 16, 0},
		{"stripe-key", "sk_test_", isAlnum, 16, 0},
	},
	'w': {{"stripe-key", "whsec_", isBase64, 24, 0}},
	'x': {
		{"slack-token", "xoxb-", isURLSafe, 20, 0},
		{"slack-token", "xoxp-", isURLSafe, 20, 0},
		{"slack-token", "xoxa-", isURLSafe, 20, 0},
		{"slack-token", "xoxe-", isURLSafe, 20, 0},
		{"slack-token", "xoxr-", isURLSafe, 20, 0},
		{"slack-token", "xoxs-", isURLSafe, 20, 0},
		{"slack-token", "xapp-", isURLSafe, 30, 0},
	},
	'y': {{"google-token", "ya29.", isDotted, 30, 0}},
}

// token matches a vendor's token or a JWT at the start of a word.
func token(text string, i int) Match {
	if len(text)-i < 20 || text[i] >= 128 {
		return Match{}
	}
	if text[i] == 'e' && strings.HasPrefix(text[i:], "eyJ") {
		return jwt(text, i)
	}
	for j := range formats[text[i]] {
		f := &formats[text[i]][j]
		if text[i+1] != f.prefix[1] || !strings.HasPrefix(text[i:], f.prefix) {
			continue
		}
		start := i + len(f.prefix)
		end := span(window(text, start), start, f.class)
		body := strings.TrimRight(text[start:end], ".")
		if len(body) < f.min || isMasked(body) || isPhrase(body) {
			continue
		}
		// Inside base64, such as an embedded image, any short prefix turns up.
		if f.max != 0 && (len(body) > f.max || end < len(text) && isAlnum(text[end])) {
			continue
		}
		end = start + len(strings.TrimRight(text[start:span(text, end, f.class)], "."))
		return Match{Kind: f.kind, Start: i, End: end}
	}
	return Match{}
}

// jwt matches three parts joined by dots, of which the first two are JSON.
func jwt(text string, i int) Match {
	// Starting only where a run does keeps the scan linear.
	if i > 0 && (text[i-1] == '-' || text[i-1] == '_') {
		return Match{}
	}
	header := span(text, i, isURLSafe)
	if header-i < 10 || !strings.HasPrefix(text[header:], ".ey") {
		return Match{}
	}
	payload := span(text, header+1, isURLSafe)
	if !strings.HasPrefix(text[payload:], ".") {
		return Match{}
	}
	end := span(text, payload+1, isURLSafe)
	if end-payload <= 10 {
		return Match{} // without its signature it opens nothing
	}
	return Match{Kind: "jwt", Start: i, End: end}
}
