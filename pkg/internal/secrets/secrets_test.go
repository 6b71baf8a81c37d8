package secrets

import (
	"slices"
	"strings"
	"testing"
)

func TestTokensAreFoundInAnyContext(t *testing.T) {
	contexts := []string{
		"§", "Use §.", "令牌是§，别泄露", "`§`", `{"out":"a\n§\n"}`, "MY_TOKEN=§", "?a=b%3D§&c",
		"Authorization: Bearer §", "https://§@host/x", "(§), and", "\x1b[32m§\x1b[0m", `"\u001b[1;31m§\u001b[m"`,
	}
	g := newGenerator()
	for range 50 {
		for _, token := range g.tokens() {
			for _, context := range contexts {
				checkRedacted(t, context, token.text, token.kind)
			}
		}
	}
}

func TestATokenIsFoundInALineOfAnyLength(t *testing.T) {
	g := newGenerator()
	for _, separator := range []string{"|", ":", "/", "@", ",", "=", "+"} {
		for _, token := range g.tokens() {
			// The token lies across the end of the first piece, or of the second, or anywhere.
			for _, length := range []int{pieceLength - 10, 2*pieceLength - 10, g.IntN(10 * pieceLength)} {
				row := strings.Repeat("1234"+separator, length/len("1234|"))
				checkRedacted(t, row+"§"+separator+row, token.text, token.kind)
			}
		}
	}
}

func TestEncodedDataHoldsNoToken(t *testing.T) {
	g := newGenerator()
	for _, alphabet := range []string{alnum + "+/", alnum + "-_"} {
		data := g.of(alphabet, 1<<18)
		if matches := Find(data + alphabet[len(alnum):] + "EAAA" + data); len(matches) > 0 {
			t.Errorf("%s: %v", alphabet, matches)
		}
	}
}

func TestNamedValues(t *testing.T) {
	const (
		weak  = "hunter" + "2"
		words = "correct" + "horse" + "battery"
	)
	g := newGenerator()
	strong := g.of(alnum, 32)

	for _, c := range []struct{ context, secret, kind string }{
		{context: "DB_PASSWORD=§ make run", secret: weak, kind: "password"},
		{context: "export DB_PASSWORD='§'", secret: "correct horse " + "battery", kind: "password"},
		{context: "PGPASSWORD=§ psql", secret: words, kind: "password"},
		{context: "DB_PASSWORD=§", secret: "super" + "secret123", kind: "password"},
		{context: "DB_PASSWORD=§", secret: "S3cr3t!" + "p@ss#1", kind: "password"},
		{context: "设置DB_PASSWORD=§，然后重启", secret: weak, kind: "password"},
		{context: "数据库密码：§。", secret: weak, kind: "password"},
		{context: "  POSTGRES_PASSWORD: §\n", secret: words, kind: "password"},
		{context: "密码是§，别改", secret: weak, kind: "password"},
		{context: "db_password=§\n", secret: "correct-" + "horse", kind: "password"},
		{context: "**API_KEY=§**", secret: strong, kind: "api-key"},
		{context: "MY_TOKEN=§", secret: g.of(lower, 26), kind: "token"},
		{context: "password: §", secret: weak, kind: "password"},
		{context: "- **Password**: `§`", secret: words, kind: "password"},
		{context: `cfg["password"] = "§"`, secret: words, kind: "password"},
		{context: `{"text":"{\"password\": \"§\"}"}`, secret: weak, kind: "password"},
		{context: "Server=db;Password=§;Encrypt=true", secret: weak, kind: "password"},
		{context: "mysql --password § app", secret: weak, kind: "password"},
		{context: "curl -u ann:§ host", secret: words, kind: "password"},
		{context: "api_key: §", secret: strong, kind: "api-key"},
		{context: `apiKey := "§"`, secret: g.of(hex, 32), kind: "api-key"},
		{context: "X-Api-Key: §", secret: g.of(hex, 8) + "-" + g.of(hex, 4) + "-" + g.of(hex, 12), kind: "api-key"},
		{context: "GET /v1?api_key=§&page", secret: strong, kind: "api-key"},
		{context: "aws_secret_access_key = §", secret: g.of(alnum+"/+", 40), kind: "secret"},
		{context: "JWT_SECRET=§", secret: words, kind: "secret"},
		{context: "'client_secret' => '§',", secret: strong, kind: "secret"},
		{context: "//registry/:_authToken=§", secret: strong, kind: "token"},
		{context: `"refresh_token": "§"`, secret: g.of(alnum, 900), kind: "token"},
		{context: "postgres://app:§@db:5432/app", secret: words, kind: "url-password"},
		{context: "redis://:§@cache", secret: "p@" + weak, kind: "url-password"},
		{context: `curl -H "Authorization: Bearer §" host`, secret: strong, kind: "authorization"},
		{context: `{"authorization": "Basic §"}`, secret: g.of(alnum, 22) + "==", kind: "authorization"},
		{context: "API key: §", secret: g.of(hex, 32), kind: "api-key"},
		{context: "- **Stripe Secret Key:** `§`", secret: g.of(hex, 32), kind: "secret"},
		{context: "| DB_PASSWORD | § |", secret: g.of(hex, 32), kind: "password"},
		{context: "| prod | `API_KEY` | `§` | rotate |", secret: strong, kind: "api-key"},
		{context: "ADMIN_PASSWORD=§", secret: "Summer(" + "2024)!", kind: "password"},
		{context: "ADMIN_PASSWORD=§", secret: "sun[" + "day]77", kind: "password"},
		{context: "password: §", secret: "Summer(" + "2024)", kind: "password"},
		{context: "ENV DB_PASSWORD §\n", secret: words, kind: "password"},
		{context: "ENV API_TOKEN §", secret: g.of(hex, 32), kind: "token"},
		{context: "mysql -u root -p§ app", secret: g.of(hex, 32), kind: "password"},
		{context: "`/usr/bin/mysqldump -p'§'`", secret: weak, kind: "password"},
		{context: "<password>§</password>", secret: g.of(hex, 32), kind: "password"},
		{context: "<a:ApiKey>\n  §\n</a:ApiKey>", secret: strong, kind: "api-key"},
		{context: "https://§@github.com/a/b", secret: g.of(hex, 40), kind: "token"},
		{context: "https://§:x-oauth-basic@github.com", secret: g.of(hex, 40), kind: "token"},
		{context: `"password": "§"`, secret: "correct horse " + "battery", kind: "password"},
		{context: "Cookie: session=§", secret: g.of(hex, 32), kind: "token"},
		{context: "Set-Cookie: theme=dark; JSESSIONID=§; connect.sid=§; Path=/", secret: strong, kind: "token"},
		{context: "password: §", secret: "super" + "Secret99", kind: "password"},
		{context: "**Password:** §", secret: weak, kind: "password"},
		{context: "**密码：**§", secret: weak, kind: "password"},
		{context: "密码：§", secret: "super" + "Secret99", kind: "password"},
		{context: "Fix login, the password is §.", secret: weak, kind: "password"},
		{context: "my api key is `§`", secret: strong, kind: "api-key"},
		{context: "WEATHER_KEY=§", secret: g.of(hex, 32), kind: "token"},
		{context: "password: \x1b[1m§\x1b[0m", secret: weak, kind: "password"},
		{context: "DATADOG_API_KEY: §", secret: g.of(hex, 40), kind: "datadog-access-token"},
		{context: "sshpass -p § ssh -p 2222 host", secret: words, kind: "password"},
		{context: "run `sshpass -p'§' scp a host:`", secret: weak, kind: "password"},
		{context: "docker login ghcr.io -u ann -p §", secret: words, kind: "password"},
		{context: "az login --service-principal \\\n  -u app \\\n  -p § --tenant t", secret: strong, kind: "password"},
		{context: "redis-cli -h cache -a § ping", secret: words, kind: "password"},
		{context: "mongosh admin -u root -p '§'", secret: weak, kind: "password"},
		{context: "sqlcmd -S db -U sa -P §", secret: weak, kind: "password"},
		{context: "openssl pkcs12 -in a.p12 -passin pass:§", secret: words, kind: "password"},
		{context: "smbclient //host/share -U ann%§", secret: words, kind: "password"},
		{context: `echo "§" | docker login --password-stdin`, secret: words, kind: "password"},
		{context: "echo -n § | sudo -S make install", secret: weak, kind: "password"},
		{context: "`machine h.invalid login me password §`", secret: words, kind: "password"},
		{context: "machine h.invalid\n  login me\n  password §\n", secret: words, kind: "password"},
		{context: `{"auths":{"r":{"auth":"§"}}}`, secret: encode("me:" + weak), kind: "login"},
		{context: "client-key-data: §\n", secret: encode(strings.Join(g.keyLines(), "\n")), kind: "private-key"},
		{context: "- name: DB_PASSWORD\n  value: §\n", secret: weak, kind: "password"},
		{context: `<add key="ApiKey" value="§"/>`, secret: strong, kind: "api-key"},
		{context: "define('DB_PASSWORD', '§');", secret: words, kind: "password"},
		{context: "CREATE USER a WITH PASSWORD '§';", secret: words, kind: "password"},
		{context: "ALTER USER a IDENTIFIED BY '§'", secret: words, kind: "password"},
		{context: "port 6379\nrequirepass §\n", secret: words, kind: "password"},
		{context: "send Bearer § with it", secret: strong, kind: "authorization"},
	} {
		checkRedacted(t, c.context, c.secret, c.kind)
	}
}

func TestAKeyAsTheUserIsFoundToo(t *testing.T) {
	g := newGenerator()
	matches := Find("s3://AKIA" + g.of(base32, 16) + ":" + g.of(alnum, 40) + "@bucket")
	if len(matches) != 2 || matches[0].Kind != "aws-access-key" || matches[1].Kind != "url-password" {
		t.Error(matches)
	}
}

func TestOrdinaryTextSurvives(t *testing.T) {
	g := newGenerator()
	for _, text := range []string{
		// Prose.
		"password: required", "Password: must have 8 characters", "the token: expired yesterday", "密码：至少八位",

		// References to variables.
		`token = os.Getenv("X")`, "api_key: ${KEY}", "max_tokens=4096", "API_KEY=$OTHER_KEY", "PASSWORD=%PASSWORD%",
		"DB_PASSWORD=${DB_PASSWORD:?must-be-set1}", "TOKEN=$(cat token.txt)", "token: ${{ secrets.GITHUB_TOKEN }}",

		// Placeholders and defaults.
		"API_KEY=<your key>", "API_KEY=your-api-key-here", "PASSWORD=changeme", "PASSWORD=********",
		"API_KEY=sk-...", "ghp_" + strings.Repeat("x", 36), "AKIA" + "IOSFODNN7EXAMPLE",
		"POSTGRES_PASSWORD=postgres", "DB_PASSWORD=",

		// Code and labels.
		"password = cfg.Database.Password2", "Password: base64Password,", "password: string;", "password=password,",
		"    password=stored,\n", "PASSWORD=process.env.DB_PASSWORD", "SECRET_KEY = os.environ['SECRET_KEY']",
		"PrivateKey: testRSA2048PrivateKey,", `const EnvPassword = "DB_PASSWORD"`,
		`"password": "Enter your password"`, `"password": "Contraseña"`, `if password == "letters1" {`,
		`print("password: " + p1 + "!")`, `token = "IDENTIFIER"`, "Token::Ident2(name)",

		// Paths, names, hashes and ids.
		"PASSWORD_FILE=/run/secrets/db1", "DB_PASSWORD=/run/secrets/db", "PWD=/home/ann1",
		"--- PASS: TestLogin2 (0.01s)", "password: argon2id", "secret: my-app-tls-v2",
		"next_page_token: " + g.of(alnum, 40), "the --password option", "continuation_token: " + g.of(alnum, 40),
		"commit " + g.of(hex, 40), "sha256:" + g.of(hex, 64), "id: 123e4567-e89b-12d3-a456-426614174000",
		"task-" + g.of(alnum, 30), "sk-learn-compatible-estimator-wrapper", "npm_config_registry",
		"git@host:a/b.git",

		// URLs and headers.
		"https://user:password@host", "postgres://app:${PW}@db", "http://host:8080/a@b",
		"http://host:8080?by=a@b.c", "ssh://git@host:22", "Authorization: Bearer <token>",
		"Authorization: Bearer $TOKEN", "Authorization: Bearer YOUR_ACCESS_TOKEN",
		"Authorization: Basic authentication",

		// Descriptions of a secret.
		"**Secret**: AES-256-GCM encrypted", "password: PBKDF2-HMAC-SHA256", "API key: 32-character string",
		"secret: base64-encoded", "API key: see the vault", "cache key: " + g.of(hex, 32),
		"signing key: " + g.of(hex, 40),

		// Dockerfiles and tables.
		"ENV DB_PASSWORD $DB_PASSWORD", "ENV DB_PASSWORD overrides it", "| password | `VARCHAR(255)` |",
		"| DB_PASSWORD | required |", "| Password | Description |", "| API_KEY | the key for v2 |",
		"a | password | mask12",

		// Calls, indexes and types.
		"PASSWORD=getpass()", "PASSWORD=token_hex(16)", "PASSWORD=args[1]", "password: String(2000)",
		"password: lookup(id1)!", "Password: userInput10,",

		// Commands and XML.
		"mysql -p database1", "mysql -p$DB_PASSWORD", "docker run --name mysql -p3306:3306", "find mysql -printf",
		"mysql x; gcc -pthread", "<password>${env.PW}</password>", "login <user> <password> --retries3",
		"<token>identifier</token>",

		"start mongo then mkdir -p build-output", "sshpass -f file scp -p notes2.txt host:",
		"after login run mkdir -p abcdef",
		"docker login -p $PASSWORD", "redis-cli -a <password>", "docker run --name mongo -p 27017:27017",
		`echo "$TOKEN" | docker login --password-stdin`, "the login form and password manager",
		"the password is hashed", "the token is `accessToken2`", "the secret is base64-encoded",

		"Secret: ExternalSecret/v1beta1", "Ticket for the password: AUTH-12345", `flag.String("password", "database2")`,
		"- name: PORT\n  value: abcdef12", "requirepass protects the cache", `["password", "username2"]`,

		// A vendor's name beside a hash, an id or a name in code.
		"the Zendesk fix is in commit: " + g.of(hex, 40), "sourcegraph is at " + g.of(hex, 40),
		"heroku release: 123e4567-e89b-12d3-a456-426614174000", "discord_channel = " + g.of(digits, 18),
		"return s.encodeBase64ValueOfField", "twitter := newTwitterClientFromConfig", "CACHE_KEY=" + g.of(hex, 32),
		g.of(alnum, 30) + "/EAAA" + g.of(alnum, 30) + "+" + g.of(alnum, 10),
		`"auth": "` + encode("user:password") + `"`,
		"certificate-authority-data: " + encode(beginKey+"CERTIFICATE-----\n"+g.of(alnum, 200)),

		// Public keys in URLs, and cookies.
		"https://" + g.of(hex, 32) + "@o1.ingest.sentry.io/2", "https://ann@github.com/a",
		"Cookie: session=<id>; theme=solarized-dark-2", "session=" + g.of(hex, 32),

		// Messages.
		`"password": "must not be empty"`, `"password": "mot de passe"`, `"password": "minimum eight characters"`,

		// The labels of a key with no private data.
		"A key starts with " + keyBeginLine + " and ends with " + keyEndLine + ".",
		beginKey + "PUBLIC KEY-----\n" + g.of(alnum, 64) + "\n" + endKey + "PUBLIC KEY-----",
	} {
		if got, matches := Redact(text); got != text || len(matches) > 0 {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestPrivateKeys(t *testing.T) {
	key := newGenerator().keyLines()
	separators := []string{"\n", "\r\n", `\n`, "\n+", "\n-", "\n  > ", "\n// ", "\\n\" +\n\t\"", " ", "\n    12\t"}
	for _, separator := range separators {
		checkRedacted(t, "before\n§\nafter", strings.Join(key, separator), "private-key")
	}

	encrypted := keyBeginLine + "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n" + strings.Join(key[1:], "\n")
	checkRedacted(t, "§", encrypted, "private-key")

	for _, lines := range []int{2, 3, 4} {
		cut := strings.Join(key[:lines], "\n")
		checkRedacted(t, "§\nNext we fix the login.\n", cut, "private-key")
		checkRedacted(t, "§\n\n- internal/transport/handshake/client.go: its user\n", cut, "private-key")
		checkRedacted(t, "§\nThe rest was cut, up to the line that says\n"+keyEndLine, cut, "private-key")
	}
}

func TestMatchesGiveLineAndPlace(t *testing.T) {
	g := newGenerator()
	key := strings.Join(g.keyLines(), "\n")
	token := g.token("github-token")
	text := "one\n" + key + "\n密钥 " + token + "\n"

	want := []Match{
		{Kind: "private-key", Line: 2, Start: 4, End: 4 + len(key)},
		{Kind: "github-token", Line: 7, Start: len(text) - len(token) - 1, End: len(text) - 1},
	}
	if got := Find(text); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// BenchmarkFind scans 1 MiB of ordinary text, and of text built to be slow.
func BenchmarkFind(b *testing.B) {
	const size = 1 << 20
	for _, c := range []struct{ name, unit string }{
		{
			name: "code",
			unit: "\tif err := client.Send(ctx, req); err != nil { // see https://host/docs\n" +
				"\t\treturn Result{Name: name, Size: 42}, err\n\t}\n",
		},
		{name: "prose", unit: "The retry loop reopens the file, because a body can be read only once. 每批一千行。\n"},
		{name: "names", unit: "token="},
		{name: "quotes", unit: `password:"`},
		{name: "colons", unit: ":"},
		{name: "dashes", unit: " -"},
		{name: "urls", unit: "://a:"},
		{name: "prefixes", unit: "sk-ant-xxxxxx-"},
		{name: "jwts", unit: "eyJaaaaaaaaaa-"},
		{name: "keys", unit: beginKey + "PRIVATE KEY-----\n"},
		{name: "cells", unit: "|token"},
		{name: "tags", unit: "<token>"},
		{name: "flags", unit: "mysql -p "},
		{name: "cookies", unit: "sid=a"},
		{name: "settings", unit: "ENV "},
		{name: "hashes", unit: "example.com/task v1.0.0 h1:" + newGenerator().of(alnum, 43) + "=\n"},
		{name: "vendors", unit: "twitter:" + newGenerator().of(alnum, 14) + " "},
		{name: "colours", unit: "\x1b[0ma"},
		{name: "sentences", unit: "password is "},
		{name: "calls", unit: "password = f("},
		{name: "blocks", unit: "password:\n"},
		{name: "records", unit: `"password", value `},
		{name: "headers", unit: "a,password\n\n"},
		{name: "inserts", unit: "(password) VALUES ("},
		{name: "addresses", unit: "a:b@"},
		{name: "row", unit: "1234|"},
		{name: "base64", unit: newGenerator().of(alnum+"+/", size)},
		{name: "base64url", unit: newGenerator().of(alnum+"-_", size)},
		{name: "binary", unit: newGenerator().bytes(size)},
		{name: "hits", unit: "A_PASSWORD=" + "hunter" + "2\n"},
	} {
		text := strings.Repeat(c.unit, size/len(c.unit))
		b.Run(c.name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Find(text)
			}
		})
	}
}
