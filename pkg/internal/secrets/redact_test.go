package secrets

import (
	"slices"
	"strings"
	"testing"
)

func TestRedactLinesKeepsADiffWhole(t *testing.T) {
	diff := "@@ -0,0 +1,5 @@\n+" + strings.Join(newGenerator().keyLines(), "\n+") + "\n"
	want := "@@ -0,0 +1,5 @@\n" + strings.Repeat("+[REDACTED:private-key]\n", 5)
	if got := RedactLines(diff); got != want {
		t.Errorf("got\n%s", got)
	}
}

func FuzzRedact(f *testing.F) {
	const maxSeedToken = 80
	g := newGenerator()
	for _, token := range g.tokens() {
		f.Add("password=" + token.text[:min(len(token.text), maxSeedToken)] + " x")
	}
	f.Add(strings.Join(g.keyLines(), "\n"))
	f.Add(`a://b:` + g.of(alnum, 9) + `@c "api_key": "` + g.of(alnum, 20) + `" Authorization: Basic ` + g.of(alnum, 12))
	f.Add("密码：" + g.of(alnum, 9) + " curl -u a:" + g.of(alnum, 9) + " --token " + g.of(alnum, 20))
	f.Fuzz(checkInvariants)
}

// A marker changes the context of its neighbours, which must not become secrets.
func TestAnyMixIsRedactedCompletely(t *testing.T) {
	g := newGenerator()
	pieces := []string{
		"password", "DB_PASSWORD", "api_key", "--token ", "Authorization", "Bearer ", "curl -u ", "x://", "密码", "|",
		"<password>", "</password>", "ENV ", "mysql -p", "Cookie: sid", "https://", "API key", ")", "=", "=", ":",
		": ", " ", "\n", `"`, `"`, "'", `\`, "@", "/", "&", ";", ".", "-", "(", "]", "$", "a", "hunter" + "2",
		"${", ":-", "}", " is ", "||", ",", "\t", "value", "name", ">", "<", ") VALUES (", "Пароль", "ü", "\n  ", "pw",
		g.of(alnum, 24), g.of(alnum, 240), keyBeginLine, keyEndLine,
		g.token("anthropic-key"), g.token("aws-access-key"), g.token("google-api-key"),
	}

	for range 20000 {
		text := ""
		for range g.IntN(14) {
			text += pieces[g.IntN(len(pieces))]
		}
		checkInvariants(t, text)
	}
}

// checkInvariants checks what must hold for any text: the matches are in order,
// no secret is left after redaction, and a diff keeps its number of lines.
func checkInvariants(t *testing.T, text string) {
	redacted, matches := Redact(text)
	previousEnd := 0
	for _, m := range matches {
		inOrder := previousEnd <= m.Start && m.Start < m.End
		if !inOrder || m.Line != 1+strings.Count(text[:m.Start], "\n") {
			t.Fatalf("bad match %v in %v", m, matches)
		}
		previousEnd = m.End
	}

	if again := Find(redacted); len(again) > 0 {
		t.Fatalf("%q became %q, which still holds %v", text, redacted, again)
	}
	if lines := RedactLines(text); strings.Count(lines, "\n") != strings.Count(text, "\n") {
		t.Fatalf("the number of lines changed in %q", lines)
	}
}

func TestAFormThatIsCutAndJoinedToAnotherIsRedactedCompletely(t *testing.T) {
	g := newGenerator()
	forms := slices.Concat(closeForms, looseForms)
	piece := func() string {
		form := strings.ReplaceAll(forms[g.IntN(len(forms))], "§", g.of(alnum, 12))
		start := g.IntN(len(form)) * g.IntN(2)
		return form[start : start+1+g.IntN(len(form)-start)]
	}
	for range 10000 {
		checkInvariants(t, piece()+piece()+piece())
	}
}
