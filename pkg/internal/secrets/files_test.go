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
		for _, name := range []string{".netrc", ".pgpass", "config.json", "id.p12"} {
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
