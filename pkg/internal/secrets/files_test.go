package secrets

import (
	"crypto/ed25519"
	"crypto/x509"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestWhatIsASecretOnlyInSomeFiles(t *testing.T) {
	word := "open" + "sesame"
	for name, text := range map[string]string{
		"home/.netrc":      "default\n\tpassword " + word + "\n",
		"_netrc":           "machine box password " + word + "\r\n",
		".pgpass":          "# host:port:db:user:password\ndb:5432:app:app:" + word + "\r\n",
		"deploy/login.yml": "kind: Secret\ndata:\n  url: " + encode(word+word) + "\n",
	} {
		if matches := FindInFile(name, text); len(matches) != 1 {
			t.Errorf("%s: %v", name, matches)
		}
		if matches := FindInFile("notes.txt", text); len(matches) != 0 {
			t.Errorf("the text of %s in another file: %v", name, matches)
		}
	}
	if matches := FindInFile(".netrc", "machine box login me password ${TOKEN}\n"); len(matches) != 0 {
		t.Errorf("a template: %v", matches)
	}
}

func TestAFileNamedForItsSecret(t *testing.T) {
	g := newGenerator()
	word := "open" + "sesame\n"
	for _, c := range []struct {
		name, text string
		want       int
	}{
		{name: "secrets/db_password.txt", text: word, want: 1},
		{name: "db.password", text: word, want: 1},
		{name: ".vault_pass", text: "hunter" + "2", want: 1},
		{name: "Passwort.txt", text: "correct horse " + "battery\r\n", want: 1},
		{name: "config/api-key", text: g.of(hex, 32), want: 1},
		{name: ".github_token", text: g.of(hex, 40), want: 1},
		{name: "run/secrets/db", text: g.of(alnum, 20), want: 1},
		{name: "password.txt", text: "changeme\n"},
		{name: "password.txt", text: "Ask the team for it.\n"},
		{name: "password.js", text: "export{a1};\n"},
		{name: "password_hash.txt", text: g.of(hex, 64)},
		{name: "secrets/README", text: "Templates\n"},
		{name: "build_id.txt", text: g.of(alnum, 20)},
	} {
		if matches := FindInFile(c.name, c.text); len(matches) != c.want {
			t.Errorf("%s with %q: %v", c.name, c.text, matches)
		}
	}
}

func TestBinaryDataHoldsOnlyTheSecretsPutThere(t *testing.T) {
	g := newGenerator()
	noise := g.bytes(1 << 20)
	strung := "\x00bad password incorrectx509: token=uint16uint32uint64unlockunusedupdate %v\x00" +
		"pw=a1b2c3\x00a/Zq8fK2mP9x@b\x00"
	for _, data := range []string{noise, strings.ToValidUTF8(noise, "\uFFFD"), strung} {
		if matches := Find(data); len(matches) > 0 {
			t.Errorf("got %v", matches)
		}
		for _, secret := range []string{g.token("github-token"), "DB_PASSWORD=" + g.of(alnum, 12)} {
			if matches := Find(data + "\x01" + secret + "\x01" + data); len(matches) != 1 {
				t.Errorf("%s: got %v", secret, matches)
			}
		}
	}
}

func TestKeyFiles(t *testing.T) {
	_, key, _ := ed25519.GenerateKey(nil)
	private, _ := x509.MarshalPKCS8PrivateKey(key)
	public, _ := x509.MarshalPKIXPublicKey(key.Public())

	for _, c := range []struct {
		name, data string
		want       bool
	}{
		{name: "certs/App.P12", data: "x", want: true},
		{name: "release.keystore", data: "x", want: true},
		{name: "team.kdbx", data: "x", want: true},
		{name: "config/master.key", data: "x", want: true},
		{name: "signing.bin", data: string(private), want: true},
		{name: "store", data: "\x30\x82\x09\x10\x02\x01\x03\x30\x82", want: true},
		{name: "store", data: "\xfe\xed\xfe\xed\x00\x00\x00\x02", want: true},
		{name: "public.der", data: string(public)},
		{name: "empty.p12"},
		{name: "keystore.go", data: "package keystore"},
	} {
		if got := IsKeyFile(c.name, []byte(c.data)); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}

func TestATokenInUTF16WithNoMark(t *testing.T) {
	token := newGenerator().token("github-token")
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		wide, _ := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String("one\ntoken " + token + "\n")
		matches := Find("plain\n" + wide)
		if len(matches) != 1 || matches[0].Line != 3 {
			t.Errorf("got %v", matches)
		}
	}
	if matches := Find("usage\x00" + token + "\x00version"); len(matches) != 1 {
		t.Errorf("among the strings of a program: %v", matches)
	}
}

func TestATokenThatGrepHasColoured(t *testing.T) {
	token := newGenerator().token("github-token")
	got, _ := Redact("a " + strings.Replace(token, "ghp_", "\x1b[01;31m\x1b[Kghp_\x1b[m\x1b[K", 1) + " b")
	if want := "a \x1b[01;31m\x1b[K[REDACTED:github-token] b"; got != want {
		t.Errorf("got %q", got)
	}
}

// FuzzFindInFile checks that the matches in a file of credentials lie in it.
func FuzzFindInFile(f *testing.F) {
	f.Add("machine h login u password " + "x9y8z7\nh:5432:db:u:" + "x9\\:y8z7\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{".netrc", ".pgpass", "config.json", "id.p12", "password.txt"} {
			if IsKeyFile(name, []byte(text)) {
				continue
			}
			for _, match := range FindInFile(name, text) {
				if match.Start < 0 || match.Start >= match.End || match.End > len(text) {
					t.Errorf("%s: %+v", name, match)
				}
			}
		}
	})
}
