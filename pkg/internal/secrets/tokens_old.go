package secrets

import "strings"

// tokenFormat is a vendor's token that its prefix gives away.
type tokenFormat struct {
	kind   string
	prefix string
	// The body after the prefix has at least minLength bytes of class, and at
	// most maxLength unless that is 0.
	class     byteClass
	minLength int
	maxLength int
}

// shortestToken is the length of the shortest token of any format, with its prefix.
const shortestToken = 20

// tokenFormats are tried in order, so the bare "sk-" comes after the longer prefixes.
var tokenFormats = []tokenFormat{
	{kind: "age-key", prefix: "AGE-SECRET-KEY-1", class: isUpperAlnum, minLength: 50},
	{kind: "anthropic-key", prefix: "sk-ant-", class: isURLSafe, minLength: 20},
	{kind: "aws-access-key", prefix: "AKIA", class: isUpperAlnum, minLength: 16, maxLength: 16},
	{kind: "aws-access-key", prefix: "ASIA", class: isUpperAlnum, minLength: 16, maxLength: 16},
	{kind: "digitalocean-token", prefix: "dop_v1_", class: isAlnum, minLength: 64},
	{kind: "docker-token", prefix: "dckr_pat_", class: isURLSafe, minLength: 24},
	{kind: "github-token", prefix: "ghp_", class: isAlnum, minLength: 30},
	{kind: "github-token", prefix: "gho_", class: isAlnum, minLength: 30},
	{kind: "github-token", prefix: "ghu_", class: isAlnum, minLength: 30},
	{kind: "github-token", prefix: "ghs_", class: isDotted, minLength: 30},
	{kind: "github-token", prefix: "ghr_", class: isAlnum, minLength: 30},
	{kind: "github-token", prefix: "github_pat_", class: isWord, minLength: 40},
	{kind: "gitlab-token", prefix: "glpat-", class: isDotted, minLength: 20},
	{kind: "gitlab-token", prefix: "gldt-", class: isDotted, minLength: 20},
	{kind: "gitlab-token", prefix: "glrt-", class: isDotted, minLength: 20},
	{kind: "gitlab-token", prefix: "glptt-", class: isDotted, minLength: 20},
	{kind: "gitlab-token", prefix: "glcbt-", class: isDotted, minLength: 20},
	{kind: "google-api-key", prefix: "AIza", class: isURLSafe, minLength: 35, maxLength: 40},
	{kind: "google-token", prefix: "GOCSPX-", class: isURLSafe, minLength: 24},
	{kind: "google-token", prefix: "ya29.", class: isDotted, minLength: 30},
	{kind: "groq-key", prefix: "gsk_", class: isAlnum, minLength: 48},
	{kind: "huggingface-token", prefix: "hf_", class: isAlnum, minLength: 34, maxLength: 40},
	{kind: "npm-token", prefix: "npm_", class: isAlnum, minLength: 36},
	{kind: "openai-key", prefix: "sk-proj-", class: isURLSafe, minLength: 20},
	{kind: "openai-key", prefix: "sk-svcacct-", class: isURLSafe, minLength: 20},
	{kind: "openai-key", prefix: "sk-admin-", class: isURLSafe, minLength: 20},
	{kind: "openrouter-key", prefix: "sk-or-v1-", class: isAlnum, minLength: 32},
	{kind: "pypi-token", prefix: "pypi-AgE", class: isURLSafe, minLength: 50},
	{kind: "sendgrid-key", prefix: "SG.", class: isDotted, minLength: 66, maxLength: 67},
	{kind: "slack-token", prefix: "xoxb-", class: isURLSafe, minLength: 20},
	{kind: "slack-token", prefix: "xoxp-", class: isURLSafe, minLength: 20},
	{kind: "slack-token", prefix: "xoxa-", class: isURLSafe, minLength: 20},
	{kind: "slack-token", prefix: "xoxe-", class: isURLSafe, minLength: 20},
	{kind: "slack-token", prefix: "xoxr-", class: isURLSafe, minLength: 20},
	{kind: "slack-token", prefix: "xoxs-", class: isURLSafe, minLength: 20},
	{kind: "slack-token", prefix: "xapp-", class: isURLSafe, minLength: 30},
	{kind: "slack-webhook", prefix: "hooks.slack.com/services/", class: isBase64, minLength: 40},
	{kind: "stripe-key", prefix: "rk_live_", class: isAlnum, minLength: 16},
	{kind: "stripe-key", prefix: "rk_test_", class: isAlnum, minLength: 16},
	{kind: "stripe-key", prefix: "sk_live_", class: isAlnum, minLength: 16},
	{kind: "stripe-key", prefix: "sk_test_", class: isAlnum, minLength: 16},
	{kind: "stripe-key", prefix: "whsec_", class: isBase64, minLength: 24},
	{kind: "openai-key", prefix: "sk-", class: isAlnum, minLength: 20},
}

// matchToken matches a vendor's token or a JWT that starts at i.
func matchToken(text string, i int) Match {
	// Ordinary words end here, as no token is that short or has a space in it.
	rest := text[i:]
	if len(rest) < shortestToken || strings.Contains(rest[:shortestToken], " ") {
		return Match{}
	}
	if strings.HasPrefix(rest, jwtPrefix) {
		return matchJWT(text, i)
	}

	for _, format := range tokenFormats {
		if !strings.HasPrefix(rest, format.prefix) {
			continue
		}
		bodyStart := i + len(format.prefix)
		if format.fitsBodyAt(text, bodyStart) {
			return Match{Kind: format.kind, Start: i, End: tokenEnd(text, bodyStart, format.class)}
		}
	}
	return Match{}
}

// fitsBodyAt reports whether the text at start is the random part of such a token.
func (f tokenFormat) fitsBodyAt(text string, start int) bool {
	end := nearRunEnd(text, start, f.class)
	body := strings.TrimRight(text[start:end], ".")
	if len(body) < f.minLength || isMasked(body) || isPhrase(body) {
		return false
	}
	if f.maxLength == 0 {
		return true
	}

	// Inside base64, such as an embedded image, any short prefix turns up.
	wordGoesOn := end < len(text) && isAlnum(text[end])
	return len(body) <= f.maxLength && !wordGoesOn
}

// tokenEnd is [runEnd] less any final dots, which belong to the sentence around a token.
func tokenEnd(text string, start int, class byteClass) int {
	run := text[start:runEnd(text, start, class)]
	return start + len(strings.TrimRight(run, "."))
}

// withVendorKind gives a match the vendor's kind and the token's whole length,
// if it starts with a vendor's token.
func withVendorKind(text string, m Match) Match {
	if token := matchToken(text, m.Start); token.found() {
		m.Kind = token.Kind
		m.End = max(m.End, token.End)
	}
	return m
}

const (
	// jwtPrefix is how a JSON object starts in base64.
	jwtPrefix = "eyJ"
	// minJWTPart is the shortest header or signature that is believed.
	minJWTPart = 10
)

// matchJWT matches header.payload.signature, of which the first two are JSON.
// Without its signature a JWT opens nothing, so it is no secret.
func matchJWT(text string, start int) Match {
	// Starting only where a run does keeps the scan linear.
	if hasAnySuffix(text[:start], "-", "_") {
		return Match{}
	}

	headerEnd := runEnd(text, start, isURLSafe)
	if headerEnd-start < minJWTPart || !strings.HasPrefix(text[headerEnd:], ".ey") {
		return Match{}
	}

	payloadEnd := runEnd(text, headerEnd+1, isURLSafe)
	if !strings.HasPrefix(text[payloadEnd:], ".") {
		return Match{}
	}

	signatureStart := payloadEnd + 1
	end := runEnd(text, signatureStart, isURLSafe)
	if end-signatureStart < minJWTPart {
		return Match{}
	}
	return Match{Kind: "jwt", Start: start, End: end}
}
