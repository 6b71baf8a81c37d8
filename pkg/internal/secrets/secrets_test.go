package secrets

import (
	"math/rand/v2"
	"strings"
	"testing"
)

const (
	alnum = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	upper = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
	hex   = "0123456789abcdef"
)

// generator builds fake secrets at run time, so that none is committed.
type generator struct{ *rand.Rand }

func newGenerator() generator { return generator{rand.New(rand.NewPCG(1, 2))} }

func (g generator) of(alphabet string, n int) string {
	out := make([]byte, n)
	for i := range out {
		out[i] = alphabet[g.IntN(len(alphabet))]
	}
	return string(out)
}

func (g generator) tokens() [][2]string {
	return [][2]string{
		{"github-token", "ghp_" + g.of(alnum, 36)},
		{"github-token", "github_pat_" + g.of(alnum, 22) + "_" + g.of(alnum, 59)},
		{"gitlab-token", "glpat-" + g.of(alnum, 20)},
		{"openai-key", "sk-" + g.of(alnum, 48)},
		{"openai-key", "sk-proj-" + g.of(alnum+"-_", 400)},
		{"anthropic-key", "sk-ant-api03-" + g.of(alnum+"-_", 95)},
		{"aws-access-key", "AKIA" + g.of(upper, 16)},
		{"google-api-key", "AIza" + g.of(alnum+"-_", 35)},
		{"google-token", "ya29." + g.of(alnum, 100)},
		{"slack-token", "xoxb-" + g.of(hex[:10], 12) + "-" + g.of(hex[:10], 12) + "-" + g.of(alnum, 24)},
		{"stripe-key", "sk_live_" + g.of(alnum, 24)},
		{"npm-token", "npm_" + g.of(alnum, 36)},
		{"jwt", "eyJ" + g.of(alnum, 33) + ".eyJ" + g.of(alnum, 600) + "." + g.of(alnum+"-_", 43)},
	}
}

// key returns the lines of a private key.
func (g generator) key() []string {
	const label = "RSA PRIVATE KEY-----"
	return []string{beginKey + label, g.of(alnum+"+/", 64), g.of(alnum+"+/", 64), g.of(alnum, 6) + "==", endKey + label}
}

// expect checks that, with the secret in place of each § of context, exactly
// the secret is replaced.
func expect(t *testing.T, context, secret, kind string) {
	t.Helper()
	got, _ := Redact(strings.ReplaceAll(context, "§", secret))
	if want := strings.ReplaceAll(context, "§", "[REDACTED:"+kind+"]"); got != want {
		t.Errorf("%q\n got %q\nwant %q", secret, got, want)
	}
	if again := Find(got); len(again) > 0 {
		t.Errorf("%q still holds %v", got, again)
	}
}

func TestTokensAreFoundInAnyContext(t *testing.T) {
	g := newGenerator()
	for range 200 {
		for _, token := range g.tokens() {
			for _, context := range []string{"§", "Use §.", "令牌是§，别泄露", "`§`", `{"out":"a\n§\n"}`, "MY_TOKEN=§", "?a=b%3D§&c", "Authorization: Bearer §", "https://§@host/x"} {
				expect(t, context, token[1], token[0])
			}
		}
	}
}

func TestNamedValues(t *testing.T) {
	g := newGenerator()
	weak, words, strong := "hunter"+"2", "correct"+"horse"+"battery", g.of(alnum, 32)
	for _, c := range [][3]string{
		{"DB_PASSWORD=§ make run", weak, "password"},
		{"export DB_PASSWORD='§'", "correct horse " + "battery", "password"},
		{"PGPASSWORD=§ psql", words, "password"},
		{"DB_PASSWORD=§", "super" + "secret123", "password"},
		{"DB_PASSWORD=§", "S3cr3t!" + "p@ss#1", "password"},
		{"设置DB_PASSWORD=§，然后重启", weak, "password"},
		{"数据库密码：§。", weak, "password"},
		{"  POSTGRES_PASSWORD: §\n", words, "password"},
		{"密码是§，别改", weak, "password"},
		{"db_password=§\n", "correct-" + "horse", "password"},
		{"**API_KEY=§**", strong, "api-key"},
		{"MY_TOKEN=§", g.of(alnum[26:52], 26), "token"},
		{"password: §", weak, "password"},
		{"- **Password**: `§`", words, "password"},
		{`cfg["password"] = "§"`, words, "password"},
		{`{"text":"{\"password\": \"§\"}"}`, weak, "password"},
		{"Server=db;Password=§;Encrypt=true", weak, "password"},
		{"mysql --password § app", weak, "password"},
		{"curl -u ann:§ host", words, "password"},
		{"api_key: §", strong, "api-key"},
		{`apiKey := "§"`, g.of(hex, 32), "api-key"},
		{"X-Api-Key: §", g.of(hex, 8) + "-" + g.of(hex, 4) + "-" + g.of(hex, 12), "api-key"},
		{"GET /v1?api_key=§&page", strong, "api-key"},
		{"aws_secret_access_key = §", g.of(alnum+"/+", 40), "secret"},
		{"JWT_SECRET=§", words, "secret"},
		{"'client_secret' => '§',", strong, "secret"},
		{"//registry/:_authToken=§", strong, "token"},
		{`"refresh_token": "§"`, g.of(alnum, 900), "token"},
		{"postgres://app:§@db:5432/app", words, "url-password"},
		{"redis://:§@cache", "p@" + weak, "url-password"},
		{`curl -H "Authorization: Bearer §" host`, strong, "authorization"},
		{`{"authorization": "Basic §"}`, g.of(alnum, 22) + "==", "authorization"},
		{"API key: §", g.of(hex, 32), "api-key"},
		{"- **Stripe Secret Key:** `§`", g.of(hex, 32), "secret"},
		{"| DB_PASSWORD | § |", g.of(hex, 32), "password"},
		{"| prod | `API_KEY` | `§` | rotate |", strong, "api-key"},
		{"ADMIN_PASSWORD=§", "Summer(" + "2024)!", "password"},
		{"ADMIN_PASSWORD=§", "sun[" + "day]77", "password"},
		{"password: §", "Summer(" + "2024)", "password"},
		{"ENV DB_PASSWORD §\n", words, "password"},
		{"ENV API_TOKEN §", g.of(hex, 32), "token"},
		{"mysql -u root -p§ app", g.of(hex, 32), "password"},
		{"`/usr/bin/mysqldump -p'§'`", weak, "password"},
		{"<password>§</password>", g.of(hex, 32), "password"},
		{"<a:ApiKey>\n  §\n</a:ApiKey>", strong, "api-key"},
		{"https://§@github.com/a/b", g.of(hex, 40), "token"},
		{"https://§:x-oauth-basic@github.com", g.of(hex, 40), "token"},
		{`"password": "§"`, "correct horse " + "battery", "password"},
		{"Cookie: session=§", g.of(hex, 32), "token"},
		{"Set-Cookie: theme=dark; JSESSIONID=§; connect.sid=§; Path=/", strong, "token"},
		{"password: §", "super" + "Secret99", "password"},
		{"**Password:** §", weak, "password"},
		{"**密码：**§", weak, "password"},
		{"密码：§", "super" + "Secret99", "password"},
		{"send Bearer § with it", strong, "authorization"},
	} {
		expect(t, c[0], c[1], c[2])
	}
}

func TestAKeyAsTheUserIsFoundToo(t *testing.T) {
	g := newGenerator()
	matches := Find("s3://AKIA" + g.of(upper, 16) + ":" + g.of(alnum, 40) + "@bucket")
	if len(matches) != 2 || matches[0].Kind != "aws-access-key" || matches[1].Kind != "url-password" {
		t.Error(matches)
	}
}

func TestOrdinaryTextSurvives(t *testing.T) {
	g := newGenerator()
	for _, text := range []string{
		"password: required", "Password: must have 8 characters", "the token: expired yesterday", "密码：至少八位",
		`token = os.Getenv("X")`, "api_key: ${KEY}", "max_tokens=4096", "API_KEY=$OTHER_KEY", "PASSWORD=%PASSWORD%",
		"DB_PASSWORD=${DB_PASSWORD:?must-be-set1}", "TOKEN=$(cat token.txt)", "token: ${{ secrets.GITHUB_TOKEN }}",
		"API_KEY=<your key>", "API_KEY=your-api-key-here", "PASSWORD=changeme", "PASSWORD=********", "API_KEY=sk-...",
		"ghp_" + strings.Repeat("x", 36), "AKIA" + "IOSFODNN7EXAMPLE", "POSTGRES_PASSWORD=postgres", "DB_PASSWORD=",
		"password = cfg.Database.Password2", "Password: base64Password,", "password: string;", "password=password,", "    password=stored,\n",
		"PASSWORD=process.env.DB_PASSWORD", "SECRET_KEY = os.environ['SECRET_KEY']", "PrivateKey: testRSA2048PrivateKey,",
		`const EnvPassword = "DB_PASSWORD"`, `"password": "Enter your password"`, `"password": "Contraseña"`,
		`if password == "letters1" {`, `print("password: " + p1 + "!")`, `token = "IDENTIFIER"`, "Token::Ident2(name)",
		"PASSWORD_FILE=/run/secrets/db1", "DB_PASSWORD=/run/secrets/db", "PWD=/home/ann1", "--- PASS: TestLogin2 (0.01s)",
		"password: argon2id", "secret: my-app-tls-v2", "next_page_token: " + g.of(alnum, 40), "the --password option",
		"continuation_token: " + g.of(alnum, 40),
		"commit " + g.of(hex, 40), "sha256:" + g.of(hex, 64), "id: 123e4567-e89b-12d3-a456-426614174000",
		"task-" + g.of(alnum, 30), "sk-learn-compatible-estimator-wrapper", "npm_config_registry", "git@host:a/b.git",
		"https://user:password@host", "postgres://app:${PW}@db", "http://host:8080/a@b", "http://host:8080?by=a@b.c", "ssh://git@host:22",
		"Authorization: Bearer <token>", "Authorization: Bearer $TOKEN", "Authorization: Bearer YOUR_ACCESS_TOKEN", "Authorization: Basic authentication",
		"**Secret**: AES-256-GCM encrypted", "password: PBKDF2-HMAC-SHA256", "API key: 32-character string", "secret: base64-encoded",
		"API key: see the vault", "cache key: " + g.of(hex, 32), "signing key: " + g.of(hex, 40), "ENV DB_PASSWORD $DB_PASSWORD", "ENV DB_PASSWORD overrides it",
		"| password | `VARCHAR(255)` |", "| DB_PASSWORD | required |", "| Password | Description |", "| API_KEY | the key for v2 |", "a | password | mask12",
		"PASSWORD=getpass()", "PASSWORD=token_hex(16)", "PASSWORD=args[1]", "password: String(2000)", "password: lookup(id1)!", "Password: userInput10,",
		"mysql -p database1", "mysql -p$DB_PASSWORD", "docker run --name mysql -p3306:3306", "find mysql -printf", "mysql x; gcc -pthread",
		"<password>${env.PW}</password>", "login <user> <password> --retries3", "<token>identifier</token>",
		"https://" + g.of(hex, 32) + "@o1.ingest.sentry.io/2", "https://ann@github.com/a", "Cookie: session=<id>; theme=solarized-dark-2", "session=" + g.of(hex, 32),
		`"password": "must not be empty"`, `"password": "mot de passe"`, `"password": "minimum eight characters"`,
		"A key starts with " + g.key()[0] + " and ends with " + g.key()[4] + ".",
		beginKey + "PUBLIC KEY-----\n" + g.of(alnum, 64) + "\n" + endKey + "PUBLIC KEY-----",
	} {
		if got, matches := Redact(text); got != text || len(matches) > 0 {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestPrivateKeys(t *testing.T) {
	key := newGenerator().key()
	for _, separator := range []string{"\n", "\r\n", `\n`, "\n+", "\n-", "\n  > ", "\n// ", "\\n\" +\n\t\"", " ", "\n    12\t"} {
		expect(t, "before\n§\nafter", strings.Join(key, separator), "private-key")
	}
	encrypted := key[0] + "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n" + strings.Join(key[1:], "\n")
	expect(t, "§", encrypted, "private-key")

	for _, lines := range []int{2, 3, 4} {
		cut := strings.Join(key[:lines], "\n")
		expect(t, "§\nNext we fix the login.\n", cut, "private-key")
		expect(t, "§\n\n- internal/transport/handshake/client.go: its user\n", cut, "private-key")
		expect(t, "§\nThe rest was cut, up to the line that says\n"+key[4], cut, "private-key")
	}
}

func TestMatchesGiveLineAndPlace(t *testing.T) {
	g := newGenerator()
	key, token := strings.Join(g.key(), "\n"), g.tokens()[0][1]
	text := "one\n" + key + "\n密钥 " + token + "\n"
	got := Find(text)
	want := []Match{{"private-key", 2, 4, 4 + len(key)}, {"github-token", 7, len(text) - len(token) - 1, len(text) - 1}}
	if len(got) != 2 || got[0] != want[0] || got[1] != want[1] {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRedactLinesKeepsADiffWhole(t *testing.T) {
	diff := "@@ -0,0 +1,5 @@\n+" + strings.Join(newGenerator().key(), "\n+") + "\n"
	want := "@@ -0,0 +1,5 @@\n" + strings.Repeat("+[REDACTED:private-key]\n", 5)
	if got := RedactLines(diff); got != want {
		t.Errorf("got\n%s", got)
	}
}

func FuzzRedact(f *testing.F) {
	g := newGenerator()
	for _, token := range g.tokens() {
		f.Add("password=" + token[1][:min(len(token[1]), 80)] + " x")
	}
	f.Add(strings.Join(g.key(), "\n"))
	f.Add(`a://b:` + g.of(alnum, 9) + `@c "api_key": "` + g.of(alnum, 20) + `" Authorization: Basic ` + g.of(alnum, 12))
	f.Add("密码：" + g.of(alnum, 9) + " curl -u a:" + g.of(alnum, 9) + " --token " + g.of(alnum, 20))
	f.Fuzz(checkRedaction)
}

// A marker changes the context of its neighbours, which must not become secrets.
func TestAnyMixIsRedactedCompletely(t *testing.T) {
	g := newGenerator()
	pieces := []string{
		"password", "DB_PASSWORD", "api_key", "--token ", "Authorization", "Bearer ", "curl -u ", "x://", "密码", "|", "<password>", "</password>", "ENV ", "mysql -p", "Cookie: sid", "https://", "API key", ")",
		"=", "=", ":", ": ", " ", "\n", `"`, `"`, "'", `\`, "@", "/", "&", ";", ".", "-", "(", "]", "$", "a", "hunter" + "2",
		g.of(alnum, 24), g.of(alnum, 240), g.key()[0], g.key()[4],
	}
	for _, token := range g.tokens()[5:8] {
		pieces = append(pieces, token[1])
	}
	for range 20000 {
		text := ""
		for range g.IntN(14) {
			text += pieces[g.IntN(len(pieces))]
		}
		checkRedaction(t, text)
	}
}

func checkRedaction(t *testing.T, text string) {
	redacted, matches := Redact(text)
	end := 0
	for _, m := range matches {
		if m.Start < end || m.End <= m.Start || m.Line != 1+strings.Count(text[:m.Start], "\n") {
			t.Fatalf("bad match %v in %v", m, matches)
		}
		end = m.End
	}
	if again := Find(redacted); len(again) > 0 {
		t.Fatalf("%q became %q, which still holds %v", text, redacted, again)
	}
	if lines := RedactLines(text); strings.Count(lines, "\n") != strings.Count(text, "\n") {
		t.Fatalf("the number of lines changed in %q", lines)
	}
}

// BenchmarkFind scans 1 MiB of ordinary text, and of text built to be slow.
func BenchmarkFind(b *testing.B) {
	for _, c := range [][2]string{
		{"code", "\tif err := client.Send(ctx, req); err != nil { // see https://host/docs\n\t\treturn Result{Name: name, Size: 42}, err\n\t}\n"},
		{"prose", "The retry loop reopens the file, because a body can be read only once. 每批一千行。\n"},
		{"names", "token="}, {"quotes", `password:"`}, {"colons", ":"}, {"dashes", " -"}, {"urls", "://a:"},
		{"prefixes", "sk-ant-xxxxxx-"}, {"jwts", "eyJaaaaaaaaaa-"}, {"keys", beginKey + "PRIVATE KEY-----\n"},
		{"cells", "|token"}, {"tags", "<token>"}, {"flags", "mysql -p "}, {"cookies", "sid=a"}, {"settings", "ENV "},
		{"hits", "A_PASSWORD=" + "hunter" + "2\n"},
	} {
		text := strings.Repeat(c[1], 1<<20/len(c[1]))
		b.Run(c[0], func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Find(text)
			}
		})
	}
}
