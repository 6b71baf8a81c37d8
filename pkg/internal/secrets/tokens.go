package secrets

import "strings"

// tokenFormat is a vendor's token that its prefix gives away.
type tokenFormat struct {
	kind   string
	prefix string
	// The body after the prefix has at least minLength bytes of class.
	class     byteClass
	minLength int
}

// shortestToken is the length of the shortest token of any format, with its prefix.
const shortestToken = 20

// ownFormats add to the rules of gitleaks. They are tried in order, so the bare "sk-" comes last.
var ownFormats = []tokenFormat{
	// Gitleaks lacks these.
	{kind: "docker-token", prefix: "dckr_pat_", class: isURLSafe, minLength: 24},
	{kind: "google-token", prefix: "GOCSPX-", class: isURLSafe, minLength: 24},
	{kind: "google-token", prefix: "ya29.", class: isDotted, minLength: 30},
	{kind: "groq-key", prefix: "gsk_", class: isAlnum, minLength: 48},
	{kind: "openrouter-key", prefix: "sk-or-v1-", class: isAlnum, minLength: 32},
	{kind: "stripe-key", prefix: "whsec_", class: isBase64, minLength: 24},
	// It knows only some forms of these, and not the OAuth tokens of Claude Code or the keys
	// that other providers issue for OpenAI's API.
	{kind: "anthropic-key", prefix: "sk-ant-", class: isURLSafe, minLength: 20},
	{kind: "github-token", prefix: "ghs_", class: isDotted, minLength: 30},
	{kind: "huggingface-token", prefix: "hf_", class: isAlnum, minLength: 34},
	{kind: "openai-key", prefix: "sk-proj-", class: isURLSafe, minLength: 20},
	{kind: "openai-key", prefix: "sk-svcacct-", class: isURLSafe, minLength: 20},
	{kind: "openai-key", prefix: "sk-admin-", class: isURLSafe, minLength: 20},
	{kind: "openai-key", prefix: "sk-", class: isAlnum, minLength: 20},
}

// matchToken matches a token of one of ownFormats, a JWT or an encoded private key that starts at i.
func matchToken(text string, i int) Match {
	// Ordinary words end here, as no token is that short or has a space in it.
	rest := text[i:]
	if len(rest) < shortestToken || strings.Contains(rest[:shortestToken], " ") {
		return Match{}
	}
	if strings.HasPrefix(rest, jwtPrefix) {
		return matchJWT(text, i)
	}
	if strings.HasPrefix(rest, encodedBeginKey) {
		return matchEncodedKey(text, i)
	}

	for _, format := range ownFormats {
		if !strings.HasPrefix(rest, format.prefix) {
			continue
		}
		bodyStart := i + len(format.prefix)
		body := text[bodyStart:tokenEnd(window(text, bodyStart), bodyStart, format.class)]
		if len(body) >= format.minLength && !isMasked(body) && !isPhrase(body) && !followsData(textBefore(text, i)) {
			return Match{Kind: format.kind, Start: i, End: tokenEnd(text, bodyStart, format.class)}
		}
	}
	return Match{}
}

// tokenEnd is [runEnd] less any final dots, which belong to the sentence around a token.
func tokenEnd(text string, start int, class byteClass) int {
	run := text[start:runEnd(text, start, class)]
	return start + len(strings.TrimRight(run, "."))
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
