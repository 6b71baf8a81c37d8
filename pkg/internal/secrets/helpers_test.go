package secrets

import (
	"encoding/base64"
	"math/rand/v2"
	"strings"
	"testing"
)

// The alphabets of fake secrets.
const (
	lower  = "abcdefghijklmnopqrstuvwxyz"
	alnum  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ" + lower + digits
	base32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
	hex    = digits + "abcdef"
)

const (
	keyBeginLine = beginKey + "RSA PRIVATE KEY-----"
	keyEndLine   = endKey + "RSA PRIVATE KEY-----"
)

// generator builds fake secrets at run time, so that none is committed.
type generator struct{ *rand.Rand }

func newGenerator() generator { return generator{rand.New(rand.NewPCG(1, 2))} }

// of returns n random characters of an alphabet.
func (g generator) of(alphabet string, n int) string {
	out := make([]byte, n)
	for i := range out {
		out[i] = alphabet[g.IntN(len(alphabet))]
	}
	return string(out)
}

// bytes returns n random bytes.
func (g generator) bytes(n int) string {
	out := make([]byte, n)
	for i := range out {
		out[i] = byte(g.Uint32())
	}
	return string(out)
}

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

type fakeToken struct{ kind, text string }

func (g generator) tokens() []fakeToken {
	return []fakeToken{
		{kind: "github-token", text: "ghp_" + g.of(alnum, 36)},
		{kind: "github-token", text: "github_pat_" + g.of(alnum, 22) + "_" + g.of(alnum, 59)},
		{kind: "gitlab-token", text: "glpat-" + g.of(alnum, 20)},
		{kind: "openai-key", text: "sk-" + g.of(alnum, 48)},
		{kind: "openai-key", text: "sk-proj-" + g.of(alnum+"-_", 400)},
		{kind: "anthropic-key", text: "sk-ant-api03-" + g.of(alnum+"-_", 95)},
		{kind: "aws-access-key", text: "AKIA" + g.of(base32, 16)},
		{kind: "google-api-key", text: "AIza" + g.of(alnum+"-_", 35)},
		{kind: "google-token", text: "ya29." + g.of(alnum, 100)},
		{kind: "slack-token", text: "xoxb-" + g.of(digits, 12) + "-" + g.of(digits, 12) + "-" + g.of(alnum, 24)},
		{kind: "stripe-key", text: "sk_live_" + g.of(alnum, 24)},
		{kind: "npm-token", text: "npm_" + g.of(alnum, 36)},
		{kind: "jwt", text: "eyJ" + g.of(alnum, 33) + ".eyJ" + g.of(alnum, 600) + "." + g.of(alnum+"-_", 43)},
	}
}

// token returns the first of [generator.tokens] that has this kind.
func (g generator) token(kind string) string {
	for _, token := range g.tokens() {
		if token.kind == kind {
			return token.text
		}
	}
	panic("no fake token of the kind " + kind)
}

// keyLines returns the lines of a private key.
func (g generator) keyLines() []string {
	return []string{keyBeginLine, g.of(alnum+"+/", 64), g.of(alnum+"+/", 64), g.of(alnum, 6) + "==", keyEndLine}
}

// checkRedacted checks that, with the secret in place of each § of context,
// exactly the secret is replaced.
func checkRedacted(t *testing.T, context, secret, kind string) {
	t.Helper()
	got, _ := Redact(strings.ReplaceAll(context, "§", secret))
	want := strings.ReplaceAll(context, "§", "[REDACTED:"+kind+"]")
	if got != want {
		t.Errorf("%q\n got %q\nwant %q", secret, got, want)
	}
	if again := Find(got); len(again) > 0 {
		t.Errorf("%q still holds %v", got, again)
	}
}
